ALTER TABLE sms_outbox
    ADD COLUMN sender           text,
    ADD COLUMN coding           text,
    ADD COLUMN message_class    smallint,
    ADD COLUMN destination_port integer,
    ADD COLUMN source_port      integer,
    ADD COLUMN dlr_mask         smallint,
    ADD COLUMN dlr_url          text;
