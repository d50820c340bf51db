"""
Work that begins with SQL, or that goes on after a request has been answered, at a usual size and
at ten times that. Each time runs until the result can be seen.
"""
import time
from contextlib import ExitStack
from functools import partial
from statistics import median

from bench_api import Client
from bench_backlog import fill
from frame import TEXT, empty_database, scaled
from growth import FLAT, TENFOLD, compare, milliseconds, people
from harness import PATIENCE, dumps

MANY = scaled(500, least=50)
THOUSANDS, DATABASES = scaled(5), 2
PHONE = "+15555550123"


def until(condition, pause=0.02):
    deadline = time.monotonic() + 2 * PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it did not finish"
        time.sleep(pause)


def until_done(work, condition):
    return milliseconds(lambda: (work(), until(condition)))


def have_status(database, campaign, status, count):
    return lambda: count == database.value(
        "SELECT count(*) FROM sms_outbox WHERE campaign = ? AND status = ?", campaign, status)


def one_message(database, priority=9):
    id = database.insert(PHONE, TEXT, priority=priority)
    until(lambda: database.row(id)["sent_at"], pause=0.002)


def sending(database, simulator, count):
    """Leaves the campaign `sale`, all delivered."""
    delivered = have_status(database, "sale", "delivered", count)
    rows = [(f"+4477{n * 7919 % 10**8:08}", text) for n, (*_, text) in enumerate(people(count))]

    def update(columns):
        return partial(database.execute, f"UPDATE sms_outbox SET {columns} WHERE campaign = 'sale'")

    yield f"SQL: a campaign of {MANY:,}, until delivered", TENFOLD, until_done(
        partial(database.insert_many, rows, campaign="sale"), delivered)
    parts = len(simulator.air())
    yield "SQL: an ORM saves old copies of them, until undone", TENFOLD, until_done(
        update("status = 'queued', claim_token = NULL, sent_at = NULL"), delivered)
    assert len(simulator.air()) == parts
    yield "SQL: resending them, until delivered", TENFOLD, until_done(
        update("status = 'resend'"), delivered)


def replies(client, database, simulator, count):
    for row in database.query("SELECT recipient FROM sms_outbox WHERE campaign = 'sale' "
                              f"LIMIT {count}"):
        simulator.receive("Yes please", row["recipient"])
    until(lambda: count == database.value(
        "SELECT count(*) FROM sms_inbox WHERE body = 'Yes please'"))
    time.sleep(1)  # Younger replies are not counted.
    yield f"HTTP: a campaign's page, until it has {MANY // 5:,} replies", TENFOLD, milliseconds(
        until, lambda: client.get("campaigns/sale")["replies"]["count"] == count)


def campaigns(client, database, size):
    thousands = THOUSANDS * size
    count = 1000 * thousands
    database.insert(PHONE, TEXT, campaign="large", send_at=database.now(3600))
    client.post("campaigns/large/pause")
    fill(database, thousands, campaign="'large'")
    yield f"SQL: a message behind {THOUSANDS * 1000:,} paused rows", TENFOLD, milliseconds(
        one_message, database, 0)
    yield "HTTP: that campaign's page", TENFOLD, client.time("GET", "campaigns/large")
    yield "HTTP: cancelling it, until all rows say so", TENFOLD, until_done(
        partial(client.post, "campaigns/large/cancel"),
        lambda: not database.query("SELECT id FROM sms_outbox WHERE campaign = 'large' "
                                   "AND status = 'queued' LIMIT 1"))
    assert have_status(database, "large", "cancelled", count + 1)()
    fill(database, 1, status="'delivered'", campaign=f"y.n % {100 * size}")
    yield "HTTP: the list of 100 campaigns", TENFOLD, client.time("GET", "campaigns")


def steps(ask):
    after = {}
    while place := ask(after)["next"]:
        after = {"after": place}


def searches(client):
    for what, query in [("a whole phone", {"recipient": "+44 00000 000 123"}),
                        ("its last digits", {"q": "0123"}), ("digits within it", {"q": "0123*"}),
                        ("a text", {"text": "ЗАКАЗ №12"}), ("failed rows", {"status": "failed"})]:
        yield f"HTTP: all pages of a search for {what}", TENFOLD, milliseconds(
            steps, lambda after: client.json("GET", "messages", **query, **after))


def bulk_changes(client):
    def change(path, **body):
        steps(lambda after: client.json("POST", f"messages/{path}", {**body, **after}))

    unknown = {"status": "unknown"}
    yield "HTTP: counting all unknown rows", TENFOLD, milliseconds(
        change, "count", action="dismiss", filter=unknown)
    yield "HTTP: dismissing them", TENFOLD, milliseconds(change, "dismiss", filter=unknown)


def limits(gateway, database):
    token = gateway.command("token", "add", "till", "--limit-per-month", 10**9).stdout.strip()
    client = Client(gateway, token)
    yield "HTTP: a message from a token with a limit", TENFOLD, median(
        client.time("POST", "messages", {"recipient": f"+1555555{n:04}", "body": TEXT})
        for n in range(9))
    gateway.set("database main", limit_per_month=10**9).command("reload")
    yield "SQL: a message under the database's limit", FLAT, min(
        milliseconds(one_message, database) for _ in range(3))
    gateway.set("database main", limit_per_month=None).command("reload")


def restore(gateway, database, count):
    gateway.command("pause")
    database.insert_many(((f"+1666{n:07}", TEXT) for n in range(count)), campaign="lost")
    script = dumps.dump(database)
    gateway.command("resume")
    delivered = have_status(database, "lost", "delivered", count)
    until(delivered)
    time.sleep(1.2)  # A dump that is younger than a heartbeat is not noticed.
    yield f"SQL: restoring a dump, until {MANY:,} results are back", TENFOLD, until_done(
        partial(dumps.restore, database, script), delivered)


def retention(gateway, database):
    gateway.set("database main", inbox_delete_after="1s")
    yield "Retention: deleting the whole inbox", TENFOLD, until_done(
        partial(gateway.command, "reload"),
        lambda: not database.query("SELECT id FROM sms_inbox LIMIT 1"))


def more_databases(gateway, first, simulator, size):
    count, answers = DATABASES * size, MANY // 5 * size
    with ExitStack() as stack:
        others = [stack.enter_context(first.server.create_database() if first.server
                                      else empty_database("sqlite")) for _ in range(count)]
        for number, database in enumerate(others):
            gateway.set(f"database d{number}", url=database.url)
        gateway.stop().set_modems(inbox="main")
        yield f"Command: migrate, with {DATABASES} new databases", TENFOLD, milliseconds(
            gateway.migrate)
        yield "Command: run, with those", TENFOLD, milliseconds(gateway.start)
        yield "Command: status, with those", TENFOLD, milliseconds(gateway.status)
        client, last = Client(gateway.wait_modems()), others[-1]
        for path in ("overview", "usage?by=database"):
            yield f"HTTP: {path}, with those", TENFOLD, client.time("GET", path)
        last.wait_status(last.insert(PHONE, TEXT, route="m0"), "delivered")
        yield "SQL: a message from the last of them", FLAT, min(
            milliseconds(one_message, last) for _ in range(3))
        yield f"Routing {MANY // 5:,} replies to it", TENFOLD, until_done(
            partial(simulator.receive, "Reply {n}", PHONE, count=answers),
            lambda: last.value("SELECT count(*) FROM sms_inbox") == answers)
        gateway.stop()


def tour(gateway, database, simulator, size):
    client = Client(gateway)
    yield from searches(client)
    yield from sending(database, simulator, MANY * size)
    yield from replies(client, database, simulator, MANY // 5 * size)
    yield from limits(gateway, database)
    yield from restore(gateway, database, MANY * size)
    yield from bulk_changes(client)
    yield from campaigns(client, database, size)
    yield from retention(gateway, database)
    yield from more_databases(gateway, database, simulator, size)


if __name__ == "__main__":
    compare("Each feature", tour, rounds=1)
