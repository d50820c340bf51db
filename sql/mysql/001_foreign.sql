-- What someone else's outbox has no columns for: one row for each of its rows that we have claimed.
CREATE TABLE IF NOT EXISTS sms_claims (
    row_key      VARCHAR(80) COLLATE utf8mb4_bin NOT NULL,
    outbox       VARCHAR(128) NOT NULL,
    node         VARCHAR(64) NOT NULL,
    token        VARCHAR(64) NOT NULL,
    status       VARCHAR(32) NOT NULL,
    claimed_ms   BIGINT NOT NULL,
    requeued_ms  BIGINT,
    parts_before INT NOT NULL DEFAULT 0,
    modem        VARCHAR(64),
    parts        INT,
    attempts     INT,
    sent_ms      BIGINT,
    delivered_ms BIGINT,
    error_code   VARCHAR(32),
    error_text   VARCHAR(400),
    PRIMARY KEY (row_key, outbox),
    KEY sms_claims_held (status, node),
    KEY sms_claims_age (claimed_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- The one node that claims from such an outbox.
CREATE TABLE IF NOT EXISTS sms_leases (
    outbox VARCHAR(128) NOT NULL PRIMARY KEY,
    node   VARCHAR(64) NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- The client_ref of each row that came through the API with one.
CREATE TABLE IF NOT EXISTS sms_refs (
    client_ref VARCHAR(255) COLLATE utf8mb4_bin NOT NULL,
    outbox     VARCHAR(128) NOT NULL,
    row_key    VARCHAR(80) COLLATE utf8mb4_bin NOT NULL,
    created_ms BIGINT NOT NULL,
    PRIMARY KEY (client_ref, outbox),
    KEY sms_refs_row (row_key),
    KEY sms_refs_age (created_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
