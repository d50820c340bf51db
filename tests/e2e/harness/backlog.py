"""Numbered messages, and the check that each went out exactly once."""
from collections import Counter


def queue(database, count, first=0):
    database.insert_many((f"+1555{n:07}", f"message {n}") for n in range(first, first + count))


def assert_sent_once(database, simulator):
    """Waits until every row is delivered, and compares the table with what the modems sent."""
    database.wait_all("delivered")
    rows = database.rows()
    assert Counter(part["text"] for part in simulator.air()) == Counter(row["body"] for row in rows)
    assert all(row["sent_at"] and row["delivered_at"] and row["parts"] == 1 for row in rows)
