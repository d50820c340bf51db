"""From just before the INSERT to the PDU's last byte at an idle modem."""
import random
import time
from statistics import median

from frame import heading, messages, percentile, report, rig, scaled, smsbridge_on
from harness.servers import ENGINES
from peers import gammu_on

SHARE_OF_GAMMU = {"postgres": 1 / 250, "mysql": 1 / 60, "sqlite": 1 / 150}
QUIET_SPELL = 10.2


def journeys(sender_on, engine, count, longest_pause, shortest_pause=0.1):
    """Milliseconds until the INSERT returns, and until the PDU. Random pauses outwit any poll."""
    pauses = random.Random(1)
    with rig(sender_on, engine) as (sender, simulator):
        for recipient, body in messages(count):
            time.sleep(shortest_pause + pauses.uniform(0, longest_pause))
            before = len(simulator.air())
            began = time.monotonic()
            sender.send(recipient, body)
            inserted = time.monotonic()
            time.sleep(0.01)  # Leaves the processors to what is being measured.
            written = simulator.wait_for_air(before + 1)[before]["pdu_us"] / 1e6
            yield (inserted - began) * 1e3, (written - began) * 1e3


def latencies(*arguments, **options):
    return [whole for _, whole in journeys(*arguments, **options)]


def main():
    heading("INSERT to PDU at an idle modem")
    theirs = latencies(gammu_on, "postgres", scaled(30, least=3), longest_pause=1)
    for engine in ENGINES:
        inserts, ours = zip(*journeys(smsbridge_on, engine, scaled(300), longest_pause=0.2))
        report(f"{engine}: median", median(ours), "ms", ("Gammu", median(theirs)),
               at_most=SHARE_OF_GAMMU[engine])
        report(f"{engine}: p99", percentile(ours, 99), "ms", ("its median", median(ours)),
               at_most=4)
        report(f"{engine}: the INSERT alone", median(inserts), "ms")
    first = latencies(smsbridge_on, "mysql", scaled(9, least=2), 0.2, QUIET_SPELL)
    report("mysql: median after a quiet spell", median(first), "ms", ("Gammu", median(theirs)))


if __name__ == "__main__":
    main()
