"""
What the benchmarks share. Importing it makes `harness` importable.

Each bench_NAME.py is a program: it prints a heading(), then a report() for each figure. SCALE in
the environment multiplies counts and durations; 0.1 gives a quick look.
"""
import math
import os
import re
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from harness import PATIENCE  # noqa: E402
from harness.databases import SqliteDatabase  # noqa: E402
from harness.gateway import Gateway  # noqa: E402
from harness.servers import SERVERS  # noqa: E402
from harness.simulator import Simulator  # noqa: E402

SCALE = float(os.environ.get("SCALE", "1"))
TEXT = "Your sign-in code is 493027. It is good for ten minutes."

# /tmp may be in memory, where a sync costs nothing.
tempfile.tempdir = os.environ.get("TMPDIR", "/var/tmp")


def scaled(amount, least=1):
    return max(round(amount * SCALE), least)


def percentile(values, percent):
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def messages(count, first=0):
    """(recipient, body) pairs, each to a recipient of its own."""
    return [(f"+1555{number:07}", TEXT) for number in range(first, first + count)]


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _line(what, figure, peer, ratio, goal, verdict):
    print(f"{what:<44}{figure:>12}  {peer:<26}{ratio:>8}  {goal:<16}{verdict}".rstrip(), flush=True)


def heading(title):
    print(f"\n{title}" + (f" (at SCALE={SCALE:g})" if SCALE != 1 else ""))
    _line("", "smsbridge", "beside", "ratio", "goal", "")


def report(what, figure, unit, beside=None, at_most=None, at_least=None):
    """
    `beside` is (name, figure): a peer's, or a baseline's. With it, the goal is on the ratio of our
    figure to that one; without it, on the figure itself.
    """
    judged = figure / beside[1] if beside else figure
    suffix = "" if beside else f" {unit}"
    goal = verdict = ""
    if at_most is not None:
        goal, verdict = f"<= {_number(at_most)}{suffix}", "met" if judged <= at_most else "MISSED"
    if at_least is not None:
        goal, verdict = f">= {_number(at_least)}{suffix}", "met" if judged >= at_least else "MISSED"
    _line(what, f"{_number(figure)} {unit}",
          f"{beside[0]} {_number(beside[1])} {unit}" if beside else "",
          _number(judged) if beside else "", goal, verdict)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="smsbridge-bench-") as folder:
        yield Path(folder)


@contextmanager
def empty_database(engine):
    """On a server of its own, which has its default settings and so syncs each commit."""
    if engine == "sqlite":
        with scratch() as folder, SqliteDatabase(folder / "app.db") as database:
            yield database
    else:
        with SERVERS[engine](durable=True) as server, server.create_database() as database:
            yield database


class Smsbridge:
    """Offers what the classes in peers.py do."""

    name = "smsbridge"

    def __init__(self, gateway, database):
        self.gateway, self.database = gateway, database
        self.send, self.send_many = database.insert, database.insert_many

    @property
    def pid(self):
        return self.gateway.process.pid


@contextmanager
def smsbridge_on(engine, simulator):
    """With default settings, and every modem ready."""
    with ExitStack() as stack:
        database = stack.enter_context(empty_database(engine))
        folder = stack.enter_context(scratch())
        gateway = stack.enter_context(Gateway(folder, database, simulator.devices))
        yield Smsbridge(gateway.start().wait_modems(), database)


@contextmanager
def rig(sender_on, engine, **simulation):
    """Gives (sender, simulator). `sender_on` is smsbridge_on, or one from peers.py."""
    with Simulator(**simulation) as simulator, sender_on(engine, simulator) as sender:
        yield sender, simulator


def parts_sent(simulator):
    """Far cheaper than reading the record of the air, so it does not disturb a measurement."""
    return sum(modem["sent"] for modem in simulator.control("state"))


def sending_rate(sender, simulator, count, seconds):
    """Parts a second, timed at the modems, while `count` messages drain or `seconds` pass."""
    before = parts_sent(simulator)
    sender.send_many(messages(count, first=before))
    deadline = time.monotonic() + seconds
    while parts_sent(simulator) < before + count and time.monotonic() < deadline:
        time.sleep(0.25)
    times = sorted(part["pdu_us"] for part in simulator.wait_for_air(before + 2)[before:])
    return (len(times) - 1) / (times[-1] - times[0]) * 1e6


def drain(sender, simulator, count):
    """Sends that many, forgetting the record of the air. Yields the number sent as it grows."""
    before = parts_sent(simulator)
    sender.send_many(messages(count, first=before))
    sent, moved_at = 0, time.monotonic()
    while sent < count:
        time.sleep(0.25)
        simulator.take_events()
        now_sent = parts_sent(simulator) - before
        if now_sent > sent:
            sent, moved_at = now_sent, time.monotonic()
        assert time.monotonic() < moved_at + PATIENCE, f"sending stopped at {sent} of {count}"
        yield sent


def cpu_seconds(pid):
    """Of the threads that are alive."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def megabytes(pid, kind):
    """`kind` is "Rss" or "Pss"."""
    rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return int(re.search(rf"^{kind}: +(\d+) kB", rollup, re.MULTILINE)[1]) * 1024 / 1e6
