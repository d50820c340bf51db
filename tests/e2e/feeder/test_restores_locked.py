"""After a restore, a row that is locked while the results are written again is not sent again."""
import signal
import time

import pytest

from harness import dumps, wait_until
from harness.backlog import assert_sent_once, queue
from harness.scheduling import send


@pytest.mark.engines("postgres", "mysql")
@pytest.mark.slow_with(engine=["mysql"])
def test_the_nodes_wait_for_the_result_of_a_locked_row(make_gateway, make_simulator, database):
    simulator = make_simulator(modems=2)
    other, sender = nodes = [
        make_gateway(database, {f"m{n}": simulator.devices[n]}).migrate().start(wait=False)
        for n in range(2)]
    for node in nodes:
        node.wait_modems().wait_log("other nodes share it")
        node.command("pause")
    queue(database, 5)
    script = dumps.dump(database)
    sender.command("resume")
    database.wait_all("delivered")
    sender.command("pause")
    beats = "SELECT min(beats) FROM sms_nodes"
    before = database.value(beats)
    wait_until(lambda: database.value(beats) > before + 2, "the dump to grow old")

    dumps.restore(database, script)
    with database.connect() as application:
        with application.transaction():
            application.query("SELECT id FROM sms_outbox WHERE id = 1 FOR UPDATE")
            for node in nodes:
                node.wait_log("has gone back in time")
            database.wait_status(5, "delivered")
            other.command("resume")
            time.sleep(1)  # in which the nodes must not agree that all is well
            sender.signal(signal.SIGSTOP)
        time.sleep(2)  # in which the other node must leave the row alone
        sender.signal(signal.SIGCONT)
    send(database)
    assert_sent_once(database, simulator)
