"""From a modem's announcement to a row in the inbox, and a burst through a small SIM."""
import random
import time
from statistics import median

from frame import heading, percentile, report, rig, scaled, smsbridge_on
from harness import PATIENCE
from harness.servers import ENGINES


def await_rows(database, count, pause):
    """Returns the time at which the inbox had that many rows, or at which we gave up."""
    deadline = time.monotonic() + PATIENCE
    while (database.value("SELECT COUNT(*) FROM sms_inbox") < count
           and time.monotonic() < deadline):
        time.sleep(pause)
    return time.monotonic()


def latencies(engine):
    """In milliseconds, which include this program's own polling."""
    pauses = random.Random(1)
    found = []
    with rig(smsbridge_on, engine) as (sender, simulator):
        for number in range(scaled(200)):
            time.sleep(pauses.uniform(0.05, 0.15))
            simulator.receive(f"Reply {number}")
            seen = await_rows(sender.database, number + 1, pause=0.0005)
            found.append(seen * 1e3 - simulator.events("incoming")[number]["us"] / 1e3)
    return found


def burst(engine, count):
    """How many were lost or repeated, and the rate."""
    with rig(smsbridge_on, engine, sm_slots=10, me_slots=0) as (sender, simulator):
        began = time.monotonic()
        simulator.receive("Reply {n}", count=count)
        ended = await_rows(sender.database, count, pause=0.02)
        bodies = [row["body"] for row in sender.database.inbox()]
    arrived = len(set(bodies) & {f"Reply {number}" for number in range(count)})
    return (count - arrived) + (len(bodies) - arrived), arrived / (ended - began)


def main():
    heading("Receiving")
    for engine in ENGINES:
        found = latencies(engine)
        report(f"{engine}: announcement to inbox, median", median(found), "ms", at_most=20)
        report(f"{engine}: p99", percentile(found, 99), "ms")
        for count in (scaled(1000), scaled(10_000)):
            wrong, rate = burst(engine, count)
            report(f"{engine}: {count:,} through 10 slots", rate, "/s")
            report(f"{engine}: of those, lost or repeated", wrong, "", at_most=0)


if __name__ == "__main__":
    main()
