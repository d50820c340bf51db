"""Priority, the order of a recipient's messages, and the parts of a long one."""
import time

import pytest

from harness import wait_until
from harness.backlog import assert_sent_once, queue
from harness.scheduling import (OTHER, TO, let_go, long_text, send, start_holding, texts,
                                wait_held)
from harness.simulator import decode_air


def parts_ahead_of_an_urgent_row(database, simulator, body):
    """How many others the modem was given between its commit and its own turn."""
    database.insert(OTHER, body, priority=1)
    committed = time.monotonic() * 1e6
    wait_until(lambda: body in texts(simulator), body)
    return sum(part["pdu_us"] > committed
               for part in simulator.air()[:texts(simulator).index(body)])


@pytest.mark.parametrize("backlog", [3000, pytest.param(200_000, marks=pytest.mark.slow)])
def test_an_urgent_row_passes_a_backlog_and_a_full_look_ahead(make_site, engine, backlog):
    gateway, database, simulator = make_site(1, engine, send_ms=600)
    queue(database, backlog)
    rows = backlog // 10
    gateway.set("sending", look_ahead="20h", look_ahead_rows=rows)
    gateway.set("service", node_timeout="1d").start()
    gateway.wait_status(lambda status: status["databases"][0]["held"] > rows * 0.85)
    ahead = [parts_ahead_of_an_urgent_row(database, simulator, f"code {n}") for n in range(3)]
    assert sorted(ahead)[1] <= 1  # the median, since the machine may stall for a part's time
    bulk = [text for text in texts(simulator) if text.startswith("message")]
    assert bulk == [f"message {n}" for n in range(len(bulk))]


def test_an_urgent_row_goes_between_the_parts_of_a_long_message(make_site):
    gateway, database, simulator = make_site(send_ms=300)
    gateway.start()
    database.insert(TO, long_text(20))
    simulator.wait_for_air(1)
    database.insert(OTHER, "bulk")
    database.insert(TO, long_text(2, "u"), priority=1)
    wait_until(lambda: any(text.startswith("u") for text in texts(simulator)))
    simulator.set(send_ms=0)
    database.wait_all("delivered")
    long, urgent, bulk = decode_air(simulator.air())
    assert (long.text, urgent.text, bulk.text) == (long_text(20), long_text(2, "u"), "bulk")
    assert urgent.parts[-1]["us"] < long.parts[-1]["us"] < bulk.parts[0]["us"]


def test_rows_go_by_priority_and_then_by_id(make_site, engine):
    gateway, database, simulator = make_site(1, engine)
    start_holding(gateway, database)
    priorities = [0, -5, 7, 0, 2**31 - 1, 7, 0, 1 - 2**31, 0]
    for n, priority in enumerate(priorities):
        database.insert(f"+1555000{n:04}", str(n), priority=priority,
                        send_at=database.now(-n) if n % 2 else None)
    wait_held(gateway, len(priorities))
    let_go(gateway)
    database.wait_all("delivered")
    assert texts(simulator) == ["first", *"425036817"]


def test_a_recipients_messages_keep_their_order_through_retries_and_spellings(make_site):
    gateway, database, simulator = make_site(4, send_ms=2)
    gateway.start().wait_modems()
    for modem in range(4):
        simulator.fail(42, skip=3 + 4 * modem, modem=modem)
    spellings = ("+44 7700 90000{}", "0770090000{}", "0044770090000{}")
    database.insert_many((spellings[n % 3].format(n % 5), f"{n % 5} {n}") for n in range(150))
    assert_sent_once(database, simulator)
    assert simulator.events("refused")
    for recipient in range(5):
        assert [text for text in texts(simulator) if text[0] == str(recipient)] == [
            f"{recipient} {n}" for n in range(recipient, 150, 5)]


def test_a_recipient_who_is_held_up_does_not_hold_up_the_others(make_site):
    gateway, database, simulator = make_site()
    gateway.set("sending", look_ahead="15m").set("service", node_timeout="1h")
    simulator.fail(500, count=-1, recipient=TO)
    database.insert_many((TO, f"stuck {n}") for n in range(1000))
    other = database.insert(OTHER, "free")
    gateway.start()
    database.wait_status(other, "delivered", timeout=25)
    assert texts(simulator) == ["free"]


def test_a_recipient_keeps_its_sim_while_that_is_free(make_site):
    gateway, database, _ = make_site(4)
    gateway.start().wait_modems()
    recipients = [f"+1555000{n:04}" for n in range(5)]
    modems = [send(database, recipient)["modem"] for recipient in recipients]
    assert len(set(modems)) > 1
    again = [send(database, recipient)["modem"] for recipient in recipients * 2]
    assert sum(a == b for a, b in zip(again, modems * 2)) >= 8  # it is only a preference


def test_all_parts_of_a_message_use_one_sim(make_site):
    gateway, database, simulator = make_site(4, send_ms=1)
    gateway.start().wait_modems()
    bodies = [f"{n} {long_text(2 + n % 4)}" for n in range(40)]
    database.insert_many((f"+1555000{n % 9:04}", body) for n, body in enumerate(bodies))
    database.wait_all("delivered")
    assert sorted(message.text for message in decode_air(simulator.air())) == sorted(bodies)


def strand_a_message(gateway, database, simulator):
    """Its first part leaves through m0, whose SIM is then taken out. Returns id and ICCID."""
    gateway.set_modems(check_interval="200ms").start().wait_modems()
    gateway.command("pause", "m1")
    simulator.fail(42, count=-1, skip=1, modem=0)
    id = database.insert(TO, long_text(3))
    simulator.wait_for_events("refused")
    simulator.remove_sim(0)
    simulator.mend()
    gateway.wait_status(lambda status: status["modems"][0]["state"] != "ready")
    gateway.command("resume", "m1")
    return id, simulator.air()[0]["sim"]


def test_the_rest_of_a_message_waits_for_its_sim_and_follows_it_to_another_modem(make_site):
    gateway, database, simulator = make_site(2)
    id, iccid = strand_a_message(gateway, database, simulator)
    assert send(database, OTHER)["modem"] == "m1"
    assert database.row(id)["status"] == "sending"
    simulator.insert_sim(1, iccid)
    simulator.restart(1)
    database.wait_status(id, "sent", "delivered")
    assert [message.text for message in decode_air(simulator.air())] == [long_text(3), "hello"]


def test_a_message_whose_sim_is_gone_expires_and_says_how_far_it_came(make_site):
    gateway, database, simulator = make_site(2)
    id, _ = strand_a_message(gateway.set("sending", max_age="5s"), database, simulator)
    assert "after 1 part(s) had left" in database.wait_status(id, "expired")["error_text"]
    assert len(simulator.air()) == 1


def test_where_a_duplicate_beats_silence_it_starts_over_on_another_sim(make_site):
    gateway, database, simulator = make_site(2)
    id, _ = strand_a_message(gateway.set("sending", on_doubt="resend"), database, simulator)
    assert database.wait_status(id, "delivered")["modem"] == "m1"
    torn, whole = decode_air(simulator.air())
    assert (len(torn.parts), whole.text) == (1, long_text(3))


def test_a_national_language_is_used_where_it_saves_parts(make_site):
    gateway, database, simulator = make_site()
    body = "Şifreniz değişti, ığüşöç. " * 5
    gateway.start()
    assert send(database, body=body)["parts"] == 2
    gateway.set("sending", language="turkish").command("reload")
    assert send(database, body=body)["parts"] == 1
    assert send(database, body="plain")["parts"] == 1
    *_, turkish, plain = simulator.air()
    assert (turkish["text"], plain["text"]) == (body, "plain")
    has_header = [bytes.fromhex(part["pdu"])[1] & 0x40 for part in (turkish, plain)]
    assert has_header == [0x40, 0]
