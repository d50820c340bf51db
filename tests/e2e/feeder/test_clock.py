"""A clock that is set expires nothing, loses no report and leaves no false time."""
import time
from datetime import datetime, timedelta

import pytest

from harness.api import api_of
from harness.clock import set_clock
from harness.scheduling import TO, texts

DAY = 86400


def assert_true_times(row):
    assert abs(row["sent_at"].timestamp() - time.time()) < 300
    assert timedelta(0) <= row["delivered_at"] - row["sent_at"] < timedelta(seconds=300)


@pytest.mark.parametrize("behind", [4 * DAY, int(time.time()) - 60], ids=["days", "1970"])
def test_rows_from_before_the_clock_was_set_go_out(make_site, behind):
    gateway, database, simulator = make_site()
    set_clock(gateway, -behind)
    simulator.unplug()
    gateway.start()
    database.insert(TO, "alarm", created_at=database.now(-behind))
    database.insert(TO, "code", created_at=database.now(-behind),
                    expires_at=database.now(600 - behind))
    set_clock(gateway, 0)
    gateway.wait_log("its clock has moved forward")
    too_old = database.insert(TO, "too old", created_at=database.now(-3 * DAY - 3600))
    database.wait_status(too_old, "expired")
    gateway.restart()
    simulator.plug()
    for id in 1, 2:
        assert_true_times(database.wait_status(id, "delivered", "expired"))
    assert texts(simulator) == ["alarm", "code"]


@pytest.mark.parametrize("step", [10 * DAY, -10 * DAY, 5 * 3600])
def test_a_report_outlasts_a_wrong_clock(make_site, step):
    gateway, database, simulator = make_site()
    set_clock(gateway, 0)
    simulator.hold_reports()
    gateway.start()
    id = database.insert(TO, "awaits its report")
    database.wait_status(id, "sent")
    set_clock(gateway, step)
    gateway.wait_log("its clock has moved")
    time.sleep(2)  # in which the journal is pruned
    set_clock(gateway, 0)
    gateway.wait_log("(?s)its clock has moved.*its clock has moved")
    simulator.release_reports()
    assert_true_times(database.wait_status(id, "delivered"))


def test_a_clock_that_is_put_right_again_gives_no_row_more_time(make_site):
    gateway, database, simulator = make_site()
    set_clock(gateway, 0)
    simulator.unplug()
    gateway.start()
    id = database.insert(TO, "late", created_at=database.now(-7200), expires_at=database.now(5))
    set_clock(gateway, -3600)
    gateway.wait_log("its clock has moved back")
    set_clock(gateway, 0)
    database.wait_status(id, "expired")


@pytest.mark.parametrize("wrong", [3650 * DAY, 60 - int(time.time())], ids=["ahead", "1970"])
@pytest.mark.parametrize("where", ["sqlite", "postgres"])
def test_a_start_with_a_wrong_clock(make_site, where, wrong):
    gateway, database, simulator = make_site(1, where)
    set_clock(gateway, 0)
    simulator.hold_reports()
    gateway.start()
    id = database.insert(TO, "before the power failed")
    database.wait_status(id, "sent")
    gateway.stop()
    set_clock(gateway, wrong)
    gateway.start().wait_modems()
    time.sleep(2)  # in which the journal is pruned
    simulator.release_reports()
    assert_true_times(database.wait_status(id, "delivered"))
    set_clock(gateway, 0)
    sent_at = database.wait_status(database.insert(TO, "afterwards"), "sent")["sent_at"]
    assert abs(sent_at.timestamp() - time.time()) < 300


def test_the_times_of_attempts_follow_a_clock_that_was_put_right(make_site):
    gateway, database, simulator = make_site()
    set_clock(gateway, -4 * DAY)
    api = api_of(gateway)
    set_clock(gateway, 0)
    gateway.wait_log("its clock has moved forward")
    id = database.insert(TO, "after the correction")
    database.wait_status(id, "delivered")
    [attempt] = api.get(f"messages/{id}/attempts")["attempts"]
    for field in "at", "reported_at":
        assert abs(datetime.fromisoformat(attempt[field]).timestamp() - time.time()) < 300
