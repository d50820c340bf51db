"""Limits on spending, and the blocklist."""
import time

import pytest

from harness import wait_until
from harness.backlog import queue
from harness.scheduling import (OTHER, TO, let_go, long_text, outcome, send, set_local_time,
                                start_holding, texts, wait_held)


@pytest.mark.parametrize("span", ["minute", "hour", "day", "month"])
def test_a_sims_limit_counts_parts_shows_in_the_status_and_outlasts_a_crash(make_site, span):
    gateway, database, simulator = make_site()
    set_local_time(gateway, 12)
    gateway.set_modems(**{f"limit_per_{span}": 4})
    database.insert(TO, long_text(3))
    queue(database, 4)
    gateway.start()
    wait_until(lambda: database.counts() == {"delivered": 2, "queued": 3}, database.counts)
    database.insert(OTHER, "urgent", priority=9)
    for _ in range(2):
        modem = gateway.wait_modems(state="limited").modem("m0")
        assert modem["spent"][span] == modem["limits"][span] == 4
        assert f"limit_per_{span}" in gateway.status()["problems"][0]
        assert gateway.status()["healthy"] == (span == "minute")
        gateway.kill().start()

    gateway.set_modems(**{f"limit_per_{span}": 6}).command("reload")
    wait_until(lambda: database.counts() == {"delivered": 4, "queued": 2}, database.counts)
    assert texts(simulator)[3:] == ["message 0", "urgent", "message 1"]


def test_the_limit_belongs_to_the_sim_and_others_take_over(make_site):
    gateway, database, simulator = make_site(2)
    gateway.set_modems(limit_per_hour=3).start().wait_modems()
    queue(database, 10)
    gateway.wait_modems(state="limited")
    assert len(simulator.air(0)) == len(simulator.air(1)) == 3
    wait_until(lambda: database.counts().get("delivered") == 6, database.counts)
    simulator.insert_sim(0, "8944000000000000777")
    simulator.restart(0)
    wait_until(lambda: database.counts() == {"delivered": 9, "queued": 1}, database.counts)


def test_a_days_limit_ends_at_local_midnight(make_site):
    gateway, database, simulator = make_site()
    queue(database, 5)
    midnight = int(time.time()) + 4
    set_local_time(gateway, 23, 59, 56)
    gateway.set_modems(limit_per_day=2).start()
    wait_until(lambda: sum(bool(row["sent_at"]) and row["sent_at"].timestamp() > midnight - 0.05
                           for row in database.rows()) == 2, database.counts)
    gateway.wait_modems(state="limited")
    assert len(simulator.air()) <= 4


def test_a_message_is_not_begun_unless_the_limit_lets_it_end(make_site):
    gateway, database, simulator = make_site()
    set_local_time(gateway, 12)
    gateway.set_modems(limit_per_day=3).start()
    assert outcome(database, database.insert(TO, long_text(4)), "failed") == "too_long"
    send(database)
    database.insert_many([(TO, long_text(3)), (OTHER, "behind it")])
    gateway.wait_modems(state="limited")
    send(database, body="urgent", priority=1)
    assert texts(simulator) == ["hello", "urgent"]


def test_the_gap_holds_between_parts_and_across_a_restart(make_site):
    gateway, database, simulator = make_site()
    gateway.set_modems(min_gap="200ms").start()
    send(database, body=long_text(3))
    gateway.stop().set_modems(min_gap="2s").start()
    send(database)
    air = simulator.air()
    gaps = [(after["pdu_us"] - before["sent_us"]) / 1000 for before, after in zip(air, air[1:])]
    assert min(gaps) >= 200 and gaps[2] >= 1995


def test_a_recipients_limit_covers_all_spellings_and_outlasts_a_restart(make_site):
    gateway, database, simulator = make_site(2)
    gateway.set("sending", recipient_limit=3).start().wait_modems()
    simulator.fail(42, modem=0)
    send(database, "+447700900001", long_text(2), route="m0")
    gateway.restart()
    assert outcome(database, database.insert("07700900001", long_text(2)),
                   "failed") == "recipient_limit"
    send(database, "0044 7700 900001")
    assert outcome(database, database.insert("+447700900001", "more", priority=1),
                   "failed") == "recipient_limit"
    send(database, OTHER)
    gateway.set("sending", recipient_period="1ms").command("reload")
    send(database, "+447700900001")
    assert len(simulator.air()) == 5


def test_a_message_that_never_left_costs_its_recipient_nothing(make_site):
    gateway, database, simulator = make_site()
    gateway.set("sending", recipient_limit=1).start().wait_modems()
    simulator.fail("silence", stage="prompt", then="unplug")
    id = database.insert(TO, "once")
    gateway.wait_modems(state="absent")
    database.wait_status(id, "queued")
    simulator.plug()
    assert outcome(database, id, "delivered", "failed") is None


def block(database, number):
    database.execute("INSERT INTO sms_blocklist (number) VALUES (?)", number)


def test_the_blocklist_is_honoured_however_either_side_is_spelled(make_site, engine):
    gateway, database, simulator = make_site(1, engine)
    gateway.start()
    spellings = ("+4477009000{}", "077009 000{}", "00447700-9000{}", "4477009000{}",
                 "＋４４ (0)77009000{}")
    block(database, "not a number")
    for n, listed in enumerate(spellings, 10):
        block(database, listed.format(n))
        database.insert_many([(typed.format(n), "no") for typed in spellings], priority=n % 2)
    database.wait_all("failed")
    assert {row["error_code"] for row in database.rows()} == {"blocked"}
    send(database, "+337700900010")
    database.execute("UPDATE sms_blocklist SET number = ? WHERE number = '+447700900010'", TO)
    assert outcome(database, database.insert(TO, "no"), "failed") == "blocked"
    send(database, "+447700900010")
    assert texts(simulator) == ["hello"] * 2


def test_the_blocklist_knows_short_national_numbers(make_site):
    gateway, database, _ = make_site()
    gateway.set("sending", country_code=298).start()
    spellings = ("+298 2112{}", "2112{}", "002982112{}", "02112{}")
    for n, listed in enumerate(spellings, 10):
        block(database, listed.format(n))
        database.insert_many((typed.format(n), "no") for typed in spellings)
    database.wait_all("failed", "delivered")
    assert {row["error_code"] for row in database.rows()} == {"blocked"}
    send(database, "+299211211")


def test_rows_that_are_held_already_are_blocked_too(make_site, engine):
    gateway, database, simulator = make_site(1, engine)
    gateway.set("receiving", opt_out_keywords=["STOP", "退订"])
    start_holding(gateway, database)
    replies = {"+447700900001": "Stop!", "+447700900002": " ＳＴＯＰ。", "+8613800138000": "退订",
               "+447700900003": "stop by later"}
    ids = [database.insert(number, number) for number in ("+15555550177", *replies)]
    wait_held(gateway, 5)
    block(database, "(555) 555-0177")
    for sender, text in [*replies.items(), ("+447700900001", "STOP"), ("Bank", "STOP")]:
        simulator.receive(text, sender)
    assert [outcome(database, id, "failed") for id in ids[:-1]] == ["blocked"] * 4
    database.wait_inbox(6)
    let_go(gateway)
    database.wait_status(ids[-1], "delivered")
    assert texts(simulator) == ["first", "+447700900003"]
    assert database.value("SELECT COUNT(*) FROM sms_blocklist WHERE reason = 'opted out'") == 3


def test_without_keywords_nobody_opts_out(make_site):
    gateway, database, simulator = make_site()
    gateway.start()
    simulator.receive("STOP", TO)
    database.wait_inbox(1)
    send(database)
