"""The Windows build under Wine. `make test-windows` runs this; its name keeps it out of others."""
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import PATIENCE, ROOT, free_port, wait_until
from harness.api import PASSWORD, Api
from harness.certificates import make_certificate, presented_at
from harness.databases import SqliteDatabase
from harness.settings import Settings
from harness.simulator import decode_air
from harness.wine import Wine, windows_path

BUILT = Path(os.environ["SMSBRIDGE_WINDOWS"]).resolve()
MSI = windows_path(os.environ["SMSBRIDGE_MSI"])
UNITS = sorted(f"{path.parent.name}/{path.stem}"
               for path in (ROOT / "tests/unit").glob("*/test_*.c")
               if not path.stem.endswith("_posix"))
SERVICE_KEY = r"HKLM\System\CurrentControlSet\Services\smsbridge"
PATH_KEY = r"HKLM\System\CurrentControlSet\Control\Session Manager\Environment"
TO = "+15555550123"
TEXT = "Grüße, 你好, привет 🙂"


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    with Wine(tmp_path_factory.mktemp("wine")) as wine:
        yield wine


def run_unit(wine, name, **variables):
    said = wine.run(BUILT / f"tests/unit/{name}.exe", WINEPATH=windows_path(BUILT), **variables)
    assert "OK ]" in said


class Installation:
    def __init__(self, wine):
        self.wine = wine
        self.home = wine.drive / "Program Files/smsbridge"
        self.data = wine.drive / "ProgramData/smsbridge"
        self.port = free_port()
        self.msi = MSI

    def smsbridge(self, *arguments, **options):
        return self.wine.run(self.home / "smsbridge.exe", *arguments, **options)

    def configure(self, text):
        """As Notepad saves it."""
        (self.data / "smsbridge.conf").write_text(
            f"[http]\nlisten = 127.0.0.1:{self.port}\n{text}\n", "utf-8-sig", newline="\r\n")

    def state(self):
        found = re.search(r"STATE +: \d+ +(\w+)",
                          self.wine.run("sc", "query", "smsbridge", expect=None))
        return found and found[1]

    def log(self):
        return (self.data / "logs/smsbridge.log").read_text("utf-8")

    def get(self, path, **headers):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.addheaders = list(headers.items())
        with opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=PATIENCE) as answer:
            return answer.read().decode()

    def wait_ready(self):
        def ready():
            status = json.loads(self.smsbridge("status", "--json", expect=None))
            return (all(each["state"] == "ready" for each in status["modems"])
                    and all(each["connected"] for each in status["databases"]))

        wait_until(ready, self.log)


@pytest.fixture
def fresh(wine):
    """As the installer leaves it."""
    site = Installation(wine)
    wine.run("msiexec", "/i", MSI, "/qn")
    yield site
    if site.home.exists():
        wine.run("msiexec", "/x", site.msi, "/qn")
    shutil.rmtree(site.data)


@pytest.fixture
def installed(fresh):
    fresh.smsbridge("service", "stop")
    return fresh


@pytest.mark.parametrize("name", UNITS)
def test_unit(wine, name):
    run_unit(wine, name)


@pytest.mark.engines("postgres", "mysql", "odbc")
def test_the_drivers_on_real_servers(wine, database):
    run_unit(wine, "database/test_database", SMSBRIDGE_TEST_DATABASE=f"url = {database.url}")


def test_paths_and_arguments_in_any_language(wine, tmp_path):
    folder = tmp_path / "短信 шлюз 🙂"
    program = BUILT / "smsbridge.exe"
    said = wine.run(program, "demo", "--once", "--folder", folder.name, cwd=tmp_path)
    assert "delivered" in said and windows_path(folder) in said
    assert (folder / "demo.db").exists()
    (folder / "ключ.txt").write_text("1234")
    (folder / "配置.conf").write_text("[service]\nstate_dir = état\n"
                                    "[modem a]\ndevice = COM3\npin_file = ключ.txt\n")
    said = wine.run(program, "config", SMSBRIDGE_CONFIG=windows_path(folder / "配置.conf"))
    assert windows_path(folder / "état") in said


def test_the_simulator_takes_commands_on_tcp_only(wine, tmp_path):
    program = BUILT / "smsbridge.exe"
    said = wine.run(program, "simulate", "--quit-at-eof", input="state\n").splitlines()
    assert said[0].startswith("tcp://127.0.0.1:") and json.loads(said[1])["ok"]
    assert "use TCP" in wine.run(program, "simulate", "--folder", "ptys", cwd=tmp_path, expect=1)


def test_scan_finds_a_modem_by_pattern(wine, simulator):
    wine.plug("COM27", simulator.device)
    said = wine.run(BUILT / "smsbridge.exe", "scan", "COM2*")
    assert re.search(r"device = COM27\b", said) and re.search(r"\d{15}", said), said


def test_from_the_installer_to_delivered_rows(wine, postgres, mysql, make_simulator, installed):
    simulator = make_simulator(modems=2)
    wine.plug("COM3", simulator.devices[0])
    wine.plug("COM27", simulator.devices[1])
    installed.configure(f"[database pg]\nurl = {postgres.url}\n[database my]\nurl = {mysql.url}\n"
                        "[modem low]\ndevice = COM3\ninbox = my\n"
                        "[modem high]\ndevice = COM27\ninbox = pg")
    installed.smsbridge("migrate")
    installed.smsbridge("service", "start")
    assert installed.state() == "RUNNING"

    for index, (database, modem) in enumerate([(postgres, "low"), (mysql, "high")]):
        row = database.wait_status(database.insert(TO, TEXT * 9, route=modem), "delivered")
        assert row["modem"] == modem
        assert [each.text for each in decode_air(simulator.air(index))] == [TEXT * 9]
    simulator.receive(TEXT, modem=1)
    assert wait_until(postgres.inbox, "the inbox")[0]["body"] == TEXT
    installed.smsbridge("send", "--database", "pg", "--wait", TO, TEXT)
    assert postgres.rows()[-1]["body"] == TEXT
    assert installed.get("/healthz")

    # A stop waits for the part in flight, and writes its result.
    simulator.answer_late(2000)
    before = len(simulator.air())
    last = postgres.insert(TO, "last", want_report=False)
    simulator.wait_for_air(before + 1)
    installed.smsbridge("service", "stop")
    assert installed.state() == "STOPPED"
    assert postgres.row(last)["status"] == "sent"
    assert "modem high" in installed.log() and " error: " not in installed.log()

    wine.run("msiexec", "/x", MSI, "/qn")
    assert installed.state() is None and not installed.home.exists()
    assert (installed.data / "smsbridge.conf").exists()
    assert any((installed.data / "state").iterdir())


def test_from_the_installer_to_a_delivered_message_without_a_terminal(wine, simulator, fresh):
    assert fresh.state() == "RUNNING"
    [shortcut] = wine.drive.glob("**/Start Menu/Programs/smsbridge.lnk")
    opened = wine.drive / "opened.txt"
    wine.run("reg", "delete", r"HKCR\http\shell\open\ddeexec", "/f", expect=None)
    wine.run("reg", "add", r"HKCR\http\shell\open\command", "/ve", "/f",
             "/d", r"cmd.exe /c echo %1 >C:\opened.txt")
    fresh.smsbridge("service", "stop")
    wine.run("start", "/unix", shortcut)
    port, secret = wait_until(
        lambda: opened.exists() and re.search(r":(\d+)/login#setup-(\w{64})", opened.read_text()),
        "the browser").groups()

    api = Api(int(port))
    api.post("setup", {"secret": secret, "name": "anna", "password": PASSWORD})
    api.sign_in("anna")
    wine.plug("COM3", simulator.device)
    [found] = api.post("scan", {"ports": ["COM3"]})["modems"]
    api.post("settings/modem", {"version": api.get("settings")["version"], "add": True,
                                "name": found["name"], "values": found["values"]})
    api.wait_status(api.send(TEXT)["id"], "delivered")
    assert [each.text for each in decode_air(simulator.air())] == [TEXT]
    assert "device = COM3" in (fresh.data / "smsbridge.conf").read_text("utf-8")
    assert "device = COM3" in api.get("support-bundle")["configuration"]
    assert secret not in fresh.log()


def test_the_service_changes_its_own_configuration(wine, installed, make_simulator):
    installed.configure("# 注释\n[sending]\nmax_parts = 5 ; few")
    installed.smsbridge("service", "start")
    path = installed.data / "smsbridge.conf"
    before = path.read_bytes()
    token = installed.smsbridge("token", "add", "a", "--role", "admin").split()[-1]
    settings = Settings(SimpleNamespace(config_path=path), Api(installed.port, token))
    assert settings.set("sending", max_parts="6")["applied"]
    assert path.read_bytes() == before.replace(b"5 ; few", b"6 ; few")
    assert (installed.data / "smsbridge.conf.previous").read_bytes() == before
    [found] = settings.api.post("scan", {"ports": [make_simulator(tcp=True).device]})["modems"]
    settings.add("modem a", **found["values"])
    installed.wait_ready()
    refusal = settings.refusal("modem a", values={"device": r"C:\Windows\win.ini"})
    assert refusal[1] == "device_file_only"


def test_the_first_run_at_a_terminal(wine, simulator, installed):
    wine.plug("COM3", simulator.device)
    installed.smsbridge("init", "--port", "COM3", "--daily-limit", "50", "--user", "anna",
                        input="ein langes Paßwort\r\n")
    written = (installed.data / "smsbridge.conf").read_text("utf-8")
    installed.configure(written.replace("[http]", ""))  # for a free port
    installed.smsbridge("check")
    installed.smsbridge("service", "start")
    installed.smsbridge("send", "--wait", TO, "Hello")
    assert [each.text for each in decode_air(simulator.air())] == ["Hello"]


def test_https_with_a_certificate_that_is_renewed(wine, installed):
    certificate, key = installed.data / "站点.pem", installed.data / "site.key"
    make_certificate(certificate, key)
    installed.configure(f"certificate = {certificate.name}\nkey = {key.name}")
    token = installed.smsbridge("token", "add", "app").split()[-1]
    installed.smsbridge("service", "start")

    def assert_trusted(version):
        tls = ssl.create_default_context(cafile=certificate)
        tls.minimum_version = tls.maximum_version = version
        api = Api(installed.port, token, tls)
        assert "<html" in api.get("/login") and api.get("openapi.json")["paths"]

    assert_trusted(ssl.TLSVersion.TLSv1_3)
    renewed = make_certificate(certificate, key, kind="rsa")
    installed.smsbridge("reload")
    assert_trusted(ssl.TLSVersion.TLSv1_2)
    make_certificate(certificate, installed.data / "other.key")
    assert "old certificate stays" in installed.smsbridge("reload", expect=1)
    assert presented_at(installed.port) == renewed


def test_what_the_installer_sets_up(wine, installed):
    service = wine.run("reg", "query", SERVICE_KEY)
    assert re.search(r"ObjectName +REG_SZ +NT SERVICE\\smsbridge", service)
    assert r'"C:\Program Files\smsbridge\smsbridge.exe" service run --config' in service
    assert r"C:\Program Files\smsbridge" in wine.run("reg", "query", PATH_KEY, "/v", "PATH")
    licences = {path.stem for path in (installed.home / "licences").iterdir()}
    assert {"openssl", "postgresql", "mariadb-connector-c", "libserialport", "curl", "gnutls",
            "nettle", "gmp", "pcre2"} <= licences
    installed.smsbridge("config", "--config", r"C:\Program Files\smsbridge\example.conf")


def test_it_comes_back_after_a_replug_and_a_power_cut(wine, postgres, simulator, installed):
    wine.plug("COM3", simulator.device)
    installed.configure(f"[database main]\nurl = {postgres.url}\n[modem a]\ndevice = COM3")
    installed.smsbridge("service", "start")
    installed.wait_ready()
    simulator.unplug()
    wait_until(lambda: "lost COM3" in installed.log(), installed.log)
    simulator.plug()
    postgres.wait_status(postgres.insert(TO, "plugged in again"), "delivered")

    wine.halt()
    waiting = postgres.insert(TO, "after the power cut")
    wine.boot()
    postgres.wait_status(waiting, "delivered")
    assert len(simulator.air()) == 2


def test_an_upgrade_keeps_the_state_and_starts_it_again(wine, installed, tmp_path):
    installed.configure("")
    installed.smsbridge("service", "start")
    installed.smsbridge("send", TO, "kept")
    newer = tmp_path / "newer.msi"
    subprocess.run(["packaging/windows/make-msi", BUILT, installed.home / "licences", "99.0.0",
                    newer], cwd=ROOT, check=True)
    installed.msi = windows_path(newer)
    wine.run("msiexec", "/i", installed.msi, "/qn")
    assert installed.state() == "RUNNING"
    with SqliteDatabase(installed.data / "state/smsbridge.db") as database:
        assert [row["body"] for row in database.rows()] == ["kept"]
    assert wine.run("uninstaller", "--list").count("smsbridge") == 1


def test_a_failure_to_start_is_told_three_ways(wine, installed):
    installed.configure("[modem a]\ndevise = COM3")
    assert "smsbridge.log" in installed.smsbridge("service", "start", expect=1)
    assert installed.state() == "STOPPED"
    assert "devise" in installed.log()
    assert re.search("ReportEvent.*devise", wine.events())


def test_the_service_command_on_its_own(wine, installed):
    installed.smsbridge("service", "uninstall")
    assert "not installed" in installed.smsbridge("service", "start", expect=1)
    elsewhere = installed.data / "другой файл.conf"
    elsewhere.write_text(f"[http]\nlisten = 127.0.0.1:{installed.port}\n")
    installed.smsbridge("service", "install", "--config", elsewhere.name, cwd=installed.data)
    for action in ("start", "start", "stop", "stop", "start"):
        installed.smsbridge("service", action)
    socket.create_connection(("127.0.0.1", installed.port)).close()
    installed.smsbridge("service", "uninstall")
    wait_until(lambda: installed.state() is None, "the service to be gone")
    assert "service manager" in installed.smsbridge("service", "run", expect=1)
    installed.smsbridge("service", "pause", expect=2)
