-- Written by sql/expanded/renew, for [database custom-most] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0)
FROM "APP"."Outgoing Texts"
WHERE ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发')
AND ("APP"."Outgoing Texts"."NOT_BEFORE" IS NULL OR CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
        TIMESTAMP WITH TIME ZONE) <= SYSTIMESTAMP OR (CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
          TIMESTAMP WITH TIME ZONE) = CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
          ZONE) AND CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) <=
        CAST(SYSTIMESTAMP AS TIMESTAMP(0) WITH TIME ZONE)))
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
[[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
[[AND "APP"."Outgoing Texts"."ID" <= :last_key]]
[[AND COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) < :below]]
ORDER BY COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) DESC FETCH FIRST 1 ROWS ONLY;

-- next_priority_in_tail
SELECT COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0)
FROM "APP"."Outgoing Texts"
WHERE ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发')
AND ("APP"."Outgoing Texts"."NOT_BEFORE" IS NULL OR CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
        TIMESTAMP WITH TIME ZONE) <= SYSTIMESTAMP OR (CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
          TIMESTAMP WITH TIME ZONE) = CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
          ZONE) AND CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) <=
        CAST(SYSTIMESTAMP AS TIMESTAMP(0) WITH TIME ZONE)))
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
[[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
[[AND "APP"."Outgoing Texts"."ID" <= :last_key]]
[[AND COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) < :below]]
ORDER BY COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) DESC FETCH FIRST 1 ROWS ONLY;

-- next_due_priority
SELECT COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0)
FROM "APP"."Outgoing Texts"
WHERE ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发')
AND ("APP"."Outgoing Texts"."NOT_BEFORE" IS NULL OR CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
        TIMESTAMP WITH TIME ZONE) <= SYSTIMESTAMP OR (CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
          TIMESTAMP WITH TIME ZONE) = CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
          ZONE) AND CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) <=
        CAST(SYSTIMESTAMP AS TIMESTAMP(0) WITH TIME ZONE)))
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
[[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
[[AND "APP"."Outgoing Texts"."ID" <= :last_key]]
[[AND COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) < :below]]
ORDER BY COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) DESC FETCH FIRST 1 ROWS ONLY;

-- newest
SELECT ("APP"."Outgoing Texts"."ID" || '') row_key, COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS
        NUMBER(19)), 0) row_priority, CASE WHEN ("APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" = '待发')
AND ("APP"."Outgoing Texts"."NOT_BEFORE" IS NULL OR CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
        TIMESTAMP WITH TIME ZONE) <= SYSTIMESTAMP OR (CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
          TIMESTAMP WITH TIME ZONE) = CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
          ZONE) AND CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) <=
        CAST(SYSTIMESTAMP AS TIMESTAMP(0) WITH TIME ZONE)))
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80 THEN 1 ELSE 0 END row_due
FROM "APP"."Outgoing Texts"
WHERE (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
[[AND "APP"."Outgoing Texts"."ID" > :after_key]]
[[AND "APP"."Outgoing Texts"."ID" < :before_key]]
ORDER BY "APP"."Outgoing Texts"."ID" DESC FETCH FIRST :limit ROWS ONLY;

-- glance
SELECT ("APP"."Outgoing Texts"."ID" || '') row_key, COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS
        NUMBER(19)), 0) row_priority, CASE WHEN ("APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" = '待发')
AND ("APP"."Outgoing Texts"."NOT_BEFORE" IS NULL OR CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
        TIMESTAMP WITH TIME ZONE) <= SYSTIMESTAMP OR (CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
          TIMESTAMP WITH TIME ZONE) = CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
          ZONE) AND CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) <=
        CAST(SYSTIMESTAMP AS TIMESTAMP(0) WITH TIME ZONE)))
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80 THEN 1 ELSE 0 END row_due
FROM "APP"."Outgoing Texts"
WHERE (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
AND "APP"."Outgoing Texts"."ID" IN (:list);

-- unscheduled
SELECT ("APP"."Outgoing Texts"."ID" || '') row_key, (SELECT c.token FROM smsbridge_claims c WHERE
      c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox = 'app.Outgoing Texts')
    row_token, substr(("APP"."Outgoing Texts"."TO" || ''), 1, 255) row_recipient,
    trim(("APP"."Outgoing Texts"."VIA" || '')) row_route,
    COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) row_priority, NULL row_schedule,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME
                ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
              TIME ZONE)), 'FF3'))) row_send,
    NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3'))), 0) row_created, (SELECT c.requeued_ms FROM smsbridge_claims c
      WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox = 'app.Outgoing Texts')
    row_requeued, NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS
                  TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))), 0) row_expires, (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) row_now, 0 row_bad_time, (SELECT
      l.campaign FROM smsbridge_labels l WHERE l.row_key = ("APP"."Outgoing Texts"."ID" || '') AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND
      l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) row_campaign, (SELECT l.created_by FROM
      smsbridge_labels l WHERE l.row_key = ("APP"."Outgoing Texts"."ID" || '') AND l.outbox =
      'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND l.created_ms +
      60000 >= COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP
                    WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) row_created_by
FROM "APP"."Outgoing Texts"
WHERE ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发')
AND ("APP"."Outgoing Texts"."NOT_BEFORE" IS NULL OR CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
        TIMESTAMP WITH TIME ZONE) <= SYSTIMESTAMP OR (CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
          TIMESTAMP WITH TIME ZONE) = CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
          ZONE) AND CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) <=
        CAST(SYSTIMESTAMP AS TIMESTAMP(0) WITH TIME ZONE)))
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
[[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
[[AND "APP"."Outgoing Texts"."ID" <= :last_key]]
[[AND COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) = :exact_priority]]
[[AND COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) >= :least_priority]]
[[AND COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) <= :greatest_priority]]
[[AND "APP"."Outgoing Texts"."ID" > :after_key]]
[[AND "APP"."Outgoing Texts"."ID" <= :until_key]]
ORDER BY "APP"."Outgoing Texts"."ID" FETCH FIRST :limit ROWS ONLY;

-- lock_claimable
SELECT ("APP"."Outgoing Texts"."ID" || '')
FROM "APP"."Outgoing Texts"
WHERE "APP"."Outgoing Texts"."ID" IN (:list)
AND ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发')
AND ("APP"."Outgoing Texts"."NOT_BEFORE" IS NULL OR CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
        TIMESTAMP WITH TIME ZONE) <= SYSTIMESTAMP OR (CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS
          TIMESTAMP WITH TIME ZONE) = CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
          ZONE) AND CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) <=
        CAST(SYSTIMESTAMP AS TIMESTAMP(0) WITH TIME ZONE)))
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80 FOR UPDATE SKIP LOCKED;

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
AND outbox = 'app.Outgoing Texts';

-- note_new_claim
INSERT INTO smsbridge_claims (row_key, outbox, node, token, status, claimed_ms, parts_before)
SELECT ("APP"."Outgoing Texts"."ID" || ''), 'app.Outgoing Texts', :node, :token, 'sending',
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))), 0
FROM "APP"."Outgoing Texts"
WHERE "APP"."Outgoing Texts"."ID" IN (:list)
AND (SELECT 1 FROM smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND
      c.outbox = 'app.Outgoing Texts') IS NULL;

-- claim
UPDATE "APP"."Outgoing Texts"
SET "STATE" = '1'
WHERE "APP"."Outgoing Texts"."ID" IN (:list)
AND ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发')
AND (SELECT CASE WHEN c.token = :token AND c.status = 'sending' THEN 1 ELSE 0 END FROM
      smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
      'app.Outgoing Texts') = 1;

-- fetch
SELECT ("APP"."Outgoing Texts"."ID" || '') row_key, (SELECT c.token FROM smsbridge_claims c WHERE
      c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox = 'app.Outgoing Texts')
    row_token, substr(("APP"."Outgoing Texts"."TO" || ''), 1, 255) row_recipient,
    trim(("APP"."Outgoing Texts"."VIA" || '')) row_route,
    COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) row_priority, NULL row_schedule,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME
                ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
              TIME ZONE)), 'FF3'))) row_send,
    NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3'))), 0) row_created, (SELECT c.requeued_ms FROM smsbridge_claims c
      WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox = 'app.Outgoing Texts')
    row_requeued, NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS
                  TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))), 0) row_expires, (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) row_now, 0 row_bad_time, (SELECT
      l.campaign FROM smsbridge_labels l WHERE l.row_key = ("APP"."Outgoing Texts"."ID" || '') AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND
      l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) row_campaign, (SELECT l.created_by FROM
      smsbridge_labels l WHERE l.row_key = ("APP"."Outgoing Texts"."ID" || '') AND l.outbox =
      'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND l.created_ms +
      60000 >= COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP
                    WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) row_created_by, CASE WHEN
    LENGTH(("APP"."Outgoing Texts"."SELECT" || '')) <= :body_limit THEN
    ("APP"."Outgoing Texts"."SELECT" || '') END, LENGTH(("APP"."Outgoing Texts"."SELECT" || '')), 1,
    0
FROM "APP"."Outgoing Texts"
WHERE "APP"."Outgoing Texts"."ID" IN (:list)
AND "APP"."Outgoing Texts"."STATE" = '1'
AND (SELECT CASE WHEN c.node = :node AND (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE
      0 END FROM smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND
      c.outbox = 'app.Outgoing Texts') = 1
ORDER BY "APP"."Outgoing Texts"."ID";

-- held
SELECT row_key, token, status
FROM smsbridge_claims
WHERE status IN ('sending', 'unknown')
AND node = :node
AND outbox = 'app.Outgoing Texts'
AND (status = 'sending' OR error_code = 'node_lost');

-- has_upkeep
SELECT CASE WHEN EXISTS (SELECT row_key, token, status FROM smsbridge_claims WHERE status IN
      ('sending', 'unknown') AND node = :node AND outbox = 'app.Outgoing Texts' AND (status =
        'sending' OR error_code = 'node_lost')) OR EXISTS (SELECT 1 FROM smsbridge_blocklist WHERE
      unkeyed = 1) THEN 1 ELSE 0 END has_rows, CASE WHEN EXISTS (SELECT 1 FROM smsbridge_campaigns
      WHERE outbox = 'app.Outgoing Texts') THEN 1 ELSE 0 END has_campaigns
FROM smsbridge_schema
WHERE version = 1;

-- lock_for_result
SELECT ("APP"."Outgoing Texts"."ID" || ''), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key
      = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox = 'app.Outgoing Texts'), CASE WHEN
    ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
        'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1') OR
          (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
            "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
            "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" = '1'
      THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" = '2'
      THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
      '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
      END) END
FROM "APP"."Outgoing Texts"
WHERE "APP"."Outgoing Texts"."ID" IN (:list) FOR UPDATE SKIP LOCKED;

-- read_for_result
SELECT ("APP"."Outgoing Texts"."ID" || ''), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key
      = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox = 'app.Outgoing Texts'), CASE WHEN
    ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
        'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1') OR
          (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
            "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
            "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" = '1'
      THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" = '2'
      THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
      '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
      END) END
FROM "APP"."Outgoing Texts"
WHERE "APP"."Outgoing Texts"."ID" IN (:list);

-- write_result_to_row
UPDATE "APP"."Outgoing Texts"
SET "STATE" = CASE TO_CHAR(:status) WHEN 'sending' THEN '1' WHEN 'sent' THEN '2' WHEN 'failed' THEN
    '-1' WHEN 'delivered' THEN '2' WHEN 'undelivered' THEN '-1' WHEN 'expired' THEN '-1' WHEN
    'cancelled' THEN '-1' WHEN 'unknown' THEN '1' ELSE NULL END[[, "MODEM" = :sent_by]][[, "SENT" =
    CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(:sent_at AS
          NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE)]][[, "DELIVERED" = CAST(TIMESTAMP
      '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(:delivered_at AS NUMBER) /
        1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE)]][[, "REFERENCE" = :reference]], "ERROR" =
    :error_fitted
WHERE "APP"."Outgoing Texts"."ID" = :key
AND CASE WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'sending' WHEN
    "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN
    'failed' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'delivered' WHEN
    "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN "APP"."Outgoing Texts"."STATE" =
    '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'cancelled' WHEN
    "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other' END <> 'other';

-- write_result_to_claim
UPDATE smsbridge_claims
SET status = :status, modem = COALESCE(TO_NCHAR(:modem), modem), parts = COALESCE(CAST(:parts AS
        NUMBER(19)), parts), attempts = COALESCE(CAST(:attempts AS NUMBER(19)), attempts), sent_ms =
    COALESCE(sent_ms, CAST(:sent_at AS NUMBER(19))), delivered_ms = :delivered_at, error_code =
    :error_code, error_text = :error_text
WHERE row_key = :key
AND outbox = 'app.Outgoing Texts';

-- give_back_row
UPDATE "APP"."Outgoing Texts"
SET "STATE" = NULL
WHERE "APP"."Outgoing Texts"."ID" IN (:list)
AND "APP"."Outgoing Texts"."STATE" = '1';

-- give_back_claim
UPDATE smsbridge_claims
SET status = 'queued', error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'app.Outgoing Texts';

-- queue
DECLARE made VARCHAR2(100); BEGIN INSERT INTO "APP"."Outgoing Texts" ("TO", "SELECT", "STATE",
      "RANK", "VIA", "MADE", "NOT_BEFORE", "NOT_AFTER")
VALUES (:recipient, :body, NULL, :priority, :route, CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' +
        INTERVAL '1' SECOND * TRUNC(CAST((ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
                  '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP),
                  'FF3'))) AS NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), CAST(TIMESTAMP
        '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(COALESCE(CAST(:send_at AS
                NUMBER(19)) + 999, CAST((ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
                      '1970-01-01') * 86400) * 1000 +
                  TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) AS NUMBER(19))) AS
            NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), CAST(TIMESTAMP
        '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(:expires_at AS NUMBER) /
          1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE))
RETURNING "ID" INTO made; DBMS_APPLICATION_INFO.SET_CLIENT_INFO(made); END;;

-- queue_returning
DECLARE made VARCHAR2(100); BEGIN INSERT INTO "APP"."Outgoing Texts" ("TO", "SELECT", "STATE",
      "RANK", "VIA", "MADE", "NOT_BEFORE", "NOT_AFTER")
VALUES (:recipient, :body, NULL, :priority, :route, CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' +
        INTERVAL '1' SECOND * TRUNC(CAST((ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
                  '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP),
                  'FF3'))) AS NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), CAST(TIMESTAMP
        '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(COALESCE(CAST(:send_at AS
                NUMBER(19)) + 999, CAST((ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
                      '1970-01-01') * 86400) * 1000 +
                  TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) AS NUMBER(19))) AS
            NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), CAST(TIMESTAMP
        '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(:expires_at AS NUMBER) /
          1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE))
RETURNING "ID" INTO made; DBMS_APPLICATION_INFO.SET_CLIENT_INFO(made); END;
RETURNING "ID";

-- add_label
INSERT INTO smsbridge_labels (row_key, outbox, recipient, campaign, created_by, created_ms)
SELECT ("APP"."Outgoing Texts"."ID" || ''), 'app.Outgoing Texts', ("APP"."Outgoing Texts"."TO" ||
      ''), :campaign, :created_by, CASE WHEN
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME ZONE)) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
              ZONE)), 'FF3'))) > (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3')))
    THEN (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
              ZONE)), 'FF3'))) ELSE (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3')))
    END
FROM "APP"."Outgoing Texts"
WHERE "APP"."Outgoing Texts"."ID" IN (:list);

-- mark_replaced
UPDATE smsbridge_labels
SET replaced = 1
WHERE row_key IN (:list)
AND outbox = 'app.Outgoing Texts';

-- campaign_next_name
SELECT campaign, place
FROM (SELECT campaign, created_ms place FROM smsbridge_labels WHERE campaign IS NOT NULL AND outbox
      = 'app.Outgoing Texts') n
WHERE 1 = 1
[[AND campaign >= :prefix]]
[[AND campaign > :after]]
ORDER BY campaign FETCH FIRST 1 ROWS ONLY;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE"
                  AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) send_ms,
      NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP
                  WITH TIME ZONE)), 'FF3'))), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
          smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
          'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1')
            OR (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed'
              AND "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
              "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
              "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" =
        '1' THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" =
        '2' THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
        '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "APP"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      ("APP"."Outgoing Texts"."ID" || '') LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND
      c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND
      l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "APP"."Outgoing Texts"."ID" >= :first_key]] [[AND
      "APP"."Outgoing Texts"."ID" <= :last_key]]) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE"
                  AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) send_ms,
      NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP
                  WITH TIME ZONE)), 'FF3'))), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
          smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
          'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1')
            OR (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed'
              AND "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
              "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
              "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" =
        '1' THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" =
        '2' THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
        '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "APP"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      ("APP"."Outgoing Texts"."ID" || '') LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND
      c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND
      l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "APP"."Outgoing Texts"."ID" >= :first_key]] [[AND
      "APP"."Outgoing Texts"."ID" <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE"
                  AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) send_ms,
      NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP
                  WITH TIME ZONE)), 'FF3'))), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
          smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
          'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1')
            OR (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed'
              AND "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
              "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
              "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" =
        '1' THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" =
        '2' THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
        '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "APP"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      ("APP"."Outgoing Texts"."ID" || '') LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND
      c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND
      l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "APP"."Outgoing Texts"."ID" >= :first_key]] [[AND
      "APP"."Outgoing Texts"."ID" <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC FETCH FIRST 50 ROWS ONLY;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE"
                  AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) send_ms,
      NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP
                  WITH TIME ZONE)), 'FF3'))), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
          smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
          'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1')
            OR (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed'
              AND "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
              "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
              "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" =
        '1' THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" =
        '2' THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
        '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "APP"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      ("APP"."Outgoing Texts"."ID" || '') LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND
      c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND
      l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "APP"."Outgoing Texts"."ID" >= :first_key]] [[AND
      "APP"."Outgoing Texts"."ID" <= :last_key]]) r
WHERE status = :status
[[AND place = CAST(:place AS NUMBER(19))]]
ORDER BY place DESC FETCH FIRST :limit ROWS ONLY;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE"
                  AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) send_ms,
      NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP
                  WITH TIME ZONE)), 'FF3'))), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
          smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
          'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1')
            OR (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed'
              AND "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
              "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
              "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" =
        '1' THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" =
        '2' THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
        '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "APP"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      ("APP"."Outgoing Texts"."ID" || '') LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND
      c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND
      l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "APP"."Outgoing Texts"."ID" >= :first_key]] [[AND
      "APP"."Outgoing Texts"."ID" <= :last_key]]) r
WHERE status = 'queued'
AND ROWNUM <= :limit;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE"
                  AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) send_ms,
      NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP
                  WITH TIME ZONE)), 'FF3'))), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
          smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
          'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1')
            OR (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed'
              AND "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
              "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
              "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
              "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" =
        '1' THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" =
        '2' THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
        "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
        '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "APP"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      ("APP"."Outgoing Texts"."ID" || '') LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND
      c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND
      l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) [[AND "APP"."Outgoing Texts"."ID" >= :first_key]] [[AND
      "APP"."Outgoing Texts"."ID" <= :last_key]]) r;

-- campaign_of_held
SELECT l.row_key, l.campaign
FROM smsbridge_claims c JOIN smsbridge_labels l ON l.row_key = c.row_key
AND l.outbox = c.outbox
WHERE c.status = 'sending'
AND c.node = :node
AND c.outbox = 'app.Outgoing Texts';

-- campaign_first_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'app.Outgoing Texts'
ORDER BY LENGTH(row_key) ASC, row_key ASC FETCH FIRST 1 ROWS ONLY;

-- campaign_last_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'app.Outgoing Texts'
ORDER BY LENGTH(row_key) DESC, row_key DESC FETCH FIRST 1 ROWS ONLY;

-- campaign_live_keys
SELECT ("APP"."Outgoing Texts"."ID" || '')
FROM "APP"."Outgoing Texts"
WHERE "APP"."Outgoing Texts"."ID" IN (:list)
AND (("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') OR ("APP"."Outgoing Texts"."STATE" = '1' AND
        (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
              FROM smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND
              c.outbox = 'app.Outgoing Texts'), 0) = 1)));

-- state
SELECT status, modem, parts, error_code, error_text
FROM smsbridge_claims
WHERE row_key = :key
AND outbox = 'app.Outgoing Texts'
AND NOT EXISTS (SELECT 1 FROM "APP"."Outgoing Texts" WHERE "APP"."Outgoing Texts"."ID" = :key AND
      ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发'))
UNION ALL
SELECT 'queued', NULL, NULL, NULL, NULL
FROM "APP"."Outgoing Texts"
WHERE "APP"."Outgoing Texts"."ID" = :key
AND ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发');

-- count_unknown
SELECT count(*)
FROM smsbridge_claims
WHERE outbox = 'app.Outgoing Texts'
AND status = 'unknown';

-- view_key
"APP"."Outgoing Texts"."ID";

-- view_from
"APP"."Outgoing Texts"
WHERE 1 = 1;

-- view_select
SELECT "APP"."Outgoing Texts"."ID" id, ("APP"."Outgoing Texts"."TO" || '') recipient,
    ("APP"."Outgoing Texts"."SELECT" || '') body, CASE WHEN ("APP"."Outgoing Texts"."STATE" IS NULL
      OR "APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" = '待发') THEN
    'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
        ("APP"."Outgoing Texts"."ID" || '') AND c.outbox = 'app.Outgoing Texts' AND ((c.status =
            'sending' AND "APP"."Outgoing Texts"."STATE" = '1') OR (c.status = 'sent' AND
            "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
            "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
            "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" = '1'
      THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" = '2'
      THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
      '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
      END) END status, COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) priority,
    trim(("APP"."Outgoing Texts"."VIA" || '')) route, 1 want_report, 0 flash, (SELECT
      max(r.client_ref) FROM smsbridge_refs r WHERE r.row_key = ("APP"."Outgoing Texts"."ID" || '')
      AND r.outbox = 'app.Outgoing Texts' AND r.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) client_ref,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME ZONE)) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
              ZONE)), 'FF3'))) created_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME
                ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
              TIME ZONE)), 'FF3'))) send_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH TIME
                ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
              TIME ZONE)), 'FF3'))) expires_ms, COALESCE(c.sent_ms,
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."SENT" AS TIMESTAMP WITH TIME ZONE))
              AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."SENT" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3')))) sent_ms, c.delivered_ms, COALESCE(c.modem,
      NULLIF(TO_NCHAR(("APP"."Outgoing Texts"."MODEM" || '')), TO_NCHAR('*'))) modem, c.parts,
    c.attempts, c.node, c.error_code, c.error_text, (SELECT l.campaign FROM smsbridge_labels l WHERE
      l.row_key = ("APP"."Outgoing Texts"."ID" || '') AND l.outbox = 'app.Outgoing Texts' AND
      l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) campaign, (SELECT l.created_by FROM smsbridge_labels l
      WHERE l.row_key = ("APP"."Outgoing Texts"."ID" || '') AND l.outbox = 'app.Outgoing Texts' AND
      l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND l.created_ms + 60000 >=
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0)) created_by, COALESCE((SELECT l.replaced FROM
        smsbridge_labels l WHERE l.row_key = ("APP"."Outgoing Texts"."ID" || '') AND l.outbox =
        'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND l.created_ms
        + 60000 >= COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS
                      TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
            TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)), 'FF3'))), 0)), 0) replaced, NULL sender
FROM "APP"."Outgoing Texts"
LEFT JOIN smsbridge_claims c ON c.row_key = ("APP"."Outgoing Texts"."ID" || '')
AND c.outbox = 'app.Outgoing Texts'
WHERE 1 = 1;

-- keys_held
SELECT row_key
FROM smsbridge_claims
WHERE status = :status
AND outbox = 'app.Outgoing Texts';

-- keys_by_ref
SELECT client_ref, row_key
FROM smsbridge_refs
WHERE client_ref IN (:list)
AND outbox = 'app.Outgoing Texts';

-- due_queued
SELECT CASE WHEN (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP
                WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
              TIME ZONE)), 'FF3'))) >
    COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3'))), 0) THEN
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME
                ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
              TIME ZONE)), 'FF3'))) ELSE
    NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                ZONE)), 'FF3'))), 0) END due_ms
FROM "APP"."Outgoing Texts"
WHERE ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发')
AND ((SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'app.Outgoing Texts' AND state <>
        'running') = 0 OR (SELECT count(*) FROM smsbridge_campaigns WHERE outbox =
        'app.Outgoing Texts' AND state <> 'running' AND name = (SELECT l.campaign FROM
          smsbridge_labels l WHERE l.row_key = ("APP"."Outgoing Texts"."ID" || '') AND l.outbox =
          'app.Outgoing Texts' AND l.recipient = ("APP"."Outgoing Texts"."TO" || '') AND
          l.created_ms + 60000 >=
          COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                        TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
              TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                      TIME ZONE)), 'FF3'))), 0))) = 0)
[[AND "APP"."Outgoing Texts"."ID" >= :floor]];

-- due_sending
SELECT claimed_ms due_ms
FROM smsbridge_claims
WHERE status = 'sending'
AND outbox = 'app.Outgoing Texts';

-- cancel
UPDATE "APP"."Outgoing Texts"
SET "STATE" = '-1'
WHERE "APP"."Outgoing Texts"."ID" IN (:list)
AND CASE WHEN ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
        'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1') OR
          (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
            "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
            "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" = '1'
      THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" = '2'
      THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
      '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
      END) END IN ('queued', 'sending');

-- after_cancel
UPDATE smsbridge_claims
SET status = 'cancelled'
WHERE row_key IN (:list)
AND outbox = 'app.Outgoing Texts'
AND status IN ('queued', 'sending');

-- resend
UPDATE "APP"."Outgoing Texts"
SET "STATE" = NULL
WHERE "APP"."Outgoing Texts"."ID" IN (:list)
AND CASE WHEN ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox =
        'app.Outgoing Texts' AND ((c.status = 'sending' AND "APP"."Outgoing Texts"."STATE" = '1') OR
          (c.status = 'sent' AND "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'failed' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'delivered' AND
            "APP"."Outgoing Texts"."STATE" = '2') OR (c.status = 'undelivered' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'expired' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'cancelled' AND
            "APP"."Outgoing Texts"."STATE" = '-1') OR (c.status = 'unknown' AND
            "APP"."Outgoing Texts"."STATE" = '1'))), CASE WHEN "APP"."Outgoing Texts"."STATE" = '1'
      THEN 'sending' WHEN "APP"."Outgoing Texts"."STATE" = '2' THEN 'sent' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'failed' WHEN "APP"."Outgoing Texts"."STATE" = '2'
      THEN 'delivered' WHEN "APP"."Outgoing Texts"."STATE" = '-1' THEN 'undelivered' WHEN
      "APP"."Outgoing Texts"."STATE" = '-1' THEN 'expired' WHEN "APP"."Outgoing Texts"."STATE" =
      '-1' THEN 'cancelled' WHEN "APP"."Outgoing Texts"."STATE" = '1' THEN 'unknown' ELSE 'other'
      END) END NOT IN ('queued', 'sending', 'other');

-- keys_from
SELECT ("APP"."Outgoing Texts"."ID" || '')
FROM "APP"."Outgoing Texts"
WHERE (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
[[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
ORDER BY "APP"."Outgoing Texts"."ID" FETCH FIRST :limit ROWS ONLY;

-- waiting_keys
SELECT ("APP"."Outgoing Texts"."ID" || '')
FROM "APP"."Outgoing Texts"
WHERE ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发')
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
[[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
ORDER BY "APP"."Outgoing Texts"."ID" FETCH FIRST :limit ROWS ONLY;

-- live_priorities
SELECT row_priority, count(*), max(row_due), min(row_send) -
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3')))
FROM (SELECT COALESCE(CAST("APP"."Outgoing Texts"."RANK" AS NUMBER(19)), 0) row_priority, CASE WHEN
      "APP"."Outgoing Texts"."STATE" = '1' OR (("APP"."Outgoing Texts"."NOT_BEFORE" IS NULL OR
          CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) <= SYSTIMESTAMP OR
          (CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) =
            CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME ZONE) AND
            CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME ZONE) <=
            CAST(SYSTIMESTAMP AS TIMESTAMP(0) WITH TIME ZONE)))) THEN 1 ELSE 0 END row_due,
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) row_send FROM "APP"."Outgoing Texts" WHERE
      (("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
          "APP"."Outgoing Texts"."STATE" = '待发') OR ("APP"."Outgoing Texts"."STATE" = '1' AND
          (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0
                END FROM smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '')
                AND c.outbox = 'app.Outgoing Texts'), 0) = 1))) AND
      (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
        LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID"
            || '')) THEN 4 ELSE 1 END) < 80 [[AND "APP"."Outgoing Texts"."ID" >= :first_key]] [[AND
      "APP"."Outgoing Texts"."ID" <= :last_key]]) live
GROUP BY row_priority;

-- first_live
SELECT ("APP"."Outgoing Texts"."ID" || '')
FROM "APP"."Outgoing Texts"
WHERE (("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') OR ("APP"."Outgoing Texts"."STATE" = '1' AND
        (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
              FROM smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND
              c.outbox = 'app.Outgoing Texts'), 0) = 1)))
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
[[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
[[AND "APP"."Outgoing Texts"."ID" <= :last_key]]
ORDER BY "APP"."Outgoing Texts"."ID" FETCH FIRST 1 ROWS ONLY;

-- last_live
SELECT ("APP"."Outgoing Texts"."ID" || '')
FROM "APP"."Outgoing Texts"
WHERE (("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') OR ("APP"."Outgoing Texts"."STATE" = '1' AND
        (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
              FROM smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND
              c.outbox = 'app.Outgoing Texts'), 0) = 1)))
AND (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
      LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID" ||
          '')) THEN 4 ELSE 1 END) < 80
[[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
[[AND "APP"."Outgoing Texts"."ID" <= :last_key]]
ORDER BY "APP"."Outgoing Texts"."ID" DESC FETCH FIRST 1 ROWS ONLY;

-- count_abandoned
SELECT count(*)
FROM "APP"."Outgoing Texts"
WHERE "APP"."Outgoing Texts"."STATE" = '1'
[[AND :has_claims = 1
AND NOT (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
          FROM smsbridge_claims c WHERE c.row_key = ("APP"."Outgoing Texts"."ID" || '') AND c.outbox
          = 'app.Outgoing Texts'), 0) = 1)]]
[[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
[[AND "APP"."Outgoing Texts"."ID" <= :last_key]];

-- count_waiting
SELECT count(*), sum(CASE WHEN CASE WHEN
      NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP
                  WITH TIME ZONE)), 'FF3'))), 0) IS NOT NULL THEN
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_AFTER" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) ELSE CAST(:max_age AS NUMBER(19)) + CASE WHEN
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) >
      COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                    TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) THEN
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH TIME
                  ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."NOT_BEFORE" AS TIMESTAMP WITH
                TIME ZONE)), 'FF3'))) ELSE
      NULLIF((ROUND((CAST(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH TIME
                    ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
          TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST("APP"."Outgoing Texts"."MADE" AS TIMESTAMP WITH
                  TIME ZONE)), 'FF3'))), 0) END END < (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) THEN 1 ELSE 0 END), sum(CASE WHEN
      (LENGTH(("APP"."Outgoing Texts"."ID" || '')) * CASE WHEN
        LENGTH(ASCIISTR(("APP"."Outgoing Texts"."ID" || ''))) > LENGTH(("APP"."Outgoing Texts"."ID"
            || '')) THEN 4 ELSE 1 END) < 80 THEN 0 ELSE 1 END)
FROM "APP"."Outgoing Texts"
WHERE ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
      "APP"."Outgoing Texts"."STATE" = '待发');

-- count_routes
SELECT route, count(*)
FROM (SELECT trim(("APP"."Outgoing Texts"."VIA" || '')) route FROM "APP"."Outgoing Texts" WHERE
      ("APP"."Outgoing Texts"."STATE" IS NULL OR "APP"."Outgoing Texts"."STATE" IS NULL OR
        "APP"."Outgoing Texts"."STATE" = '待发') [[AND "APP"."Outgoing Texts"."ID" >= :first_key]]
      [[AND "APP"."Outgoing Texts"."ID" <= :last_key]]) named
WHERE route IS NOT NULL
GROUP BY route;

-- how_to_resend
"STATE" = NULL;

-- insert_inbox
INSERT INTO "APP"."INCOMING" ("FROM", "BODY", "MODEM", "SENT", "RECEIVED")
VALUES (:sender, :body, :modem, CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND *
        TRUNC(CAST(:sent_at AS NUMBER) / 1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), CAST(TIMESTAMP
        '1970-01-01 00:00:00 +00:00' + INTERVAL '1' SECOND * TRUNC(CAST(:received_at AS NUMBER) /
          1000) AS TIMESTAMP(3) WITH LOCAL TIME ZONE));

-- tries the rights SELECT, UPDATE on "app"."Outgoing Texts"
UPDATE "APP"."Outgoing Texts"
SET "STATE" = "APP"."Outgoing Texts"."STATE"
WHERE 1 = 0;

-- tries the rights INSERT on "app"."incoming"
INSERT INTO "APP"."INCOMING" ("BODY")
SELECT ''
FROM "APP"."Outgoing Texts"
WHERE 1 = 0;
