-- What someone else's outbox has no columns for: one row for each of its rows that we have claimed.
CREATE TABLE sms_claims (
    row_key      TEXT NOT NULL,
    outbox       TEXT NOT NULL,
    node         TEXT NOT NULL,
    token        TEXT NOT NULL,
    status       TEXT NOT NULL,
    claimed_ms   INTEGER NOT NULL,
    requeued_ms  INTEGER,
    parts_before INTEGER NOT NULL DEFAULT 0,
    modem        TEXT,
    parts        INTEGER,
    attempts     INTEGER,
    sent_ms      INTEGER,
    delivered_ms INTEGER,
    error_code   TEXT,
    error_text   TEXT,
    PRIMARY KEY (row_key, outbox)
);
CREATE INDEX sms_claims_held ON sms_claims (status, node);
CREATE INDEX sms_claims_age ON sms_claims (claimed_ms);

-- The one node that claims from such an outbox.
CREATE TABLE sms_leases (
    outbox TEXT NOT NULL PRIMARY KEY,
    node   TEXT NOT NULL
);

-- The client_ref of each row that came through the API with one.
CREATE TABLE sms_refs (
    client_ref TEXT NOT NULL,
    outbox     TEXT NOT NULL,
    row_key    TEXT NOT NULL,
    created_ms INTEGER NOT NULL,
    PRIMARY KEY (client_ref, outbox)
);
CREATE INDEX sms_refs_row ON sms_refs (row_key);
CREATE INDEX sms_refs_age ON sms_refs (created_ms);
