"""Rows that wait, made by the server, in each layout's outbox. The modem `away` never comes."""
from .layouts import ansi, create_gammu, create_smsserver

DIGITS = " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10)).join("()")
THOUSAND = f"(SELECT a.d * 100 + b.d * 10 + c.d AS n FROM {DIGITS} a, {DIGITS} b, {DIGITS} c)"
NUMBER = "(x.n * 1000 + y.n)"

# The table, and its columns for recipient, body, priority, route and the time to send.
COLUMNS = {
    "native": ("sms_outbox", "recipient", "body", "priority", "route", "send_at"),
    "gammu": ("outbox", '"DestinationNumber"', '"TextDecoded"', '"Priority"', '"SenderID"',
              '"SendingDateTime"'),
    "smsserver": ("smsserver_out", "recipient", "text", "priority", "gateway_id", None),
}
REQUIRED = {"gammu": {'"CreatorID"': "''"}, "smsserver": {"create_date": "CURRENT_TIMESTAMP"}}


def prepare(gateway, database, layout):
    {"gammu": create_gammu, "smsserver": create_smsserver}.get(layout, lambda _: None)(database)
    gateway.set("database main", layout=layout).set("modem away", device=gateway.folder / "none")
    gateway.migrate()


def add_rows(database, layout, count, body, priority="0", route=None, send_at=None):
    """`priority` and `send_at` are SQL, in which NUMBER counts the rows from 0."""
    table, *names = COLUMNS[layout]
    values = [f"4400000000000 + {NUMBER}", f"'{body}'", priority, route and f"'{route}'", send_at]
    columns = {name: value for name, value in zip(names, values) if value}
    columns |= REQUIRED.get(layout, {})
    numbers = "(SELECT 0 AS n) x, (SELECT 0 AS n) y" if count == 1 else \
        f"(SELECT n FROM {THOUSAND} t WHERE n * 1000 < {count}) x, {THOUSAND} y"
    database.execute(ansi(database, f"INSERT INTO {table} ({', '.join(columns)}) SELECT "
                          f"{', '.join(columns.values())} FROM {numbers} WHERE {NUMBER} < {count}"))
