-- Written by sql/expanded/renew, for [database smsserver] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0)
FROM "SMSSERVER_OUT"
WHERE ("SMSSERVER_OUT"."STATUS" = 'U')
AND 1 = 1
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "SMSSERVER_OUT"."ID" >= :first_key]]
[[AND "SMSSERVER_OUT"."ID" <= :last_key]]
[[AND COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) < :below]]
ORDER BY COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) DESC FETCH FIRST 1 ROWS ONLY;

-- next_priority_in_tail
SELECT COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0)
FROM "SMSSERVER_OUT"
WHERE ("SMSSERVER_OUT"."STATUS" = 'U')
AND 1 = 1
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "SMSSERVER_OUT"."ID" >= :first_key]]
[[AND "SMSSERVER_OUT"."ID" <= :last_key]]
[[AND COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) < :below]]
ORDER BY COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) DESC FETCH FIRST 1 ROWS ONLY;

-- next_due_priority
SELECT COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0)
FROM "SMSSERVER_OUT"
WHERE ("SMSSERVER_OUT"."STATUS" = 'U')
AND 1 = 1
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "SMSSERVER_OUT"."ID" >= :first_key]]
[[AND "SMSSERVER_OUT"."ID" <= :last_key]]
[[AND COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) < :below]]
ORDER BY COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) DESC FETCH FIRST 1 ROWS ONLY;

-- newest
SELECT ("SMSSERVER_OUT"."ID" || '') row_key, COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS
        NUMBER(19)), 0) row_priority, CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U')
AND 1 = 1
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80 THEN 1 ELSE 0 END row_due
FROM "SMSSERVER_OUT"
WHERE (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" ||
            ''))) > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "SMSSERVER_OUT"."ID" > :after_key]]
[[AND "SMSSERVER_OUT"."ID" < :before_key]]
ORDER BY "SMSSERVER_OUT"."ID" DESC FETCH FIRST :limit ROWS ONLY;

-- glance
SELECT ("SMSSERVER_OUT"."ID" || '') row_key, COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS
        NUMBER(19)), 0) row_priority, CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U')
AND 1 = 1
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80 THEN 1 ELSE 0 END row_due
FROM "SMSSERVER_OUT"
WHERE (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" ||
            ''))) > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
AND "SMSSERVER_OUT"."ID" IN (:list);

-- unscheduled
SELECT ("SMSSERVER_OUT"."ID" || '') row_key, (SELECT c.token FROM smsbridge_claims c WHERE c.row_key
      = ("SMSSERVER_OUT"."ID" || '') AND c.outbox = 'smsserver_out') row_token,
    substr(("SMSSERVER_OUT"."RECIPIENT" || ''), 1, 255) row_recipient, CASE WHEN trim("GATEWAY_ID")
    <> '*' THEN trim("GATEWAY_ID") END row_route, COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS
        NUMBER(19)), 0) row_priority, NULL row_schedule, CAST(NULL AS NUMBER(19)) row_send,
    NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3'))), 0) row_created, (SELECT c.requeued_ms FROM smsbridge_claims c
      WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox = 'smsserver_out') row_requeued,
    NULLIF(CAST(NULL AS NUMBER(19)), 0) row_expires, (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) row_now, 0 row_bad_time, (SELECT
      l.campaign FROM smsbridge_labels l WHERE l.row_key = ("SMSSERVER_OUT"."ID" || '') AND l.outbox
      = 'smsserver_out' AND l.recipient = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms +
      60000 >= COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP
                    WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) row_campaign, (SELECT l.created_by FROM
      smsbridge_labels l WHERE l.row_key = ("SMSSERVER_OUT"."ID" || '') AND l.outbox =
      'smsserver_out' AND l.recipient = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000
      >= COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) row_created_by
FROM "SMSSERVER_OUT"
WHERE ("SMSSERVER_OUT"."STATUS" = 'U')
AND 1 = 1
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "SMSSERVER_OUT"."ID" >= :first_key]]
[[AND "SMSSERVER_OUT"."ID" <= :last_key]]
[[AND COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) = :exact_priority]]
[[AND COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) >= :least_priority]]
[[AND COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) <= :greatest_priority]]
[[AND "SMSSERVER_OUT"."ID" > :after_key]]
[[AND "SMSSERVER_OUT"."ID" <= :until_key]]
ORDER BY "SMSSERVER_OUT"."ID" FETCH FIRST :limit ROWS ONLY;

-- lock_claimable
SELECT ("SMSSERVER_OUT"."ID" || '')
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."ID" IN (:list)
AND ("SMSSERVER_OUT"."STATUS" = 'U')
AND 1 = 1
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80 FOR UPDATE SKIP LOCKED;

-- note_claim_again
UPDATE smsbridge_claims
SET requeued_ms = CASE WHEN status = 'queued' THEN requeued_ms ELSE
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) END, status = 'sending', node =
    :node, token = :token, claimed_ms = (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))),
    parts_before = 0, modem = NULL, parts = NULL, attempts = NULL, sent_ms = NULL, delivered_ms =
    NULL, error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'smsserver_out';

-- note_new_claim
INSERT INTO smsbridge_claims (row_key, outbox, node, token, status, claimed_ms, parts_before)
SELECT ("SMSSERVER_OUT"."ID" || ''), 'smsserver_out', :node, :token, 'sending',
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))), 0
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."ID" IN (:list)
AND (SELECT 1 FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
      'smsserver_out') IS NULL;

-- claim
UPDATE "SMSSERVER_OUT"
SET "STATUS" = 'Q'
WHERE "SMSSERVER_OUT"."ID" IN (:list)
AND ("SMSSERVER_OUT"."STATUS" = 'U')
AND (SELECT CASE WHEN c.token = :token AND c.status = 'sending' THEN 1 ELSE 0 END FROM
      smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
      'smsserver_out') = 1;

-- fetch
SELECT ("SMSSERVER_OUT"."ID" || '') row_key, (SELECT c.token FROM smsbridge_claims c WHERE c.row_key
      = ("SMSSERVER_OUT"."ID" || '') AND c.outbox = 'smsserver_out') row_token,
    substr(("SMSSERVER_OUT"."RECIPIENT" || ''), 1, 255) row_recipient, CASE WHEN trim("GATEWAY_ID")
    <> '*' THEN trim("GATEWAY_ID") END row_route, COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS
        NUMBER(19)), 0) row_priority, NULL row_schedule, CAST(NULL AS NUMBER(19)) row_send,
    NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3'))), 0) row_created, (SELECT c.requeued_ms FROM smsbridge_claims c
      WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox = 'smsserver_out') row_requeued,
    NULLIF(CAST(NULL AS NUMBER(19)), 0) row_expires, (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) row_now, 0 row_bad_time, (SELECT
      l.campaign FROM smsbridge_labels l WHERE l.row_key = ("SMSSERVER_OUT"."ID" || '') AND l.outbox
      = 'smsserver_out' AND l.recipient = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms +
      60000 >= COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP
                    WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) row_campaign, (SELECT l.created_by FROM
      smsbridge_labels l WHERE l.row_key = ("SMSSERVER_OUT"."ID" || '') AND l.outbox =
      'smsserver_out' AND l.recipient = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000
      >= COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) row_created_by, CASE WHEN LENGTH("TEXT") <= :body_limit
    THEN "TEXT" END, LENGTH("TEXT"), "STATUS_REPORT", "FLASH_SMS", "TYPE", "ENCODING", "SRC_PORT",
    "DST_PORT", "WAP_URL", "WAP_SIGNAL", (ROUND((CAST(SYS_EXTRACT_UTC(CAST("WAP_EXPIRY_DATE" AS
                TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("WAP_EXPIRY_DATE" AS TIMESTAMP WITH TIME ZONE)),
          'FF3'))), (ROUND((CAST(SYS_EXTRACT_UTC(CAST("CREATE_DATE" AS TIMESTAMP WITH TIME ZONE)) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("CREATE_DATE" AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."ID" IN (:list)
AND "SMSSERVER_OUT"."STATUS" = 'Q'
AND (SELECT CASE WHEN c.node = :node AND (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE
      0 END FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
      'smsserver_out') = 1
ORDER BY "SMSSERVER_OUT"."ID";

-- held
SELECT row_key, token, status
FROM smsbridge_claims
WHERE status IN ('sending', 'unknown')
AND node = :node
AND outbox = 'smsserver_out'
AND (status = 'sending' OR error_code = 'node_lost');

-- has_upkeep
SELECT CASE WHEN EXISTS (SELECT row_key, token, status FROM smsbridge_claims WHERE status IN
      ('sending', 'unknown') AND node = :node AND outbox = 'smsserver_out' AND (status = 'sending'
        OR error_code = 'node_lost')) OR EXISTS (SELECT 1 FROM smsbridge_blocklist WHERE unkeyed =
      1) THEN 1 ELSE 0 END has_rows, CASE WHEN EXISTS (SELECT 1 FROM smsbridge_campaigns WHERE
      outbox = 'smsserver_out') THEN 1 ELSE 0 END has_campaigns
FROM smsbridge_schema
WHERE version = 1;

-- lock_for_result
SELECT ("SMSSERVER_OUT"."ID" || ''), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      ("SMSSERVER_OUT"."ID" || '') AND c.outbox = 'smsserver_out'), CASE WHEN
    ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
        'smsserver_out' AND ((c.status = 'sending' AND "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status
            = 'sent' AND "SMSSERVER_OUT"."STATUS" = 'S') OR (c.status = 'failed' AND
            "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'delivered' AND "SMSSERVER_OUT"."STATUS"
            = 'D') OR (c.status = 'undelivered' AND "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status =
            'expired' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'cancelled' AND
            "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'unknown' AND "SMSSERVER_OUT"."STATUS" =
            'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" = 'Q' THEN 'sending' WHEN
      "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed'
      WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN 'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN
      'undelivered' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS"
      = 'F' THEN 'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END)
    END
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."ID" IN (:list) FOR UPDATE SKIP LOCKED;

-- read_for_result
SELECT ("SMSSERVER_OUT"."ID" || ''), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      ("SMSSERVER_OUT"."ID" || '') AND c.outbox = 'smsserver_out'), CASE WHEN
    ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
        'smsserver_out' AND ((c.status = 'sending' AND "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status
            = 'sent' AND "SMSSERVER_OUT"."STATUS" = 'S') OR (c.status = 'failed' AND
            "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'delivered' AND "SMSSERVER_OUT"."STATUS"
            = 'D') OR (c.status = 'undelivered' AND "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status =
            'expired' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'cancelled' AND
            "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'unknown' AND "SMSSERVER_OUT"."STATUS" =
            'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" = 'Q' THEN 'sending' WHEN
      "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed'
      WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN 'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN
      'undelivered' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS"
      = 'F' THEN 'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END)
    END
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."ID" IN (:list);

-- write_result_to_row
UPDATE "SMSSERVER_OUT"
SET "STATUS" = CASE TO_CHAR(:status) WHEN 'sending' THEN 'Q' WHEN 'sent' THEN 'S' WHEN 'failed' THEN
    'F' WHEN 'delivered' THEN 'D' WHEN 'undelivered' THEN 'A' WHEN 'expired' THEN 'F' WHEN
    'cancelled' THEN 'F' WHEN 'unknown' THEN 'P' ELSE NULL END[[, "GATEWAY_ID" = :sent_by]][[,
    "SENT_DATE" = CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND *
      TRUNC(CAST(:sent_at AS NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE)]][[, "REF_NO" =
    :reference]], "ERRORS" = :failures
WHERE "SMSSERVER_OUT"."ID" = :key
AND CASE WHEN "SMSSERVER_OUT"."STATUS" = 'Q' THEN 'sending' WHEN "SMSSERVER_OUT"."STATUS" = 'S' THEN
    'sent' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed' WHEN "SMSSERVER_OUT"."STATUS" = 'D'
    THEN 'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN 'undelivered' WHEN
    "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN
    'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END <> 'other';

-- write_result_to_claim
UPDATE smsbridge_claims
SET status = :status, modem = COALESCE(TO_NCHAR(:modem), modem), parts = COALESCE(CAST(:parts AS
        NUMBER(19)), parts), attempts = COALESCE(CAST(:attempts AS NUMBER(19)), attempts), sent_ms =
    COALESCE(sent_ms, CAST(:sent_at AS NUMBER(19))), delivered_ms = :delivered_at, error_code =
    :error_code, error_text = :error_text
WHERE row_key = :key
AND outbox = 'smsserver_out';

-- write_report
INSERT INTO "SMSSERVER_IN" ("PROCESS", "ORIGINATOR", "TYPE", "ENCODING", "MESSAGE_DATE",
      "RECEIVE_DATE", "TEXT", "ORIGINAL_REF_NO", "ORIGINAL_RECEIVE_DATE", "GATEWAY_ID")
SELECT 0, replace("RECIPIENT", '+', ''), 'S', '7', CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' +
      INTERVAL '1' SECOND * TRUNC(CAST(:sent_at AS NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME
      ZONE), CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND *
      TRUNC(CAST((ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) *
            1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) AS NUMBER) / 1000) AS
      TIMESTAMP(3) WITH LOCAL TIME ZONE), :status, "REF_NO", CAST(TIMESTAMP
      '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(:delivered_at AS NUMBER) /
        1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), "GATEWAY_ID"
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."ID" = :key;

-- give_back_row
UPDATE "SMSSERVER_OUT"
SET "STATUS" = 'U'
WHERE "SMSSERVER_OUT"."ID" IN (:list)
AND "SMSSERVER_OUT"."STATUS" = 'Q';

-- give_back_claim
UPDATE smsbridge_claims
SET status = 'queued', error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'smsserver_out';

-- queue
DECLARE made VARCHAR2(100); BEGIN INSERT INTO "SMSSERVER_OUT" ("RECIPIENT", "TEXT", "STATUS",
      "PRIORITY", "CREATE_DATE", "GATEWAY_ID", "STATUS_REPORT", "FLASH_SMS")
VALUES (:recipient, :body, 'U', :priority, CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL
        '1' SECOND * TRUNC(CAST((ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
                  '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP),
                  'FF3'))) AS NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE),
      COALESCE(TO_NCHAR(:route), TO_NCHAR('*')), :want_report, :flash)
RETURNING "ID" INTO made; DBMS_APPLICATION_INFO.SET_CLIENT_INFO(made); END;;

-- queue_returning
DECLARE made VARCHAR2(100); BEGIN INSERT INTO "SMSSERVER_OUT" ("RECIPIENT", "TEXT", "STATUS",
      "PRIORITY", "CREATE_DATE", "GATEWAY_ID", "STATUS_REPORT", "FLASH_SMS")
VALUES (:recipient, :body, 'U', :priority, CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL
        '1' SECOND * TRUNC(CAST((ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
                  '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP),
                  'FF3'))) AS NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE),
      COALESCE(TO_NCHAR(:route), TO_NCHAR('*')), :want_report, :flash)
RETURNING "ID" INTO made; DBMS_APPLICATION_INFO.SET_CLIENT_INFO(made); END;
RETURNING "ID";

-- add_label
INSERT INTO smsbridge_labels (row_key, outbox, recipient, campaign, created_by, created_ms)
SELECT ("SMSSERVER_OUT"."ID" || ''), 'smsserver_out', ("SMSSERVER_OUT"."RECIPIENT" || ''),
    :campaign, :created_by, CASE WHEN
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME ZONE)) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
              ZONE)), 'FF3'))) > (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3')))
    THEN (ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
              ZONE)), 'FF3'))) ELSE (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3')))
    END
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."ID" IN (:list);

-- mark_replaced
UPDATE smsbridge_labels
SET replaced = 1
WHERE row_key IN (:list)
AND outbox = 'smsserver_out';

-- campaign_next_name
SELECT campaign, place
FROM (SELECT campaign, created_ms place FROM smsbridge_labels WHERE campaign IS NOT NULL AND outbox
      = 'smsserver_out') n
WHERE 1 = 1
[[AND campaign >= :prefix]]
[[AND campaign > :after]]
ORDER BY campaign FETCH FIRST 1 ROWS ONLY;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID"
            || '') AND c.outbox = 'smsserver_out' AND ((c.status = 'sending' AND
              "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status = 'sent' AND "SMSSERVER_OUT"."STATUS" =
              'S') OR (c.status = 'failed' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'delivered' AND "SMSSERVER_OUT"."STATUS" = 'D') OR (c.status = 'undelivered' AND
              "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status = 'expired' AND "SMSSERVER_OUT"."STATUS"
              = 'F') OR (c.status = 'cancelled' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'unknown' AND "SMSSERVER_OUT"."STATUS" = 'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" =
        'Q' THEN 'sending' WHEN "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed' WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN
        'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN 'undelivered' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN
        'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END) END status
      FROM "SMSSERVER_OUT" JOIN smsbridge_labels l ON l.row_key = ("SMSSERVER_OUT"."ID" || '') LEFT
      JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms +
      60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'smsserver_out' AND l.recipient
      = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "SMSSERVER_OUT"."ID" >= :first_key]] [[AND
      "SMSSERVER_OUT"."ID" <= :last_key]]) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID"
            || '') AND c.outbox = 'smsserver_out' AND ((c.status = 'sending' AND
              "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status = 'sent' AND "SMSSERVER_OUT"."STATUS" =
              'S') OR (c.status = 'failed' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'delivered' AND "SMSSERVER_OUT"."STATUS" = 'D') OR (c.status = 'undelivered' AND
              "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status = 'expired' AND "SMSSERVER_OUT"."STATUS"
              = 'F') OR (c.status = 'cancelled' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'unknown' AND "SMSSERVER_OUT"."STATUS" = 'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" =
        'Q' THEN 'sending' WHEN "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed' WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN
        'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN 'undelivered' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN
        'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END) END status
      FROM "SMSSERVER_OUT" JOIN smsbridge_labels l ON l.row_key = ("SMSSERVER_OUT"."ID" || '') LEFT
      JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms +
      60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'smsserver_out' AND l.recipient
      = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "SMSSERVER_OUT"."ID" >= :first_key]] [[AND
      "SMSSERVER_OUT"."ID" <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID"
            || '') AND c.outbox = 'smsserver_out' AND ((c.status = 'sending' AND
              "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status = 'sent' AND "SMSSERVER_OUT"."STATUS" =
              'S') OR (c.status = 'failed' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'delivered' AND "SMSSERVER_OUT"."STATUS" = 'D') OR (c.status = 'undelivered' AND
              "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status = 'expired' AND "SMSSERVER_OUT"."STATUS"
              = 'F') OR (c.status = 'cancelled' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'unknown' AND "SMSSERVER_OUT"."STATUS" = 'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" =
        'Q' THEN 'sending' WHEN "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed' WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN
        'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN 'undelivered' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN
        'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END) END status
      FROM "SMSSERVER_OUT" JOIN smsbridge_labels l ON l.row_key = ("SMSSERVER_OUT"."ID" || '') LEFT
      JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms +
      60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'smsserver_out' AND l.recipient
      = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "SMSSERVER_OUT"."ID" >= :first_key]] [[AND
      "SMSSERVER_OUT"."ID" <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC FETCH FIRST 50 ROWS ONLY;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID"
            || '') AND c.outbox = 'smsserver_out' AND ((c.status = 'sending' AND
              "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status = 'sent' AND "SMSSERVER_OUT"."STATUS" =
              'S') OR (c.status = 'failed' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'delivered' AND "SMSSERVER_OUT"."STATUS" = 'D') OR (c.status = 'undelivered' AND
              "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status = 'expired' AND "SMSSERVER_OUT"."STATUS"
              = 'F') OR (c.status = 'cancelled' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'unknown' AND "SMSSERVER_OUT"."STATUS" = 'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" =
        'Q' THEN 'sending' WHEN "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed' WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN
        'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN 'undelivered' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN
        'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END) END status
      FROM "SMSSERVER_OUT" JOIN smsbridge_labels l ON l.row_key = ("SMSSERVER_OUT"."ID" || '') LEFT
      JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms +
      60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'smsserver_out' AND l.recipient
      = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "SMSSERVER_OUT"."ID" >= :first_key]] [[AND
      "SMSSERVER_OUT"."ID" <= :last_key]]) r
WHERE status = :status
[[AND place = CAST(:place AS NUMBER(19))]]
ORDER BY place DESC FETCH FIRST :limit ROWS ONLY;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID"
            || '') AND c.outbox = 'smsserver_out' AND ((c.status = 'sending' AND
              "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status = 'sent' AND "SMSSERVER_OUT"."STATUS" =
              'S') OR (c.status = 'failed' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'delivered' AND "SMSSERVER_OUT"."STATUS" = 'D') OR (c.status = 'undelivered' AND
              "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status = 'expired' AND "SMSSERVER_OUT"."STATUS"
              = 'F') OR (c.status = 'cancelled' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'unknown' AND "SMSSERVER_OUT"."STATUS" = 'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" =
        'Q' THEN 'sending' WHEN "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed' WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN
        'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN 'undelivered' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN
        'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END) END status
      FROM "SMSSERVER_OUT" JOIN smsbridge_labels l ON l.row_key = ("SMSSERVER_OUT"."ID" || '') LEFT
      JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms +
      60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'smsserver_out' AND l.recipient
      = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "SMSSERVER_OUT"."ID" >= :first_key]] [[AND
      "SMSSERVER_OUT"."ID" <= :last_key]]) r
WHERE status = 'queued'
AND ROWNUM <= :limit;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID"
            || '') AND c.outbox = 'smsserver_out' AND ((c.status = 'sending' AND
              "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status = 'sent' AND "SMSSERVER_OUT"."STATUS" =
              'S') OR (c.status = 'failed' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'delivered' AND "SMSSERVER_OUT"."STATUS" = 'D') OR (c.status = 'undelivered' AND
              "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status = 'expired' AND "SMSSERVER_OUT"."STATUS"
              = 'F') OR (c.status = 'cancelled' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
              'unknown' AND "SMSSERVER_OUT"."STATUS" = 'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" =
        'Q' THEN 'sending' WHEN "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed' WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN
        'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN 'undelivered' WHEN
        "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN
        'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END) END status
      FROM "SMSSERVER_OUT" JOIN smsbridge_labels l ON l.row_key = ("SMSSERVER_OUT"."ID" || '') LEFT
      JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms +
      60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'smsserver_out' AND l.recipient
      = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "SMSSERVER_OUT"."ID" >= :first_key]] [[AND
      "SMSSERVER_OUT"."ID" <= :last_key]]) r;

-- campaign_of_held
SELECT l.row_key, l.campaign
FROM smsbridge_claims c JOIN smsbridge_labels l ON l.row_key = c.row_key
AND l.outbox = c.outbox
WHERE c.status = 'sending'
AND c.node = :node
AND c.outbox = 'smsserver_out';

-- campaign_first_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'smsserver_out'
ORDER BY LENGTH(row_key) ASC, row_key ASC FETCH FIRST 1 ROWS ONLY;

-- campaign_last_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'smsserver_out'
ORDER BY LENGTH(row_key) DESC, row_key DESC FETCH FIRST 1 ROWS ONLY;

-- campaign_live_keys
SELECT ("SMSSERVER_OUT"."ID" || '')
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."ID" IN (:list)
AND (("SMSSERVER_OUT"."STATUS" = 'U') OR ("SMSSERVER_OUT"."STATUS" = 'Q' AND (COALESCE((SELECT CASE
              WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM
              smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
              'smsserver_out'), 0) = 1)));

-- state
SELECT status, modem, parts, error_code, error_text
FROM smsbridge_claims
WHERE row_key = :key
AND outbox = 'smsserver_out'
AND NOT EXISTS (SELECT 1 FROM "SMSSERVER_OUT" WHERE "SMSSERVER_OUT"."ID" = :key AND
      ("SMSSERVER_OUT"."STATUS" = 'U'))
UNION ALL
SELECT 'queued', NULL, NULL, NULL, NULL
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."ID" = :key
AND ("SMSSERVER_OUT"."STATUS" = 'U');

-- count_unknown
SELECT count(*)
FROM smsbridge_claims
WHERE outbox = 'smsserver_out'
AND status = 'unknown';

-- view_key
"SMSSERVER_OUT"."ID";

-- view_from
"SMSSERVER_OUT"
WHERE 1 = 1;

-- view_select
SELECT "SMSSERVER_OUT"."ID" id, ("SMSSERVER_OUT"."RECIPIENT" || '') recipient,
    ("SMSSERVER_OUT"."TEXT" || '') body, CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued'
    ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID"
          || '') AND c.outbox = 'smsserver_out' AND ((c.status = 'sending' AND
            "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status = 'sent' AND "SMSSERVER_OUT"."STATUS" =
            'S') OR (c.status = 'failed' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
            'delivered' AND "SMSSERVER_OUT"."STATUS" = 'D') OR (c.status = 'undelivered' AND
            "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status = 'expired' AND "SMSSERVER_OUT"."STATUS" =
            'F') OR (c.status = 'cancelled' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status =
            'unknown' AND "SMSSERVER_OUT"."STATUS" = 'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" =
      'Q' THEN 'sending' WHEN "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN
      "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed' WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN
      'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN 'undelivered' WHEN
      "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN
      'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END) END status,
    COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) priority, CASE WHEN
    trim("GATEWAY_ID") <> '*' THEN trim("GATEWAY_ID") END route, "STATUS_REPORT" want_report,
    "FLASH_SMS" flash, (SELECT max(r.client_ref) FROM smsbridge_refs r WHERE r.row_key =
      ("SMSSERVER_OUT"."ID" || '') AND r.outbox = 'smsserver_out' AND r.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) client_ref,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME ZONE)) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
              ZONE)), 'FF3'))) created_ms, CAST(NULL AS NUMBER(19)) send_ms, CAST(NULL AS
      NUMBER(19)) expires_ms, COALESCE(c.sent_ms,
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."SENT_DATE" AS TIMESTAMP WITH TIME ZONE)) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."SENT_DATE" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3')))) sent_ms, c.delivered_ms, COALESCE(c.modem,
      NULLIF(TO_NCHAR(("SMSSERVER_OUT"."GATEWAY_ID" || '')), TO_NCHAR('*'))) modem, c.parts,
    c.attempts, c.node, c.error_code, c.error_text, (SELECT l.campaign FROM smsbridge_labels l WHERE
      l.row_key = ("SMSSERVER_OUT"."ID" || '') AND l.outbox = 'smsserver_out' AND l.recipient =
      ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) campaign, (SELECT l.created_by FROM smsbridge_labels l
      WHERE l.row_key = ("SMSSERVER_OUT"."ID" || '') AND l.outbox = 'smsserver_out' AND l.recipient
      = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) created_by, COALESCE((SELECT l.replaced FROM
        smsbridge_labels l WHERE l.row_key = ("SMSSERVER_OUT"."ID" || '') AND l.outbox =
        'smsserver_out' AND l.recipient = ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms +
        60000 >= COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS
                      TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
            TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                    TIME ZONE)), 'FF3'))), 0)), 0) replaced, NULL sender
FROM "SMSSERVER_OUT"
LEFT JOIN smsbridge_claims c ON c.row_key = ("SMSSERVER_OUT"."ID" || '')
AND c.outbox = 'smsserver_out'
WHERE 1 = 1;

-- keys_held
SELECT row_key
FROM smsbridge_claims
WHERE status = :status
AND outbox = 'smsserver_out';

-- keys_by_ref
SELECT client_ref, row_key
FROM smsbridge_refs
WHERE client_ref IN (:list)
AND outbox = 'smsserver_out';

-- due_queued
SELECT CASE WHEN CAST(NULL AS NUMBER(19)) >
    COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3'))), 0) THEN CAST(NULL AS NUMBER(19)) ELSE
    NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3'))), 0) END due_ms
FROM "SMSSERVER_OUT"
WHERE ("SMSSERVER_OUT"."STATUS" = 'U')
AND ((SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'smsserver_out' AND state <>
        'running') = 0 OR (SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'smsserver_out'
        AND state <> 'running' AND name = (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key
          = ("SMSSERVER_OUT"."ID" || '') AND l.outbox = 'smsserver_out' AND l.recipient =
          ("SMSSERVER_OUT"."RECIPIENT" || '') AND l.created_ms + 60000 >=
          COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                        TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
              TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                      TIME ZONE)), 'FF3'))), 0))) = 0)
[[AND "SMSSERVER_OUT"."ID" >= :floor]];

-- due_sending
SELECT claimed_ms due_ms
FROM smsbridge_claims
WHERE status = 'sending'
AND outbox = 'smsserver_out';

-- cancel
UPDATE "SMSSERVER_OUT"
SET "STATUS" = 'F'
WHERE "SMSSERVER_OUT"."ID" IN (:list)
AND CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
        'smsserver_out' AND ((c.status = 'sending' AND "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status
            = 'sent' AND "SMSSERVER_OUT"."STATUS" = 'S') OR (c.status = 'failed' AND
            "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'delivered' AND "SMSSERVER_OUT"."STATUS"
            = 'D') OR (c.status = 'undelivered' AND "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status =
            'expired' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'cancelled' AND
            "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'unknown' AND "SMSSERVER_OUT"."STATUS" =
            'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" = 'Q' THEN 'sending' WHEN
      "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed'
      WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN 'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN
      'undelivered' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS"
      = 'F' THEN 'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END)
    END IN ('queued', 'sending');

-- after_cancel
UPDATE smsbridge_claims
SET status = 'cancelled'
WHERE row_key IN (:list)
AND outbox = 'smsserver_out'
AND status IN ('queued', 'sending');

-- resend
UPDATE "SMSSERVER_OUT"
SET "STATUS" = 'U'
WHERE "SMSSERVER_OUT"."ID" IN (:list)
AND CASE WHEN ("SMSSERVER_OUT"."STATUS" = 'U') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
        'smsserver_out' AND ((c.status = 'sending' AND "SMSSERVER_OUT"."STATUS" = 'Q') OR (c.status
            = 'sent' AND "SMSSERVER_OUT"."STATUS" = 'S') OR (c.status = 'failed' AND
            "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'delivered' AND "SMSSERVER_OUT"."STATUS"
            = 'D') OR (c.status = 'undelivered' AND "SMSSERVER_OUT"."STATUS" = 'A') OR (c.status =
            'expired' AND "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'cancelled' AND
            "SMSSERVER_OUT"."STATUS" = 'F') OR (c.status = 'unknown' AND "SMSSERVER_OUT"."STATUS" =
            'P'))), CASE WHEN "SMSSERVER_OUT"."STATUS" = 'Q' THEN 'sending' WHEN
      "SMSSERVER_OUT"."STATUS" = 'S' THEN 'sent' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN 'failed'
      WHEN "SMSSERVER_OUT"."STATUS" = 'D' THEN 'delivered' WHEN "SMSSERVER_OUT"."STATUS" = 'A' THEN
      'undelivered' WHEN "SMSSERVER_OUT"."STATUS" = 'F' THEN 'expired' WHEN "SMSSERVER_OUT"."STATUS"
      = 'F' THEN 'cancelled' WHEN "SMSSERVER_OUT"."STATUS" = 'P' THEN 'unknown' ELSE 'other' END)
    END NOT IN ('queued', 'sending', 'other');

-- keys_from
SELECT ("SMSSERVER_OUT"."ID" || '')
FROM "SMSSERVER_OUT"
WHERE (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" ||
            ''))) > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "SMSSERVER_OUT"."ID" >= :first_key]]
ORDER BY "SMSSERVER_OUT"."ID" FETCH FIRST :limit ROWS ONLY;

-- waiting_keys
SELECT ("SMSSERVER_OUT"."ID" || '')
FROM "SMSSERVER_OUT"
WHERE ("SMSSERVER_OUT"."STATUS" = 'U')
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "SMSSERVER_OUT"."ID" >= :first_key]]
ORDER BY "SMSSERVER_OUT"."ID" FETCH FIRST :limit ROWS ONLY;

-- live_priorities
SELECT row_priority, count(*), max(row_due), min(row_send) -
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3')))
FROM (SELECT COALESCE(CAST("SMSSERVER_OUT"."PRIORITY" AS NUMBER(19)), 0) row_priority, CASE WHEN
      "SMSSERVER_OUT"."STATUS" = 'Q' OR (1 = 1) THEN 1 ELSE 0 END row_due, CAST(NULL AS NUMBER(19))
      row_send FROM "SMSSERVER_OUT" WHERE (("SMSSERVER_OUT"."STATUS" = 'U') OR
        ("SMSSERVER_OUT"."STATUS" = 'Q' AND (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR
                  c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims c WHERE c.row_key =
                ("SMSSERVER_OUT"."ID" || '') AND c.outbox = 'smsserver_out'), 0) = 1))) AND
      (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" ||
              ''))) > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80 [[AND
      "SMSSERVER_OUT"."ID" >= :first_key]] [[AND "SMSSERVER_OUT"."ID" <= :last_key]]) live
GROUP BY row_priority;

-- first_live
SELECT ("SMSSERVER_OUT"."ID" || '')
FROM "SMSSERVER_OUT"
WHERE (("SMSSERVER_OUT"."STATUS" = 'U') OR ("SMSSERVER_OUT"."STATUS" = 'Q' AND (COALESCE((SELECT
              CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM
              smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
              'smsserver_out'), 0) = 1)))
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "SMSSERVER_OUT"."ID" >= :first_key]]
[[AND "SMSSERVER_OUT"."ID" <= :last_key]]
ORDER BY "SMSSERVER_OUT"."ID" FETCH FIRST 1 ROWS ONLY;

-- last_live
SELECT ("SMSSERVER_OUT"."ID" || '')
FROM "SMSSERVER_OUT"
WHERE (("SMSSERVER_OUT"."STATUS" = 'U') OR ("SMSSERVER_OUT"."STATUS" = 'Q' AND (COALESCE((SELECT
              CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM
              smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
              'smsserver_out'), 0) = 1)))
AND (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" || '')))
      > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "SMSSERVER_OUT"."ID" >= :first_key]]
[[AND "SMSSERVER_OUT"."ID" <= :last_key]]
ORDER BY "SMSSERVER_OUT"."ID" DESC FETCH FIRST 1 ROWS ONLY;

-- count_abandoned
SELECT count(*)
FROM "SMSSERVER_OUT"
WHERE "SMSSERVER_OUT"."STATUS" = 'Q'
[[AND :has_claims = 1
AND NOT (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
          FROM smsbridge_claims c WHERE c.row_key = ("SMSSERVER_OUT"."ID" || '') AND c.outbox =
          'smsserver_out'), 0) = 1)]]
[[AND "SMSSERVER_OUT"."ID" >= :first_key]]
[[AND "SMSSERVER_OUT"."ID" <= :last_key]];

-- count_waiting
SELECT count(*), sum(CASE WHEN CASE WHEN NULLIF(CAST(NULL AS NUMBER(19)), 0) IS NOT NULL THEN
      CAST(NULL AS NUMBER(19)) ELSE CAST(:max_age AS NUMBER(19)) + CASE WHEN CAST(NULL AS
        NUMBER(19)) > COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS
                    TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) THEN CAST(NULL AS NUMBER(19)) ELSE
      NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH TIME
                    ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("SMSSERVER_OUT"."CREATE_DATE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) END END < (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) THEN 1 ELSE 0 END), sum(CASE WHEN
      (LENGTH(("SMSSERVER_OUT"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("SMSSERVER_OUT"."ID" ||
              ''))) > LENGTH(("SMSSERVER_OUT"."ID" || '')) THEN 4 ELSE 1 END) < 80 THEN 0 ELSE 1
      END)
FROM "SMSSERVER_OUT"
WHERE ("SMSSERVER_OUT"."STATUS" = 'U');

-- count_routes
SELECT route, count(*)
FROM (SELECT CASE WHEN trim("GATEWAY_ID") <> '*' THEN trim("GATEWAY_ID") END route FROM
      "SMSSERVER_OUT" WHERE ("SMSSERVER_OUT"."STATUS" = 'U') [[AND "SMSSERVER_OUT"."ID" >=
      :first_key]] [[AND "SMSSERVER_OUT"."ID" <= :last_key]]) named
WHERE route IS NOT NULL
GROUP BY route;

-- how_to_resend
"STATUS" = 'U';

-- insert_inbox
INSERT INTO "SMSSERVER_IN" ("ORIGINATOR", "TEXT", "GATEWAY_ID", "MESSAGE_DATE", "RECEIVE_DATE",
      "PROCESS", "TYPE", "ENCODING")
VALUES (:sender, :body, :modem, CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND *
        TRUNC(CAST(:sent_at AS NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), CAST(TIMESTAMP
        '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(:received_at AS NUMBER) /
          1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), 0, 'I', CASE TO_CHAR(:coding) WHEN 'gsm7'
      THEN '7' WHEN 'ucs2' THEN 'U' ELSE '8' END);

-- insert_call
INSERT INTO "SMSSERVER_CALLS" ("CALL_DATE", "GATEWAY_ID", "CALLER_ID")
VALUES (CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(:received_at
            AS NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), :modem, :sender);

-- tries the rights SELECT, UPDATE on "smsserver_out"
UPDATE "SMSSERVER_OUT"
SET "STATUS" = "SMSSERVER_OUT"."STATUS"
WHERE 1 = 0;

-- tries the rights INSERT on "smsserver_in"
INSERT INTO "SMSSERVER_IN" ("TEXT")
SELECT ''
FROM "SMSSERVER_OUT"
WHERE 1 = 0;

-- tries the rights INSERT on "smsserver_calls"
INSERT INTO "SMSSERVER_CALLS" ("CALLER_ID")
SELECT ''
FROM "SMSSERVER_OUT"
WHERE 1 = 0;
