"""`smsbridge scan`. Every test names its ports, so that none of the machine's own is opened."""
import os

from harness.gateway import smsbridge
from harness.uart import uart_environment


def test_what_it_prints_is_a_working_configuration(make_simulator, make_gateway, sqlite):
    sim = make_simulator(modems=3, model="quectel,huawei,wavecom")
    printed = smsbridge("scan", sim.folder / "modem*").stdout
    for modem, model in enumerate(("EC25 (quectel)", "E1752 (huawei)", "1800 (wavecom)")):
        imei = sim.state(modem)["settings"]["imei"]
        assert (f"{model}, IMEI {imei}\n[modem modem{modem + 1}]\n"
                f"device = {sim.devices[modem]}\n") in printed
        assert sim.state(modem)["echo"], "a scan changes no setting"
    gateway = make_gateway(sqlite)
    gateway.config_path.write_text(gateway.config_path.read_text() + printed)
    assert len(gateway.start().wait_modems().status()["modems"]) == 3


def test_other_ports_are_explained(make_simulator, make_gateway, sqlite):
    sim = make_simulator(modems=4)
    sim.hang(1)
    sim.set(3, imei=sim.state(2)["settings"]["imei"])
    make_gateway(sqlite, sim.devices[:1]).start().wait_modems()
    asked = sim.state(0)["commands"]["+CGSN"]
    done = smsbridge("scan", "--baud", 115200, *sim.devices)
    assert done.stdout.count("[modem ") == 1 and sim.devices[2] in done.stdout
    held, silent, further = done.stderr.splitlines()
    assert "port is held by smsbridge" in held and "no answer" in silent and "further" in further
    assert sim.state(0)["commands"]["+CGSN"] == asked


def test_it_finds_the_speed(make_simulator, tmp_path):
    sim = make_simulator(baud=9600)
    done = smsbridge("scan", f"serial:{sim.device}",
                     env={**os.environ, **uart_environment(tmp_path)})
    assert done.stdout.endswith(f"device = serial:{sim.device}\nbaud = 9600\n")


def test_a_modem_on_tcp(make_simulator):
    sim = make_simulator(tcp=True)
    assert f"device = {sim.device}\n" in smsbridge("scan", sim.device).stdout


def test_finding_nothing_is_a_failure(simulator, tmp_path):
    assert "no such port" in smsbridge("scan", tmp_path / "none*", expect=1).stderr
    (tmp_path / "file").write_text("precious")
    assert "is not a device" in smsbridge("scan", tmp_path / "file", expect=1).stderr
    assert (tmp_path / "file").read_text() == "precious"
    smsbridge("scan", "--baud", "fast", simulator.device, expect=2)
