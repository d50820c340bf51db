"""Alerts from Prometheus Alertmanager."""
import json
import re
import shutil
from contextlib import closing, suppress

import pytest

from harness import free_port, spawn, wait_until
from harness.api import Api, api_of, new_token, port_of
from harness.simulator import decode_air

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+15555550123"


def alert(name, status="firing", **labels):
    return {"status": status, "labels": {"alertname": name, "instance": "db1:9100", **labels},
            "annotations": {"summary": "Disk is 97% full"}, "startsAt": "2030-01-01T00:00:00Z",
            "endsAt": "0001-01-01T00:00:00Z", "generatorURL": "", "fingerprint": name}


def test_alertmanager_gets_one_message_a_recipient(gateway, database):
    api = api_of(gateway, "sender")

    def notify(*alerts, **query):
        notification = {"version": "4", "groupKey": "{}:{}", "truncatedAlerts": 0,
                        "status": "firing", "receiver": "sms", "groupLabels": {},
                        "commonLabels": {}, "commonAnnotations": {}, "alerts": alerts}
        return [database.row(id) for id in api.post("alertmanager", notification, **query)["ids"]]

    first, second = notify(alert("Disk"), alert("Load", "resolved"), to=f"{PHONE}, +15555550124")
    assert (first["recipient"], second["recipient"], first["priority"]) \
        == (PHONE, "+15555550124", 1)
    assert first["body"] \
        == "FIRING Disk db1:9100: Disk is 97% full\nRESOLVED Load db1:9100: Disk is 97% full"
    assert len({notify(alert("Again"), to=PHONE)[0]["id"] for _ in range(3)}) == 1
    [storm] = notify(*(alert(f"Storm{n}", sms_to=PHONE) for n in range(500)))
    assert len(storm["body"]) <= 459
    assert storm["body"].count("FIRING") + int(re.search(r"\+(\d+) more$", storm["body"])[1]) == 500
    [once] = notify(alert("Once", sms_to=",".join([PHONE] * 1000)))
    assert once["body"] == "FIRING Once db1:9100: Disk is 97% full"
    assert len(notify(alert("Spellings"), to="+447700900123,07700 900123")) == 1
    [long] = notify(alert("中" * 999), to=PHONE)
    assert api.wait_status(long["id"], "delivered")["parts"] <= 3
    assert api.post("alertmanager", {"alerts": [alert("Lost")]}, expect=400)["field"] == "to"


def unsent(api):
    return [each for each in api.get("status")["attention"] if each["code"] == "alerts_unsent"]


@pytest.mark.parametrize("bad", [
    alert("Bad"), alert("Bad", sms_to=""), alert("Bad", sms_to="on-call"), alert("Bad", sms_to=7)])
def test_an_alert_without_a_recipient_holds_up_no_other(gateway, database, bad):
    api = api_of(gateway, "sender")
    queued = api.post("alertmanager", {"alerts": [bad, alert("Good\0", sms_to=PHONE)]})
    assert (queued["queued"], queued["skipped"]) == (1, 1)
    assert database.row(queued["ids"][0])["body"] == "FIRING Good db1:9100: Disk is 97% full"
    gateway.wait_log("warning: alert Bad db1:9100 from .* does not go")
    [problem] = unsent(api)
    assert (problem["database"], problem["count"]) == ("main", 1) and "Bad" in problem["detail"]
    api.post("alertmanager", {"alerts": [alert("Bad", sms_to=PHONE)]})
    assert not unsent(api)


def test_a_bad_recipient_holds_up_no_other(gateway, database):
    api = api_of(gateway, "sender")
    queued = api.post("alertmanager", {"alerts": [alert("Typo"), 5]}, to=f"12x45,{PHONE},")
    assert [database.row(id)["recipient"] for id in queued["ids"]] == [PHONE]
    crowd = [alert(f"Crowd{n}", sms_to=f"+1555555{n:04}") for n in range(103)]
    queued = api.post("alertmanager", {"alerts": crowd})
    assert (queued["queued"], queued["skipped"], unsent(api)[0]["count"]) == (100, 3, 5)
    api.post("alertmanager", {"alerts": [alert("Any")]}, to=PHONE, priority="high", expect=400)
    assert "priority" in unsent(api)[0]["detail"]


@pytest.mark.parametrize("to, dialled", [
    ("+15555550123,+15555550124", [PHONE, "+15555550124"]),
    ("+15555550123,%20+15555550124", [PHONE, "+15555550124"]),
    ("%2B1+555+555+0123", [PHONE]),
    ("5555550123,%205555550124", ["5555550123", "5555550124"]),
    ("5555550123%2C+5555550124", ["5555550123", "5555550124"]),  # as a form encoder writes it
])
def test_a_plus_need_not_be_escaped(gateway, database, to, dialled):
    api = api_of(gateway, "sender")
    api.exchange("POST", f"alertmanager?to={to}", json.dumps({"alerts": [alert("Disk")]}))
    assert [row["recipient"] for row in database.rows()] == dialled


def test_a_plus_need_not_be_escaped_in_other_numbers_or_in_times(gateway):
    api = api_of(gateway)
    api.send("a b")
    api.post("blocklist", {"number": "+15555550199"})
    _, found = api.exchange(
        "GET", f"messages?recipient={PHONE}&since=2020-01-01T09:00:00+08:00&text=a+b", None)
    assert len(json.loads(found)["messages"]) == 1
    assert api.exchange("DELETE", "blocklist?number=+15555550199", None)[0].status == 200


@pytest.mark.slow
def test_the_real_alertmanager(gateway, database, simulator, cleanup, tmp_path):
    """Debian's prometheus-alertmanager, set up as the manual says."""
    program = shutil.which("prometheus-alertmanager") or pytest.skip("there is no Alertmanager")
    gateway.start()
    url = f"http://127.0.0.1:{port_of(gateway)}/api/v1/alertmanager"
    login = {"authorization": {"credentials": new_token(gateway)}}
    (tmp_path / "alerts.yml").write_text(json.dumps({
        "route": {"receiver": "sms", "group_wait": "1s"},
        "receivers": [{"name": "sms", "webhook_configs": [
            {"url": url, "http_config": login},
            {"url": f"{url}?to=+15555550124", "http_config": login}]}]}))
    alertmanager = Api(free_port())
    process = spawn([program, f"--config.file={tmp_path}/alerts.yml", f"--storage.path={tmp_path}",
                     f"--web.listen-address=127.0.0.1:{alertmanager.port}",
                     "--cluster.listen-address="])
    cleanup.callback(process.wait)
    cleanup.callback(process.kill)

    def listens():
        with closing(alertmanager.connect()) as link, suppress(ConnectionError):
            return link.connect() is None

    wait_until(listens)
    alerts = [{"labels": {"alertname": "A"}}, {"labels": {"alertname": "B", "sms_to": PHONE}}]
    assert alertmanager.exchange("POST", "/api/v2/alerts", json.dumps(alerts))[0].status == 200
    assert sorted(message.text for message in decode_air(simulator.wait_for_air(2))) \
        == ["FIRING A\nFIRING B", "FIRING B"]
    assert sorted(row["recipient"] for row in database.rows()) == [PHONE, "+15555550124"]
    gateway.wait_log("alert A from 127.0.0.1 does not go")
