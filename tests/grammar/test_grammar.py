"""
Every statement that smsbridge generates for SQL Server and Oracle, through a parser for that
engine. This checks grammar only: neither types, nor names, nor locking.
"""
import itertools
import json
import os
import re
import sqlite3
import subprocess
from pathlib import Path

import pytest
from sqlfluff.core import Linter

HERE = Path(__file__).parent
BUILD = Path(os.environ["SMSBRIDGE_BUILD"]).resolve()
SERVERS = {"mssql": "Microsoft SQL Server", "oracle": "Oracle"}


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def generated(engine):
    lines = output(BUILD / "tests/grammar/statements", SERVERS[engine], HERE / "layouts.conf")
    return [json.loads(line) for line in lines.splitlines()]


def without_exec(sql):
    """T-SQL's EXEC ('...') as the statement that it runs."""
    def unquoted(found):
        return found[1].replace("' + @owner + '", "dbo").replace("''", "'")

    return re.sub(r"EXEC \('(.*?)'\)(?=;)", unquoted, sql, flags=re.DOTALL)


def statements(engine):
    found = generated(engine)
    printed = output(BUILD / "smsbridge", "migrate", "--print", "--from", "0", "--engine", engine,
                     "--database", "native", "--config", HERE / "layouts.conf")
    # The first line for Oracle is for SQL*Plus, not for the server.
    found.append(re.sub("WHENEVER .*", "", printed))
    return sorted({piece for script in map(without_exec, found)
                   for sql in script.split(";\n") if sql.strip()
                   for piece in pieces(re.sub("smsbridge_|scratch_", "sms_", sql))})


def pieces(sql):
    """
    The parsers take minutes over deep nesting, and most of it recurs. So each CASE, subquery and
    long expression for a time is taken out, innermost first, and parsed by itself.
    """
    while found := re.search(r"\bCASE\b((?!\bCASE\b).)*?\bEND\b", sql, re.DOTALL):
        yield from calls_apart(f"SELECT {found[0]} FROM things")
        sql = f"{sql[:found.start()]}(1){sql[found.end():]}"
    yield from calls_apart(sql)


def calls_apart(sql):
    for found in reversed(list(re.finditer(r"\(SELECT |DATEDIFF_BIG\(|\(ROUND\(", sql))):
        end, depth = sql.index("(", found.start()) + 1, 1
        while depth:
            depth, end = depth + {"(": 1, ")": -1}.get(sql[end], 0), end + 1
        inner, query = sql[found.start():end], found[0] == "(SELECT "
        yield inner[1:-1] if query else f"SELECT {inner} FROM things"
        sql = sql[:found.start()] + ("(SELECT 1 FROM things)" if query else "(1)") + sql[end:]
    yield sql


# What the vendors document and the parsers lack. These forms are left out.
GAPS = {
    "mssql": [(r"AS \(\(1\)\) PERSISTED", "int"),
              (r"(ORDER BY .*) OFFSET 0 ROWS FETCH NEXT (\?|\d+) ROWS ONLY *$", r"\1"),
              ("WITH NOCHECK ", ""),
              (r"IF UPDATE\(\w+\) OR UPDATE\(\w+\)", "IF 1 = 1"),
              (r"^SET (LOCK_TIMEOUT|ANSI_NULLS,) .*", "SELECT 1")],
    "oracle": [(r"GENERATED ALWAYS AS\s+\(\(1\)\) VIRTUAL", ""),
               (" INVISIBLE", ""),
               (r"^ALTER SESSION SET .*", "SELECT 1 FROM dual")],
}


def bridge_gaps(engine, sql):
    for pattern, replacement in GAPS[engine]:
        sql = re.sub(pattern, replacement, sql)
    return sql


def mssql_faults(texts):
    texts = [bridge_gaps("mssql", sql) for sql in texts]
    linter = Linter(dialect="tsql")
    parsed = (linter.parse_string(sql.replace("?", "@value") + "\n") for sql in texts)
    return ["; ".join(violation.desc() for violation in each.violations) for each in parsed]


def oracle_faults(texts):
    texts = [bridge_gaps("oracle", sql).replace("?", ":value1").strip().rstrip(";") + ";"
             for sql in texts]
    return json.loads(output("node", BUILD / "grammar/plsql.cjs", input=json.dumps(texts)))


FAULTS = {"mssql": mssql_faults, "oracle": oracle_faults}


@pytest.mark.parametrize("share", range(4))
@pytest.mark.parametrize("engine", SERVERS)
def test_every_statement_parses(engine, share):
    texts = statements(engine)[share::4]
    assert len(texts) > 50
    faults = [f"{sql}\n  -> {fault}" for sql, fault in zip(texts, FAULTS[engine](texts)) if fault]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("engine", SERVERS)
def test_the_check_can_fail(engine):
    wrong = ["SELECT id FROM sms_outbox ORDER BY id LIMIT 5",
             "INSERT INTO sms_inbox (body) VALUES (?) ON CONFLICT DO NOTHING",
             "SELECT CASE WHEN id = 1 THEN 2 FROM sms_outbox",
             "SELECT id FROM sms_outbox WHERE id = 1 FOR UPDATE SKIP LOCKED" if engine == "mssql"
             else "SELECT id FROM sms_outbox WITH (UPDLOCK, READPAST) WHERE id = 1"]
    assert all(FAULTS[engine](wrong))


def outermost(sql):
    """With "()" for whatever is in brackets, and no literals."""
    sql = re.sub("'[^']*'", "0", sql)
    while "(" in sql:
        sql = re.sub(r"\([^()]*\)", "[]", sql)
    return sql.replace("[]", "()")


def test_oracle_gets_a_name_for_each_column_beside_fetch_first():
    # It wraps such a SELECT in another, and gives ORA-00918 if two columns' names are alike.
    limited = [outermost(re.sub('"[^"]*"', "quoted", sql)) for sql in generated("oracle")
               if sql.endswith("ROWS ONLY")]
    assert len(limited) > 50
    for sql in limited:
        columns = sql.removeprefix("SELECT ").partition(" FROM ")[0].split(", ")
        names = [re.search(r"\w*$", column)[0] for column in columns]
        assert len(columns) == 1 or (len(set(names)) == len(names) and all(
            re.fullmatch("[a-z][a-z_]*", name) for name in names)), sql


def test_oracle_need_not_guess_a_bound_values_type():
    bare = re.compile(r"(COALESCE|NVL)\((\w+, )?\?[,)]|CASE \(?\?")
    assert not [sql for sql in generated("oracle") if bare.search(sql)]


def test_sql_server_is_left_with_nothing_that_depends_on_set_options():
    script = "".join(path.read_text() for path in sorted(HERE.parents[1].glob("sql/mssql/*")))
    filtered = re.findall(r"INDEX (\w+) ON \w+ \([^)]*\)\s+WHERE", script)
    computed = re.findall(r"(\w+) +AS \(.*\) PERSISTED", script)
    assert filtered and all(f"DROP INDEX {name} " in script for name in filtered)
    assert computed and all(f"DROP COLUMN {name};" in script for name in computed)
    assert not re.search(r"TRIGGER \w+ ON sms_outbox|TRIGGER .* INSERT", script)


def test_the_indexes_of_changed_rows_miss_no_row_that_matters():
    [ranges, wanted] = next(found.groups() for sql in generated("mssql") if (found := re.search(
        r"sms_outbox_changed.*?WHERE (\(status NOT IN .*?\)\)) AND (\(status <> .*\))\) ", sql))
        and "has_campaigns" not in sql)
    oracles = re.search("CASE WHEN(.*)THEN 1", (HERE.parents[1] / "sql/oracle/002_native.sql")
                        .read_text(), re.DOTALL)[1].replace("NVL", "COALESCE")
    statuses = ["queued", "resend", "sending", "unknown", "sent", "failed", "cancelled", "draft"]
    tokens = [None, "a", "b"]
    table = sqlite3.connect(":memory:")
    table.execute("CREATE TABLE rows (status, kept_seen, claim_token, kept_token, requeued_at, "
                  "kept_version AS (kept_seen IS NOT NULL))")
    table.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", itertools.product(
        statuses, [None, *statuses], tokens, tokens, [None, 1]))

    def rows(condition):
        return set(table.execute(f"SELECT * FROM rows WHERE {condition}"))

    assert rows(oracles) == rows(wanted) != set()
    missed = rows(f"{wanted} AND (kept_seen NOTNULL OR kept_token ISNULL)") - rows(ranges)
    assert {row[:2] for row in missed} == {(name, name) for name in statuses[4:7]}


def test_the_store_has_no_call_that_is_left_out():
    # These are reached through the others.
    inner = re.compile("session_|sql_|database|mapping_|layout_|gammu_|inbox_(fit|insert_[om])|"
                       "outbox_read_|keys_run|window_find|browse_complete_bodies|"
                       "outbox_write_kept|rows_find_claims|schema_ensure_once|"
                       "trial_")  # which tries nothing on these engines
    calls = {name for header in (HERE.parents[1] / "src/store").glob("*.h") for name in re.findall(
        r"(\w+)\((?:struct session|const struct outbox) \*", header.read_text())}
    source = (HERE / "statements.c").read_text()
    assert len(calls) > 30
    assert not [name for name in calls if f"{name}(" not in source and not inner.match(name)]
