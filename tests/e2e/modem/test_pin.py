"""What state_dir keeps of a PIN."""
import contextlib
import ctypes.util
import sqlite3

import pytest

from harness import ROOT

pytestmark = pytest.mark.engines("sqlite")

ICCID, IMEI = "8944000000000000000", "350000000000000"


def unkeyed_hash(holder, pin):
    """How a journal of version 2 named a try."""
    text, digest = f"{holder} {pin}".encode(), ctypes.create_string_buffer(8)
    sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))
    sodium.crypto_shorthash(digest, text, ctypes.c_ulonglong(len(text)),
                            b"smsbridge".ljust(16, b"\0"))
    return digest.raw.hex()


def files_that_betray(gateway, *pins):
    marks = [unkeyed_hash(holder, pin).encode() for pin in pins for holder in (ICCID, IMEI)]
    return [path.name for path in gateway.state_dir.iterdir()
            if path.is_file() and any(mark in path.read_bytes() for mark in marks)]


def wait_reason(gateway, words):
    gateway.wait_status(lambda status: any(words in each["reason"] for each in status["modems"]))


def test_an_accepted_pin_leaves_no_trace(gateway, simulator):
    simulator.set(pin="4321")
    gateway.set_modems(pin="4321").start().wait_modems()
    assert (gateway.state_dir / "pin-tries").read_text() == "{}"
    assert files_that_betray(gateway, "4321") == []


def test_an_old_journal_keeps_its_refusal_and_loses_its_hashes(gateway, simulator):
    gateway.state_dir.mkdir()
    with contextlib.closing(sqlite3.connect(gateway.state_dir / "journal.db")) as journal:
        journal.execute("PRAGMA secure_delete = OFF")
        for script in sorted((ROOT / "sql" / "journal").glob("00[12]_*.sql")):
            journal.executescript(script.read_text())
        journal.execute("PRAGMA user_version = 2")
        journal.executemany("INSERT INTO notes VALUES ('pin ' || ?, ?)", [
            (unkeyed_hash(ICCID, "1111"), "tried"), (unkeyed_hash(IMEI, "1111"), ICCID),
            (unkeyed_hash(ICCID, "4321"), ""), (unkeyed_hash(IMEI, "4321"), "")])
        journal.commit()
    assert files_that_betray(gateway, "4321") == ["journal.db"]
    simulator.set(pin="4321")
    wait_reason(gateway.set_modems(pin="1111").start(), "refused its PIN")
    assert files_that_betray(gateway, "1111", "4321") == []
    assert simulator.events("pin") == []
    gateway.stop().set_modems(pin="4321").start().wait_modems()


def test_no_pin_is_tried_while_the_notes_are_damaged(gateway, simulator):
    simulator.set(pin="4321")
    gateway.state_dir.mkdir()
    (gateway.state_dir / "pin-tries").write_text("{")
    wait_reason(gateway.set_modems(pin="4321").start(), "pin-tries is damaged")
    assert simulator.events("pin") == []
    (gateway.state_dir / "pin-tries").unlink()
    gateway.wait_modems()
