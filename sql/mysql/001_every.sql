-- DDL is not transactional here, so every step can be repeated.
-- Times are TIMESTAMP, which unlike DATETIME means the same moment in every session's zone.
CREATE TABLE IF NOT EXISTS sms_inbox (
    id               BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    sender           VARCHAR(64) NOT NULL,
    body             MEDIUMTEXT NOT NULL,
    data             MEDIUMBLOB,
    coding           VARCHAR(16),
    source_port      INT,
    destination_port INT,
    modem            VARCHAR(64) NOT NULL,
    parts            INT NOT NULL DEFAULT 1,
    complete         BOOLEAN NOT NULL DEFAULT TRUE,
    sent_at          TIMESTAMP(3) NULL,
    received_at      TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
    processed        BOOLEAN NOT NULL DEFAULT FALSE
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- smsbridge fills match_key for each number that it has not seen, however that is spelled.
CREATE TABLE IF NOT EXISTS sms_blocklist (
    number       VARCHAR(255) COLLATE utf8mb4_bin NOT NULL PRIMARY KEY,
    reason       VARCHAR(400),
    created_at   TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
    match_key    BIGINT,
    keyed_number VARCHAR(255) COLLATE utf8mb4_bin,
    keyed_at     TIMESTAMP(3) NULL,
    unkeyed      INT AS (CASE WHEN keyed_number = number THEN 0 ELSE 1 END) STORED,
    KEY sms_blocklist_match (match_key),
    KEY sms_blocklist_keyed (unkeyed, keyed_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS sms_nodes (
    outbox           VARCHAR(128) NOT NULL,
    node             VARCHAR(64) NOT NULL,
    run              VARCHAR(64) NOT NULL,
    section          VARCHAR(64) NOT NULL,
    journal_sequence BIGINT NOT NULL DEFAULT 0,
    written_sequence BIGINT NOT NULL DEFAULT 0,
    inbox_mark       BIGINT NOT NULL DEFAULT 0,
    routes           MEDIUMTEXT NOT NULL,
    timeout_ms       BIGINT NOT NULL,
    stopped          INT NOT NULL DEFAULT 0,
    beat_ms          BIGINT NOT NULL,
    beat_at          TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
    PRIMARY KEY (outbox, node)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS sms_schema (version INT NOT NULL PRIMARY KEY) ENGINE = InnoDB;
