"""
A table of situations. In each, every output must give the same verdict, and the verdict must
agree with what goes on the air when an ordinary and an urgent row are queued.
"""
import re
import time
from types import SimpleNamespace

import pytest

from harness import wait_until
from harness.api import api_of
from harness.proxy import Proxy
from harness.scheduling import TO, send, set_local_time, texts
from harness.simulator import ALL
from harness.stalls import add, outbox_for

NAGIOS = {"ok": 0, "warning": 1, "error": 2}
BOTH, URGENT, NOTHING = {"ordinary", "urgent"}, {"urgent"}, set()


def codes(status):
    return [each["code"] for each in status["attention"]]


def wait_verdict(api, state, cause=None, severity=None):
    def look():
        status = api.get("status")
        found = status["verdict"]
        return (found["state"], found["cause"]) == (state, cause) \
            and severity in (None, found["severity"]) and status

    return wait_until(look, lambda: f"{state}, {cause} in {api.get('status')}")


def ready(site):
    site.start()


def one_modem_unplugged(site):
    site.simulator.unplug(0)
    site.start()


def all_modems_unplugged(site):
    site.simulator.unplug()
    site.start()


def no_modem(site):
    site.gateway.remove("modem m0").remove("modem m1")
    site.start()


def node_paused(site):
    site.start().post("pause")


def each_modem_paused_and_the_node_resumed(site):
    api = site.start()
    for path in "modems/m0/pause", "modems/m1/pause", "pause", "resume":
        api.post(path)


def only_a_reserved_modem_works(site):
    site.gateway.set("modem m1", reserved=True)
    site.simulator.unplug(0)
    site.start()


def window_closed(site):
    set_local_time(site.gateway, 3)
    site.gateway.set("sending", window="08:00-20:00")
    site.start()


def modems_at_their_limit(site):
    site.gateway.set_modems(limit_per_day=1)
    site.start()
    for modem in "m0", "m1":
        send(site.database, route=modem)


def database_at_its_limit(site):
    site.gateway.set("database main", limit_per_day=1)
    site.start()
    send(site.database)


def network_refuses_everything(site):
    site.gateway.remove("modem m1")
    site.simulator.fail(8, ALL)
    site.start()
    site.database.insert_many((f"+1555000{n:04}", "refused") for n in range(8))


def old_rows_stuck_while_others_go(site):
    site.simulator.unplug(0)
    site.database.insert_many([(TO, "stuck")] * 50, route="m0",
                              created_at=site.database.now(-3 * 3600))
    site.start()
    send(site.database, "+15555550199")


def blocklist_table_renamed(site):
    site.start()
    site.gateway.wait_modems()
    site.database.execute("ALTER TABLE sms_blocklist RENAME TO elsewhere")
    site.database.insert("+15555550199", "first")


# The situation; state, cause, severity and healthy; the rows that reach the air.
SITUATIONS = [
    (ready, "ready", None, "ok", True, BOTH),
    (one_modem_unplugged, "ready", None, "warning", True, BOTH),
    (all_modems_unplugged, "stopped", "modems_down", "error", False, NOTHING),
    (no_modem, "stopped", "no_modem", "error", False, NOTHING),
    (node_paused, "paused", None, "warning", False, NOTHING),
    (each_modem_paused_and_the_node_resumed, "paused", "modems_paused", "warning", False, NOTHING),
    (only_a_reserved_modem_works, "partial", "modems_down", "warning", True, {"routed"}),
    (window_closed, "window_closed", None, "ok", True, URGENT),
    (modems_at_their_limit, "limited", "modems_limited", "error", False, NOTHING),
    (database_at_its_limit, "limited", "database_limit", "error", False, NOTHING),
    (network_refuses_everything, "failing", "modems_failing", "error", False, NOTHING),
    (old_rows_stuck_while_others_go, "stalled", None, "warning", True, BOTH),
    (blocklist_table_renamed, "stopped", "database_error", "error", False, NOTHING),
]


def assert_all_outputs_agree(gateway, api, state, severity, healthy):
    verdict = api.get("overview")["verdict"]
    assert (verdict["state"], verdict["severity"]) == (state, severity)
    assert api.get("/healthz", expect=200 if healthy else 503) == {"healthy": healthy}
    metrics = api.get("/metrics")
    assert re.findall(r'^smsbridge_verdict\{state="(\w+)"\} 1', metrics, re.M) == [state]
    assert f"\nsmsbridge_healthy {healthy:d}\n" in metrics
    assert verdict["text"] in gateway.command("status", expect=int(not healthy)).stdout
    assert verdict["text"] in gateway.command("status", "--nagios", expect=NAGIOS[severity]).stdout


@pytest.mark.parametrize("situation, state, cause, severity, healthy, leaving", SITUATIONS,
                         ids=[each[0].__name__ for each in SITUATIONS])
def test_the_verdict_is_what_happens(make_site, situation, state, cause, severity, healthy,
                                     leaving):
    gateway, database, simulator = make_site(2)
    site = SimpleNamespace(gateway=gateway, database=database, simulator=simulator)
    site.start = lambda: vars(site).setdefault("api", api_of(gateway))
    situation(site)
    wait_verdict(site.api, state, cause, severity)
    assert_all_outputs_agree(gateway, site.api, state, severity, healthy)

    database.insert("+15555550001", "ordinary")
    database.insert("+15555550002", "urgent", priority=100)
    if "routed" in leaving:
        database.insert("+15555550003", "routed", route="m1")

    def on_air():
        return set(texts(simulator)) & {"ordinary", "urgent", "routed"}

    wait_until(lambda: on_air() >= leaving)
    if leaving != BOTH:
        time.sleep(0.5)  # several polls of the table
    assert on_air() == leaving


def test_held_rows_go_while_the_database_is_away(make_gateway, make_simulator, postgres, cleanup):
    proxy, simulator = cleanup.enter_context(Proxy(postgres.server.port)), make_simulator()
    gateway = make_gateway(postgres, simulator.devices).migrate()
    gateway.set("database main", url=postgres.url_at(proxy.port))
    gateway.set("sending", look_ahead="5m").set("service", node_timeout="10m")
    simulator.set(send_ms=400)
    postgres.insert_many((f"+1555000{n:04}", "campaign") for n in range(200))
    api = api_of(gateway)
    wait_until(lambda: wait_verdict(api, "sending")["databases"][0]["held"] > 150)

    proxy.refuse()
    wait_verdict(api, "draining", "database_down")
    assert_all_outputs_agree(gateway, api, "draining", "error", False)
    simulator.wait_for_air(len(simulator.air()) + 2)
    simulator.set(send_ms=0)
    assert wait_verdict(api, "stopped", "database_down")["databases"][0]["held"] == 0
    assert wait_until(lambda: (queue := api.get("overview")["queue"])["stale"] and queue)[
        "waiting"] is None

    proxy.resume()
    postgres.wait_all("delivered")
    [host] = wait_verdict(api, "ready", severity="ok")["databases"][0]["hosts"]
    assert host["state"] == "up" and host["last_failure"] and host["last_failure_at"]


def test_each_account_gets_its_own_verdict(make_gateway, make_simulator, sqlite, postgres, cleanup):
    proxy, simulator = cleanup.enter_context(Proxy(postgres.server.port)), make_simulator(modems=2)
    gateway = make_gateway(sqlite, simulator.devices).set_modems(inbox="main")
    gateway.set("database clinic", url=postgres.url_at(proxy.refuse().port), modems="m1")
    gateway.set("modem m1", reserved=True, inbox="clinic").start(wait=False)
    gateway.wait_log("listening on")
    admin, main, clinic = (api_of(gateway, "watcher", *scope)
                           for scope in ([], ["--database", "main"], ["--database", "clinic"]))

    # The clinic's database has never answered.
    status = wait_verdict(clinic, "stopped", "database_down")
    assert status["databases"][0]["unwritten"] is None and not status["healthy"]
    assert clinic.get("overview")["queue"] == {
        "waiting": None, "scheduled": None, "sending": None, "unknown": None, "capped": False,
        "oldest_wait_seconds": None, "drain_seconds": None, "stale": True}
    assert 'queue_waiting_messages{database="clinic"' not in admin.get("/metrics")
    wait_verdict(admin, "partial", "database_down")
    status = wait_verdict(main, "ready", severity="ok")
    assert [status["verdict"][each] for each in ("modems", "modems_ready", "databases")] == [1] * 3
    assert not re.search(r'clinic|"m[01]"', str(main.get("overview")).replace("'", '"'))
    send(sqlite)

    proxy.resume()
    simulator.unplug(0)
    wait_verdict(clinic, "ready", severity="ok")
    assert codes(wait_verdict(main, "stopped", "modems_down")) == []
    sqlite.insert(TO, "main")
    send(postgres, body="clinic")
    assert texts(simulator) == ["hello", "clinic"]


def test_a_missing_table_is_one_problem(gateway, database):
    api = api_of(gateway)
    wait_verdict(api, "ready")
    database.execute("ALTER TABLE sms_outbox RENAME TO elsewhere")
    status = wait_verdict(api, "stopped", "database_error")
    assert codes(status) == ["database_error"] and "sms_outbox" in status["databases"][0]["reason"]
    database.execute("ALTER TABLE elsewhere RENAME TO sms_outbox")
    assert wait_verdict(api, "ready", severity="ok")["databases"][0]["reason"] == ""


def test_a_node_speaks_only_for_itself(make_gateway, make_simulator, postgres):
    simulators = [make_simulator(), make_simulator()]
    nodes = [make_gateway(postgres, each.devices) for each in simulators]
    outbox = outbox_for(nodes[0], postgres, "smsserver")
    nodes[1].set("database main", **outbox.settings())
    leader, spare = map(api_of, nodes)
    wait_verdict(spare, "standby", severity="ok")
    simulators[1].unplug()
    assert wait_verdict(spare, "stopped", "modems_down")["verdict"]["other_nodes"] == 1
    add(outbox, [(TO, "by the leader")])
    simulators[0].wait_for_air()
    assert leader.get("status")["healthy"]


def test_a_link_shows_its_bind_and_window(make_link):
    gateway, database, centre = make_link({"answer_ms": 1500}, in_flight=3, password="wrong")
    api = api_of(gateway)
    gateway.wait_modems(state="refused")
    [problem] = wait_verdict(api, "stopped", "modems_down")["attention"]
    assert problem["code"] == "modem_refused" and problem["text"].startswith("link carrier")

    gateway.set("smpp carrier", password="secret").command("reload")
    database.insert_many((f"+1555000{n:04}", "x") for n in range(30))
    [link] = gateway.wait_status(lambda status: status["modems"][0]["in_flight"] == 3)["modems"]
    assert (link["kind"], link["bind"], link["window"]) == ("smpp", "transceiver", 3)
    assert link["device"] == f"127.0.0.1:{centre.port}"
    assert_all_outputs_agree(gateway, api, "sending", "ok", True)
    assert 'smsbridge_link_window{modem="carrier"} 3' in api.get("/metrics")
    centre.wait_for_air(1)


def test_many_failures_are_a_problem(make_site):
    gateway, database, _ = make_site()
    api = api_of(gateway)
    database.insert_many([("nobody", "x")] * 5)
    assert codes(wait_verdict(api, "ready", severity="warning")) == ["messages_failing"]


def test_an_unplugged_modem_is_not_reset_and_keeps_its_pause(make_site):
    gateway, database, simulator = make_site()
    api = api_of(gateway)
    gateway.wait_modems()
    simulator.unplug()
    gateway.wait_modems(state="absent")
    assert "absent" in api.post("modems/m0/reset", expect=409)["error"]
    api.post("modems/m0/pause")
    status = api.get("status")
    [modem] = status["modems"]
    assert modem["paused"] and codes(status) == ["modem_absent", "modem_paused"]
    assert (modem["operator"], modem["signal_dbm"]) == ("", 0)
    assert "modem_signal_dbm{" not in api.get("/metrics")
    assert "m0 has a pause of its own" in gateway.command("resume").stderr
    api.post("modems/m0/resume")
    simulator.plug()
    send(database)


def test_a_modem_says_why_and_forgets_the_network(make_site):
    gateway, _, simulator = make_site()
    api = api_of(gateway.set_modems(check_interval="200ms"))
    gateway.wait_modems()
    api.post("modems/m0/reset")
    seen = set()

    def is_back():
        [modem] = api.get("status")["modems"]
        seen.add((modem["state"], modem["cause"]))
        return modem["state"] == "ready" and simulator.state()["resets"] and len(seen) > 1

    wait_until(is_back)
    assert ("starting", "resetting") in seen and "absent" not in dict(seen)

    for change, cause in [(lambda: simulator.set(registration=3), "registration_denied"),
                          (simulator.remove_sim, "sim_missing"),
                          (lambda: (simulator.insert_sim(), simulator.set(pin="1234")),
                           "pin_needed")]:
        change()
        status = gateway.wait_status(lambda status: status["modems"][0]["cause"] == cause)
        assert status["attention"][0]["cause"] == cause
        assert (status["modems"][0]["operator"], status["modems"][0]["technology"]) == ("", "")
