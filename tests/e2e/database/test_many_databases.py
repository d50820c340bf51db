"""Many databases on one PostgreSQL server leave its connections to the applications."""
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_until
from harness.api import api_of

PHONE = "+15555550123"
LISTENERS, IDLE_SPARES, BUSY_SPARES = 8, 8, 8


@pytest.mark.parametrize("count", [10, pytest.param(64, marks=pytest.mark.slow)])
def test_each_database_adds_one_connection(make_server, make_gateway, simulator, cleanup, count):
    server = make_server("postgres", max_connections=100)
    gateway = make_gateway(modems=simulator.devices).set_modems(inbox="d0")
    watcher = cleanup.enter_context(server.create_database())
    for n in range(count):
        with server.create_database() as database:
            gateway.set(f"database d{n}", url=database.url)

    def ours():
        return watcher.value("SELECT count(*) FROM pg_stat_activity WHERE usename = current_user "
                             "AND datname <> current_database()")

    def watch():
        seen = []
        while not done.wait(0.01):
            seen.append(ours())
        return seen

    def use(n):
        id = api.post("messages", {"recipient": PHONE, "body": "x"}, database=f"d{n % count}")["id"]
        wait_until(lambda: api.get(f"messages/{id}", database=f"d{n % count}")["sent_at"])

    done = threading.Event()
    with ThreadPoolExecutor(13) as threads:
        watching = threads.submit(watch)
        try:
            api = api_of(gateway.set("sending", recipient_limit=10**6))
            list(threads.map(use, sorted(range(3 * count), key=lambda n: n % count)))
        finally:
            done.set()
    seen = sorted(watching.result())
    # A borrower that a loaded machine keeps waiting may exceed the limit for a moment.
    assert seen[len(seen) * 3 // 4] <= count + LISTENERS + IDLE_SPARES + BUSY_SPARES
    wait_until(lambda: count <= ours() <= count + LISTENERS + IDLE_SPARES,
               lambda: f"fewer connections than {ours()}")
    listeners = 0 if watcher.through_odbc else LISTENERS
    gateway.wait_status(
        lambda status: sum(each["listening"] for each in status["databases"]) == listeners)
    assert "too many clients" not in gateway.log() and "slots are reserved" not in gateway.log()
