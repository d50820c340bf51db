ALTER TABLE sms_outbox ADD COLUMN sender           TEXT;
ALTER TABLE sms_outbox ADD COLUMN coding           TEXT;
ALTER TABLE sms_outbox ADD COLUMN message_class    INTEGER;
ALTER TABLE sms_outbox ADD COLUMN destination_port INTEGER;
ALTER TABLE sms_outbox ADD COLUMN source_port      INTEGER;
ALTER TABLE sms_outbox ADD COLUMN dlr_mask         INTEGER;
ALTER TABLE sms_outbox ADD COLUMN dlr_url          TEXT;
