"""What a request reads of a table that has many other rows."""
import pytest

from harness import wait_until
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


@pytest.mark.engines("postgres")
def test_an_export_reads_its_campaign_once_and_not_for_each_page(gateway, database):
    gateway.migrate()
    for name in "ab":
        database.execute("INSERT INTO sms_outbox (recipient, body, status, campaign) "
                         "SELECT n, 'old', 'sent', ? FROM generate_series(1, 5000) n", name)
    assert len(api_of(gateway).get("export/messages.csv", campaign="a").splitlines()) == 5001
    gateway.stop()
    wait_until(lambda: database.value("SELECT count(*) FROM pg_stat_activity WHERE datname = "
                                      "current_database() AND usename = current_user") == 1)
    assert 5000 <= database.value("SELECT idx_tup_read FROM pg_stat_user_indexes "
                                  "WHERE indexrelname = 'sms_outbox_campaign'") < 20_000
