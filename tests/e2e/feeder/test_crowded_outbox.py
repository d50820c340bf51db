"""With many waiting rows, the search reads only what a survey has found. It must miss no row."""
import time
from collections import Counter

import pytest

from harness import wait_until
from harness.api import api_of
from harness.layouts import ansi
from harness.text_keys import add_texts, prepare_texts
from harness.waiting import COLUMNS, NUMBER, add_rows, prepare


def texts(simulator):
    return [part["text"] for part in simulator.air()]


@pytest.mark.parametrize("layout", ["gammu", "smsserver"])
def test_rows_among_a_backlog_go_once_and_by_priority(gateway, database, simulator, layout):
    prepare(gateway, database, layout)
    add_rows(database, layout, 2, "low", priority="-1")
    add_rows(database, layout, 700, "stays", route="away")
    add_rows(database, layout, 2, "high", priority="5")
    add_rows(database, layout, 800, "stays", priority="2", route="away")
    add_rows(database, layout, 2, "plain")
    gateway.start()
    simulator.wait_for_air(6)
    add_rows(database, layout, 1, "new", priority="3")
    simulator.wait_for_air(7)
    add_rows(database, layout, 1, "buried", priority="-2")
    add_rows(database, layout, 500, "stays", route="away")
    simulator.wait_for_air(8)
    gateway.stop()
    assert texts(simulator) == [*["high"] * 2, *["plain"] * 2, *["low"] * 2, "new", "buried"]


@pytest.mark.engines("sqlite")
@pytest.mark.parametrize("layout, priority", [("gammu", "0"), ("native", NUMBER)])
def test_a_row_falls_due_among_rows_for_tomorrow(gateway, database, simulator, layout, priority):
    def later(seconds):
        return database.now(seconds) if layout == "native" else \
            f"datetime('now', 'localtime', '+{seconds} seconds')"

    prepare(gateway, database, layout)
    add_rows(database, layout, 1, "soon", priority="7", send_at=later(3))
    add_rows(database, layout, 600, "tomorrow", priority=priority, send_at=later(86400))
    gateway.start().wait_modems("m0")
    add_rows(database, layout, 1, "now", priority="9")
    wait_until(lambda: len(texts(simulator)) == 2, "both rows")
    add_rows(database, layout, 70, "many", priority=NUMBER)
    simulator.wait_for_air(72)
    gateway.stop()
    assert Counter(texts(simulator)) == {"now": 1, "soon": 1, "many": 70}


@pytest.mark.engines("postgres")
def test_a_late_commit_among_many_young_rows_is_not_overtaken(gateway, database, simulator):
    prepare(gateway, database, "native")
    gateway.start().wait_modems("m0")
    with database.connect() as slow:
        slow.execute("BEGIN")
        slow.insert("+15555550123", "first")
        add_rows(database, "native", 1200, "stays", route="away")
        time.sleep(0.15)  # to let the search pass them, though any order of events is right
        slow.execute("COMMIT")
    database.insert("+15555550123", "second")
    simulator.wait_for_air(2)
    assert texts(simulator) == ["first", "second"]


@pytest.mark.engines("sqlite")
def test_priorities_beyond_32_bits_count_as_the_nearest(gateway, database, simulator):
    priorities = [str(each) for each in (2**63 - 1, 3_000_000_000, 2**31 - 2, 0, -3_000_000_000)]
    prepare(gateway, database, "smsserver")
    for place in (4, 3, 2, 0, 1):
        add_rows(database, "smsserver", 1, priorities[place], priority=priorities[place])
    gateway.start()
    simulator.wait_for_air(5)
    assert texts(simulator) == priorities


@pytest.mark.slow
@pytest.mark.engines("sqlite")
def test_a_row_that_falls_due_does_not_wait_for_a_pass(gateway, database, simulator):
    def later(seconds):
        return f"datetime('now', 'localtime', '+{seconds} seconds')"

    prepare(gateway, database, "gammu")
    add_rows(database, "gammu", 1, "soon", send_at=later(86400))
    add_rows(database, "gammu", 200_000, "tomorrow", send_at=later(86400))
    database.execute(f'UPDATE outbox SET "SendingDateTime" = {later(10)} WHERE "ID" = 1')
    gateway.start().wait_modems("m0")
    # The pass that begins after the first would take over a minute, and see the row too early.
    wait_until(lambda: texts(simulator) == ["soon"], "the row that fell due", timeout=50)


@pytest.mark.parametrize("layout", ["native", "gammu"])
@pytest.mark.slow_with(engine=["postgres", "mysql"])
def test_no_row_is_missed_among_many_priorities_that_wait(gateway, database, simulator, layout):
    table, _, body, _, route, _ = COLUMNS[layout]
    prepare(gateway, database, layout)
    add_rows(database, layout, 1, "edited", priority="70", route="away")
    add_rows(database, layout, 80, "stays", priority=NUMBER, route="away")
    add_rows(database, layout, 1, "lowest", priority="-1")
    gateway.start()
    simulator.wait_for_air(1)
    with database.transaction():
        add_rows(database, layout, 1, "low", priority="3")
        add_rows(database, layout, 1, "buried", priority="40")
        add_rows(database, layout, 50, "stays", priority="5", route="away")
        add_rows(database, layout, 1, "middle", priority="20")
    simulator.wait_for_air(4)
    database.execute(ansi(database, f"UPDATE {table} SET {route} = NULL WHERE {body} = 'edited'"))
    simulator.wait_for_air(5)
    # In any order, since the rows may appear while the search is between their priorities.
    assert sorted(texts(simulator)) == ["buried", "edited", "low", "lowest", "middle"]


@pytest.mark.engines("sqlite")
def test_many_priorities_that_waited_for_a_modem_go_in_order(gateway, database, simulator):
    prepare(gateway, database, "native")
    api = api_of(gateway)
    api.post("pause")
    with database.transaction():
        add_rows(database, "native", 300, "waits", priority="y.n >> 1")
        database.execute("UPDATE sms_outbox SET body = priority")
    add_rows(database, "native", 1, "bad", priority="-1", route="nowhere")
    wait_until(lambda: database.counts().get("failed"), "the search to reach the lowest priority")
    api.post("resume")
    simulator.wait_for_air(300)
    assert [int(text) for text in texts(simulator)] == [n // 2 for n in reversed(range(300))]


@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.slow_with(engine=["postgres", "mysql"])
def test_a_new_text_key_is_found_wherever_it_sorts(gateway, database, simulator, indexed):
    prepare_texts(gateway, database, indexed)
    add_texts(database, "m", 600, "stays", priority="y.n >> 5", route="away")
    add_texts(database, "n", 1, "lowest", priority="-1")
    gateway.start()
    simulator.wait_for_air(1)
    add_texts(database, "z", 1, "last")
    add_texts(database, "a", 1, "first")
    simulator.wait_for_air(3)
    assert sorted(texts(simulator)) == ["first", "last", "lowest"]


@pytest.mark.slow_with(engine=["postgres", "mysql"])
def test_a_walk_through_text_keys_skips_no_row(gateway, database, simulator):
    """Waiting rows lie close together at first, and then far apart."""
    prepare_texts(gateway, database, indexed=True)
    add_texts(database, "a", 700, "stays", route="away")
    add_texts(database, "b", 3000, "done")
    database.execute("UPDATE texts SET state = 'sent' WHERE body = 'done'")
    wanted = [f"a{1000000 + n}" for n in (300, 699)] + \
        [f"b{1000000 + n}" for n in [*range(200, 3000, 100), 2999]]
    for key in wanted:
        database.execute("UPDATE texts SET state = 'queued', modem = NULL, body = id WHERE id = ?",
                         key)
    gateway.start()
    simulator.wait_for_air(len(wanted))
    assert texts(simulator) == wanted
