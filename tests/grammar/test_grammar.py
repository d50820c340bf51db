"""
Every statement that smsbridge generates for SQL Server and Oracle, through a parser for that
engine. This checks grammar only: neither types, nor names, nor locking.
"""
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from sqlfluff.core import Linter

HERE = Path(__file__).parent
BUILD = Path(os.environ["SMSBRIDGE_BUILD"]).resolve()
SERVERS = {"mssql": "Microsoft SQL Server", "oracle": "Oracle"}


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def statements(engine):
    lines = output(BUILD / "tests/grammar/statements", SERVERS[engine], HERE / "layouts.conf")
    found = [json.loads(line) for line in lines.splitlines()]
    printed = output(BUILD / "smsbridge", "migrate", "--print", "--from", "0", "--engine", engine,
                     "--database", "native", "--config", HERE / "layouts.conf")
    # The first line for Oracle is for SQL*Plus, not for the server.
    found.append(re.sub("WHENEVER .*", "", printed))
    return sorted({piece for script in found for sql in script.split(";\n") if sql.strip()
                   for piece in pieces(re.sub("smsbridge_|scratch_", "sms_", sql))})


def pieces(sql):
    """
    The parsers take minutes over deep nesting, and most of it recurs. So each CASE, subquery and
    long expression for a time is taken out, innermost first, and parsed by itself.
    """
    while found := re.search(r"\bCASE\b((?!\bCASE\b).)*?\bEND\b", sql):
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
              (r"^SET (LOCK_TIMEOUT|ANSI_NULLS,) .*", "SELECT 1")],
    "oracle": [(r"GENERATED ALWAYS AS\s+\(\(1\)\) VIRTUAL", ""),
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


def test_the_store_has_no_call_that_is_left_out():
    # These are reached through the others.
    inner = re.compile("session_|sql_|database|mapping_|layout_|gammu_|inbox_(fit|insert_[om])|"
                       "outbox_read_|keys_run|window_find|browse_complete_bodies")
    calls = {name for header in (HERE.parents[1] / "src/store").glob("*.h") for name in re.findall(
        r"(\w+)\((?:struct session|const struct outbox) \*", header.read_text())}
    source = (HERE / "statements.c").read_text()
    assert len(calls) > 30
    assert not [name for name in calls if f"{name}(" not in source and not inner.match(name)]
