"""
What a backlog that cannot be sent costs the server, and an urgent row that comes after it.

Each backlog has a server and a service of its own. Those of one engine wait side by side, which
keeps the run short. Arguments choose among the engines and `keying`.
"""
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from frame import (Gateway, Simulator, cpu_seconds, empty_database, heading, percentile, report,
                   rig, scaled, scratch, smsbridge_on)
from harness.servers import ENGINES
from harness.text_keys import add_texts, prepare_texts
from harness.waiting import NUMBER, THOUSAND, add_rows, prepare

SETTLING = 15
WATCHED = 10
BETWEEN_INSERTS = 2
# The urgent rows have priority 1, so half of these lie above them.
HUNDREDS = "ROUND(y.n / 2.0 - 250.25)"


class Backlog:
    def __init__(self, name, layout, count, priority="0", for_tomorrow=False):
        self.name, self.layout, self.count = f"{layout}, {count:,} {name}", layout, count
        self.priority, self.for_tomorrow = priority, for_tomorrow

    def prepare(self):
        prepare(self.gateway, self.database, self.layout)

    def insert(self):
        waits = {"send_at": self.database.now(86400)} if self.for_tomorrow else {"route": "away"}
        add_rows(self.database, self.layout, self.count, "waits", self.priority, **waits)

    def insert_urgent(self, number):
        add_rows(self.database, self.layout, 1, f"urgent {number}", priority="1")

    def start(self, stack, engine):
        self.simulator = stack.enter_context(Simulator())
        self.database = stack.enter_context(empty_database(engine))
        self.gateway = stack.enter_context(Gateway(stack.enter_context(scratch()), self.database,
                                                   self.simulator.devices))
        self.prepare()
        self.gateway.start().wait_modems("m0")

    def server_seconds(self):
        """SQLite's server is the service."""
        if self.database.engine == "sqlite":
            return cpu_seconds(self.gateway.process.pid)
        pid = self.database.server.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return sum(cpu_seconds(each) for each in [pid, *children])

    def seconds_used_in(self, seconds):
        before = self.server_seconds()
        time.sleep(seconds)
        return self.server_seconds() - before

    def urgent_delay(self, number):
        began = time.monotonic()
        self.insert_urgent(number)
        return (self.simulator.wait_for_air(number + 1)[number]["pdu_us"] / 1e6 - began) * 1e3


class TextKeys(Backlog):
    """With the index, the urgent rows' keys come before all others, as random ones may."""

    def __init__(self, indexed):
        super().__init__(f"with text keys, {'with' if indexed else 'without'} the index", "custom",
                         100_000)
        self.indexed = indexed

    def prepare(self):
        prepare_texts(self.gateway, self.database, self.indexed)

    def insert(self):
        add_texts(self.database, "m", self.count, "waits", route="away")

    def insert_urgent(self, number):
        add_texts(self.database, f"{'a' if self.indexed else 'z'}{number:03}", 1, "urgent", "1")


def backlogs():
    return [*(Backlog("for an absent modem", layout, 100_000)
              for layout in ("gammu", "smsserver", "native")),
            Backlog("for tomorrow, each its own priority", "native", 10_000, NUMBER, True),
            Backlog("in 500 priorities, for an absent modem", "native", 100_000, HUNDREDS),
            Backlog("in 500 priorities, for an absent modem", "gammu", 10_000, HUNDREDS),
            TextKeys(indexed=True), TextKeys(indexed=False)]


def measure(engine, cases):
    settling, watched = scaled(SETTLING, least=3), scaled(WATCHED)
    pauses = random.Random(1)
    with ExitStack() as stack, ThreadPoolExecutor(len(cases)) as threads:
        first, delays = {}, {case: [] for case in cases}
        for case in cases:
            case.start(stack, engine)
            case.insert()
            first[case] = threads.submit(case.seconds_used_in, settling)
            time.sleep(BETWEEN_INSERTS)
        first = {case: seconds.result() for case, seconds in first.items()}
        later = list(threads.map(lambda case: case.seconds_used_in(watched), cases))
        for number in range(scaled(20, least=3)):
            for case in cases:
                time.sleep(pauses.uniform(0, 0.2 / len(cases)))
                delays[case].append(case.urgent_delay(number))
    for case, seconds in zip(cases, later):
        print(f"{engine}, {case.name}")
        report(f"  the server's time in the first {settling} s", first[case], "s")
        report("  its share of a core afterwards", 100 * seconds / watched, "%", at_most=5)
        report("  an urgent row, the median", percentile(delays[case], 50), "ms")
        report("  an urgent row, the longest", percentile(delays[case], 100), "ms", at_most=100)


def keying_micros(engine, count):
    """For each row of a blocklist that comes at once."""
    with rig(smsbridge_on, engine) as (sender, _):
        sender.database.execute(
            f"INSERT INTO sms_blocklist (number) SELECT 4400000000000 + {NUMBER} FROM "
            f"(SELECT n FROM {THOUSAND} t WHERE n * 1000 < {count}) x, {THOUSAND} y")
        began = time.monotonic()
        while sender.database.value("SELECT max(unkeyed) FROM sms_blocklist"):
            time.sleep(0.1)
        return (time.monotonic() - began) / count * 1e6


def main():
    chosen = sys.argv[1:] or [*ENGINES, "keying"]
    heading("Behind rows that wait")
    for engine in ENGINES:
        if engine in chosen:
            measure(engine, backlogs())
    if "keying" in chosen:
        few, many = scaled(100) * 1000, scaled(1000) * 1000
        report(f"postgres: keying {many:,} blocked numbers", keying_micros("postgres", many), "µs",
               (f"of {few:,}", keying_micros("postgres", few)), at_most=1.5)


if __name__ == "__main__":
    main()
