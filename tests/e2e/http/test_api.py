"""The API's description, the node's own routes, metrics and the commands that use them."""
import json
import re
import subprocess
import time
from collections import defaultdict

import pytest

from harness import ROOT, wait_until
from harness.api import DESCRIPTION, Api, api_of, new_token, port_of
from harness.gateway import smsbridge
from harness.proxy import Proxy

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+15555550123"
ROLES = ["anyone", "watcher", "sender", "admin"]
OPERATIONS = [(method.upper(), path, operation) for path, item in DESCRIPTION["paths"].items()
              for method, operation in item.items()]


def resolved(item):
    for step in item.get("$ref", "#").split("/")[1:]:
        item = (DESCRIPTION if step == "components" else item)[step]
    return item


def concrete(path):
    return path.format_map(defaultdict(lambda: "sale", id=1, modem="m0", kind="modem"))


def test_every_route_of_the_server_is_described():
    source = "".join(file.read_text() for file in (ROOT / "src/http").rglob("*.c"))
    routes = {(method, "/api/v1" * bool(api) + path.replace("**", "*")) for method, api, path
              in re.findall(r'\{ "([A-Z]+)", (API )?"([^"]+)"', source)}
    pages = {("GET", path)
             for path in ("/", "/login", "/*", "/pages/*", "/components/*", "/i18n/*",
                          "/i18n/settings/*")}
    assert routes - pages == {(method, re.sub(r"\{\w+\}", "*", path))
                              for method, path, _ in OPERATIONS}


def test_every_described_route_has_its_role_parameters_and_fields(gateway):
    clients = {role: api_of(gateway, role) for role in ROLES[1:]}
    clients["anyone"] = Api(port_of(gateway))
    admin = clients["admin"]
    assert admin.get("openapi.json") == DESCRIPTION
    admin.send()
    admin.send(campaign="sale")
    for method, path, operation in OPERATIONS:
        path, rank = concrete(path), ROLES.index(operation["x-role"])
        for role in ROLES[:rank]:
            clients[role].ask(method, path, expect=401 if role == "anyone" else 403)
        client = clients[ROLES[rank]]
        if rank:
            # The refusal of a strange name lists those that the server takes.
            error = client.ask(method, path, expect=400, strange="1")["error"]
            described = [resolved(each) for each in operation.get("parameters", [])]
            assert set(error.partition("there are: ")[2].split()) \
                == {each["name"] for each in described if each["in"] == "query"}, path
        if "requestBody" in operation and not path.endswith(("alertmanager", "notify")):
            error = client.ask(method, path, {"strange": 1}, expect=400)["error"]
            schema = resolved(operation["requestBody"]["content"]["application/json"]["schema"])
            assert set(error.partition("there are: ")[2].split()) == set(schema["properties"])
        client.ask(method, path, expect=0)
        assert client.status in (200, 400, 409) or path in ("/healthz", "/cgi-bin/sendsms"), path


def test_the_overview_follows_the_work(gateway, database, simulator):
    api = api_of(gateway.start().wait_modems())
    simulator.report_as(0x41, recipient="+15555550002")
    api.post("pause")
    api.post("messages/batch", {"messages": [{"recipient": PHONE, "body": "x" * 200},
                                             {"recipient": "+15555550002", "body": "b"}]})
    database.insert("nobody", "c", created_at=database.now(-600), route="m0")
    database.insert(PHONE, "later", send_at=database.now(3600))

    def overview(condition):
        def look():
            found = api.get("overview", range="5m")
            return condition(found) and found

        return wait_until(look, lambda: api.get("overview"))

    paused = overview(lambda found: found["queue"]["scheduled"] == 1)
    [problem] = paused["attention"]
    assert (problem["code"], problem["modem"]) == ("modem_paused", "m0")
    assert paused["problems"] == [problem["text"]]
    assert paused["queue"]["waiting"] == 3 and paused["queue"]["drain_seconds"] is None
    assert 600 <= paused["queue"]["oldest_wait_seconds"] < 700

    api.post("resume")
    simulator.receive("hello")
    expected = dict(parts=3, sent=2, delivered=1, undelivered=1, failed=1, received=1, unknown=0)
    done = overview(lambda found: not found["queue"]["waiting"] and expected
                    == {name: sum(found["series"][name]) for name in expected})
    assert done["healthy"] and done["attention"] == [] and done["parts_per_minute"] > 0
    assert sum(api.get("overview", range="24h")["series"]["parts"]) == 3
    assert api.get("overview", range="1y", expect=400)["field"] == "range"

    metrics = api_of(gateway, "watcher").get("/metrics")
    subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
    for line in ('messages_total{database="main",status="delivered"} 1', "healthy 1",
                 'modem_parts_sent_total{modem="m0"} 3',
                 'queue_scheduled_messages{database="main"} 1'):
        assert f"\nsmsbridge_{line}\n" in metrics


def test_queues_are_counted_once_for_all_and_only_when_asked(gateway):
    def counts():
        return gateway.status()["databases"][0]["pool"]["http_borrows"]

    api = api_of(gateway)
    api.get("status")
    assert counts() == 0
    began = time.monotonic()
    for _ in range(40):
        api.get("overview")
    assert 1 <= counts() <= 1 + (time.monotonic() - began) / 2


def test_modems_are_operated_and_their_dialogue_is_masked(make_gateway, database, make_simulator):
    simulator = make_simulator(pin="7391")
    gateway = make_gateway(database, simulator.devices).set("modem m0", pin="7391")
    api = api_of(gateway)
    gateway.wait_modems()
    early = api.get("modems/m0/dialogue")["lines"]
    api.wait_status(api.send("secret words", route="m0")["id"], "delivered")
    assert api.post("modems/m0/ussd", {"code": "*100*4455#"}) == {"reply": "Your balance is 12.34"}
    lines = early + api.get("modems/m0/dialogue")["lines"]
    shown = "\n".join(line["text"] for line in lines)
    assert "AT+CPIN=***" in shown and "AT+CMGS=" in shown
    assert not re.search("7391|4455|balance|[0-9A-F]{22}", shown)
    assert {line["sent"] for line in lines if line["text"] == "OK"} == {False}
    api.get("modems/other/dialogue", expect=404)
    api.post("modems/m0/pause")
    assert gateway.modem("m0")["state"] == "paused"
    assert re.search(r"token token\d+ from 127.0.0.1: POST /api/v1/modems/m0/pause: 200",
                     (gateway.state_dir / "audit.log").read_text())


def test_send_goes_through_the_api_without_a_configuration(gateway, simulator, tmp_path):
    url = f"http://127.0.0.1:{port_of(gateway.start())}/"
    token = tmp_path / "token"
    token.write_text(new_token(gateway) + "\r\n")
    options = ("--url", url, "--token-file", token, "--config", tmp_path / "absent.conf")
    assert smsbridge("send", *options, "--wait", PHONE, input="Grüße\n").stdout == "1\ndelivered\n"
    assert [part["text"] for part in simulator.air()] == ["Grüße"]
    assert "recipient" in smsbridge("send", *options, "nobody", "x", expect=1).stderr
    environment = {"SMSBRIDGE_URL": url, "SMSBRIDGE_TOKEN": "wrong"}
    assert "token" in smsbridge("send", PHONE, "x", env=environment, expect=1).stderr
    smsbridge("send", "--url", url, PHONE, "x", env={}, expect=2)


@pytest.mark.engines("postgres")
def test_requests_leave_sending_its_connections(gateway, database, simulator, cleanup):
    api = api_of(gateway.set("database main", timeout="30s"))
    blocker = cleanup.enter_context(database.connect())
    with blocker.transaction():
        blocker.execute("LOCK TABLE sms_inbox")
        links = [api.connect() for _ in range(8)]
        for link in links:
            cleanup.callback(link.close)
            link.request("GET", "/api/v1/inbox", headers=api.headers)
        wait_until(lambda: database.value(
            "SELECT count(*) FROM pg_locks WHERE NOT granted AND "
            "relation = 'sms_inbox'::regclass") == 2)
        database.wait_status(database.insert(PHONE, "x"), "delivered")
    assert [json.load(link.getresponse())["messages"] for link in links] == [[]] * 8


@pytest.mark.engines("postgres")
def test_a_database_that_is_away_is_said_to_be(gateway, database, cleanup):
    proxy = cleanup.enter_context(Proxy(database.server.port))
    api = api_of(gateway.set("database main", url=database.url_at(proxy.port), timeout="1s"))
    proxy.refuse()
    gateway.wait_status(lambda status: not status["databases"][0]["connected"])
    assert api.post("messages", {"recipient": PHONE, "body": "x"}, expect=503)["code"] \
        == "database_down"
    api.get("/healthz", expect=503)
    overview = api.get("overview")
    assert overview["queue"]["stale"]
    assert "database_down" in [problem["code"] for problem in overview["attention"]]
    proxy.resume()
    gateway.wait_status(lambda status: status["databases"][0]["connected"])
    api.wait_status(api.send()["id"], "delivered")
