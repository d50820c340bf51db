"""The sending rate of one modem that answers at once, behind rows that are not to be sent now."""
import time
from contextlib import ExitStack, contextmanager
from statistics import median

from frame import TEXT, heading, report, rig, scaled, sending_rate, smsbridge_on
from harness.servers import ENGINES
from harness.waiting import THOUSAND

ROUNDS = 7


def fill(database, thousands, **columns):
    """Has the server make the rows. The values of `columns` are SQL."""
    for done in range(0, thousands, 100):
        database.execute(
            f"INSERT INTO sms_outbox (recipient, body, {', '.join(columns)}) "
            f"SELECT 4400000000000 + ({done} + x.n) * 1000 + y.n, '{TEXT}', "
            f"{', '.join(columns.values())} FROM {THOUSAND} x, {THOUSAND} y "
            f"WHERE x.n < {min(thousands - done, 100)}")


def nothing(_database, _thousands):
    pass


def scheduled(database, thousands):
    fill(database, thousands, priority="1", send_at=database.now(24 * 3600))


def finished(database, thousands):
    fill(database, thousands, status="'delivered'", sent_at=database.now(-60),
         delivered_at=database.now(-50))


@contextmanager
def behind(engine, add_rows, thousands):
    with rig(smsbridge_on, engine) as (sender, simulator):
        sender.gateway.stop()
        add_rows(sender.database, thousands)
        sender.gateway.start().wait_modems()
        yield sender, simulator


def rates(engine, backlogs):
    """Medians. The rigs take turns, so that a change in the machine's speed meets them all."""
    with ExitStack() as stack:
        rigs = [stack.enter_context(behind(engine, *backlog)) for backlog in backlogs]
        time.sleep(scaled(10))  # The server is still writing those rows out.
        rounds = [[sending_rate(*each, scaled(5000), 30) for each in rigs] for _ in range(ROUNDS)]
    return [median(turns) for turns in zip(*rounds)]


def main():
    heading("One modem that answers at once, behind other rows")
    backlogs = [(scheduled, scaled(1000)), (finished, scaled(10_000))]
    for engine in ENGINES:
        *found, empty = rates(engine, [*backlogs, (nothing, 0)])
        for (add_rows, thousands), rate in zip(backlogs, found):
            report(f"{engine}: {thousands * 1000:,} {add_rows.__name__}", rate, "/s",
                   ("empty table", empty), at_least=0.8)


if __name__ == "__main__":
    main()
