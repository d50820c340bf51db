"""Limits, min_gap and windows, on a node whose wall clock is set while it runs."""
import time

import pytest

from harness.clock import set_clock
from harness.scheduling import TO, send
from harness.stalls import wait_stalls

DAY = 86400


def test_no_step_frees_a_limit(make_site):
    limits = [{"limit_per_hour": 1}, {"limit_per_day": 1}, {"limit_per_month": 1},
              {"min_gap": "30m"}]
    gateway, database, simulator = make_site(len(limits) + 1, "postgres")
    gateway.environment["TZ"] = f"NOON{time.gmtime().tm_hour - 12:+d}"
    for index, limit in enumerate(limits):
        gateway.set(f"modem m{index}", **limit)
    set_clock(gateway, 0)
    gateway.start().wait_modems()
    for index in range(len(limits)):
        send(database, f"+155500000{index}", route=f"m{index}")
        database.insert(f"+155500000{index}", "too many", route=f"m{index}")
    for step in (2 * 3600, 40 * DAY, -4 * DAY, 0):
        set_clock(gateway, step)
        for _ in range(2):
            send(database, route="m4")
            time.sleep(0.25)
        assert [gateway.modem(f"m{n}")["state"] for n in range(3)] == ["limited"] * 3
    assert "too many" not in [part["text"] for part in simulator.air()]


@pytest.mark.engines("postgres")
def test_a_window_is_closed_until_the_clock_is_set(gateway, database):
    set_clock(gateway, 3600 - int(time.time()))
    gateway.set("sending", window="Mon-Sun").start().wait_modems()
    waiting = database.insert(TO, "not at night", created_at=database.now(-60))
    send(database, priority=1)
    wait_stalls(gateway, clock_unset=1)
    set_clock(gateway, 0)
    database.wait_status(waiting, "delivered")
