"""Hooks beside Gammu's RunOnReceive, and what rules cost a received message."""
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from frame import empty_database, heading, report, scaled, scratch
from harness import PATIENCE, wait_until
from harness.gateway import Gateway
from harness.layouts import create_gammu
from harness.simulator import Simulator
from peers import daemon

GAMMU_MESSAGES = 20


def counting_script(folder: Path) -> tuple[Path, Callable[[], int]]:
    script, runs = folder / "on-sms", folder / "runs"
    script.write_text(f"#!/bin/sh\nprintf x >>{runs}\n")
    script.chmod(0o755)
    runs.touch()
    return script, lambda: runs.stat().st_size


def rate(simulator: Simulator, count: int, done: Callable[[], int]) -> float:
    """Messages a second, after a first one has shown that all is running."""
    simulator.receive("Order first")
    wait_until(done, "the first message")
    began = time.monotonic()
    simulator.receive("Order {n}", count=count)
    wait_until(lambda: done() > count, lambda: f"{count} messages, not {done()}", 5 * PATIENCE)
    return count / (time.monotonic() - began)


@contextmanager
def site() -> Iterator[tuple]:
    with scratch() as folder, empty_database("sqlite") as database, Simulator() as simulator:
        with Gateway(folder / "node", database, simulator.devices) as gateway:
            yield folder, database, simulator, gateway


def our_hook(count: int) -> float:
    with site() as (folder, database, simulator, gateway):
        script, runs = counting_script(folder)
        create_gammu(database)
        gateway.set("database main", layout="gammu")
        gateway.set("hook app", command=script, events="received")
        gateway.start().wait_modems()
        return rate(simulator, count, runs)


def gammus_hook() -> float:
    with site() as (folder, database, simulator, _):
        script, runs = counting_script(folder)
        create_gammu(database)
        (folder / "smsdrc").write_text(
            f"[gammu]\ndevice = {simulator.device}\nconnection = at\n[smsd]\nservice = sql\n"
            f"driver = sqlite3\ndbdir = {database.path.parent}\ndatabase = {database.path.name}\n"
            f"logfile = stderr\nRunOnReceive = {script}\nLoopSleep = 0\nCommTimeout = 0\n"
            "ReceiveFrequency = 0\nStatusFrequency = 0\nSend = 0\nCheckSecurity = 0\n"
            "CheckBattery = 0\nCheckSignal = 0\nCheckNetwork = 0\n")
        with daemon(folder, "gammu-smsd", "--config", folder / "smsdrc"):
            return rate(simulator, GAMMU_MESSAGES, runs)


def with_rules(rules: int, numbers: int, count: int) -> float:
    """None of them matches, so each message meets them all."""
    with site() as (folder, database, simulator, gateway):
        (folder / "numbers").write_text("".join(f"+4477{n:08}\n" for n in range(numbers)))
        if numbers:
            gateway.set("rule listed", senders_file=folder / "numbers", drop=True)
        for n in range(rules):
            condition = dict(keywords=f"word{n}") if n % 2 else dict(pattern=rf"code {n}-\d+")
            gateway.set(f"rule r{n}", drop=True, **condition)
        gateway.start().wait_modems()
        return rate(simulator, count, lambda: database.value("SELECT count(*) FROM sms_inbox"))


def replies(count: int) -> float:
    with site() as (_, database, simulator, gateway):
        gateway.set("rule all", reply="Got {{body}}", reply_limit=count + 1).start().wait_modems()
        return rate(simulator, count, lambda: database.value("SELECT count(*) FROM sms_outbox"))


def main() -> None:
    heading("Hooks and rules")
    gammu = ("Gammu", gammus_hook())
    sizes = (scaled(200), scaled(2000))
    for count in sizes:
        report(f"a script for each of {count:,} messages", our_hook(count), "/s", gammu, at_least=1)
    for count in sizes:
        report(f"a reply to each of {count:,} messages", replies(count), "/s")
    without = ("no rules", with_rules(0, 0, sizes[1]))
    for rules, numbers in ((20, 10_000), (200, 100_000)):
        report(f"{rules} rules and {numbers:,} numbers", with_rules(rules, numbers, sizes[1]), "/s",
               without, at_least=0.5)


if __name__ == "__main__":
    main()
