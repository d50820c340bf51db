"""Modems that fail, vanish, hang or babble."""
import fcntl
import os
import random
import re
import signal
import subprocess
import sys

import pytest

from harness import spawn, wait_until
from harness.bank import PHONE, Bank, Behaviour
from harness.simulator import decode_air

pytestmark = pytest.mark.engines("sqlite")

QUICK = {"check_interval": "100ms", "command_timeout": "1s"}


@pytest.fixture
def make_bank(make_simulator, make_gateway, sqlite):
    return lambda behaviours, **options: Bank(make_simulator, make_gateway, sqlite, behaviours,
                                              **options)


def wait_reason(gateway, name, state, words):
    gateway.wait_status(lambda status: any(
        (modem["name"], modem["state"]) == (name, state) and words in modem["reason"]
        for modem in status["modems"]), f"{name} to be {state}, saying '{words}'")


def test_each_state_has_a_reason(make_bank):
    cases = {
        "unplugged": (Behaviour(), "absent", "is the modem plugged in?"),
        "hung": (Behaviour(config=QUICK), "silent", "check the modem's power"),
        "no_sim": (Behaviour(), "sim_trouble", "no SIM"),
        "no_pin": (Behaviour(settings={"pin": "4321"}), "sim_trouble", "SIM wants its PIN"),
        "blocked": (Behaviour("", {"pin": "4321", "pin_tries": 0}, {"pin": "4321"}),
                    "sim_trouble", "PUK"),
        "searching": (Behaviour(settings={"registration": 2}), "unregistered", "searching"),
        "denied": (Behaviour(settings={"registration": 3}), "unregistered", "denies"),
        "emergency": (Behaviour(settings={"registration": 8}), "unregistered", "emergency"),
        "no_pdu_mode": (Behaviour(answers={"AT+CMGF": "ERROR"}), "starting", "PDU mode"),
    }
    bank = make_bank({name: case[0] for name, case in cases.items()})
    bank.sim.unplug(bank.index["unplugged"])
    bank.sim.hang(bank.index["hung"])
    bank.sim.remove_sim(bank.index["no_sim"])
    bank.start()
    for name, (_, state, words) in cases.items():
        wait_reason(bank.gateway, name, state, words)
    assert bank.sim.events("pin") == []


def test_modems_recover_unattended(make_bank):
    faults = {
        "unplugged": lambda sim, n: (sim.unplug(n), sim.plug(n)),
        "restarts_with_a_banner": lambda sim, n: (sim.set(n, banner="RDY"), sim.restart(n)),
        "restarts_unseen": lambda sim, n: sim.restart(n),
        "loses_its_routing": lambda sim, n: sim.at("AT+CNMI=0,0,0,0,0", n),
        "falls_to_text_mode": lambda sim, n: sim.at("AT+CMGF=1", n),
        "hangs_for_a_while": lambda sim, n: sim.hang(n, for_ms=1500),
        "stops_reading_for_a_while": lambda sim, n: sim.hang(n, for_ms=1500, reading=False),
        "hangs_until_reset": lambda sim, n: sim.hang(n, until="reset"),
        "no_network_until_radio_cycle": lambda sim, n: sim.lose_network("radio", n),
        "no_network_until_reset": lambda sim, n: sim.lose_network("reset", n),
        "sim_is_swapped": lambda sim, n: (sim.remove_sim(n),
                                          sim.insert_sim(n, "8944000000000000777")),
    }
    bank = make_bank(dict.fromkeys(faults, Behaviour(config=QUICK)), reset_ms=100).start()
    bank.wait_field("state", "ready")
    for name, fault in faults.items():
        fault(bank.sim, bank.index[name])
    bank.wait_field("iccid", {"sim_is_swapped": "8944000000000000777"})
    bank.sim.wait_for_state(lambda state: state["cnmi"][3], bank.index["loses_its_routing"])
    bank.sim.wait_for_state(lambda state: state["radio_cycles"],
                            bank.index["no_network_until_radio_cycle"])
    bank.receive("After")
    bank.wait_each(bank.inboxes, {name: [f"After {name}"] for name in faults})
    bank.send()
    assert {name: bank.air(name) for name in faults} == dict.fromkeys(faults, ["Hello"])
    reset = [event["modem"] for event in bank.sim.events("reset") if event["cause"] == "command"]
    assert sorted(reset) == [bank.index["hangs_until_reset"], bank.index["no_network_until_reset"]]


def test_what_a_failed_part_comes_to(make_bank):
    """Each is (how it fails, the row's status, parts on the air)."""
    cases = {
        "error_for_a_prompt": (dict(error=500, stage="prompt"), "delivered", 1),
        "no_prompt": (dict(error="silence", stage="prompt"), "delivered", 1),
        "congestion": (dict(error=42), "delivered", 1),
        "no_such_number": (dict(error=1), "failed", 0),
        "error_although_it_left": (dict(error=500, on_air=True), "delivered", 1),
        "bare_error_although_it_left": (dict(error="ERROR", on_air=True), "delivered", 1),
        "network_timeout": (dict(error=332), "unknown", 0),
        "network_timeout_in_words": (dict(error="+CMS ERROR: network timeout"), "unknown", 0),
        "duplicate": (dict(error=197), "unknown", 0),
        "silence": (dict(error="silence"), "unknown", 0),
        "silence_although_it_left": (dict(error="silence", on_air=True), "delivered", 1),
        "late_answer": (dict(error="none", delay_ms=1500), "delivered", 1),
        "unplugged": (dict(error="silence", then="unplug"), "unknown", 0),
        "restarted": (dict(error="silence", then="restart"), "unknown", 0),
        "wavecom_512": (dict(error=512), "delivered", 1),
    }
    config = {"command_timeout": "1s", "send_timeout": "1s"}
    bank = make_bank({name: Behaviour(config=config) for name in cases})
    bank.sim.set(bank.index["wavecom_512"], maker="WAVECOM MODEM")
    bank.start().send("Shows the SIM's counter")
    for name, (failure, status, _) in cases.items():
        bank.sim.fail(modem=bank.index[name], **failure)
        bank.behaviours[name].status = status
    bank.send()
    assert {name: bank.air(name).count("Hello") for name in cases} == {
        name: case[2] for name, case in cases.items()}


def test_a_duplicate_is_not_resent_even_on_request(gateway, database, simulator):
    simulator.fail(197)
    gateway.set("sending", on_doubt="resend").start()
    first = database.insert(PHONE, "Held by the centre")
    database.wait_status(database.insert(PHONE, "Next"), "delivered")
    database.wait_status(first, "unknown")
    assert [part["text"] for part in simulator.air()] == ["Next"]


def test_a_pdu_left_half_written_is_never_completed(gateway, database, simulator):
    port = os.open(simulator.device, os.O_RDWR | os.O_NOCTTY)
    os.write(port, b"AT+CMGF=0\rAT+CMGS=15\r")
    simulator.wait_for_state(lambda state: state["at_prompt"])
    os.write(port, b"0001000C91447700090010000002E834")
    os.close(port)
    gateway.start()
    database.wait_status(database.insert(PHONE, "Ours"), "delivered")
    assert [message.text for message in decode_air(simulator.air())] == ["Ours"]


@pytest.mark.parametrize("tcp", [False, True], ids=["pty", "tcp"])
def test_an_unplugged_modems_work_goes_to_the_other_until_it_returns(
        make_simulator, make_gateway, database, tcp):
    sim = make_simulator(modems=2, tcp=tcp)
    gateway = make_gateway(database, sim.devices).start().wait_modems()
    sim.unplug(0)
    gateway.wait_modems("m0", state="absent")
    bound = database.insert("+447700900999", "For m0", route="m0")
    for number in range(5):
        row = database.wait_status(database.insert(f"+44770090000{number}", "Any"), "delivered")
        assert row["modem"] == "m1"
    sim.plug(0)
    assert database.wait_status(bound, "delivered")["modem"] == "m0"


def test_modems_are_found_by_imei_wherever_they_appear(make_simulator, make_gateway, database):
    sim = make_simulator(modems=6, reset_ms=100, quirks=["renamed_after_reset"])
    sim.hang(5)
    gateway = make_gateway(database, {"fixed": sim.devices[4]})
    for modem in range(4):
        gateway.set(f"modem m{modem}", imei=sim.state(modem)["settings"]["imei"],
                    search=sim.folder / "modem*")

    def each_sends_through_its_own():
        for modem in range(4):
            database.wait_status(database.insert(PHONE, str(modem), route=f"m{modem}"), "delivered")
        assert [(part["modem"], part["text"]) for part in sim.air()[-4:]] == [
            (modem, str(modem)) for modem in range(4)]

    gateway.start().wait_modems()
    each_sends_through_its_own()
    asked = [sim.state(modem)["commands"]["+CGSN"] for modem in (2, 3, 4)]
    sim.unplug(0)
    sim.unplug(1)
    wait_reason(gateway, "m0", "absent", "no port has the modem")
    gateway.wait_modems("m1", state="absent")
    sim.plug(0, name="modem1")
    sim.plug(1, name="modem0")
    each_sends_through_its_own()
    assert [sim.state(modem)["commands"]["+CGSN"] for modem in (2, 3, 4)] == asked
    gateway.command("reset", "m2")
    gateway.wait_status(lambda status: any(modem["device"].endswith("modem2-1")
                                           for modem in status["modems"]))
    each_sends_through_its_own()


def test_a_wrong_pin_is_tried_once_across_restarts(gateway, database, simulator):
    simulator.set(pin="4321")
    gateway.set("service", log_level="debug").set_modems(pin="97531864").start()
    for stop in (gateway.kill, gateway.stop):
        wait_reason(gateway, "m0", "sim_trouble", "refused its PIN")
        stop().start()
    wait_reason(gateway, "m0", "sim_trouble", "refused its PIN")
    gateway.stop().command("check", expect=1)
    assert [event["accepted"] for event in simulator.events("pin")] == [False]
    gateway.set_modems(pin="4321").start()
    database.wait_status(database.insert(PHONE, "Unlocked"), "delivered")
    assert "AT+CPIN=***" in gateway.log() and "97531864" not in gateway.log()


def test_a_pin_try_outlives_a_kill_in_the_middle(gateway, simulator):
    simulator.set(pin="4321", log_commands=True)
    simulator.answer("AT+CPIN=", "", count=1)
    gateway.set_modems(pin="1111").start()

    def tries():
        return [event for event in simulator.events("command") if "CPIN=" in event["line"]]

    wait_until(tries)
    gateway.kill().start()
    wait_reason(gateway, "m0", "sim_trouble", "will not be tried again")
    assert len(tries()) == 1


def test_a_held_port_names_its_holder(gateway, simulator, cleanup, tmp_path):
    (tmp_path / "ModemManager").symlink_to(os.path.realpath(sys.executable))
    port = os.open(simulator.device, os.O_RDWR | os.O_NOCTTY)
    holder = spawn([tmp_path / "ModemManager", "-c",
                    "import fcntl, time; fcntl.flock(0, fcntl.LOCK_EX); print(flush=True); "
                    "time.sleep(600)"], stdin=port, stdout=subprocess.PIPE)
    cleanup.enter_context(holder)
    cleanup.callback(holder.kill)
    os.close(port)
    holder.stdout.readline()
    wait_reason(gateway.start(), "m0", "absent", "port is held by ModemManager")
    assert simulator.state()["commands"] == {}
    holder.send_signal(signal.SIGTERM)
    gateway.wait_modems()
    with open(os.open(simulator.device, os.O_RDONLY | os.O_NOCTTY)) as ours:
        with pytest.raises(BlockingIOError):
            fcntl.flock(ours, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_calls_are_rejected_and_logged(make_bank):
    bank = make_bank({"plain": Behaviour(), "no_chup": Behaviour(answers={"AT+CHUP": "ERROR"})})
    bank.start().wait_field("state", "ready")
    for name, modem in bank.index.items():
        bank.sim.call("+15555550177", modem)
        bank.gateway.wait_log(rf"modem {name} rejected a call from \+15555550177")
    assert [event["outcome"] for event in bank.sim.wait_for_events("call", 2)] == ["rejected"] * 2


def test_ussd_failures_are_told(gateway, database, simulator):
    gateway.set_modems(command_timeout="500ms").start().wait_modems()
    refusal = gateway.command("ussd", "m0", '*1#";+CFUN=0', expect=1).stderr
    assert "such as *100#" in refusal and simulator.events("ussd") == []
    simulator.set(ussd_reply="")
    assert "no USSD reply" in gateway.command("ussd", "m0", "*100#", expect=1).stderr
    database.wait_status(database.insert(PHONE, "Still works"), "delivered")


def test_unannounced_messages_and_reports_are_polled_for(make_simulator, make_gateway, database):
    sim = make_simulator(quirks=["notices_lost"])
    gateway = make_gateway(database, sim.devices).set_modems(check_interval="200ms").start()
    sim.wait_for_state(lambda state: state["commands"].get("+CMGL", 0) > 3)  # each store once
    sim.receive("Unannounced")
    assert database.wait_inbox(1)[0]["body"] == "Unannounced"
    gateway.wait_log("does not announce its messages")
    sim.wait_for_state(lambda state: state["cnmi"][3] == 2)
    database.wait_status(database.insert(PHONE, "Hello"), "delivered")


def test_all_stores_are_emptied_at_the_start(gateway, database, simulator):
    head = "00040C91447700090010000062101001000000"
    simulator.store(head + "0141", store="SM")
    simulator.store(head + "0142", store="ME", status=1)
    simulator.store("00062A0C91447700090021523041409544005230414095440000", store="SR")
    gateway.start()
    assert sorted(row["body"] for row in database.wait_inbox(2)) == ["A", "B"]
    simulator.wait_for_state(lambda state: state["slots_used"] == 0 and state["cpms"][0] == "SM")
    for kind in (0, 1, 2):
        simulator.receive(f"Class {kind}", **{"class": kind})
    database.wait_inbox(5)


def test_a_send_broken_by_an_arrival_is_repeated(make_simulator, make_gateway, database):
    sim = make_simulator(quirks=["arrival_breaks_send"], send_ms=1000, maker="WAVECOM MODEM")
    make_gateway(database, sim.devices).start()
    row = database.insert(PHONE, "Outgoing")
    sim.wait_for_state(lambda state: state["sending"])
    sim.receive("Incoming")
    sim.set(send_ms=0)
    database.wait_status(row, "delivered")
    assert (len(sim.air()), len(database.wait_inbox(1))) == (1, 1)


def resident_kb(gateway):
    with open(f"/proc/{gateway.process.pid}/status") as status:
        return int(re.search(r"VmRSS:\s*(\d+)", status.read())[1])


def test_floods_of_garbage_cost_no_memory_and_no_message(gateway, database, simulator):
    noise = random.Random(4)
    floods = [noise.randbytes(50_000), b"A" * 50_000, b"\0" * 50_000, b"\r\n" * 25_000,
              b'+CUSD: 0,"' + b"x\r\n" * 16_000, b"+CMGL: 1,0,,9\r\n" * 3000, b"> " * 25_000,
              b'+CMTI: "XX",99999999999\r\n' * 2000, b"RING\r\n" * 8000, b"^RSSI:9\r\n" * 5000]
    gateway.environment["ASAN_OPTIONS"] = (  # freed memory would count as used
        os.environ.get("ASAN_OPTIONS", "") +
        ":quarantine_size_mb=0:thread_local_quarantine_size_kb=0")
    gateway.start()
    database.wait_status(database.insert(PHONE, "Before"), "delivered")
    before = resident_kb(gateway)
    for number, flood in enumerate(floods):
        simulator.emit(flood, times=15, when="after_pdu" if number % 2 else "before_reply")
        database.wait_status(database.insert(PHONE, f"Flood {number}"), "delivered")
        simulator.receive(f"Flood {number}")
        database.wait_inbox(number + 1)
    assert resident_kb(gateway) - before < 5000  # 7 MB went by
    assert len(simulator.air()) == len(floods) + 1 and len(database.inbox()) == len(floods)


def test_chatter_does_not_extend_a_wait(make_simulator, make_gateway, database):
    sim = make_simulator(quirks=["chatter", "chatter_unstoppable"], quirk_ms=5)
    sim.go_silent(on_air=False)
    make_gateway(database, sim.devices).set_modems(send_timeout="300ms").start()
    database.wait_status(database.insert(PHONE, "Hello"), "unknown")


def test_the_debug_log_shows_the_dialogue_without_content(make_simulator, make_gateway, database):
    sim = make_simulator(quirks=["stubborn_echo"], ussd_reply="Secret balance")
    gateway = make_gateway(database, sim.devices).set("service", log_level="debug").start()
    database.wait_status(database.insert(PHONE, "Secret code"), "delivered")
    [incoming] = sim.receive("Secret reply")
    database.wait_inbox(1)
    gateway.command("ussd", "m0", "*123*987654#")
    log = gateway.stop().log()
    assert "m0 -> AT+CMGS=" in log and "m0 <- +CMGS: 0" in log
    for secret in ("Secret", "987654#", incoming[-16:], sim.air()[0]["pdu"][-16:]):
        assert secret not in log
