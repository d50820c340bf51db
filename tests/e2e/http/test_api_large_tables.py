"""What a request reads of a table that has many other rows."""
import pytest

from harness.api import api_of
from harness.waiting import THOUSAND


@pytest.mark.engines("mysql")
def test_references_are_looked_up_by_index_where_most_rows_have_none(gateway, database):
    def scanned():
        return sum(int(row["Value"])
                   for row in database.query("SHOW GLOBAL STATUS LIKE 'Handler_read%next'"))

    gateway.migrate()
    database.execute("INSERT INTO sms_outbox (recipient, body, status) SELECT x.n, 'old', 'sent' "
                     f"FROM {THOUSAND} x, (SELECT n FROM {THOUSAND} t WHERE n < 10) y")
    database.query("ANALYZE TABLE sms_outbox")
    api = api_of(gateway)
    sheet = "".join(f"+1555{n:07}\n" for n in range(5120))
    before = scanned()
    assert api.post("import/preview", {"csv": sheet, "body": "x", "client_ref": "May"})["messages"]
    assert scanned() - before < 150_000, "each of the 20 look-ups has read 10,000 rows"
