-- Written by sql/expanded/renew, for [database smsserver] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0)
FROM `smsserver_out`
WHERE (`smsserver_out`.`status` = 'U')
AND 1 = 1
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
[[AND `smsserver_out`.`id` >= :first_key]]
[[AND `smsserver_out`.`id` <= :last_key]]
[[AND COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) < :below]]
ORDER BY COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) DESC LIMIT 1;

-- next_priority_in_tail
SELECT COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0)
FROM `smsserver_out`
WHERE (`smsserver_out`.`status` = 'U')
AND 1 = 1
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
[[AND `smsserver_out`.`id` >= :first_key]]
[[AND `smsserver_out`.`id` <= :last_key]]
[[AND COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) < :below]]
ORDER BY COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) DESC LIMIT 1;

-- next_due_priority
SELECT COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0)
FROM `smsserver_out`
WHERE (`smsserver_out`.`status` = 'U')
AND 1 = 1
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
[[AND `smsserver_out`.`id` >= :first_key]]
[[AND `smsserver_out`.`id` <= :last_key]]
[[AND COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) < :below]]
ORDER BY COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) DESC LIMIT 1;

-- newest
SELECT CAST(`smsserver_out`.`id` AS TEXT) row_key, COALESCE(CAST(`smsserver_out`.`priority` AS
        INTEGER), 0) row_priority, CASE WHEN (`smsserver_out`.`status` = 'U')
AND 1 = 1
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80 THEN 1 ELSE 0 END row_due
FROM `smsserver_out`
WHERE length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
[[AND `smsserver_out`.`id` > :after_key]]
[[AND `smsserver_out`.`id` < :before_key]]
ORDER BY `smsserver_out`.`id` DESC LIMIT :limit;

-- glance
SELECT CAST(`smsserver_out`.`id` AS TEXT) row_key, COALESCE(CAST(`smsserver_out`.`priority` AS
        INTEGER), 0) row_priority, CASE WHEN (`smsserver_out`.`status` = 'U')
AND 1 = 1
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80 THEN 1 ELSE 0 END row_due
FROM `smsserver_out`
WHERE length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
AND `smsserver_out`.`id` IN (:list);

-- unscheduled
SELECT CAST(`smsserver_out`.`id` AS TEXT) row_key, (SELECT c.token FROM smsbridge_claims c WHERE
      c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out') row_token,
    substr(CAST(`smsserver_out`.`recipient` AS TEXT), 1, 255) row_recipient, CASE WHEN
    trim(`gateway_id`) <> '*' THEN trim(`gateway_id`) END row_route,
    COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) row_priority, NULL row_schedule,
    CAST(NULL AS INTEGER) row_send, NULLIF(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) =
        'text' THEN (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
        `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000 ELSE
        `smsserver_out`.`create_date` END AS INTEGER), 0) row_created, (SELECT c.requeued_ms FROM
      smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
      'smsserver_out') row_requeued, NULLIF(CAST(NULL AS INTEGER), 0) row_expires,
    CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) row_now, 0 row_bad_time,
    (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key = CAST(`smsserver_out`.`id` AS TEXT)
      AND l.outbox = 'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS TEXT) AND
      l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) = 'text'
          THEN (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0)) row_campaign, (SELECT l.created_by
      FROM smsbridge_labels l WHERE l.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND l.outbox =
      'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS TEXT) AND l.created_ms +
      60000 >= COALESCE(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0)) row_created_by
FROM `smsserver_out`
WHERE (`smsserver_out`.`status` = 'U')
AND 1 = 1
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
[[AND `smsserver_out`.`id` >= :first_key]]
[[AND `smsserver_out`.`id` <= :last_key]]
[[AND COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) = :exact_priority]]
[[AND COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) >= :least_priority]]
[[AND COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) <= :greatest_priority]]
[[AND `smsserver_out`.`id` > :after_key]]
[[AND `smsserver_out`.`id` <= :until_key]]
ORDER BY `smsserver_out`.`id` LIMIT :limit;

-- lock_claimable
SELECT CAST(`smsserver_out`.`id` AS TEXT)
FROM `smsserver_out`
WHERE `smsserver_out`.`id` IN (:list)
AND (`smsserver_out`.`status` = 'U')
AND 1 = 1
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80;

-- note_claim_again
UPDATE smsbridge_claims
SET requeued_ms = CASE WHEN status = 'queued' THEN requeued_ms ELSE CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END, status = 'sending', node = :node, token =
    :token, claimed_ms = CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER),
    parts_before = 0, modem = NULL, parts = NULL, attempts = NULL, sent_ms = NULL, delivered_ms =
    NULL, error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'smsserver_out';

-- note_new_claim
INSERT INTO smsbridge_claims (row_key, outbox, node, token, status, claimed_ms, parts_before)
SELECT CAST(`smsserver_out`.`id` AS TEXT), 'smsserver_out', :node, :token, 'sending',
    CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER), 0
FROM `smsserver_out`
WHERE `smsserver_out`.`id` IN (:list)
AND (SELECT 1 FROM smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND
      c.outbox = 'smsserver_out') IS NULL;

-- claim
UPDATE `smsserver_out`
SET `status` = 'Q'
WHERE `smsserver_out`.`id` IN (:list)
AND (`smsserver_out`.`status` = 'U')
AND (SELECT CASE WHEN c.token = :token AND c.status = 'sending' THEN 1 ELSE 0 END FROM
      smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
      'smsserver_out') = 1;

-- fetch
SELECT CAST(`smsserver_out`.`id` AS TEXT) row_key, (SELECT c.token FROM smsbridge_claims c WHERE
      c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out') row_token,
    substr(CAST(`smsserver_out`.`recipient` AS TEXT), 1, 255) row_recipient, CASE WHEN
    trim(`gateway_id`) <> '*' THEN trim(`gateway_id`) END row_route,
    COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) row_priority, NULL row_schedule,
    CAST(NULL AS INTEGER) row_send, NULLIF(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) =
        'text' THEN (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
        `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000 ELSE
        `smsserver_out`.`create_date` END AS INTEGER), 0) row_created, (SELECT c.requeued_ms FROM
      smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
      'smsserver_out') row_requeued, NULLIF(CAST(NULL AS INTEGER), 0) row_expires,
    CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) row_now, 0 row_bad_time,
    (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key = CAST(`smsserver_out`.`id` AS TEXT)
      AND l.outbox = 'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS TEXT) AND
      l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) = 'text'
          THEN (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0)) row_campaign, (SELECT l.created_by
      FROM smsbridge_labels l WHERE l.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND l.outbox =
      'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS TEXT) AND l.created_ms +
      60000 >= COALESCE(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0)) row_created_by, CASE WHEN
    length(CAST(`text` AS BLOB)) <= :body_limit THEN `text` END, length(CAST(`text` AS BLOB)),
    `status_report`, `flash_sms`, `type`, `encoding`, `src_port`, `dst_port`, `wap_url`,
    `wap_signal`, CAST(CASE WHEN typeof(`wap_expiry_date`) = 'text' THEN
      (julianday(`wap_expiry_date`) - 2440587.5) * 86400000 + 0.5 WHEN `wap_expiry_date` <
      100000000000 THEN `wap_expiry_date` * 1000 ELSE `wap_expiry_date` END AS INTEGER), CAST(CASE
      WHEN typeof(`create_date`) = 'text' THEN (julianday(`create_date`) - 2440587.5) * 86400000 +
      0.5 WHEN `create_date` < 100000000000 THEN `create_date` * 1000 ELSE `create_date` END AS
      INTEGER)
FROM `smsserver_out`
WHERE `smsserver_out`.`id` IN (:list)
AND `smsserver_out`.`status` = 'Q'
AND (SELECT CASE WHEN c.node = :node AND (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE
      0 END FROM smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND
      c.outbox = 'smsserver_out') = 1
ORDER BY `smsserver_out`.`id`;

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
SELECT CAST(`smsserver_out`.`id` AS TEXT), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out'), CASE WHEN
    (`smsserver_out`.`status` = 'U') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
        'smsserver_out' AND ((c.status = 'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status
            = 'sent' AND `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND
            `smsserver_out`.`status` = 'F') OR (c.status = 'delivered' AND `smsserver_out`.`status`
            = 'D') OR (c.status = 'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status =
            'expired' AND `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
            `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status` =
            'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
      `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
      WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A' THEN
      'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN `smsserver_out`.`status`
      = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN 'unknown' ELSE 'other' END)
    END
FROM `smsserver_out`
WHERE `smsserver_out`.`id` IN (:list);

-- read_for_result
SELECT CAST(`smsserver_out`.`id` AS TEXT), (SELECT c.token FROM smsbridge_claims c WHERE c.row_key =
      CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out'), CASE WHEN
    (`smsserver_out`.`status` = 'U') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
        'smsserver_out' AND ((c.status = 'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status
            = 'sent' AND `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND
            `smsserver_out`.`status` = 'F') OR (c.status = 'delivered' AND `smsserver_out`.`status`
            = 'D') OR (c.status = 'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status =
            'expired' AND `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
            `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status` =
            'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
      `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
      WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A' THEN
      'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN `smsserver_out`.`status`
      = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN 'unknown' ELSE 'other' END)
    END
FROM `smsserver_out`
WHERE `smsserver_out`.`id` IN (:list);

-- write_result_to_row
UPDATE `smsserver_out`
SET `status` = CASE CAST(:status AS TEXT) WHEN 'sending' THEN 'Q' WHEN 'sent' THEN 'S' WHEN 'failed'
    THEN 'F' WHEN 'delivered' THEN 'D' WHEN 'undelivered' THEN 'A' WHEN 'expired' THEN 'F' WHEN
    'cancelled' THEN 'F' WHEN 'unknown' THEN 'P' ELSE `smsserver_out`.`status` END[[, `gateway_id` =
    :sent_by]][[, `sent_date` = datetime(:sent_at / 1000, 'unixepoch')]][[, `ref_no` = :reference]],
    `errors` = :failures
WHERE `smsserver_out`.`id` = :key
AND CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN `smsserver_out`.`status` = 'S' THEN
    'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed' WHEN `smsserver_out`.`status` = 'D'
    THEN 'delivered' WHEN `smsserver_out`.`status` = 'A' THEN 'undelivered' WHEN
    `smsserver_out`.`status` = 'F' THEN 'expired' WHEN `smsserver_out`.`status` = 'F' THEN
    'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN 'unknown' ELSE 'other' END <> 'other';

-- write_result_to_claim
UPDATE smsbridge_claims
SET status = :status, modem = COALESCE(:modem, modem), parts = COALESCE(CAST(:parts AS INTEGER),
      parts), attempts = COALESCE(CAST(:attempts AS INTEGER), attempts), sent_ms = COALESCE(sent_ms,
      CAST(:sent_at AS INTEGER)), delivered_ms = :delivered_at, error_code = :error_code, error_text
    = :error_text
WHERE row_key = :key
AND outbox = 'smsserver_out';

-- write_report
INSERT INTO `smsserver_in` (`process`, `originator`, `type`, `encoding`, `message_date`,
      `receive_date`, `text`, `original_ref_no`, `original_receive_date`, `gateway_id`)
SELECT 0, replace(`recipient`, '+', ''), 'S', '7', datetime(:sent_at / 1000, 'unixepoch'),
    datetime(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch'),
    :status, `ref_no`, datetime(:delivered_at / 1000, 'unixepoch'), `gateway_id`
FROM `smsserver_out`
WHERE `smsserver_out`.`id` = :key;

-- give_back_row
UPDATE `smsserver_out`
SET `status` = 'U'
WHERE `smsserver_out`.`id` IN (:list)
AND `smsserver_out`.`status` = 'Q';

-- give_back_claim
UPDATE smsbridge_claims
SET status = 'queued', error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'smsserver_out';

-- queue
INSERT INTO `smsserver_out` (`recipient`, `text`, `status`, `priority`, `create_date`, `gateway_id`,
      `status_report`, `flash_sms`)
VALUES (:recipient, :body, 'U', :priority, datetime(CAST((julianday('now') - 2440587.5) * 86400000 +
          0.5 AS INTEGER) / 1000, 'unixepoch'), COALESCE(:route, '*'), :want_report, :flash);

-- queue_returning
INSERT INTO `smsserver_out` (`recipient`, `text`, `status`, `priority`, `create_date`, `gateway_id`,
      `status_report`, `flash_sms`)
VALUES (:recipient, :body, 'U', :priority, datetime(CAST((julianday('now') - 2440587.5) * 86400000 +
          0.5 AS INTEGER) / 1000, 'unixepoch'), COALESCE(:route, '*'), :want_report, :flash)
RETURNING `id`;

-- add_label
INSERT INTO smsbridge_labels (row_key, outbox, recipient, campaign, created_by, created_ms)
SELECT CAST(`smsserver_out`.`id` AS TEXT), 'smsserver_out', CAST(`smsserver_out`.`recipient` AS
      TEXT), :campaign, :created_by, CASE WHEN CAST(CASE WHEN typeof(`smsserver_out`.`create_date`)
      = 'text' THEN (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
      `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000 ELSE
      `smsserver_out`.`create_date` END AS INTEGER) > CAST((julianday('now') - 2440587.5) * 86400000
      + 0.5 AS INTEGER) THEN CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) = 'text' THEN
      (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
      `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000 ELSE
      `smsserver_out`.`create_date` END AS INTEGER) ELSE CAST((julianday('now') - 2440587.5) *
      86400000 + 0.5 AS INTEGER) END
FROM `smsserver_out`
WHERE `smsserver_out`.`id` IN (:list);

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
ORDER BY campaign LIMIT 1;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`smsserver_out`.`status` = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out' AND ((c.status =
              'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status = 'sent' AND
              `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND `smsserver_out`.`status` =
              'F') OR (c.status = 'delivered' AND `smsserver_out`.`status` = 'D') OR (c.status =
              'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status = 'expired' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status`
              = 'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
        `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
        WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A'
        THEN 'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN
        `smsserver_out`.`status` = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN
        'unknown' ELSE 'other' END) END status FROM `smsserver_out` JOIN smsbridge_labels l ON
      l.row_key = CAST(`smsserver_out`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS
        TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0) [[AND `smsserver_out`.`id` >=
      :first_key]] [[AND `smsserver_out`.`id` <= :last_key]]) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`smsserver_out`.`status` = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out' AND ((c.status =
              'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status = 'sent' AND
              `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND `smsserver_out`.`status` =
              'F') OR (c.status = 'delivered' AND `smsserver_out`.`status` = 'D') OR (c.status =
              'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status = 'expired' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status`
              = 'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
        `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
        WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A'
        THEN 'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN
        `smsserver_out`.`status` = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN
        'unknown' ELSE 'other' END) END status FROM `smsserver_out` JOIN smsbridge_labels l ON
      l.row_key = CAST(`smsserver_out`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS
        TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0) [[AND `smsserver_out`.`id` >=
      :first_key]] [[AND `smsserver_out`.`id` <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`smsserver_out`.`status` = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out' AND ((c.status =
              'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status = 'sent' AND
              `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND `smsserver_out`.`status` =
              'F') OR (c.status = 'delivered' AND `smsserver_out`.`status` = 'D') OR (c.status =
              'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status = 'expired' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status`
              = 'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
        `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
        WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A'
        THEN 'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN
        `smsserver_out`.`status` = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN
        'unknown' ELSE 'other' END) END status FROM `smsserver_out` JOIN smsbridge_labels l ON
      l.row_key = CAST(`smsserver_out`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS
        TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0) [[AND `smsserver_out`.`id` >=
      :first_key]] [[AND `smsserver_out`.`id` <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC LIMIT 50;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`smsserver_out`.`status` = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out' AND ((c.status =
              'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status = 'sent' AND
              `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND `smsserver_out`.`status` =
              'F') OR (c.status = 'delivered' AND `smsserver_out`.`status` = 'D') OR (c.status =
              'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status = 'expired' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status`
              = 'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
        `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
        WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A'
        THEN 'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN
        `smsserver_out`.`status` = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN
        'unknown' ELSE 'other' END) END status FROM `smsserver_out` JOIN smsbridge_labels l ON
      l.row_key = CAST(`smsserver_out`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS
        TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0) [[AND `smsserver_out`.`id` >=
      :first_key]] [[AND `smsserver_out`.`id` <= :last_key]]) r
WHERE status = :status
[[AND place = CAST(:place AS INTEGER)]]
ORDER BY place DESC LIMIT :limit;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`smsserver_out`.`status` = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out' AND ((c.status =
              'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status = 'sent' AND
              `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND `smsserver_out`.`status` =
              'F') OR (c.status = 'delivered' AND `smsserver_out`.`status` = 'D') OR (c.status =
              'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status = 'expired' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status`
              = 'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
        `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
        WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A'
        THEN 'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN
        `smsserver_out`.`status` = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN
        'unknown' ELSE 'other' END) END status FROM `smsserver_out` JOIN smsbridge_labels l ON
      l.row_key = CAST(`smsserver_out`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS
        TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0) [[AND `smsserver_out`.`id` >=
      :first_key]] [[AND `smsserver_out`.`id` <= :last_key]]) r
WHERE status = 'queued' LIMIT :limit;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(NULL AS INTEGER) send_ms, NULLIF(CAST(NULL AS INTEGER), 0)
      expires_ms, c.sent_ms, l.replaced, CASE WHEN (`smsserver_out`.`status` = 'U') THEN 'queued'
      ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out' AND ((c.status =
              'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status = 'sent' AND
              `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND `smsserver_out`.`status` =
              'F') OR (c.status = 'delivered' AND `smsserver_out`.`status` = 'D') OR (c.status =
              'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status = 'expired' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
              `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status`
              = 'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
        `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
        WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A'
        THEN 'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN
        `smsserver_out`.`status` = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN
        'unknown' ELSE 'other' END) END status FROM `smsserver_out` JOIN smsbridge_labels l ON
      l.row_key = CAST(`smsserver_out`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS
        TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0) [[AND `smsserver_out`.`id` >=
      :first_key]] [[AND `smsserver_out`.`id` <= :last_key]]) r;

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
ORDER BY length(CAST(row_key AS BLOB)) ASC, row_key ASC LIMIT 1;

-- campaign_last_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'smsserver_out'
ORDER BY length(CAST(row_key AS BLOB)) DESC, row_key DESC LIMIT 1;

-- campaign_live_keys
SELECT CAST(`smsserver_out`.`id` AS TEXT)
FROM `smsserver_out`
WHERE `smsserver_out`.`id` IN (:list)
AND ((`smsserver_out`.`status` = 'U') OR (`smsserver_out`.`status` = 'Q' AND (COALESCE((SELECT CASE
              WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM
              smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
              'smsserver_out'), 0) = 1)));

-- state
SELECT status, modem, parts, error_code, error_text
FROM smsbridge_claims
WHERE row_key = :key
AND outbox = 'smsserver_out'
AND NOT EXISTS (SELECT 1 FROM `smsserver_out` WHERE `smsserver_out`.`id` = :key AND
      (`smsserver_out`.`status` = 'U'))
UNION ALL
SELECT 'queued', NULL, NULL, NULL, NULL
FROM `smsserver_out`
WHERE `smsserver_out`.`id` = :key
AND (`smsserver_out`.`status` = 'U');

-- count_unknown
SELECT count(*)
FROM smsbridge_claims
WHERE outbox = 'smsserver_out'
AND status = 'unknown';

-- view_key
`smsserver_out`.`id`;

-- view_from
`smsserver_out`
WHERE 1 = 1;

-- view_select
SELECT `smsserver_out`.`id` id, CAST(`smsserver_out`.`recipient` AS TEXT) recipient,
    CAST(`smsserver_out`.`text` AS TEXT) body, CASE WHEN (`smsserver_out`.`status` = 'U') THEN
    'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
        CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out' AND ((c.status = 'sending'
            AND `smsserver_out`.`status` = 'Q') OR (c.status = 'sent' AND `smsserver_out`.`status` =
            'S') OR (c.status = 'failed' AND `smsserver_out`.`status` = 'F') OR (c.status =
            'delivered' AND `smsserver_out`.`status` = 'D') OR (c.status = 'undelivered' AND
            `smsserver_out`.`status` = 'A') OR (c.status = 'expired' AND `smsserver_out`.`status` =
            'F') OR (c.status = 'cancelled' AND `smsserver_out`.`status` = 'F') OR (c.status =
            'unknown' AND `smsserver_out`.`status` = 'P'))), CASE WHEN `smsserver_out`.`status` =
      'Q' THEN 'sending' WHEN `smsserver_out`.`status` = 'S' THEN 'sent' WHEN
      `smsserver_out`.`status` = 'F' THEN 'failed' WHEN `smsserver_out`.`status` = 'D' THEN
      'delivered' WHEN `smsserver_out`.`status` = 'A' THEN 'undelivered' WHEN
      `smsserver_out`.`status` = 'F' THEN 'expired' WHEN `smsserver_out`.`status` = 'F' THEN
      'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN 'unknown' ELSE 'other' END) END status,
    COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) priority, CASE WHEN trim(`gateway_id`)
    <> '*' THEN trim(`gateway_id`) END route, `status_report` want_report, `flash_sms` flash,
    (SELECT max(r.client_ref) FROM smsbridge_refs r WHERE r.row_key = CAST(`smsserver_out`.`id` AS
        TEXT) AND r.outbox = 'smsserver_out' AND r.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0)) client_ref, CAST(CASE WHEN
      typeof(`smsserver_out`.`create_date`) = 'text' THEN (julianday(`smsserver_out`.`create_date`)
        - 2440587.5) * 86400000 + 0.5 WHEN `smsserver_out`.`create_date` < 100000000000 THEN
      `smsserver_out`.`create_date` * 1000 ELSE `smsserver_out`.`create_date` END AS INTEGER)
    created_ms, CAST(NULL AS INTEGER) send_ms, CAST(NULL AS INTEGER) expires_ms, COALESCE(c.sent_ms,
      CAST(CASE WHEN typeof(`smsserver_out`.`sent_date`) = 'text' THEN
        (julianday(`smsserver_out`.`sent_date`) - 2440587.5) * 86400000 + 0.5 WHEN
        `smsserver_out`.`sent_date` < 100000000000 THEN `smsserver_out`.`sent_date` * 1000 ELSE
        `smsserver_out`.`sent_date` END AS INTEGER)) sent_ms, c.delivered_ms, COALESCE(c.modem,
      NULLIF(CAST(`smsserver_out`.`gateway_id` AS TEXT), '*')) modem, c.parts, c.attempts, c.node,
    c.error_code, c.error_text, (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key =
      CAST(`smsserver_out`.`id` AS TEXT) AND l.outbox = 'smsserver_out' AND l.recipient =
      CAST(`smsserver_out`.`recipient` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0)) campaign, (SELECT l.created_by
      FROM smsbridge_labels l WHERE l.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND l.outbox =
      'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS TEXT) AND l.created_ms +
      60000 >= COALESCE(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0)) created_by, COALESCE((SELECT
        l.replaced FROM smsbridge_labels l WHERE l.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND
        l.outbox = 'smsserver_out' AND l.recipient = CAST(`smsserver_out`.`recipient` AS TEXT) AND
        l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) =
            'text' THEN (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
            `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
            ELSE `smsserver_out`.`create_date` END AS INTEGER), 0)), 0) replaced, NULL sender
FROM `smsserver_out`
LEFT JOIN smsbridge_claims c ON c.row_key = CAST(`smsserver_out`.`id` AS TEXT)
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
SELECT CASE WHEN CAST(NULL AS INTEGER) > COALESCE(CAST(CASE WHEN
        typeof(`smsserver_out`.`create_date`) = 'text' THEN
        (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
        `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000 ELSE
        `smsserver_out`.`create_date` END AS INTEGER), 0) THEN CAST(NULL AS INTEGER) ELSE
    NULLIF(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) = 'text' THEN
        (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
        `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000 ELSE
        `smsserver_out`.`create_date` END AS INTEGER), 0) END due_ms
FROM `smsserver_out`
WHERE (`smsserver_out`.`status` = 'U')
AND ((SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'smsserver_out' AND state <>
        'running') = 0 OR (SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'smsserver_out'
        AND state <> 'running' AND name = (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key
          = CAST(`smsserver_out`.`id` AS TEXT) AND l.outbox = 'smsserver_out' AND l.recipient =
          CAST(`smsserver_out`.`recipient` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE
              WHEN typeof(`smsserver_out`.`create_date`) = 'text' THEN
              (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
              `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
              ELSE `smsserver_out`.`create_date` END AS INTEGER), 0))) = 0)
[[AND `smsserver_out`.`id` >= :floor]];

-- due_sending
SELECT claimed_ms due_ms
FROM smsbridge_claims
WHERE status = 'sending'
AND outbox = 'smsserver_out';

-- cancel
UPDATE `smsserver_out`
SET `status` = 'F'
WHERE `smsserver_out`.`id` IN (:list)
AND CASE WHEN (`smsserver_out`.`status` = 'U') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
        'smsserver_out' AND ((c.status = 'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status
            = 'sent' AND `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND
            `smsserver_out`.`status` = 'F') OR (c.status = 'delivered' AND `smsserver_out`.`status`
            = 'D') OR (c.status = 'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status =
            'expired' AND `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
            `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status` =
            'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
      `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
      WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A' THEN
      'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN `smsserver_out`.`status`
      = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN 'unknown' ELSE 'other' END)
    END IN ('queued', 'sending');

-- after_cancel
UPDATE smsbridge_claims
SET status = 'cancelled'
WHERE row_key IN (:list)
AND outbox = 'smsserver_out'
AND status IN ('queued', 'sending');

-- resend
UPDATE `smsserver_out`
SET `status` = 'U'
WHERE `smsserver_out`.`id` IN (:list)
AND CASE WHEN (`smsserver_out`.`status` = 'U') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
        'smsserver_out' AND ((c.status = 'sending' AND `smsserver_out`.`status` = 'Q') OR (c.status
            = 'sent' AND `smsserver_out`.`status` = 'S') OR (c.status = 'failed' AND
            `smsserver_out`.`status` = 'F') OR (c.status = 'delivered' AND `smsserver_out`.`status`
            = 'D') OR (c.status = 'undelivered' AND `smsserver_out`.`status` = 'A') OR (c.status =
            'expired' AND `smsserver_out`.`status` = 'F') OR (c.status = 'cancelled' AND
            `smsserver_out`.`status` = 'F') OR (c.status = 'unknown' AND `smsserver_out`.`status` =
            'P'))), CASE WHEN `smsserver_out`.`status` = 'Q' THEN 'sending' WHEN
      `smsserver_out`.`status` = 'S' THEN 'sent' WHEN `smsserver_out`.`status` = 'F' THEN 'failed'
      WHEN `smsserver_out`.`status` = 'D' THEN 'delivered' WHEN `smsserver_out`.`status` = 'A' THEN
      'undelivered' WHEN `smsserver_out`.`status` = 'F' THEN 'expired' WHEN `smsserver_out`.`status`
      = 'F' THEN 'cancelled' WHEN `smsserver_out`.`status` = 'P' THEN 'unknown' ELSE 'other' END)
    END NOT IN ('queued', 'sending', 'other');

-- keys_from
SELECT CAST(`smsserver_out`.`id` AS TEXT)
FROM `smsserver_out`
WHERE length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
[[AND `smsserver_out`.`id` >= :first_key]]
ORDER BY `smsserver_out`.`id` LIMIT :limit;

-- waiting_keys
SELECT CAST(`smsserver_out`.`id` AS TEXT)
FROM `smsserver_out`
WHERE (`smsserver_out`.`status` = 'U')
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
[[AND `smsserver_out`.`id` >= :first_key]]
ORDER BY `smsserver_out`.`id` LIMIT :limit;

-- live_priorities
SELECT row_priority, count(*), max(row_due), min(row_send) - CAST((julianday('now') - 2440587.5) *
      86400000 + 0.5 AS INTEGER)
FROM (SELECT COALESCE(CAST(`smsserver_out`.`priority` AS INTEGER), 0) row_priority, CASE WHEN
      `smsserver_out`.`status` = 'Q' OR (1 = 1) THEN 1 ELSE 0 END row_due, CAST(NULL AS INTEGER)
      row_send FROM `smsserver_out` WHERE ((`smsserver_out`.`status` = 'U') OR
        (`smsserver_out`.`status` = 'Q' AND (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR
                  c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims c WHERE c.row_key =
                CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox = 'smsserver_out'), 0) = 1))) AND
      length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80 [[AND `smsserver_out`.`id` >=
      :first_key]] [[AND `smsserver_out`.`id` <= :last_key]]) live
GROUP BY row_priority;

-- first_live
SELECT CAST(`smsserver_out`.`id` AS TEXT)
FROM `smsserver_out`
WHERE ((`smsserver_out`.`status` = 'U') OR (`smsserver_out`.`status` = 'Q' AND (COALESCE((SELECT
              CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM
              smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
              'smsserver_out'), 0) = 1)))
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
[[AND `smsserver_out`.`id` >= :first_key]]
[[AND `smsserver_out`.`id` <= :last_key]]
ORDER BY `smsserver_out`.`id` LIMIT 1;

-- last_live
SELECT CAST(`smsserver_out`.`id` AS TEXT)
FROM `smsserver_out`
WHERE ((`smsserver_out`.`status` = 'U') OR (`smsserver_out`.`status` = 'Q' AND (COALESCE((SELECT
              CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END FROM
              smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox =
              'smsserver_out'), 0) = 1)))
AND length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80
[[AND `smsserver_out`.`id` >= :first_key]]
[[AND `smsserver_out`.`id` <= :last_key]]
ORDER BY `smsserver_out`.`id` DESC LIMIT 1;

-- count_abandoned
SELECT count(*)
FROM `smsserver_out`
WHERE `smsserver_out`.`status` = 'Q'
[[AND :has_claims = 1
AND NOT (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
          FROM smsbridge_claims c WHERE c.row_key = CAST(`smsserver_out`.`id` AS TEXT) AND c.outbox
          = 'smsserver_out'), 0) = 1)]]
[[AND `smsserver_out`.`id` >= :first_key]]
[[AND `smsserver_out`.`id` <= :last_key]];

-- count_waiting
SELECT count(*), sum(CASE WHEN CASE WHEN NULLIF(CAST(NULL AS INTEGER), 0) IS NOT NULL THEN CAST(NULL
        AS INTEGER) ELSE CAST(:max_age AS INTEGER) + CASE WHEN CAST(NULL AS INTEGER) >
      COALESCE(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0) THEN CAST(NULL AS INTEGER) ELSE
      NULLIF(CAST(CASE WHEN typeof(`smsserver_out`.`create_date`) = 'text' THEN
          (julianday(`smsserver_out`.`create_date`) - 2440587.5) * 86400000 + 0.5 WHEN
          `smsserver_out`.`create_date` < 100000000000 THEN `smsserver_out`.`create_date` * 1000
          ELSE `smsserver_out`.`create_date` END AS INTEGER), 0) END END < CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) THEN 1 ELSE 0 END), sum(CASE WHEN
      length(CAST(CAST(`smsserver_out`.`id` AS TEXT) AS BLOB)) < 80 THEN 0 ELSE 1 END)
FROM `smsserver_out`
WHERE (`smsserver_out`.`status` = 'U');

-- count_routes
SELECT route, count(*)
FROM (SELECT CASE WHEN trim(`gateway_id`) <> '*' THEN trim(`gateway_id`) END route FROM
      `smsserver_out` WHERE (`smsserver_out`.`status` = 'U') [[AND `smsserver_out`.`id` >=
      :first_key]] [[AND `smsserver_out`.`id` <= :last_key]]) named
WHERE route IS NOT NULL
GROUP BY route;

-- how_to_resend
`status` = 'U';

-- insert_inbox
INSERT INTO `smsserver_in` (`originator`, `text`, `gateway_id`, `message_date`, `receive_date`,
      `process`, `type`, `encoding`)
VALUES (:sender, :body, :modem, datetime(:sent_at / 1000, 'unixepoch'), datetime(:received_at /
        1000, 'unixepoch'), 0, 'I', CASE CAST(:coding AS TEXT) WHEN 'gsm7' THEN '7' WHEN 'ucs2' THEN
      'U' ELSE '8' END);

-- insert_call
INSERT INTO `smsserver_calls` (`call_date`, `gateway_id`, `caller_id`)
VALUES (datetime(:received_at / 1000, 'unixepoch'), :modem, :sender);

-- tries the rights SELECT, UPDATE on "smsserver_out"
UPDATE `smsserver_out`
SET `status` = `smsserver_out`.`status`
WHERE 1 = 0;

-- tries the rights INSERT on "smsserver_in"
INSERT INTO `smsserver_in` (`text`)
SELECT ''
FROM `smsserver_out`
WHERE 1 = 0;

-- tries the rights INSERT on "smsserver_calls"
INSERT INTO `smsserver_calls` (`caller_id`)
SELECT ''
FROM `smsserver_out`
WHERE 1 = 0;
