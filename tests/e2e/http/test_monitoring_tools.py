"""
Alerts from monitoring tools. Zabbix and Icinga are the real programs. The other requests follow
Grafana's receivers/webhook/webhook.go and its default template, Uptime Kuma's
notification-providers/webhook.js, and Home Assistant's components/rest/notify.py.
"""
import base64
import grp
import gzip
import json
import os
import pwd
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pytest

from harness import PATIENCE, ROOT, free_port, spawn, wait_until
from harness.api import Api, api_of, new_token, port_of
from harness.databases import PASSWORD, USER
from harness.simulator import decode_air

pytestmark = pytest.mark.engines("sqlite")

PHONE, OTHER = "+15555550123", "+15555550124"
HOSTILE = "it's \"97%\" & `id`; @/etc/hostname 满"
FRONTEND = Path("/usr/share/zabbix")


def bodies(api, answer):
    return [api.get(f"messages/{id}")["body"] for id in answer["ids"]]


def unsent(api):
    return [each for each in api.get("status")["attention"] if "alert" in each["code"]]


def test_grafana(gateway, database):
    api = api_of(gateway)

    def notify(message, *labels, **query):
        alerts = [{"status": "firing", "labels": {"alertname": "Disk", **more},
                   "annotations": {"summary": "97% full"}, "values": {"A": 97},
                   "startsAt": "2030-01-01T00:00:00Z", "valueString": message} for more in labels]
        return bodies(api, api.post("alertmanager", {
            "receiver": "sms", "status": "firing", "orgId": 1, "version": "1", "alerts": alerts,
            "truncatedAlerts": 0, "title": "[FIRING:1] Disk", "state": "alerting",
            "message": message}, **query))

    assert notify("\nThe disk is full", {}, to=PHONE) == ["The disk is full"]
    default = "**Firing**\n\nValue: A=97\nLabels:\n - alertname = Disk\nAnnotations:\n"
    assert notify(default, {}, to=PHONE) == ["FIRING Disk: 97% full"]
    # Its message is about all the alerts, and these people get one each.
    assert notify("Both", {"sms_to": PHONE}, {"sms_to": OTHER}) == ["FIRING Disk: 97% full"] * 2


def test_uptime_kuma(gateway, database):
    api = api_of(gateway)
    text = "[Shop] [🔴 Down] connect ECONNREFUSED"
    data = {"heartbeat": {"monitorID": 1, "status": 0, "msg": "connect ECONNREFUSED"},
            "monitor": {"id": 1, "name": "Shop", "tags": [{"name": "a"}] * 200}, "msg": text}
    form = (f'--part\r\nContent-Disposition: form-data; name="data"\r\n\r\n{json.dumps(data)}\r\n'
            "--part--\r\n")
    for body, headers in ((data, {}), ({"heartbeat": None, "monitor": None, "msg": text}, {}),
                          (form, {"Content-Type": "multipart/form-data; boundary=part"})):
        assert bodies(api, api.post("notify", body, headers=headers, to=f"{PHONE},{OTHER}")) \
            == [text] * 2


def test_home_assistant(gateway, database):
    api = api_of(gateway)
    secret = gateway.command("token", "add", "home").stdout.strip()
    headers = {"Authorization": "Basic " + base64.b64encode(f"home:{secret}".encode()).decode(),
               "Content-Type": "application/x-www-form-urlencoded"}
    for fields, phone in (({}, PHONE), ({"to": OTHER}, OTHER)):
        [id] = Api(api.port).post("notify", urlencode({"message": HOSTILE, **fields}),
                                  headers=headers, to=PHONE)["ids"]
        row = api.get(f"messages/{id}")
        assert (row["recipient"], row["body"], row["priority"]) == (phone, HOSTILE, 1)


def test_an_alert_keeps_a_number_and_what_follows_a_nul(gateway, database):
    api = api_of(gateway)
    api.post("notify", {"title": "Tank\0A", "message": 41.7, "to": []}, to="5550001")
    assert [(row["recipient"], row["body"]) for row in database.rows()] \
        == [("5550001", "Tank A\n41.7")]


def test_a_long_alert_is_cut_and_a_bad_number_shows(gateway, database):
    api = api_of(gateway)
    for letter, most in (("x", 459), ("满", 201), ("😀", 100)):
        [body] = bodies(api, api.post("notify", {"title": "T", "message": letter * 5000}, to=PHONE))
        assert body.startswith(f"T\n{letter}") and body.endswith(f"{letter}...")
        assert most * 0.85 < len(body) <= most + 3
    assert api.post("notify", {"to": [PHONE, "nobody"], "message": "x"})["skipped"] == 1
    assert unsent(api)
    api.post("notify", {"to": PHONE, "message": "x"})
    assert not unsent(api)
    for bad, field in (({"message": "x"}, "to"), ({"to": PHONE, "message": []}, "message")):
        assert api.post("notify", bad, expect=400)["field"] == field
    assert unsent(api)


@pytest.fixture
def run(cleanup, tmp_path):
    def start(*command):
        log = cleanup.enter_context(open(tmp_path / f"{Path(command[0]).name}.out", "wb"))
        process = spawn(command, stdout=log, stderr=subprocess.STDOUT)
        cleanup.callback(process.wait)
        cleanup.callback(process.terminate)

    return start


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("icinga2"), reason="Icinga 2 is not installed")
def test_the_real_icinga(gateway, database, simulator, run, tmp_path):
    (tmp_path / "smsbridge.curl").write_text(
        f"url = http://127.0.0.1:{port_of(gateway.start())}/api/v1/notify\n"
        f"oauth2-bearer = {new_token(gateway)}\nnoproxy = *\n")
    (tmp_path / "icinga2.conf").write_text(f"""
        include <itl>
        include "{ROOT}/conf/monitoring/icinga2.conf"
        object CheckerComponent "checker" {{}}
        object NotificationComponent "notification" {{}}
        object User "ann" {{ pager = "{PHONE}" }}
        for (name => state in {{ up = 0, down = 2 }}) {{
          object Host name use(state) {{
            check_command = "dummy"; check_interval = 1s; max_check_attempts = 1
            vars.dummy_state = state; vars.dummy_text = "no answer"
          }}
        }}
        object Service "disk" {{
          host_name = "up"; check_command = "dummy"; check_interval = 1s; max_check_attempts = 1
          vars.dummy_state = 2; vars.dummy_text = {json.dumps(HOSTILE, ensure_ascii=False)}
        }}
        apply Notification "sms" to Host {{
          command = "smsbridge-host"; users = ["ann"]; assign where true
        }}
        apply Notification "sms" to Service {{
          command = "smsbridge-service"; users = ["ann"]; assign where true
        }}""")
    run("icinga2", "daemon", "-c", tmp_path / "icinga2.conf",
        f"-DRunAsUser={pwd.getpwuid(os.getuid()).pw_name}",
        f"-DRunAsGroup={grp.getgrgid(os.getgid()).gr_name}",
        *(f"-D{name}Dir={tmp_path}" for name in ("Config", "Data", "Log", "Cache", "Spool",
                                                 "InitRun", "Zones")))
    assert sorted(each.text for each in decode_air(simulator.wait_for_air(2))) \
        == [f"PROBLEM disk on up is CRITICAL\n{HOSTILE}", "PROBLEM down is DOWN\nno answer"]


def zabbix_api(postgres, run, folder):
    """Serves a copy of its web interface, and gives call(method, parameters)."""
    shutil.copytree(FRONTEND, folder / "web", ignore_dangling_symlinks=True)
    settings = {"TYPE": "POSTGRESQL", "SERVER": "127.0.0.1", "PORT": postgres.server.port,
                "DATABASE": postgres.name, "USER": USER, "PASSWORD": PASSWORD}
    reader = folder / "web/include/classes/core/CConfigFile.php"
    reader.write_text(reader.read_text().replace("/etc/zabbix/", f"{folder}/"))
    (folder / "zabbix.conf.php").write_text(
        "<?php\n" + "".join(f"$DB['{name}'] = '{value}';\n" for name, value in settings.items()))
    web, session = Api(free_port()), {}
    run("php", "-S", f"127.0.0.1:{web.port}", "-t", folder / "web")

    def call(method, parameters):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters, **session}
        content = web.exchange("POST", "/api_jsonrpc.php", json.dumps(request))[1]
        assert b'"result"' in content, content
        return json.loads(content)["result"]

    wait_until(lambda: "started" in (folder / "php.out").read_text(), "PHP")
    session["auth"] = call("user.login", {"username": "Admin", "password": "zabbix"})
    return call


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("zabbix_server") and FRONTEND.exists()),
                    reason="Zabbix is not installed")
def test_the_real_zabbix(gateway, database, simulator, postgres, run, tmp_path):
    for name in ("schema", "images", "data"):
        with gzip.open(f"/usr/share/zabbix-server-pgsql/{name}.sql.gz", "rt") as script:
            postgres.run_script(script.read())
    postgres.execute("UPDATE hosts SET status = 1 WHERE status = 0")  # so that it polls nobody
    call = zabbix_api(postgres, run, tmp_path)
    source = (ROOT / "conf/monitoring/zabbix.yaml").read_text() \
        .replace(":8160", f":{port_of(gateway.start())}") \
        .replace("from smsbridge token add zabbix", new_token(gateway))
    call("configuration.import", {"format": "yaml", "source": source,
                                  "rules": {"mediaTypes": {"createMissing": True}}})
    media = call("mediatype.get", {"filter": {"name": "smsbridge"}})[0]["mediatypeid"]
    call("user.update", {"userid": 1, "medias": [{"mediatypeid": media, "sendto": PHONE}]})
    [host] = call("host.create", {"host": "db1", "groups": [{"groupid": 2}]})["hostids"]
    call("item.create", {"hostid": host, "name": "full", "key_": "full", "type": 15,
                         "params": "1", "value_type": 3, "delay": "1s"})
    call("trigger.create", {"description": HOSTILE, "expression": "last(/db1/full)=1",
                            "priority": 4})
    call("action.create", {"name": "sms", "eventsource": 0, "operations": [
        {"operationtype": 0, "opmessage_usr": [{"userid": 1}],
         "opmessage": {"default_msg": 1, "mediatypeid": media}}]})
    settings = dict(DBHost="127.0.0.1", DBPort=postgres.server.port, DBName=postgres.name,
                    DBUser=USER, DBPassword=PASSWORD, LogType="console", AllowRoot=1,
                    PidFile=tmp_path / "pid", SocketDir=tmp_path, StartTrappers=0, StartPollers=0,
                    StartPollersUnreachable=0, StartPingers=0, StartDiscoverers=0,
                    StartHTTPPollers=0, StartProxyPollers=0)
    (tmp_path / "zabbix.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    run("zabbix_server", "-f", "-c", tmp_path / "zabbix.conf")
    database.wait_status(1, "sent", "delivered", timeout=2 * PATIENCE)
    [message] = decode_air(simulator.air())
    assert message.text.startswith(f"PROBLEM db1: {HOSTILE}\nHigh, since ")
    wait_until(lambda: postgres.value("SELECT status FROM alerts") == 1, "Zabbix to call it sent")
