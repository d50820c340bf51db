"""The same files and messages for Debian's gammu-smsd and smsd, and for us."""
import os
import re
import signal
import subprocess
from contextlib import contextmanager

import pytest

from harness import spawn, wait_until
from harness.gateway import smsbridge
from harness.simulator import decode_air
from harness.spools import Folders, split_smstools

pytestmark = pytest.mark.slow


@contextmanager
def peer(*command):
    process = spawn(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                    env={**os.environ, "LC_ALL": "C.UTF-8"}, start_new_session=True)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def ours(make_gateway, config):
    """From the peer's own configuration."""
    gateway = make_gateway(None, [])
    with open(gateway.config_path, "a") as file:
        file.write(smsbridge("import", config).stdout)
    yield gateway.start().wait_modems()
    gateway.stop()


def air(simulator):
    return {message.recipient: (message.text, message.total, message.flash, message.want_report)
            for message in decode_air(simulator.air())}


def script(folders):
    """Gives its path, and a function for the arguments of each run so far."""
    path, seen = folders.root / "script", folders.root / "seen"
    seen.touch()
    path.write_text(f'#!/bin/sh\necho "$@" >> {seen}\n')
    path.chmod(0o755)
    return path, lambda: seen.read_text().replace(str(folders.root), "").splitlines()


def receive_some(simulator):
    simulator.receive("hé €", sent_at=1700000000)
    simulator.receive("привет", sender="Bank", sent_at=1700000060)
    simulator.receive(data="00FF10", sender="12345", sent_at=1700000120)


def test_gammu(make_gateway, make_simulator, tmp_path):
    def observe(name, run):
        folders, simulator = Folders(tmp_path / name), make_simulator(sr_slots=0)
        config = folders.root / "smsdrc"
        path, seen = script(folders)
        config.write_text(
            f"[gammu]\ndevice = {simulator.device}\nconnection = at\n[smsd]\nservice = files\n"
            f"inboxpath = {folders.incoming}/\noutboxpath = {folders.outgoing}/\n"
            f"sentsmspath = {folders.sent}/\nerrorsmspath = {folders.failed}/\n"
            "TransmitFormat = auto\nInboxFormat = unicode\nCommTimeout = 1\nReceiveFrequency = 1\n"
            f"RunOnReceive = {path} received\nRunOnSent = {path} sent\n")
        folders.drop("OUT+15555550101.txt", "héllo\n")
        folders.drop("OUTA_+15555550102_1.txtd", "\ufeffпривет".encode("utf-16-le"))
        folders.drop("OUTG20040620_193810_123_5550103_x.txtf", "\ufeffflash".encode("utf-16-be"))
        folders.drop("OUTB_+15555550104_1.txt", "long " * 50)
        for arguments in (["TEXT", "+15555550105", "-unicode", "-len", "80", "-text", "ж" * 80],
                          ["TEXT", "+15555550106", "-report", "-flash", "-text", "injected"]):
            subprocess.run(["gammu-smsd-inject", "-c", config, *arguments], check=True,
                           capture_output=True, env={**os.environ, "LC_ALL": "C.UTF-8"})
        with run(config):
            sent = folders.wait("sent", 6)
            receive_some(simulator)
            wait_until(lambda: sum("_221" in line or "sent" in line for line in seen()) >= 9, seen)
        # Gammu writes references into a sent .smsbackup, and empty files for stray reports.
        # Its 1.42 pads a text with NULs.
        return (air(simulator), [message.recipient for message in decode_air(simulator.air())],
                {name: content for name, content in sent.items() if ".txt" in name},
                {name: content.rstrip(b"\0") for name, content in folders.files("incoming").items()
                 if name.startswith("IN2023")},
                sorted(re.sub(r"OUTC\d+_\d+", "", line) for line in seen()
                       if "_221" in line or "sent" in line))

    theirs = observe("theirs", lambda config: peer("gammu-smsd", "--config", config))
    mine = observe("ours", lambda config: ours(make_gateway, config))
    assert len(theirs[0]) == 6 and len(theirs[3]) == 3
    # A name without a priority comes first there, and counts as C here.
    for order in (theirs[1], mine[1]):
        order.remove("+15555550101")
    assert mine == theirs


def test_smstools(make_gateway, make_simulator, tmp_path):
    files = [b"To: 15555550101\nReport: yes\nX-Mine: 1\n\n" + b"plain \r\n",
             b"To: 15555550102\nFlash: yes\n\n\xe9 \xa4",
             b"To: s12345\n\n" + "é € as UTF-8".encode(),
             b"To: 15555550104\nAlphabet: UCS2\n\n" + ("ж" * 80).encode("utf-16-be"),
             b"To: 0015555550105\nAlphabet: UTF\n\n" + "привет".encode(),
             b"To: 15555550106\nAlphabet: binary\nHex: yes\n\n06 05 04 0B 84 23 F0\nLENGTH\n"
             b"AE : note\nLENGTH\nINLINESTRING:xyz\n",
             b"To: 15555550107\n\n" + b"long " * 50]
    # smsd also writes these, and we do not.
    only_theirs = {"IMSI", "IMEI", "Sending_time", "NOTICE", "Report", "UDH", "PDU"}

    def comparable(content, received):
        headers, text = split_smstools(content)
        is_report = b"STATUS REPORT" in text
        varying = {"Received", "Failed", "Fail_reason", "Message_id",
                   *(["Sent"] if is_report or not received else [])}
        left_out = only_theirs | ({"From_SMSC"} if is_report else set())
        return (sorted((name, "" if name in varying else value) for name, value in headers.items()
                       if name not in left_out and not (is_report and name == "Length")),
                re.sub(rb"\d\d-\d\d-\d\d [:\d]+|(?<=Message_id: )\d+", b"", text))

    def observe(name, run):
        folders, simulator = Folders(tmp_path / name), make_simulator(sr_slots=0)
        config = folders.root / "smsd.conf"
        path, seen = script(folders)
        (folders.root / "checked").mkdir()
        config.write_text(
            "".join(f"{kind} = {folders.root / kind}\n"
                    for kind in ("outgoing", "checked", "sent", "failed", "incoming")) +
            f"devices = GSM1\npidfile = {folders.root}/pid\ninfofile = {folders.root}/info\n"
            f"delaytime = 1\ndelaytime_mainprocess = 1\neventhandler = {path}\n"
            f"[GSM1]\ndevice = {simulator.device}\nincoming = yes\nrtscts = no\n"
            "init = AT+CNMI=2,1,0,2,0\n")
        for index, content in enumerate(files):
            folders.drop(f"file{index}", content)
        folders.drop("bad", "Too: 15555550101\n\nhello")
        with run(config):
            folders.wait("sent", len(files))
            receive_some(simulator)
            wait_until(lambda: len(seen()) >= len(files) + 5, seen)
        return (air(simulator),
                {name: comparable(content, False) for kind in ("sent", "failed")
                 for name, content in folders.files(kind).items()},
                sorted(comparable(content, True) for content in folders.files("incoming").values()),
                sorted(re.sub(r"(?<=GSM1\.)\w{6}$|(?<= )\d+$", "?", line) for line in seen()))

    theirs = observe("theirs", lambda config: peer("/usr/sbin/smsd", "-t", f"-c{config}"))
    mine = observe("ours", lambda config: ours(make_gateway, config))
    assert len(theirs[0]) == len(files) and len(theirs[2]) == 4
    for my_part, their_part in zip(mine, theirs):
        assert my_part == their_part
