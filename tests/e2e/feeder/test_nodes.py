"""Several nodes on one database, which is all that they have to agree by."""
import shutil
import signal
import time
from collections import Counter

import pytest

from harness import PATIENCE, wait_until
from harness.backlog import assert_sent_once, queue
from harness.clock import set_clock
from harness.proxy import Proxy

pytestmark = pytest.mark.engines("postgres", "mysql")
postgres_only = pytest.mark.engines("postgres")

TO = "+15555550100"
NODE_TIMEOUT = 3


@pytest.fixture
def simulator(make_simulator):
    return make_simulator(modems=2, keep_reports=True)


@pytest.fixture
def proxies(database, cleanup):
    return [cleanup.enter_context(Proxy(database.server.port)) for _ in range(2)]


@pytest.fixture
def nodes(make_gateway, database, simulator, proxies):
    """Node N has modem mN, and proxy N. Not started."""
    made = [make_gateway(database, {f"m{n}": simulator.devices[n]}) for n in range(2)]
    for node, proxy in zip(made, proxies):
        node.migrate().set("database main", url=database.url_at(proxy.port) + "?sslmode=disable")
        node.set("service", node_timeout=f"{NODE_TIMEOUT}s").set("sending", look_ahead="2s")
    return made


def start_both(nodes):
    for node in nodes:
        node.start(wait=False)
    for node in nodes:
        node.wait_modems().wait_log("other nodes share it")


def look_far_ahead(node):
    return node.set("service", node_timeout=None).set("sending", look_ahead=None)


def wait_heartbeats(database, count):
    """Until every node has beaten `count` more times, which takes about that many seconds."""
    since = database.value("SELECT MAX(beat_at) AS beat_at FROM sms_nodes")
    wait_until(lambda: (database.value("SELECT MIN(beat_at) AS beat_at FROM sms_nodes")
                        - since).total_seconds() >= count, "heartbeats")


def assert_each_left_once(database, simulator):
    database.wait_all("sent", "delivered")
    assert Counter(part["text"] for part in simulator.air()) == Counter(
        row["body"] for row in database.rows())


def test_a_newcomer_gets_the_look_ahead_and_a_fair_share(nodes, database, simulator):
    first, second = map(look_far_ahead, nodes)
    simulator.set(send_ms=1000)
    queue(database, 40)
    first.start()
    database.wait_all("sending", "sent", "delivered")
    second.start()
    wait_until(lambda: database.counts().get("queued", 0) >= 20, "rows to be given back")
    simulator.set(send_ms=50)
    assert_sent_once(database, simulator)
    assert min(len(simulator.air(0)), len(simulator.air(1))) >= 10

    second.stop()
    first.wait_log("this node is alone on it")


@pytest.mark.parametrize("second", ["there from the start", "coming and going"])
@pytest.mark.slow_with(engine=["mysql"], second=["there from the start"])
def test_a_recipients_messages_keep_their_order(nodes, database, simulator, second):
    simulator.set(send_ms=5)
    start_both(map(look_far_ahead, nodes) if second == "coming and going" else nodes)
    database.insert_many((f"+1555000000{n * n % 7}", str(n)) for n in range(120))
    if second == "coming and going":
        for done in 20, 60:
            simulator.wait_for_air(done)
            nodes[1].restart()
    assert_each_left_once(database, simulator)
    last = {}
    for part in simulator.air():
        assert int(part["text"]) > last.get(part["recipient"], -1)
        last[part["recipient"]] = int(part["text"])


def test_a_route_that_only_the_other_node_has(nodes, database, simulator):
    nodes[0].start().wait_modems()
    nodes[1].start()
    at_once = database.insert(TO, "before the first node has noticed", route="m1")
    assert database.wait_status(at_once, "sent", "delivered", "failed")["modem"] == "m1"

    nodes[1].stop()
    waiting = database.insert(TO, "while it is away", route="m1")
    nowhere = database.insert(TO, "for nobody", route="m2")
    assert database.wait_status(nowhere, "failed")["error_code"] == "bad_route"
    assert database.row(waiting)["status"] == "queued"
    nodes[1].start()
    assert database.wait_status(waiting, "delivered")["modem"] == "m1"


def hold_work(nodes, database, simulator):
    """Leaves the first node with one row on its way to the air, and another held."""
    start_both(nodes)
    simulator.set(0, send_ms=1500)
    database.insert(TO, "on its way", route="m0")
    database.insert("+15555550101", "held", route="m0")
    simulator.wait_for_state(lambda state: state["sending"])
    database.wait_all("sending")


def wait_given_up(database):
    database.wait_all("unknown")
    assert {row["error_code"] for row in database.rows()} == {"node_lost"}


@pytest.mark.parametrize("fate", ["killed", "frozen", "cut off"])
@pytest.mark.slow_with(engine=["postgres"], fate=["killed"])
@pytest.mark.slow_with(engine=["mysql"], fate=["frozen"])
def test_a_dead_nodes_rows_are_unknown_until_it_returns(nodes, proxies, database, simulator, fate):
    hold_work(nodes, database, simulator)
    leave, come_back = {
        "killed": (nodes[0].kill, nodes[0].start),
        "frozen": (lambda: nodes[0].signal(signal.SIGSTOP),
                   lambda: nodes[0].signal(signal.SIGCONT)),
        "cut off": (proxies[0].refuse, proxies[0].resume)}[fate]
    leave()
    wait_given_up(database)
    simulator.set(0, send_ms=0)
    come_back()
    database.wait_status(2, "sent", "delivered")
    # Its reply died with the process, and a SIM's first reference cannot be foretold.
    wait_until(lambda: database.row(1)["error_code"] == ("in_doubt" if fate == "killed" else None))
    assert [part["text"] for part in simulator.air()] == ["on its way", "held"]


@postgres_only
def test_the_rows_of_a_node_that_was_deleted_become_unknown(nodes, database, simulator):
    hold_work(nodes, database, simulator)
    name = nodes[0].service_status()["node"]
    nodes[0].kill()
    database.execute("DELETE FROM sms_nodes WHERE node = ?", name)
    wait_given_up(database)


@postgres_only
def test_a_dead_nodes_rows_are_resent_on_request(nodes, database, simulator):
    nodes[1].set("sending", on_doubt="resend")
    hold_work(nodes, database, simulator)
    database.execute("UPDATE sms_outbox SET route = NULL")
    nodes[0].kill()
    database.wait_all("delivered")
    assert [part["text"] for part in simulator.air(1)] == ["on its way", "held"]


@postgres_only
def test_a_cut_off_node_stops_before_it_is_called_dead(nodes, proxies, database, simulator):
    simulator.set(0, send_ms=50)
    nodes[0].start().wait_modems()
    database.insert_many((f"+1555{n:07}", f"{n}".ljust(1500, ".")) for n in range(20))
    wait_until(lambda: database.counts().get("sent", 0) + database.counts().get("delivered", 0))
    simulator.set(0, send_ms=400)
    proxies[0].refuse()
    nodes[1].start()
    wait_until(lambda: "unknown" in database.counts(), "it to be called dead")
    called_dead = time.monotonic()
    wait_until(lambda: "queued" not in database.counts(), "the other node to do the rest")
    time.sleep(1)
    assert max(part["pdu_us"] for part in simulator.air(0)) / 1e6 < called_dead
    simulator.set(0, send_ms=0)
    proxies[0].resume()
    database.wait_all("delivered")
    assert len(simulator.air()) == 200


@pytest.mark.parametrize("how", ["refuse", "stall"])
@pytest.mark.slow_with(engine=["postgres"], how=["refuse"])
@pytest.mark.slow_with(engine=["mysql"], how=["stall"])
def test_a_shared_outage_kills_nobody(nodes, proxies, database, simulator, how):
    hold_work(nodes, database, simulator)
    for proxy in proxies:
        getattr(proxy, how)()
    time.sleep(NODE_TIMEOUT + 0.5)
    proxies[1].resume()
    time.sleep(0.3)  # The second node is back first, and sees an old heartbeat.
    proxies[0].resume()
    simulator.set(0, send_ms=0)
    assert_sent_once(database, simulator)
    assert "is dead" not in nodes[1].log()


SLOW_GIVE_BACK = """
    CREATE TABLE gate (open boolean);
    CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        WHILE NOT EXISTS (SELECT FROM gate) LOOP PERFORM pg_sleep(0.05); END LOOP;
        RETURN NULL;
    END $$;
    CREATE CONSTRAINT TRIGGER linger AFTER UPDATE ON sms_outbox INITIALLY DEFERRED
        FOR EACH ROW WHEN (NEW.status = 'queued') EXECUTE FUNCTION linger()"""


@postgres_only
def test_a_late_commit_gives_back_no_row_that_was_sent(nodes, database, simulator):
    database.run_script(SLOW_GIVE_BACK)
    first = look_far_ahead(nodes[0]).set("database main", timeout="1s")
    simulator.set(0, send_ms=300)
    queue(database, 20)
    first.start()
    database.wait_all("sending", "sent", "delivered")
    first.command("pause")
    first.wait_log("connecting: ")
    simulator.set(0, send_ms=0)
    first.command("resume")
    time.sleep(2)  # in which it must not take those rows up again
    first.command("pause")
    database.execute("INSERT INTO gate VALUES (true)")
    nodes[1].start()
    assert_each_left_once(database, simulator)


@postgres_only
def test_clock_differences_do_not_matter(nodes, database, simulator):
    for node, hours in zip(nodes, [100, -100]):
        set_clock(node, hours * 3600)
    start_both(nodes)
    for route in "m0", "m1":
        database.insert(TO, route, route=route, send_at=database.now(1),
                        expires_at=database.now(600))
    assert_sent_once(database, simulator)
    for row in database.rows():
        assert -1 < (row["sent_at"] - row["send_at"]).total_seconds() < PATIENCE
        assert -1 < (row["delivered_at"] - row["sent_at"]).total_seconds() < PATIENCE
    wait_heartbeats(database, NODE_TIMEOUT)
    for node in nodes:
        assert all(each["alive"] for each in node.status()["databases"][0]["nodes"])


@postgres_only
@pytest.mark.parametrize("copied", ["while it ran", "while it was stopped"])
def test_a_copied_state_dir_leaves_the_original_alone(nodes, database, simulator, copied):
    original, copy = map(look_far_ahead, nodes)
    simulator.answer("AT+CMGS", None, modem=0, count=1, delay_ms=3000)
    original.start().wait_modems()
    if copied == "while it was stopped":
        original.stop()
    shutil.copytree(original.state_dir, copy.state_dir, dirs_exist_ok=True)
    if not original.running:
        original.start()
    queue(database, 10)
    database.wait_all("sending")
    copy.start(wait=False)
    copy.wait_status(lambda status: "if state_dir was copied" in str(status["problems"]))
    assert_sent_once(database, simulator)
    assert not simulator.air(1)
