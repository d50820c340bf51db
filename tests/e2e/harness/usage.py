"""The usage figures, and what they should be by the simulator's record of the air."""
from collections import Counter

from . import wait_until

FIGURES = ("parts", "sent", "delivered", "undelivered", "failed", "expired", "unknown")


def figures(row):
    """Without the zeroes."""
    return {name: row[name] for name in FIGURES if row[name]}


def usage(api, by="", **query):
    """{key: figures}. With several names in `by`, a key is a tuple."""
    def key(row):
        values = tuple(row[name] for name in by.split(",") if name)
        return values[0] if len(values) == 1 else values

    rows = api.get("usage", by=by or "none", **query)["rows"]
    return {key(row): figures(row) for row in rows}


def wait_usage(api, by, expected, **query):
    wait_until(lambda: usage(api, by, **query) == expected,
               lambda: f"the usage {expected}, not {usage(api, by, **query)}")


def wait_total(api, **expected):
    wait_usage(api, "", {(): expected})


def parts_by_sim(api):
    return Counter({sim: row["parts"] for sim, row in usage(api, "sim").items() if "parts" in row})
