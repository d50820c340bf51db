CREATE TABLE sms_inbox (
    id               bigint IDENTITY PRIMARY KEY,
    sender           nvarchar(255) NOT NULL,
    body             nvarchar(max) NOT NULL,
    data             varbinary(max) NULL,
    coding           varchar(16) NULL,
    source_port      int NULL,
    destination_port int NULL,
    modem            nvarchar(64) NOT NULL,
    parts            int NOT NULL DEFAULT 1,
    complete         bit NOT NULL DEFAULT 1,
    sent_at          datetimeoffset(3) NULL,
    received_at      datetimeoffset(3) NOT NULL DEFAULT SYSDATETIMEOFFSET(),
    processed        bit NOT NULL DEFAULT 0
);

-- smsbridge fills match_key for each number that it has not seen, however that is spelled.
CREATE TABLE sms_blocklist (
    number       nvarchar(255) COLLATE Latin1_General_100_BIN2 NOT NULL PRIMARY KEY,
    reason       nvarchar(max) NULL,
    created_at   datetimeoffset(3) NOT NULL DEFAULT SYSDATETIMEOFFSET(),
    match_key    bigint NULL,
    keyed_number nvarchar(255) COLLATE Latin1_General_100_BIN2 NULL,
    keyed_at     datetimeoffset(3) NULL,
    unkeyed      AS (CASE WHEN keyed_number = number THEN 0 ELSE 1 END) PERSISTED
);
CREATE INDEX sms_blocklist_match ON sms_blocklist (match_key);
CREATE INDEX sms_blocklist_keyed ON sms_blocklist (unkeyed, keyed_at);

CREATE TABLE sms_nodes (
    outbox           nvarchar(255) NOT NULL,
    node             nvarchar(64) NOT NULL,
    section          nvarchar(64) NOT NULL,
    run              varchar(64) NOT NULL,
    journal_sequence bigint NOT NULL DEFAULT 0,
    written_sequence bigint NOT NULL DEFAULT 0,
    inbox_mark       bigint NOT NULL DEFAULT 0,
    routes           nvarchar(max) NOT NULL,
    timeout_ms       bigint NOT NULL,
    stopped          int NOT NULL DEFAULT 0,
    beat_ms          bigint NOT NULL,
    beat_at          datetimeoffset(3) NOT NULL,
    PRIMARY KEY (outbox, node)
);

CREATE TABLE sms_schema (version int NOT NULL PRIMARY KEY);
