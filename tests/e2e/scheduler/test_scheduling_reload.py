"""Pausing, and changing the configuration while messages go."""
import itertools
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_until
from harness.backlog import assert_sent_once, queue
from harness.scheduling import (OTHER, TO, let_go, long_text, outcome, send, start_holding, texts,
                                wait_held)
from harness.simulator import decode_air


def test_a_pause_ends_the_message_gives_rows_back_and_outlasts_a_restart(make_site):
    gateway, database, simulator = make_site(send_ms=300)
    long = database.insert(TO, long_text(20))
    queue(database, 20)
    gateway.start()
    simulator.wait_for_air(1)
    gateway.command("pause")
    simulator.set(send_ms=0)
    database.wait_status(long, "delivered")
    database.insert(OTHER, "urgent", priority=9)
    wait_until(lambda: database.counts() == {"delivered": 1, "queued": 21}, database.counts)
    gateway.restart().wait_modems(state="paused")
    simulator.receive("still heard")
    database.wait_inbox(1)
    assert gateway.status()["paused"] and len(simulator.air()) == 20
    gateway.command("resume")
    database.wait_all("delivered")
    assert texts(simulator)[20:] == ["urgent", *(f"message {n}" for n in range(20))]


def test_a_paused_modems_work_goes_to_the_others_also_after_it_is_reopened(make_site):
    gateway, database, simulator = make_site(2)
    gateway.start().wait_modems().command("pause", "M0")
    gateway.set("modem m0", keep_link=False).command("reload")
    gateway.wait_modems("m0", state="paused")
    own = database.insert(TO, "own", route="m0")
    queue(database, 20)
    wait_until(lambda: database.counts() == {"delivered": 20, "queued": 1}, database.counts)
    assert not simulator.air(0)
    gateway.command("resume", "m0")
    database.wait_status(own, "delivered")


def test_tighter_rules_reach_rows_that_are_held_already(make_site):
    gateway, database, simulator = make_site()
    start_holding(gateway, database)
    abroad, long = database.insert("+447700900001", "abroad"), database.insert(TO, long_text(3))
    fine = database.insert(TO, "fine")
    wait_held(gateway, 3)
    let_go(gateway.set("sending", allowed_prefixes="+1").set_modems(limit_per_month=2))
    assert outcome(database, abroad, "failed", "delivered") == "not_allowed"
    assert outcome(database, long, "failed") == "too_long"
    database.wait_status(fine, "delivered")
    assert texts(simulator) == ["first", "fine"]


def changes(gateway, simulator, second):
    """One change of each kind. Yields after each."""
    yield gateway.set("sending", max_attempts=7, language="turkish", look_ahead_rows=50)
    yield gateway.set("group g", modems=["m0", "m1"], prefixes="+1555000000")
    yield gateway.set("modem m1", reserved=True, limit_per_day=10**6, min_gap="1ms")
    yield gateway.set("modem m0", keep_link=False)
    yield gateway.set("database main", poll_interval="20ms")
    yield gateway.set("database second", url=second.url).set_modems(inbox="main")
    yield gateway.remove("modem m2")
    yield gateway.set("modem renamed", device=simulator.devices[2], inbox="main")
    yield gateway.remove("group g").set("modem m1", reserved=None)
    yield gateway.set_modems(command_timeout="11s")
    yield gateway.remove("database second").set("service", log_level="warning")


@pytest.mark.engines("postgres", *(pytest.param(engine, marks=pytest.mark.slow)
                                   for engine in ("sqlite", "mysql")))
def test_reloads_under_load_lose_and_repeat_nothing(make_site, make_database, engine):
    gateway, database, simulator = make_site(3, engine, send_ms=3)
    gateway.set("sending", recipient_limit=10**6).start().wait_modems()
    numbers, done = itertools.count(), threading.Event()

    def watch():
        while not done.wait(0.05):
            assert gateway.status()

    def add_load(step):
        database.insert_many((f"+1555000{n % 20:04}", f"{n} {long_text(1 + n % 3)}")
                             for n in itertools.islice(numbers, 30))
        simulator.receive(f"reply {step}")
        simulator.wait_for_air(len(simulator.air()) + 3)

    with ThreadPoolExecutor(1) as thread:
        watching = thread.submit(watch)
        try:
            for step, _ in enumerate(changes(gateway, simulator, make_database("sqlite"))):
                add_load(step)
                gateway.command("reload")
                gateway.command("pause" if step % 2 else "resume", "m0")
        finally:
            done.set()
        watching.result()
    database.wait_all("sent", "delivered")
    bodies = [row["body"] for row in database.rows()]
    sent = [message.text for message in decode_air(simulator.air())]
    assert sorted(sent) == sorted(bodies)
    by_recipient = sorted((int(text.split()[0]) for text in sent), key=lambda n: n % 20)
    assert by_recipient == sorted(range(len(bodies)), key=lambda n: n % 20)
    assert len(database.wait_inbox(step + 1)) == step + 1


def test_a_bad_file_is_refused_and_disturbs_nothing(make_site):
    gateway, database, simulator = make_site(send_ms=3)
    queue(database, 80)
    gateway.start().wait_modems()
    setups = simulator.state()["commands"]["+CMGF"]
    gateway.set("sending", max_parts=1).set("group g", modems="nobody").signal(signal.SIGHUP)
    gateway.wait_log("the old configuration stays: .*nobody")
    assert_sent_once(database, simulator)
    send(database, body=long_text(2))
    gateway.remove("group g").set("service", state_dir=gateway.folder / "other")
    gateway.signal(signal.SIGHUP)
    gateway.wait_log("state_dir needs a restart; the rest was applied")
    gateway.set("service", state_dir=gateway.state_dir)
    assert outcome(database, database.insert(TO, long_text(2)), "failed") == "too_long"
    assert simulator.state()["commands"]["+CMGF"] == setups
