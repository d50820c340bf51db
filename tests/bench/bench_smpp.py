"""
One SMPP link, beside Debian's Kannel with its file store, which syncs nothing and writes no status
back. With answers at once, ours is timed until the last status is in the table. Receipts are asked
for only where a line says so.
"""
import subprocess
import time
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

from frame import (TEXT, cpu_seconds, empty_database, heading, megabytes, messages, report, scaled,
                   scratch)
from harness import PATIENCE, free_port, wait_until
from harness.centre import Centre
from harness.gateway import Gateway
from peers import daemon, listens

WIDE_WINDOW = 500


@contextmanager
def kannel(centre, in_flight):
    """Gives the URL that sends a message."""
    admin, boxes, http = free_port(), free_port(), free_port()
    with scratch() as folder, ExitStack() as stack:
        config = folder / "kannel.conf"
        config.write_text(
            f"group = core\nadmin-port = {admin}\nadmin-interface = 127.0.0.1\n"
            f"admin-password = bench\nsmsbox-port = {boxes}\nsmsbox-interface = 127.0.0.1\n"
            f"store-type = file\nstore-location = {folder}/store\n\n"
            f"group = smsc\nsmsc = smpp\nhost = 127.0.0.1\nport = {centre.port}\n"
            'transceiver-mode = true\nsmsc-username = bench\nsmsc-password = secret\n'
            f'system-type = ""\nmax-pending-submits = {in_flight}\n\n'
            f"group = smsbox\nbearerbox-host = 127.0.0.1\nsendsms-port = {http}\n"
            "sendsms-interface = 127.0.0.1\nglobal-sender = 1\n\n"
            "group = sendsms-user\nusername = bench\npassword = bench\n")
        for program, port in (("bearerbox", boxes), ("smsbox", http)):
            stack.enter_context(daemon(folder, f"/usr/sbin/{program}", "-v", "2", config))
            wait_until(lambda: listens(port), program)
        centre.wait_for_state(lambda state: state["transmitters"])
        query = urlencode({"user": "bench", "pass": "bench", "to": "+15555550100", "text": TEXT})
        yield f"http://127.0.0.1:{http}/cgi-bin/sendsms?{query}"


def rate_at(centre, in_flight):
    """The first window goes without a wait, and so does not count."""
    state = centre.state()
    return (state["sent"] - in_flight) / (state["last_sent_us"] - state["first_sent_us"]) * 1e6


def kannel_rate(in_flight, answer_ms, seconds):
    """From HTTP to the centre. A slow centre gets a queue, and is timed while that lasts."""
    with Centre(record=False, answer_ms=answer_ms) as centre, kannel(centre, in_flight) as url:
        subprocess.run(["wrk", "-t1", "-c16", f"-d{1 if answer_ms else seconds}s", url],
                       check=True, capture_output=True)
        time.sleep(seconds if answer_ms else 0)
        return "Kannel", rate_at(centre, in_flight if answer_ms else 1)


@contextmanager
def smsbridge(engine, count, in_flight, answer_ms=0, receipts=False):
    """Gives (gateway, database, centre). The rows are there before the service starts."""
    with empty_database(engine) as database, scratch() as folder, \
            Centre(record=False, answer_ms=answer_ms) as centre, \
            Gateway(folder, database) as gateway:
        gateway.set("smpp carrier", **centre.link, in_flight=in_flight).migrate()
        for first in range(0, count, 100_000):
            database.insert_many(messages(min(count - first, 100_000), first), want_report=receipts)
        yield gateway.start(wait=False), database, centre


def drain(centre, count):
    """Yields the number sent as it grows."""
    sent, moved_at = 0, time.monotonic()
    while sent < count:
        time.sleep(0.05)
        if (now_sent := centre.state()["sent"]) > sent:
            sent, moved_at = now_sent, time.monotonic()
        assert time.monotonic() < moved_at + PATIENCE, f"sending stopped at {sent} of {count}"
        yield sent


def window_rates(count, receipts):
    """
    With 10 in flight and answers after 20 ms: over the whole run, and over its second half. For the
    first 1,600 parts after a start the journal's log file still grows, which makes a sync slower.
    """
    with smsbridge("postgres", count, 10, 20, receipts) as (_, database, centre):
        half = None
        for sent in drain(centre, count):
            half = half or (sent >= count / 2 and centre.state())
        database.wait_all("delivered" if receipts else "sent")
        end = centre.state()
        assert end["sent"] == count
        seconds = (end["last_sent_us"] - half["last_sent_us"]) / 1e6
        return rate_at(centre, 10), (count - half["sent"]) / seconds


def server_seconds(database):
    """The processor time of the service's connections."""
    backends = database.query("SELECT pid FROM pg_stat_activity WHERE datname = current_database() "
                              "AND backend_type = 'client backend' AND pid <> pg_backend_pid()")
    return sum(cpu_seconds(backend["pid"]) for backend in backends)


def report_draining(engine, count, peer):
    with smsbridge(engine, count, WIDE_WINDOW) as (gateway, database, centre):
        for _ in drain(centre, count):
            pass
        database.wait_status(count, "sent")
        took = time.monotonic() - centre.state()["first_sent_us"] / 1e6
        database.wait_all("sent")
        assert centre.state()["sent"] == count
        report(f"{engine}: {count:,}, answers at once", count / took, "/s", peer, at_least=2)
        report("  our processor time each", cpu_seconds(gateway.process.pid) / count * 1e6, "µs")
        if engine == "postgres":
            report("  the server's", server_seconds(database) / count * 1e6, "µs")


def memory(count):
    """Megabytes at their most in the first quarter of the messages, and in the rest."""
    most = [0, 0]
    with smsbridge("sqlite", count, WIDE_WINDOW) as (gateway, _, centre):
        for sent in drain(centre, count):
            late = sent > count / 4
            most[late] = max(most[late], megabytes(gateway.process.pid, "Rss"))
    return most


def main():
    heading("An SMPP link")
    peer = kannel_rate(10, 20, scaled(4, least=2))
    for receipts in (False, True):
        figure, later = window_rates(scaled(4000, least=500), receipts)
        manner = "10 in flight, 20 ms" + (", receipts" if receipts else "")
        report(manner, figure, "/s", peer)
        report("  of the possible 500", figure / 5, "%", at_least=95)
        report("  in the second half", later / 5, "%", at_least=95)
    peer = kannel_rate(WIDE_WINDOW, 0, scaled(3, least=1))
    for engine, count in (("postgres", 30_000), ("postgres", 120_000), ("sqlite", 120_000)):
        report_draining(engine, scaled(count), peer)
    early, late = memory(count := scaled(1_000_000))
    report(f"memory over {count:,} messages", late, "MB", ("first quarter", early), at_most=1.1)


if __name__ == "__main__":
    main()
