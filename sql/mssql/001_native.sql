CREATE TABLE sms_outbox (
    id           bigint IDENTITY PRIMARY KEY,
    recipient    nvarchar(255) NOT NULL,
    body         nvarchar(max) NOT NULL,
    priority     int NOT NULL DEFAULT 0,
    send_at      datetimeoffset(3) NULL,
    expires_at   datetimeoffset(3) NULL,
    route        nvarchar(255) NULL,
    want_report  bit NOT NULL DEFAULT 1,
    flash        bit NOT NULL DEFAULT 0,
    client_ref   nvarchar(255) COLLATE Latin1_General_100_BIN2 NULL,
    created_at   datetimeoffset(3) NOT NULL DEFAULT SYSDATETIMEOFFSET(),
    status       varchar(32) NOT NULL DEFAULT 'queued',
    node         nvarchar(64) NULL,
    claim_token  varchar(64) NULL,
    modem        nvarchar(64) NULL,
    parts        int NULL,
    attempts     int NOT NULL DEFAULT 0,
    requeued_at  datetimeoffset(3) NULL,
    sent_at      datetimeoffset(3) NULL,
    delivered_at datetimeoffset(3) NULL,
    error_code   varchar(32) NULL,
    error_text   nvarchar(400) NULL
);
CREATE INDEX sms_outbox_queued ON sms_outbox (status, priority, send_at, id);
-- The planner does not use the filtered index for a bound value, so there are two.
CREATE UNIQUE INDEX sms_outbox_client_key ON sms_outbox (client_ref) WHERE client_ref > N'';
CREATE INDEX sms_outbox_client_ref ON sms_outbox (client_ref);
