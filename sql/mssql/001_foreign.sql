-- What someone else's outbox has no columns for: one row for each of its rows that we have claimed.
CREATE TABLE sms_claims (
    row_key      nvarchar(100) COLLATE Latin1_General_100_BIN2 NOT NULL,
    outbox       nvarchar(255) NOT NULL,
    node         nvarchar(64) NOT NULL,
    token        varchar(64) NOT NULL,
    status       varchar(32) NOT NULL,
    claimed_ms   bigint NOT NULL,
    requeued_ms  bigint NULL,
    parts_before int NOT NULL DEFAULT 0,
    modem        nvarchar(64) NULL,
    parts        int NULL,
    attempts     int NULL,
    sent_ms      bigint NULL,
    delivered_ms bigint NULL,
    error_code   varchar(32) NULL,
    error_text   nvarchar(400) NULL,
    PRIMARY KEY (row_key, outbox)
);
CREATE INDEX sms_claims_held ON sms_claims (status, node);
CREATE INDEX sms_claims_age ON sms_claims (claimed_ms);

-- The one node that claims from such an outbox.
CREATE TABLE sms_leases (
    outbox nvarchar(255) NOT NULL PRIMARY KEY,
    node   nvarchar(64) NOT NULL
);

-- The client_ref of each row that came through the API with one.
CREATE TABLE sms_refs (
    client_ref nvarchar(255) COLLATE Latin1_General_100_BIN2 NOT NULL,
    outbox     nvarchar(190) NOT NULL,
    row_key    nvarchar(100) COLLATE Latin1_General_100_BIN2 NOT NULL,
    created_ms bigint NOT NULL,
    PRIMARY KEY (client_ref, outbox)
);
CREATE INDEX sms_refs_row ON sms_refs (row_key);
CREATE INDEX sms_refs_age ON sms_refs (created_ms);
