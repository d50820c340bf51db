"""
Nodes work through long and short messages while faults strike them, their databases and their
modems. Then the tables are compared with what the modems sent. docs/torture.md has the method.

The seed fixes the order of the faults. Where exactly each lands is up to the machine.
"""
import argparse
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from harness.databases import SqliteDatabase
from harness.outboxes import OUTBOXES
from harness.servers import SERVERS
from harness.torture import KINDS, torture

ENGINES = [*SERVERS, "sqlite"]


def parse(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--engine", choices=[*ENGINES, "all"], default="all", help="the database")
    parser.add_argument("--layout", choices=OUTBOXES, default="native", help="the tables")
    parser.add_argument("--seed", type=int, default=1, help="for the messages and the faults")
    parser.add_argument("--messages", type=int, default=10000, help="at least so many")
    parser.add_argument("--faults", type=int, default=100, help="how many; at least one of a kind")
    parser.add_argument("--nodes", type=int, choices=[1, 2], default=2, help="on SQLite always 1")
    parser.add_argument("--modems", type=int, default=4, help="on each node")
    parser.add_argument("--links", type=int, choices=[0, 1], default=1, help="SMPP, on each node")
    parser.add_argument("--customers", type=int, choices=[1, 2], default=2,
                        help="each with a database of its own")
    parser.add_argument("--only", nargs="+", choices=KINDS, metavar="FAULT",
                        help=f"some of {', '.join(KINDS)}")
    parser.add_argument("--without", nargs="+", choices=KINDS, metavar="FAULT", default=[],
                        help="all but these")
    parser.add_argument("--seconds", type=float, default=900,
                        help="after which no more messages or faults come")
    options = parser.parse_args(arguments)
    if options.modems < options.customers:
        parser.error("each customer needs a modem on each node")
    return options


def run_on(engine, folder, options):
    with ExitStack() as stack:
        if engine == "sqlite":
            options.nodes = 1
            databases = [SqliteDatabase(folder / f"app{n}.db") for n in range(options.customers)]
        else:
            server = stack.enter_context(SERVERS[engine]())
            databases = [server.create_database() for _ in range(options.customers)]
        return torture(folder, list(map(stack.enter_context, databases)), options)


def main():
    chosen = parse().engine
    broken = False
    for engine in ENGINES if chosen == "all" else [chosen]:
        folder = Path(tempfile.mkdtemp(prefix="smsbridge-torture-"))
        print(f"The logs, the journals and the air are in {folder}, and stay if it fails.")
        findings, summary = run_on(engine, folder, parse())
        print(*summary, *findings[:50], f"{len(findings)} violations", sep="\n", flush=True)
        if not findings:
            shutil.rmtree(folder)
        broken |= bool(findings)
    return broken


if __name__ == "__main__":
    sys.exit(main())
