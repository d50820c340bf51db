"""Centres that others wrote. `make test-smpp` runs this; its name keeps it out of other runs."""
import json
import shutil
import socket
import subprocess

import pytest

import guest
from harness import PATIENCE, ROOT, binary, spawn, wait_until
from harness.topology import make_certificate

PHONE = "+15555550123"
TEXTS = ["Hello @ £5 {ok}_", "Größe: déjà vu à São Paulo", "您的验证码是 493027 🚒", "好" * 71,
         "Pump station north reports normal pressure. " * 9]
MESSAGES = [(f"+1555555{index:04}", text) for index, text in enumerate(TEXTS)]


@pytest.fixture
def start(cleanup, tmp_path):
    """start(command) runs it until the test ends, and gives a function that reads its lines."""
    def run(*command):
        path = tmp_path / f"{command[0]}.log"
        with open(path, "wb") as log:
            process = spawn(command, cwd=tmp_path, stdout=log, stderr=log)
        cleanup.callback(process.wait, PATIENCE)
        cleanup.callback(process.terminate)
        return lambda: path.read_text("utf-8", "replace").split("\n")[:-1]

    return run


def assert_round_trip(database, lines):
    """The centre read each text, reported it, and sent it back."""
    database.insert_many(MESSAGES)
    database.wait_all("delivered")
    read = {}
    for part in map(json.loads, lines()[1:]):
        if "text" in part:
            read["+" + part["recipient"]] = read.get("+" + part["recipient"], "") + part["text"]
    assert sorted(read.items()) == MESSAGES
    inbox = database.wait_inbox(len(MESSAGES))
    assert sorted((row["sender"], row["body"]) for row in inbox) == MESSAGES


@pytest.mark.parametrize("tls, settings", [
    (False, {}), (False, {"alphabet": "latin1"}), (True, {"long_messages": "payload"})])
def test_npm_smpp(start, sqlite, make_gateway, tmp_path, tls, settings):
    authority = make_certificate(tmp_path, "authority")
    identity = make_certificate(tmp_path, "centre", issuer=authority) if tls else ()
    lines = start("node", ROOT / "tests/smpp/node_centre.cjs", *identity)
    url = f"{'smpps' if tls else 'smpp'}://test@127.0.0.1:{wait_until(lines)[0]}"
    gateway = make_gateway(sqlite).set("smpp carrier", url=url, password="wrong", **settings,
                                       ca_file=authority[0] if tls else None)
    assert "the password is wrong" in gateway.command("check", expect=1).stdout
    gateway.set("smpp carrier", password="secret").start()
    assert_round_trip(sqlite, lines)


def test_net_smpp(start, sqlite, make_gateway):
    lines = start("perl", ROOT / "tests/smpp/perl_centre.pl")
    make_gateway(sqlite).set("smpp carrier", url=f"smpp://test@127.0.0.1:{wait_until(lines)[0]}",
                             bind="pair", long_messages="sar").start()
    wait_until(lambda: len(lines()) > 1, "the receiver")
    assert_round_trip(sqlite, lines)


def test_osmo_msc(make_simulator, cleanup, monkeypatch, tmp_path):
    """
    In QEMU, because it needs a kernel with SCTP. Without a radio network it only stores the parts,
    so no receipt comes.
    """
    monkeypatch.setattr(guest, "MODULES", [*guest.MODULES, "sctp"])
    programs = [binary(), shutil.which("osmo-msc"), shutil.which("sqlite3")]
    system = cleanup.enter_context(guest.Guest(tmp_path, make_simulator(modems=4),
                                               guest.make_initramfs(tmp_path, programs)))
    system.shell("""cd /tmp
        printf 'smpp\\n local-tcp-ip 127.0.0.1 2775\\n policy closed\\n' >msc.cfg
        printf ' esme test\\n  password secret\\n' >>msc.cfg
        printf '[service]\\nstate_dir = state\\n' >wrong.conf
        printf '[database main]\\nurl = sqlite:app.db\\n' >>wrong.conf
        printf '[smpp carrier]\\nurl = smpp://test@127.0.0.1\\npassword = wrong\\n' >>wrong.conf
        printf 'sender = +15555550100\\nkeep_alive = 1s\\n' >>wrong.conf
        sed s/wrong/secret/ wrong.conf >right.conf""")
    system.start("msc", "cd /tmp; osmo-msc --config-file msc.cfg")
    system.wait_for("cat /tmp/msc.log; smsbridge check --config /tmp/wrong.conf | grep 'is wrong'")
    system.shell("smsbridge check --config /tmp/right.conf")
    system.shell("smsbridge migrate --config /tmp/right.conf")
    system.shell("sqlite3 /tmp/app.db \"INSERT INTO sms_outbox (recipient, body) VALUES "
                 f"('{PHONE}', 'Hello'), ('{PHONE}', '你好'), ('{PHONE}', '{'x' * 200}')\"")
    system.start("service", "smsbridge run --config /tmp/right.conf")
    system.wait_for("cat /tmp/*.log; [ $(grep -c 'sent through link' /tmp/service.log) = 3 ]")
    system.stop("service")
    system.stop("msc")
    stored = system.shell("sqlite3 /tmp/sms.db 'SELECT src_addr, dest_addr, dest_ton, ud_hdr_ind, "
                          "hex(user_data) FROM SMS ORDER BY id'").splitlines()
    starts = ["0|C8329BFD06", "0|4F60597D", "1|050003", "1|050003"]
    assert len(stored) == len(starts)
    for row, begins in zip(stored, starts):
        assert row.startswith(f"15555550100|{PHONE[1:]}|1|{begins}")


def test_tshark_reads_all_that_we_write(start, make_link, tmp_path):
    gateway, database, centre = make_link(sender="Shop", keep_alive="100ms", in_flight=1,
                                          system_type="VMA")
    capture = tmp_path / "link.pcapng"
    lines = start("dumpcap", "-i", "lo", "-f", f"tcp port {centre.port}", "-w", capture)

    def read(condition, *fields):
        done = subprocess.run(
            ["tshark", "-r", capture, "-d", f"tcp.port=={centre.port},smpp", "-T", "fields",
             "-o", "smpp.decode_sms_over_smpp:GSM 7-bit", "-E", "occurrence=f",
             "-Y", f"tcp.dstport == {centre.port} && ({condition})",
             *(word for field in fields for word in ("-e", field))],
            capture_output=True, encoding="utf-8", timeout=PATIENCE)
        return [tuple(line.split("\t")) for line in done.stdout.splitlines()]

    def is_capturing():
        socket.create_connection(("127.0.0.1", centre.port)).close()
        return read("tcp", "frame.number")

    wait_until(is_capturing, lines)
    database.insert(PHONE, "Fire @ 5 €", flash=True, expires_at=database.now(5430))
    database.insert(PHONE, "好" * 71)
    centre.receive("Reply")
    gateway.start()
    database.wait_all("delivered")
    centre.wait_for_state(lambda state: state["enquiries"])
    gateway.stop()
    wait_until(lambda: read("smpp.command_id == 6", "frame.number"), "the unbind in the capture")
    assert not read("_ws.malformed || (tcp.len > 0 && !smpp && !tcp.analysis.flags)",
                    "frame.number")
    assert read("smpp.command_id == 9", "smpp.system_id", "smpp.system_type") == [("test", "VMA")]
    assert read("smpp.command_id == 0x80000005", "frame.number")
    submit = "smpp.command_id == 4"
    assert set(read(submit, "smpp.source_addr", "smpp.source_addr_ton", "smpp.destination_addr",
                    "smpp.dest_addr_ton", "smpp.regdel.receipt")) == {
        ("Shop", "0x05", PHONE[1:], "0x01", "0x01")}
    [(validity, kind)] = read(f"{submit} && smpp.data_coding == 0xF0", "smpp.validity_period_r",
                              "smpp.dcs.class")
    assert 5430 - PATIENCE <= float(validity) <= 5430 and int(kind, 0) == 0
    assert read(f"{submit} && smpp.data_coding == 8", "gsm_sms.udh.mm.msg_parts",
                "gsm_sms.udh.mm.msg_part") == [("2", "1"), ("2", "2")]
