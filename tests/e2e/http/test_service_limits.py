"""What the service may cost its machine and its database server, and what may not hold it up."""
import re
import signal
import socket
import time
from datetime import datetime
from pathlib import Path

import pytest

from harness import PATIENCE, binary, wait_until
from harness.api import PASSWORD, Api, api_of, port_of
from harness.clock import set_clock

pytestmark = pytest.mark.engines("sqlite")

PHONE = "+15555550123"
LARGEST = (16 << 20) - 100


def megabytes(gateway, figure):
    status = Path(f"/proc/{gateway.process.pid}/status").read_text()
    return int(re.search(rf"{figure}:\s+(\d+) kB", status)[1]) >> 10


def filled(start, item, end, size=LARGEST):
    item = item.encode()
    return start.encode() + item * (size // len(item)) + end.encode()


def refused_bodies():
    """Each with the megabytes that it may take."""
    for item in "{},", "[],", "0,", '"",':
        yield "import", filled('{"csv":[', item, "0]}"), 5
        yield "messages/cancel", filled('{"ids":[', item, "0]}"), 5
        yield "messages", filled('{"body":[', item, "0]}", 250 << 10), 5
        yield "messages/batch", filled('{"messages":[', item, "0]}"), 5
        yield "alertmanager", filled('{"alerts":[', item, "0]}"), 10
    yield "messages/batch", filled('{"messages":', "[", ""), 5
    yield "messages/batch", filled('{"messages":[', "{},", "{}]}", 50_000 * 3), 30
    yield "messages/batch", filled('{"messages":[', '"",', "0]}", 500_000 * 3), 70
    for text in "1\\n", "," * 255 + "1\\n", ",", "\ufdfa":
        yield "import", filled('{"body":"x","csv":"', text, '"}'), 130


def test_a_refused_request_costs_little_memory_and_keeps_none(gateway):
    api = api_of(gateway, "sender")
    api.send()
    # A sanitizer holds on to what is freed.
    measurable = b"__asan_init" not in Path(binary()).read_bytes()
    at_rest = megabytes(gateway, "VmRSS")
    for path, body, most in refused_bodies():
        Path(f"/proc/{gateway.process.pid}/clear_refs").write_text("5")  # resets the peak
        before = megabytes(gateway, "VmRSS")
        reply, _ = api.exchange("POST", path, body)
        assert reply.status in (400, 413), (path, body[:40])
        assert not measurable or megabytes(gateway, "VmHWM") - before <= most, (path, body[:40])
    wait_until(lambda: not measurable or megabytes(gateway, "VmRSS") <= at_rest + 5,
               "the memory to go back")


def test_punctuation_in_a_text_is_not_counted_as_values(gateway):
    text = '\\"{[,' * 2000 + "\\"
    assert api_of(gateway).post("count", {"body": text})["characters"] == len(text)


@pytest.mark.slow
def test_the_largest_batch_may_have_every_field(gateway):
    api = api_of(gateway)
    api.post("pause")
    messages = [dict(recipient=PHONE, body="x", priority=1, send_at=None, expires_at=None,
                     route="m0", want_report=True, flash=False, client_ref=str(n))
                for n in range(50_000)]
    assert api.post("messages/batch", {"messages": messages})["queued"] == 50_000


def test_a_reload_that_waits_for_a_modem_feeds_the_watchdog(gateway, database, simulator, cleanup,
                                                            tmp_path):
    systemd = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind(f"\0{tmp_path}"[:100])
    gateway.environment["NOTIFY_SOCKET"] = "@" + systemd.getsockname()[1:].decode()
    gateway.set_modems(send_timeout="10m").start().wait_modems()
    simulator.go_silent(on_air=True)
    database.insert(PHONE, "stalled")
    simulator.wait_for_air()
    gateway.set("database main", poll_interval="40ms").signal(signal.SIGHUP)
    gateway.wait_status(lambda status: "reload is waiting" in str(status["problems"]))
    systemd.setblocking(False)
    with pytest.raises(BlockingIOError):
        while True:
            systemd.recv(99)
    systemd.settimeout(PATIENCE)
    assert [systemd.recv(99) for _ in range(2)] == [b"WATCHDOG=1"] * 2
    assert "was reloaded" not in gateway.log()
    gateway.set("sending", max_parts=2).signal(signal.SIGHUP)  # it must not be lost
    simulator.unplug()
    api = api_of(gateway)
    wait_until(lambda: api.post("count", {"body": "x"})["max_parts"] == 2)


@pytest.mark.parametrize("step", [-4 * 86400, 4 * 86400, 86400 - int(time.time()) // 86400 * 86400],
                         ids=["back", "forward", "to 1970"])
def test_a_step_of_the_clock_changes_nothing_over_http(gateway, database, tmp_path, step):
    def notify():
        return api.post("alertmanager", {"alerts": [{"labels": {"alertname": "A"}}]}, to=PHONE)

    set_clock(gateway, 0)
    gateway.command("user", "add", "ann", input=f"{PASSWORD}\n")
    api = Api(port_of(gateway.start())).sign_in("ann")
    assert notify()["queued"] == 1
    wait_until(lambda: sum(api.get("overview", range="5m")["series"]["sent"]) == 1)
    set_clock(gateway, step)
    series = api.get("overview", range="5m")["series"]
    assert sum(series["sent"]) == 1
    assert -310 < datetime.fromisoformat(series["start"]).timestamp() - time.time() - step < -200
    assert notify()["repeated"] == 1
    assert api.send(expires_at=datetime.fromtimestamp(time.time() + 600).astimezone().isoformat())
