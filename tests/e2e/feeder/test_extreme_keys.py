"""Keys at the ends of their column's range must not disturb sending, or finding a phone."""
import pytest

from harness import wait_until
from harness.api import api_of
from harness.waiting import add_rows, prepare

PHONE = "+447700900123"


def ids_of_phone(api, **query):
    return [int(row["id"]) for row in api.walk("messages", recipient=PHONE, **query)]


@pytest.mark.slow_with(engine=["mysql"])
def test_the_ends_of_64_bits(gateway, database):
    ids = [2**63 - 1, 2**63 - 2, -5, -2**63 + 1, -2**63]
    gateway.migrate()
    add_rows(database, "native", 700, "old")
    database.execute("UPDATE sms_outbox SET status = 'sent'")
    for id in ids:
        database.insert(PHONE, "x", id=id)
    api = api_of(gateway)
    for id in ids:
        database.wait_status(id, "delivered")
    wait_until(lambda: database.value("SELECT count(*) FROM sms_phones") == 703)
    assert ids_of_phone(api) == ids_of_phone(api, limit=1) == ids

    database.insert(PHONE, "between them", id=701, status="draft")
    assert ids_of_phone(api) == [*ids[:2], 701, *ids[2:]]
    wait_until(lambda: database.value("SELECT count(*) FROM sms_phones") == 704)
    assert "indexing phone numbers" not in gateway.log()


@pytest.mark.engines("postgres")
def test_the_ends_of_32_bits(gateway, database, simulator):
    """PostgreSQL refuses a bound value that the key's column cannot hold."""
    prepare(gateway, database, "smsserver")
    database.execute("ALTER TABLE smsserver_out ALTER id TYPE integer")
    for id in (2**31 - 1, -2**31):
        add_rows(database, "smsserver", 1, "end")
        database.execute("UPDATE smsserver_out SET id = ?, recipient = ? WHERE id IN (1, 2)",
                         id, PHONE)
    add_rows(database, "smsserver", 1500, "stays", route="away")
    api = api_of(gateway)
    simulator.wait_for_air(2)
    wait_until(lambda: database.value("SELECT count(*) FROM smsbridge_phones") == 1502)
    assert ids_of_phone(api, limit=1) == [2**31 - 1, -2**31]

    # The claim of an indexed row makes the index look at it again.
    database.execute("UPDATE smsserver_out SET status = 'U', recipient = '+15555550123' "
                     "WHERE text = 'end'")
    simulator.wait_for_air(4)
    wait_until(lambda: database.value(
        "SELECT count(*) FROM smsbridge_phones WHERE ending = (SELECT ending FROM smsbridge_phones "
        "WHERE row_id = ?)", 2**31 - 1) == 2 and not ids_of_phone(api))
    add_rows(database, "smsserver", 1, "new")
    simulator.wait_for_air(5)
    assert "database main:" not in "".join(
        line for line in gateway.log().splitlines() if "warning" in line)
