-- What someone else's outbox has no columns for: one row for each of its rows that we have claimed.
CREATE TABLE sms_claims (
    row_key      NVARCHAR2(100) NOT NULL,
    outbox       NVARCHAR2(255) NOT NULL,
    node         NVARCHAR2(64) NOT NULL,
    token        VARCHAR2(64) NOT NULL,
    status       VARCHAR2(32) NOT NULL,
    claimed_ms   NUMBER(19) NOT NULL,
    requeued_ms  NUMBER(19),
    parts_before NUMBER(10) DEFAULT 0 NOT NULL,
    modem        NVARCHAR2(64),
    parts        NUMBER(10),
    attempts     NUMBER(10),
    sent_ms      NUMBER(19),
    delivered_ms NUMBER(19),
    error_code   VARCHAR2(32),
    error_text   NVARCHAR2(400),
    PRIMARY KEY (row_key, outbox)
);
CREATE INDEX sms_claims_held ON sms_claims (status, node);
CREATE INDEX sms_claims_age ON sms_claims (claimed_ms);

-- The one node that claims from such an outbox.
CREATE TABLE sms_leases (
    outbox NVARCHAR2(255) PRIMARY KEY,
    node   NVARCHAR2(64) NOT NULL
);

-- The client_ref of each row that came through the API with one.
CREATE TABLE sms_refs (
    client_ref NVARCHAR2(255) NOT NULL,
    outbox     NVARCHAR2(255) NOT NULL,
    row_key    NVARCHAR2(100) NOT NULL,
    created_ms NUMBER(19) NOT NULL,
    PRIMARY KEY (client_ref, outbox)
);
CREATE INDEX sms_refs_row ON sms_refs (row_key);
CREATE INDEX sms_refs_age ON sms_refs (created_ms);
