"""The usual ways to write a file, number lists, and changes while files are under way."""
import os
import shutil
import subprocess

import pytest

from harness import wait_until
from harness.simulator import decode_air
from harness.spools import Folders, split_smstools
from harness.stalls import outbox_for

pytestmark = pytest.mark.engines("sqlite")


@pytest.fixture
def folders(tmp_path, gateway):
    return Folders(tmp_path / "spool").serve(gateway, "smstools")


def texts(simulator):
    return sorted(message.text for message in decode_air(simulator.air()))


def reasons(folders, count):
    return {name: split_smstools(content)[0]["Fail_reason"]
            for name, content in folders.wait("failed", count).items()}


def watch(gateway, folders):
    """Returns once the folder's changes are followed."""
    gateway.start().wait_modems()
    wait_until((folders.outgoing / ".smsbridge/lock").exists, "the spool")


def test_copies_and_unlocked_files_need_not_settle(gateway, simulator, folders):
    watch(gateway.set("spool old", settle_time="1h"), folders)
    (folders.outgoing / "plain").write_text("To: 15555550101\n\nplain")
    (folders.outgoing / "unlocked.LOCK").touch()
    (folders.outgoing / "unlocked").write_text("To: 15555550101\n\nunlocked")
    (folders.outgoing / "unlocked.LOCK").unlink()
    original = folders.root / "original"
    original.write_text("To: 15555550101\n\ncopy")
    os.utime(original, (1700000000, 1700000000))
    subprocess.run(["cp", "-p", original, folders.outgoing / "copy"], check=True)
    assert list(folders.wait("sent", 2)) == ["copy", "unlocked"]
    assert texts(simulator) == ["copy", "unlocked"] and folders.names("outgoing") == ["plain"]


def test_what_gammu_injects_need_not_settle(gateway, simulator, folders):
    watch(gateway.set("spool old", format="gammu", settle_time="1h"), folders)
    config = folders.root / "smsdrc"
    config.write_text(f"[gammu]\ndevice = {simulator.device}\nconnection = at\n"
                      f"[smsd]\nservice = files\noutboxpath = {folders.outgoing}/\n")
    (folders.outgoing / "OUT15555550101.txt").write_text("plain")
    sent = [f"{index} " + "x" * 400 for index in range(5)]
    for index, text in enumerate(sent):
        subprocess.run(["gammu-smsd-inject", "-c", config, "TEXT", f"+1555555010{index}",
                        "-len", "999", "-text", text], check=True, capture_output=True)
    folders.wait("sent", len(sent))
    assert texts(simulator) == sent


def test_headers_wait_for_their_text(gateway, simulator, folders):
    watch(gateway.set("spool old", settle_time="0s"), folders)
    for turn, line in enumerate(["To: 15555550101\n", "\n", "slow"]):
        with open(folders.outgoing / "script", "a") as file:
            file.write(line)
        folders.drop(str(turn), f"To: 15555550102\n\n{turn}")
        folders.wait("sent", turn + 1)
    folders.wait("sent", 4)
    assert texts(simulator) == ["0", "1", "2", "slow"] and not folders.names("failed")


def test_text_from_windows(gateway, simulator, folders):
    gateway.start()
    folders.drop("ansi", "To: 15555550101\r\n\r\nIt’s 5 € – café\r\n".encode("cp1252"))
    folders.drop("wide", "To: 15555550101\r\n\r\nhello\r\n".encode("utf-16"))
    folders.wait("sent", 1)
    assert texts(simulator) == ["It’s 5 € – café"]
    assert b"save the file as UTF-8" in folders.wait("failed", 1)["wide"]


def test_lists_are_read_for_each_file(make_gateway, make_simulator, database, tmp_path):
    simulator, black, white = make_simulator(modems=2), tmp_path / "black", tmp_path / "white"
    gateway = make_gateway(database, simulator.devices)
    folders = Folders(tmp_path / "spool").serve(gateway, "smstools", blacklist=black,
                                                whitelist=white, route="m0")
    black.write_bytes(b"\xef\xbb\xbf15555550102 # asked\r\n\r\n# 1555\r\ns9\r\ns004478\r\n")
    white.write_text("1555\n[m1]\ns\n[]\n+44 77\n")
    gateway.start()
    for to in ("15555550101", "0015555550102", "s15555550102", "s911", "s123", "447700900123",
               "4917000000", "s00447800900123"):
        folders.drop(to, f"To: {to}\n\n{to}")
    black_reason = "the recipient is on the blacklist"
    assert reasons(folders, 5) == {
        "s00447800900123": black_reason,
        "0015555550102": black_reason, "s15555550102": black_reason, "s911": black_reason,
        "4917000000": "the recipient is not on the whitelist"}
    folders.wait("sent", 3)
    assert {message.text: message.modem for message in decode_air(simulator.air())} == {
        "15555550101": 0, "s123": 1, "447700900123": 0}

    black.unlink()
    folders.drop("later", "To: 15555550101\n\nlater")
    gateway.wait_status(lambda status: str(black) in str(status["problems"]))
    (tmp_path / "new").write_text("15555550101\n")
    (tmp_path / "new").rename(black)
    assert reasons(folders, 6)["later"] == black_reason and len(simulator.air()) == 3


def test_a_national_spelling_does_not_pass_the_blacklist(gateway, simulator, folders):
    (folders.root / "black").write_text("447700900123\n")
    gateway.set("spool old", blacklist=folders.root / "black").set("sending", country_code=44)
    gateway.start()
    for to in ("07700900123", "07700900124"):
        folders.drop(to, f"To: {to}\n\n{to}")
    folders.wait("sent", 1)
    assert reasons(folders, 1) == {"07700900123": "the recipient is on the blacklist"}
    assert texts(simulator) == ["07700900124"]


def test_a_spool_that_is_renamed_loses_no_outcome_or_report(gateway, simulator, folders):
    gateway.set("spool old", reports=folders.incoming).start().command("pause")
    folders.drop("a", "To: 15555550101\nReport: yes\n\nhello")
    wait_until(lambda: list(folders.outgoing.glob(".smsbridge/queued.*")), "the row")
    gateway.config_path.write_text(
        gateway.config_path.read_text().replace("[spool old]", "[spool new]"))
    gateway.command("reload")
    gateway.wait_status(lambda status: [each["name"] for each in status["subscribers"]] == ["new"])
    gateway.command("resume")
    assert b"Message_id" in folders.wait("sent", 1)["a"]
    [report] = folders.wait("incoming", 1).values()
    assert b"Status: 0,Ok" in report and texts(simulator) == ["hello"]


def test_check_names_a_missing_folder_or_list(gateway, folders):
    assert "ok    spool old" in gateway.migrate().command("check").stdout
    gateway.set("spool old", whitelist=folders.root / "white")
    assert "white: No such file" in gateway.command("check", expect=1).stdout
    gateway.set("spool old", whitelist=None)
    folders.sent.rmdir()
    assert "sent: No such file" in gateway.command("check", expect=1).stdout


def test_the_inner_folder_is_made_again(gateway, folders):
    watch(gateway, folders)
    shutil.rmtree(folders.outgoing / ".smsbridge")
    folders.drop("a", "To: 15555550101\n\nhello")
    assert list(folders.wait("sent", 1)) == ["a"]


@pytest.mark.parametrize("layout", ["gammu", "smsserver", "custom"])
def test_other_programs_tables(gateway, database, simulator, folders, layout):
    outbox_for(gateway, database, layout)
    gateway.set("spool old", reports=folders.incoming).start()
    long = "ж" * 100
    folders.drop("a", f"To: 15555550101\nReport: yes\n\n{long}")
    assert b"Message_id" in folders.wait("sent", 1)["a"]
    [report] = folders.wait("incoming", 1).values()
    assert b"Status: 0,Ok" in report and texts(simulator) == [long]
    simulator.receive("answer")
    assert b"answer" in [split_smstools(each)[1] for each in folders.wait("incoming", 2).values()]
