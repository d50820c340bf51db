"""What smsbridge costs the customer's database, and what an outage of it costs smsbridge."""
import random
import subprocess
import time
from contextlib import ExitStack, contextmanager
from statistics import median

from bench_latency import QUIET_SPELL
from frame import (TEXT, empty_database, heading, messages, parts_sent, report, rig, scaled,
                   scratch, smsbridge_on)
from harness import wait_until
from harness.gateway import Gateway
from harness.proxy import Proxy
from harness.simulator import Simulator

ENGINES = ("postgres", "mysql")
WRITERS = 8
ROUNDS = 5
SEND_MS = 100
FEWEST = 9000  # rows a round, so that the writers outlast a modem's first part


def create_plain_table(database):
    """The outbox's columns, with no index but its key and no column that the server computes."""
    if database.engine == "postgres":
        database.execute("CREATE TABLE plain (LIKE sms_outbox INCLUDING DEFAULTS "
                         "INCLUDING IDENTITY, PRIMARY KEY (id))")
        return
    database.execute("CREATE TABLE plain LIKE sms_outbox")
    drops = {f"DROP KEY {row['Key_name']}" for row in database.query("SHOW INDEX FROM plain")
             if row["Key_name"] != "PRIMARY"}
    drops |= {f"DROP COLUMN {row['Field']}" for row in database.query("SHOW COLUMNS FROM plain")
              if "STORED" in row["Extra"] or "VIRTUAL" in row["Extra"]}
    database.execute(f"ALTER TABLE plain {', '.join(drops)}")


def writers(database, sql, count, folder):
    """The engine's own load generator, which leaves most of the processors to the server."""
    server = database.server
    if database.engine == "postgres":
        (folder / "insert.sql").write_text(sql)
        return [server.program("pgbench"), "--no-vacuum", "--protocol=prepared",
                f"--client={WRITERS}", f"--transactions={count // WRITERS}",
                f"--file={folder}/insert.sql", database.url]
    return [server.program("mariadb-slap"), "--no-defaults", "--host=127.0.0.1",
            f"--port={server.port}", f"--user={database.user}", f"--password={database.password}",
            f"--create-schema={database.name}", "--no-drop", f"--concurrency={WRITERS}",
            f"--number-of-queries={count}", f"--query={sql}"]


def insert_rate(database, table):
    """Rows a second into an empty table, from writers that each commit one row at a time."""
    chance = "random()" if database.engine == "postgres" else "RAND()"
    sql = (f"INSERT INTO {table} (recipient, body) "
           f"VALUES (CONCAT('+1555', FLOOR(1000000 + {chance} * 8000000)), '{TEXT}')")
    with scratch() as folder:
        began = time.monotonic()
        subprocess.run(writers(database, sql, scaled(30000, least=FEWEST), folder), check=True,
                       capture_output=True)
        seconds = time.monotonic() - began
    return database.value(f"SELECT COUNT(*) FROM {table}") / seconds


def writers_rates(engine):
    """On the outbox while eight modems drain it, on it alone, and on a plain table; in turns."""
    attached, alone, plain = [], [], []
    with rig(smsbridge_on, engine, modems=8, send_ms=SEND_MS) as (sender, simulator):
        database = sender.database
        create_plain_table(database)
        for _ in range(ROUNDS):
            before = parts_sent(simulator)
            attached.append(insert_rate(database, "sms_outbox"))
            assert parts_sent(simulator) > before
            sender.gateway.stop()
            database.execute("TRUNCATE sms_outbox")
            for rates, table in (plain, "plain"), (alone, "sms_outbox"):
                rates.append(insert_rate(database, table))
                database.execute(f"TRUNCATE {table}")
            sender.gateway.start().wait_modems()
    return median(attached), median(alone), median(plain)


def median_delay(sender, simulator):
    """Milliseconds from INSERT to PDU."""
    found = []
    for recipient, body in messages(scaled(40, least=5)):
        time.sleep(random.uniform(0.05, 0.15))
        before = len(simulator.air())
        began = time.monotonic()
        sender.send(recipient, body)
        found.append(simulator.wait_for_air(before + 1)[before]["pdu_us"] / 1e3 - began * 1e3)
    return median(found)


def delays(engine):
    """Behind a transaction that has inserted a row and locked another, and without one."""
    with rig(smsbridge_on, engine) as (sender, simulator):
        usual = median_delay(sender, simulator)
        due = sender.database.insert("+15555550100", TEXT, send_at=sender.database.now(1))
        with sender.database.connect() as application, application.transaction():
            application.query("SELECT id FROM sms_outbox WHERE id = ? FOR UPDATE", due)
            application.insert("+15555550101", TEXT)
            time.sleep(1)
            return median_delay(sender, simulator), usual


@contextmanager
def behind_a_proxy(engine, **simulation):
    with ExitStack() as stack:
        simulator = stack.enter_context(Simulator(**simulation))
        database = stack.enter_context(empty_database(engine))
        proxy = stack.enter_context(Proxy(database.server.port))
        gateway = stack.enter_context(
            Gateway(stack.enter_context(scratch()), database, simulator.devices))
        gateway.set("database main", url=database.url_at(proxy.port)).start().wait_modems()
        yield gateway, database, proxy, simulator


def idle_round_trips(engine):
    seconds = scaled(10)
    with behind_a_proxy(engine) as (_, database, proxy, _):
        database.wait_status(database.insert("+15555550100", TEXT), "delivered")
        time.sleep(QUIET_SPELL)
        before = proxy.requests
        time.sleep(seconds)
        return (proxy.requests - before) / seconds


def pace_over(simulator, seconds):
    before, began = parts_sent(simulator), time.monotonic()
    time.sleep(seconds)
    return (parts_sent(simulator) - before) / (time.monotonic() - began)


def seconds_until(conditions):
    began = time.monotonic()
    found = {}
    while len(found) < len(conditions):
        assert time.monotonic() < began + 60, f"only {found}"
        for name, condition in conditions.items():
            if name not in found and condition():
                found[name] = time.monotonic() - began
        time.sleep(0.01)
    return found


def outage(engine):
    """Packets vanish, and the old connections stay dead afterwards."""
    seconds = scaled(30, least=7)
    with behind_a_proxy(engine, modems=4, send_ms=SEND_MS) as (gateway, database, proxy, simulator):
        database.insert_many(messages(4 * (seconds + 30) * 1000 // SEND_MS))
        wait_until(lambda: parts_sent(simulator) >= 40)
        usual = pace_over(simulator, 5)
        proxy.stall()
        during = pace_over(simulator, seconds)
        sent = parts_sent(simulator)
        urgent = database.insert("+15555550100", TEXT, priority=9)
        proxy.forget().resume()
        conditions = {
            "work resumes": lambda: database.row(urgent)["status"] != "queued",
            "the table is true": lambda: database.value(
                "SELECT COUNT(*) FROM sms_outbox WHERE status IN ('sent', 'delivered')") >= sent}
        if engine == "postgres":
            conditions["it listens"] = lambda: gateway.status()["databases"][0]["listening"]
        return seconds, during, usual, seconds_until(conditions)


def main():
    heading("Light on the customer's database")
    for engine in ENGINES:
        attached, alone, plain = writers_rates(engine)
        report(f"{engine}: inserts by eight writers", attached, "/s", ("plain table", plain),
               at_least=0.8)
        report("  with smsbridge stopped", alone, "/s", ("plain table", plain))
        behind, usual = delays(engine)
        report(f"{engine}: delay behind an open transaction", behind, "ms", ("without", usual))
        report(f"{engine}: queries when idle", idle_round_trips(engine), "/s")
    heading("Through an outage")
    for engine in ENGINES:
        seconds, during, usual, times = outage(engine)
        report(f"{engine}: parts during {seconds} s", during, "/s", ("before", usual),
               at_least=0.95)
        for what, time_taken in times.items():
            report(f"{engine}: until {what}", time_taken, "s",
                   at_most=2 if what == "the table is true" else 1)


if __name__ == "__main__":
    main()
