"""In someone else's table, a row that gets a deleted row's key does not get its client_ref."""
import time

import pytest

from harness.api import api_of
from harness.layouts import create, create_gammu

PHONE = "+15555550123"


def age_references(database):
    database.execute("UPDATE smsbridge_refs SET created_ms = created_ms - 3600000")


@pytest.mark.parametrize("through", ["the API", "SQL"])
def test_a_new_row_has_no_old_reference(make_gateway, database, engine, through):
    create(database, "texts", "id KEY, phone varchar(20), body text, state varchar(20), "
                              "made timestamp NULL")
    api = api_of(make_gateway(database).set(
        "database main", layout="custom", table="texts", key_column="id", recipient_column="phone",
        body_column="body", status_column="state", created_column="made"))
    old = api.send("old", client_ref="order-1")
    assert old["client_ref"] == "order-1"
    made = database.value("SELECT made FROM texts")
    database.run_script({"postgres": "TRUNCATE texts RESTART IDENTITY", "mysql": "TRUNCATE texts",
                         "sqlite": "DELETE FROM texts; DELETE FROM sqlite_sequence"}[engine])
    if through == "SQL":
        age_references(database)
        database.execute("INSERT INTO texts (phone, body, state, made) VALUES (?, ?, ?, ?)",
                         PHONE, "new", "queued", made)
    else:
        api.send("new")
    new = api.get(f"messages/{old['id']}")
    assert (new["body"], new["client_ref"]) == ("new", None)
    api.post("messages", {"recipient": PHONE, "body": "old", "client_ref": "order-1"}, expect=409)


@pytest.mark.slow
def test_a_resend_on_gammus_tables_keeps_its_reference(gateway, database, engine, simulator):
    create_gammu(database)
    api = api_of(gateway.set("database main", layout="gammu"))
    id = api.send(client_ref="order-1")["id"]
    api.wait_status(id, "delivered")
    age_references(database)
    assert api.get(f"messages/{id}")["client_ref"] is None
    column = "InsertIntoDB" if engine == "mysql" else '"InsertIntoDB"'
    database.execute(f"UPDATE sentitems SET {column} = ?", "2020-01-01 00:00:00")
    assert api.get(f"messages/{id}")["client_ref"] == "order-1"
    time.sleep(1.5)  # The row was not really that old, and its stamp must not come again.
    api.post(f"messages/{id}/resend")
    simulator.wait_for_air(2)
    assert api.wait_status(id, "delivered")["client_ref"] == "order-1"
