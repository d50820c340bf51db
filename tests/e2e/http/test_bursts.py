"""Many messages at once: each keeps its own id, and none is left for a poll."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api import api_of

PHONE = "+15555550123"


def test_each_id_of_a_batch_names_its_own_row(gateway, database):
    """The ids pass 9 and 99 inside a statement, and repeats stand between the new rows."""
    api = api_of(gateway)
    api.post("pause")
    texts = [f"text {n if n % 7 else 0}" for n in range(140)]
    ids = api.post("messages/batch", {"messages": [
        {"recipient": PHONE, "body": text, "client_ref": text} for text in texts]})["ids"]
    assert {row["id"]: row["body"] for row in api.walk("messages")} == dict(zip(ids, texts))
    assert len(set(ids)) == len(set(texts))


@pytest.mark.engines("mysql")  # it announces no rows
def test_the_end_of_a_burst_waits_for_no_poll(gateway, database):
    api = api_of(gateway.set("database main", poll_interval="1m"))
    gateway.wait_modems()
    with ThreadPoolExecutor(8) as pool:
        for _ in range(3):
            for row in list(pool.map(lambda _: api.send(), range(8))):
                api.wait_status(row["id"], "sent", "delivered")
