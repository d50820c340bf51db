"""Restores and failovers of which a node finds no sign in the rows that it reads."""
import signal

import pytest

from harness import dumps, wait_until
from harness.backlog import assert_sent_once, queue
from harness.scheduling import send

pytestmark = pytest.mark.engines("postgres", "mysql")
ROWS = 5


@pytest.fixture
def simulator(make_simulator):
    return make_simulator(modems=2)


@pytest.fixture
def nodes(make_gateway, database, simulator):
    """Two paused nodes, and rows that wait for them."""
    made = [make_gateway(database, {f"m{n}": simulator.devices[n]}).migrate().start(wait=False)
            for n in range(2)]
    for node in made:
        node.wait_modems().wait_log("other nodes share it")
        node.command("pause")
    queue(database, ROWS)
    return made


def send_all(node, database):
    node.command("resume")
    database.wait_all("delivered")


def assert_waits(node, simulator, sent=ROWS):
    node.command("resume")
    node.wait_status(lambda status: "database_went_back" in str(status["attention"])
                     or len(simulator.air()) > sent)
    assert len(simulator.air()) == sent


def test_a_dump_is_made_and_restored_between_two_heartbeats(nodes, database, simulator):
    idle, sender = nodes
    idle.signal(signal.SIGSTOP)
    script = dumps.dump(database)
    send_all(sender, database)
    sender.signal(signal.SIGSTOP)
    dumps.restore(database, script)
    idle.signal(signal.SIGCONT)
    try:
        assert_waits(idle, simulator)
    finally:
        sender.signal(signal.SIGCONT)
    send(database)
    assert_sent_once(database, simulator)


@pytest.mark.slow_with(engine=["mysql"])
def test_a_dump_is_restored_while_all_nodes_are_stopped(nodes, database, simulator):
    idle, sender = nodes
    script = dumps.dump(database)
    send_all(sender, database)
    for node in nodes:
        node.stop()
    dumps.restore(database, script)
    assert_waits(idle.start(), simulator)
    sender.start()
    send(database)
    assert_sent_once(database, simulator)


@pytest.mark.slow
def test_the_outbox_alone_is_restored_and_lacks_the_last_rows(nodes, database, simulator):
    idle, sender = nodes
    like = "(LIKE sms_outbox INCLUDING ALL)" if database.engine == "postgres" else "LIKE sms_outbox"
    send_all(sender, database)
    last = send(database, body="newer than the copy")["id"]
    wait_until(lambda: database.value("SELECT max(last_row) FROM sms_nodes") == last)
    sender.signal(signal.SIGSTOP)
    database.execute(f"CREATE TABLE copy {like}")
    database.execute("INSERT INTO copy (id, recipient, body, created_at) SELECT id, recipient, "
                     f"body, created_at FROM sms_outbox WHERE id < {last}")
    database.execute("DROP TABLE sms_outbox")
    database.execute("ALTER TABLE copy RENAME TO sms_outbox")
    try:
        assert_waits(idle, simulator, ROWS + 1)
    finally:
        sender.signal(signal.SIGCONT)
    database.wait_all("delivered")
    assert len(simulator.air()) == ROWS + 1


@pytest.mark.slow
@pytest.mark.parametrize("how", ["no call fails", "the node starts meanwhile"])
def test_a_failover_that_a_node_sleeps_through(nodes, database, simulator, how):
    idle, sender = nodes
    idle.signal(signal.SIGSTOP)
    database.execute("CREATE TABLE old_nodes AS SELECT * FROM sms_nodes")
    database.execute("CREATE TABLE old AS SELECT id, recipient, body, created_at FROM sms_outbox")
    send_all(sender, database)
    sender.signal(signal.SIGSTOP)
    database.execute("DELETE FROM sms_nodes")
    database.execute("INSERT INTO sms_nodes SELECT * FROM old_nodes")
    database.execute("DELETE FROM sms_outbox")
    database.execute("INSERT INTO sms_outbox (id, recipient, body, created_at) SELECT * FROM old")
    database.close()
    database.server.stop()
    if how == "the node starts meanwhile":
        idle.kill()
        idle.start(wait=False).wait_log("database main: connecting: ")
    database.server.start()
    idle.signal(signal.SIGCONT)
    try:
        assert_waits(idle, simulator)
    finally:
        sender.signal(signal.SIGCONT)
    send(database)
    assert_sent_once(database, simulator)


@pytest.mark.slow
def test_a_rebuilt_outbox_only_pauses_the_sending(nodes, database, simulator):
    send_all(nodes[1], database)
    database.execute("VACUUM FULL sms_outbox" if database.engine == "postgres"
                     else "ALTER TABLE sms_outbox FORCE")
    for node in nodes:
        node.wait_log("has gone back in time")
    send(database)
    assert_sent_once(database, simulator)
