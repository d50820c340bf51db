-- What someone else's outbox has no columns for: one row for each of its rows that we have claimed.
CREATE TABLE sms_claims (
    row_key      text NOT NULL,
    outbox       text NOT NULL,
    node         text NOT NULL,
    token        text NOT NULL,
    status       text NOT NULL,
    claimed_ms   bigint NOT NULL,
    requeued_ms  bigint,
    parts_before integer NOT NULL DEFAULT 0,
    modem        text,
    parts        integer,
    attempts     integer,
    sent_ms      bigint,
    delivered_ms bigint,
    error_code   text,
    error_text   text,
    PRIMARY KEY (row_key, outbox)
);
CREATE INDEX sms_claims_held ON sms_claims (status, node);
CREATE INDEX sms_claims_age ON sms_claims (claimed_ms);

-- The one node that claims from such an outbox.
CREATE TABLE sms_leases (
    outbox text NOT NULL PRIMARY KEY,
    node   text NOT NULL
);

-- The client_ref of each row that came through the API with one.
CREATE TABLE sms_refs (
    client_ref text NOT NULL,
    outbox     text NOT NULL,
    row_key    text NOT NULL,
    created_ms bigint NOT NULL,
    PRIMARY KEY (client_ref, outbox)
);
CREATE INDEX sms_refs_row ON sms_refs (row_key);
CREATE INDEX sms_refs_age ON sms_refs (created_ms);
