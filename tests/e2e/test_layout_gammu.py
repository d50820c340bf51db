"""Gammu SMSD's tables, with its own programs as client and as reference."""
import re
import subprocess
from datetime import datetime, timedelta, timezone

import pytest

from harness import spawn, wait_until
from harness.api import api_of
from harness.databases import Sql
from harness.layouts import add, ansi, create_gammu, rows, wait_column
from harness.servers import PASSWORD, USER
from harness.simulator import decode_air

PHONE = "+15555550123"
LONG = "The quick brown fox. " * 9 + "End"
CHINESE = "机房温度正常，请勿回复。" * 8
SENT_ORDER = '"ID", "SequencePosition"'


@pytest.fixture
def bridge(gateway, database):
    create_gammu(database)
    return gateway.set("database main", layout="gammu")


def queue(database, text, **columns):
    add(database, "outbox", **{"DestinationNumber": PHONE, "TextDecoded": text,
                               "CreatorID": "test", **columns})


def wait_sent(database, statuses):
    sent = wait_column(database, "sentitems", "Status", statuses, SENT_ORDER)
    wait_until(lambda: not rows(database, "outbox_multipart"), "the parts to leave the outbox")
    return sent


def smsdrc(folder, database, device):
    path = folder / f"{database.name}.rc"
    path.write_text(f"""[gammu]
device = {device}
connection = at
[smsd]
service = sql
driver = native_{"pgsql" if database.engine == "postgres" else "mysql"}
host = 127.0.0.1:{database.server.port}
user = {USER}
password = {PASSWORD}
database = {database.name}
phoneid = m0
logfile = {folder}/gammu.log
commtimeout = 0
loopsleep = 1
receivefrequency = 1
""")
    return path


def inject_samples(config):
    for options in (["-text", "Hello"], ["-text", LONG, "-len", "999"],
                    ["-text", CHINESE, "-unicode", "-len", "999", "-report"],
                    ["-text", "Look", "-flash"]):
        subprocess.run(["gammu-smsd-inject", "-c", config, "TEXT", PHONE, *options], check=True,
                       capture_output=True, env={"LC_ALL": "C.UTF-8", "PATH": "/usr/bin"})


def comparable(found, leave_out):
    """A concatenation reference is the sender's choice, and a time is what it is."""
    def plain(name, value):
        if name == "UDH":
            return value[:6] + value[8:]
        return value is not None if name.endswith(("InDB", "IntoDB", "Time")) else value

    return [{name: plain(name, value) for name, value in row.items() if name not in leave_out}
            for row in found]


@pytest.mark.engines("postgres", "mysql")
def test_our_rows_are_those_that_gammu_writes(make_database, make_simulator, make_gateway, engine,
                                              tmp_path):
    statuses = ["SendingOKNoReport"] * 3 + ["DeliveryOK"] * 2 + ["SendingOKNoReport"]
    (theirs, their_modem), (ours, our_modem) = sides = [
        (make_database(engine), make_simulator(sr_slots=0, report_ms=1000)) for _ in range(2)]
    for database, modem in sides:
        create_gammu(database)
        inject_samples(smsdrc(tmp_path, database, modem.device))
        for text in ("Short", LONG, CHINESE):
            modem.receive(text, sender=PHONE)
    gateway = make_gateway(ours, our_modem.devices).set("database main", layout="gammu").start()
    reference = spawn(["gammu-smsd", "-c", smsdrc(tmp_path, theirs, their_modem.device)])
    try:
        for database, _ in sides:
            wait_sent(database, statuses)
            wait_until(lambda: len(rows(database, "inbox")) == 5, "the inbox to fill")
    finally:
        reference.kill()
        reference.wait()

    for table, order, leave_out in [("sentitems", SENT_ORDER, {"SMSCNumber", "TPMR"}),
                                    ("inbox", '"Text"', {"SMSCNumber", "ID"})]:
        assert comparable(rows(ours, table, order), leave_out) \
            == comparable(rows(theirs, table, order), leave_out)
    assert [row["TPMR"] for row in rows(ours, "sentitems", SENT_ORDER)] \
        == [part["reference"] for part in our_modem.air()]
    assert [message.text for message in decode_air(our_modem.air())] \
        == ["Hello", LONG, CHINESE, "Look"]
    assert rows(ours, "outbox") == []
    gateway.stop()


@pytest.mark.main_job
def test_what_applications_write(bridge, database, simulator):
    queue(database, LONG + "😀", DeliveryReport="yes")
    queue(database, "loses", Text="00770069006E0073")
    queue(database, "", Text="CAFE", Coding="8bit", UDH="0605040B8423F0")
    queue(database, "first", Priority=9, SenderID="m0")
    queue(database, "nobody", DestinationNumber="abc")
    queue(database, "*100#", DestinationNumber="100", Class=127)
    queue(database, "another phone's", SenderID="other")
    queue(database, "later", SendingDateTime=database.now(3600))
    bridge.start()
    sent = wait_sent(database, ["DeliveryOK"] * 3 + ["SendingOKNoReport"] * 3
                     + ["SendingError"] * 2)
    assert [message.text for message in decode_air(simulator.air())] \
        == ["first", LONG + "😀", "wins", b"\xca\xfe"]
    assert "".join(row["TextDecoded"] for row in sent[:3]) == LONG + "😀"
    assert all(row["DeliveryDateTime"] and row["StatusError"] == 0 for row in sent[:3])
    assert (sent[4]["Text"], sent[4]["UDH"]) == ("CAFE", "0605040B8423F0")
    assert sent[-2]["TextDecoded"] == "nobody"
    wait_column(database, "outbox", "TextDecoded", ["another phone's", "later"], '"ID"')
    [phone] = wait_column(database, "phones", "ID", ["m0"])
    assert phone["IMEI"] == bridge.modem("m0")["imei"]
    bridge.command("send", "--wait", PHONE, "by command")


def test_parts_written_late_and_numbered_in_decimal(bridge, database, simulator):
    pieces = [f"{number:02}" * 76 for number in range(1, 13)]
    bridge.start()
    queue(database, pieces[0], MultiPart=Sql("'true'"), UDH="050003A71201")
    queue(database, "overtakes", DestinationNumber="+15555550124")
    simulator.wait_for_air(1)
    for number, piece in enumerate(pieces[1:], 2):
        add(database, "outbox_multipart", ID=1, SequencePosition=number, TextDecoded=piece,
            UDH=f"050003A712{number:02}")
    wait_sent(database, ["SendingOKNoReport"] * 13)
    assert [message.text for message in decode_air(simulator.air())] \
        == ["overtakes", "".join(pieces)]


@pytest.mark.engines("mysql")
def test_parts_that_never_come_fail_the_message(bridge, database, simulator):
    queue(database, "half", MultiPart="true", UDH="050003A70201", UpdatedInDB=database.now(-100),
          SendingTimeOut=database.now(-100))
    queue(database, "with a hole", MultiPart="true", UDH="050003A80301")
    add(database, "outbox_multipart", ID=2, SequencePosition=3, TextDecoded="end",
        UDH="050003A80303")
    bridge.start()
    wait_sent(database, ["SendingError"] * 2)
    assert simulator.air() == []


def test_hours_and_days_of_schema_18(gateway, database, simulator):
    create_gammu(database, 18)
    now = datetime.now(timezone.utc)
    hour = "{:02}:00:00".format
    days = sum(1 << (now.weekday() + step) % 7 for step in (0, 1))
    queue(database, "other hours", SendAfter=hour((now.hour + 3) % 24),
          SendBefore=hour((now.hour + 4) % 24))
    queue(database, "other days", SendDays=127 - days)
    queue(database, "now", SendDays=days, SendAfter=hour((now.hour + 20) % 24),
          SendBefore=hour((now.hour + 4) % 24))
    gateway.environment["TZ"] = "UTC"
    gateway.set("database main", layout="gammu", request_reports=True).start()
    wait_sent(database, ["DeliveryOK"])
    assert [part["text"] for part in simulator.air()] == ["now"]
    simulator.receive(LONG, reference=77)
    inbox = wait_column(database, "inbox", "TextDecoded", [LONG, ""], '"ID"')
    assert [(row["MessageID"], row["SequencePosition"], row["PartCount"]) for row in inbox] \
        == [(77, 1, 2), (77, 2, 2)]


@pytest.mark.engines("mysql")
def test_a_reused_id_keeps_both_histories(bridge, database, simulator):
    bridge.start()
    for text, statuses in [("old", ["DeliveryOK"]), ("new", ["DeliveryOK"] * 2)]:
        queue(database, text, ID=5, DeliveryReport="yes")
        sent = wait_sent(database, statuses)
    assert [(row["ID"], row["TextDecoded"]) for row in sent] == [(5, "old"), (5, "new")]


@pytest.mark.engines("postgres", "mysql")
def test_a_row_that_gammu_left_in_flight_is_reported_and_not_sent(bridge, database, simulator):
    queue(database, "in flight", InsertIntoDB=database.now(-700), UpdatedInDB=database.now(-660),
          SendingTimeOut=database.now(-600))
    queue(database, "waiting")
    assert "1 row(s) were left in flight" in bridge.command("check").stdout
    bridge.start().wait_status(lambda status: "left in flight" in str(status["problems"]))
    wait_sent(database, ["SendingOKNoReport"])
    assert [part["text"] for part in simulator.air()] == ["waiting"]
    database.execute(ansi(database, 'UPDATE outbox SET "SendingTimeOut" = "InsertIntoDB"'))
    wait_sent(database, ["SendingOKNoReport"] * 2)


@pytest.mark.engines("postgres", "mysql")
def test_a_kill_in_mid_send_repeats_nothing(bridge, database, simulator):
    for number in range(5):
        queue(database, f"n{number}", DestinationNumber=f"+1555555010{number}")
    simulator.go_silent(on_air=True, skip=2)
    bridge.start()
    simulator.wait_for_air(3)
    bridge.kill().start()
    wait_sent(database, ["SendingOKNoReport"] * 2 + ["DeliveryUnknown"] + ["SendingOKNoReport"] * 2)
    assert sorted(part["text"] for part in simulator.air()) == [f"n{n}" for n in range(5)]


@pytest.mark.parametrize("part, statuses, claim", [
    (2, ["DeliveryOK", "DeliveryOK", "SendingError"], ("failed", "incomplete")),
    (3, ["DeliveryOK"] * 3, ("delivered", None))], ids=["middle", "last"])
def test_a_report_settles_doubt_after_filing(bridge, database, simulator, part, statuses, claim):
    simulator.hold_reports()
    simulator.fail(332, on_air=True, skip=part - 1)
    queue(database, LONG * 2, DeliveryReport="yes")
    bridge.start()
    wait_sent(database, ["SendingOK"] * (part - 1) + ["DeliveryUnknown"] * (4 - part))
    simulator.release_reports()
    wait_sent(database, statuses)
    bridge.restart().wait_modems()
    assert [(row["status"], row["error_code"])
            for row in database.query("SELECT * FROM smsbridge_claims")] == [claim]
    assert len(simulator.air()) == part


@pytest.mark.engines("sqlite")
def test_rows_that_gammu_would_send_go_out(gateway, database, simulator):
    create_gammu(database, 18)
    for number in (1, 2):
        queue(database, f"own row {number}", UDH=f"050003A702{number:02}")
    six_days_ago = database.now(-6 * 86400)
    today = (datetime.now(timezone.utc) + timedelta(hours=8)).weekday()
    queue(database, "weekly", SendDays=1 << today | 1 << (today + 1) % 7,
          InsertIntoDB=six_days_ago, SendingDateTime=six_days_ago)
    queue(database, "local time", SendingDateTime=database.now(8 * 3600 - 5))
    queue(database, "later", SendingDateTime=database.now(9 * 3600))
    gateway.environment["TZ"] = "CST-8"
    gateway.set("database main", layout="gammu").start()
    wait_sent(database, ["SendingOKNoReport"] * 4)
    assert [part["text"] for part in simulator.air()] \
        == ["own row 1", "own row 2", "weekly", "local time"]


def test_rows_are_found_by_key_when_statistics_are_stale(make_server, make_gateway, simulator):
    """An outbox is mostly empty, so that is how PostgreSQL believes it to be when a batch comes."""
    server = make_server("postgres", autovacuum="off", shared_preload_libraries="auto_explain",
                         **{"auto_explain.log_min_duration": 0})
    with server.create_database() as database:
        create_gammu(database)
        gateway = make_gateway(database, simulator.devices).set("database main", layout="gammu")
        api = api_of(gateway)
        database.execute("ANALYZE")
        batch = api.post("messages/batch", {"messages": [{"recipient": PHONE, "body": "Hi"}] * 20})
        wait_sent(database, ["DeliveryOK"] * 20)
        assert api.post("messages/resend", {"ids": batch["ids"]})["changed"] == 20
        gateway.stop()
    assert 'Query Text: UPDATE "outbox"' in server.log()
    assert re.findall("Anti Join|Semi Join|hashed SubPlan", server.log()) == []
