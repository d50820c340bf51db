"""What every simulated modem does, seen by a host that speaks plain AT commands."""
import fcntl
import json
import os
import random
import subprocess
import termios
import time

import gammu
import pytest

from harness import binary
from harness.at_host import HELLO, PHONE, Host, submit_pdus
from harness.simulator import ALL, Simulator, SimulatorError, decode_air

MODELS = ("generic quectel simcom sim800 sim7670 huawei huawei-mu509 zte wavecom siemens cinterion "
          "telit ublox sierra luat").split()
TIOCGEXCL = 0x80045440
both_ports = pytest.mark.parametrize("tcp", [False, True], ids=["pty", "tcp"])


@pytest.fixture
def connect(cleanup):
    return lambda sim, modem=0: cleanup.enter_context(Host(sim.devices[modem])).set_up()


@pytest.fixture
def host(connect, simulator):
    return connect(simulator)


def decode(pdu):
    return gammu.DecodePDU(bytes.fromhex(pdu))


def test_starts_with_echo_and_frames_lines_as_the_standard_says(simulator):
    with Host(simulator.device) as host:
        host.write("AT+CSQ\r")
        assert host.until("OK\r\n") == "AT+CSQ\r\r\n+CSQ: 20,99\r\n\r\nOK\r\n"
        assert host.ask("ate0+cmee=1;+cmee?") == ["ate0+cmee=1;+cmee?", "+CMEE: 1", "OK"]
        host.write("AT+CMGS=18\r")
        assert host.until("> ") == "\r\n> "


@both_ports
@pytest.mark.parametrize("text", ["Hello", "[é€]" * 60, "你好" * 50], ids=["short", "gsm", "ucs2"])
def test_the_record_agrees_with_gammu(make_simulator, connect, tcp, text):
    sim = make_simulator(tcp=tcp)
    host = connect(sim)
    before = time.monotonic() * 1e6
    for number, pdu in enumerate(submit_pdus(text)):
        assert host.send(pdu) == [f"+CMGS: {number}", "OK"]
        part = sim.air()[number]
        assert (part["pdu"], part["reference"], part["piece_number"]) == (pdu, number, number + 1)
        assert before <= part["pdu_us"] <= part["sent_us"] <= time.monotonic() * 1e6
    [message] = decode_air(sim.air())
    assert (message.recipient, message.text, message.complete) == (PHONE, text, True)
    assert "".join(part["text"] for part in sim.air()) == text


def test_decode_air_shows_missing_and_repeated_parts(simulator, host):
    first, second = submit_pdus("x" * 200)
    for pdu in first, first, second:
        host.send(pdu)
    assert [message.complete for message in decode_air(simulator.air())] == [False, True]


def test_256_modems_have_their_own_identities_and_counters(make_simulator, connect):
    sim = make_simulator(modems=256, next_reference=255)
    settings = [state["settings"] for state in sim.control("state")]
    assert len({s["imei"] for s in settings}) == len({s["iccid"] for s in settings}) == 256
    last = connect(sim, 255)
    assert [last.send()[0], last.send()[0]] == ["+CMGS: 255", "+CMGS: 0"]
    assert connect(sim, 0).send()[0] == "+CMGS: 255"


@pytest.mark.parametrize("model", MODELS)
def test_every_model_sends(make_simulator, connect, model):
    sim = make_simulator(model=model, busy_ms=0)
    host = connect(sim)
    assert "+CMGS: 0" in host.send()
    settings = sim.state()["settings"]
    assert settings["iccid"] in "".join(host.ask(settings["iccid_command"]))
    assert host.ask(settings["reset_command"])[-1] == "OK"
    sim.wait_for_events("reset")


@pytest.mark.parametrize("mode, hold_ms, setups, mode_after", [
    (0, 60000, 3, 0), (1, 60000, 1, 1), (2, 60000, 1, 2), (1, 0, 3, 0), (2, 0, 3, 2)])
def test_the_link_is_set_up_unless_held(make_simulator, connect, mode, hold_ms, setups, mode_after):
    sim = make_simulator(send_ms=5, link_ms=20, hold_ms=hold_ms)
    host = connect(sim)
    host.ask(f"AT+CMMS={mode}")
    for _ in range(3):
        host.send()
    assert sum(part["link_setup"] for part in sim.air()) == setups
    for part in sim.air():
        assert part["sent_us"] - part["pdu_us"] >= (25000 if part["link_setup"] else 5000)
    assert sim.state()["cmms"] == mode_after


@both_ports
def test_the_prompt_and_a_closed_part_outlive_the_host(make_simulator, tcp):
    sim = make_simulator(tcp=tcp, send_ms=50)
    with Host(sim.device) as host:
        host.set_up().prompt(HELLO)
    assert sim.wait_for_state(lambda state: not state["host"])["at_prompt"]
    with Host(sim.device) as host:
        host.write("AT\r\x1b")
        assert host.result() == ["OK"]
        host.prompt(HELLO)
        host.write(HELLO + "\x1a")
    assert [part["text"] for part in sim.wait_for_air()] == ["Hello"]


def test_a_pty_forgets_its_last_user(simulator):
    with Host(simulator.device) as host:
        fcntl.ioctl(host.fd, termios.TIOCEXCL)
        simulator.emit("stale")
    simulator.wait_for_state(lambda state: not state["host"])
    with Host(simulator.device) as host:
        assert fcntl.ioctl(host.fd, TIOCGEXCL, b"1234") == bytes(4)
        assert host.ask("AT") == ["AT", "OK"]


def test_a_brief_visit_does_not_leave_a_pty_locked(simulator):
    def locked():
        try:
            with Host(simulator.device) as host:
                return fcntl.ioctl(host.fd, TIOCGEXCL, b"1234") != bytes(4)
        except OSError:
            return True

    with Host(simulator.device) as host:
        fcntl.ioctl(host.fd, termios.TIOCEXCL)
    simulator.wait_for_state(lambda _: not locked())


def test_a_second_caller_is_turned_away(make_simulator, connect):
    sim = make_simulator(tcp=True)
    first = connect(sim)
    with Host(sim.device) as second, pytest.raises(EOFError):
        second.until("OK")
    assert first.ask("AT") == ["OK"]


@pytest.mark.parametrize("pdu, length", [(HELLO, 17), ("00" + "FF" * 18, 18), ("zz", 18), ("", 18)])
def test_a_bad_pdu_is_refused(simulator, host, pdu, length):
    host.write(f"AT+CMGS={length}\r")
    host.until("> ")
    host.write(pdu + "\x1a")
    assert host.result() == ["+CMS ERROR: 304"]
    assert [event["event"] for event in simulator.events()] == ["refused"]


def test_failures_follow_their_rules(simulator, host):
    simulator.fail(38, ALL, recipient="0044 7700 900034")
    simulator.fail("ERROR", skip=1, on_air=True)
    simulator.fail(302, stage="prompt")
    assert host.ask("AT+CMGS=18") == ["+CMS ERROR: 302"]
    assert [host.send()[0] for _ in range(3)] == ["+CMGS: 0", "ERROR", "+CMGS: 2"]
    [refused] = submit_pdus("Hello", "07700900034")
    assert [host.send(refused)[0] for _ in range(2)] == ["+CMS ERROR: 38"] * 2
    simulator.mend()
    assert host.send(refused)[0] == "+CMGS: 3"
    assert [part["answer"] for part in simulator.air()][:2] == ["+CMGS: 0", "ERROR"]
    assert [event["stage"] for event in simulator.events("refused")] == ["prompt", "pdu", "pdu"]


@pytest.mark.parametrize("on_air", [False, True])
def test_silence(simulator, host, on_air):
    simulator.go_silent(on_air)
    host.prompt(HELLO)
    host.write(HELLO + "\x1a")
    assert host.ask("AT") == ["OK"]
    assert [(e["event"], e["answer"]) for e in simulator.events() if "pdu_us" in e] == [
        ("sent" if on_air else "refused", None)]


@pytest.mark.parametrize("busy, first", [(True, "+CMGS: 0"), (False, "+CSQ: 20,99")])
def test_a_late_answer(simulator, host, busy, first):
    simulator.answer_late(100, busy=busy)
    host.prompt(HELLO)
    host.write(HELLO + "\x1aAT+CSQ\r")
    answers = [host.result()[0], host.result()[0]]
    assert answers[0] == first and sorted(answers) == ["+CMGS: 0", "+CSQ: 20,99"]


def test_a_failure_lasts_until_its_cure(simulator, host):
    simulator.fail(500, ALL, until="radio")
    host.ask("AT+CMGF=0")
    assert host.send() == ["+CMS ERROR: 500"]
    simulator.lose_network()
    assert host.send() == ["+CMS ERROR: 331"]
    host.ask("AT+CFUN=4;+CFUN=1")
    assert host.send()[-1] == "OK"


@both_ports
def test_unplugging_in_mid_send(make_simulator, connect, tcp):
    sim = make_simulator(tcp=tcp, send_ms=600000)
    host, old = connect(sim), sim.device
    host.prompt(HELLO)
    host.write(HELLO + "\x1a")
    sim.wait_for_state(lambda state: state["sending"])
    sim.unplug()
    assert [part["answer"] for part in sim.air()] == [None]
    with pytest.raises(EOFError):
        host.until("OK")
    assert not os.path.lexists(old)
    assert sim.plug() == old
    assert sim.plug(name="other") != old or tcp
    assert sim.state()["echo"] and connect(sim).ask("AT") == ["OK"]


def test_a_reset_takes_the_device_away_for_a_while(make_simulator, connect):
    sim = make_simulator(reset_ms=50)
    host = connect(sim)
    host.ask("AT+CNMI=2,1,0,1,0")
    host.write("AT+CFUN=1,1\r")
    with pytest.raises(EOFError):
        host.until("never")
    state = sim.wait_for_state(lambda state: state["plugged"])
    assert (state["resets"], state["cnmi"]) == (1, [0] * 5)
    assert connect(sim).ask("AT") == ["OK"]


def test_restart_hang_and_fate(make_simulator, connect):
    sim = make_simulator(banner="RDY\nSMS DONE", reset_ms=0)
    host = connect(sim)
    sim.fail("silence", then="restart")
    host.prompt(HELLO)
    host.write(HELLO + "\x1a")
    assert host.until("DONE\r\n") == "\r\nRDY\r\nSMS DONE\r\n"
    sim.hang(until="reset")
    host.write("AT\rAT+CFUN=1,1\r")
    assert host.until("DONE\r\n") == "\r\nRDY\r\nSMS DONE\r\n"
    sim.hang(reading=False, for_ms=20)
    assert host.ask("AT") == ["AT", "OK"]


def test_a_burst_passes_through_ten_slots(simulator, host):
    simulator.receive("message {n}", count=1000)
    assert (simulator.state()["slots_used"], simulator.state()["waiting"]) == (10, 990)
    texts = []
    while listing := host.ask("AT+CMGL=4")[:-1]:
        for header, pdu in zip(listing[::2], listing[1::2]):
            texts.append(decode(pdu)["Text"])
            host.ask("AT+CMGD=" + header.split()[1].split(",")[0])
    assert texts == [f"message {n}" for n in range(1000)]


def test_a_direct_burst_waits_for_the_host_to_read(simulator, host):
    host.ask("AT+CNMI=2,2")
    pdus = simulator.receive("message {n}", count=3000)
    assert simulator.state()["waiting"] > 0
    assert [(host.line(), host.line())[1] for _ in pdus] == pdus


def test_parts_come_in_the_order_asked(simulator, host):
    host.ask("AT+CNMI=2,1")
    simulator.receive("x" * 400, sender="Bank", order=[3, 1], reference=7)
    assert [host.line(), host.line()] == ['+CMTI: "SM",1', '+CMTI: "SM",2']
    parts = [decode(host.ask(f"AT+CMGR={index}")[1]) for index in (1, 2)]
    assert [(p["Number"], p["UDH"]["ID8bit"], p["UDH"]["PartNumber"]) for p in parts] == [
        ("Bank", 7, 3), ("Bank", 7, 1)]
    assert host.ask("AT+CMGL=0") == ["OK"]


@pytest.mark.parametrize("mt, message_class, notice", [
    (1, 0, "+CMT:"), (1, 1, "+CMTI:"), (2, 1, "+CMT:"), (2, 2, "+CMTI:"), (3, 3, "+CMT:")])
def test_routing_goes_by_class(simulator, host, mt, message_class, notice):
    host.ask(f"AT+CNMI=2,{mt}")
    simulator.receive("Hello", **{"class": message_class})
    assert host.line().split()[0] == notice


def test_acknowledgements(simulator, host):
    host.ask("AT+CSMS=1;+CNMI=2,2,0,1")
    assert host.ask("AT+CNMA") == ["+CMS ERROR: 340"]
    first, second = simulator.receive("message {n}", count=2)
    assert host.ask("AT")[1:] == [first, "OK"]
    simulator.set(ack_ms=20)
    assert host.ask("AT+CNMA") == ["OK"]
    state = simulator.wait_for_state(lambda state: state["slots_used"] == 1)
    assert state["cnmi"] == [2, 0, 0, 0, 0]
    assert host.ask("AT+CMGL=4").count(second) == 2


def test_reports_direct_and_stored(simulator, host):
    simulator.set(zone_minutes=-330, next_reference=64)
    simulator.report_as(0x41, count=1)
    host.ask("AT+CNMI=2,1,0,1")
    host.send()
    assert host.line() == "+CDS: 25"
    pdu = host.line()
    report = decode(pdu)
    assert (report["Number"], report["MessageReference"], report["DeliveryStatus"]) == (
        PHONE, 64, 0x41)
    assert pdu[-4:-2] == "2A"
    host.ask("AT+CNMI=2,1,0,2")
    host.send()
    assert host.line() == '+CDSI: "SR",1'
    assert decode(host.ask('AT+CPMS="SR";+CMGR=1')[2])["DeliveryStatus"] == 0


def test_reports_are_held_reordered_and_repeated(simulator, host):
    host.ask("AT+CNMI=2,1,0,1")
    simulator.hold_reports()
    for _ in range(5):
        host.send()
    assert simulator.release_reports(reverse=True, count=1) == 1
    simulator.release_reports(order=[2, 0])
    simulator.repeat_reports(2)
    simulator.set(hold_reports=False)
    simulator.report(99, PHONE)
    assert [event["reference"] for event in simulator.events("report")] == [4, 2, 0, 2, 0, 1, 3, 99]


@pytest.mark.parametrize("keep, route", [(False, "lost"), (True, "direct")])
def test_a_report_that_no_host_hears(make_simulator, connect, keep, route):
    sim = make_simulator(keep_reports=keep)
    with Host(sim.device) as host:
        host.set_up().ask("AT+CNMI=2,1,0,1")
    sim.wait_for_state(lambda state: not state["host"])
    sim.report(1, PHONE)
    connect(sim).ask("AT+CNMI=2,1,0,1")
    assert [event["route"] for event in sim.wait_for_events("report")] == [route]


def test_pin_and_puk(simulator, host):
    simulator.set(pin="0012")
    assert host.ask("AT+CMGF=0") == ["+CMS ERROR: 311"]
    for _ in range(3):
        assert host.ask("AT+CPIN?")[0] == "+CPIN: SIM PIN"
        assert host.ask('AT+CPIN="9999"') == ["+CME ERROR: 16"]
    assert host.ask("AT+CPIN?")[0] == "+CPIN: SIM PUK"
    assert host.ask('AT+CPIN="12345678","4321"') == ["OK"]
    assert [event["tries_left"] for event in simulator.events("pin")] == [2, 1, 0, 10]
    simulator.restart()
    simulator.set(busy_ms=600000)
    assert host.set_up().ask("AT+CPIN=4321") == ["OK"]
    assert host.ask("AT+CMGF=0") == ["+CME ERROR: 14"]


def test_swapping_the_sim(simulator, host):
    host.send()
    simulator.receive("Hello")
    simulator.remove_sim()
    assert host.ask("AT+CPIN?") == ["+CME ERROR: 10"]
    simulator.insert_sim(iccid="8944123")
    assert host.send()[0] == "+CMGS: 0"
    assert (simulator.air()[1]["sim"], simulator.state()["slots_used"]) == ("8944123", 0)


@pytest.mark.parametrize("network, domain", [
    (2, "CREG"), (3, "CGREG"), (4, "CEREG"), (5, "C5GREG")])
def test_registration(simulator, host, network, domain):
    simulator.set(network=network, registration=6)
    assert host.ask(f"AT+{domain}=1;+{domain}?")[0] == f"+{domain}: 1,6"
    assert host.send()[-1] == "OK"
    simulator.set(registration=8)
    assert host.line() == f"+{domain}: 8"
    assert host.send() == ["+CMS ERROR: 331"]


def test_calls_and_ussd(simulator, host):
    host.ask("AT+CLIP=1")
    simulator.call(PHONE)
    assert [host.line(), host.line()] == ["RING", f'+CLIP: "{PHONE}",145,,,,0']
    host.ask("ATH")
    assert [event["outcome"] for event in simulator.events("call")] == ["rejected"]
    host.ask('AT+CUSD=1,"*100#",15')
    assert host.line() == '+CUSD: 0,"Your balance is 12.34",15'


def test_scripted_bytes_and_answers(simulator, host):
    simulator.emit("\r\nA\r\n", when="before_reply")
    simulator.emit("\r\nB\r\n", when="before_result")
    assert host.ask("AT+CSQ") == ["A", "+CSQ: 20,99", "B", "OK"]
    simulator.answer("AT+CSQ", "+CSQ: 1,2\nOK", count=1)
    assert [host.ask("AT+CSQ")[0] for _ in range(2)] == ["+CSQ: 1,2", "+CSQ: 20,99"]
    assert simulator.at("AT+CMMS=2;+CMMS?") == "+CMMS: 2\nOK"
    assert simulator.state()["recent"][-1] == "AT+CSQ"


def test_a_wrong_speed_gets_no_answer(simulator, host):
    simulator.set(baud=9600)
    host.write("AT+CSQ\r")
    simulator.state()
    modes = termios.tcgetattr(host.fd)
    termios.tcsetattr(host.fd, termios.TCSANOW, modes[:4] + [termios.B9600] * 2 + modes[6:])
    assert host.ask("AT") == ["OK"]


def test_noise_from_a_host_that_never_reads_is_survived(simulator):
    words = ["AT", "+CMGS=18", "+CMGL=4", "+CPMS=", '"SM"', "+CUSD=1,", "+CMGD=", "+CPIN=", "&",
             ",", ";", '"', "=", "?", "1", "\r", "\r", "\rAT", "\x1a", "\x1b", "\0", "\xff",
             "x" * 2000]
    noise = "".join(random.Random(1).choices(words, k=40000))
    with Host(simulator.device) as host:
        host.write(noise + "\x1b\rAT+CMMS=2\r")
        simulator.wait_for_state(lambda state: state["cmms"] == 2)
    simulator.wait_for_state(lambda state: not state["host"])
    with Host(simulator.device) as host:
        assert host.set_up().ask("AT+CSQ" + " " * 2000) == ["ERROR"]


@pytest.mark.parametrize("do, fields, complaint", [
    ("dance", {}, "unknown command 'dance'"),
    ("set", {"send_ms": -1}, "'send_ms' takes a whole number from 0"),
    ("set", {"signal": 5, "sned_ms": 1}, "unknown name 'sned_ms'"),
    ("state", {"modem": 1}, "'modem' takes a whole number from 0 to 0"),
    ("fail", {"stage": "later"}, "one of: pdu prompt"),
    ("receive", {"text": "x", "order": [2]}, "only 1 parts"),
    ("receive_pdu", {}, "'pdu' is missing"),
    ("emit", {"text": "x" * (1 << 20)}, "at most 1048576 bytes"),
    ("plug", {"name": "../x"}, "not a path")])
def test_a_bad_command_is_refused_and_changes_nothing(simulator, do, fields, complaint):
    before = simulator.state()
    with pytest.raises(SimulatorError, match=complaint):
        simulator.control(do, **fields)
    assert simulator.state() == before


def test_words_as_commands_and_the_end_of_input(tmp_path):
    command = [binary(), "simulate", "--folder", tmp_path, "--set", "operator=A B",
               "--quirk", "bare_prompt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            process.stdin.write(b'set pin=0012 maker="C \\"D\\"" hold_reports\n\nstate')
            process.stdin.close()
            device, _, answer = (process.stdout.readline().decode() for _ in range(3))
            [state] = json.loads(answer)["modems"]
            assert [state["settings"][name] for name in ("operator", "pin", "maker")] == [
                "A B", "0012", 'C "D"']
            assert state["quirks"] == ["bare_prompt"]
            with Host(device.strip()) as host:
                assert host.ask("AT")[-1] == "OK"
        finally:
            process.terminate()
    assert process.returncode == 0 and not list(tmp_path.iterdir())


def test_a_bad_start_says_why(tmp_path, capfd):
    with pytest.raises(SimulatorError):
        Simulator(tmp_path, model="acme").start()
    assert "unknown model 'acme'; there are: " + " ".join(MODELS) in capfd.readouterr().err
    (tmp_path / "modem0").write_text("mine")
    assert subprocess.run([binary(), "simulate", "--folder", tmp_path], timeout=60).returncode == 1
    assert (tmp_path / "modem0").read_text() == "mine"
