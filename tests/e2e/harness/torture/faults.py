"""
The faults. Each is a generator, which yields the seconds that it wants to pass, and returns whether
it is known to have struck.
"""
import http.client
import random
import signal
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime

import psycopg2.errors
import pymysql

from .. import dumps
from ..api import port_of
from ..audit.record import ANSWERS, DEADLINE
from ..centre import QUEUE_FULL, THROTTLED
from ..outboxes import OUTBOXES
from .links import BAD_RECIPIENT
from .rig import CUSTOMERS, NODE_TIMEOUT

HOUR, DAY = 3600, 86400
BARRED_NUMBERS = 100
MYSQL_DEADLOCK = 1213

KINDS = {}


@dataclass
class Kind:
    steps: callable
    weight: float
    scope: str
    layouts: tuple
    lingers: bool  # it leaves long retries behind
    needs_server: bool


def fault(weight, scope, layouts=tuple(OUTBOXES), lingers=False, needs_server=False):
    def register(steps):
        KINDS[steps.__name__] = Kind(steps, weight, scope, layouts, lingers,
                                     needs_server or scope in ("link", "server"))
        return steps

    return register


@dataclass(eq=False)
class Fault:
    kind: Kind
    node: int
    modem: int
    customer: int
    dice: random.Random
    _steps = None
    _due = 0

    @property
    def targets(self):
        """Two faults do not have the same target at once."""
        tables = {("table", each) for each in range(len(CUSTOMERS))}
        nodes = {(part, node) for part in ("process", "link") for node in (0, 1)}
        return {"modem": {("modem", self.modem)}, "table": {("table", self.customer)},
                "server": tables, "table and nodes": {("table", self.customer), *nodes},
                }.get(self.kind.scope, {(self.kind.scope, self.node)})

    def advance(self, rig):
        """Takes its next step, if that is due. Returns whether it goes on."""
        self._steps = self._steps or self.kind.steps(rig, self)
        try:
            if time.monotonic() >= self._due:
                self._due = next(self._steps) + time.monotonic()
        except StopIteration as end:
            rig.record.struck[self.kind.steps.__name__] += bool(end.value)
            return False
        return True


def until(condition, seconds):
    end = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < end:
        yield 0.05
    return result


# A node

@fault(24, "process")
def kill(rig, fault, seconds=None):
    began = time.monotonic()
    rig.nodes[fault.node].kill()
    rig.interrupt(rig.channels_of(fault.node), began)
    yield seconds or fault.dice.uniform(0, 0.2)
    rig.nodes[fault.node].start(wait=False)
    yield fault.dice.uniform(0, 0.3)
    return True


@fault(1, "process")
def kill_for_long(rig, fault):
    return (yield from kill(rig, fault, NODE_TIMEOUT + 2))


@fault(2, "process")
def stop(rig, fault):
    node, began = rig.nodes[fault.node], time.monotonic()
    node.signal(signal.SIGTERM)
    yield from until(lambda: not node.running, DEADLINE)
    caught = node.process.returncode != -signal.SIGTERM  # It may have been too young for that.
    node.wait_exit(0 if caught else -signal.SIGTERM)
    rig.interrupt(rig.channels_of(fault.node), began, orderly=True)
    node.start(wait=False)
    return caught


@fault(3, "process")
def freeze(rig, fault):
    rig.nodes[fault.node].signal(signal.SIGSTOP)
    yield fault.dice.choice([0.1, 0.3, 1, NODE_TIMEOUT + 2])
    rig.nodes[fault.node].signal(signal.SIGCONT)
    return True


def _clock_offset(node):
    """By the date on its HTTP answers; None if it gives none just now."""
    with suppress(OSError, http.client.HTTPException), \
            closing(http.client.HTTPConnection("127.0.0.1", port_of(node), timeout=0.3)) as link:
        link.request("GET", "/healthz")
        return parsedate_to_datetime(link.getresponse().headers["Date"]).timestamp() - time.time()


@fault(3, "process", needs_server=True)
def step_clock(rig, fault):
    """The clock stays wrong until the next step, also through restarts."""
    node = rig.nodes[fault.node]
    yield from until(lambda: _clock_offset(node) is not None, 5)
    before = _clock_offset(node)
    offsets = [0, 0, 3 * HOUR, -3 * HOUR, 4 * DAY, -4 * DAY, 40 * DAY, HOUR - int(time.time())]
    offset = fault.dice.choice([each for each in offsets if abs(each - (before or 0)) > HOUR / 2])
    rig.set_clock(fault.node, offset)
    after = _clock_offset(node)
    return None not in (before, after) and abs(after - offset) < DEADLINE


# Its link to the database server

def _in_use(proxy):
    requests = proxy.requests
    return (yield from until(lambda: proxy.requests > requests, 2))


@fault(12, "link")
def drop_connections(rig, fault):
    used = yield from _in_use(rig.proxies[fault.node])
    rig.proxies[fault.node].drop()
    return used


@fault(4, "link")
def refuse_connections(rig, fault):
    used = yield from _in_use(rig.proxies[fault.node])
    rig.proxies[fault.node].refuse()
    yield fault.dice.choice([0.1, 0.2, 0.3, 0.5, 1, NODE_TIMEOUT + 2])
    rig.proxies[fault.node].resume()
    return used


@fault(4, "link")
def stall_connections(rig, fault):
    used = yield from _in_use(rig.proxies[fault.node])
    proxy = rig.proxies[fault.node].stall()
    yield fault.dice.choice([0.2, 0.5, 2.5])
    if fault.dice.random() < 0.3:
        proxy.forget()
    proxy.resume()
    return used


# The database

@fault(2, "server")
def restart_database(rig, fault):
    fault.dice.choice([rig.server.stop, rig.server.kill])()
    rig.server.start()
    yield 0
    return True


def _received(application):
    return {(row["sender"], row["body"]) for row in application.outbox.inbox()}


def _have_arrived(rig, before):
    arrived = set().union(*(_received(each) for each in rig.applications if not each.away))
    return all(each.vanished or each.at > before or (each.sender, each.body) in arrived
               for each in rig.record.incoming)


@fault(1.5, "table and nodes", ["native", "smsserver", "gammu"])
def restore_dump(rig, fault):
    """In place, or into a database made anew. Later rows vanish; native ids are used again."""
    application, record = rig.applications[fault.customer], rig.record
    # One that a modem has held back could arrive just before the inbox is dropped, and look lost.
    began = time.monotonic()
    yield from until(lambda: rig.together() and _have_arrived(rig, began), DEADLINE)
    rig.traffic.queue(60)
    dumped_at, kept = time.monotonic(), set(application.rows)
    received = _received(application)
    script = dumps.dump(application.database)
    yield fault.dice.uniform(0.2, 2)
    since = _received(application) - received
    for each in record.incoming:
        on_its_way = each.at > began and (each.sender, each.body) not in received
        each.vanished |= on_its_way or (each.sender, each.body) in since
    application.away = True
    if fault.dice.random() < 0.5 and rig.server:
        dumps.empty(application.database)
        yield fault.dice.choice([0, 1, 4])
    dumps.restore(application.database, script)
    application.away = False
    for id in set(application.rows) - kept:
        application.rows.pop(id).vanished = True
    yield from until(rig.together, DEADLINE)
    return any(each.tries and each.tries[-1].at > dumped_at for each in application.latest(200))


# The application

def _change(application, sql, *values):
    """The server may choose the application's statement to end a deadlock; it then tries again."""
    while True:
        try:
            return application.database.execute(sql, *values)
        except (psycopg2.errors.DeadlockDetected, pymysql.OperationalError) as error:
            if isinstance(error, pymysql.Error) and error.args[0] != MYSQL_DEADLOCK:
                raise


def _rows_in_hand(rig, fault, count):
    """Some of a customer's messages that are about to go, or have just gone."""
    application, reached = rig.applications[fault.customer], rig.record.reached
    near = [each for each in rig.record.messages[max(reached - 10, 0):reached + 40]
            if application.rows.get(each.row) is each and not each.barred and not each.resends]
    return application, fault.dice.sample(near, min(count, len(near)))


@fault(4, "table", [name for name, outbox in OUTBOXES.items() if outbox.cancel])
def cancel(rig, fault):
    application, messages = _rows_in_hand(rig, fault, 5)
    for message in messages:
        message.cancelled |= bool(application.outbox.cancel(message.row))
    yield 0
    return any(message.cancelled for message in messages)


def _written_back(copy, dice):
    """All the columns or a few, with times as they were or rounded, as ORMs do."""
    names = dice.choice([[name for name in copy if name != "id"], ["recipient", "body", "status"]])
    columns = {name: copy[name] for name in names}
    if dice.random() < 0.5 and isinstance(columns.get("created_at"), datetime):
        columns["created_at"] = columns["created_at"].replace(microsecond=0)
    return columns


@fault(5, "table", ["native"])
def stale_save(rig, fault):
    application, messages = _rows_in_hand(rig, fault, 10)
    copies = [application.database.row(message.row) for message in messages]
    yield fault.dice.choice([0, 0.02, 0.1, 0.5, 2])
    stale = False
    for message, copy in zip(messages, copies):
        columns = _written_back(copy, fault.dice)
        if sum(not each.error_code for each in message.tries) == message.parts:
            stale |= copy["status"] in ("queued", "sending")
            columns["body"] = fault.dice.choice([copy["body"], "[redacted]"])
        _change(application, f"UPDATE sms_outbox SET {' = ?, '.join(columns)} = ? WHERE id = ?",
                *columns.values(), message.row)
        message.released_at = time.monotonic()
    return stale


@fault(2, "table", ["native"])
def hold_back(rig, fault):
    """Rows get a status of the application's own, and later `queued` again."""
    application, messages = _rows_in_hand(rig, fault, 20)
    held = [message for message in messages if _change(
        application, "UPDATE sms_outbox SET status = 'draft' WHERE id = ? AND "
        "status IN ('queued', 'sending')", message.row)]
    yield fault.dice.choice([0.05, 0.5, 2])
    for message in held:
        _change(application, "UPDATE sms_outbox SET status = 'queued' WHERE id = ? AND "
                "status = 'draft'", message.row)
        message.released_at = time.monotonic()
    return held


@fault(2, "table", ["native"])
def resend(rig, fault):
    """Of rows that are too old for any other fault to pick, or to have redacted."""
    application, asked = rig.applications[fault.customer], []
    old = [each for each in application.latest(300)[:-50] if not each.expires_at]
    for message in fault.dice.sample(old, min(5, len(old))):
        at = time.monotonic()
        if _change(application, "UPDATE sms_outbox SET status = 'resend' WHERE id = ? AND "
                   "status = 'delivered' AND body = ?", message.row, message.body):
            message.resends.append(at)
            asked.append(message)
    yield 0
    return asked


# A modem, and the network

@fault(14, "modem")
def unplug(rig, fault):
    began, used = time.monotonic(), rig.simulator.state(fault.modem)["host"]
    rig.simulator.unplug(fault.modem)
    rig.interrupt([fault.modem], began)
    yield fault.dice.uniform(0, 0.5)
    rig.simulator.plug(fault.modem)
    return used


@fault(3, "modem")
def restart_modem(rig, fault):
    began, used = time.monotonic(), rig.simulator.state(fault.modem)["host"]
    rig.simulator.restart(fault.modem, gone_ms=0)
    rig.interrupt([fault.modem], began)
    yield 0
    return used


def _answer(rig, fault, answer, **fields):
    """The modem's next part gets this answer. It has struck once the record shows it."""
    key = f"m{fault.modem}", answer
    before = rig.record.answers[key]
    rig.simulator.fail((answer or "silence").removeprefix("+CMS ERROR: "), modem=fault.modem,
                       **fields)
    return (yield from until(lambda: rig.record.answers[key] > before, 2))


@fault(12, "modem")
def refuse(rig, fault):
    answer = fault.dice.choice(ANSWERS["network_error"] + ANSWERS["rejected"])
    return (yield from _answer(rig, fault, answer, stage="prompt" if "331" in answer else "pdu"))


@fault(4, "modem", lingers=True)
def catch_all(rig, fault):
    return (yield from _answer(rig, fault, fault.dice.choice(ANSWERS["modem_error"]),
                               on_air=fault.dice.random() < 0.5))


@fault(8, "modem")
def go_silent(rig, fault):
    return (yield from _answer(rig, fault, fault.dice.choice(ANSWERS["in_doubt"]),
                               on_air=fault.dice.random() < 0.5))


@fault(3, "modem")
def report_badly(rig, fault):
    def spoilt():
        return any(report.status for message in rig.record.messages[first:]
                   for each in message.tries for report in each.reports)

    first = max(rig.record.reached - 100, 0)
    rig.simulator.report_as(fault.dice.choice([0x41, 0x46]), count=2, modem=fault.modem)
    rig.simulator.report_as(-1, count=1, modem=fault.modem)
    return (yield from until(spoilt, 2))


@fault(1, "table", lingers=True)
def barred_numbers(rig, fault):
    """A run of rows that every SIM is refused, with good rows behind it."""
    messages = rig.traffic.queue_barred(rig.applications[fault.customer], BARRED_NUMBERS)
    rig.traffic.queue(BARRED_NUMBERS)
    return (yield from until(lambda: any(message.tries for message in messages), 5))


# A node's SMPP centre

@fault(8, "centre")
def cut_centre(rig, fault):
    link = rig.links[fault.node]
    yield from until(lambda: link.state()["in_flight"], 2)
    began, used = time.monotonic(), link.state()["transmitters"]
    link.cut()
    rig.interrupt([link.number], began)
    yield 0
    return used


@fault(2, "centre")
def centre_goes_silent(rig, fault):
    """It takes a part or not, and ends the connection in place of an answer."""
    link = rig.links[fault.node]
    key = link.name, None
    before = rig.record.answers[key]
    link.go_silent(on_air=fault.dice.random() < 0.5, cut=True)
    return (yield from until(lambda: rig.record.answers[key] > before, 2))


def _centre_refuses(link):
    before = link.state()["refused"]
    return (yield from until(lambda: link.state()["refused"] > before, 2))


@fault(4, "centre")
def centre_refuses(rig, fault):
    link, status = rig.links[fault.node], fault.dice.choice([THROTTLED, QUEUE_FULL, BAD_RECIPIENT])
    link.fail(status, count=1 if status == BAD_RECIPIENT else 6)
    return (yield from _centre_refuses(link))


@fault(1, "centre", lingers=True)
def empty_account(rig, fault):
    link = rig.links[fault.node]
    link.set(credit=0)
    struck = yield from _centre_refuses(link)
    link.set(credit=-1)
    return struck


@fault(2, "centre")
def centre_reports_badly(rig, fault):
    link = rig.links[fault.node]
    before = link.state()["sent"]
    link.report_as("UNDELIV", count=2)
    return (yield from until(lambda: link.state()["sent"] > before, 2))
