"""
Two nodes work through long and short messages while faults strike them, their database and their
modems. Then the table is held against the air. docs/guarantees.md describes the method.

The seed fixes the messages and the faults. Where exactly each fault lands is up to the machine.
"""
import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from harness import wait_until
from harness.audit import Audit, Message, Outcome
from harness.gateway import Gateway
from harness.layouts import ansi, create_gammu, create_smsserver
from harness.proxy import Proxy
from harness.servers import SERVERS
from harness.simulator import Simulator

NODES = 2
NODE_TIMEOUT = 3
BACKLOG = 400
SETTLING_SECONDS = 180
# A catch-all error is retried after 30 s, so none comes among the last faults of a run.
LAST_FAULTS = 60


class NativeTable:
    """All that the torture knows of a layout. Message N is the row with id N + 1."""

    met = "other nodes share it"

    def __init__(self, database):
        self.database = database

    def create(self, gateway):
        gateway.migrate()

    def settings(self):
        """For [database main]."""
        return {}

    def add(self, messages):
        first = self.database.value("SELECT COALESCE(MAX(id), 0) + 1 FROM sms_outbox")
        self.database.execute(
            "INSERT INTO sms_outbox (id, recipient, body) VALUES "
            + ", ".join(["(?, ?, ?)"] * len(messages)),
            *(value for id, each in enumerate(messages, first)
              for value in (id, each.recipient, each.body)))

    def cancel(self, number):
        self.database.execute("UPDATE sms_outbox SET status = 'cancelled' WHERE id = ? AND "
                              "status IN ('queued', 'sending')", number + 1)

    def unfinished(self):
        return self.database.value(
            "SELECT COUNT(*) FROM sms_outbox WHERE status IN ('queued', 'sending') OR "
            "(status = 'unknown' AND error_code = 'node_lost')")

    def outcomes(self):
        rows = self.database.query("SELECT id, status, modem, error_code FROM sms_outbox")
        return {row.pop("id") - 1: Outcome(**row) for row in rows}


class ForeignTable(NativeTable):
    """The application's own columns give the status, and our claims the details."""

    met = "standing by"

    def settings(self):
        return {"layout": self.layout, "request_reports": True}

    def add(self, messages):
        first = self.added + 1
        self.added += len(messages)
        self.database.execute(
            ansi(self.database, self.insert) + ", ".join([self.values] * len(messages)),
            *(value for id, each in enumerate(messages, first)
              for value in (id, each.recipient, each.body)))

    def outcomes(self):
        claims = {int(row["row_key"]): row
                  for row in self.database.query("SELECT * FROM smsbridge_claims")}
        return {id - 1: Outcome(status, claims.get(id, {}).get("modem"),
                                claims.get(id, {}).get("error_code"))
                for id, status in self.statuses().items()}


class SmsserverTable(ForeignTable):
    layout = "smsserver"
    added = 0
    insert = "INSERT INTO smsserver_out (id, recipient, text, create_date) VALUES "
    values = "(?, ?, ?, CURRENT_TIMESTAMP)"
    words = {"S": "sent", "D": "delivered", "A": "undelivered", "F": "failed", "P": "unknown"}

    def create(self, gateway):
        create_smsserver(self.database)
        gateway.migrate()

    def cancel(self, number):
        self.database.execute("UPDATE smsserver_out SET status = 'F' WHERE id = ? AND "
                              "status IN ('U', 'Q')", number + 1)

    def unfinished(self):
        return self.database.value("SELECT COUNT(*) FROM smsserver_out WHERE status IN ('U', 'Q')")\
            + self.database.value("SELECT COUNT(*) FROM smsbridge_claims WHERE "
                                  "status = 'unknown' AND error_code = 'node_lost'")

    def statuses(self):
        return {row["id"]: self.words.get(row["status"], row["status"])
                for row in self.database.query("SELECT id, status FROM smsserver_out")}


class GammuTable(ForeignTable):
    layout = "gammu"
    added = 0
    insert = 'INSERT INTO outbox ("ID", "DestinationNumber", "TextDecoded", "CreatorID") VALUES '
    values = "(?, ?, ?, 'torture')"
    # A message has the first of these that any of its parts has.
    words = {"DeliveryUnknown": "unknown", "SendingError": "failed",
             "DeliveryFailed": "undelivered", "SendingOK": "sent", "DeliveryPending": "sent",
             "DeliveryOK": "delivered"}

    def create(self, gateway):
        create_gammu(self.database)
        gateway.migrate()

    def cancel(self, number):
        """A deleted row would leave no status to judge."""

    def unfinished(self):
        return self.database.value("SELECT COUNT(*) FROM outbox")

    def statuses(self):
        parts = self.database.query(ansi(self.database, 'SELECT "ID", "Status" FROM sentitems'))
        return {part["ID"]: word for status, word in reversed(self.words.items())
                for part in parts if part["Status"] == status}


TABLES = {"native": NativeTable, "smsserver": SmsserverTable, "gammu": GammuTable}


def compose(number, dice):
    wide = dice.random() < 0.2
    parts = dice.choices([1, 2, 3, 5], [85, 9, 5, 1])[0]
    length = (parts - 1) * (67 if wide else 153) + dice.randint(30, 60)
    body = (f"<{number}>{'ж' if wide else ' '}" * length)[:length]
    return Message(f"+1555{dice.randrange(5000):07}", body, parts)


@dataclass
class Fault:
    kind: str
    node: int
    modem: int
    dice: random.Random

    @property
    def target(self):
        """Two faults do not have the same target at once."""
        scope = FAULTS[self.kind][1]
        return scope, {"modem": self.modem, "table": None}.get(scope, self.node)


# A fault is a generator, which yields the seconds that it wants to pass.

def kill(rig, fault, seconds=None):
    began = time.monotonic()
    rig.nodes[fault.node].kill()
    rig.blow(rig.modems_of(fault.node), began)
    yield seconds or fault.dice.uniform(0, 0.2)
    rig.nodes[fault.node].start(wait=False)
    yield fault.dice.uniform(0, 0.3)


def kill_for_long(rig, fault):
    yield from kill(rig, fault, NODE_TIMEOUT + 2)


def stop(rig, fault):
    node = rig.nodes[fault.node]
    node.signal(signal.SIGTERM)
    while node.running:
        yield 0.02
    # It may have been too young to catch the signal.
    node.wait_exit(-signal.SIGTERM if node.process.returncode == -signal.SIGTERM else 0)
    node.start(wait=False)


def freeze(rig, fault):
    began = time.monotonic()
    rig.nodes[fault.node].signal(signal.SIGSTOP)
    yield fault.dice.choice([0.1, 0.3, 1, NODE_TIMEOUT + 2])
    rig.nodes[fault.node].signal(signal.SIGCONT)
    rig.blow(rig.modems_of(fault.node), began)


def drop_connections(rig, fault):
    rig.proxies[fault.node].drop()
    yield 0


def refuse_connections(rig, fault):
    rig.proxies[fault.node].refuse()
    yield fault.dice.choice([0.1, 0.2, 0.3, 0.5, 1, NODE_TIMEOUT + 2])
    rig.proxies[fault.node].resume()


def stall_connections(rig, fault):
    proxy = rig.proxies[fault.node].stall()
    yield fault.dice.choice([0.2, 0.5, 2.5])
    if fault.dice.random() < 0.3:
        proxy.forget()
    proxy.resume()


def restart_database(rig, fault):
    fault.dice.choice([rig.server.stop, rig.server.kill])()
    rig.server.start()
    yield 0


def cancel(rig, fault):
    for _ in range(5):
        rig.table.cancel(rig.audit.reached + fault.dice.randrange(-5, 20))
    yield 0


def unplug(rig, fault):
    began = time.monotonic()
    rig.simulator.unplug(fault.modem)
    rig.blow([fault.modem], began)
    yield fault.dice.uniform(0, 0.5)
    rig.simulator.plug(fault.modem)


def restart_modem(rig, fault):
    began = time.monotonic()
    rig.simulator.restart(fault.modem, gone_ms=0)
    rig.blow([fault.modem], began)
    yield 0


def refuse(rig, fault):
    error, stage = fault.dice.choice([(42, "pdu"), (41, "pdu"), (331, "prompt"), (1, "pdu")])
    rig.simulator.fail(error, modem=fault.modem, stage=stage)
    yield 0.2


def catch_all(rig, fault):
    rig.simulator.fail(fault.dice.choice([500, 38, "ERROR"]), modem=fault.modem,
                       on_air=fault.dice.random() < 0.5)
    yield 0.2


def go_silent(rig, fault):
    rig.simulator.fail(fault.dice.choice(["silence", 332]), modem=fault.modem,
                       on_air=fault.dice.random() < 0.5)
    yield 0.2


def report_badly(rig, fault):
    rig.simulator.report_as(fault.dice.choice([0x41, 0x46, -1]), count=3, modem=fault.modem)
    yield 0


# By name: the fault, what it occupies, and its weight.
FAULTS = {fault.__name__: (fault, scope, weight) for fault, scope, weight in [
    (kill, "process", 24), (kill_for_long, "process", 1), (stop, "process", 2),
    (freeze, "process", 3), (drop_connections, "link", 12), (refuse_connections, "link", 4),
    (stall_connections, "link", 4), (restart_database, "table", 2), (cancel, "table", 4),
    (unplug, "modem", 14), (restart_modem, "modem", 3), (refuse, "modem", 12),
    (catch_all, "modem", 4), (go_silent, "modem", 8), (report_badly, "modem", 3)]}


def plan(options):
    dice = random.Random(f"faults {options.seed}")
    weights = [weight for _, _, weight in FAULTS.values()]
    for left in range(options.faults, 0, -1):
        kind = dice.choices(list(FAULTS), weights)[0]
        yield Fault("refuse" if kind == "catch_all" and left <= LAST_FAULTS else kind,
                    dice.randrange(NODES), dice.randrange(NODES * options.modems),
                    random.Random(dice.random()))


class Rig:
    """`stack` takes it down. Each node reaches the database through a proxy of its own."""

    def __init__(self, stack, folder, database, options):
        self.options = options
        self.server = database.server
        self.table = TABLES[options.layout](database)
        self.audit = Audit()
        self.struck = Counter()
        self.simulator = stack.enter_context(Simulator(
            folder, modems=NODES * options.modems, send_ms=5, keep_reports=True, reset_ms=100))
        self.proxies = [stack.enter_context(Proxy(self.server.port)) for _ in range(NODES)]
        self.nodes = [stack.enter_context(Gateway(folder / f"node{node}", database, {
            f"m{modem}": self.simulator.devices[modem] for modem in self.modems_of(node)
        })) for node in range(NODES)]
        for node, proxy in zip(self.nodes, self.proxies):
            node.set("service", node_timeout=f"{NODE_TIMEOUT}s").set("sending", look_ahead="2s")
            node.set_modems(send_timeout="3s", command_timeout="2s", check_interval="1s",
                            reset_interval="0s")
            node.set("database main", url=database.url_at(proxy.port) + "?sslmode=disable",
                     timeout="2s", **self.table.settings())
        self.table.create(self.nodes[0])
        self._dice = random.Random(f"messages {options.seed}")

    def modems_of(self, node):
        return range(node * self.options.modems, (node + 1) * self.options.modems)

    def blow(self, modems, began):
        for modem in modems:
            self.audit.blow(f"m{modem}", began, time.monotonic())

    def feed(self, total):
        messages = self.audit.messages
        fresh = [compose(number, self._dice) for number in range(len(messages), total)]
        for message in fresh:
            message.queued_at = time.monotonic()
        if fresh:
            self.table.add(fresh)
        messages += fresh

    def strike(self):
        """Faults keep step with the messages, so that they meet nodes that are at work."""
        options, audit = self.options, self.audit
        waiting, active = list(plan(options)), {}
        end = time.monotonic() + options.seconds
        while waiting or active:
            audit.see(self.simulator.take_events())
            done = options.faults - len(waiting)
            share = (done + 1) * options.messages // (options.faults + 1)
            if len(audit.messages) < share + BACKLOG // 2:
                self.feed(min(share + BACKLOG, options.messages))
            fault = next((each for each in waiting if each.target not in active), None)
            if time.monotonic() > end:
                waiting.clear()
            elif fault and audit.reached + 1 >= share:
                waiting.remove(fault)
                self.struck[fault.kind] += 1
                if done and done % 100 == 0:
                    print(f"{done} faults, {audit.reached} messages", file=sys.stderr)
                active[fault.target] = FAULTS[fault.kind][0](self, fault), 0
            for target, (steps, due) in list(active.items()):
                if time.monotonic() < due:
                    continue
                if (seconds := next(steps, None)) is None:
                    del active[target]
                else:
                    active[target] = steps, time.monotonic() + seconds
            time.sleep(0.02)

    def settle(self):
        """Whatever is still unfinished after this shows among the findings."""
        self.simulator.mend()
        end = time.monotonic() + SETTLING_SECONDS
        while self.table.unfinished() and time.monotonic() < end:
            time.sleep(0.2)
        for node in self.nodes:
            node.wait_status(lambda status: status["databases"][0]["connected"]
                             and not status["databases"][0]["unwritten"], "its last results")
        for node in self.nodes:
            node.stop()
        self.audit.see(self.simulator.take_events())


def torture(folder, database, options):
    """Returns the findings, and lines that say what was done."""
    began = time.monotonic()
    with ExitStack() as stack:
        rig = Rig(stack, folder, database, options)
        for node in rig.nodes:
            node.start()
        wait_until(lambda: rig.table.met in rig.nodes[-1].log()
                   and (options.layout != "native" or rig.table.met in rig.nodes[0].log()))
        rig.strike()
        rig.settle()
        outcomes = rig.table.outcomes()
        findings = rig.audit.findings(outcomes)
        if findings:
            shutil.copy(rig.simulator.air_path, folder)
    tallies = {"faults": rig.struck, "rows": Counter(each.status for each in outcomes.values()),
               "air": rig.audit.figures}
    return findings, [
        f"{database.engine}, seed {options.seed}: {rig.struck.total()} faults over "
        f"{len(rig.audit.messages)} messages in {time.monotonic() - began:.0f} s",
        *(f"  {name}: " + ", ".join(f"{n} {what}" for what, n in tally.most_common())
          for name, tally in tallies.items())]


def parse(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--engine", choices=[*SERVERS, "all"], default="all", help="the server")
    parser.add_argument("--layout", choices=TABLES, default="native", help="the table")
    parser.add_argument("--seed", type=int, default=1, help="for the messages and the faults")
    parser.add_argument("--messages", type=int, default=10000, help="how many")
    parser.add_argument("--faults", type=int, default=100, help="how many")
    parser.add_argument("--modems", type=int, default=4, help="on each node")
    parser.add_argument("--seconds", type=float, default=900,
                        help="after which no more messages or faults come")
    return parser.parse_args(arguments)


def main():
    options = parse()
    broken = False
    for engine in SERVERS if options.engine == "all" else [options.engine]:
        folder = Path(tempfile.mkdtemp(prefix="smsbridge-torture-"))
        with SERVERS[engine]() as server, server.create_database() as database:
            findings, summary = torture(folder, database, options)
        print(*summary, *findings[:50], f"{len(findings)} violations", sep="\n", flush=True)
        if findings:
            print(f"The logs, the journals and the air are in {folder}")
        else:
            shutil.rmtree(folder)
        broken |= bool(findings)
    return broken


if __name__ == "__main__":
    sys.exit(main())
