"""
The Debian package in a system with udev, systemd and ModemManager. The tests are the steps of one
story, and run in this order.
"""
import re
from pathlib import Path

import pytest

from debian_disk import make_disk
from guest import FIRST, FTDI, SECOND, SLOW_PATIENCE, Guest, make_initramfs
from harness import ROOT, binary
from harness.simulator import Simulator

pytestmark = pytest.mark.slow

RULES = "/etc/udev/rules.d/77-smsbridge.rules"


@pytest.fixture(scope="module")
def booted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debian")
    package = max(Path(binary()).parent.glob("smsbridge_*.deb"), key=lambda p: p.stat().st_mtime)
    disk = make_disk(folder, package)
    with Simulator(folder, modems=4, model="quectel") as simulator:
        with Guest(folder, simulator, make_initramfs(folder, []), disk) as guest:
            yield guest
    disk.unlink()


@pytest.fixture
def guest(booted):
    yield booted
    print(booted.attempt("journalctl --no-pager -n 60 -u smsbridge -u ModemManager")[1])


def wait_for_modem_manager_on(guest, port):
    guest.wait_for("mmcli --list-modems | grep -q Modem/")
    guest.wait_for(f"ls -l /proc/$(pidof ModemManager)/fd | grep -q {port}")


def follow_advice(guest, said):
    commands = re.findall(r"^  (\S.*)", said, re.M)
    assert commands, said
    guest.shell("\n".join(commands))


def let_modem_manager_back(guest):
    guest.shell(f"rm {RULES}; udevadm control --reload; udevadm trigger --settle -s usb -s tty\n"
                "systemctl restart ModemManager")


def test_the_manual_leads_to_a_first_sms(guest):
    manual = (ROOT / "docs/install-linux.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)\n```", manual, re.S)
    (install, setup), (init, check, send) = (block.splitlines() for block in blocks[:2])
    wait_for_modem_manager_on(guest, guest.plug(FIRST, "quectel"))
    guest.shell(f"cd /root; mkdir build; mv *.deb build; {install}")
    assert "#setup-" in guest.shell(setup)

    status, said = guest.attempt(init)
    assert status == 1 and "port is held by ModemManager" in said
    follow_advice(guest, said)
    assert "ModemManager" not in guest.shell(init)
    guest.shell(check)
    assert "delivered" in guest.shell(send)
    assert [part["text"] for part in guest.simulator.air()] == ["Hello"]


def test_the_modem_returns_in_another_socket_under_another_name(guest):
    port = guest.wait_modem(state="ready")["device"]
    guest.unplug(FIRST)
    guest.wait_modem(state="absent")
    guest.plug(SECOND, "generic")  # takes one of the names
    assert guest.plug(FIRST, "quectel", socket=2) != port
    assert guest.send("Returned") == FIRST


def test_the_service_names_modem_manager_as_the_holder(guest):
    port = guest.wait_modem(state="ready")["device"]
    guest.shell("systemctl stop smsbridge")
    let_modem_manager_back(guest)
    wait_for_modem_manager_on(guest, port)
    guest.shell("systemctl start smsbridge")
    assert re.match("port is held.* by ModemManager", guest.wait_modem(state="absent")["reason"])
    follow_advice(guest, guest.attempt("sudo smsbridge scan")[1])
    assert guest.send("Free again") == FIRST


def test_the_service_notices_modem_manager_on_a_port_that_it_holds(guest):
    is_shown = "smsbridge status | grep -q 'ModemManager uses /dev/tty.* too'"
    let_modem_manager_back(guest)
    guest.wait_for(is_shown)
    follow_advice(guest, guest.attempt("sudo smsbridge scan")[1])
    guest.wait_for(f"! {is_shown}")
    assert guest.send("Alone again") == FIRST


def test_an_adapter_is_added_and_both_modems_work_after_a_reboot(guest):
    guest.shell("smsbridge scan usb:0403:6001 >>/etc/smsbridge/smsbridge.conf")
    guest.shell("systemctl reload smsbridge; systemctl poweroff --no-block")
    assert guest.process.wait(SLOW_PATIENCE) == 0
    guest.switch_off()
    guest.boot()
    guest.plug(FIRST, "quectel")
    assert [guest.send(f"Rebooted {n}", f"--route modem{n}") for n in (1, 2)] == [FIRST, FTDI]
