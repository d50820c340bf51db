"""Where the machine's processor time goes while 64 modems answer at once."""
import os
import time
from pathlib import Path

from frame import cpu_seconds, heading, messages, parts_sent, report, rig, scaled, smsbridge_on

MODEMS = 64
GOAL = 10_000


def family_seconds(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return sum(map(cpu_seconds, [pid, *children]))


def spent(sender, simulator):
    """Seconds so far. The kernel carries a pty's bytes in threads of its own, among "the rest"."""
    idle, io_wait = Path("/proc/stat").read_text().split()[4:6]
    seconds = {"smsbridge": cpu_seconds(sender.pid),
               "the database server": family_seconds(sender.database.server.process.pid),
               "the simulator": cpu_seconds(simulator.process.pid),
               "idle": (int(idle) + int(io_wait)) / os.sysconf("SC_CLK_TCK")}
    return {**seconds, "the rest": os.cpu_count() * time.monotonic() - sum(seconds.values())}


def main():
    heading(f"Processor time for a part, with {MODEMS} modems, on postgres")
    seconds = scaled(10, least=2)
    with rig(smsbridge_on, "postgres", modems=MODEMS) as (sender, simulator):
        sender.send_many(messages(2 * GOAL * seconds))
        time.sleep(seconds / 2)
        first, before = parts_sent(simulator), spent(sender, simulator)
        time.sleep(seconds)
        after, parts = spent(sender, simulator), parts_sent(simulator) - first
    print(f"({parts / seconds:,.0f} parts a second; {GOAL:,} on {os.cpu_count()} cores would leave "
          f"{os.cpu_count() * 1e6 / GOAL:.0f} us for each)")
    for name in before:
        report(name, (after[name] - before[name]) / parts * 1e6, "us")


if __name__ == "__main__":
    main()
