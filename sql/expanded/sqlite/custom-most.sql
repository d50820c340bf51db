-- Written by sql/expanded/renew, for [database custom-most] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0)
FROM `app`.`Outgoing Texts`
WHERE (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND (`app`.`Outgoing Texts`.`not_before` IS NULL OR CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) <= CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) OR (CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) = CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) AND CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) <= CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)))
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
[[AND `app`.`Outgoing Texts`.`id` <= :last_key]]
[[AND COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) < :below]]
ORDER BY COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) DESC LIMIT 1;

-- next_priority_in_tail
SELECT COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0)
FROM `app`.`Outgoing Texts`
WHERE (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND (`app`.`Outgoing Texts`.`not_before` IS NULL OR CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) <= CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) OR (CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) = CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) AND CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) <= CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)))
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
[[AND `app`.`Outgoing Texts`.`id` <= :last_key]]
[[AND COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) < :below]]
ORDER BY COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) DESC LIMIT 1;

-- next_due_priority
SELECT COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0)
FROM `app`.`Outgoing Texts`
WHERE (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND (`app`.`Outgoing Texts`.`not_before` IS NULL OR CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) <= CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) OR (CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) = CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) AND CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) <= CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)))
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
[[AND `app`.`Outgoing Texts`.`id` <= :last_key]]
[[AND COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) < :below]]
ORDER BY COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) DESC LIMIT 1;

-- newest
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT) row_key,
    COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) row_priority, CASE WHEN
    (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND (`app`.`Outgoing Texts`.`not_before` IS NULL OR CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) <= CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) OR (CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) = CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) AND CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) <= CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)))
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80 THEN 1 ELSE 0 END row_due
FROM `app`.`Outgoing Texts`
WHERE length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `app`.`Outgoing Texts`.`id` > :after_key]]
[[AND `app`.`Outgoing Texts`.`id` < :before_key]]
ORDER BY `app`.`Outgoing Texts`.`id` DESC LIMIT :limit;

-- glance
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT) row_key,
    COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) row_priority, CASE WHEN
    (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND (`app`.`Outgoing Texts`.`not_before` IS NULL OR CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) <= CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) OR (CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) = CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) AND CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) <= CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)))
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80 THEN 1 ELSE 0 END row_due
FROM `app`.`Outgoing Texts`
WHERE length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
AND `app`.`Outgoing Texts`.`id` IN (:list);

-- unscheduled
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT) row_key, (SELECT c.token FROM smsbridge_claims c
      WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox =
      'app.Outgoing Texts') row_token, substr(CAST(`app`.`Outgoing Texts`.`to` AS TEXT), 1, 255)
    row_recipient, trim(CAST(`app`.`Outgoing Texts`.`via` AS TEXT)) row_route,
    COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) row_priority, NULL row_schedule,
    CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
      (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
      `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before` *
      1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) row_send, NULLIF(CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000 ELSE
        `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) row_created, (SELECT c.requeued_ms FROM
      smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox =
      'app.Outgoing Texts') row_requeued, NULLIF(CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after` *
        1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER), 0) row_expires,
    CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) row_now, 0 row_bad_time,
    (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key = CAST(`app`.`Outgoing Texts`.`id` AS
        TEXT) AND l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to`
        AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0)) row_campaign, (SELECT l.created_by
      FROM smsbridge_labels l WHERE l.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to` AS TEXT)
      AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) =
          'text' THEN (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0)) row_created_by
FROM `app`.`Outgoing Texts`
WHERE (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND (`app`.`Outgoing Texts`.`not_before` IS NULL OR CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) <= CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) OR (CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) = CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) AND CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) <= CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)))
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
[[AND `app`.`Outgoing Texts`.`id` <= :last_key]]
[[AND COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) = :exact_priority]]
[[AND COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) >= :least_priority]]
[[AND COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) <= :greatest_priority]]
[[AND `app`.`Outgoing Texts`.`id` > :after_key]]
[[AND `app`.`Outgoing Texts`.`id` <= :until_key]]
ORDER BY `app`.`Outgoing Texts`.`id` LIMIT :limit;

-- lock_claimable
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
FROM `app`.`Outgoing Texts`
WHERE `app`.`Outgoing Texts`.`id` IN (:list)
AND (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND (`app`.`Outgoing Texts`.`not_before` IS NULL OR CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) <= CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) OR (CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) = CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) AND CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
          `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS
          INTEGER) <= CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)))
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80;

-- note_claim_again
UPDATE smsbridge_claims
SET requeued_ms = CASE WHEN status = 'queued' THEN requeued_ms ELSE CAST((julianday('now') -
        2440587.5) * 86400000 + 0.5 AS INTEGER) END, status = 'sending', node = :node, token =
    :token, claimed_ms = CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER),
    parts_before = 0, modem = NULL, parts = NULL, attempts = NULL, sent_ms = NULL, delivered_ms =
    NULL, error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'app.Outgoing Texts';

-- note_new_claim
INSERT INTO smsbridge_claims (row_key, outbox, node, token, status, claimed_ms, parts_before)
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT), 'app.Outgoing Texts', :node, :token, 'sending',
    CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER), 0
FROM `app`.`Outgoing Texts`
WHERE `app`.`Outgoing Texts`.`id` IN (:list)
AND (SELECT 1 FROM smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
      AND c.outbox = 'app.Outgoing Texts') IS NULL;

-- claim
UPDATE `app`.`Outgoing Texts`
SET `state` = '1'
WHERE `app`.`Outgoing Texts`.`id` IN (:list)
AND (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND (SELECT CASE WHEN c.token = :token AND c.status = 'sending' THEN 1 ELSE 0 END FROM
      smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox =
      'app.Outgoing Texts') = 1;

-- fetch
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT) row_key, (SELECT c.token FROM smsbridge_claims c
      WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox =
      'app.Outgoing Texts') row_token, substr(CAST(`app`.`Outgoing Texts`.`to` AS TEXT), 1, 255)
    row_recipient, trim(CAST(`app`.`Outgoing Texts`.`via` AS TEXT)) row_route,
    COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) row_priority, NULL row_schedule,
    CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
      (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
      `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before` *
      1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) row_send, NULLIF(CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000 ELSE
        `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) row_created, (SELECT c.requeued_ms FROM
      smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox =
      'app.Outgoing Texts') row_requeued, NULLIF(CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after` *
        1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER), 0) row_expires,
    CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) row_now, 0 row_bad_time,
    (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key = CAST(`app`.`Outgoing Texts`.`id` AS
        TEXT) AND l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to`
        AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0)) row_campaign, (SELECT l.created_by
      FROM smsbridge_labels l WHERE l.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to` AS TEXT)
      AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) =
          'text' THEN (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0)) row_created_by, CASE WHEN
    length(CAST(CAST(`app`.`Outgoing Texts`.`select` AS TEXT) AS BLOB)) <= :body_limit THEN
    CAST(`app`.`Outgoing Texts`.`select` AS TEXT) END,
    length(CAST(CAST(`app`.`Outgoing Texts`.`select` AS TEXT) AS BLOB)), 1, 0
FROM `app`.`Outgoing Texts`
WHERE `app`.`Outgoing Texts`.`id` IN (:list)
AND `app`.`Outgoing Texts`.`state` = '1'
AND (SELECT CASE WHEN c.node = :node AND (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE
      0 END FROM smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND
      c.outbox = 'app.Outgoing Texts') = 1
ORDER BY `app`.`Outgoing Texts`.`id`;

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
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT), (SELECT c.token FROM smsbridge_claims c WHERE
      c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts'),
    CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox
        = 'app.Outgoing Texts' AND ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1')
          OR (c.status = 'sent' AND `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed'
            AND `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
            `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
            `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` = '1'
      THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` = '2'
      THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
      '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
      END) END
FROM `app`.`Outgoing Texts`
WHERE `app`.`Outgoing Texts`.`id` IN (:list);

-- read_for_result
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT), (SELECT c.token FROM smsbridge_claims c WHERE
      c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts'),
    CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox
        = 'app.Outgoing Texts' AND ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1')
          OR (c.status = 'sent' AND `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed'
            AND `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
            `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
            `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` = '1'
      THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` = '2'
      THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
      '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
      END) END
FROM `app`.`Outgoing Texts`
WHERE `app`.`Outgoing Texts`.`id` IN (:list);

-- write_result_to_row
UPDATE `app`.`Outgoing Texts`
SET `state` = CASE CAST(:status AS TEXT) WHEN 'sending' THEN '1' WHEN 'sent' THEN '2' WHEN 'failed'
    THEN '-1' WHEN 'delivered' THEN '2' WHEN 'undelivered' THEN '-1' WHEN 'expired' THEN '-1' WHEN
    'cancelled' THEN '-1' WHEN 'unknown' THEN '1' ELSE `app`.`Outgoing Texts`.`state` END[[, `modem`
    = :sent_by]][[, `sent` = datetime(:sent_at / 1000, 'unixepoch')]][[, `delivered` =
    datetime(:delivered_at / 1000, 'unixepoch')]][[, `reference` = :reference]], `error` =
    :error_fitted
WHERE `app`.`Outgoing Texts`.`id` = :key
AND CASE WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'sending' WHEN
    `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN
    'failed' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'delivered' WHEN
    `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN `app`.`Outgoing Texts`.`state` =
    '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'cancelled' WHEN
    `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other' END <> 'other';

-- write_result_to_claim
UPDATE smsbridge_claims
SET status = :status, modem = COALESCE(:modem, modem), parts = COALESCE(CAST(:parts AS INTEGER),
      parts), attempts = COALESCE(CAST(:attempts AS INTEGER), attempts), sent_ms = COALESCE(sent_ms,
      CAST(:sent_at AS INTEGER)), delivered_ms = :delivered_at, error_code = :error_code, error_text
    = :error_text
WHERE row_key = :key
AND outbox = 'app.Outgoing Texts';

-- give_back_row
UPDATE `app`.`Outgoing Texts`
SET `state` = NULL
WHERE `app`.`Outgoing Texts`.`id` IN (:list)
AND `app`.`Outgoing Texts`.`state` = '1';

-- give_back_claim
UPDATE smsbridge_claims
SET status = 'queued', error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'app.Outgoing Texts';

-- queue
INSERT INTO `app`.`Outgoing Texts` (`to`, `select`, `state`, `rank`, `via`, `made`, `not_before`,
      `not_after`)
VALUES (:recipient, :body, NULL, :priority, :route, datetime(CAST((julianday('now') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch'), datetime(COALESCE(CAST(:send_at AS
            INTEGER) + 999, CAST(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) AS
            INTEGER)) / 1000, 'unixepoch'), datetime(:expires_at / 1000, 'unixepoch'));

-- queue_returning
INSERT INTO `app`.`Outgoing Texts` (`to`, `select`, `state`, `rank`, `via`, `made`, `not_before`,
      `not_after`)
VALUES (:recipient, :body, NULL, :priority, :route, datetime(CAST((julianday('now') - 2440587.5) *
          86400000 + 0.5 AS INTEGER) / 1000, 'unixepoch'), datetime(COALESCE(CAST(:send_at AS
            INTEGER) + 999, CAST(CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) AS
            INTEGER)) / 1000, 'unixepoch'), datetime(:expires_at / 1000, 'unixepoch'))
RETURNING `id`;

-- add_label
INSERT INTO smsbridge_labels (row_key, outbox, recipient, campaign, created_by, created_ms)
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT), 'app.Outgoing Texts',
    CAST(`app`.`Outgoing Texts`.`to` AS TEXT), :campaign, :created_by, CASE WHEN CAST(CASE WHEN
      typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN (julianday(`app`.`Outgoing Texts`.`made`)
        - 2440587.5) * 86400000 + 0.5 WHEN `app`.`Outgoing Texts`.`made` < 100000000000 THEN
      `app`.`Outgoing Texts`.`made` * 1000 ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) >
    CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) THEN CAST(CASE WHEN
      typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN (julianday(`app`.`Outgoing Texts`.`made`)
        - 2440587.5) * 86400000 + 0.5 WHEN `app`.`Outgoing Texts`.`made` < 100000000000 THEN
      `app`.`Outgoing Texts`.`made` * 1000 ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) ELSE
    CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) END
FROM `app`.`Outgoing Texts`
WHERE `app`.`Outgoing Texts`.`id` IN (:list);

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
ORDER BY campaign LIMIT 1;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text'
        THEN (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) send_ms, NULLIF(CAST(CASE
          WHEN typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after`
          * 1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER), 0) expires_ms, c.sent_ms,
      l.replaced, CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR
        `app`.`Outgoing Texts`.`state` = '' OR `app`.`Outgoing Texts`.`state` = '待发') THEN
      'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1') OR (c.status = 'sent' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
              `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` =
        '1' THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` =
        '2' THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
        '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM `app`.`Outgoing Texts` JOIN smsbridge_labels l ON l.row_key =
      CAST(`app`.`Outgoing Texts`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to`
        AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) [[AND `app`.`Outgoing Texts`.`id`
      >= :first_key]] [[AND `app`.`Outgoing Texts`.`id` <= :last_key]]) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text'
        THEN (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) send_ms, NULLIF(CAST(CASE
          WHEN typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after`
          * 1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER), 0) expires_ms, c.sent_ms,
      l.replaced, CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR
        `app`.`Outgoing Texts`.`state` = '' OR `app`.`Outgoing Texts`.`state` = '待发') THEN
      'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1') OR (c.status = 'sent' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
              `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` =
        '1' THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` =
        '2' THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
        '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM `app`.`Outgoing Texts` JOIN smsbridge_labels l ON l.row_key =
      CAST(`app`.`Outgoing Texts`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to`
        AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) [[AND `app`.`Outgoing Texts`.`id`
      >= :first_key]] [[AND `app`.`Outgoing Texts`.`id` <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text'
        THEN (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) send_ms, NULLIF(CAST(CASE
          WHEN typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after`
          * 1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER), 0) expires_ms, c.sent_ms,
      l.replaced, CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR
        `app`.`Outgoing Texts`.`state` = '' OR `app`.`Outgoing Texts`.`state` = '待发') THEN
      'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1') OR (c.status = 'sent' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
              `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` =
        '1' THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` =
        '2' THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
        '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM `app`.`Outgoing Texts` JOIN smsbridge_labels l ON l.row_key =
      CAST(`app`.`Outgoing Texts`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to`
        AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) [[AND `app`.`Outgoing Texts`.`id`
      >= :first_key]] [[AND `app`.`Outgoing Texts`.`id` <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC LIMIT 50;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text'
        THEN (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) send_ms, NULLIF(CAST(CASE
          WHEN typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after`
          * 1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER), 0) expires_ms, c.sent_ms,
      l.replaced, CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR
        `app`.`Outgoing Texts`.`state` = '' OR `app`.`Outgoing Texts`.`state` = '待发') THEN
      'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1') OR (c.status = 'sent' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
              `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` =
        '1' THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` =
        '2' THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
        '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM `app`.`Outgoing Texts` JOIN smsbridge_labels l ON l.row_key =
      CAST(`app`.`Outgoing Texts`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to`
        AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) [[AND `app`.`Outgoing Texts`.`id`
      >= :first_key]] [[AND `app`.`Outgoing Texts`.`id` <= :last_key]]) r
WHERE status = :status
[[AND place = CAST(:place AS INTEGER)]]
ORDER BY place DESC LIMIT :limit;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text'
        THEN (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) send_ms, NULLIF(CAST(CASE
          WHEN typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after`
          * 1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER), 0) expires_ms, c.sent_ms,
      l.replaced, CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR
        `app`.`Outgoing Texts`.`state` = '' OR `app`.`Outgoing Texts`.`state` = '待发') THEN
      'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1') OR (c.status = 'sent' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
              `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` =
        '1' THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` =
        '2' THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
        '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM `app`.`Outgoing Texts` JOIN smsbridge_labels l ON l.row_key =
      CAST(`app`.`Outgoing Texts`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to`
        AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) [[AND `app`.`Outgoing Texts`.`id`
      >= :first_key]] [[AND `app`.`Outgoing Texts`.`id` <= :last_key]]) r
WHERE status = 'queued' LIMIT :limit;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text'
        THEN (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) send_ms, NULLIF(CAST(CASE
          WHEN typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after`
          * 1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER), 0) expires_ms, c.sent_ms,
      l.replaced, CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR
        `app`.`Outgoing Texts`.`state` = '' OR `app`.`Outgoing Texts`.`state` = '待发') THEN
      'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
          CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1') OR (c.status = 'sent' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
              `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
              `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
              `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` =
        '1' THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` =
        '2' THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
        `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
        '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM `app`.`Outgoing Texts` JOIN smsbridge_labels l ON l.row_key =
      CAST(`app`.`Outgoing Texts`.`id` AS TEXT) LEFT JOIN smsbridge_claims c ON c.row_key =
      l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000 >= l.created_ms WHERE l.campaign =
      :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to`
        AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) [[AND `app`.`Outgoing Texts`.`id`
      >= :first_key]] [[AND `app`.`Outgoing Texts`.`id` <= :last_key]]) r;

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
ORDER BY length(CAST(row_key AS BLOB)) ASC, row_key ASC LIMIT 1;

-- campaign_last_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'app.Outgoing Texts'
ORDER BY length(CAST(row_key AS BLOB)) DESC, row_key DESC LIMIT 1;

-- campaign_live_keys
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
FROM `app`.`Outgoing Texts`
WHERE `app`.`Outgoing Texts`.`id` IN (:list)
AND ((`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
        `app`.`Outgoing Texts`.`state` = '待发') OR (`app`.`Outgoing Texts`.`state` = '1' AND
        (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
              FROM smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
              AND c.outbox = 'app.Outgoing Texts'), 0) = 1)));

-- state
SELECT status, modem, parts, error_code, error_text
FROM smsbridge_claims
WHERE row_key = :key
AND outbox = 'app.Outgoing Texts'
AND NOT EXISTS (SELECT 1 FROM `app`.`Outgoing Texts` WHERE `app`.`Outgoing Texts`.`id` = :key AND
      (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
        `app`.`Outgoing Texts`.`state` = '待发'))
UNION ALL
SELECT 'queued', NULL, NULL, NULL, NULL
FROM `app`.`Outgoing Texts`
WHERE `app`.`Outgoing Texts`.`id` = :key
AND (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发');

-- count_unknown
SELECT count(*)
FROM smsbridge_claims
WHERE outbox = 'app.Outgoing Texts'
AND status = 'unknown';

-- view_key
`app`.`Outgoing Texts`.`id`;

-- view_from
`app`.`Outgoing Texts`
WHERE 1 = 1;

-- view_select
SELECT `app`.`Outgoing Texts`.`id` id, CAST(`app`.`Outgoing Texts`.`to` AS TEXT) recipient,
    CAST(`app`.`Outgoing Texts`.`select` AS TEXT) body, CASE WHEN (`app`.`Outgoing Texts`.`state` IS
      NULL OR `app`.`Outgoing Texts`.`state` = '' OR `app`.`Outgoing Texts`.`state` = '待发') THEN
    'queued' ELSE COALESCE((SELECT c.status FROM smsbridge_claims c WHERE c.row_key =
        CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts' AND ((c.status
            = 'sending' AND `app`.`Outgoing Texts`.`state` = '1') OR (c.status = 'sent' AND
            `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
            `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
            `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` = '1'
      THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` = '2'
      THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
      '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
      END) END status, COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) priority,
    trim(CAST(`app`.`Outgoing Texts`.`via` AS TEXT)) route, 1 want_report, 0 flash, (SELECT
      max(r.client_ref) FROM smsbridge_refs r WHERE r.row_key = CAST(`app`.`Outgoing Texts`.`id` AS
        TEXT) AND r.outbox = 'app.Outgoing Texts' AND r.created_ms + 60000 >= COALESCE(CAST(CASE
          WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0)) client_ref, CAST(CASE WHEN
      typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN (julianday(`app`.`Outgoing Texts`.`made`)
        - 2440587.5) * 86400000 + 0.5 WHEN `app`.`Outgoing Texts`.`made` < 100000000000 THEN
      `app`.`Outgoing Texts`.`made` * 1000 ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER)
    created_ms, CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
      (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
      `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before` *
      1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) send_ms, CAST(CASE WHEN
      typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
      (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
      `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after` *
      1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER) expires_ms, COALESCE(c.sent_ms,
      CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`sent`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`sent`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`sent` < 100000000000 THEN `app`.`Outgoing Texts`.`sent` * 1000 ELSE
        `app`.`Outgoing Texts`.`sent` END AS INTEGER)) sent_ms, c.delivered_ms, COALESCE(c.modem,
      NULLIF(CAST(`app`.`Outgoing Texts`.`modem` AS TEXT), '*')) modem, c.parts, c.attempts, c.node,
    c.error_code, c.error_text, (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key =
      CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND l.outbox = 'app.Outgoing Texts' AND l.recipient
      = CAST(`app`.`Outgoing Texts`.`to` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE
          WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0)) campaign, (SELECT l.created_by
      FROM smsbridge_labels l WHERE l.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to` AS TEXT)
      AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) =
          'text' THEN (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0)) created_by, COALESCE((SELECT
        l.replaced FROM smsbridge_labels l WHERE l.row_key = CAST(`app`.`Outgoing Texts`.`id` AS
          TEXT) AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
        CAST(`app`.`Outgoing Texts`.`to` AS TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE
            WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
            (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
            `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
            ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0)), 0) replaced, NULL sender
FROM `app`.`Outgoing Texts`
LEFT JOIN smsbridge_claims c ON c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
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
SELECT CASE WHEN CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
      (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
      `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before` *
      1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) > COALESCE(CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000 ELSE
        `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) THEN CAST(CASE WHEN
      typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
      (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
      `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before` *
      1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) ELSE NULLIF(CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000 ELSE
        `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) END due_ms
FROM `app`.`Outgoing Texts`
WHERE (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND ((SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'app.Outgoing Texts' AND state <>
        'running') = 0 OR (SELECT count(*) FROM smsbridge_campaigns WHERE outbox =
        'app.Outgoing Texts' AND state <> 'running' AND name = (SELECT l.campaign FROM
          smsbridge_labels l WHERE l.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND
          l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST(`app`.`Outgoing Texts`.`to` AS
            TEXT) AND l.created_ms + 60000 >= COALESCE(CAST(CASE WHEN
              typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
              (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
              `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
              ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0))) = 0)
[[AND `app`.`Outgoing Texts`.`id` >= :floor]];

-- due_sending
SELECT claimed_ms due_ms
FROM smsbridge_claims
WHERE status = 'sending'
AND outbox = 'app.Outgoing Texts';

-- cancel
UPDATE `app`.`Outgoing Texts`
SET `state` = '-1'
WHERE `app`.`Outgoing Texts`.`id` IN (:list)
AND CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox
        = 'app.Outgoing Texts' AND ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1')
          OR (c.status = 'sent' AND `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed'
            AND `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
            `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
            `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` = '1'
      THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` = '2'
      THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
      '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
      END) END IN ('queued', 'sending');

-- after_cancel
UPDATE smsbridge_claims
SET status = 'cancelled'
WHERE row_key IN (:list)
AND outbox = 'app.Outgoing Texts'
AND status IN ('queued', 'sending');

-- resend
UPDATE `app`.`Outgoing Texts`
SET `state` = NULL
WHERE `app`.`Outgoing Texts`.`id` IN (:list)
AND CASE WHEN (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox
        = 'app.Outgoing Texts' AND ((c.status = 'sending' AND `app`.`Outgoing Texts`.`state` = '1')
          OR (c.status = 'sent' AND `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'failed'
            AND `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'delivered' AND
            `app`.`Outgoing Texts`.`state` = '2') OR (c.status = 'undelivered' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'expired' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'cancelled' AND
            `app`.`Outgoing Texts`.`state` = '-1') OR (c.status = 'unknown' AND
            `app`.`Outgoing Texts`.`state` = '1'))), CASE WHEN `app`.`Outgoing Texts`.`state` = '1'
      THEN 'sending' WHEN `app`.`Outgoing Texts`.`state` = '2' THEN 'sent' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'failed' WHEN `app`.`Outgoing Texts`.`state` = '2'
      THEN 'delivered' WHEN `app`.`Outgoing Texts`.`state` = '-1' THEN 'undelivered' WHEN
      `app`.`Outgoing Texts`.`state` = '-1' THEN 'expired' WHEN `app`.`Outgoing Texts`.`state` =
      '-1' THEN 'cancelled' WHEN `app`.`Outgoing Texts`.`state` = '1' THEN 'unknown' ELSE 'other'
      END) END NOT IN ('queued', 'sending', 'other');

-- keys_from
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
FROM `app`.`Outgoing Texts`
WHERE length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
ORDER BY `app`.`Outgoing Texts`.`id` LIMIT :limit;

-- waiting_keys
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
FROM `app`.`Outgoing Texts`
WHERE (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发')
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
ORDER BY `app`.`Outgoing Texts`.`id` LIMIT :limit;

-- live_priorities
SELECT row_priority, count(*), max(row_due), min(row_send) - CAST((julianday('now') - 2440587.5) *
      86400000 + 0.5 AS INTEGER)
FROM (SELECT COALESCE(CAST(`app`.`Outgoing Texts`.`rank` AS INTEGER), 0) row_priority, CASE WHEN
      `app`.`Outgoing Texts`.`state` = '1' OR ((`app`.`Outgoing Texts`.`not_before` IS NULL OR
          CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
            (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
            `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
            `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END
            AS INTEGER) <= CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) OR
          (CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
              (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
              `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
              `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before`
              END AS INTEGER) = CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
              (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
              `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
              ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER) AND CAST(CASE WHEN
              typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
              (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
              `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN
              `app`.`Outgoing Texts`.`not_before` * 1000 ELSE `app`.`Outgoing Texts`.`not_before`
              END AS INTEGER) <= CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER))))
      THEN 1 ELSE 0 END row_due, CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text'
        THEN (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) row_send FROM
      `app`.`Outgoing Texts` WHERE ((`app`.`Outgoing Texts`.`state` IS NULL OR
          `app`.`Outgoing Texts`.`state` = '' OR `app`.`Outgoing Texts`.`state` = '待发') OR
        (`app`.`Outgoing Texts`.`state` = '1' AND (COALESCE((SELECT CASE WHEN (c.status = 'sending'
                  OR c.status = 'unknown') THEN 1 ELSE 0 END FROM smsbridge_claims c WHERE c.row_key
                = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND c.outbox = 'app.Outgoing Texts'), 0)
            = 1))) AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80 [[AND
      `app`.`Outgoing Texts`.`id` >= :first_key]] [[AND `app`.`Outgoing Texts`.`id` <= :last_key]])
    live
GROUP BY row_priority;

-- first_live
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
FROM `app`.`Outgoing Texts`
WHERE ((`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
        `app`.`Outgoing Texts`.`state` = '待发') OR (`app`.`Outgoing Texts`.`state` = '1' AND
        (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
              FROM smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
              AND c.outbox = 'app.Outgoing Texts'), 0) = 1)))
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
[[AND `app`.`Outgoing Texts`.`id` <= :last_key]]
ORDER BY `app`.`Outgoing Texts`.`id` LIMIT 1;

-- last_live
SELECT CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
FROM `app`.`Outgoing Texts`
WHERE ((`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
        `app`.`Outgoing Texts`.`state` = '待发') OR (`app`.`Outgoing Texts`.`state` = '1' AND
        (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
              FROM smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT)
              AND c.outbox = 'app.Outgoing Texts'), 0) = 1)))
AND length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80
[[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
[[AND `app`.`Outgoing Texts`.`id` <= :last_key]]
ORDER BY `app`.`Outgoing Texts`.`id` DESC LIMIT 1;

-- count_abandoned
SELECT count(*)
FROM `app`.`Outgoing Texts`
WHERE `app`.`Outgoing Texts`.`state` = '1'
[[AND :has_claims = 1
AND NOT (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
          FROM smsbridge_claims c WHERE c.row_key = CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AND
          c.outbox = 'app.Outgoing Texts'), 0) = 1)]]
[[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
[[AND `app`.`Outgoing Texts`.`id` <= :last_key]];

-- count_waiting
SELECT count(*), sum(CASE WHEN CASE WHEN NULLIF(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after`
          * 1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER), 0) IS NOT NULL THEN
      CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_after`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_after`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_after` < 100000000000 THEN `app`.`Outgoing Texts`.`not_after` *
        1000 ELSE `app`.`Outgoing Texts`.`not_after` END AS INTEGER) ELSE CAST(:max_age AS INTEGER)
      + CASE WHEN CAST(CASE WHEN typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) > COALESCE(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) THEN CAST(CASE WHEN
        typeof(`app`.`Outgoing Texts`.`not_before`) = 'text' THEN
        (julianday(`app`.`Outgoing Texts`.`not_before`) - 2440587.5) * 86400000 + 0.5 WHEN
        `app`.`Outgoing Texts`.`not_before` < 100000000000 THEN `app`.`Outgoing Texts`.`not_before`
        * 1000 ELSE `app`.`Outgoing Texts`.`not_before` END AS INTEGER) ELSE NULLIF(CAST(CASE WHEN
          typeof(`app`.`Outgoing Texts`.`made`) = 'text' THEN
          (julianday(`app`.`Outgoing Texts`.`made`) - 2440587.5) * 86400000 + 0.5 WHEN
          `app`.`Outgoing Texts`.`made` < 100000000000 THEN `app`.`Outgoing Texts`.`made` * 1000
          ELSE `app`.`Outgoing Texts`.`made` END AS INTEGER), 0) END END < CAST((julianday('now') -
          2440587.5) * 86400000 + 0.5 AS INTEGER) THEN 1 ELSE 0 END), sum(CASE WHEN
      length(CAST(CAST(`app`.`Outgoing Texts`.`id` AS TEXT) AS BLOB)) < 80 THEN 0 ELSE 1 END)
FROM `app`.`Outgoing Texts`
WHERE (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
      `app`.`Outgoing Texts`.`state` = '待发');

-- count_routes
SELECT route, count(*)
FROM (SELECT trim(CAST(`app`.`Outgoing Texts`.`via` AS TEXT)) route FROM `app`.`Outgoing Texts`
      WHERE (`app`.`Outgoing Texts`.`state` IS NULL OR `app`.`Outgoing Texts`.`state` = '' OR
        `app`.`Outgoing Texts`.`state` = '待发') [[AND `app`.`Outgoing Texts`.`id` >= :first_key]]
      [[AND `app`.`Outgoing Texts`.`id` <= :last_key]]) named
WHERE route IS NOT NULL
GROUP BY route;

-- how_to_resend
`state` = NULL;

-- insert_inbox
INSERT INTO `app`.`incoming` (`from`, `body`, `modem`, `sent`, `received`)
VALUES (:sender, :body, :modem, datetime(:sent_at / 1000, 'unixepoch'), datetime(:received_at /
        1000, 'unixepoch'));

-- tries the rights SELECT, UPDATE on "app"."Outgoing Texts"
UPDATE `app`.`Outgoing Texts`
SET `state` = `app`.`Outgoing Texts`.`state`
WHERE 1 = 0;

-- tries the rights INSERT on "app"."incoming"
INSERT INTO `app`.`incoming` (`body`)
SELECT ''
FROM `app`.`Outgoing Texts`
WHERE 1 = 0;
