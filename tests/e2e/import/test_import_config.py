"""`smsbridge import`: what it prints loads, works, and names what it lacks."""
import configparser
import glob
import os
import re
import subprocess
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from harness import PATIENCE, free_port, wait_until
from harness.gateway import smsbridge
from harness.simulator import decode_air
from harness.spools import Folders


class Imported:
    def __init__(self, path, folder):
        self.text = smsbridge("import", path).stdout
        (folder / "imported.conf").write_text(self.text)
        smsbridge("config", "--config", folder / "imported.conf")
        parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=")
        parser.read_string(self.text)
        self.sections = {name: dict(parser[name]) for name in parser.sections()}
        self.lost = dict(re.findall(r"^#   \S+:\d+: (\S+): (.*)$", self.text, re.MULTILINE))

    def start(self, gateway):
        """Gives the gateway this configuration, with only its own state_dir and console."""
        gateway.config_path.write_text(
            f"[service]\nstate_dir = {gateway.state_dir}\n[http]\nlisten = off\n{self.text}")
        return gateway.start().wait_modems()


@pytest.fixture
def imported(tmp_path):
    def run(text):
        (tmp_path / "old.conf").write_text(text)
        return Imported(tmp_path / "old.conf", tmp_path)

    return run


@pytest.mark.parametrize("pattern", [
    "/etc/gammu-smsdrc", "/etc/smsd.conf", "/etc/kannel/kannel.conf",
    "/usr/share/doc/smstools/examples/smsd.conf.*", "/usr/share/doc/kannel/examples/*.conf"])
def test_debians_files_load(pattern, tmp_path):
    paths = [path for path in glob.glob(pattern) if os.access(path, os.R_OK)]
    if not paths:
        pytest.skip(f"{pattern} is not installed")
    for path in paths:
        assert Imported(path, tmp_path).text.startswith("# Made from")


@pytest.mark.parametrize("settings, url", [
    ("driver = native_mysql\nhost = db:3307\nuser = a@b", "mysql://a%40b@db:3307/kalkun"),
    ("Driver = mysql\nPC = localhost:/run/my.sock\nuser = u",
     "mysql://u@/kalkun?socket=%2Frun%2Fmy.sock"),
    ("driver = native_pgsql\nuser = u", "postgresql://u@localhost/kalkun"),
    ("driver = sqlite3\nDBDir = /var/lib/gammu", "sqlite:/var/lib/gammu/kalkun"),
    ("driver = odbc\nhost = source\nuser = u", "odbc:DSN=source;UID=u")])
def test_gammus_databases(imported, settings, url):
    result = imported("[gammu]\ndevice = /dev/ttyUSB2\nconnection = at19200\n[smsd]\n"
                      "service = SQL\ndatabase = kalkun\nPhoneID = My Phone #1\nPIN = 0123\n"
                      f"DeliveryReport = log\nMaxRetries = 2\n{settings}\n")
    assert result.sections == {
        "database main": {"url": url, "layout": "gammu", "request_reports": "yes"},
        "modem My-Phone--1": {"device": "/dev/ttyUSB2", "baud": "19200", "pin": "0123",
                              "phone_id": '"My Phone #1"'},
        "sending": {"max_attempts": "3"}}
    assert not result.lost and "in PhoneID is taken as part of its value" in result.text


def test_what_would_not_load_is_named_and_left_out(imported):
    result = imported("[gammu]\ndevice = /dev/ttyUSB2\n[smsd]\nservice = null\nPIN = 12\n"
                      "NetworkCode = hidden\nIncludeNumbersFile = /no/such/file\n"
                      "[sql]\ncreate_outbox = x\n")
    assert result.sections == {"modem modem1": {"device": "/dev/ttyUSB2"}}
    assert sorted(result.lost) == ["IncludeNumbersFile", "NetworkCode", "PIN", "create_outbox"]
    assert "hidden" not in result.text


def test_gammus_files_scripts_and_filters_work(imported, make_gateway, simulator, tmp_path):
    folders, seen = Folders(tmp_path / "spool"), tmp_path / "seen"
    result = imported(
        f"[gammu]\nport = {simulator.device}\nconnection = at\n[smsd]\nservice = files\n"
        f"inboxpath = {folders.incoming}/\noutboxpath = {folders.outgoing}/\n"
        f"sentsmspath = {folders.sent}/\nerrorsmspath = {folders.failed}/\nPhoneID = One\n"
        f'RunOnReceive = echo >>{seen} "in #1 $PHONE_ID $SMS_1_TEXT"\n'
        f"RunOnSent = echo >>{seen} sent\nRunOnFailure = echo >>{seen} failed\n"
        "[exclude_numbers]\nnumber1 = +15555550666\n")
    assert not result.lost
    result.start(make_gateway(None, []))
    simulator.receive("spam", sender="+15555550666")
    simulator.receive("$(hello)", sent_at=1700000000)
    folders.drop("OUTnobody.txt", "bad")
    subprocess.run(["gammu-smsd-inject", "-c", tmp_path / "old.conf", "TEXT", "+15555550101",
                    "-len", "200", "-text", "x" * 200], check=True, capture_output=True)
    [sent] = folders.wait("sent", 1)
    assert [message.text for message in decode_air(simulator.air())] == ["x" * 200]
    name = "IN20231114_221320_00_+15555550100_00.txt"
    assert folders.wait("incoming", 1) == {name: b"$(hello)"}
    wait_until(lambda: seen.exists() and len(seen.read_text().splitlines()) >= 3, "the scripts")
    assert sorted(seen.read_text().splitlines()) == [
        "failed OUTnobody.txt", f"in #1 One $(hello) {name}", f"sent {sent}"]


def test_smstools_devices_queues_and_lists(imported, tmp_path):
    (tmp_path / "white").write_text("# ours\n4917 # mobiles\ns123\n")
    result = imported(
        "devices = ? GSM* 1-2, spare, muted | GSM1\ngroup = smsd\nincoming_utf8 = yes\n"
        f"eventhandler = /usr/local/bin/handler\nwhitelist = {tmp_path}/white\nblacklist = /b\n"
        "[queues]\nD1 = /var/spool/sms/D1\nidle = /var/spool/sms/idle\n"
        "[providers]\nD1 = 49160, 49170\n"
        "[default]\ndevice = /dev/modemname\nincoming = yes\n"
        "[GSM*]\nqueues = D1\nsmsc = 491710760000\n[GSM2]\nreport = yes\ninit = AT^CURC=0\n"
        "[spare]\ndevice = @192.0.2.1:5000\nincoming = no\npin = ignore\n"
        "[muted]\nsending_disabled = yes\n")
    sections = result.sections
    assert {name: each for name, each in sections.items() if name.startswith("modem")} == {
        "modem GSM1": {"device": "/dev/GSM1", "smsc": "+491710760000"},
        "modem GSM2": {"device": "/dev/GSM2", "smsc": "+491710760000", "init": "AT^CURC=0"},
        "modem spare": {"device": "tcp://192.0.2.1:5000", "receive": "no"}}
    assert sections["group D1"] == {"modems": "GSM1, GSM2", "prefixes": "+49160, +49170"}
    assert sections["spool D1"] == {
        "format": "smstools", "outgoing": "/var/spool/sms/D1", "route": "D1",
        "reports": "/var/spool/sms/incoming", "request_reports": "yes"}
    assert [sections[f"hook {name}"]["spool"] for name in ("smstools", "D1")] == ["smstools", "D1"]
    assert sections["sending"] == {"allowed_prefixes": "+4917, 123"}
    assert sorted(result.lost) == ["blacklist", "idle"]


def test_kannels_links_services_and_includes(imported, tmp_path):
    (tmp_path / "links").mkdir()
    for number in (1, 2):
        (tmp_path / f"links/{number}.conf").write_text(
            f"group = smsc\nsmsc = smpp\nsmsc-id = carrier\nhost = smsc{number}.example\n"
            'port = 2775\nsmsc-username = "a b"\nsmsc-password = "p\\"#x"\nthroughput = 12.5\n'
            + ("transceiver-mode = true\n\n" if number == 1 else
               "receive-port = 2776\nmsg-id-type = 0x01\npreferred-prefix = 44;+33\n\n"))
    result = imported(
        'include = "links"\n\ngroup = smsbox\nglobal-sender = Shop\n\n'
        'group = sms-service\nkeyword = default\ntext = "Unknown: %k"\n\n'
        'group = sms-service\nkeyword = in\naliases = i;inn\nmax-messages = 0\n'
        'allowed-prefix = 44\nget-url = "http://app.example/in?from=%p&text=%a&x=%20"\n\n'
        "group = sms-service\nkeyword = door\nwhite-list = http://app.example/l\ntext = 1234\n\n"
        "group = sms-service\nkeyword = run\nexec = /bin/echo %a\n")
    sections = result.sections
    assert sections["group carrier"] == {"modems": "carrier-2, carrier-3"}
    assert sections["smpp carrier-3"] == {
        "url": "smpp://a%20b@smsc2.example:2775", "bind": "pair", "receive_port": "2776",
        "password": 'p"#x', "sender": "Shop", "receipt_ids": "hex_decimal", "rate": "12"}
    assert sections["group carrier-3-prefixes"]["prefixes"] == "+44, +33"
    assert [item for item in sections.items() if item[0].startswith("rule")] == [
        ("rule in", {"keywords": "in, i, inn", "senders": "+44*", "webhook": "in", "last": "yes"}),
        ("rule door", {"keywords": "door", "last": "yes"}),
        ("rule run", {"keywords": "run", "last": "yes"}),
        ("rule default", {"reply": "Unknown: {{keyword}}", "last": "yes"})]
    assert sections["webhook in"]["url"] == (
        "http://app.example/in?from={{sender}}&text={{body}}&x=%20")
    assert sorted(result.lost) == ["exec", "text", "white-list"]


def test_kannels_callers_keep_their_passwords(imported, make_gateway, simulator, tmp_path):
    def send(password):
        query = urlencode({"username": "tester", "password": password, "to": "+15555550101",
                           "text": "hello", "smsc": "gsm"})
        return build_opener(ProxyHandler({})).open(
            f"http://127.0.0.1:{port}/cgi-bin/sendsms?{query}", timeout=PATIENCE).status

    port = free_port()
    result = imported(
        f"group = smsc\nsmsc = at\nsmsc-id = gsm\ndevice = {simulator.device}\n\n"
        f"group = smsbox\nsendsms-port = {port}\nsendsms-interface = 127.0.0.1\n\n"
        "group = sendsms-user\nusername = tester\npassword = foo bar\n\n"
        "group = sms-service\nkeyword = ping\ntext = pong %r\n")
    assert "foo bar" not in result.text
    result.start(make_gateway(None, [])).command("import", tmp_path / "old.conf", "--add-tokens")
    with pytest.raises(HTTPError, match="403"):
        send("wrong")
    assert send("foo bar") == 202
    simulator.receive("PING me")
    assert sorted(m.text for m in decode_air(simulator.wait_for_air(2))) == ["hello", "pong me"]


@pytest.mark.parametrize("text, mistake", [
    ("[modem a]\ndevice = x\n", "is no gammu-smsdrc"),
    ("devices = A\nnonsense\n", "old.conf:2: this line has no ="),
    ("include = old.conf\n", "include itself"),
    ("include = absent.conf\n", "absent.conf")])
def test_bad_files_are_refused(tmp_path, text, mistake):
    (tmp_path / "old.conf").write_text(text)
    done = smsbridge("import", tmp_path / "old.conf", expect=1)
    assert mistake in done.stderr and not done.stdout
