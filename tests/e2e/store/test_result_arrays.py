"""Results are written many at a time, on PostgreSQL as arrays. Each must reach its own row."""
from harness import wait_until

ODD = ('"', "\\", '\\"', "a,b", "{NULL}", "NULL", "'", " ", "短信", '"\\' * 40)


def test_each_row_gets_its_own_result_back_whatever_its_text(make_site, engine):
    gateway, database, _ = make_site(1, engine)
    database.insert_many([(f"+1555555{number:04}", "hello") for number in range(100)])
    gateway.start()
    database.wait_all("delivered")
    gateway.stop()
    rows = database.rows()
    with database.transaction():
        for row in rows:
            row["error_text"] = ODD[row["id"] % len(ODD)]
            # The error's text is the last thing in kept_result.
            kept = database.value("SELECT kept_result FROM sms_outbox WHERE id = ?", row["id"])
            database.execute(
                "UPDATE sms_outbox SET kept_result = ?, kept_version = kept_version + 1, "
                "status = 'queued', modem = NULL, sent_at = NULL WHERE id = ?",
                kept + row["error_text"], row["id"])
    gateway.start()

    def results(rows):
        names = ("status", "claim_token", "modem", "parts", "sent_at", "error_code", "error_text")
        return [[row[name] for name in names] for row in rows]

    wait_until(lambda: results(database.rows()) == results(rows), database.rows)
