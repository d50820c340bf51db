"""
Times the pool beside HikariCP, both on real connections to the same server. They take turns, and
each figure is a median of rounds.
"""
import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))

from harness.databases import PASSWORD, USER  # noqa: E402
from harness.servers import SERVERS  # noqa: E402

JARS = [f"/usr/share/java/{name}.jar" for name in
        ("HikariCP", "slf4j-api", "slf4j-nop", "postgresql", "mariadb-java-client")]
SCHEMES = {"postgres": "postgresql", "mysql": "mariadb"}
SHAPES = [(1, 32), (2, 32), (8, 32), (8, 4), (32, 16)]


def hikari_command(folder):
    classes = ":".join([folder] + JARS)
    timer = Path(__file__).with_name("TimeHikari.java")
    subprocess.run(["javac", "-cp", classes, "-d", folder, timer], check=True)
    return ["java", "-cp", classes, "TimeHikari"]


def jdbc_url(database):
    return (f"jdbc:{SCHEMES[database.engine]}://127.0.0.1:{database.server.port}/{database.name}"
            f"?user={USER}&password={PASSWORD}")


def start(command):
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def measure(timer, *trial):
    print(*trial, file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


def compare(timers, rounds, *trial):
    results = [[measure(timer, *trial) for timer in timers] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results)]


def race(engine, timers, rounds, duration):
    """Gives the ratios of borrowing and returning."""
    for shape in SHAPES * 2:
        measure(timers[1], *shape, 0, 0, duration)

    print(f"\n{engine}: borrow and return, million cycles a second")
    print(f"{'threads/connections':<20}{'smsbridge':>10}{'HikariCP':>10}{'ratio':>8}")
    ratios = []
    for threads, size in SHAPES:
        our, their = compare(timers, rounds, threads, size, 0, 0, duration)
        ratios.append(our / their)
        print(f"{f'{threads}/{size}':<20}{our / 1e6:>10.1f}{their / 1e6:>10.1f}{ratios[-1]:>8.2f}",
              flush=True)

    our, their = compare(timers, rounds, 32, 4, 1, 0, 2 * duration)
    print(f"p99 wait, 32 threads holding 4 connections for 1 ms each: smsbridge {our:.1f} ms, "
          f"HikariCP {their:.1f} ms, ratio {their / our:.1f}")
    measure(timers[1], 8, 4, 0, 1, 4 * duration)
    for threads in (4, 8):
        our, their = compare(timers, rounds, threads, 4, 0, 1, duration)
        print(f"{threads}/4 with SELECT 1 in each cycle: smsbridge {our:,.0f} a second, "
              f"HikariCP {their:,.0f}, ratio {our / their:.2f}", flush=True)
    return ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("time_pool", help="the program built from time_pool.c")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--milliseconds", type=int, default=700, help="of each round")
    options = parser.parse_args()
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        java = hikari_command(folder)
        for engine in SCHEMES:
            with SERVERS[engine]() as server:
                database = server.create_database()
                with start([options.time_pool, database.url]) as ours, \
                        start(java + [jdbc_url(database)]) as hikari:
                    ratios += race(engine, (ours, hikari), options.rounds, options.milliseconds)
    print(f"lowest ratio: {min(ratios):.2f}")


if __name__ == "__main__":
    main()
