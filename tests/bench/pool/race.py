"""Times the pool beside HikariCP. They take turns, and each figure is a median of rounds."""

import argparse
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

JARS = [f"/usr/share/java/{name}.jar" for name in ("HikariCP", "slf4j-api", "slf4j-nop")]
SHAPES = [(1, 32), (2, 32), (8, 32), (8, 4), (32, 16)]
STUB_RESULTS = {"boolean": "true", "int": "0", "void": "",
                "java.sql.Connection": "new StubConnection()"}


def stub_source(interface):
    """A plain class that does nothing: a reflective proxy would slow HikariCP down."""
    listing = subprocess.check_output(["javap", interface], text=True)
    methods = re.findall(r"public abstract (.*?)(\S+) (\w+)\((.*)\)", listing)
    methods += [("<T> ", "T", "unwrap", "Class<T>"), ("", "boolean", "isWrapperFor", "Class<?>")]
    if interface.endswith("DataSource"):
        methods.append(("", "java.util.logging.Logger", "getParentLogger", ""))
    lines = [f"final class Stub{interface.split('.')[-1]} implements {interface} {{"]
    for generic, result, name, types in methods:
        types = re.findall(r"[\w.]+(?:<.*>|\[\])?", types)
        parameters = ", ".join(f"{kind} p{i}" for i, kind in enumerate(types))
        value = "false" if name in ("isClosed", "isReadOnly") else STUB_RESULTS.get(result, "null")
        lines.append(f"public {generic}{result} {name}({parameters}) {{ return {value}; }}")
    return "\n".join(lines + ["}"])


def hikari_command(folder):
    stubs = Path(folder, "Stubs.java")
    stubs.write_text(stub_source("java.sql.Connection") + stub_source("javax.sql.DataSource"))
    classes = ":".join([folder] + JARS)
    timer = Path(__file__).with_name("TimeHikari.java")
    subprocess.run(["javac", "-cp", classes, "-d", folder, stubs, timer], check=True)
    return ["java", "-cp", classes, "TimeHikari"]


def start(command):
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def measure(timer, *trial):
    print(*trial, file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


def compare(timers, rounds, *trial):
    results = [[measure(timer, *trial) for timer in timers] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results)]


def race(ours, hikari, rounds, duration):
    for shape in SHAPES * 2:
        measure(hikari, *shape, 0, duration)

    print("Borrow and return, million cycles a second")
    print(f"{'threads/connections':<20}{'smsbridge':>10}{'HikariCP':>10}{'ratio':>8}")
    ratios = []
    for threads, size in SHAPES:
        our, their = compare((ours, hikari), rounds, threads, size, 0, duration)
        ratios.append(our / their)
        print(f"{f'{threads}/{size}':<20}{our / 1e6:>10.1f}{their / 1e6:>10.1f}{ratios[-1]:>8.2f}",
              flush=True)

    our, their = compare((ours, hikari), rounds, 32, 4, 1, 2 * duration)
    print(f"p99 wait, 32 threads holding 4 connections for 1 ms each: smsbridge {our:.1f} ms, "
          f"HikariCP {their:.1f} ms, ratio {their / our:.1f}")
    print(f"lowest ratio: {min(ratios):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("time_pool", help="the program built from time_pool.c")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--milliseconds", type=int, default=700, help="of each round")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with start([options.time_pool]) as ours, start(hikari_command(folder)) as hikari:
            race(ours, hikari, options.rounds, options.milliseconds)


if __name__ == "__main__":
    main()
