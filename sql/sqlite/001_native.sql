CREATE TABLE sms_outbox (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    recipient    TEXT NOT NULL,
    body         TEXT NOT NULL,
    priority     INTEGER NOT NULL DEFAULT 0 CONSTRAINT priority_is_a_whole_number
                     CHECK (typeof(priority) = 'integer' AND abs(priority) <= 2147483647),
    send_at      TIMESTAMP,
    expires_at   TIMESTAMP,
    route        TEXT,
    want_report  BOOLEAN NOT NULL DEFAULT 1,
    flash        BOOLEAN NOT NULL DEFAULT 0,
    client_ref   TEXT UNIQUE,
    created_at   TIMESTAMP NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    status       TEXT NOT NULL DEFAULT 'queued',
    node         TEXT,
    claim_token  TEXT,
    modem        TEXT,
    parts        INTEGER,
    attempts     INTEGER NOT NULL DEFAULT 0,
    requeued_at  TIMESTAMP,
    sent_at      TIMESTAMP,
    delivered_at TIMESTAMP,
    error_code   TEXT,
    error_text   TEXT
);
-- send_at may be ISO 8601 text, Unix seconds or Unix milliseconds; it is sorted as milliseconds.
CREATE INDEX sms_outbox_queued ON sms_outbox (
    priority,
    CAST(CASE WHEN typeof(send_at) = 'text' THEN (julianday(send_at) - 2440587.5) * 86400000 + 0.5
              WHEN send_at < 100000000000 THEN send_at * 1000 ELSE send_at END AS INTEGER)
) WHERE status = 'queued';
CREATE INDEX sms_outbox_held ON sms_outbox (node) WHERE status IN ('sending', 'unknown');

CREATE TRIGGER sms_outbox_no_ref AFTER INSERT ON sms_outbox WHEN NEW.client_ref = ''
BEGIN
    UPDATE sms_outbox SET client_ref = NULL WHERE id = NEW.id;
END;
CREATE TRIGGER sms_outbox_no_ref_again AFTER UPDATE OF client_ref ON sms_outbox
WHEN NEW.client_ref = ''
BEGIN
    UPDATE sms_outbox SET client_ref = NULL WHERE id = NEW.id;
END;
