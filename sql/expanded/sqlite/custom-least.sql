-- Written by sql/expanded/renew, for [database custom-least] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT 0
FROM `texts`
WHERE (`texts`.`state` = 'queued')
AND 1 = 1
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `texts`.`id` >= :first_key]]
[[AND `texts`.`id` <= :last_key]]
[[AND 0 < :below]]
ORDER BY `texts`.`id` LIMIT 1;

-- next_priority_in_tail
SELECT 0
FROM `texts`
WHERE (`texts`.`state` = 'queued')
AND 1 = 1
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `texts`.`id` >= :first_key]]
[[AND `texts`.`id` <= :last_key]]
[[AND 0 < :below]]
ORDER BY `texts`.`id` LIMIT 1;

-- next_due_priority
SELECT 0
FROM `texts`
WHERE (`texts`.`state` = 'queued')
AND 1 = 1
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `texts`.`id` >= :first_key]]
[[AND `texts`.`id` <= :last_key]]
[[AND 0 < :below]]
ORDER BY `texts`.`id` LIMIT 1;

-- newest
SELECT CAST(`texts`.`id` AS TEXT) row_key, 0 row_priority, CASE WHEN (`texts`.`state` = 'queued')
AND 1 = 1
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80 THEN 1 ELSE 0 END row_due
FROM `texts`
WHERE length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `texts`.`id` > :after_key]]
[[AND `texts`.`id` < :before_key]]
ORDER BY `texts`.`id` DESC LIMIT :limit;

-- glance
SELECT CAST(`texts`.`id` AS TEXT) row_key, 0 row_priority, CASE WHEN (`texts`.`state` = 'queued')
AND 1 = 1
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80 THEN 1 ELSE 0 END row_due
FROM `texts`
WHERE length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
AND `texts`.`id` IN (:list);

-- unscheduled
SELECT CAST(`texts`.`id` AS TEXT) row_key, (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts') row_token, substr(CAST(`texts`.`phone` AS
        TEXT), 1, 255) row_recipient, NULL row_route, 0 row_priority, NULL row_schedule, CAST(NULL
      AS INTEGER) row_send, NULLIF(CAST(NULL AS INTEGER), 0) row_created, (SELECT c.requeued_ms FROM
      smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts')
    row_requeued, NULLIF(CAST(NULL AS INTEGER), 0) row_expires, CAST((julianday('now') - 2440587.5)
      * 86400000 + 0.5 AS INTEGER) row_now, 0 row_bad_time, (SELECT l.campaign FROM smsbridge_labels
      l WHERE l.row_key = CAST(`texts`.`id` AS TEXT) AND l.outbox = 'texts' AND l.recipient =
      CAST(`texts`.`phone` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS INTEGER), 0))
    row_campaign, (SELECT l.created_by FROM smsbridge_labels l WHERE l.row_key = CAST(`texts`.`id`
        AS TEXT) AND l.outbox = 'texts' AND l.recipient = CAST(`texts`.`phone` AS TEXT) AND
      l.created_ms + 60000 >= COALESCE(CAST(NULL AS INTEGER), 0)) row_created_by
FROM `texts`
WHERE (`texts`.`state` = 'queued')
AND 1 = 1
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `texts`.`id` >= :first_key]]
[[AND `texts`.`id` <= :last_key]]
[[AND 0 = :exact_priority]]
[[AND 0 >= :least_priority]]
[[AND 0 <= :greatest_priority]]
[[AND `texts`.`id` > :after_key]]
[[AND `texts`.`id` <= :until_key]]
ORDER BY `texts`.`id` LIMIT :limit;

-- lock_claimable
SELECT CAST(`texts`.`id` AS TEXT)
FROM `texts`
WHERE `texts`.`id` IN (:list)
AND (`texts`.`state` = 'queued')
AND 1 = 1
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80;

-- note_claim_again
UPDATE smsbridge_claims
SET requeued_ms = CASE WHEN status = 'queued' THEN requeued_ms ELSE CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END, status = 'sending', node = :node, token =
    :token, claimed_ms = CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER),
    parts_before = 0, modem = NULL, parts = NULL, attempts = NULL, sent_ms = NULL, delivered_ms =
    NULL, error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'texts';

-- note_new_claim
INSERT INTO smsbridge_claims (row_key, outbox, node, token, status, claimed_ms, parts_before)
SELECT CAST(`texts`.`id` AS TEXT), 'texts', :node, :token, 'sending', CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER), 0
FROM `texts`
WHERE `texts`.`id` IN (:list)
AND (SELECT 1 FROM smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox =
      'texts') IS NULL;

-- claim
UPDATE `texts`
SET `state` = 'sending'
WHERE `texts`.`id` IN (:list)
AND (`texts`.`state` = 'queued')
AND (SELECT CASE WHEN c.token = :token AND c.status = 'sending' THEN 1 ELSE 0 END FROM
      smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts') = 1;

-- fetch
SELECT CAST(`texts`.`id` AS TEXT) row_key, (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts') row_token, substr(CAST(`texts`.`phone` AS
        TEXT), 1, 255) row_recipient, NULL row_route, 0 row_priority, NULL row_schedule, CAST(NULL
      AS INTEGER) row_send, NULLIF(CAST(NULL AS INTEGER), 0) row_created, (SELECT c.requeued_ms FROM
      smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts')
    row_requeued, NULLIF(CAST(NULL AS INTEGER), 0) row_expires, CAST((julianday('now') - 2440587.5)
      * 86400000 + 0.5 AS INTEGER) row_now, 0 row_bad_time, (SELECT l.campaign FROM smsbridge_labels
      l WHERE l.row_key = CAST(`texts`.`id` AS TEXT) AND l.outbox = 'texts' AND l.recipient =
      CAST(`texts`.`phone` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS INTEGER), 0))
    row_campaign, (SELECT l.created_by FROM smsbridge_labels l WHERE l.row_key = CAST(`texts`.`id`
        AS TEXT) AND l.outbox = 'texts' AND l.recipient = CAST(`texts`.`phone` AS TEXT) AND
      l.created_ms + 60000 >= COALESCE(CAST(NULL AS INTEGER), 0)) row_created_by, CASE WHEN
    length(CAST(CAST(`texts`.`body` AS TEXT) AS BLOB)) <= :body_limit THEN CAST(`texts`.`body` AS
      TEXT) END, length(CAST(CAST(`texts`.`body` AS TEXT) AS BLOB)), 1, 0
FROM `texts`
WHERE `texts`.`id` IN (:list)
AND `texts`.`state` = 'sending'
AND (SELECT CASE WHEN c.node = :node AND (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE
      0 END FROM smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox =
      'texts') = 1
ORDER BY `texts`.`id`;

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
SELECT CAST(`texts`.`id` AS TEXT), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts'), CASE WHEN (`texts`.`state` = 'queued')
    THEN 'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
        CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts' AND ((c.status = 'sending' AND
            `texts`.`state` = 'sending') OR (c.status = 'sent' AND `texts`.`state` = 'sent') OR
          (c.status = 'failed' AND `texts`.`state` = 'failed') OR (c.status = 'delivered' AND
            `texts`.`state` = 'delivered') OR (c.status = 'undelivered' AND `texts`.`state` =
            'undelivered') OR (c.status = 'expired' AND `texts`.`state` = 'expired') OR (c.status =
            'cancelled' AND `texts`.`state` = 'cancelled') OR (c.status = 'unknown' AND
            `texts`.`state` = 'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN 'sending'
      WHEN `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN 'failed' WHEN
      `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` = 'undelivered' THEN
      'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN `texts`.`state` =
      'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown' ELSE 'other' END)
    END
FROM `texts`
WHERE `texts`.`id` IN (:list);

-- read_for_result
SELECT CAST(`texts`.`id` AS TEXT), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts'), CASE WHEN (`texts`.`state` = 'queued')
    THEN 'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
        CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts' AND ((c.status = 'sending' AND
            `texts`.`state` = 'sending') OR (c.status = 'sent' AND `texts`.`state` = 'sent') OR
          (c.status = 'failed' AND `texts`.`state` = 'failed') OR (c.status = 'delivered' AND
            `texts`.`state` = 'delivered') OR (c.status = 'undelivered' AND `texts`.`state` =
            'undelivered') OR (c.status = 'expired' AND `texts`.`state` = 'expired') OR (c.status =
            'cancelled' AND `texts`.`state` = 'cancelled') OR (c.status = 'unknown' AND
            `texts`.`state` = 'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN 'sending'
      WHEN `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN 'failed' WHEN
      `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` = 'undelivered' THEN
      'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN `texts`.`state` =
      'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown' ELSE 'other' END)
    END
FROM `texts`
WHERE `texts`.`id` IN (:list);

-- write_result_to_row
UPDATE `texts`
SET `state` = CASE CAST(:status AS TEXT) WHEN 'sending' THEN 'sending' WHEN 'sent' THEN 'sent' WHEN
    'failed' THEN 'failed' WHEN 'delivered' THEN 'delivered' WHEN 'undelivered' THEN 'undelivered'
    WHEN 'expired' THEN 'expired' WHEN 'cancelled' THEN 'cancelled' WHEN 'unknown' THEN 'unknown'
    ELSE `texts`.`state` END
WHERE `texts`.`id` = :key
AND CASE WHEN `texts`.`state` = 'sending' THEN 'sending' WHEN `texts`.`state` = 'sent' THEN 'sent'
    WHEN `texts`.`state` = 'failed' THEN 'failed' WHEN `texts`.`state` = 'delivered' THEN
    'delivered' WHEN `texts`.`state` = 'undelivered' THEN 'undelivered' WHEN `texts`.`state` =
    'expired' THEN 'expired' WHEN `texts`.`state` = 'cancelled' THEN 'cancelled' WHEN
    `texts`.`state` = 'unknown' THEN 'unknown' ELSE 'other' END <> 'other';

-- write_result_to_claim
UPDATE smsbridge_claims
SET status = :status, modem = COALESCE(:modem, modem), parts = COALESCE(CAST(:parts AS INTEGER),
      parts), attempts = COALESCE(CAST(:attempts AS INTEGER), attempts), sent_ms = COALESCE(sent_ms,
      CAST(:sent_at AS INTEGER)), delivered_ms = :delivered_at, error_code = :error_code, error_text
    = :error_text
WHERE row_key = :key
AND outbox = 'texts';

-- give_back_row
UPDATE `texts`
SET `state` = 'queued'
WHERE `texts`.`id` IN (:list)
AND `texts`.`state` = 'sending';

-- give_back_claim
UPDATE smsbridge_claims
SET status = 'queued', error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'texts';

-- queue
INSERT INTO `texts` (`phone`, `body`, `state`)
VALUES (:recipient, :body, 'queued');

-- queue_returning
INSERT INTO `texts` (`phone`, `body`, `state`)
VALUES (:recipient, :body, 'queued')
RETURNING `id`;

-- add_label
INSERT INTO smsbridge_labels (row_key, outbox, recipient, campaign, created_by, created_ms)
SELECT CAST(`texts`.`id` AS TEXT), 'texts', CAST(`texts`.`phone` AS TEXT), :campaign, :created_by,
    CASE WHEN CAST(NULL AS INTEGER) > CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS
      INTEGER) THEN CAST(NULL AS INTEGER) ELSE CAST((julianday('now') - 2440587.5) * 86400000 + 0.5
      AS INTEGER) END
FROM `texts`
WHERE `texts`.`id` IN (:list);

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
ORDER BY campaign LIMIT 1;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`texts`.`state` = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT)
          AND c.outbox = 'texts' AND ((c.status = 'sending' AND `texts`.`state` = 'sending') OR
            (c.status = 'sent' AND `texts`.`state` = 'sent') OR (c.status = 'failed' AND
              `texts`.`state` = 'failed') OR (c.status = 'delivered' AND `texts`.`state` =
              'delivered') OR (c.status = 'undelivered' AND `texts`.`state` = 'undelivered') OR
            (c.status = 'expired' AND `texts`.`state` = 'expired') OR (c.status = 'cancelled' AND
              `texts`.`state` = 'cancelled') OR (c.status = 'unknown' AND `texts`.`state` =
              'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN 'sending' WHEN
        `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN 'failed' WHEN
        `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` = 'undelivered' THEN
        'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN `texts`.`state` =
        'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM `texts` JOIN smsbridge_labels l ON l.row_key = CAST(`texts`.`id` AS
        TEXT) LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND
      c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND
      l.recipient = CAST(`texts`.`phone` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
          INTEGER), 0) [[AND `texts`.`id` >= :first_key]] [[AND `texts`.`id` <= :last_key]]) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`texts`.`state` = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT)
          AND c.outbox = 'texts' AND ((c.status = 'sending' AND `texts`.`state` = 'sending') OR
            (c.status = 'sent' AND `texts`.`state` = 'sent') OR (c.status = 'failed' AND
              `texts`.`state` = 'failed') OR (c.status = 'delivered' AND `texts`.`state` =
              'delivered') OR (c.status = 'undelivered' AND `texts`.`state` = 'undelivered') OR
            (c.status = 'expired' AND `texts`.`state` = 'expired') OR (c.status = 'cancelled' AND
              `texts`.`state` = 'cancelled') OR (c.status = 'unknown' AND `texts`.`state` =
              'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN 'sending' WHEN
        `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN 'failed' WHEN
        `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` = 'undelivered' THEN
        'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN `texts`.`state` =
        'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM `texts` JOIN smsbridge_labels l ON l.row_key = CAST(`texts`.`id` AS
        TEXT) LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND
      c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND
      l.recipient = CAST(`texts`.`phone` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
          INTEGER), 0) [[AND `texts`.`id` >= :first_key]] [[AND `texts`.`id` <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`texts`.`state` = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT)
          AND c.outbox = 'texts' AND ((c.status = 'sending' AND `texts`.`state` = 'sending') OR
            (c.status = 'sent' AND `texts`.`state` = 'sent') OR (c.status = 'failed' AND
              `texts`.`state` = 'failed') OR (c.status = 'delivered' AND `texts`.`state` =
              'delivered') OR (c.status = 'undelivered' AND `texts`.`state` = 'undelivered') OR
            (c.status = 'expired' AND `texts`.`state` = 'expired') OR (c.status = 'cancelled' AND
              `texts`.`state` = 'cancelled') OR (c.status = 'unknown' AND `texts`.`state` =
              'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN 'sending' WHEN
        `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN 'failed' WHEN
        `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` = 'undelivered' THEN
        'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN `texts`.`state` =
        'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM `texts` JOIN smsbridge_labels l ON l.row_key = CAST(`texts`.`id` AS
        TEXT) LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND
      c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND
      l.recipient = CAST(`texts`.`phone` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
          INTEGER), 0) [[AND `texts`.`id` >= :first_key]] [[AND `texts`.`id` <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC LIMIT 50;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`texts`.`state` = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT)
          AND c.outbox = 'texts' AND ((c.status = 'sending' AND `texts`.`state` = 'sending') OR
            (c.status = 'sent' AND `texts`.`state` = 'sent') OR (c.status = 'failed' AND
              `texts`.`state` = 'failed') OR (c.status = 'delivered' AND `texts`.`state` =
              'delivered') OR (c.status = 'undelivered' AND `texts`.`state` = 'undelivered') OR
            (c.status = 'expired' AND `texts`.`state` = 'expired') OR (c.status = 'cancelled' AND
              `texts`.`state` = 'cancelled') OR (c.status = 'unknown' AND `texts`.`state` =
              'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN 'sending' WHEN
        `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN 'failed' WHEN
        `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` = 'undelivered' THEN
        'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN `texts`.`state` =
        'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM `texts` JOIN smsbridge_labels l ON l.row_key = CAST(`texts`.`id` AS
        TEXT) LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND
      c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND
      l.recipient = CAST(`texts`.`phone` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
          INTEGER), 0) [[AND `texts`.`id` >= :first_key]] [[AND `texts`.`id` <= :last_key]]) r
WHERE status = :status
[[AND place = CAST(:place AS INTEGER)]]
ORDER BY place DESC LIMIT :limit;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`texts`.`state` = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT)
          AND c.outbox = 'texts' AND ((c.status = 'sending' AND `texts`.`state` = 'sending') OR
            (c.status = 'sent' AND `texts`.`state` = 'sent') OR (c.status = 'failed' AND
              `texts`.`state` = 'failed') OR (c.status = 'delivered' AND `texts`.`state` =
              'delivered') OR (c.status = 'undelivered' AND `texts`.`state` = 'undelivered') OR
            (c.status = 'expired' AND `texts`.`state` = 'expired') OR (c.status = 'cancelled' AND
              `texts`.`state` = 'cancelled') OR (c.status = 'unknown' AND `texts`.`state` =
              'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN 'sending' WHEN
        `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN 'failed' WHEN
        `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` = 'undelivered' THEN
        'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN `texts`.`state` =
        'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM `texts` JOIN smsbridge_labels l ON l.row_key = CAST(`texts`.`id` AS
        TEXT) LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND
      c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND
      l.recipient = CAST(`texts`.`phone` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
          INTEGER), 0) [[AND `texts`.`id` >= :first_key]] [[AND `texts`.`id` <= :last_key]]) r
WHERE status = 'queued' LIMIT :limit;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`texts`.`state` = 'queued') THEN 'queued' ELSE
      COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT)
          AND c.outbox = 'texts' AND ((c.status = 'sending' AND `texts`.`state` = 'sending') OR
            (c.status = 'sent' AND `texts`.`state` = 'sent') OR (c.status = 'failed' AND
              `texts`.`state` = 'failed') OR (c.status = 'delivered' AND `texts`.`state` =
              'delivered') OR (c.status = 'undelivered' AND `texts`.`state` = 'undelivered') OR
            (c.status = 'expired' AND `texts`.`state` = 'expired') OR (c.status = 'cancelled' AND
              `texts`.`state` = 'cancelled') OR (c.status = 'unknown' AND `texts`.`state` =
              'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN 'sending' WHEN
        `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN 'failed' WHEN
        `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` = 'undelivered' THEN
        'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN `texts`.`state` =
        'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown' ELSE 'other'
        END) END status FROM `texts` JOIN smsbridge_labels l ON l.row_key = CAST(`texts`.`id` AS
        TEXT) LEFT JOIN smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND
      c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'texts' AND
      l.recipient = CAST(`texts`.`phone` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
          INTEGER), 0) [[AND `texts`.`id` >= :first_key]] [[AND `texts`.`id` <= :last_key]]) r;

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
ORDER BY length(CAST(row_key AS BLOB)) ASC, row_key ASC LIMIT 1;

-- campaign_last_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'texts'
ORDER BY length(CAST(row_key AS BLOB)) DESC, row_key DESC LIMIT 1;

-- campaign_live_keys
SELECT CAST(`texts`.`id` AS TEXT)
FROM `texts`
WHERE `texts`.`id` IN (:list)
AND ((`texts`.`state` = 'queued') OR (`texts`.`state` = 'sending' AND (COALESCE((SELECT CASE WHEN
              (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims
              c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts'), 0) = 1)));

-- state
SELECT status, modem, parts, error_code, error_text
FROM smsbridge_claims
WHERE row_key = :key
AND outbox = 'texts'
AND NOT EXISTS (SELECT 1 FROM `texts` WHERE `texts`.`id` = :key AND (`texts`.`state` = 'queued'))
UNION ALL
SELECT 'queued', NULL, NULL, NULL, NULL
FROM `texts`
WHERE `texts`.`id` = :key
AND (`texts`.`state` = 'queued');

-- count_unknown
SELECT count(*)
FROM smsbridge_claims
WHERE outbox = 'texts'
AND status = 'unknown';

-- view_key
`texts`.`id`;

-- view_from
`texts`
WHERE 1 = 1;

-- view_select
SELECT `texts`.`id` id, CAST(`texts`.`phone` AS TEXT) recipient, CAST(`texts`.`body` AS TEXT) body,
    CASE WHEN (`texts`.`state` = 'queued') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts' AND
        ((c.status = 'sending' AND `texts`.`state` = 'sending') OR (c.status = 'sent' AND
            `texts`.`state` = 'sent') OR (c.status = 'failed' AND `texts`.`state` = 'failed') OR
          (c.status = 'delivered' AND `texts`.`state` = 'delivered') OR (c.status = 'undelivered'
            AND `texts`.`state` = 'undelivered') OR (c.status = 'expired' AND `texts`.`state` =
            'expired') OR (c.status = 'cancelled' AND `texts`.`state` = 'cancelled') OR (c.status =
            'unknown' AND `texts`.`state` = 'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN
      'sending' WHEN `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN
      'failed' WHEN `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` =
      'undelivered' THEN 'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN
      `texts`.`state` = 'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown'
      ELSE 'other' END) END status, 0 priority, NULL route, 1 want_report, 0 flash, (SELECT
      max(r.client_ref) FROM smsbridge_refs r WHERE r.row_key = CAST(`texts`.`id` AS TEXT) AND
      r.outbox = 'texts' AND r.created_ms + 60000 >= COALESCE(CAST(NULL AS INTEGER), 0)) client_ref,
    CAST(NULL AS INTEGER) created_ms, CAST(NULL AS INTEGER) send_ms, CAST(NULL AS INTEGER)
    expires_ms, COALESCE(c.sent_ms, NULL) sent_ms, c.delivered_ms, COALESCE(c.modem, NULL) modem,
    c.parts, c.attempts, c.node, c.error_code, c.error_text, (SELECT l.campaign FROM
      smsbridge_labels l WHERE l.row_key = CAST(`texts`.`id` AS TEXT) AND l.outbox = 'texts' AND
      l.recipient = CAST(`texts`.`phone` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS
          INTEGER), 0)) campaign, (SELECT l.created_by FROM smsbridge_labels l WHERE l.row_key =
      CAST(`texts`.`id` AS TEXT) AND l.outbox = 'texts' AND l.recipient = CAST(`texts`.`phone` AS
        TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(NULL AS INTEGER), 0)) created_by,
    COALESCE((SELECT l.replaced FROM smsbridge_labels l WHERE l.row_key = CAST(`texts`.`id` AS TEXT)
        AND l.outbox = 'texts' AND l.recipient = CAST(`texts`.`phone` AS TEXT) AND l.created_ms +
        60000 >= COALESCE(CAST(NULL AS INTEGER), 0)), 0) replaced, NULL sender
FROM `texts`
LEFT JOIN smsbridge_claims c ON c.row_key = CAST(`texts`.`id` AS TEXT)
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
SELECT CASE WHEN CAST(NULL AS INTEGER) > COALESCE(CAST(NULL AS INTEGER), 0) THEN CAST(NULL AS
      INTEGER) ELSE NULLIF(CAST(NULL AS INTEGER), 0) END due_ms
FROM `texts`
WHERE (`texts`.`state` = 'queued')
AND ((SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'texts' AND state <> 'running') = 0 OR
      (SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'texts' AND state <> 'running' AND
        name = (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key = CAST(`texts`.`id` AS
            TEXT) AND l.outbox = 'texts' AND l.recipient = CAST(`texts`.`phone` AS TEXT) AND
          l.created_ms + 60000 >= COALESCE(CAST(NULL AS INTEGER), 0))) = 0)
[[AND `texts`.`id` >= :floor]];

-- due_sending
SELECT claimed_ms due_ms
FROM smsbridge_claims
WHERE status = 'sending'
AND outbox = 'texts';

-- cancel
UPDATE `texts`
SET `state` = 'cancelled'
WHERE `texts`.`id` IN (:list)
AND CASE WHEN (`texts`.`state` = 'queued') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts' AND
        ((c.status = 'sending' AND `texts`.`state` = 'sending') OR (c.status = 'sent' AND
            `texts`.`state` = 'sent') OR (c.status = 'failed' AND `texts`.`state` = 'failed') OR
          (c.status = 'delivered' AND `texts`.`state` = 'delivered') OR (c.status = 'undelivered'
            AND `texts`.`state` = 'undelivered') OR (c.status = 'expired' AND `texts`.`state` =
            'expired') OR (c.status = 'cancelled' AND `texts`.`state` = 'cancelled') OR (c.status =
            'unknown' AND `texts`.`state` = 'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN
      'sending' WHEN `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN
      'failed' WHEN `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` =
      'undelivered' THEN 'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN
      `texts`.`state` = 'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown'
      ELSE 'other' END) END IN ('queued', 'sending');

-- after_cancel
UPDATE smsbridge_claims
SET status = 'cancelled'
WHERE row_key IN (:list)
AND outbox = 'texts'
AND status IN ('queued', 'sending');

-- resend
UPDATE `texts`
SET `state` = 'queued'
WHERE `texts`.`id` IN (:list)
AND CASE WHEN (`texts`.`state` = 'queued') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts' AND
        ((c.status = 'sending' AND `texts`.`state` = 'sending') OR (c.status = 'sent' AND
            `texts`.`state` = 'sent') OR (c.status = 'failed' AND `texts`.`state` = 'failed') OR
          (c.status = 'delivered' AND `texts`.`state` = 'delivered') OR (c.status = 'undelivered'
            AND `texts`.`state` = 'undelivered') OR (c.status = 'expired' AND `texts`.`state` =
            'expired') OR (c.status = 'cancelled' AND `texts`.`state` = 'cancelled') OR (c.status =
            'unknown' AND `texts`.`state` = 'unknown'))), CASE WHEN `texts`.`state` = 'sending' THEN
      'sending' WHEN `texts`.`state` = 'sent' THEN 'sent' WHEN `texts`.`state` = 'failed' THEN
      'failed' WHEN `texts`.`state` = 'delivered' THEN 'delivered' WHEN `texts`.`state` =
      'undelivered' THEN 'undelivered' WHEN `texts`.`state` = 'expired' THEN 'expired' WHEN
      `texts`.`state` = 'cancelled' THEN 'cancelled' WHEN `texts`.`state` = 'unknown' THEN 'unknown'
      ELSE 'other' END) END NOT IN ('queued', 'sending', 'other');

-- keys_from
SELECT CAST(`texts`.`id` AS TEXT)
FROM `texts`
WHERE length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `texts`.`id` >= :first_key]]
ORDER BY `texts`.`id` LIMIT :limit;

-- waiting_keys
SELECT CAST(`texts`.`id` AS TEXT)
FROM `texts`
WHERE (`texts`.`state` = 'queued')
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `texts`.`id` >= :first_key]]
ORDER BY `texts`.`id` LIMIT :limit;

-- live_priorities
SELECT row_priority, count(*), max(row_due), min(row_send) - CAST((julianday('now') - 2440587.5) *
      86400000 + 0.5 AS INTEGER)
FROM (SELECT 0 row_priority, CASE WHEN `texts`.`state` = 'sending' OR (1 = 1) THEN 1 ELSE 0 END
      row_due, CAST(NULL AS INTEGER) row_send FROM `texts` WHERE ((`texts`.`state` = 'queued') OR
        (`texts`.`state` = 'sending' AND (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR
                  c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims c WHERE c.row_key =
                CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts'), 0) = 1))) AND
      length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80 [[AND `texts`.`id` >= :first_key]] [[AND
      `texts`.`id` <= :last_key]]) live
GROUP BY row_priority;

-- first_live
SELECT CAST(`texts`.`id` AS TEXT)
FROM `texts`
WHERE ((`texts`.`state` = 'queued') OR (`texts`.`state` = 'sending' AND (COALESCE((SELECT CASE WHEN
              (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims
              c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts'), 0) = 1)))
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `texts`.`id` >= :first_key]]
[[AND `texts`.`id` <= :last_key]]
ORDER BY `texts`.`id` LIMIT 1;

-- last_live
SELECT CAST(`texts`.`id` AS TEXT)
FROM `texts`
WHERE ((`texts`.`state` = 'queued') OR (`texts`.`state` = 'sending' AND (COALESCE((SELECT CASE WHEN
              (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims
              c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox = 'texts'), 0) = 1)))
AND length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `texts`.`id` >= :first_key]]
[[AND `texts`.`id` <= :last_key]]
ORDER BY `texts`.`id` DESC LIMIT 1;

-- count_abandoned
SELECT count(*)
FROM `texts`
WHERE `texts`.`state` = 'sending'
[[AND :has_claims = 1
AND NOT (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
          FROM smsbridge_claims c WHERE c.row_key = CAST(`texts`.`id` AS TEXT) AND c.outbox =
          'texts'), 0) = 1)]]
[[AND `texts`.`id` >= :first_key]]
[[AND `texts`.`id` <= :last_key]];

-- count_waiting
SELECT count(*), sum(CASE WHEN CASE WHEN NULLIF(CAST(NULL AS INTEGER), 0) IS NOT NULL THEN CAST(NULL
        AS INTEGER) ELSE CAST(:max_age AS INTEGER) + CASE WHEN CAST(NULL AS INTEGER) >
      COALESCE(CAST(NULL AS INTEGER), 0) THEN CAST(NULL AS INTEGER) ELSE NULLIF(CAST(NULL AS
          INTEGER), 0) END END < CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)
      THEN 1 ELSE 0 END), sum(CASE WHEN length(CAST(CAST(`texts`.`id` AS TEXT) AS BLOB)) < 80 THEN 0
      ELSE 1 END)
FROM `texts`
WHERE (`texts`.`state` = 'queued');

-- count_routes
SELECT route, count(*)
FROM (SELECT NULL route FROM `texts` WHERE (`texts`.`state` = 'queued') [[AND `texts`.`id` >=
      :first_key]] [[AND `texts`.`id` <= :last_key]]) named
WHERE route IS NOT NULL
GROUP BY route;

-- how_to_resend
`state` = 'queued';

-- tries the rights SELECT, UPDATE on "texts"
UPDATE `texts`
SET `state` = `texts`.`state`
WHERE 1 = 0;
