"""Imports and exports of two sizes. Ten times the rows should take about ten times as long."""
import csv
import io
from datetime import date
from typing import Any, Iterator

from bench_api import Client
from frame import rig, scaled, smsbridge_on
from growth import ENGINES, TENFOLD, Timings, people
from harness.workbooks import as_field, by_xlsxwriter

Files = dict[str, dict[str, Any]]


def lists(count: int) -> Files:
    rows = [("phone", "name", "amount", "due")] + [
        (number, name, n / 4, date(2030, 1, 1 + n % 28))
        for n, (number, name, _) in enumerate(people(count))]
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    return {"xlsx": as_field(by_xlsxwriter(rows, default_date_format="d mmm yyyy")),
            "csv": {"csv": lines.getvalue()}}


def requests(files: Files) -> Iterator[tuple]:
    orders = {kind: {**file, "body": "{name}: {amount} by {due}", "campaign": kind}
              for kind, file in files.items()}
    for kind, order in orders.items():
        yield f"preview, {kind}", "POST", "import/preview", order
    for kind, order in orders.items():
        yield f"import, {kind}", "POST", "import", order
    yield "the same import again", "POST", "import", orders["csv"]
    for kind in files:
        yield f"export, {kind}", "GET", f"export/messages.{kind}?campaign=xlsx"


def main() -> None:
    count = scaled(5000, least=100)
    timings = Timings()
    for size in (1, 10):
        files = lists(count * size)
        for engine in ENGINES:
            with rig(smsbridge_on, engine) as (sender, _):
                sender.gateway.command("pause")
                client = Client(sender.gateway)
                timings.add(engine, size, ((what, TENFOLD, client.time(*request))
                                           for what, *request in requests(files)))
    timings.show(f"Lists: ms with {count:,} rows, and with ten times as many. Each was timed once")


if __name__ == "__main__":
    main()
