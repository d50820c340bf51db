SET @step = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE()
                       AND table_name = 'sms_outbox' AND column_name = 'message_class'), 'DO 0', '
ALTER TABLE sms_outbox
    ADD COLUMN sender           VARCHAR(32),
    ADD COLUMN coding           VARCHAR(16),
    ADD COLUMN message_class    SMALLINT,
    ADD COLUMN destination_port INT,
    ADD COLUMN source_port      INT,
    ADD COLUMN dlr_mask         SMALLINT,
    ADD COLUMN dlr_url          TEXT');
PREPARE step FROM @step;
EXECUTE step;
DEALLOCATE PREPARE step;
