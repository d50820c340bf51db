"""Cases that broke other gateways for their users. Numbers and texts are invented."""
import json

import pytest

from harness import ROOT
from harness.bank import NO_SAFETY_NET, PHONE
from harness.simulator import ALL, decode_air

pytestmark = pytest.mark.engines("sqlite")

SAMPLES = {sample["id"]: sample for sample in map(
    json.loads, (ROOT / "tests/data/pdus.jsonl").read_text(encoding="utf-8").splitlines())}
HI = "00040C9144770009001000006210100100000002C834"


@pytest.fixture
def gateway(gateway):
    """No poll or time-out comes to the rescue, so what works here works without delay."""
    return gateway.set_modems(**NO_SAFETY_NET)


def deliver(database, recipient=PHONE, text="Hello"):
    return database.wait_status(database.insert(recipient, text), "delivered")


def wait_empty(simulator):
    return simulator.wait_for_state(lambda state: state["slots_used"] == 0 and not state["waiting"])


@pytest.mark.parametrize("quirk", ["bare_prompt", "toolkit_before_reply", "no_ds2", "no_ds1"])
def test_sent_once_reported_and_receiving(gateway, database, simulator, quirk):
    simulator.quirks(quirk)
    gateway.start()
    assert deliver(database)["attempts"] == 1
    simulator.receive("Reply")
    assert [row["body"] for row in database.wait_inbox(1)] == ["Reply"]
    assert simulator.state()["commands"]["+CMGS"] == 1


def test_report_announced_in_the_slot_of_a_message(gateway, database, simulator):
    simulator.quirks("no_ds1", "cdsi_wrong_store", "index_from_0")
    simulator.hold_reports()
    gateway.start()
    row = database.insert(PHONE, "Hello")
    simulator.wait_for_state(lambda state: state["reports_held"]
                             and state["commands"].get("+CMGL", 0) >= 3)
    assert simulator.store(HI, index=0) == 0
    simulator.release_reports()
    database.wait_status(row, "delivered")
    wait_empty(simulator)
    database.wait_inbox(1)
    gateway.stop()
    assert [row["body"] for row in database.inbox()] == ["Hi"]


def test_report_announced_in_a_store_without_room(gateway, database, simulator):
    simulator.set(sr_slots=0)
    simulator.quirks("no_ds1", "stored_reports_lost")
    gateway.start()
    database.wait_status(database.insert(PHONE, "Hello"), "sent")
    simulator.wait_for_events("report")
    simulator.receive("Still here")
    assert database.wait_inbox(1)[0]["body"] == "Still here"
    wait_empty(simulator)
    simulator.wait_for_state(lambda state: state["cpms"] == ["SM"] * 3)
    assert simulator.state()["commands"]["+CMGF"] == 1


def test_report_names_the_recipient_in_international_form(gateway, database, simulator):
    simulator.quirks("report_international")
    gateway.start()
    deliver(database, "07700900034")
    assert simulator.events("report")[0]["recipient"] == "+447700900034"


def test_report_with_an_unreadable_zone(gateway, database, simulator):
    sample = SAMPLES["sr-bad-zone"]
    simulator.set(next_reference=sample["expect"]["mr"], report_status=-1)
    gateway.start()
    row = database.insert(sample["expect"]["recipient"], "Hello")
    database.wait_status(row, "sent")
    simulator.receive_pdu(sample["pdu"])
    database.wait_status(row, "delivered")


def test_two_parts_at_indexes_0_and_1(gateway, database, simulator):
    simulator.quirks("index_from_0")
    simulator.receive("Long " * 40)
    assert simulator.wait_for_state(lambda state: state["slots_used"] == 2)[
        "stores"]["SM"]["indexes"] == [0, 1]
    gateway.start()
    [row] = database.wait_inbox(1)
    assert (row["body"], row["parts"], row["complete"]) == ("Long " * 40, 2, True)
    wait_empty(simulator)


def test_one_part_of_twelve(gateway, database, simulator):
    sample = SAMPLES["cat-12-parts"]
    simulator.store(sample["pdu"])
    gateway.start()
    wait_empty(simulator)
    assert database.inbox() == []
    gateway.stop().set("receiving", join_timeout="1s").start()
    [row] = database.wait_inbox(1)
    assert sample["expect"]["text"] in row["body"] and not row["complete"]


def test_emoji_split_across_two_parts(gateway, database, simulator):
    gateway.start()
    for name in ("split-surrogate-1", "split-surrogate-2"):
        simulator.receive_pdu(SAMPLES[name]["pdu"])
    database.wait_inbox(1)
    simulator.receive("Next")
    assert [row["body"] for row in database.wait_inbox(2)] == [
        SAMPLES["split-surrogate-1"]["joined_text"], "Next"]


def test_device_vanishes_for_a_while_after_a_reset(gateway, database, simulator):
    simulator.set(reset_ms=1500)
    gateway.set_modems(check_interval="50ms", reset_interval="1s").start().wait_modems()
    simulator.lose_network(until="reset")
    gateway.wait_log("m0: it is restarting after a reset")
    deliver(database)
    assert [event["cause"] for event in simulator.events("reset")] == ["command"]


@pytest.mark.slow  # the retry of a catch-all error waits 30 s for a report
def test_one_recipient_always_fails_in_the_end(gateway, database, simulator):
    simulator.fail(38, ALL, recipient=PHONE)
    gateway.set("sending", max_attempts=2).start()
    row = database.wait_status(database.insert(PHONE, "Never"), "failed", timeout=180)
    assert row["attempts"] == len(simulator.events("refused")) == 2


def test_one_recipient_always_fails_and_the_rest_flows(gateway, database, simulator):
    simulator.fail(38, ALL, recipient=PHONE)
    gateway.set("sending", max_attempts=1).start()
    for number in range(4):
        database.insert(PHONE, "Never")
        deliver(database, f"+44770090020{number}")
    row = database.wait_status(1, "failed")
    state = simulator.state()
    assert "38" in row["error_text"]
    assert (state["radio_cycles"], state["resets"], state["commands"]["+CMGF"]) == (0, 0, 1)


def test_escape_pairs_at_the_end_of_a_part(gateway, database, simulator):
    text = "a" * 150 + "[" * 8
    gateway.start()
    assert deliver(database, text=text)["parts"] == 2
    [message] = decode_air(simulator.air())
    assert message.pieces == {1: "a" * 150 + "[", 2: "[" * 7}
