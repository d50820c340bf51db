"""Spool folders: from a file to its PDU, and many files at once, beside smstools3."""
import itertools
import os
import time
from contextlib import contextmanager
from statistics import median

from bench_latency import latencies
from frame import heading, messages, parts_sent, report, rig, scaled, scratch, smsbridge_on
from harness import wait_until
from harness.spools import Folders
from peers import Peer, smstools_on


@contextmanager
def spool_on(engine, simulator):
    with scratch() as root, smsbridge_on(engine, simulator) as sender:
        folders = Folders(root).serve(sender.gateway, "smstools")
        sender.gateway.restart().wait_modems()
        names = itertools.count()

        def send(recipient, body):
            folders.drop(f"{next(names):07}", f"To: {recipient}\n\n{body}")

        peer = Peer("smsbridge", sender.gateway.process, send).warmed_up(simulator)
        peer.folders = folders
        yield peer


def rate(sender_on, count):
    """Files a second, from the first until the last is on the air and, with us, in `sent`."""
    with rig(sender_on, "sqlite") as (sender, simulator):
        began = time.monotonic()
        sender.send_many(messages(count))
        wait_until(lambda: parts_sent(simulator) > count, "the air", timeout=600)
        if sender_on is spool_on:
            wait_until(lambda: len(os.listdir(sender.folders.sent)) > count, "the sent files")
        return count / (time.monotonic() - began)


def main():
    heading("Spool folders")
    theirs = median(latencies(smstools_on, "sqlite", scaled(5, least=2), longest_pause=1))
    ours = median(latencies(spool_on, "sqlite", scaled(100, least=5), longest_pause=0.05))
    report("file to PDU: median", ours, "ms", at_most=20)
    report("file to PDU: median", ours, "ms", ("smstools3", theirs), at_most=1 / 80)
    count = scaled(1000)
    usual = rate(spool_on, count)
    few = scaled(10, least=3)
    report(f"{count:,} files at once", usual, "/s", (f"smstools3, {few}:", rate(smstools_on, few)),
           at_least=1)
    report(f"{10 * count:,} files at once", rate(spool_on, 10 * count), "/s",
           (f"{count:,}:", usual), at_least=0.67)


if __name__ == "__main__":
    main()
