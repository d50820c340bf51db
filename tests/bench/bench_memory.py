"""Memory with 64 modems, while they work through a backlog of a million messages."""
import time

from frame import heading, megabytes, messages, parts_sent, report, rig, scaled, smsbridge_on
from peers import gammu_on

MODEMS = 64
LONGEST = 900


def main():
    count = scaled(1_000_000)
    heading(f"Memory (PSS) with {MODEMS} modems, on postgres")
    samples = []
    with rig(smsbridge_on, "postgres", modems=MODEMS) as (sender, simulator):
        sender.send_many(messages(count))
        deadline = time.monotonic() + LONGEST
        sent = 0
        while sent < count and time.monotonic() < deadline:
            time.sleep(0.25)
            simulator.take_events()
            sent = parts_sent(simulator)
            samples.append((sent, megabytes(sender.pid, "Pss")))
    with rig(gammu_on, "postgres") as (peer, _):
        theirs = megabytes(peer.pid, "Pss")

    peak = max(size for _, size in samples)
    early = max(size for done, size in samples if done <= max(sent / 5, samples[0][0]))
    report(f"peak over {sent:,} messages", peak, "MB", at_most=32)
    report("  flat", peak, "MB", ("first fifth", early), at_most=1.1)
    report("  beside one modem's process", peak, "MB", ("Gammu", theirs))


if __name__ == "__main__":
    main()
