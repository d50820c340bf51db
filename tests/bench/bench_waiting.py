"""What a backlog that cannot be sent costs the server, and an urgent row that comes after it."""
import random
import time
from contextlib import ExitStack
from pathlib import Path

from frame import (Gateway, Simulator, cpu_seconds, empty_database, heading, percentile, report,
                   rig, scaled, scratch, smsbridge_on)
from harness.servers import ENGINES
from harness.waiting import NUMBER, THOUSAND, add_rows, prepare

SETTLING = 15
BACKLOGS = {
    "gammu, for an absent modem": ("gammu", 100_000, lambda _: {"route": "away"}),
    "smsserver, for an absent modem": ("smsserver", 100_000, lambda _: {"route": "away"}),
    "native, for an absent modem": ("native", 100_000, lambda _: {"route": "away"}),
    "native, each its own priority": (
        "native", 10_000, lambda database: {"priority": NUMBER, "send_at": database.now(86400)}),
}


def server_seconds(gateway, database):
    """SQLite's server is the service."""
    if database.engine == "sqlite":
        return cpu_seconds(gateway.process.pid)
    pid = database.server.process.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return sum(cpu_seconds(each) for each in [pid, *children])


def urgent_delays(database, layout, simulator):
    pauses = random.Random(1)
    for sent in range(scaled(20, least=3)):
        time.sleep(0.1 + pauses.uniform(0, 0.2))
        began = time.monotonic()
        add_rows(database, layout, 1, "urgent", priority="1")
        yield (simulator.wait_for_air(sent + 1)[sent]["pdu_us"] / 1e6 - began) * 1e3


def behind(engine, layout, count, columns):
    """The server's seconds while it settles, its share of a core then, and the urgent delays."""
    with ExitStack() as stack:
        simulator = stack.enter_context(Simulator())
        database = stack.enter_context(empty_database(engine))
        gateway = stack.enter_context(Gateway(stack.enter_context(scratch()), database,
                                              simulator.devices))
        prepare(gateway, database, layout)
        gateway.start().wait_modems("m0")
        add_rows(database, layout, count, "waits", **columns(database))
        used = [server_seconds(gateway, database)]
        for seconds in (scaled(SETTLING, least=3), scaled(20)):
            time.sleep(seconds)
            used.append(server_seconds(gateway, database))
        return (used[1] - used[0], 100 * (used[2] - used[1]) / scaled(20),
                list(urgent_delays(database, layout, simulator)))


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
    heading("Behind rows that wait")
    for engine in ENGINES:
        for name, (layout, count, columns) in BACKLOGS.items():
            first, share, delays = behind(engine, layout, count, columns)
            print(f"{engine}, {name}, {count:,} rows")
            report(f"  the server's time in the first {SETTLING} s", first, "s")
            report("  its share of a core afterwards", share, "%", at_most=5)
            report("  an urgent row, the longest", percentile(delays, 100), "ms", at_most=100)
    few, many = scaled(100) * 1000, scaled(1000) * 1000
    report(f"postgres: keying {many:,} blocked numbers", keying_micros("postgres", many), "µs",
           (f"of {few:,}", keying_micros("postgres", few)), at_most=1.5)


if __name__ == "__main__":
    main()
