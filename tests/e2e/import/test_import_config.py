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
        self.text = smsbridge("import", path, "--drop-restrictions").stdout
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


def test_smstools_devices_queues_and_lists(imported):
    result = imported(
        "devices = ? GSM* 1-2, spare, muted | GSM1\ngroup = smsd\nincoming_utf8 = yes\n"
        "eventhandler = /usr/local/bin/handler\nwhitelist = /w\nblacklist = /b\n"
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
        "reports": "/var/spool/sms/incoming", "request_reports": "yes",
        "blacklist": "/b", "whitelist": "/w"}
    assert [sections[f"hook {name}"]["spool"] for name in ("smstools", "D1")] == ["smstools", "D1"]
    assert sorted(result.lost) == ["D1", "idle"]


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
        "password": 'p"#x', "sender": "Shop", "receipt_ids": "hex_decimal", "rate": "12",
        "account": "carrier"}
    assert sections["group carrier-3-prefixes"]["prefixes"] == "+44, 44, +33"
    assert [item for item in sections.items() if item[0].startswith("rule")] == [
        ("rule in", {"keywords": "in, i, inn", "senders": "+44*, 44*",
                     "webhook": "in", "last": "yes"}),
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


KANNEL_LINK = "group = smsc\nsmsc = at\nsmsc-id = {0}\ndevice = /dev/{0}\n"
KANNEL_USER = "\ngroup = sendsms-user\nusername = u\npassword = p\n"
KANNEL = KANNEL_LINK.format("a") + KANNEL_USER
SMSTOOLS = "devices = A\n{}\n[A]\ndevice = /dev/a\nqueues = Q\n"


@pytest.mark.parametrize("text, name", [
    (KANNEL + "allowed-prefix = 44\n", "allowed-prefix"),
    (KANNEL + "black-list = http://app.example/l\n", "black-list"),
    (KANNEL + "user-deny-ip = *.*.*.*\nuser-allow-ip = 127.0.0.1;192.0.2.1\n", "user-allow-ip"),
    (KANNEL + "forced-smsc = a\n\n" + KANNEL_LINK.format("b"), "forced-smsc"),
    (KANNEL + "\ngroup = smsbox\nwhite-list-regex = ^44\n", "white-list-regex"),
    (KANNEL_LINK.format("a") + "denied-prefix = 1900\n", "denied-prefix"),
    (SMSTOOLS.format("checkhandler = /bin/check"), "checkhandler"),
    (SMSTOOLS.format("") + "message_limit = 100\n", "message_limit"),
    (SMSTOOLS.format("[queues]\nQ = /q\n[providers]\nQ = 49"), "Q"),
    ("[smsd]\nservice = null\nIncludeNumbersFile = /no/such/file\n", "IncludeNumbersFile"),
    (KANNEL + "forced-smsc = a\nuser-deny-ip = *.*.*.*\nuser-allow-ip = 127.0.0.1\n", None),
    (KANNEL + "user-allow-ip = 192.0.2.1\n", None),
    (SMSTOOLS.format("blacklist = /b\n[queues]\nQ = /q"), None)])
def test_a_restriction_is_dropped_only_on_request(tmp_path, text, name):
    (tmp_path / "old.conf").write_text(text)
    done = smsbridge("import", tmp_path / "old.conf", expect=1 if name else 0)
    if name:
        assert re.findall(r"old.conf:\d+: (\S+):", done.stderr) == [name] and not done.stdout
        tokens = smsbridge("import", tmp_path / "old.conf", "--add-tokens", "--config",
                           tmp_path / "none.conf", expect=1)
        assert tokens.stderr == done.stderr


def test_numbers_that_no_kannel_link_took_stay_refused(imported):
    result = imported(KANNEL_LINK.format("a") + "allowed-prefix = 44;0033\n\n"
                      + KANNEL_LINK.format("b") + "allowed-prefix = 07;+44\n")
    assert result.sections["sending"] == {"allowed_prefixes": "+44, 44, +33, 07, +44"}
    assert not result.lost


def test_a_bare_command_is_left_to_the_shell(imported):
    result = imported("[smsd]\nservice = null\nRunOnReceive = logger\nRunOnSent = /bin/true\n")
    assert [each["command"] for each in result.sections.values()] == ["/bin/sh", "/bin/true"]
    assert result.sections["hook on-receive"]["reports"] == "yes"


def test_an_empty_list_to_include_drops_no_message(imported, tmp_path):
    (tmp_path / "empty").write_text("\n")
    result = imported("[smsd]\nservice = null\nIncludeNumbersFile = empty\n"
                      "[exclude_numbers]\nnumber1 = 12345\n")
    assert result.sections == {"rule exclude_numbers": {"senders": "12345", "drop": "yes"}}


def test_smstools_takes_the_first_queue_that_fits(imported, make_gateway, make_simulator, tmp_path):
    simulator, folders = make_simulator(modems=3), Folders(tmp_path / "spool")
    for name in "ABC":
        (folders.root / name).mkdir()
    result = imported(
        f"devices = m0, m1, m2\noutgoing = {folders.outgoing}\nsent = {folders.sent}\n"
        f"incoming = {folders.incoming}\n[queues]\n"
        + "".join(f"{name} = {folders.root / name}\n" for name in "ABC")
        + "[providers]\nA = 44\nC = 447, 1\n"
        + "".join(f"[m{index}]\ndevice = {device}\nqueues = {'ABC'[index]}\n"
                  for index, device in enumerate(simulator.devices)))
    assert not result.lost
    result.start(make_gateway(None, []))
    for to in ("447700900123", "15555550101", "s123", "07700900123"):
        folders.drop(to, f"To: {to}\n\n{to}")
    folders.drop("named", "To: 447700900123\nQueue: C\n\nnamed")
    folders.wait("sent", 5)
    assert {message.text: message.modem for message in decode_air(simulator.air())} == {
        "447700900123": 0, "15555550101": 1, "s123": 1, "07700900123": 1, "named": 2}


def test_kannels_requests_find_their_link(imported, make_gateway, make_simulator, tmp_path):
    simulator, port = make_simulator(modems=3), free_port()
    links = ["allowed-smsc-id = m0", "allowed-smsc-id = m1", "allowed-prefix = 44"]
    result = imported(
        "".join(f"group = smsc\nsmsc = at\nsmsc-id = m{index}\ndevice = {device}\n"
                f"{links[index]}\n\n"
                for index, device in enumerate(simulator.devices))
        + f"group = smsbox\nsendsms-port = {port}\nsendsms-interface = 127.0.0.1\n"
        + KANNEL_USER + "default-smsc = m1\n\n"
        "group = sms-service\nkeyword-regex = .*\ncatch-all = true\ntext = got %a\n")
    assert not result.lost
    result.start(make_gateway(None, [])).command("import", tmp_path / "old.conf", "--add-tokens")
    for query in ("to=15555550101&text=usual", "to=15555550101&text=named&smsc=m0",
                  "to=447700900123&text=bare", "to=%2B447700900123&text=plus"):
        build_opener(ProxyHandler({})).open(
            f"http://127.0.0.1:{port}/cgi-bin/sendsms?username=u&password=p&{query}",
            timeout=PATIENCE).close()
    simulator.receive("any word")
    assert {message.text: message.modem for message in decode_air(simulator.wait_for_air(5))} == {
        "usual": 1, "named": 0, "bare": 2, "plus": 2, "got any word": 0}


def test_kannels_links_for_each_direction_become_one(imported):
    link = ("group = smsc\nsmsc = smpp\nsmsc-id = carrier\nhost = smsc.example\n"
            "smsc-username = u\nsmsc-password = p\n")
    result = imported(
        f"{link}port = 0\nreceive-port = 2776\n\n"
        f"{link}port = 2775\nreceive-port = 0\nsource-addr-ton = 3\nsource-addr-npi = 9\n"
        "dest-addr-ton = 1\nvalidityperiod = 90\n\n"
        "group = smsc\nsmsc = at\nsmsc-id = gsm\ndevice = /dev/a\nmodemtype = old\n\n"
        "group = modems\nid = old\nspeed = 9600\n")
    assert result.sections == {
        "smpp carrier": {"url": "smpp://u@smsc.example:2775", "bind": "pair",
                         "receive_port": "2776", "password": "p", "sender_ton": "3",
                         "sender_npi": "9", "max_validity": "90m"},
        "modem gsm": {"device": "/dev/a", "baud": "9600"}}
    assert not result.lost
