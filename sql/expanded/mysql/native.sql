-- Written by sql/expanded/renew, for [database native] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT priority
FROM sms_outbox FORCE INDEX (sms_outbox_queued)
WHERE status = 'queued'
[[AND priority < :below]]
ORDER BY priority DESC LIMIT 1;

-- next_priority_in_tail
SELECT priority
FROM sms_outbox
WHERE COALESCE(status, '') = 'queued'
[[AND id >= :first_key]]
[[AND priority < :below]]
AND (send_at IS NULL OR send_at <= NOW(3))
ORDER BY priority DESC LIMIT 1;

-- next_due_priority
SELECT priority
FROM sms_outbox FORCE INDEX (sms_outbox_queued)
WHERE status = 'queued'
[[AND priority < :below]]
AND (send_at IS NULL OR send_at <= NOW(3))
ORDER BY priority DESC LIMIT 1;

-- last_key
SELECT id
FROM sms_outbox
ORDER BY id DESC LIMIT 1;

-- newest
SELECT id, priority, CASE WHEN status = 'queued'
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND (send_at IS NULL OR send_at <= NOW(3)) THEN 1 ELSE 0 END row_due
FROM sms_outbox
WHERE 1 = 1
[[AND id > :after_key]]
[[AND id < :before_key]]
ORDER BY id DESC LIMIT :limit;

-- glance
SELECT id, priority, CASE WHEN status = 'queued'
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND (send_at IS NULL OR send_at <= NOW(3)) THEN 1 ELSE 0 END row_due
FROM sms_outbox
WHERE id IN (:list);

-- priorities_fallen_due
SELECT DISTINCT priority
FROM sms_outbox FORCE INDEX (sms_outbox_queued)
WHERE status = 'queued'
AND send_at <= NOW(3)
AND UNIX_TIMESTAMP(send_at) * 1000 > (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV 1000) -
    CAST(:within AS SIGNED);

-- unscheduled
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, send_at row_schedule, UNIX_TIMESTAMP(send_at) * 1000 send_ms,
    UNIX_TIMESTAMP(created_at) * 1000 created_ms, UNIX_TIMESTAMP(requeued_at) * 1000 requeued_ms,
    UNIX_TIMESTAMP(expires_at) * 1000 expires_ms, (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV
      1000) now_ms, CASE WHEN (send_at IS NOT NULL AND UNIX_TIMESTAMP(send_at) * 1000 IS NULL) OR
    (expires_at IS NOT NULL AND UNIX_TIMESTAMP(expires_at) * 1000 IS NULL) THEN 1 ELSE 0 END
    bad_time, campaign, substr(created_by, 1, 80) row_created_by
FROM sms_outbox FORCE INDEX (sms_outbox_queued)
WHERE status = 'queued'
AND priority = :priority
[[AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE state IN ('paused',
          :skipped)) OR id = 31 * CAST((id / 31) AS SIGNED) OR expires_at <= NOW(3))]]
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND send_at IS NULL
[[AND id > :after_key]]
ORDER BY id LIMIT :limit;

-- scheduled_same_time
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, send_at row_schedule, UNIX_TIMESTAMP(send_at) * 1000 send_ms,
    UNIX_TIMESTAMP(created_at) * 1000 created_ms, UNIX_TIMESTAMP(requeued_at) * 1000 requeued_ms,
    UNIX_TIMESTAMP(expires_at) * 1000 expires_ms, (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV
      1000) now_ms, CASE WHEN (send_at IS NOT NULL AND UNIX_TIMESTAMP(send_at) * 1000 IS NULL) OR
    (expires_at IS NOT NULL AND UNIX_TIMESTAMP(expires_at) * 1000 IS NULL) THEN 1 ELSE 0 END
    bad_time, campaign, substr(created_by, 1, 80) row_created_by
FROM sms_outbox FORCE INDEX (sms_outbox_queued)
WHERE status = 'queued'
AND priority = :priority
[[AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE state IN ('paused',
          :skipped)) OR id = 31 * CAST((id / 31) AS SIGNED) OR expires_at <= NOW(3))]]
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND send_at = :after_time
AND id > :after_key
ORDER BY id LIMIT :limit;

-- scheduled_later
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, send_at row_schedule, UNIX_TIMESTAMP(send_at) * 1000 send_ms,
    UNIX_TIMESTAMP(created_at) * 1000 created_ms, UNIX_TIMESTAMP(requeued_at) * 1000 requeued_ms,
    UNIX_TIMESTAMP(expires_at) * 1000 expires_ms, (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV
      1000) now_ms, CASE WHEN (send_at IS NOT NULL AND UNIX_TIMESTAMP(send_at) * 1000 IS NULL) OR
    (expires_at IS NOT NULL AND UNIX_TIMESTAMP(expires_at) * 1000 IS NULL) THEN 1 ELSE 0 END
    bad_time, campaign, substr(created_by, 1, 80) row_created_by
FROM sms_outbox FORCE INDEX (sms_outbox_queued)
WHERE status = 'queued'
AND priority = :priority
[[AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE state IN ('paused',
          :skipped)) OR id = 31 * CAST((id / 31) AS SIGNED) OR expires_at <= NOW(3))]]
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND send_at <= NOW(3)
[[AND send_at > :after_time]]
ORDER BY send_at, id LIMIT :limit;

-- claim_returning
UPDATE sms_outbox
SET status = 'sending', node = :node, claim_token = :token, modem = NULL, parts = NULL, attempts =
    0, sent_at = NULL, delivered_at = NULL, error_code = NULL, error_text = NULL, kept_seen =
    'sending', kept_node = :node, kept_token = :token, kept_version = COALESCE(kept_version, 0) + 1
WHERE id IN (SELECT id FROM sms_outbox WHERE id IN (:list) AND COALESCE(status, '') = 'queued' AND
      CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
            ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
          requeued_at IS NULL)) AND (kept_version > 0 OR status NOT IN ('sent', 'delivered',
          'undelivered', 'failed', 'expired', 'cancelled')) THEN 1 ELSE 0 END <> 1 AND (send_at IS
        NULL OR send_at <= NOW(3)) FOR UPDATE SKIP LOCKED)
RETURNING id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, send_at row_schedule, UNIX_TIMESTAMP(send_at) * 1000 send_ms,
    UNIX_TIMESTAMP(created_at) * 1000 created_ms, UNIX_TIMESTAMP(requeued_at) * 1000 requeued_ms,
    UNIX_TIMESTAMP(expires_at) * 1000 expires_ms, (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV
      1000) now_ms, CASE WHEN (send_at IS NOT NULL AND UNIX_TIMESTAMP(send_at) * 1000 IS NULL) OR
    (expires_at IS NOT NULL AND UNIX_TIMESTAMP(expires_at) * 1000 IS NULL) THEN 1 ELSE 0 END
    bad_time, campaign, substr(created_by, 1, 80) row_created_by, CASE WHEN LENGTH(body) <=
    :body_limit THEN body END, LENGTH(body), want_report, flash, substr(sender, 1, 32) row_sender,
    substr(coding, 1, 16) row_coding, message_class, destination_port, source_port;

-- lock_claimable
SELECT id
FROM sms_outbox
WHERE id IN (:list)
AND COALESCE(status, '') = 'queued'
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND (send_at IS NULL OR send_at <= NOW(3)) FOR UPDATE SKIP LOCKED;

-- claim
UPDATE sms_outbox
SET status = 'sending', node = :node, claim_token = :token, modem = NULL, parts = NULL, attempts =
    0, sent_at = NULL, delivered_at = NULL, error_code = NULL, error_text = NULL, kept_seen =
    'sending', kept_node = :node, kept_token = :token, kept_version = COALESCE(kept_version, 0) + 1
WHERE id IN (:list);

-- fetch
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, send_at row_schedule, UNIX_TIMESTAMP(send_at) * 1000 send_ms,
    UNIX_TIMESTAMP(created_at) * 1000 created_ms, UNIX_TIMESTAMP(requeued_at) * 1000 requeued_ms,
    UNIX_TIMESTAMP(expires_at) * 1000 expires_ms, (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV
      1000) now_ms, CASE WHEN (send_at IS NOT NULL AND UNIX_TIMESTAMP(send_at) * 1000 IS NULL) OR
    (expires_at IS NOT NULL AND UNIX_TIMESTAMP(expires_at) * 1000 IS NULL) THEN 1 ELSE 0 END
    bad_time, campaign, substr(created_by, 1, 80) row_created_by, CASE WHEN LENGTH(body) <=
    :body_limit THEN body END, LENGTH(body), want_report, flash, substr(sender, 1, 32) row_sender,
    substr(coding, 1, 16) row_coding, message_class, destination_port, source_port
FROM sms_outbox
WHERE id IN (:list)
AND COALESCE(status, '') = 'sending'
AND COALESCE(node, '') = :node
AND (COALESCE(kept_version, 0) = 0 OR (status = kept_seen AND claim_token = kept_token));

-- held
SELECT id, claim_token, status
FROM sms_outbox FORCE INDEX (sms_outbox_queued)
WHERE status IN ('sending', 'unknown')
AND node = :node
AND (status = 'sending' OR error_code = 'node_lost')
AND (COALESCE(kept_version, 0) = 0 OR (status = kept_seen AND claim_token = kept_token));

-- held_elsewhere
SELECT id, substr(recipient, 1, 255), priority, node
FROM sms_outbox
WHERE status IN ('sending', 'unknown')
AND status = 'sending'
AND node <> :node
AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE outbox = 'sms_outbox'
        AND state <> 'running'));

-- has_upkeep
SELECT CASE WHEN EXISTS (SELECT id, claim_token, status FROM sms_outbox FORCE INDEX
      (sms_outbox_queued) WHERE status IN ('sending', 'unknown') AND node = :node AND (status =
        'sending' OR error_code = 'node_lost') AND (COALESCE(kept_version, 0) = 0 OR (status =
          kept_seen AND claim_token = kept_token))) OR EXISTS (SELECT 1 FROM sms_outbox FORCE INDEX
      (sms_outbox_changed) WHERE kept_differs = 1) OR EXISTS (SELECT 1 FROM sms_blocklist WHERE
      unkeyed = 1) THEN 1 ELSE 0 END has_rows, CASE WHEN EXISTS (SELECT 1 FROM sms_campaigns WHERE
      outbox = 'sms_outbox') THEN 1 ELSE 0 END has_campaigns
FROM sms_schema
WHERE version = 1;

-- lock_for_result
SELECT id, claim_token, status
FROM sms_outbox
WHERE id IN (:list) FOR UPDATE SKIP LOCKED;

-- read_for_result
SELECT id, COALESCE(kept_token, claim_token), CASE WHEN COALESCE(kept_version, 0) = 0 OR CASE WHEN
    (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token, ''), '-')
      <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1 THEN status ELSE 'changed' END
FROM sms_outbox
WHERE id IN (:list);

-- kept_lock
SELECT id, claim_token, CASE status WHEN 'queued' THEN 'queued' WHEN 'resend' THEN 'resend' WHEN ''
    THEN '' ELSE status END row_status, node, modem, parts, attempts, UNIX_TIMESTAMP(requeued_at) *
    1000 requeued_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, UNIX_TIMESTAMP(delivered_at) * 1000
    delivered_ms, error_code, error_text, (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV 1000)
    now_ms, CASE WHEN id <= (SELECT max(last_id) FROM sms_schema) THEN 1 ELSE 0 END is_old,
    kept_version, kept_seen, kept_node, kept_token, kept_result
FROM sms_outbox
WHERE id IN (:list) FOR UPDATE SKIP LOCKED;

-- kept_read
SELECT id, claim_token, CASE status WHEN 'queued' THEN 'queued' WHEN 'resend' THEN 'resend' WHEN ''
    THEN '' ELSE status END row_status, node, modem, parts, attempts, UNIX_TIMESTAMP(requeued_at) *
    1000 requeued_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, UNIX_TIMESTAMP(delivered_at) * 1000
    delivered_ms, error_code, error_text, (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV 1000)
    now_ms, CASE WHEN id <= (SELECT max(last_id) FROM sms_schema) THEN 1 ELSE 0 END is_old,
    kept_version, kept_seen, kept_node, kept_token, kept_result
FROM sms_outbox
WHERE id IN (:list);

-- kept_changed
SELECT id, claim_token, CASE status WHEN 'queued' THEN 'queued' WHEN 'resend' THEN 'resend' WHEN ''
    THEN '' ELSE status END row_status, node, modem, parts, attempts, UNIX_TIMESTAMP(requeued_at) *
    1000 requeued_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, UNIX_TIMESTAMP(delivered_at) * 1000
    delivered_ms, error_code, error_text, (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV 1000)
    now_ms, CASE WHEN id <= (SELECT max(last_id) FROM sms_schema) THEN 1 ELSE 0 END is_old,
    kept_version, kept_seen, kept_node, kept_token, kept_result
FROM sms_outbox FORCE INDEX (sms_outbox_changed)
WHERE kept_differs = 1
[[AND id > :after_key]]
ORDER BY id LIMIT :limit;

-- kept_whole
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, send_at row_schedule, UNIX_TIMESTAMP(send_at) * 1000 send_ms,
    UNIX_TIMESTAMP(created_at) * 1000 created_ms, UNIX_TIMESTAMP(requeued_at) * 1000 requeued_ms,
    UNIX_TIMESTAMP(expires_at) * 1000 expires_ms, (UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV
      1000) now_ms, CASE WHEN (send_at IS NOT NULL AND UNIX_TIMESTAMP(send_at) * 1000 IS NULL) OR
    (expires_at IS NOT NULL AND UNIX_TIMESTAMP(expires_at) * 1000 IS NULL) THEN 1 ELSE 0 END
    bad_time, campaign, substr(created_by, 1, 80) row_created_by, CASE WHEN LENGTH(body) <=
    :body_limit THEN body END, LENGTH(body), want_report, flash, substr(sender, 1, 32) row_sender,
    substr(coding, 1, 16) row_coding, message_class, destination_port, source_port
FROM sms_outbox
WHERE id IN (:list);

-- kept_without_result
SELECT count(*)
FROM sms_outbox
WHERE id IN (:list)
AND kept_result IS NULL;

-- kept_write_claim
UPDATE sms_outbox
SET node = :node, claim_token = :token, kept_node = :node, kept_token = :token, kept_result =
    :result, kept_version = COALESCE(kept_version, 0) + 1, kept_seen = status
WHERE id = :key;

-- kept_write_details
UPDATE sms_outbox
SET node = :node, claim_token = :token, kept_node = :node, kept_token = :token, kept_result =
    :result, kept_version = COALESCE(kept_version, 0) + 1, modem = :modem, parts = :parts, attempts
    = :attempts, requeued_at = FROM_UNIXTIME(:requeued_at / 1000), sent_at = FROM_UNIXTIME(:sent_at
      / 1000), delivered_at = FROM_UNIXTIME(:delivered_at / 1000), error_code = :error_code,
    error_text = :error_text, kept_seen = status
WHERE id = :key;

-- kept_write_all
UPDATE sms_outbox
SET node = :node, claim_token = :token, kept_node = :node, kept_token = :token, kept_result =
    :result, kept_version = COALESCE(kept_version, 0) + 1, modem = :modem, parts = :parts, attempts
    = :attempts, requeued_at = FROM_UNIXTIME(:requeued_at / 1000), sent_at = FROM_UNIXTIME(:sent_at
      / 1000), delivered_at = FROM_UNIXTIME(:delivered_at / 1000), error_code = :error_code,
    error_text = :error_text, status = :status, kept_seen = :seen
WHERE id = :key;

-- aged
SELECT id, CASE WHEN COALESCE(status, '') IN ('sent', 'delivered', 'undelivered', 'failed',
      'expired', 'cancelled') THEN 1 ELSE 0 END finished, UNIX_TIMESTAMP(created_at) * 1000
    created_ms, UNIX_TIMESTAMP(send_at) * 1000 send_ms, UNIX_TIMESTAMP(requeued_at) * 1000
    requeued_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, (UNIX_TIMESTAMP() * 1000 +
      MICROSECOND(NOW(3)) DIV 1000) now_ms, LENGTH(body) body_length
FROM sms_outbox [[WHERE id > :after_key]]
ORDER BY id LIMIT :limit;

-- delete_finished
DELETE
FROM sms_outbox
WHERE id IN (:list)
AND COALESCE(status, '') IN ('sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled');

-- blank_finished
UPDATE sms_outbox
SET body = ''
WHERE id IN (:list)
AND COALESCE(status, '') IN ('sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled');

-- queue
INSERT INTO sms_outbox (recipient, body, route, client_ref, priority, want_report, flash, send_at,
      expires_at, campaign, created_by, sender, coding, message_class, destination_port,
      source_port, dlr_mask, dlr_url)
VALUES (:recipient, :body, :route, :client_ref, :priority, :want_report, :flash,
      FROM_UNIXTIME(:send_at / 1000), FROM_UNIXTIME(:expires_at / 1000), :campaign, :created_by,
      :sender, :coding, :message_class, :destination_port, :source_port, :dlr_mask, :dlr_url);

-- queue_returning
INSERT INTO sms_outbox (recipient, body, route, client_ref, priority, want_report, flash, send_at,
      expires_at, campaign, created_by, sender, coding, message_class, destination_port,
      source_port, dlr_mask, dlr_url)
VALUES (:recipient, :body, :route, :client_ref, :priority, :want_report, :flash,
      FROM_UNIXTIME(:send_at / 1000), FROM_UNIXTIME(:expires_at / 1000), :campaign, :created_by,
      :sender, :coding, :message_class, :destination_port, :source_port, :dlr_mask, :dlr_url)
RETURNING id;

-- mark_replaced
UPDATE sms_outbox
SET replaced = 1
WHERE id IN (:list);

-- campaign_next_name
SELECT campaign, place
FROM (SELECT campaign, id place FROM sms_outbox FORCE INDEX (sms_outbox_campaign) WHERE campaign IS
      NOT NULL) n
WHERE 1 = 1
[[AND campaign >= :prefix]]
[[AND campaign > :after]]
ORDER BY campaign LIMIT 1;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, UNIX_TIMESTAMP(send_at) * 1000 send_ms, UNIX_TIMESTAMP(expires_at) * 1000
      expires_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, replaced FROM sms_outbox FORCE INDEX
      (sms_outbox_campaign) WHERE campaign = :name) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, UNIX_TIMESTAMP(send_at) * 1000 send_ms, UNIX_TIMESTAMP(expires_at) * 1000
      expires_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, replaced FROM sms_outbox FORCE INDEX
      (sms_outbox_campaign) WHERE campaign = :name) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, UNIX_TIMESTAMP(send_at) * 1000 send_ms, UNIX_TIMESTAMP(expires_at) * 1000
      expires_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, replaced FROM sms_outbox FORCE INDEX
      (sms_outbox_campaign) WHERE campaign = :name) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC LIMIT 50;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, UNIX_TIMESTAMP(send_at) * 1000 send_ms, UNIX_TIMESTAMP(expires_at) * 1000
      expires_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, replaced FROM sms_outbox FORCE INDEX
      (sms_outbox_campaign) WHERE campaign = :name) r
WHERE status = :status
[[AND place = CAST(:place AS SIGNED)]]
ORDER BY place DESC LIMIT :limit;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, UNIX_TIMESTAMP(send_at) * 1000 send_ms, UNIX_TIMESTAMP(expires_at) * 1000
      expires_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, replaced FROM sms_outbox FORCE INDEX
      (sms_outbox_campaign) WHERE campaign = :name) r
WHERE status = 'queued' LIMIT :limit;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, UNIX_TIMESTAMP(send_at) * 1000 send_ms, UNIX_TIMESTAMP(expires_at) * 1000
      expires_ms, UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, replaced FROM sms_outbox FORCE INDEX
      (sms_outbox_campaign) WHERE campaign = :name) r;

-- campaign_of_held
SELECT id, campaign
FROM sms_outbox
WHERE status IN ('sending', 'unknown')
AND status = 'sending'
AND node = :node
AND COALESCE(campaign, ' ') <> ' ';

-- state
SELECT CASE status WHEN 'resend' THEN 'queued' ELSE status END, modem, parts, error_code, error_text
FROM sms_outbox
WHERE id = :key;

-- count_unknown
SELECT count(*)
FROM (SELECT 1 one FROM sms_outbox WHERE status IN ('sending', 'unknown') AND status = 'unknown'
      LIMIT 1000000) counted;

-- view_key
o.id;

-- view_from
sms_outbox o
WHERE 1 = 1;

-- view_select
SELECT o.id, recipient, body, CASE status WHEN 'resend' THEN 'queued' ELSE status END status,
    priority, route, want_report, flash, client_ref, UNIX_TIMESTAMP(created_at) * 1000 created_ms,
    UNIX_TIMESTAMP(send_at) * 1000 send_ms, UNIX_TIMESTAMP(expires_at) * 1000 expires_ms,
    UNIX_TIMESTAMP(sent_at) * 1000 sent_ms, UNIX_TIMESTAMP(delivered_at) * 1000 delivered_ms, node,
    modem, parts, attempts, error_code, error_text, campaign, created_by, replaced, sender
FROM sms_outbox o
WHERE 1 = 1;

-- keys_held
SELECT id
FROM sms_outbox
WHERE status IN ('sending', 'unknown')
AND status = :status
[[AND id + 0 < CAST(:after AS SIGNED)]]
ORDER BY id + 0 DESC LIMIT :limit;

-- keys_queued
SELECT id
FROM sms_outbox FORCE INDEX (sms_outbox_queued)
WHERE status = 'queued'
[[AND id + 0 < CAST(:after AS SIGNED)]]
ORDER BY id + 0 DESC LIMIT :limit;

-- keys_by_ref
SELECT client_ref, id
FROM sms_outbox
WHERE client_ref IN (:list);

-- due_queued
SELECT COALESCE(UNIX_TIMESTAMP(requeued_at) * 1000, CASE WHEN UNIX_TIMESTAMP(send_at) * 1000 >
      UNIX_TIMESTAMP(created_at) * 1000 THEN UNIX_TIMESTAMP(send_at) * 1000 ELSE
      UNIX_TIMESTAMP(created_at) * 1000 END) due_ms
FROM sms_outbox FORCE INDEX (sms_outbox_queued)
WHERE status = 'queued'
AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE outbox = 'sms_outbox'
        AND state <> 'running'));

-- due_sending
SELECT COALESCE(UNIX_TIMESTAMP(requeued_at) * 1000, CASE WHEN UNIX_TIMESTAMP(send_at) * 1000 >
      UNIX_TIMESTAMP(created_at) * 1000 THEN UNIX_TIMESTAMP(send_at) * 1000 ELSE
      UNIX_TIMESTAMP(created_at) * 1000 END) due_ms
FROM sms_outbox
WHERE status IN ('sending', 'unknown')
AND status = 'sending'
AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE outbox = 'sms_outbox'
        AND state <> 'running'));

-- cancel
UPDATE sms_outbox
SET status = 'cancelled'
WHERE id IN (:list)
AND COALESCE(status, '') IN ('queued', 'sending', 'resend');

-- resend
UPDATE sms_outbox
SET status = 'resend', claim_token = COALESCE(kept_token, claim_token), expires_at = CASE WHEN
    expires_at > NOW(3) THEN expires_at END
WHERE id IN (:list)
AND (COALESCE(status, '') IN ('sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled')
      OR COALESCE(status, '') = 'unknown');

-- tries the rights SELECT, UPDATE on sms_outbox
UPDATE sms_outbox
SET status = status
WHERE 1 = 0;
