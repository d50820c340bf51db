-- Written by sql/expanded/renew, for [database custom-least] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT 0
FROM "TEXTS"
WHERE ("TEXTS"."STATE" = 'queued')
AND 1 = 1
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "TEXTS"."ID" >= :first_key]]
[[AND "TEXTS"."ID" <= :last_key]]
[[AND 0 < :below]]
ORDER BY "TEXTS"."ID" FETCH FIRST 1 ROWS ONLY;

-- next_priority_in_tail
SELECT 0
FROM "TEXTS"
WHERE ("TEXTS"."STATE" = 'queued')
AND 1 = 1
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "TEXTS"."ID" >= :first_key]]
[[AND "TEXTS"."ID" <= :last_key]]
[[AND 0 < :below]]
ORDER BY "TEXTS"."ID" FETCH FIRST 1 ROWS ONLY;

-- next_due_priority
SELECT 0
FROM "TEXTS"
WHERE ("TEXTS"."STATE" = 'queued')
AND 1 = 1
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "TEXTS"."ID" >= :first_key]]
[[AND "TEXTS"."ID" <= :last_key]]
[[AND 0 < :below]]
ORDER BY "TEXTS"."ID" FETCH FIRST 1 ROWS ONLY;

-- newest
SELECT ("TEXTS"."ID" || '') row_key, 0 row_priority, CASE WHEN ("TEXTS"."STATE" = 'queued')
AND 1 = 1
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80 THEN 1 ELSE 0 END row_due
FROM "TEXTS"
WHERE (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "TEXTS"."ID" > :after_key]]
[[AND "TEXTS"."ID" < :before_key]]
ORDER BY "TEXTS"."ID" DESC FETCH FIRST :limit ROWS ONLY;

-- glance
SELECT ("TEXTS"."ID" || '') row_key, 0 row_priority, CASE WHEN ("TEXTS"."STATE" = 'queued')
AND 1 = 1
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80 THEN 1 ELSE 0 END row_due
FROM "TEXTS"
WHERE (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
AND "TEXTS"."ID" IN (:list);

-- unscheduled
SELECT ("TEXTS"."ID" || '') row_key, (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      ("TEXTS"."ID" || '') AND c.outbox = 'texts') row_token, substr(("TEXTS"."PHONE" || ''), 1,
      255) row_recipient, NULL row_route, 0 row_priority, NULL row_schedule, CAST(NULL AS
      NUMBER(19)) row_send, NULLIF(CAST(NULL AS NUMBER(19)), 0) row_created, (SELECT c.requeued_ms
      FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts')
    row_requeued, NULLIF(CAST(NULL AS NUMBER(19)), 0) row_expires,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) row_now, 0 row_bad_time, (SELECT
      l.campaign FROM smsbridge_labels l WHERE l.row_key = ("TEXTS"."ID" || '') AND l.outbox =
      'texts' AND l.recipient = ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >=
      COALESCE(CAST(NULL AS NUMBER(19)), 0)) row_campaign, (SELECT l.created_by FROM
      smsbridge_labels l WHERE l.row_key = ("TEXTS"."ID" || '') AND l.outbox = 'texts' AND
      l.recipient = ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
          NUMBER(19)), 0)) row_created_by
FROM "TEXTS"
WHERE ("TEXTS"."STATE" = 'queued')
AND 1 = 1
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "TEXTS"."ID" >= :first_key]]
[[AND "TEXTS"."ID" <= :last_key]]
[[AND 0 = :exact_priority]]
[[AND 0 >= :least_priority]]
[[AND 0 <= :greatest_priority]]
[[AND "TEXTS"."ID" > :after_key]]
[[AND "TEXTS"."ID" <= :until_key]]
ORDER BY "TEXTS"."ID" FETCH FIRST :limit ROWS ONLY;

-- lock_claimable
SELECT ("TEXTS"."ID" || '')
FROM "TEXTS"
WHERE "TEXTS"."ID" IN (:list)
AND ("TEXTS"."STATE" = 'queued')
AND 1 = 1
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80 FOR UPDATE SKIP LOCKED;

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
AND outbox = 'texts';

-- note_new_claim
INSERT INTO smsbridge_claims (row_key, outbox, node, token, status, claimed_ms, parts_before)
SELECT ("TEXTS"."ID" || ''), 'texts', :node, :token, 'sending',
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))), 0
FROM "TEXTS"
WHERE "TEXTS"."ID" IN (:list)
AND (SELECT 1 FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts')
    IS NULL;

-- claim
UPDATE "TEXTS"
SET "STATE" = 'sending'
WHERE "TEXTS"."ID" IN (:list)
AND ("TEXTS"."STATE" = 'queued')
AND (SELECT CASE WHEN c.token = :token AND c.status = 'sending' THEN 1 ELSE 0 END FROM
      smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts') = 1;

-- fetch
SELECT ("TEXTS"."ID" || '') row_key, (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      ("TEXTS"."ID" || '') AND c.outbox = 'texts') row_token, substr(("TEXTS"."PHONE" || ''), 1,
      255) row_recipient, NULL row_route, 0 row_priority, NULL row_schedule, CAST(NULL AS
      NUMBER(19)) row_send, NULLIF(CAST(NULL AS NUMBER(19)), 0) row_created, (SELECT c.requeued_ms
      FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts')
    row_requeued, NULLIF(CAST(NULL AS NUMBER(19)), 0) row_expires,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) row_now, 0 row_bad_time, (SELECT
      l.campaign FROM smsbridge_labels l WHERE l.row_key = ("TEXTS"."ID" || '') AND l.outbox =
      'texts' AND l.recipient = ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >=
      COALESCE(CAST(NULL AS NUMBER(19)), 0)) row_campaign, (SELECT l.created_by FROM
      smsbridge_labels l WHERE l.row_key = ("TEXTS"."ID" || '') AND l.outbox = 'texts' AND
      l.recipient = ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
          NUMBER(19)), 0)) row_created_by, CASE WHEN LENGTH(("TEXTS"."BODY" || '')) <= :body_limit
    THEN ("TEXTS"."BODY" || '') END, LENGTH(("TEXTS"."BODY" || '')), 1, 0
FROM "TEXTS"
WHERE "TEXTS"."ID" IN (:list)
AND "TEXTS"."STATE" = 'sending'
AND (SELECT CASE WHEN c.node = :node AND (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE
      0 END FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts') =
    1
ORDER BY "TEXTS"."ID";

-- held
SELECT row_key, token, status
FROM smsbridge_claims
WHERE status IN ('sending', 'unknown')
AND node = :node
AND outbox = 'texts'
AND (status = 'sending' OR error_code = 'node_lost');

-- has_upkeep
SELECT CASE WHEN EXISTS (SELECT row_key, token, status FROM smsbridge_claims WHERE status IN
      ('sending', 'unknown') AND node = :node AND outbox = 'texts' AND (status = 'sending' OR
        error_code = 'node_lost')) OR EXISTS (SELECT 1 FROM smsbridge_blocklist WHERE unkeyed = 1)
    THEN 1 ELSE 0 END has_rows, CASE WHEN EXISTS (SELECT 1 FROM smsbridge_campaigns WHERE outbox =
      'texts') THEN 1 ELSE 0 END has_campaigns
FROM smsbridge_schema
WHERE version = 1;

-- lock_for_result
SELECT ("TEXTS"."ID" || ''), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID"
        || '') AND c.outbox = 'texts'), CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE
    COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND
        c.outbox = 'texts' AND ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR (c.status
            = 'sent' AND "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND "TEXTS"."STATE" =
            'failed') OR (c.status = 'delivered' AND "TEXTS"."STATE" = 'delivered') OR (c.status =
            'undelivered' AND "TEXTS"."STATE" = 'undelivered') OR (c.status = 'expired' AND
            "TEXTS"."STATE" = 'expired') OR (c.status = 'cancelled' AND "TEXTS"."STATE" =
            'cancelled') OR (c.status = 'unknown' AND "TEXTS"."STATE" = 'unknown'))), CASE WHEN
      "TEXTS"."STATE" = 'sending' THEN 'sending' WHEN "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN
      "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN "TEXTS"."STATE" = 'delivered' THEN 'delivered'
      WHEN "TEXTS"."STATE" = 'undelivered' THEN 'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN
      'expired' WHEN "TEXTS"."STATE" = 'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown'
      THEN 'unknown' ELSE 'other' END) END
FROM "TEXTS"
WHERE "TEXTS"."ID" IN (:list) FOR UPDATE SKIP LOCKED;

-- read_for_result
SELECT ("TEXTS"."ID" || ''), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID"
        || '') AND c.outbox = 'texts'), CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE
    COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND
        c.outbox = 'texts' AND ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR (c.status
            = 'sent' AND "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND "TEXTS"."STATE" =
            'failed') OR (c.status = 'delivered' AND "TEXTS"."STATE" = 'delivered') OR (c.status =
            'undelivered' AND "TEXTS"."STATE" = 'undelivered') OR (c.status = 'expired' AND
            "TEXTS"."STATE" = 'expired') OR (c.status = 'cancelled' AND "TEXTS"."STATE" =
            'cancelled') OR (c.status = 'unknown' AND "TEXTS"."STATE" = 'unknown'))), CASE WHEN
      "TEXTS"."STATE" = 'sending' THEN 'sending' WHEN "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN
      "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN "TEXTS"."STATE" = 'delivered' THEN 'delivered'
      WHEN "TEXTS"."STATE" = 'undelivered' THEN 'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN
      'expired' WHEN "TEXTS"."STATE" = 'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown'
      THEN 'unknown' ELSE 'other' END) END
FROM "TEXTS"
WHERE "TEXTS"."ID" IN (:list);

-- write_result_to_row
UPDATE "TEXTS"
SET "STATE" = CASE TO_CHAR(:status) WHEN 'sending' THEN 'sending' WHEN 'sent' THEN 'sent' WHEN
    'failed' THEN 'failed' WHEN 'delivered' THEN 'delivered' WHEN 'undelivered' THEN 'undelivered'
    WHEN 'expired' THEN 'expired' WHEN 'cancelled' THEN 'cancelled' WHEN 'unknown' THEN 'unknown'
    ELSE NULL END
WHERE "TEXTS"."ID" = :key
AND CASE WHEN "TEXTS"."STATE" = 'sending' THEN 'sending' WHEN "TEXTS"."STATE" = 'sent' THEN 'sent'
    WHEN "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN "TEXTS"."STATE" = 'delivered' THEN
    'delivered' WHEN "TEXTS"."STATE" = 'undelivered' THEN 'undelivered' WHEN "TEXTS"."STATE" =
    'expired' THEN 'expired' WHEN "TEXTS"."STATE" = 'cancelled' THEN 'cancelled' WHEN
    "TEXTS"."STATE" = 'unknown' THEN 'unknown' ELSE 'other' END <> 'other';

-- write_result_to_claim
UPDATE smsbridge_claims
SET status = :status, modem = COALESCE(TO_NCHAR(:modem), modem), parts = COALESCE(CAST(:parts AS
        NUMBER(19)), parts), attempts = COALESCE(CAST(:attempts AS NUMBER(19)), attempts), sent_ms =
    COALESCE(sent_ms, CAST(:sent_at AS NUMBER(19))), delivered_ms = :delivered_at, error_code =
    :error_code, error_text = :error_text
WHERE row_key = :key
AND outbox = 'texts';

-- give_back_row
UPDATE "TEXTS"
SET "STATE" = 'queued'
WHERE "TEXTS"."ID" IN (:list)
AND "TEXTS"."STATE" = 'sending';

-- give_back_claim
UPDATE smsbridge_claims
SET status = 'queued', error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'texts';

-- queue
DECLARE made VARCHAR2(100); BEGIN INSERT INTO "TEXTS" ("PHONE", "BODY", "STATE")
VALUES (:recipient, :body, 'queued')
RETURNING "ID" INTO made; DBMS_APPLICATION_INFO.SET_CLIENT_INFO(made); END;;

-- queue_returning
DECLARE made VARCHAR2(100); BEGIN INSERT INTO "TEXTS" ("PHONE", "BODY", "STATE")
VALUES (:recipient, :body, 'queued')
RETURNING "ID" INTO made; DBMS_APPLICATION_INFO.SET_CLIENT_INFO(made); END;
RETURNING "ID";

-- add_label
INSERT INTO smsbridge_labels (row_key, outbox, recipient, campaign, created_by, created_ms)
SELECT ("TEXTS"."ID" || ''), 'texts', ("TEXTS"."PHONE" || ''), :campaign, :created_by, CASE WHEN
    CAST(NULL AS NUMBER(19)) > (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3')))
    THEN CAST(NULL AS NUMBER(19)) ELSE (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3')))
    END
FROM "TEXTS"
WHERE "TEXTS"."ID" IN (:list);

-- mark_replaced
UPDATE smsbridge_labels
SET replaced = 1
WHERE row_key IN (:list)
AND outbox = 'texts';

-- campaign_next_name
SELECT campaign, place
FROM (SELECT campaign, created_ms place FROM smsbridge_labels WHERE campaign IS NOT NULL AND outbox
      = 'texts') n
WHERE 1 = 1
[[AND campaign >= :prefix]]
[[AND campaign > :after]]
ORDER BY campaign FETCH FIRST 1 ROWS ONLY;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND
          c.outbox = 'texts' AND ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR
            (c.status = 'sent' AND "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND
              "TEXTS"."STATE" = 'failed') OR (c.status = 'delivered' AND "TEXTS"."STATE" =
              'delivered') OR (c.status = 'undelivered' AND "TEXTS"."STATE" = 'undelivered') OR
            (c.status = 'expired' AND "TEXTS"."STATE" = 'expired') OR (c.status = 'cancelled' AND
              "TEXTS"."STATE" = 'cancelled') OR (c.status = 'unknown' AND "TEXTS"."STATE" =
              'unknown'))), CASE WHEN "TEXTS"."STATE" = 'sending' THEN 'sending' WHEN
        "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN
        "TEXTS"."STATE" = 'delivered' THEN 'delivered' WHEN "TEXTS"."STATE" = 'undelivered' THEN
        'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN 'expired' WHEN "TEXTS"."STATE" =
        'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM "TEXTS" JOIN smsbridge_labels l ON l.row_key = ("TEXTS"."ID" || '')
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND l.recipient =
      ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS NUMBER(19)), 0)
      [[AND "TEXTS"."ID" >= :first_key]] [[AND "TEXTS"."ID" <= :last_key]]) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND
          c.outbox = 'texts' AND ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR
            (c.status = 'sent' AND "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND
              "TEXTS"."STATE" = 'failed') OR (c.status = 'delivered' AND "TEXTS"."STATE" =
              'delivered') OR (c.status = 'undelivered' AND "TEXTS"."STATE" = 'undelivered') OR
            (c.status = 'expired' AND "TEXTS"."STATE" = 'expired') OR (c.status = 'cancelled' AND
              "TEXTS"."STATE" = 'cancelled') OR (c.status = 'unknown' AND "TEXTS"."STATE" =
              'unknown'))), CASE WHEN "TEXTS"."STATE" = 'sending' THEN 'sending' WHEN
        "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN
        "TEXTS"."STATE" = 'delivered' THEN 'delivered' WHEN "TEXTS"."STATE" = 'undelivered' THEN
        'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN 'expired' WHEN "TEXTS"."STATE" =
        'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM "TEXTS" JOIN smsbridge_labels l ON l.row_key = ("TEXTS"."ID" || '')
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND l.recipient =
      ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS NUMBER(19)), 0)
      [[AND "TEXTS"."ID" >= :first_key]] [[AND "TEXTS"."ID" <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND
          c.outbox = 'texts' AND ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR
            (c.status = 'sent' AND "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND
              "TEXTS"."STATE" = 'failed') OR (c.status = 'delivered' AND "TEXTS"."STATE" =
              'delivered') OR (c.status = 'undelivered' AND "TEXTS"."STATE" = 'undelivered') OR
            (c.status = 'expired' AND "TEXTS"."STATE" = 'expired') OR (c.status = 'cancelled' AND
              "TEXTS"."STATE" = 'cancelled') OR (c.status = 'unknown' AND "TEXTS"."STATE" =
              'unknown'))), CASE WHEN "TEXTS"."STATE" = 'sending' THEN 'sending' WHEN
        "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN
        "TEXTS"."STATE" = 'delivered' THEN 'delivered' WHEN "TEXTS"."STATE" = 'undelivered' THEN
        'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN 'expired' WHEN "TEXTS"."STATE" =
        'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM "TEXTS" JOIN smsbridge_labels l ON l.row_key = ("TEXTS"."ID" || '')
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND l.recipient =
      ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS NUMBER(19)), 0)
      [[AND "TEXTS"."ID" >= :first_key]] [[AND "TEXTS"."ID" <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC FETCH FIRST 50 ROWS ONLY;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND
          c.outbox = 'texts' AND ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR
            (c.status = 'sent' AND "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND
              "TEXTS"."STATE" = 'failed') OR (c.status = 'delivered' AND "TEXTS"."STATE" =
              'delivered') OR (c.status = 'undelivered' AND "TEXTS"."STATE" = 'undelivered') OR
            (c.status = 'expired' AND "TEXTS"."STATE" = 'expired') OR (c.status = 'cancelled' AND
              "TEXTS"."STATE" = 'cancelled') OR (c.status = 'unknown' AND "TEXTS"."STATE" =
              'unknown'))), CASE WHEN "TEXTS"."STATE" = 'sending' THEN 'sending' WHEN
        "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN
        "TEXTS"."STATE" = 'delivered' THEN 'delivered' WHEN "TEXTS"."STATE" = 'undelivered' THEN
        'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN 'expired' WHEN "TEXTS"."STATE" =
        'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM "TEXTS" JOIN smsbridge_labels l ON l.row_key = ("TEXTS"."ID" || '')
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND l.recipient =
      ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS NUMBER(19)), 0)
      [[AND "TEXTS"."ID" >= :first_key]] [[AND "TEXTS"."ID" <= :last_key]]) r
WHERE status = :status
[[AND place = CAST(:place AS NUMBER(19))]]
ORDER BY place DESC FETCH FIRST :limit ROWS ONLY;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND
          c.outbox = 'texts' AND ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR
            (c.status = 'sent' AND "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND
              "TEXTS"."STATE" = 'failed') OR (c.status = 'delivered' AND "TEXTS"."STATE" =
              'delivered') OR (c.status = 'undelivered' AND "TEXTS"."STATE" = 'undelivered') OR
            (c.status = 'expired' AND "TEXTS"."STATE" = 'expired') OR (c.status = 'cancelled' AND
              "TEXTS"."STATE" = 'cancelled') OR (c.status = 'unknown' AND "TEXTS"."STATE" =
              'unknown'))), CASE WHEN "TEXTS"."STATE" = 'sending' THEN 'sending' WHEN
        "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN
        "TEXTS"."STATE" = 'delivered' THEN 'delivered' WHEN "TEXTS"."STATE" = 'undelivered' THEN
        'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN 'expired' WHEN "TEXTS"."STATE" =
        'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM "TEXTS" JOIN smsbridge_labels l ON l.row_key = ("TEXTS"."ID" || '')
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND l.recipient =
      ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS NUMBER(19)), 0)
      [[AND "TEXTS"."ID" >= :first_key]] [[AND "TEXTS"."ID" <= :last_key]]) r
WHERE status = 'queued'
AND ROWNUM <= :limit;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS NUMBER(19)) send_ms, NULLIF(CAST(NULL AS NUMBER(19)), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND
          c.outbox = 'texts' AND ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR
            (c.status = 'sent' AND "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND
              "TEXTS"."STATE" = 'failed') OR (c.status = 'delivered' AND "TEXTS"."STATE" =
              'delivered') OR (c.status = 'undelivered' AND "TEXTS"."STATE" = 'undelivered') OR
            (c.status = 'expired' AND "TEXTS"."STATE" = 'expired') OR (c.status = 'cancelled' AND
              "TEXTS"."STATE" = 'cancelled') OR (c.status = 'unknown' AND "TEXTS"."STATE" =
              'unknown'))), CASE WHEN "TEXTS"."STATE" = 'sending' THEN 'sending' WHEN
        "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN
        "TEXTS"."STATE" = 'delivered' THEN 'delivered' WHEN "TEXTS"."STATE" = 'undelivered' THEN
        'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN 'expired' WHEN "TEXTS"."STATE" =
        'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM "TEXTS" JOIN smsbridge_labels l ON l.row_key = ("TEXTS"."ID" || '')
      LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms
      + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND l.recipient =
      ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS NUMBER(19)), 0)
      [[AND "TEXTS"."ID" >= :first_key]] [[AND "TEXTS"."ID" <= :last_key]]) r;

-- campaign_of_held
SELECT l.row_key, l.campaign
FROM smsbridge_claims c JOIN smsbridge_labels l ON l.row_key = c.row_key
AND l.outbox = c.outbox
WHERE c.status = 'sending'
AND c.node = :node
AND c.outbox = 'texts';

-- campaign_first_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'texts'
ORDER BY LENGTH(row_key) ASC, row_key ASC FETCH FIRST 1 ROWS ONLY;

-- campaign_last_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'texts'
ORDER BY LENGTH(row_key) DESC, row_key DESC FETCH FIRST 1 ROWS ONLY;

-- campaign_live_keys
SELECT ("TEXTS"."ID" || '')
FROM "TEXTS"
WHERE "TEXTS"."ID" IN (:list)
AND (("TEXTS"."STATE" = 'queued') OR ("TEXTS"."STATE" = 'sending' AND (COALESCE((SELECT CASE WHEN
              (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims
              c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts'), 0) = 1)));

-- state
SELECT status, modem, parts, error_code, error_text
FROM smsbridge_claims
WHERE row_key = :key
AND outbox = 'texts'
AND NOT EXISTS (SELECT 1 FROM "TEXTS" WHERE "TEXTS"."ID" = :key AND ("TEXTS"."STATE" = 'queued'))
UNION ALL
SELECT 'queued', NULL, NULL, NULL, NULL
FROM "TEXTS"
WHERE "TEXTS"."ID" = :key
AND ("TEXTS"."STATE" = 'queued');

-- count_unknown
SELECT count(*)
FROM smsbridge_claims
WHERE outbox = 'texts'
AND status = 'unknown';

-- view_key
"TEXTS"."ID";

-- view_from
"TEXTS"
WHERE 1 = 1;

-- view_select
SELECT "TEXTS"."ID" id, ("TEXTS"."PHONE" || '') recipient, ("TEXTS"."BODY" || '') body, CASE WHEN
    ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims
        c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts' AND ((c.status = 'sending'
            AND "TEXTS"."STATE" = 'sending') OR (c.status = 'sent' AND "TEXTS"."STATE" = 'sent') OR
          (c.status = 'failed' AND "TEXTS"."STATE" = 'failed') OR (c.status = 'delivered' AND
            "TEXTS"."STATE" = 'delivered') OR (c.status = 'undelivered' AND "TEXTS"."STATE" =
            'undelivered') OR (c.status = 'expired' AND "TEXTS"."STATE" = 'expired') OR (c.status =
            'cancelled' AND "TEXTS"."STATE" = 'cancelled') OR (c.status = 'unknown' AND
            "TEXTS"."STATE" = 'unknown'))), CASE WHEN "TEXTS"."STATE" = 'sending' THEN 'sending'
      WHEN "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN "TEXTS"."STATE" = 'failed' THEN 'failed' WHEN
      "TEXTS"."STATE" = 'delivered' THEN 'delivered' WHEN "TEXTS"."STATE" = 'undelivered' THEN
      'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN 'expired' WHEN "TEXTS"."STATE" =
      'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown' THEN 'unknown' ELSE 'other' END)
    END status, 0 priority, NULL route, 1 want_report, 0 flash, (SELECT max(r.client_ref) FROM
      smsbridge_refs r WHERE r.row_key = ("TEXTS"."ID" || '') AND r.outbox = 'texts' AND
      r.created_ms + 60000 >= COALESCE(CAST(NULL AS NUMBER(19)), 0)) client_ref, CAST(NULL AS
      NUMBER(19)) created_ms, CAST(NULL AS NUMBER(19)) send_ms, CAST(NULL AS NUMBER(19)) expires_ms,
    COALESCE(c.sent_ms, NULL) sent_ms, c.delivered_ms, COALESCE(c.modem, NULL) modem, c.parts,
    c.attempts, c.node, c.error_code, c.error_text, (SELECT l.campaign FROM smsbridge_labels l WHERE
      l.row_key = ("TEXTS"."ID" || '') AND l.outbox = 'texts' AND l.recipient = ("TEXTS"."PHONE" ||
        '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS NUMBER(19)), 0)) campaign, (SELECT
      l.created_by FROM smsbridge_labels l WHERE l.row_key = ("TEXTS"."ID" || '') AND l.outbox =
      'texts' AND l.recipient = ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >=
      COALESCE(CAST(NULL AS NUMBER(19)), 0)) created_by, COALESCE((SELECT l.replaced FROM
        smsbridge_labels l WHERE l.row_key = ("TEXTS"."ID" || '') AND l.outbox = 'texts' AND
        l.recipient = ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
            NUMBER(19)), 0)), 0) replaced, NULL sender
FROM "TEXTS"
LEFT JOIN smsbridge_claims c ON c.row_key = ("TEXTS"."ID" || '')
AND c.outbox = 'texts'
WHERE 1 = 1;

-- keys_held
SELECT row_key
FROM smsbridge_claims
WHERE status = :status
AND outbox = 'texts';

-- keys_by_ref
SELECT client_ref, row_key
FROM smsbridge_refs
WHERE client_ref IN (:list)
AND outbox = 'texts';

-- due_queued
SELECT CASE WHEN CAST(NULL AS NUMBER(19)) > COALESCE(CAST(NULL AS NUMBER(19)), 0) THEN CAST(NULL AS
      NUMBER(19)) ELSE NULLIF(CAST(NULL AS NUMBER(19)), 0) END due_ms
FROM "TEXTS"
WHERE ("TEXTS"."STATE" = 'queued')
AND ((SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'texts' AND state <> 'running') = 0 OR
      (SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'texts' AND state <> 'running' AND
        name = (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key = ("TEXTS"."ID" || '') AND
          l.outbox = 'texts' AND l.recipient = ("TEXTS"."PHONE" || '') AND l.created_ms + 60000 >=
          COALESCE(CAST(NULL AS NUMBER(19)), 0))) = 0)
[[AND "TEXTS"."ID" >= :floor]];

-- due_sending
SELECT claimed_ms due_ms
FROM smsbridge_claims
WHERE status = 'sending'
AND outbox = 'texts';

-- cancel
UPDATE "TEXTS"
SET "STATE" = 'cancelled'
WHERE "TEXTS"."ID" IN (:list)
AND CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts' AND
        ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR (c.status = 'sent' AND
            "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND "TEXTS"."STATE" = 'failed') OR
          (c.status = 'delivered' AND "TEXTS"."STATE" = 'delivered') OR (c.status = 'undelivered'
            AND "TEXTS"."STATE" = 'undelivered') OR (c.status = 'expired' AND "TEXTS"."STATE" =
            'expired') OR (c.status = 'cancelled' AND "TEXTS"."STATE" = 'cancelled') OR (c.status =
            'unknown' AND "TEXTS"."STATE" = 'unknown'))), CASE WHEN "TEXTS"."STATE" = 'sending' THEN
      'sending' WHEN "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN "TEXTS"."STATE" = 'failed' THEN
      'failed' WHEN "TEXTS"."STATE" = 'delivered' THEN 'delivered' WHEN "TEXTS"."STATE" =
      'undelivered' THEN 'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN 'expired' WHEN
      "TEXTS"."STATE" = 'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown' THEN 'unknown'
      ELSE 'other' END) END IN ('queued', 'sending');

-- after_cancel
UPDATE smsbridge_claims
SET status = 'cancelled'
WHERE row_key IN (:list)
AND outbox = 'texts'
AND status IN ('queued', 'sending');

-- resend
UPDATE "TEXTS"
SET "STATE" = 'queued'
WHERE "TEXTS"."ID" IN (:list)
AND CASE WHEN ("TEXTS"."STATE" = 'queued') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts' AND
        ((c.status = 'sending' AND "TEXTS"."STATE" = 'sending') OR (c.status = 'sent' AND
            "TEXTS"."STATE" = 'sent') OR (c.status = 'failed' AND "TEXTS"."STATE" = 'failed') OR
          (c.status = 'delivered' AND "TEXTS"."STATE" = 'delivered') OR (c.status = 'undelivered'
            AND "TEXTS"."STATE" = 'undelivered') OR (c.status = 'expired' AND "TEXTS"."STATE" =
            'expired') OR (c.status = 'cancelled' AND "TEXTS"."STATE" = 'cancelled') OR (c.status =
            'unknown' AND "TEXTS"."STATE" = 'unknown'))), CASE WHEN "TEXTS"."STATE" = 'sending' THEN
      'sending' WHEN "TEXTS"."STATE" = 'sent' THEN 'sent' WHEN "TEXTS"."STATE" = 'failed' THEN
      'failed' WHEN "TEXTS"."STATE" = 'delivered' THEN 'delivered' WHEN "TEXTS"."STATE" =
      'undelivered' THEN 'undelivered' WHEN "TEXTS"."STATE" = 'expired' THEN 'expired' WHEN
      "TEXTS"."STATE" = 'cancelled' THEN 'cancelled' WHEN "TEXTS"."STATE" = 'unknown' THEN 'unknown'
      ELSE 'other' END) END NOT IN ('queued', 'sending', 'other');

-- keys_from
SELECT ("TEXTS"."ID" || '')
FROM "TEXTS"
WHERE (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "TEXTS"."ID" >= :first_key]]
ORDER BY "TEXTS"."ID" FETCH FIRST :limit ROWS ONLY;

-- waiting_keys
SELECT ("TEXTS"."ID" || '')
FROM "TEXTS"
WHERE ("TEXTS"."STATE" = 'queued')
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "TEXTS"."ID" >= :first_key]]
ORDER BY "TEXTS"."ID" FETCH FIRST :limit ROWS ONLY;

-- live_priorities
SELECT row_priority, count(*), max(row_due), min(row_send) -
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3')))
FROM (SELECT 0 row_priority, CASE WHEN "TEXTS"."STATE" = 'sending' OR (1 = 1) THEN 1 ELSE 0 END
      row_due, CAST(NULL AS NUMBER(19)) row_send FROM "TEXTS" WHERE (("TEXTS"."STATE" = 'queued') OR
        ("TEXTS"."STATE" = 'sending' AND (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR
                  c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims c WHERE c.row_key =
                ("TEXTS"."ID" || '') AND c.outbox = 'texts'), 0) = 1))) AND (LENGTH(("TEXTS"."ID" ||
            '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) > LENGTH(("TEXTS"."ID" || ''))
        THEN 4 ELSE 1 END) < 80 [[AND "TEXTS"."ID" >= :first_key]] [[AND "TEXTS"."ID" <=
      :last_key]]) live
GROUP BY row_priority;

-- first_live
SELECT ("TEXTS"."ID" || '')
FROM "TEXTS"
WHERE (("TEXTS"."STATE" = 'queued') OR ("TEXTS"."STATE" = 'sending' AND (COALESCE((SELECT CASE WHEN
              (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims
              c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts'), 0) = 1)))
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "TEXTS"."ID" >= :first_key]]
[[AND "TEXTS"."ID" <= :last_key]]
ORDER BY "TEXTS"."ID" FETCH FIRST 1 ROWS ONLY;

-- last_live
SELECT ("TEXTS"."ID" || '')
FROM "TEXTS"
WHERE (("TEXTS"."STATE" = 'queued') OR ("TEXTS"."STATE" = 'sending' AND (COALESCE((SELECT CASE WHEN
              (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims
              c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts'), 0) = 1)))
AND (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
      LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80
[[AND "TEXTS"."ID" >= :first_key]]
[[AND "TEXTS"."ID" <= :last_key]]
ORDER BY "TEXTS"."ID" DESC FETCH FIRST 1 ROWS ONLY;

-- count_abandoned
SELECT count(*)
FROM "TEXTS"
WHERE "TEXTS"."STATE" = 'sending'
[[AND :has_claims = 1
AND NOT (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
          FROM smsbridge_claims c WHERE c.row_key = ("TEXTS"."ID" || '') AND c.outbox = 'texts'), 0)
      = 1)]]
[[AND "TEXTS"."ID" >= :first_key]]
[[AND "TEXTS"."ID" <= :last_key]];

-- count_waiting
SELECT count(*), sum(CASE WHEN CASE WHEN NULLIF(CAST(NULL AS NUMBER(19)), 0) IS NOT NULL THEN
      CAST(NULL AS NUMBER(19)) ELSE CAST(:max_age AS NUMBER(19)) + CASE WHEN CAST(NULL AS
        NUMBER(19)) > COALESCE(CAST(NULL AS NUMBER(19)), 0) THEN CAST(NULL AS NUMBER(19)) ELSE
      NULLIF(CAST(NULL AS NUMBER(19)), 0) END END < (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) THEN 1 ELSE 0 END), sum(CASE WHEN
      (LENGTH(("TEXTS"."ID" || '')) * CASE WHEN LENGTH(ASCIISTR(("TEXTS"."ID" || ''))) >
        LENGTH(("TEXTS"."ID" || '')) THEN 4 ELSE 1 END) < 80 THEN 0 ELSE 1 END)
FROM "TEXTS"
WHERE ("TEXTS"."STATE" = 'queued');

-- count_routes
SELECT route, count(*)
FROM (SELECT NULL route FROM "TEXTS" WHERE ("TEXTS"."STATE" = 'queued') [[AND "TEXTS"."ID" >=
      :first_key]] [[AND "TEXTS"."ID" <= :last_key]]) named
WHERE route IS NOT NULL
GROUP BY route;

-- how_to_resend
"STATE" = 'queued';

-- tries the rights SELECT, UPDATE on "texts"
UPDATE "TEXTS"
SET "STATE" = "TEXTS"."STATE"
WHERE 1 = 0;
