-- The node's own record. Times are milliseconds since 1970 by this machine's clock.
-- It holds no outgoing text: a fingerprint is enough to know a row again.

-- One row for each start. A claim token begins with its run's name.
-- `birth` is that of this file; `forgotten` is the run's highest token among pruned messages.
CREATE TABLE runs (
    id        INTEGER PRIMARY KEY,
    name      TEXT NOT NULL UNIQUE,
    sequence  INTEGER NOT NULL,
    birth     INTEGER NOT NULL,
    closed    INTEGER NOT NULL DEFAULT 0,
    forgotten TEXT NOT NULL DEFAULT ''
);

-- An outbox row, from its first part or its refusal. `sequence` orders the write-back.
-- `id` is the sequence number at its making, and so is never used again.
CREATE TABLE messages (
    id           INTEGER PRIMARY KEY,
    database     TEXT NOT NULL COLLATE NOCASE,
    row_key      TEXT NOT NULL,
    token        TEXT NOT NULL,
    fingerprint  INTEGER NOT NULL,
    recipient    TEXT NOT NULL,
    status       INTEGER NOT NULL,
    retired      INTEGER NOT NULL DEFAULT 0,
    modem        TEXT,
    sim          INTEGER,
    reference    INTEGER,
    language     INTEGER,
    parts        INTEGER NOT NULL DEFAULT 0,
    parts_done   INTEGER NOT NULL DEFAULT 0,
    serial       INTEGER NOT NULL DEFAULT 0,
    attempts     INTEGER NOT NULL DEFAULT 0,
    failures     INTEGER NOT NULL DEFAULT 0,
    retry_at     INTEGER,
    sent_at      INTEGER,
    delivered_at INTEGER,
    error_code   TEXT,
    error_text   TEXT,
    changed_at   INTEGER NOT NULL,
    sequence     INTEGER
);
CREATE INDEX messages_row ON messages (row_key);
CREATE INDEX messages_changes ON messages (database, sequence) WHERE sequence IS NOT NULL;

-- One try of one part. `reference` is the one that it got, or in doubt the one expected.
CREATE TABLE attempts (
    message       INTEGER NOT NULL,
    serial        INTEGER NOT NULL,
    part          INTEGER NOT NULL,
    state         INTEGER NOT NULL,
    sim           INTEGER NOT NULL,
    number_key    INTEGER NOT NULL,
    want_report   INTEGER NOT NULL,
    at            INTEGER NOT NULL,
    reference     INTEGER,
    report_status INTEGER,
    report_stamp  INTEGER,
    reported_at   INTEGER,
    error_text    TEXT,
    PRIMARY KEY (message, serial)
) WITHOUT ROWID;
CREATE INDEX attempts_reports ON attempts (sim, reference, number_key, at)
    WHERE reference IS NOT NULL AND want_report;

-- The tokens with which rows came back to be sent again, so that each request counts once.
CREATE TABLE resends (
    row_key TEXT NOT NULL,
    token   TEXT NOT NULL,
    at      INTEGER NOT NULL,
    UNIQUE (row_key, token)
);

-- `doubt_since` is set while parts may have used references that we were not told of.
CREATE TABLE sims (
    id             INTEGER PRIMARY KEY,
    name           TEXT NOT NULL UNIQUE,
    last_reference INTEGER,
    doubt_since    INTEGER,
    centre_ahead   INTEGER NOT NULL DEFAULT 0
);

-- By quarter of an hour, since every time zone's days begin on one. `at` is its last part's time.
CREATE TABLE sim_spending (
    quarter INTEGER NOT NULL,
    sim     INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    parts   INTEGER NOT NULL,
    PRIMARY KEY (quarter, sim)
) WITHOUT ROWID;
CREATE INDEX sim_spending_sim ON sim_spending (sim, quarter);

CREATE TABLE recipient_spending (
    number_key INTEGER NOT NULL,
    recipient  TEXT NOT NULL,
    at         INTEGER NOT NULL,
    parts      INTEGER NOT NULL
);
CREATE INDEX recipient_spending_number ON recipient_spending (number_key, at);

-- A received message until it is in the inbox. `sequence` is set once it is whole or overdue.
CREATE TABLE inbound (
    id        INTEGER PRIMARY KEY,
    mark      INTEGER NOT NULL,
    database  TEXT NOT NULL COLLATE NOCASE,
    modem     TEXT NOT NULL,
    sender    TEXT NOT NULL,
    reference INTEGER NOT NULL,
    total     INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    tried     INTEGER NOT NULL DEFAULT 0,
    sequence  INTEGER
);
CREATE INDEX inbound_open ON inbound (sender, reference) WHERE sequence IS NULL;
CREATE INDEX inbound_ready ON inbound (database, sequence, at);

CREATE TABLE inbound_parts (
    inbound INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    pdu     BLOB NOT NULL,
    PRIMARY KEY (inbound, number)
) WITHOUT ROWID;

-- Received parts that a modem may show again.
CREATE TABLE seen (
    modem       TEXT NOT NULL,
    fingerprint INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    UNIQUE (fingerprint, modem)
);

CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
