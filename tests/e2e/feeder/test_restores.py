"""A database that is restored, or loses its tables, beside running nodes."""
import time

import pytest

from harness import dumps, wait_until
from harness.backlog import assert_sent_once, queue
from harness.outboxes import OUTBOXES
from harness.scheduling import send, texts

pytestmark = pytest.mark.engines("postgres", "mysql")


@pytest.fixture
def simulator(make_simulator):
    return make_simulator(modems=2, send_ms=3)


@pytest.fixture
def nodes(make_gateway, database, simulator):
    made = [make_gateway(database, {f"m{n}": simulator.devices[n]}).migrate() for n in range(2)]
    for node in made:
        node.start(wait=False)
    for node in made:
        node.wait_modems().wait_log("other nodes share it")
    return made


def each(nodes, command):
    for node in nodes:
        node.command(command)


@pytest.mark.parametrize("what", ["everything", "the outbox alone"])
@pytest.mark.slow_with(engine=["postgres"], what=["the outbox alone"])
def test_the_nodes_put_back_what_they_know_before_any_claims(nodes, database, simulator, what):
    each(nodes, "pause")
    queue(database, 300)
    script = dumps.dump(database)
    database.execute("CREATE TABLE copy AS SELECT id, recipient, body, created_at FROM sms_outbox")
    each(nodes, "resume")
    database.wait_all("delivered")
    wait_until(lambda: database.value("SELECT min(last_row) FROM sms_nodes"), "a heartbeat")
    assert simulator.air(0) and simulator.air(1)

    if what == "everything":
        dumps.restore(database, script)
    else:
        with database.transaction():
            database.execute("DELETE FROM sms_outbox")
            database.execute("INSERT INTO sms_outbox (id, recipient, body, created_at) "
                             "SELECT * FROM copy")
    queue(database, 10, first=300)
    assert_sent_once(database, simulator)
    assert all("has gone back in time" in node.log() for node in nodes)


@pytest.mark.slow_with(engine=["mysql"])
def test_a_restore_waits_for_a_node_that_is_slow_to_return(nodes, database, simulator):
    each(nodes, "pause")
    queue(database, 20)
    script = dumps.dump(database)
    nodes[1].command("resume")
    database.wait_all("delivered")
    nodes[1].kill()
    nodes[0].command("resume")
    dumps.restore(database, script)
    nodes[0].wait_status(lambda status: "database_went_back" in str(status["attention"]))
    time.sleep(2)  # in which the first node must leave those rows alone
    nodes[1].start()
    send(database)
    assert_sent_once(database, simulator)


def test_a_restored_request_to_resend_counts_once(nodes, database, simulator):
    id = send(database, route="m0")["id"]
    for node in nodes:
        node.stop()
    database.execute("UPDATE sms_outbox SET status = 'resend', route = 'm1'")
    script = dumps.dump(database)
    for node in nodes:
        node.start()
    simulator.wait_for_air(2)
    again = database.wait_status(id, "delivered")
    dumps.restore(database, script)
    wait_until(lambda: database.row(id)["claim_token"] == again["claim_token"])
    send(database, body="last")
    assert texts(simulator) == ["hello", "hello", "last"]


@pytest.mark.parametrize("layout", ["smsserver", "gammu"])
def test_other_peoples_tables_are_restored_without_a_repeat(gateway, database, simulator, layout):
    def wait_delivered():
        wait_until(lambda: [each.status for each in outbox.outcomes().values()]
                   == ["delivered"] * 30, outbox.outcomes)

    outbox = OUTBOXES[layout](database).create()
    gateway.set("database main", **outbox.settings()).migrate()
    outbox.add([(f"+1555{n:07}", f"message {n}", None, None) for n in range(30)])
    script = dumps.dump(database)
    gateway.start()
    wait_delivered()
    # On MySQL the outbox is back first, and a node can meet it before the other tables are.
    late = b"DROP TABLE IF EXISTS `sentitems`"
    dumps.restore(database, script.replace(late, b"DO SLEEP(1.5); " + late))
    wait_delivered()
    assert len(simulator.air()) == 30


def test_vanished_tables_are_waited_for(gateway, database, simulator):
    gateway.start().wait_modems()
    simulator.receive("before")
    database.wait_inbox(1)
    script = dumps.dump(database)
    database.close()
    dumps.empty(database)
    gateway.wait_status(lambda status: "its tables have vanished" in str(status["problems"]))
    simulator.receive("meanwhile")
    gateway.restart(wait=False)
    gateway.wait_status(lambda status: "its tables have vanished" in str(status["problems"]))
    assert "vanished" in gateway.command("send", "+15555550123", "no", expect=1).stderr
    dumps.restore(database, script)
    assert [row["body"] for row in database.wait_inbox(2)] == ["before", "meanwhile"]

    database.close()
    dumps.empty(database)
    gateway.migrate()
    send(database)


@pytest.mark.engines("postgres")
def test_a_second_schema_is_not_taken_for_vanished_tables(make_gateway, database):
    gateway = make_gateway(database).start()
    gateway.stop()
    database.execute("CREATE SCHEMA second")
    gateway.set("database second", url=database.url, init_sql="SET search_path = second").start()
    assert database.value("SELECT count(*) FROM second.sms_nodes") == 1
