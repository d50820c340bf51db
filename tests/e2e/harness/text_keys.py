"""An application's own outbox whose keys are text, with rows that the server makes."""
from .waiting import NUMBER, THOUSAND


def prepare_texts(gateway, database, indexed):
    database.execute("CREATE TABLE texts (id varchar(40) PRIMARY KEY, phone varchar(20), "
                     "body varchar(200), state varchar(12), urgency integer NOT NULL, "
                     "modem varchar(20))")
    if indexed:
        database.execute("CREATE INDEX texts_waiting ON texts (state, urgency, id)")
    gateway.set("database main", layout="custom", table="texts", key_column="id",
                recipient_column="phone", body_column="body", status_column="state",
                priority_column="urgency", route_column="modem")
    gateway.set("modem away", device=gateway.folder / "none").migrate()


def add_texts(database, prefix, count, body, priority="0", route=None):
    """Each key is `prefix` and a rising number. `priority` is SQL, as for add_rows."""
    number = f"1000000 + {NUMBER}"
    key = f"CONCAT('{prefix}', {number})" if database.engine == "mysql" else \
        f"'{prefix}' || ({number})"
    numbers = "(SELECT 0 AS n) x, (SELECT 0 AS n) y" if count == 1 else \
        f"(SELECT n FROM {THOUSAND} t WHERE n * 1000 < {count}) x, {THOUSAND} y"
    database.execute(f"INSERT INTO texts SELECT {key}, 4400000000000 + {NUMBER}, '{body}', "
                     f"'queued', {priority}, {repr(route) if route else 'NULL'} "
                     f"FROM {numbers} WHERE {NUMBER} < {count}")
