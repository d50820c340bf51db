"""Old received messages and side rows go, and none goes early because a clock was set."""
import time

import pytest

from harness import wait_until
from harness.clock import set_clock
from harness.layouts import create, create_smsserver, rows, wait_column
from harness.scheduling import send

DAY = 86400


def fill(database, table, **ages):
    """A row for each name, received that many days ago."""
    for body, days in ages.items():
        database.execute(f"INSERT INTO {table} (sender, body, modem, received_at) "
                         f"VALUES ('1', ?, 'm0', {database.now(-days * DAY)})", body)


def bodies(database, table="sms_inbox"):
    return [row["body"] for row in rows(database, table)]


def test_the_inbox_is_trimmed_only_on_request(gateway, database):
    gateway.set("database main", delete_after="1s").migrate()
    fill(database, "sms_inbox", ancient=4000, old=11, young=9, future=-400, straggler=12)
    gateway.start()
    send(database)
    wait_until(lambda: not database.rows(), "the outbox to be trimmed")
    assert len(database.inbox()) == 5

    gateway.set("database main", inbox_delete_after="10d").command("reload")
    wait_column(database, "sms_inbox", "body", ["young", "future"])


@pytest.mark.engines("postgres", "mysql")
def test_many_old_rows_go_and_a_locked_one_waits(gateway, database):
    gateway.set("database main", inbox_delete_after="5s").migrate()
    fill(database, "sms_inbox", **{str(number): 1 for number in range(600)})
    with database.connect() as other, other.transaction():
        other.execute("UPDATE sms_inbox SET processed = true WHERE id = 1")
        gateway.start()
        wait_column(database, "sms_inbox", "body", ["0"])
    wait_column(database, "sms_inbox", "body", [])


@pytest.mark.engines("postgres", "mysql")
def test_a_locked_outbox_row_holds_up_no_other(gateway, database):
    gateway.set("database main", delete_after="5s").migrate()
    database.insert_many((("1", str(number)) for number in range(600)), status="sent",
                         created_at=database.now(-DAY))
    with database.connect() as other, other.transaction():
        other.execute("UPDATE sms_outbox SET priority = 1 WHERE id = 1")
        gateway.start()
        wait_column(database, "sms_outbox", "body", ["0"])


def test_our_copy_and_old_references_go_by_default(gateway, database, simulator):
    create_smsserver(database)
    gateway.set("database main", layout="smsserver").migrate()
    fill(database, "smsbridge_inbox", old=31, young=29)
    for ref, days in (("old", 91), ("young", 89)):
        database.execute("INSERT INTO smsbridge_refs (client_ref, outbox, row_key, created_ms) "
                         "VALUES (?, 'smsserver_out', '1', ?)", ref,
                         int(time.time() - days * DAY) * 1000)
    simulator.receive("new")
    gateway.start()
    wait_column(database, "smsbridge_inbox", "body", ["young", "new"])
    wait_column(database, "smsbridge_refs", "client_ref", ["young"])

    gateway.set("database main", inbox_delete_after="1s").command("reload")
    wait_column(database, "smsbridge_inbox", "body", [])
    assert [row["text"] for row in rows(database, "smsserver_in")] == ["new"]


@pytest.mark.engines("sqlite")
def test_our_inbox_is_kept_where_it_is_the_only_one(gateway, database):
    create(database, "texts", "id INTEGER PRIMARY KEY, phone TEXT, body TEXT, state TEXT")
    gateway.set("database main", layout="custom", table="texts", key_column="id",
                recipient_column="phone", body_column="body", status_column="state").migrate()
    fill(database, "smsbridge_inbox", old=400)
    database.execute("INSERT INTO smsbridge_refs (client_ref, outbox, row_key, created_ms) "
                     "VALUES ('old', 'texts', '1', 1)")
    gateway.start()
    wait_column(database, "smsbridge_refs", "client_ref", [])
    assert bodies(database, "smsbridge_inbox") == ["old"]


def test_a_missing_right_is_named_and_stops_nothing_else(make_gateway, postgres, simulator):
    gateway = make_gateway(postgres, simulator.devices).migrate()
    fill(postgres, "sms_inbox", old=2)
    postgres.execute("REVOKE DELETE ON sms_inbox FROM CURRENT_USER")
    gateway.set("database main", inbox_delete_after="1d", delete_after="1s").start()
    gateway.wait_status(lambda status: "DELETE on sms_inbox" in str(status["problems"]))
    send(postgres)
    wait_until(lambda: not postgres.rows(), "the outbox to be trimmed")


@pytest.mark.engines("sqlite")
@pytest.mark.parametrize("running", [True, False], ids=["while running", "while stopped"])
def test_a_step_forward_deletes_and_releases_nothing_early(gateway, database, simulator, running):
    set_clock(gateway, 0)
    gateway.set("database main", delete_after="1h", inbox_delete_after="1h").start().wait_modems()
    send(database)
    simulator.receive("x" * 200, order=[1], reference=1, sent_at=1_800_000_000)
    [pdu] = simulator.receive("young")
    database.wait_inbox(1)
    if not running:
        gateway.stop()
    set_clock(gateway, 400 * DAY)
    if running:
        gateway.wait_log("clock has moved forward")
        gateway.stop()

    # A start begins each table's walk at once, and these rows show that it is over.
    fill(database, "sms_inbox", old=1)
    old = database.insert("1", "old", status="sent", created_at=database.now(-DAY))
    gateway.start()
    wait_until(lambda: "old" not in bodies(database) and old not in
               [row["id"] for row in database.rows()], "the old rows to go")
    simulator.receive_pdu(pdu)
    simulator.receive("x" * 200, order=[2], reference=1, sent_at=1_800_000_000)
    wait_column(database, "sms_inbox", "body", ["young", "x" * 200])
    assert len(database.rows()) == 1


@pytest.mark.engines("sqlite")
def test_received_at_is_true_after_the_clock_was_put_right(gateway, database, simulator):
    set_clock(gateway, -4 * DAY)
    gateway.start().wait_modems()
    database.execute("ALTER TABLE sms_inbox RENAME COLUMN coding TO kind")
    before = time.time()
    simulator.receive("waiting")
    gateway.wait_log("writing the inbox")
    set_clock(gateway, 0)
    gateway.wait_log("clock has moved forward")
    database.execute("ALTER TABLE sms_inbox RENAME COLUMN kind TO coding")
    [row] = database.wait_inbox(1)
    assert before - 2 <= row["received_at"].timestamp() <= time.time() + 2
