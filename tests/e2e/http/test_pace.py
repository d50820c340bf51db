"""The overview's pace and time to drain, against what the modems really do."""
import time

from harness import wait_until
from harness.api import api_of
from harness.scheduling import send


def queue_many(database, count):
    database.insert_many((f"+1555000{n:04}", "campaign") for n in range(count))


def wait_estimate(api):
    return wait_until(lambda: (queue := api.get("overview")["queue"])["waiting"]
                      and queue["drain_seconds"] and queue)


def test_one_message_is_one_a_minute(make_site):
    gateway, database, _ = make_site()
    api = api_of(gateway)
    send(database)
    assert wait_until(lambda: api.get("overview")["parts_per_minute"]) == 1


def test_a_limit_sets_the_time_and_a_pause_has_none(make_site):
    gateway, database, simulator = make_site()
    api = api_of(gateway.set_modems(limit_per_minute=10))
    queue_many(database, 90)
    simulator.wait_for_air(10)
    wait_until(lambda: api.get("overview")["queue"]["waiting"] == 80)
    assert 7 * 60 <= wait_estimate(api)["drain_seconds"] <= 8 * 60
    wait_until(lambda: api.get("overview")["parts_per_minute"] == 10)
    assert api.get("status")["verdict"]["state"] == "sending"
    api.post("pause")
    assert api.get("overview")["queue"]["drain_seconds"] is None


def test_a_burst_is_timed_by_its_own_pace(make_site):
    gateway, database, simulator = make_site()
    api = api_of(gateway)
    send(database)
    time.sleep(6)  # this silence must not count
    simulator.set(send_ms=100)
    queue_many(database, 1000)
    simulator.wait_for_air(45)
    queue = wait_estimate(api)
    air = simulator.air()[1:]
    seconds_each = (air[-1]["us"] - air[0]["us"]) / 1e6 / (len(air) - 1)
    assert 0.6 < queue["drain_seconds"] / (queue["waiting"] * seconds_each) < 1.6
