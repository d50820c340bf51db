"""The ODBC driver, against PostgreSQL and MariaDB. `make test-odbc` runs the other tests on it."""
import socket

import pytest

from harness import dumps, wait_until
from harness.backlog import assert_sent_once, queue
from harness.databases import PASSWORD, USER
from harness.proxy import Proxy
from test_drivers import run_c

pytestmark = pytest.mark.engines("odbc")


def test_what_every_driver_promises(database):
    run_c("test_database", database.url)
    run_c("test_database_server", database.url, "a_failed_wait_commits_nothing")


def test_a_call_ends_when_packets_vanish(database):
    with Proxy(database.server.port) as proxy:
        traps = [proxy.swallow_reply(b"vanish") for _ in range(3)]
        run_c("test_database_server", database.url_at(proxy.port),
              "a_call_ends_by_its_deadline_when_packets_vanish")
    assert all(trap.sprung.is_set() for trap in traps)


def test_messages_go_both_ways_beside_a_silent_server(gateway, database, simulator, cleanup):
    silent = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    gateway.migrate().set_modems(inbox="main")
    gateway.set("database silent", url=database.url_at(silent.getsockname()[1])).start(wait=False)
    queue(database, 20)
    simulator.receive("答复 😀\r\n")
    assert_sent_once(database, simulator)
    assert database.wait_inbox(1)[0]["body"] == "答复 😀\r\n"


def test_a_connection_that_the_server_ended_is_replaced(gateway, database, simulator):
    gateway.start()
    wait_until(lambda: database.query(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE application_name = 'smsbridge' AND datname = current_database()"))
    queue(database, 3)
    assert_sent_once(database, simulator)


def test_the_password_setting_needs_no_escapes(make_gateway, database, cleanup):
    password = "a;b}c{ %41+ü="
    admin = cleanup.enter_context(database.admin())
    admin.execute(f"CREATE ROLE odd LOGIN IN ROLE {USER} PASSWORD ?", password)
    cleanup.callback(admin.execute, "DROP OWNED BY odd CASCADE; DROP ROLE odd")
    url = database.url.replace(f"UID={USER};PWD={PASSWORD}", "UID=odd")
    gateway = make_gateway().set("database main", url=url, password=password).migrate()
    gateway.set("database main", password="wrong-secret")
    said = gateway.command("migrate", expect=1).stderr + gateway.command("config").stdout
    assert "authentication failed" in said and "wrong-secret" not in said


def test_a_data_sources_driver_decides_how_the_password_is_passed(make_gateway, database, cleanup):
    password = "50%41+x"  # psqlODBC decodes it, unless it is in braces
    admin = cleanup.enter_context(database.admin())
    admin.execute(f"CREATE ROLE coded LOGIN IN ROLE {USER} PASSWORD ?", password)
    cleanup.callback(admin.execute, "DROP OWNED BY coded CASCADE; DROP ROLE coded")
    gateway = make_gateway().set("database main", url="odbc:DSN=erp;UID=coded", password=password)
    sources = gateway.folder / "odbc.ini"
    sources.write_text("[erp]\nDriver = PostgreSQL Unicode\nServername = 127.0.0.1\n"
                       f"Port = {database.server.port}\nDatabase = {database.name}\n")
    gateway.environment["ODBCINI"] = str(sources)
    gateway.migrate()


def test_a_renamed_section_still_waits_for_vanished_tables(make_gateway, database):
    gateway = make_gateway(database).start()
    gateway.stop()
    database.close()
    dumps.empty(database)
    gateway.remove("database main")
    gateway.set("database renamed", url=database.url).start(wait=False)
    gateway.wait_log("its tables have vanished")


@pytest.mark.parametrize("url, words", [
    ("odbc:just a name", "odbc:DSN=NAME"),
    ("odbc:DSN=no such source;PWD=hidden", "Data source name not found"),
    ("odbc:Driver=hidden.so;PWD={hidden}", "Can't open lib '******.so'"),
])
def test_a_bad_connection_string_is_explained(make_gateway, url, words):
    said = make_gateway().set("database main", url=url).command("migrate", expect=1).stderr
    assert words in said and "hidden" not in said


@pytest.mark.parametrize("kind, words", [("mssql", 'ON sms_outbox TO "sms"'),
                                         ("oracle", 'ON sms_outbox TO "SMS"')])
def test_the_sql_can_be_printed_without_a_server(make_gateway, kind, words):
    gateway = make_gateway().set("database main", url="odbc:DSN=no such source")
    assert "--engine" in gateway.command("migrate", "--print", expect=2).stderr
    sql = gateway.command("migrate", "--print", "--from", "0", "--engine", kind, "--user", "sms")
    assert "CREATE TABLE sms_outbox" in sql.stdout and words in sql.stdout


def test_mariadbs_driver_passes_the_deep_check(make_gateway, mysql, simulator):
    gateway = make_gateway(modems=simulator.devices).set(
        "database main", password=PASSWORD,
        url=f"odbc:Driver={{MariaDB Unicode}};Server=127.0.0.1;Port={mysql.server.port};"
            f"Database={mysql.name};UID={USER}")
    assert gateway.command("check", "--deep").stdout.count("operating") == 2
