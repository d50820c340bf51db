"""Delivery reports that come all at once and in reverse, as after an outage of the network's."""
import time

from frame import drain, heading, report, rig, scaled, smsbridge_on
from harness.servers import ENGINES


def rate(engine, count):
    """Reports a second, until the table has them all. One SIM's references repeat many times."""
    with rig(smsbridge_on, engine, hold_reports=True) as (sender, simulator):
        for _ in drain(sender, simulator, count):
            pass
        sender.database.wait_all("sent")
        began = time.monotonic()
        simulator.release_reports(reverse=True)
        while sender.database.row(1)["status"] == "sent" and time.monotonic() < began + 120:
            time.sleep(0.01)
        ended = time.monotonic()
        return sender.database.counts().get("delivered", 0) / (ended - began)


def main():
    heading("Delivery reports, from one modem to the table")
    count = scaled(2000)
    for engine in ENGINES:
        usual = rate(engine, count)
        report(f"{engine}: {10 * count:,} at once", rate(engine, 10 * count), "/s",
               (f"{count:,}:", usual), at_least=0.67)


if __name__ == "__main__":
    main()
