"""Other people's tables: latency beside Gammu on its own, and the rate of sending from each."""
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import median

from bench_latency import latencies
from frame import (Gateway, empty_database, heading, report, rig, scaled, scratch, sending_rate)
from harness.layouts import add, create, create_gammu, create_smsserver
from peers import gammu_on


def _create_custom(database):
    create(database, "texts", "id KEY, phone varchar(20), body text, state varchar(20)")
    database.execute("CREATE INDEX texts_state ON texts (state, id)")


LAYOUTS = {
    "gammu": (create_gammu, {}, lambda database, recipient, body: add(
        database, "outbox", DestinationNumber=recipient, TextDecoded=body, CreatorID="")),
    "smsserver": (create_smsserver, {}, lambda database, recipient, body: add(
        database, "smsserver_out", recipient=recipient, text=body, create_date=database.now())),
    "custom": (_create_custom, dict(table="texts", key_column="id", recipient_column="phone",
                                    body_column="body", status_column="state"),
               lambda database, recipient, body: add(
                   database, "texts", phone=recipient, body=body, state="queued")),
}


class Application:
    def __init__(self, gateway, database, insert):
        self.gateway, self.database, self.send = gateway, database, partial(insert, database)

    def send_many(self, messages):
        """Paused, since a table without transactions would be drained as slowly as it fills."""
        self.gateway.command("pause")
        with self.database.transaction():
            for message in messages:
                self.send(*message)
        self.gateway.command("resume")


@contextmanager
def layout_on(layout, history, engine, simulator):
    make_tables, settings, insert = LAYOUTS[layout]
    with ExitStack() as stack:
        database = stack.enter_context(empty_database(engine))
        make_tables(database)
        if history:
            add(database, "smsserver_out", recipient="1", text="old", status="S",
                create_date=database.now())
        for _ in range(history):
            database.execute("INSERT INTO smsserver_out (recipient, text, create_date, status) "
                             "SELECT recipient, text, create_date, status FROM smsserver_out")
        gateway = stack.enter_context(Gateway(stack.enter_context(scratch()), database,
                                              simulator.devices))
        gateway.set("database main", layout=layout, **settings).start().wait_modems()
        application = Application(gateway, database, insert)
        application.send("+15555550100", "The first survey is over when this has gone")
        simulator.wait_for_air(1)
        time.sleep(0.2)
        yield application


def main():
    heading("Other people's tables")
    for engine in ("postgres", "mysql"):
        theirs = median(latencies(gammu_on, engine, scaled(20, least=3), longest_pause=1))
        for layout, history in [("gammu", 0), ("smsserver", 0), ("smsserver", 20), ("custom", 0)]:
            ours = latencies(partial(layout_on, layout, history), engine, scaled(40, least=3), 0.1)
            name = f"{engine}, {layout}" + (", a million old rows" if history else "")
            report(name, median(ours), "ms", ("Gammu", theirs), at_most=0.1)
        for layout in LAYOUTS:
            for count in (scaled(1000, least=20), scaled(10000, least=200)):
                with rig(partial(layout_on, layout, 0), engine) as (sender, simulator):
                    report(f"{engine}, {layout}, {count:,} rows",
                           sending_rate(sender, simulator, count, 60), "/s")


if __name__ == "__main__":
    main()
