"""Memory with 64 modems, while they work through a backlog of a million messages."""
from frame import drain, heading, megabytes, report, rig, scaled, smsbridge_on
from peers import gammu_on

MODEMS = 64


def main():
    count = scaled(1_000_000)
    heading(f"Memory (PSS) with {MODEMS} modems, on postgres")
    with rig(smsbridge_on, "postgres", modems=MODEMS) as (sender, simulator):
        samples = [(sent, megabytes(sender.pid, "Pss")) for sent in drain(sender, simulator, count)]
    with rig(gammu_on, "postgres", modems=MODEMS) as (peer, _):
        theirs = sum(megabytes(pid, "Pss") for pid in peer.pids)

    peak = max(size for _, size in samples)
    early = max(size for done, size in samples if done <= max(count / 5, samples[0][0]))
    report(f"peak over {count:,} messages", peak, "MB", at_most=32)
    report("  flat", peak, "MB", ("first fifth", early), at_most=1.1)
    report(f"  beside {MODEMS} processes", peak, "MB", ("Gammu", theirs))


if __name__ == "__main__":
    main()
