"""What `smsbridge check` says of hooks and spools. test_mail.py has the mail server."""
import re

import pytest

pytestmark = pytest.mark.engines("sqlite")


def test_hooks_and_spools_are_tried_but_not_used(gateway, tmp_path):
    body = f"touch {tmp_path}/ran\n"
    for name, text in dict(good="#!/bin/sh\n", closed="#!/bin/sh\n", bare="",
                           windows="#!/bin/sh\r\n", orphan="#! /no/php -q\n").items():
        (tmp_path / name).write_bytes((text + body).encode())
        (tmp_path / name).chmod(0o644 if name == "closed" else 0o755)
    (tmp_path / "folder").mkdir()
    wanted = {"hook good": "^ok", "hook sh": "^ok", "hook closed": "^FAIL.*Permission denied",
              "hook folder": "^FAIL.*Permission denied", "hook absent": "^FAIL.*No such file",
              "hook bare": "^FAIL.*must begin with", "hook windows": "^FAIL.*line ends",
              "hook orphan": "^FAIL.*names /no/php:", "hook no-such-program": "^FAIL.*in PATH"}
    for section in wanted:
        name = section.split()[1]
        gateway.set(section, events="received",
                    command=name if name in ("sh", "no-such-program") else tmp_path / name)
    gateway.set("spool good", outgoing=tmp_path / "folder")
    gateway.set("spool bad", incoming=tmp_path / "absent")
    wanted.update({"spool good": "^ok", "spool bad": "^FAIL.*absent"})
    lines = gateway.command("check", expect=1).stdout.splitlines()
    for section, pattern in wanted.items():
        [line] = [line for line in lines if f" {section}: " in line]
        assert re.search(pattern, line)
    assert not (tmp_path / "ran").exists() and not list((tmp_path / "folder").iterdir())
