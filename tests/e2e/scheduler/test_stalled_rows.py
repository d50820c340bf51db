"""A row that is due and does not move shows as a problem, with its reason."""
import pytest

from harness.layouts import add
from harness.scheduling import OTHER, TO, long_text, send, set_local_time
from harness.simulator import ALL
from harness.stalls import outbox_for, stalls, start_nodes, wait_stalls


def insert_due(database, count=1, **columns):
    database.insert_many(((f"+1555000{n:04}", "waits") for n in range(count)),
                         created_at=database.now(-60), **columns)


def test_each_route_has_its_reason_until_it_moves(make_site):
    gateway, database, simulator = make_site(4)
    set_local_time(gateway, 3)
    gateway.set_modems(reserved=True).set("modem m1", limit_per_day=1)
    gateway.set("group daytime", modems="m3", window="08:00-20:00").start().wait_modems()
    send(database, route="m1")
    simulator.unplug(0)
    gateway.wait_modems("m0", state="absent").command("pause", "m2")
    for count, route in enumerate([None, "m0", "m1", "m2", "daytime"], 1):
        insert_due(database, count, route=route)
    insert_due(database, 300, route="m0", priority=-1)
    insert_due(database, 7, route="m0", send_at=database.now(3600))
    found = wait_stalls(gateway, no_modem=1, route_down=302, limited=3, paused=4, window_closed=5)
    assert found["rows_route_down"]["detail"] == "m0"
    assert "5 row(s)" in found["rows_window_closed"]["text"]
    assert "(route daytime)" in found["rows_window_closed"]["text"]

    gateway.command("resume", "m2")
    assert "rows_paused" not in stalls(gateway.status())
    database.execute("UPDATE sms_outbox SET status = 'cancelled' WHERE status = 'queued'")
    wait_stalls(gateway)


@pytest.mark.engines("postgres", "mysql")
def test_rows_that_the_application_has_locked(gateway, database):
    gateway.migrate()
    insert_due(database, 2)
    with database.connect() as application, application.transaction():
        application.query("SELECT id FROM sms_outbox WHERE id = 1 FOR UPDATE")
        gateway.start()
        wait_stalls(gateway, locked=1)
    database.wait_all("delivered")
    wait_stalls(gateway)


def test_an_unknown_route_in_a_foreign_table(make_gateway, sqlite, simulator):
    gateway = make_gateway(sqlite, simulator.devices)
    outbox_for(gateway, sqlite, "smsserver")
    add(sqlite, "smsserver_out", recipient=TO, text="x", create_date=sqlite.now(-60),
        gateway_id="modem9")
    gateway.start()
    assert wait_stalls(gateway, unknown_route=1)["rows_unknown_route"]["detail"] == "modem9"


def test_held_rows_that_wait_for_a_retry_or_for_their_sim(make_site):
    gateway, database, simulator = make_site(2)
    gateway.start().wait_modems()
    simulator.fail(42, ALL, modem=0, recipient=TO)
    simulator.fail("none", modem=1, then="unplug")
    simulator.set(1, send_ms=0, prompt_ms=500)
    database.insert_many([(TO, "refused"), (TO, "behind"), (TO, "behind")], route="m0")
    database.insert(OTHER, long_text(3), route="m1")
    wait_stalls(gateway, refused=1, behind_recipient=2, sim_away=1)


@pytest.mark.slow
@pytest.mark.engines("postgres")
def test_rows_that_another_node_is_sending_are_no_problem(make_gateway, database, make_simulator):
    simulator = make_simulator(modems=2, send_ms=100)
    paused, working = start_nodes(make_gateway, database, simulator)
    insert_due(database, 1000)
    insert_due(database, 2, route="m0")
    working.command("resume")
    wait_stalls(working, other_node=2)
    assert wait_stalls(paused, paused=2)["rows_paused"]["detail"] == "m0"


@pytest.mark.slow
def test_rows_that_higher_priorities_keep_waiting(make_site):
    gateway, database, simulator = make_site(send_ms=200)
    insert_due(database, 2000)
    insert_due(database, 1, priority=-1)
    gateway.start().wait_status(lambda status: "rows_behind_others" in stalls(status), timeout=150)
