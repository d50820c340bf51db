"""
Rows that join the queue behind a backlog without being the table's newest.

So many priorities wait that rechecking them all takes long. A row that had to wait for that would
be overtaken by a new row with a lower priority.
"""
import pytest

from harness import wait_until
from harness.api import api_of
from harness.layouts import ansi
from harness.simulator import Simulator
from harness.waiting import COLUMNS, NUMBER, add_rows, prepare

PRIORITIES = 120
MIDDLE = "60"


def texts(simulator):
    return [part["text"] for part in simulator.air()]


def add_backlog(database, layout):
    add_rows(database, layout, 4 * PRIORITIES, "stays", f"ROUND({NUMBER} / 4.0)", route="away")


def start_behind_backlog(gateway, database, simulator, layout):
    add_backlog(database, layout)
    gateway.start().wait_modems("m0")
    send_lowest(database, simulator, layout, "ready")


def send_lowest(database, simulator, layout, body):
    add_rows(database, layout, 1, body, priority="-1")
    wait_until(lambda: body in texts(simulator), f"the row '{body}'")


@pytest.mark.engines("postgres", "mysql")
@pytest.mark.parametrize("layout", ["native", "gammu"])
@pytest.mark.parametrize("higher_keys", [100, pytest.param(3000, marks=pytest.mark.slow)])
@pytest.mark.slow_with(engine=["mysql"])
def test_a_late_commit_is_not_overtaken(gateway, database, simulator, layout, higher_keys):
    prepare(gateway, database, layout)
    if (layout, database.engine) == ("gammu", "mysql"):
        database.execute("ALTER TABLE outbox ENGINE = InnoDB")
    start_behind_backlog(gateway, database, simulator, layout)
    with database.connect() as slow:
        slow.execute("BEGIN")
        add_rows(slow, layout, 1, "late", MIDDLE)
        add_rows(database, layout, higher_keys, "stays", route="away")
        send_lowest(database, simulator, layout, "passed")
        slow.execute("COMMIT")
    # A search that is under way at the commit has passed that priority, and may meet one more row.
    send_lowest(database, simulator, layout, "beside")
    send_lowest(database, simulator, layout, "after")
    assert [text for text in texts(simulator) if text != "beside"] == [
        "ready", "passed", "late", "after"]


@pytest.mark.slow_with(engine=["postgres", "mysql"])
def test_rows_that_are_queued_again_are_not_overtaken(gateway, database, simulator):
    prepare(gateway, database, "native")
    database.insert("+15555550101", "resent")
    database.insert("+15555550102", "draft", status="draft")
    database.insert("nobody", "retried")
    database.execute("UPDATE sms_outbox SET priority = 200 + id")
    database.insert("+15555550104", "above", priority=300, route="away")
    start_behind_backlog(gateway, database, simulator, "native")
    wait_until(lambda: database.counts().get("delivered") == 2, "the first rows' results")
    database.execute("UPDATE sms_outbox SET recipient = '+15555550103', status = "
                     "CASE id WHEN 1 THEN 'resend' ELSE 'queued' END WHERE id <= 3")
    wait_until(lambda: database.value("SELECT count(requeued_at) FROM sms_outbox") == 3,
               "the changes to be noticed")
    send_lowest(database, simulator, "native", "after")
    assert texts(simulator) == ["resent", "ready", "retried", "draft", "resent", "after"]


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["native", "gammu"])
@pytest.mark.engines("postgres", "mysql")
def test_old_rows_go_when_due_or_raised_and_when_their_modem_comes(gateway, database, simulator,
                                                                   layout):
    table, _, body, priority, route, send_at = COLUMNS[layout]

    def edit(which, change):
        database.execute(ansi(database, f"UPDATE {table} SET {change} WHERE {body} = '{which}'"))
        wait_until(lambda: which in texts(simulator), f"the row '{which}'")

    prepare(gateway, database, layout)
    add_rows(database, layout, 1, "due", MIDDLE, send_at=database.now(86400))
    add_rows(database, layout, 1, "raised", route="away")
    add_rows(database, layout, 1, "highest", "500", route="away")
    start_behind_backlog(gateway, database, simulator, layout)
    edit("due", f"{send_at} = {database.now(3)}")
    edit("raised", f"{priority} = 600, {route} = NULL")
    assert texts(simulator) == ["ready", "due", "raised"]
    with Simulator() as away:
        (gateway.folder / "none").symlink_to(away.device)
        assert away.wait_for_air(1)[0]["text"] == "highest"
        gateway.stop()


@pytest.mark.slow
def test_a_resumed_campaign_goes(gateway, database, simulator):
    prepare(gateway, database, "native")
    api = api_of(gateway)
    database.insert("+15555550101", "sale", priority=int(MIDDLE), campaign="sale",
                    send_at=database.now(86400))
    api.post("campaigns/sale/pause")
    add_backlog(database, "native")
    send_lowest(database, simulator, "native", "ready")
    database.execute("UPDATE sms_outbox SET send_at = NULL WHERE campaign = 'sale'")
    send_lowest(database, simulator, "native", "passed")
    api.post("campaigns/sale/resume")
    simulator.wait_for_air(3)
    assert texts(simulator) == ["ready", "passed", "sale"]
