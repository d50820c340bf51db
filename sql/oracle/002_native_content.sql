ALTER TABLE sms_outbox ADD (
    sender           NVARCHAR2(32),
    coding           VARCHAR2(16),
    message_class    NUMBER(1),
    destination_port NUMBER(5),
    source_port      NUMBER(5),
    dlr_mask         NUMBER(3),
    dlr_url          NVARCHAR2(2000)
);
