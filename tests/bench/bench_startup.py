"""From starting the service to its first PDU, with a journal of messages that were really sent."""
import time
from statistics import median

from frame import TEXT, drain, heading, report, rig, scaled, smsbridge_on

MODEMS = 64
ROUNDS = 3


def start_up(sender, simulator, end):
    """In milliseconds. `end` stops the service."""
    end()
    simulator.take_events()
    sender.send("+15555550123", TEXT)
    began = time.monotonic()
    sender.gateway.start(wait=False)
    taken = simulator.wait_for_air(1, timeout=600)[0]["pdu_us"] / 1e3 - began * 1e3
    sender.database.wait_all("delivered")
    return taken


def main():
    heading(f"From start to the first PDU, with {MODEMS} modems, on sqlite")
    earlier = {}
    with rig(smsbridge_on, "sqlite", modems=MODEMS) as (sender, simulator):
        gateway = sender.gateway
        sent = 0
        for count in (0, scaled(100_000), scaled(1_000_000)):
            for _ in drain(sender, simulator, count - sent):
                pass
            sent = count
            sender.database.wait_all("delivered")
            size = (gateway.state_dir / "journal.db").stat().st_size / 1e6
            print(f"(a journal of {count:,} messages: {size:.3g} MB)")
            for how, end, goal in (("a stop", gateway.stop, 2), ("a crash", gateway.kill, 15)):
                taken = median(start_up(sender, simulator, end) for _ in range(ROUNDS))
                report(f"after {how}", taken, "ms", earlier.get(how),
                       at_most=goal if how in earlier else None)
                if count:
                    earlier[how] = "a tenth", taken


if __name__ == "__main__":
    main()
