"""The link to the database fails, or its server does, and no message is lost or repeated."""
import time

import pytest

from harness import PATIENCE, wait_until
from harness.backlog import assert_sent_once, queue
from harness.proxy import Proxy

pytestmark = pytest.mark.engines("postgres", "mysql")

# A prepared statement's text crosses the link once, at its first use on a connection.
CLAIM = rb"UPDATE sms_outbox SET [^;]*status = 'sending'"
WRITE_BACK = b"UPDATE sms_outbox SET node = "
COMMIT = rb"COMMIT\b"

OUR_SESSIONS = {
    "postgres": "SELECT pid AS id FROM pg_stat_activity WHERE application_name = 'smsbridge' "
                "AND datname = current_database()",
    "mysql": "SELECT id FROM information_schema.processlist WHERE db = DATABASE() "
             "AND id <> CONNECTION_ID()",
}
ARMED_SESSIONS = ("SELECT pid FROM pg_locks JOIN pg_database ON pg_database.oid = database WHERE "
                  "locktype = 'advisory' AND mode = 'ExclusiveLock' "
                  "AND datname = current_database()")


@pytest.fixture
def proxy(database, cleanup):
    return cleanup.enter_context(Proxy(database.server.port))


@pytest.fixture
def node(gateway, database, proxy):
    """A gateway behind the proxy, with its tables made. Not started."""
    url = database.url_at(proxy.port) + "?sslmode=disable"
    return gateway.migrate().set("database main", url=url, timeout="2s")


def wait_database(gateway, **wanted):
    gateway.wait_status(lambda status: wanted.items() <= status["databases"][0].items(),
                        f"a database with {wanted}")


def test_a_database_that_is_down_at_start_is_waited_for(gateway, database, simulator):
    database.server.stop()
    gateway.start(wait=False).wait_log("is away")
    wait_database(gateway, connected=False)
    database.server.start()
    wait_database(gateway, connected=True)
    queue(database, 3)
    assert_sent_once(database, simulator)


def test_a_database_that_is_silent_at_start_is_waited_for(node, proxy, database, simulator):
    queue(database, 3)
    proxy.stall()
    node.start(wait=False).wait_log("in time")
    proxy.forget().resume()
    assert_sent_once(database, simulator)


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_the_server_restarts_under_a_backlog(gateway, database, simulator, how):
    simulator.set(send_ms=10)
    gateway.start()
    queue(database, 100)
    simulator.wait_for_air(10)
    getattr(database.server, how)()
    database.server.start()
    queue(database, 5, first=100)
    assert_sent_once(database, simulator)
    wait_database(gateway, connected=True,
                  listening=database.engine != "mysql" and not database.through_odbc)


def test_connections_are_dropped_again_and_again(node, proxy, database, simulator):
    simulator.set(send_ms=3)
    node.start()
    for round in range(15):
        queue(database, 10, first=10 * round)
        simulator.wait_for_air(10 * round + 1 + round % 9)
        proxy.drop()
    assert_sent_once(database, simulator)


@pytest.mark.parametrize("old_connections", ["refused", "delivered late", "forgotten"])
def test_a_backlog_goes_out_during_an_outage(node, proxy, database, simulator, old_connections):
    simulator.set(send_ms=20)
    queue(database, 40)
    node.start()
    wait_until(lambda: "queued" not in database.counts(), "the backlog to be claimed")
    wait_until(lambda: "delivered" in database.counts(), "the first results")
    if old_connections == "refused":
        proxy.refuse()
    else:
        proxy.stall()
    simulator.wait_for_air(40)
    wait_database(node, connected=False)
    queue(database, 3, first=40)
    if old_connections == "forgotten":
        proxy.forget()
    proxy.resume()
    assert_sent_once(database, simulator)


@pytest.mark.slow
def test_modems_keep_their_pace_for_thirty_seconds(node, proxy, database, simulator):
    def pace_over(seconds):
        before = len(simulator.air())
        time.sleep(seconds)
        return (len(simulator.air()) - before) / seconds

    simulator.set(send_ms=100)
    queue(database, 450)
    node.set("database main", timeout=None).start()
    simulator.wait_for_air(10)
    usual = pace_over(5)
    proxy.stall()
    assert pace_over(30) > 0.9 * usual
    proxy.forget().resume()
    assert_sent_once(database, simulator)


@pytest.mark.parametrize("lost", ["claim's reply", "write-back's reply", "write-back's commit"])
def test_one_lost_packet_does_no_harm(node, proxy, database, simulator, lost):
    if lost == "claim's reply":
        trap = proxy.swallow_reply(*[CLAIM, COMMIT][:2 if database.engine == "mysql" else 1])
    elif lost == "write-back's reply":
        trap = proxy.swallow_reply(WRITE_BACK, COMMIT)
    else:  # The rows stay locked until the server gives up on that connection.
        trap = proxy.swallow_request(WRITE_BACK, COMMIT)
    queue(database, 5)
    node.start(wait=False)
    assert trap.sprung.wait(PATIENCE)
    assert_sent_once(database, simulator)


def test_the_server_closes_idle_connections(gateway, database, simulator, cleanup):
    def sessions():
        return {row["id"] for row in database.query(OUR_SESSIONS[database.engine])}

    gateway.migrate()
    wait_until(lambda: not sessions())  # Our own connection, made here, keeps the old setting.
    if database.engine == "mysql":
        admin = cleanup.enter_context(database.server.admin())
        admin.execute("SET GLOBAL wait_timeout = 1")
        cleanup.callback(admin.execute, "SET GLOBAL wait_timeout = DEFAULT")
    else:
        database.execute(f"ALTER DATABASE {database.name} SET idle_session_timeout = '1s'")
    gateway.set("database main", min_idle=3).start(wait=False)
    first = set()  # Each lasts only a second, so they may not all be there at once.
    wait_until(lambda: first.update(sessions()) or len(first) >= 3, "three connections")
    wait_until(lambda: first - sessions(), "the server to close one")
    queue(database, 20)
    assert_sent_once(database, simulator)
    assert "is away" not in gateway.log()


@pytest.mark.engines("postgres")
def test_a_silently_dead_listener_is_replaced(node, proxy, database, simulator):
    if database.through_odbc:
        pytest.skip("ODBC has no announcements")
    node.start()
    dead = wait_until(lambda: database.query(ARMED_SESSIONS), "the listener to arm")
    proxy.forget()
    queue(database, 3)
    assert_sent_once(database, simulator)
    wait_until(lambda: database.query(ARMED_SESSIONS) not in ([], dead), "another to arm")
    wait_database(node, listening=True)


@pytest.mark.parametrize("open_work", ["insert", "queued row", "sent row"])
def test_a_long_transaction_stalls_no_other_row(gateway, database, simulator, open_work):
    simulator.hold_reports()
    gateway.migrate()
    held = database.insert("+15555550100", "held")
    if open_work != "queued row":
        gateway.start()
        database.wait_status(held, "sent")
    with database.connect() as application, application.transaction():
        if open_work == "insert":
            application.insert("+15555550101", "inserted first, committed last")
        else:
            application.query("SELECT id FROM sms_outbox WHERE id = ? FOR UPDATE", held)
        if not gateway.running:
            gateway.start()
        simulator.set(hold_reports=False)
        simulator.release_reports()
        for number in range(5):
            database.wait_status(database.insert(f"+1555000000{number}", f"{number}"), "delivered")
    assert_sent_once(database, simulator)


def test_four_connections_are_enough(make_gateway, make_simulator, database):
    simulator = make_simulator(modems=8)
    gateway = make_gateway(database, simulator.devices).start()
    most = 0
    for round in range(20):
        queue(database, 25, first=25 * round)
        simulator.receive(f"reply {round}", modem=round % 8)
        most = max(most, len(database.query(OUR_SESSIONS[database.engine])))
    assert_sent_once(database, simulator)
    database.wait_inbox(20)
    assert 1 <= most <= 4
    assert gateway.status()["databases"][0]["pool"]["opened"] <= 4
