"""Texts, numbers and accounts stay private, also in a state_dir that others may enter."""
import os
from contextlib import suppress

import pytest

from harness.databases import SqliteDatabase


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.main_job
def test_no_file_is_open_to_other_users(make_gateway, simulator, usual_umask):
    gateway = make_gateway(modems=simulator.devices)
    gateway.state_dir.mkdir(mode=0o755)
    gateway.start().command("token", "add", "shop")
    gateway.wait_status(lambda status: status["healthy"])
    with SqliteDatabase(gateway.state_dir / "smsbridge.db") as database:
        database.wait_status(database.insert("+15555550123", "Your code is 1234"), "delivered")
    modes = {}
    for path in gateway.state_dir.iterdir():
        with suppress(FileNotFoundError):  # the draft of a file that is being replaced
            modes[path.name] = path.stat().st_mode
    assert {"smsbridge.db", "smsbridge.db-wal", "journal.db", "audit.log"} <= set(modes)
    assert [name for name, mode in modes.items() if mode & 0o077] == []
