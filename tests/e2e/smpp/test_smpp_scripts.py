"""Hooks and spool folders, over a link."""
import pytest

from harness.centre import BAD_RECIPIENT, join_air
from harness.hooks import Script
from harness.scheduling import TO
from harness.spools import Folders, split_smstools

LONG = "Grüße, 你好! " * 20
BAD = "+15555550199"


@pytest.mark.parametrize("joining", ["header", "payload"])
def test_a_hook_hears_of_messages_and_receipts(make_link, tmp_path, joining):
    gateway, database, centre = make_link(long_messages=joining)
    script = Script(tmp_path / "hook")
    gateway.set("hook app", command=script.path, events="received, status").start()
    centre.report_as("UNDELIV")
    row = database.insert(TO, LONG)
    script.wait(2)
    centre.receive(LONG, "Bank", long=joining)
    sent, undelivered, received = script.wait(3)
    assert [(run.arguments, run.variables["SMSBRIDGE_STATUS"]) for run in (sent, undelivered)] \
        == [([str(row)], "sent"), ([str(row)], "undelivered")]
    assert received.variables.items() >= dict(
        SMSBRIDGE_SENDER="Bank", SMSBRIDGE_BODY=LONG, PHONE_ID="carrier", SMS_1_TEXT=LONG).items()


def test_smstools_files(make_link, tmp_path):
    gateway, _, centre = make_link()
    folders = Folders(tmp_path / "spool").serve(gateway, "smstools")
    gateway.start()
    centre.fail(BAD_RECIPIENT, recipient=BAD)
    folders.drop("good", f"To: {TO[1:]}\nProvider: carrier\nAlphabet: UTF-8\n\n{LONG}.")
    folders.drop("bad", f"To: {BAD[1:]}\n\nHello")
    centre.receive(LONG, TO)
    assert split_smstools(folders.wait("sent", 1)["good"])[0]["Modem"] == "carrier"
    assert "0x0B" in split_smstools(folders.wait("failed", 1)["bad"])[0]["Fail_reason"]
    assert join_air(centre.air()) == [(TO, LONG + ".")]
    [(headers, text)] = map(split_smstools, folders.wait("incoming", 1).values())
    assert (headers["From"], text.decode()) == (TO[1:], LONG)


def test_gammus_files(make_link, tmp_path):
    gateway, database, centre = make_link()
    folders = Folders(tmp_path / "spool").serve(gateway, "gammu")
    gateway.start()
    folders.drop(f"OUT{TO}.txtdf", "Alarm")
    centre.receive(LONG, "Bank/1")
    assert folders.wait("sent", 1) == {f"OUT{TO}.txtdf": b"Alarm"}
    database.wait_all("delivered")
    assert [(part["text"], part["flash"]) for part in centre.air()] == [("Alarm", True)]
    [(name, text)] = folders.wait("incoming", 1).items()
    assert name.endswith("_Bank_1_00.txt") and text.decode() == LONG
