"""What the files of Gammu and smstools3 mean, and the files that we write."""
import re

import gammu
import pytest

from harness import wait_until
from harness.simulator import decode_air
from harness.spools import Folders, split_smstools

pytestmark = pytest.mark.engines("sqlite")


@pytest.fixture
def folders(tmp_path):
    return Folders(tmp_path / "spool")


def backup(*sections):
    return "".join(f"[SMSBackup{index:03}]\n" + "".join(f"{k} = {v}\r\n" for k, v in each.items())
                   for index, each in enumerate(sections))


def text_part(number, text, **more):
    return {"Number": f'"{number}"', "Coding": "Unicode_No_Compression",
            "Text00": text.encode("utf-16-be", "surrogatepass").hex(), **more}


@pytest.mark.main_job
def test_gammu_names_and_encodings(gateway, database, simulator, folders):
    files = {
        "OUT+15555550101.txt": "plain é\n".encode(),
        "OUTA_+15555550102_1.txtd": "\ufeffпривет".encode("utf-16-le"),
        "OUTG20040620_193810_123_+15555550103_a_note.txtdf": "\ufeff你好😀".encode("utf-16-be"),
        "out15555550104.TXT": "\ufeffmarked".encode(),
        "OUTC1_2_3_+15555550105_sms0.smsbackup": backup(
            text_part("+15555550105", "cut \ud83d", UDH="050003070201"),
            text_part("+15555550105", "\ude00 here", UDH="050003070202")).encode(),
        "OUT6.smsbackup": backup({"Number": "+15555550106", "Coding": "8bit", "Text00": "00FF10",
                                  "UDH": "0605040B8423F0", "PDU": "Status_Report"}).encode(),
    }
    ignored = ["OUT+15555550107.txt~", "OUT+15555550107.tmp", "notes.txt"]
    folders.serve(gateway, "gammu")
    gateway.start()
    for name, content in {**dict.fromkeys(ignored, b"no"), **files}.items():
        folders.drop(name, content)
    assert folders.wait("sent", len(files)) == files
    assert {m.recipient: (m.text, m.want_report, m.flash) for m in decode_air(simulator.air())} == {
        "+15555550101": ("plain é\n", False, False),
        "+15555550102": ("привет", True, False),
        "+15555550103": ("你好😀", True, True),
        "15555550104": ("marked", False, False),
        "+15555550105": ("cut 😀 here", False, False),
        "+15555550106": (b"\0\xff\x10", True, False)}
    rows = {row["recipient"]: row for row in database.rows()}
    assert [rows[f"+1555555010{n}"]["priority"] for n in (1, 2, 3, 5)] == [0, 2, -4, 0]
    assert rows["+15555550101"]["created_by"] == "spool:old"
    assert folders.names("outgoing") == sorted(ignored)


def test_bad_gammu_files_fail_with_their_reason(gateway, simulator, folders):
    one = text_part("+15555550101", "a")
    bad = {
        "OUTA_+15555550101.txt": ("x", "its name must be"),
        "OUTnobody.txt": ("x", "bad recipient"),
        "OUT+15555550101.txt": ("é".encode("latin1"), "not UTF-8"),
        "OUT+15555550102.txt": ("ab".encode("utf-16-le"), "UTF-16"),
        "OUT+15555550103.txtb": ("name,http://x", "bookmarks"),
        "OUT+15555550104.txt": ("x" * 5000, "max_parts"),
        "OUT+15555550105.txt": ("x" * (2 << 20), "larger than 1 MB"),
        "OUT1.smsbackup": (backup(one, text_part("+15555550102", "b")), "one message"),
        "OUT2.smsbackup": (backup({**one, "UDH": "050003070201"}), "1 of 2 parts"),
        "OUT3.smsbackup": (backup({**one, "UDH": "050A03000110"}), "UDH"),
        "OUT4.smsbackup": ("hello", "no [SMSBackup]"),
    }
    folders.serve(gateway, "gammu")
    gateway.start()
    for name, (content, _) in bad.items():
        folders.drop(name, content)
    folders.drop("OUT+15555550199.txt", "good")
    failed = folders.wait("failed", 2 * len(bad))
    for name, (content, reason) in bad.items():
        assert failed[name] == (content.encode() if isinstance(content, str) else content)
        assert reason in failed[name + ".reason"].decode(), name
    folders.wait("sent", 1)
    assert [message.text for message in decode_air(simulator.air())] == ["good"]


def test_smstools_headers_and_alphabets(make_gateway, make_simulator, database, folders):
    simulator = make_simulator(modems=2)
    gateway = make_gateway(database, simulator.devices).set("group other", modems="m1")
    cases = [
        (b"To: 15555550101\nUnknown: x\n\ntrimmed \r\n\n", "+15555550101", "trimmed"),
        (b"\xef\xbb\xbfTo: +1 555 555-0102\r\n\r\nh\xc3\xa9\r\n", "+15555550102", "hé"),
        (b"To: 0015555550103\nAlphabet: ISO-8859-15\n\n\xa4 \xe9", "+15555550103", "€ é"),
        (b"To: s12345\nAlphabet: UCS2\n\n" + "п\n\nр".encode("utf-16-be"), "12345", "п\n\nр"),
        (b"To: 5555550105\nTo_TOA: national\nAlphabet: GSM\n\n\0\x1b\x65", "5555550105", "@€"),
        (b"To: 07700900106\nFlash: yes\nPriority: High\n\nflash", "07700900106", "flash"),
        (b"To: 15555550107\nQueue: OTHER\nValidity: 2 hour\n\nrouted", "+15555550107", "routed"),
        (b"To: 15555550108\nAlphabet: binary\nHex: yes\n\n// push\n06 05 04 0B 84 23 F0 : ports\n"
         b"LENGTH\nSTRING:ab\nLENGTH\nINLINESTRING:c\n", "+15555550108", b"\2ab\3c\0"),
        (b"To: 15555550109\nAlphabet: binary\nUDH: no\n\n\1\n\2", "+15555550109", b"\1\n\2"),
        (b"To: 4000110\n\nby its prefix", "4000110", "by its prefix"),
    ]
    folders.serve(gateway, "smstools", national_prefixes="40")
    gateway.start()
    for index, (content, _, _) in enumerate(cases):
        folders.drop(str(index), content)
    sent = folders.wait("sent", len(cases))
    air = {message.recipient: message for message in decode_air(simulator.air())}
    assert {to: message.text for to, message in air.items()} == {to: t for _, to, t in cases}
    assert [to for to in air if air[to].flash] == ["07700900106"]
    assert air["+15555550107"].modem == 1
    assert "0B8423F0" in air["+15555550108"].parts[0]["pdu"]
    rows = database.rows()
    assert [row["recipient"] for row in rows if row["priority"]] == ["07700900106"]
    assert [row["recipient"] for row in rows if row["expires_at"]] == ["+15555550107"]
    assert re.fullmatch(rb"To: 15555550101\nUnknown: x\nModem: m\d\nSent: [-\d]{8} [:\d]{8}\n\n"
                        rb"trimmed \r\n\n", sent["0"])


def test_smstools_failures_and_a_second_try(gateway, simulator, folders):
    bad = {"Too: 15555550101\n\nx": "no To:",
           "To: 15555550101\n": "empty",
           "To: 15555550101\nInclude: /etc/hostname\n\nx": "Include",
           "To: 15555550101\nVoicecall: yes\n\nTONE: 1": "Voicecall",
           "To: 15555550101\nAlphabet: klingon\n\nx": "Alphabet",
           "To: 15555550101\nAlphabet: binary\nHex: yes\n\n0G": "hex digits",
           "To: 15555550101\nQueue: nowhere\n\nx": "modem or group"}
    folders.serve(gateway, "smstools")
    gateway.set("sending", max_attempts=1).start()
    for index, content in enumerate(bad):
        folders.drop(str(index), content)
    simulator.fail(1)
    folders.drop("refused", "To: 15555550102\n\nagain")
    failed = folders.wait("failed", len(bad) + 1)
    for index, reason in enumerate(bad.values()):
        assert reason in split_smstools(failed[str(index)])[0]["Fail_reason"]
    assert not simulator.air()

    (folders.failed / "refused").rename(folders.outgoing / "refused")
    headers, _ = split_smstools(folders.wait("sent", 1)["refused"])
    assert sorted(headers) == ["Modem", "Sent", "To"]


def test_smstools_received_files_reports_and_eventhandler(gateway, simulator, folders, tmp_path):
    script, seen = tmp_path / "handler", tmp_path / "seen"
    script.write_text(f'#!/bin/sh\ntest -s "$2" && echo "$@" >> {seen}\n')
    script.chmod(0o755)
    folders.incoming.chmod(0o750)
    folders.serve(gateway, "smstools", reports=folders.incoming, incoming_format="latin9")
    gateway.set("hook handler", command=script, spool="old", events="received, status").start()
    folders.drop("a", "To: 15555550101\nReport: yes\n\nhello")
    folders.drop("b", "nonsense")
    reference = split_smstools(folders.wait("sent", 1)["a"])[0]["Message_id"]
    assert int(reference) == simulator.air()[0]["reference"]
    [(report_name, report)] = folders.wait("incoming", 1).items()
    assert re.fullmatch(rf"SMS STATUS REPORT\nMessage_id: {reference}\nDischarge_timestamp: .*\n"
                        "Status: 0,Ok,.*", split_smstools(report)[1].decode())

    simulator.receive("hé €", sent_at=1700000000)
    simulator.receive("привет", sender="A\nTo: 1")
    simulator.receive(data="00FF", sender="12345")
    received = {name: split_smstools(content)
                for name, content in folders.wait("incoming", 4).items() if name != report_name}
    assert {h["From"]: (h["Alphabet"], h["Length"], text) for h, text in received.values()} == {
        "15555550100": ("ISO", "4", b"h\xe9 \xa4"),
        "A To: 1": ("UCS2", "6", "привет".encode("utf-16-be")),
        "12345": ("binary", "2", b"\0\xff")}
    assert "23-11-14 22:13:20" in [headers["Sent"] for headers, _ in received.values()]
    assert {(folders.incoming / name).stat().st_mode & 0o777 for name in received} == {0o644}
    wait_until(lambda: seen.exists() and len(seen.read_text().splitlines()) >= 6, "the handler")
    assert sorted(seen.read_text().splitlines()) == sorted(
        [f"SENT {folders.sent}/a {reference}", f"FAILED {folders.failed}/b",
         f"REPORT {folders.incoming}/{report_name}",
         *(f"RECEIVED {folders.incoming}/{name}" for name in received)])


def test_over_a_link_a_sent_file_and_its_report_share_the_rows_id(make_link, folders):
    gateway, database, _ = make_link()
    folders.serve(gateway, "smstools", reports=folders.incoming)
    gateway.start()
    folders.drop("a", "To: 15555550101\nReport: yes\n\nhello")
    [report] = folders.wait("incoming", 1).values()
    [row] = database.rows()
    assert split_smstools(folders.wait("sent", 1)["a"])[0]["Message_id"] == str(row["id"])
    assert f"\nMessage_id: {row['id']}\n".encode() in report


@pytest.mark.parametrize("form", ["utf8", "utf16", "backup"])
def test_gammu_received_files(gateway, simulator, folders, form):
    def read(name):
        path = folders.incoming / name
        if form == "backup":
            return "".join(part["Text"] for part in gammu.ReadSMSBackup(str(path)))
        return path.read_bytes().decode({"utf8": "utf-8", "utf16": "utf-16"}[form])

    long = "ж" * 152 + "😀" + "я" * 30
    folders.serve(gateway, "gammu", incoming_format=form)
    gateway.start().wait_modems()
    simulator.receive("first", sent_at=1700000000)
    simulator.receive(long, sent_at=1700000000)
    simulator.receive("odd", sender="../$(x) y", sent_at=1700000000)
    assert {name: read(name) for name in folders.wait("incoming", 3)} == {
        "IN20231114_221320_00_+15555550100_00.txt": "first",
        "IN20231114_221320_01_+15555550100_00.txt": long,
        "IN20231114_221320_00_..___x_ y_00.txt": "odd"}


def test_a_private_file_stays_private_in_an_open_folder(gateway, folders):
    folders.sent.chmod(0o775)
    folders.serve(gateway, "gammu")
    for name, mode in (("OUT15555550101.txt", 0o640), ("OUT15555550102.txt", 0o644)):
        folders.drop(name, "hello")
        (folders.outgoing / name).chmod(mode)
    gateway.start()
    assert [(folders.sent / name).stat().st_mode & 0o777
            for name in folders.wait("sent", 2)] == [0o660, 0o664]


def test_settings_that_would_send_our_own_files_are_refused(gateway, folders):
    folders.serve(gateway, "gammu", sent=folders.outgoing)
    assert "needs one of its own" in gateway.command("config", expect=1).stderr
    (folders.root / "alias").symlink_to(folders.outgoing)
    gateway.set("spool old", sent=folders.root / "alias").start()
    gateway.wait_status(lambda status: "would be sent" in str(status["problems"]))
