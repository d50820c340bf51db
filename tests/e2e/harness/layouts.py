"""Other people's tables, as their applications have them."""
import re
from pathlib import Path

from . import wait_until

GAMMU_SCHEMAS = Path("/usr/share/doc/gammu-smsd/examples")

_TYPES = {
    "sqlite": {"KEY": "INTEGER PRIMARY KEY AUTOINCREMENT", "MOMENT": "TEXT"},
    "postgres": {"KEY": "serial PRIMARY KEY", "MOMENT": "timestamp"},
    "mysql": {"KEY": "int unsigned NOT NULL AUTO_INCREMENT PRIMARY KEY", "MOMENT": "datetime"},
}

_SMSSERVER = {
    "smsserver_out": """id KEY, type varchar(1) NOT NULL DEFAULT 'O',
        recipient varchar(16) NOT NULL, text varchar(1000) NOT NULL, wap_url varchar(100),
        wap_expiry_date MOMENT, wap_signal varchar(1), create_date MOMENT NOT NULL,
        originator varchar(16) NOT NULL DEFAULT ' ', encoding varchar(1) NOT NULL DEFAULT '7',
        status_report int NOT NULL DEFAULT 0, flash_sms int NOT NULL DEFAULT 0,
        src_port int NOT NULL DEFAULT -1, dst_port int NOT NULL DEFAULT -1, sent_date MOMENT,
        ref_no varchar(64), priority int NOT NULL DEFAULT 0,
        status varchar(1) NOT NULL DEFAULT 'U', errors int NOT NULL DEFAULT 0,
        gateway_id varchar(64) NOT NULL DEFAULT '*'""",
    "smsserver_in": """id KEY, process int NOT NULL, originator varchar(16) NOT NULL,
        type varchar(1) NOT NULL, encoding varchar(1) NOT NULL, message_date MOMENT NOT NULL,
        receive_date MOMENT NOT NULL, text varchar(1000) NOT NULL, original_ref_no varchar(64),
        original_receive_date MOMENT, gateway_id varchar(64)""",
    "smsserver_calls": """id KEY, call_date MOMENT NOT NULL, gateway_id varchar(64) NOT NULL,
        caller_id varchar(64) NOT NULL""",
}


def ansi(database, sql):
    """Takes names in double quotes on every engine."""
    return sql.replace('"', "`") if database.engine == "mysql" else sql


def create(database, table, columns, charset="utf8mb4"):
    """KEY and MOMENT stand for the engine's types. On MySQL the table is MyISAM."""
    columns = re.sub(r"(?<!PRIMARY )\b(KEY|MOMENT)\b",
                     lambda found: _TYPES[database.engine][found[1]], columns)
    ending = f" ENGINE = MyISAM CHARSET = {charset}" if database.engine == "mysql" else ""
    database.execute(ansi(database, f"CREATE TABLE {table} ({columns}){ending}"))


def create_smsserver(database, charset="gbk", without=()):
    for table, columns in _SMSSERVER.items():
        if table not in without:
            create(database, table, columns, charset)


def create_gammu(database, schema=17):
    """From the files that Debian's gammu-smsd installs, with what schema 18 adds to them."""
    name = {"postgres": "pgsql"}.get(database.engine, database.engine)
    script = (GAMMU_SCHEMAS / f"{name}.sql").read_text()
    database.run_script(script.replace("CREATE LANGUAGE plpgsql;", ""))
    if schema == 18:
        for table, column in [("outbox", '"SendDays" integer NOT NULL DEFAULT 127'),
                              ("inbox", '"MessageID" integer NOT NULL DEFAULT -1'),
                              ("inbox", '"SequencePosition" integer NOT NULL DEFAULT 1'),
                              ("inbox", '"PartCount" integer NOT NULL DEFAULT 1')]:
            database.execute(ansi(database, f"ALTER TABLE {table} ADD {column}"))
        database.execute(ansi(database, 'UPDATE gammu SET "Version" = 18'))


def add(database, table, **columns):
    marks, values = database._marks(columns)
    names = ", ".join(f'"{name}"' for name in columns)
    database.execute(ansi(database, f"INSERT INTO {table} ({names}) VALUES (") + marks + ")",
                     *values)


def rows(database, table, order="1"):
    return database.query(ansi(database, f"SELECT * FROM {table} ORDER BY {order}"))


def wait_column(database, table, column, expected, order="1"):
    """Returns the rows once that column, read downwards, is `expected`."""
    def values():
        return [row[column] for row in rows(database, table, order)]

    wait_until(lambda: values() == list(expected),
               lambda: f"{column} to be {expected}, not {values()}")
    return rows(database, table, order)
