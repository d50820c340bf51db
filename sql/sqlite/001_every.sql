CREATE TABLE sms_inbox (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    sender           TEXT NOT NULL,
    body             TEXT NOT NULL,
    data             BLOB,
    coding           TEXT,
    source_port      INTEGER,
    destination_port INTEGER,
    modem            TEXT NOT NULL,
    parts            INTEGER NOT NULL DEFAULT 1,
    complete         BOOLEAN NOT NULL DEFAULT 1,
    sent_at          TIMESTAMP,
    received_at      TIMESTAMP NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    processed        BOOLEAN NOT NULL DEFAULT 0
);

-- smsbridge fills match_key for each number that it has not seen, however that is spelled.
CREATE TABLE sms_blocklist (
    number       TEXT NOT NULL PRIMARY KEY,
    reason       TEXT,
    created_at   TIMESTAMP NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    match_key    INTEGER,
    keyed_number TEXT,
    keyed_at     TIMESTAMP,
    unkeyed      INTEGER AS (CASE WHEN keyed_number = number THEN 0 ELSE 1 END) STORED
);
CREATE INDEX sms_blocklist_match ON sms_blocklist (match_key);
CREATE INDEX sms_blocklist_keyed ON sms_blocklist (unkeyed, keyed_at);

CREATE TABLE sms_nodes (
    outbox           TEXT NOT NULL,
    node             TEXT NOT NULL,
    section          TEXT NOT NULL,
    run              TEXT NOT NULL,
    journal_sequence INTEGER NOT NULL DEFAULT 0,
    written_sequence INTEGER NOT NULL DEFAULT 0,
    inbox_mark       INTEGER NOT NULL DEFAULT 0,
    routes           TEXT NOT NULL,
    timeout_ms       INTEGER NOT NULL,
    stopped          INTEGER NOT NULL DEFAULT 0,
    beat_ms          INTEGER NOT NULL,
    beat_at          TIMESTAMP NOT NULL,
    PRIMARY KEY (outbox, node)
);

CREATE TABLE sms_schema (version INTEGER PRIMARY KEY);
