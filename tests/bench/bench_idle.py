"""What a node with one modem costs once it has sent a message and has nothing more to do."""
import time

from bench_latency import QUIET_SPELL
from frame import TEXT, cpu_seconds, heading, megabytes, report, rig, scaled, smsbridge_on
from harness.servers import ENGINES
from peers import gammu_on


def idle_cost(sender_on, engine):
    """Percent of a core, RSS and PSS."""
    seconds = scaled(20)
    with rig(sender_on, engine) as (sender, simulator):
        before = len(simulator.air())
        sender.send("+15555550123", TEXT)
        simulator.wait_for_air(before + 1)
        time.sleep(QUIET_SPELL)
        used = cpu_seconds(sender.pid)
        time.sleep(seconds)
        return (100 * (cpu_seconds(sender.pid) - used) / seconds, megabytes(sender.pid, "Rss"),
                megabytes(sender.pid, "Pss"))


def main():
    heading("Idle, with one modem")
    their_cpu, their_rss, their_pss = idle_cost(gammu_on, "postgres")
    print(f"(Gammu in its busy loop: {their_cpu:.3g} % of a core, RSS {their_rss:.3g} MB, "
          f"PSS {their_pss:.3g} MB)")
    for engine in ENGINES:
        cpu, rss, pss = idle_cost(smsbridge_on, engine)
        report(f"{engine}: share of a core", cpu, "%", at_most=1)
        report(f"{engine}: RSS", rss, "MB", at_most=15)
        report(f"{engine}: PSS", pss, "MB", at_most=15)


if __name__ == "__main__":
    main()
