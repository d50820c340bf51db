"""Finding a phone in a large outbox that bench_backlog.fill has made."""
import random
import time
from typing import Iterator

from frame import percentile, report, scaled
from harness import wait_until

LEFT_TO_THE_SERVICE = 100_000
LIST_ID = 1434623211  # What src/store/browse/phone_index.c calls sms_outbox.


def index_history(database, newest: int) -> None:
    """Has the server index all but the `newest` rows, which is quicker than the service's pace."""
    number = "SIGNED" if database.engine == "mysql" else "INTEGER"
    ending = " + ".join(f"(CAST(substr(recipient, {13 - n}, 1) AS {number}) + 1) * {11 ** (6 - n)}"
                        for n in range(7))
    top = max(database.value("SELECT max(id) FROM sms_outbox") - newest, 0)
    for table in ("sms_phones", "sms_phone_ranges"):
        database.execute(f"DELETE FROM {table}")
    database.execute("DROP INDEX sms_phones_ending"
                     + (" ON sms_phones" if database.engine == "mysql" else ""))
    for above in range(0, top, 500_000):
        last = min(above + 500_000, top)
        database.execute(f"INSERT INTO sms_phones SELECT {LIST_ID}, id, {ending} "
                         f"FROM sms_outbox WHERE id > {above} AND id <= {last}")
    database.execute("CREATE INDEX sms_phones_ending ON sms_phones (ending, list_id, row_id)")
    database.execute("INSERT INTO sms_phone_ranges VALUES (?, 1, ?)", LIST_ID,
                     f"{top} {2 ** 63 - 1} 0 0")


def measure_phone_search(client, database, thousands: int) -> Iterator[tuple]:
    """Yields (what, milliseconds, goal)."""

    def is_indexed() -> bool:
        time.sleep(0.2)
        row = database.query("SELECT version, ranges FROM sms_phone_ranges")[0]
        return row["version"] > 1 and " -1 " not in row["ranges"]

    engine, began = database.engine, time.monotonic()
    wait_until(is_indexed, timeout=600)
    report(f"{engine}: indexing phones", LEFT_TO_THE_SERVICE / (time.monotonic() - began), "rows/s")

    chance = random.Random(1)
    numbers = [4400000000000 + chance.randrange(thousands * 1000) for _ in range(scaled(100, 20))]
    times = [client.time("GET", f"messages?recipient=%2B{number}") for number in numbers]
    for number in numbers:
        page = client.get("messages", recipient=f"00{number}")
        assert page["complete"] and str(number) in [row["recipient"] for row in page["messages"]]
    yield "a whole number, median", percentile(times, 50), None
    yield "a whole number, p95", percentile(times, 95), 20
    times = [client.time("GET", f"messages?q={str(number)[-4:]}") for number in numbers]
    yield "its last four digits, p95", percentile(times, 95), None
