"""Kannel's /cgi-bin/sendsms. The slow test gives the same requests to the real Kannel."""
import re
from datetime import datetime
from urllib.parse import parse_qs, quote, urlsplit

import gammu
import pytest

from harness import wait_until
from harness.api import PASSWORD as USER_PASSWORD, Api, api_of, new_token, port_of
from harness.kannel import BEARERBOX, LOGIN, PASSWORD, USER, DlrReceiver, kannel, sendsms
from harness.layouts import create_gammu
from harness.simulator import decode_air

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+15555550123"
TO = f"{LOGIN}&to=%2B15555550123"
ACCEPTED = (202, "0: Accepted for delivery")
DENIED = (400, "Number(s) has/have been denied by white- and/or black-lists.")
UNKNOWN = (403, "Authorization failed for sendsms")
HEADERS = {"X-Kannel-Username": USER, "X-Kannel-Password": PASSWORD, "X-Kannel-To": PHONE}


def xml(content):
    return ("", '<?xml version="1.0"?><message><submit><da><number>+15555550123</number></da>'
            f"<from><user>{USER}</user><pass>{PASSWORD}</pass></from>{content}</submit></message>",
            {"Content-Type": "text/xml"})


def misformed(title):
    return 400, f"{title} misformed, rejected"


def text(content, coding="Default_No_Compression", mclass=-1, udh=b"", report=False, to=PHONE):
    return to, coding, mclass, udh, content, report


UCS2, PORTS = "Unicode_No_Compression", bytes.fromhex("0605040B8423F0")

# (query, body, headers), and the part that goes on the air. All hold for Kannel too.
SENT = [
    ((f"{TO}&text=a+b%2B%E2%82%AC%C3%A9&unknown=1",), text("a b+€é")),
    ((f"user={USER}&pass={PASSWORD}&to=5550123&text=100%25",), text("100%", to="5550123")),
    ((f"{TO}&text=%E9&charset=iso-8859-1",), text("é")),
    ((f"{TO}&text=%00a%4e%2d&coding=2",), text("a中", UCS2)),
    ((f"{TO}&text=%D6%D0&coding=2&charset=GBK",), text("中", UCS2)),
    ((f"{TO}&text=ab&coding=2&charset=utf-8",), text("ab", UCS2)),
    ((f"{TO}&text=%00%ff&coding=1",), text(b"\0\xff", "8bit")),
    ((f"{TO}&text=%00%ff&udh=%06%05%04%0B%84%23%F0",), text(b"\0\xff", "8bit", udh=PORTS)),
    ((f"{TO}&text=first&text=second&udh=&mclass=&from=Shop&account=a",), text("first")),
    ((f"{TO}&text=x&mclass=0&smsc=m0",), text("x", mclass=0)),
    ((f"{TO}&text=x&mclass=2&pid=0&compress=0",), text("x", mclass=2)),
    ((f"{TO}&text=x&dlr-mask=3",), text("x", report=True)),
    ((f"{TO}&text=x&dlr-mask=8",), text("x")),
    (("", "hi", {**HEADERS, "Content-Type": "text/plain"}), text("hi")),
    (("", "é".encode(), {**HEADERS, "Content-Type": "text/plain; charset=utf-8",
                         "X-Kannel-Coding": "2"}), text("é", UCS2)),
    (("", b"\0\1", {**HEADERS, "Content-Type": "application/octet-stream",
                    "X-Kannel-UDH": PORTS.hex()}), text(b"\0\1", "8bit", udh=PORTS)),
    (xml("<ud>Hi+a%21 &amp;</ud>"), text("Hi a! &")),
    (xml("<ud>4869</ud><dcs><mclass>1</mclass></dcs>"), text("4869", mclass=1)),
]
REFUSED = [
    (("",), UNKNOWN),
    ((f"username={USER}&password=wrong&to=1&text=x",), UNKNOWN),
    ((f"{LOGIN}&text=x",), (400, "Missing receiver number, rejected")),
    ((f"{LOGIN}&text=x&to=",), (400, "Empty receiver number not allowed, rejected")),
    ((f"{LOGIN}&text=x&to=abc",), DENIED),
    ((f"{LOGIN}&text=x&to=111111,222222",), DENIED),
    ((f"{TO}&text=x&smsc=nowhere",), (403, "Not routable. Do not try again.")),
    ((f"{TO}&text=x&charset=nope",), misformed("Charset or body")),
    ((f"{TO}&text=x&udh=%05%00",), misformed("UDH field")),
    ((f"{TO}&text=x&dlr-url=ftp://elsewhere",), misformed("DLR-URL field")),
    (("", "x", {**HEADERS, "Content-Type": "application/json"}), (400, "Invalid content-type")),
    *(((f"{TO}&text=x&{name}",), misformed(f"{title} field")) for name, title in (
        ("mclass=4", "MClass"), ("coding=3", "Coding"), ("priority=4", "Priority"),
        ("dlr-mask=128", "DLR-Mask"), ("validity=-2", "Validity"), ("deferred=-2", "Deferred"),
        ("pid=256", "PID"), ("rpi=3", "RPI"), ("mwi=8", "MWI"), ("alt-dcs=2", "Alt-DCS"),
        ("compress=2", "Compress"))),
]
ESCAPES = "&".join(f"{letter}=%{letter}" for letter in "aAbBcCdDikmMnoOPpqQrRsSuvVxz") + "&e=%%%2B"


def on_the_air(part):
    sms, [message] = gammu.DecodePDU(bytes.fromhex(part["pdu"])), decode_air([part])
    return (sms["Number"], sms["Coding"], sms["Class"], sms["UDH"]["Text"],
            message.pieces[1], message.want_report)


def with_dlr(url, mask=31):
    return f"{TO}&text=x&from=Shop&dlr-mask={mask}&dlr-url={quote(url, safe='')}"


def serve(gateway):
    gateway.command("token", "add", USER, "--role", "sender", "--given-secret", input=PASSWORD)
    return port_of(gateway.start())


@pytest.fixture
def receiver(cleanup):
    return cleanup.enter_context(DlrReceiver())


def behaves_as_kannel(port, simulator, receiver):
    """Gives the calls to the dlr-url."""
    assert [sendsms(port, *request) for request, _ in REFUSED] == [want for _, want in REFUSED]
    assert [sendsms(port, *request) for request, _ in SENT] == [ACCEPTED] * len(SENT)
    assert sorted(map(repr, map(on_the_air, simulator.wait_for_air(len(SENT))))) \
        == sorted(repr(want) for _, want in SENT)

    assert sendsms(port, f"{LOGIN}&to=5550001+5550002+5550001&text={'long+' * 40}") == ACCEPTED
    assert sorted((each.recipient, each.text) for each
                  in decode_air(simulator.wait_for_air(len(SENT) + 4)[len(SENT):])) \
        == [("5550001", "long " * 40), ("5550002", "long " * 40)]

    assert sendsms(port, with_dlr(f"{receiver.url}/all?{ESCAPES}")) == ACCEPTED
    receiver.wait(2)
    simulator.report_as(0x41)
    assert sendsms(port, with_dlr(f"{receiver.url}/lost?d=%d&A=%A", 3)) == ACCEPTED
    calls = [parse_qs(urlsplit(call).query) for call in receiver.wait(3)]
    assert [(call["d"], call["A"]) for call in calls] \
        == [(["8"], ["ACK/"]), (["1"], ["Success"]), (["2"], ["Failed"])]
    assert [calls[1][letter] for letter in "pPine"] == [[PHONE], ["Shop"], ["m0"], [USER], ["%+"]]
    return list(receiver.calls)


@pytest.mark.engines("sqlite", "postgres", "mysql")
def test_what_kannel_does(gateway, database, simulator, receiver):
    port = serve(gateway.set("sendsms", dlr_urls=receiver.url).set("service", log_level="debug"))
    behaves_as_kannel(port, simulator, receiver)
    assert PASSWORD not in gateway.log() + (gateway.state_dir / "audit.log").read_text()


@pytest.mark.slow
@pytest.mark.skipif(not BEARERBOX.exists(), reason="Kannel is not installed")
def test_beside_the_real_kannel(gateway, database, simulator, make_simulator, receiver, tmp_path):
    ours = behaves_as_kannel(serve(gateway.set("sendsms", dlr_urls=receiver.url)), simulator,
                             receiver)
    receiver.calls.clear()
    other = make_simulator()
    with kannel(tmp_path, other.device) as port:
        wait_until(lambda: sendsms(port, f"{TO}&text=x")[0] == 202, "Kannel's modem")
        wait_until(lambda: other.state()["sent"], "its first message")
        other.take_events()
        assert behaves_as_kannel(port, other, receiver) == ours


def test_what_cannot_be_done_is_refused(gateway, database):
    port = serve(gateway.set("sending", allowed_prefixes="+1555", max_parts=2))
    for rest in ("text=", "text=%E9", "text=a%00b", "text=abc&coding=2", "text=" + "x" * 400,
                 *(f"text=x&{more}" for more in (
                     "pid=64", "mwi=0", "compress=1", "rpi=1", "binfo=b", "meta-data=m", "mclass=z",
                     "udh=%05%00%03%01%02%01", "from=%C3%A9", "charset=utf-8//IGNORE", "smsc=m0%00",
                     "dlr-mask=1&dlr-url=http://127.0.0.1/"))):
        status, answer = sendsms(port, f"{TO}&{rest}")
        assert status == 400 and "rejected" in answer, rest
    for body in ("<message>", "<a>" * 1000, '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'):
        assert sendsms(port, "", body, {"Content-Type": "text/xml"}) == misformed("XML body")
    assert sendsms(port, f"{TO}&text=x", method="HEAD")[0] == 405
    assert sendsms(port, f"{LOGIN}&text=x&to=%2B447700900123") == DENIED
    api = api_of(gateway)
    assert api.walk("messages") == []

    assert sendsms(port, f"{LOGIN}&text=x&to=+15555550123++447700900123++15555550124+abc") \
        == (202, "0: Accepted for delivery Denied receivers are: +447700900123 abc")
    assert [row["recipient"] for row in api.walk("messages")] == ["+15555550124", PHONE]


def test_a_form_with_times_and_a_priority(gateway, database):
    form = f"{TO}&text=%E4%B8%AD&deferred=60&validity=30&priority=2&from=Shop&account=sales"
    assert sendsms(serve(gateway), "", form,
                   {"Content-Type": "application/x-www-form-urlencoded"}) == ACCEPTED
    [row] = api_of(gateway).walk("messages")
    assert [row[name] for name in ("body", "status", "priority", "sender", "campaign",
                                   "created_by")] \
        == ["中", "queued", 2, "Shop", "sales", f"token:{USER}"]
    made, due, end = (datetime.fromisoformat(row[name]).timestamp()
                      for name in ("created_at", "send_at", "expires_at"))
    assert (round((due - made) / 600), round(end - due)) == (6, 1800)


def test_only_a_senders_name_and_secret_count(gateway, database):
    main_port = serve(gateway.set("sendsms", listen="127.0.0.1:0"))
    port = int(gateway.wait_log(r"sendsms: listening on \S+:(\d+)")[1])
    message = "to=5550123&text=x"
    gateway.command("user", "add", "ann", input=USER_PASSWORD)
    cookie = Api(main_port).sign_in("ann").headers
    assert sendsms(main_port, message, None, cookie) == UNKNOWN
    assert sendsms(port, f"user=ann&pass={quote(USER_PASSWORD)}&{message}") == UNKNOWN
    for name, role, answers in (("w", "watcher", [403]), ("s", "sender", [202, 429])):
        secret = gateway.command("token", "add", name, "--role", role,
                                 "--limit-per-day", "1").stdout.strip()
        assert [sendsms(port, f"user={name}&pass={secret}&{message}")[0] for _ in answers] \
            == answers
    admin = new_token(gateway, "--role", "admin")
    for path in ("status", "/", "/healthz"):
        assert Api(port, admin).exchange("GET", path, None)[0].status == 404
    assert [sendsms(port, f"user={USER}&pass=guess{n}&{message}")[0] for n in range(6)] \
        == [403] * 5 + [503]
    gateway.set("sendsms", listen="0.0.0.0:13013")
    assert "allow_plain" in gateway.command("reload", expect=1).stderr


def test_on_gammus_tables(gateway, database, simulator):
    create_gammu(database)
    port = serve(gateway.set("database main", layout="gammu"))
    assert re.search("rejected: .* no column for sender", sendsms(port, f"{TO}&text=x&from=A")[1])
    assert sendsms(port, f"{TO}&text=%4e%2d&coding=2") == ACCEPTED
    assert on_the_air(simulator.wait_for_air()[0])[:5] == text("中", UCS2)[:5]


def test_a_dlr_url_must_be_allowed(gateway, database, simulator, receiver):
    port = serve(gateway.set("sendsms", dlr_urls=f"{receiver.url}/dlr/"))
    for url in (receiver.url, f"{receiver.url}/admin", f"{receiver.url}0/dlr/",
                f"{receiver.url}/dlr/../admin", f"{receiver.url}/dlr/%2e%2E/admin"):
        assert sendsms(port, with_dlr(url))[1].startswith("DLR-URL not allowed"), url
    # Neither an escape nor a plain INSERT gets past the list, and a redirect is not followed.
    receiver.status = 302
    assert sendsms(port, with_dlr(f"{receiver.url}/dlr/%P/x", 8).replace("Shop", "..")) == ACCEPTED
    database.insert(PHONE, "x", dlr_url=f"{receiver.url}/admin", dlr_mask=8)
    assert sendsms(port, with_dlr(f"{receiver.url}/dlr/a b?key=hush", 8)) == ACCEPTED
    gateway.wait_status(lambda status: "gave up on 3" in str(status["problems"]))
    assert (receiver.refused, receiver.calls) == (["/dlr/a%20b?key=hush"], [])
    assert "hush" not in gateway.log()


def test_reports_outlast_a_restart_and_wait_for_no_other_application(gateway, database, simulator,
                                                                     receiver, cleanup):
    other = cleanup.enter_context(DlrReceiver())
    port = serve(gateway.set("sendsms", dlr_urls=[receiver.url, other.url])
                 .set("sending", max_attempts=1))
    receiver.status = 503
    for url in (receiver.url, other.url):
        assert sendsms(port, with_dlr(f"{url}?d=%d&id=%I")) == ACCEPTED
    assert other.wait(2) == ["/?d=8&id=2", "/?d=1&id=2"]
    simulator.fail(1)
    assert sendsms(port, with_dlr(f"{other.url}?d=%d&A=%A", 2)) == ACCEPTED
    assert other.wait(3)[2].startswith("/?d=16&A=NACK%2F")
    gateway.wait_status(lambda status: "status 503" in str(status["problems"]))
    gateway.kill()
    receiver.status = 200
    gateway.start()
    assert receiver.wait(2) == ["/?d=8&id=1", "/?d=1&id=1"]
