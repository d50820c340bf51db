ALTER TABLE sms_outbox ADD sender           nvarchar(32) NULL;
ALTER TABLE sms_outbox ADD coding           varchar(16) NULL;
ALTER TABLE sms_outbox ADD message_class    smallint NULL;
ALTER TABLE sms_outbox ADD destination_port int NULL;
ALTER TABLE sms_outbox ADD source_port      int NULL;
ALTER TABLE sms_outbox ADD dlr_mask         smallint NULL;
ALTER TABLE sms_outbox ADD dlr_url          nvarchar(2000) NULL;
