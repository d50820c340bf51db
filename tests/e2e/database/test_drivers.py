"""Runs the drivers' C tests, from tests/unit, on real servers."""
import os
import subprocess
from pathlib import Path

import psycopg2
import pytest

from harness import PATIENCE, ROOT, binary
from harness.databases import PASSWORD, USER
from harness.proxy import Proxy
from harness.topology import Pgbouncer

on_servers = pytest.mark.engines("postgres", "mysql")


def run_c(program, url, *names):
    """Runs all the program's usual tests, or those with these names."""
    path = Path(binary()).parent / "tests/unit/database" / program
    for name in names or [None]:
        done = subprocess.run([path, name] if name else [path], cwd=ROOT, capture_output=True,
                              encoding="utf-8", errors="replace", timeout=3 * PATIENCE,
                              env={**os.environ, "SMSBRIDGE_TEST_DATABASE": f"url = {url}"})
        assert done.returncode == 0 and "OK ]" in done.stdout, done.stdout + done.stderr


@pytest.fixture(params=["postgres", "pgbouncer", "mysql"])
def way(request, make_database, cleanup):
    """A database, and the port that leads to it."""
    database = make_database("mysql" if request.param == "mysql" else "postgres")
    if request.param == "pgbouncer":
        return database, cleanup.enter_context(Pgbouncer(database.server)).port
    return database, database.server.port


def test_what_every_driver_promises(way):
    database, port = way
    if database.engine == "mysql":  # MySQL 8 keeps a binary log, and so guards triggers.
        with database.admin() as admin:
            admin.execute("SET GLOBAL log_bin_trust_function_creators = ON")
    run_c("test_database", database.url_at(port))


def test_locks_are_given_up(way):
    database, port = way
    run_c("test_database_server", database.url_at(port),
          "the_server_frees_the_locks_of_a_silent_client", "a_failed_wait_commits_nothing",
          "a_session_outlasts_its_transactions_limits")


@on_servers
def test_a_call_ends_when_packets_vanish(database):
    with Proxy(database.server.port) as proxy:
        traps = [proxy.swallow_reply(b"vanish") for _ in range(3)]
        run_c("test_database_server", database.url_at(proxy.port) + "?sslmode=disable",
              "a_call_ends_by_its_deadline_when_packets_vanish")
    assert all(trap.sprung.is_set() for trap in traps)


@on_servers
def test_a_dead_connection_fails_no_work(database):
    run_c("test_database_server", database.url, "a_dead_connection_fails_no_first_call")


def test_the_servers_defaults_do_not_matter(way, cleanup):
    database, port = way
    admin = cleanup.enter_context(database.admin())
    if database.engine == "postgres":
        for setting in ("timezone = 'Asia/Tokyo'", "datestyle = German",
                        "default_transaction_isolation = serializable"):
            admin.execute(f"ALTER DATABASE {database.name} SET {setting}")
    else:
        cleanup.callback(admin.execute, "SET GLOBAL time_zone = DEFAULT, autocommit = 1")
        admin.execute("SET GLOBAL time_zone = '+09:00', autocommit = 0")
    run_c("test_database_server", database.url_at(port),
          "the_session_is_in_utc_and_reads_committed_rows")


def test_nothing_leaks_to_pgbouncers_other_clients(postgres):
    def state(connection):
        with connection.cursor() as cursor:
            cursor.execute("SELECT name, setting FROM pg_settings UNION ALL "
                           "SELECT name, statement FROM pg_prepared_statements UNION ALL "
                           "SELECT 'channel', pg_listening_channels() ORDER BY 1")
            return cursor.fetchall()

    with Pgbouncer(postgres.server, pool_size=1) as bouncer:
        other = psycopg2.connect(host="127.0.0.1", port=bouncer.port, dbname=postgres.name,
                                 user=USER, password=PASSWORD, application_name="other")
        other.autocommit = True
        before = state(other)
        run_c("test_database_server", postgres.url_at(bouncer.port), "writing_works")
        run_c("test_notify", postgres.url_at(bouncer.port))
        assert state(other) == before
        other.close()


@pytest.mark.parametrize("pooler", ["no", "yes"])
def test_a_sql_ascii_database_may_hold_anything(servers, cleanup, pooler):
    server = servers["postgres"].start()
    with server.admin() as admin:
        admin.execute(f"CREATE DATABASE ascii OWNER {USER} ENCODING SQL_ASCII TEMPLATE template0")
    database = server.database_type(server, "ascii")
    cleanup.callback(server.drop_database, database)
    database.execute(r"CREATE TABLE raw (t text); INSERT INTO raw VALUES (E'caf\xe9'), ('中')")
    run_c("test_database_server", f"{database.url}?pooler={pooler}",
          "invalid_text_does_not_fail_the_query")


def test_stale_statistics_do_not_make_a_scan(postgres):
    run_c("test_database_server", postgres.url, "a_plan_for_an_empty_table_does_not_stay")


def test_read_only_binds_a_privileged_user_too(mysql, cleanup):
    admin = cleanup.enter_context(mysql.admin())
    cleanup.callback(admin.execute, "SET GLOBAL read_only = OFF")
    run_c("test_database_server", admin.url, "a_read_only_server_gets_no_write")
    assert mysql.value("SELECT COUNT(*) FROM written") == 0


def test_a_binary_log_of_statements(make_server):
    server = make_server("mysql", log_bin="binlog", binlog_format="STATEMENT", server_id=1)
    with server.create_database() as database:
        run_c("test_database_server", database.url, "writing_works")


def test_a_long_batch_gets_through_a_slow_link(mysql):
    run_c("test_database_server", mysql.url, "a_long_batch_is_not_cut_while_it_advances")


def test_the_server_gets_no_local_file(mysql):
    run_c("test_database_server", mysql.url, "the_server_gets_no_local_file")


@on_servers
def test_a_local_socket(database):
    server = database.server
    place = (f"host={server.folder}&port={server.port}" if database.engine == "postgres"
             else f"socket={server.folder}/socket")
    run_c("test_database_server", f"{database.scheme}://{USER}:{PASSWORD}@/{database.name}?{place}",
          "writing_works")


def test_the_doorbell_follows_announcements(postgres, make_gateway):
    make_gateway(postgres).migrate()
    run_c("test_notify", postgres.url, "*")
