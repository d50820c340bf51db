-- Written by sql/expanded/renew, for [database native] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT priority
FROM sms_outbox
WHERE status = 'queued'
[[AND priority < :below]]
ORDER BY priority DESC FETCH FIRST 1 ROWS ONLY;

-- next_priority_in_tail
SELECT priority
FROM sms_outbox
WHERE COALESCE(status, '') = 'queued'
[[AND id >= :first_key]]
[[AND priority < :below]]
AND (send_at IS NULL OR send_at <= SYSTIMESTAMP)
ORDER BY priority DESC FETCH FIRST 1 ROWS ONLY;

-- next_due_priority
SELECT priority
FROM sms_outbox
WHERE status = 'queued'
[[AND priority < :below]]
AND (send_at IS NULL OR send_at <= SYSTIMESTAMP)
ORDER BY priority DESC FETCH FIRST 1 ROWS ONLY;

-- last_key
SELECT id
FROM sms_outbox
ORDER BY id DESC FETCH FIRST 1 ROWS ONLY;

-- newest
SELECT id, priority, CASE WHEN status = 'queued'
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND (send_at IS NULL OR send_at <= SYSTIMESTAMP) THEN 1 ELSE 0 END row_due
FROM sms_outbox
WHERE 1 = 1
[[AND id > :after_key]]
[[AND id < :before_key]]
ORDER BY id DESC FETCH FIRST :limit ROWS ONLY;

-- glance
SELECT id, priority, CASE WHEN status = 'queued'
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND (send_at IS NULL OR send_at <= SYSTIMESTAMP) THEN 1 ELSE 0 END row_due
FROM sms_outbox
WHERE id IN (:list);

-- priorities_fallen_due
SELECT DISTINCT priority
FROM sms_outbox
WHERE status = 'queued'
AND send_at <= SYSTIMESTAMP
AND (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) > (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS
            DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) - CAST(:within AS NUMBER(19));

-- unscheduled
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, (ROUND((CAST(SYS_EXTRACT_UTC(send_at) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(send_at), 'FF3'))) row_schedule,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) send_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) created_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, CASE WHEN (send_at IS NOT
      NULL AND (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) OR (expires_at IS NOT NULL AND
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    substr(created_by, 1, 80) row_created_by
FROM sms_outbox
WHERE status = 'queued'
AND priority = :priority
[[AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE state IN ('paused',
          :skipped)) OR id = 31 * CAST((id / 31) AS NUMBER(19)) OR expires_at <= SYSTIMESTAMP)]]
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND send_at IS NULL
[[AND id > :after_key]]
ORDER BY id FETCH FIRST :limit ROWS ONLY;

-- scheduled_same_time
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, (ROUND((CAST(SYS_EXTRACT_UTC(send_at) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(send_at), 'FF3'))) row_schedule,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) send_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) created_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, CASE WHEN (send_at IS NOT
      NULL AND (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) OR (expires_at IS NOT NULL AND
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    substr(created_by, 1, 80) row_created_by
FROM sms_outbox
WHERE status = 'queued'
AND priority = :priority
[[AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE state IN ('paused',
          :skipped)) OR id = 31 * CAST((id / 31) AS NUMBER(19)) OR expires_at <= SYSTIMESTAMP)]]
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND send_at = CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '0.001' SECOND *
      CAST(:after_time AS NUMBER) AS TIMESTAMP(3) WITH LOCAL TIME ZONE)
AND id > :after_key
ORDER BY id FETCH FIRST :limit ROWS ONLY;

-- scheduled_later
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, (ROUND((CAST(SYS_EXTRACT_UTC(send_at) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(send_at), 'FF3'))) row_schedule,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) send_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) created_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, CASE WHEN (send_at IS NOT
      NULL AND (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) OR (expires_at IS NOT NULL AND
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    substr(created_by, 1, 80) row_created_by
FROM sms_outbox
WHERE status = 'queued'
AND priority = :priority
[[AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE state IN ('paused',
          :skipped)) OR id = 31 * CAST((id / 31) AS NUMBER(19)) OR expires_at <= SYSTIMESTAMP)]]
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND send_at <= SYSTIMESTAMP
[[AND send_at > CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '0.001' SECOND *
      CAST(:after_time AS NUMBER) AS TIMESTAMP(3) WITH LOCAL TIME ZONE)]]
ORDER BY send_at, id FETCH FIRST :limit ROWS ONLY;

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
        NULL OR send_at <= SYSTIMESTAMP) FOR UPDATE SKIP LOCKED)
RETURNING id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, (ROUND((CAST(SYS_EXTRACT_UTC(send_at) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(send_at), 'FF3'))) row_schedule,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) send_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) created_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, CASE WHEN (send_at IS NOT
      NULL AND (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) OR (expires_at IS NOT NULL AND
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    substr(created_by, 1, 80) row_created_by, CASE WHEN LENGTH(body) <= :body_limit THEN body END,
    LENGTH(body), want_report, flash, substr(sender, 1, 32) row_sender, substr(coding, 1, 16)
    row_coding, message_class, destination_port, source_port;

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
AND (send_at IS NULL OR send_at <= SYSTIMESTAMP) FOR UPDATE SKIP LOCKED;

-- claim
UPDATE sms_outbox
SET status = 'sending', node = :node, claim_token = :token, modem = NULL, parts = NULL, attempts =
    0, sent_at = NULL, delivered_at = NULL, error_code = NULL, error_text = NULL, kept_seen =
    'sending', kept_node = :node, kept_token = :token, kept_version = COALESCE(kept_version, 0) + 1
WHERE id IN (:list);

-- fetch
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, (ROUND((CAST(SYS_EXTRACT_UTC(send_at) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(send_at), 'FF3'))) row_schedule,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) send_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) created_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, CASE WHEN (send_at IS NOT
      NULL AND (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) OR (expires_at IS NOT NULL AND
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    substr(created_by, 1, 80) row_created_by, CASE WHEN LENGTH(body) <= :body_limit THEN body END,
    LENGTH(body), want_report, flash, substr(sender, 1, 32) row_sender, substr(coding, 1, 16)
    row_coding, message_class, destination_port, source_port
FROM sms_outbox
WHERE id IN (:list)
AND COALESCE(status, '') = 'sending'
AND COALESCE(node, TO_NCHAR('')) = :node
AND (COALESCE(kept_version, 0) = 0 OR (status = kept_seen AND claim_token = kept_token));

-- held
SELECT id, claim_token, status
FROM sms_outbox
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
SELECT CASE WHEN EXISTS (SELECT id, claim_token, status FROM sms_outbox WHERE status IN ('sending',
        'unknown') AND node = :node AND (status = 'sending' OR error_code = 'node_lost') AND
      (COALESCE(kept_version, 0) = 0 OR (status = kept_seen AND claim_token = kept_token))) OR
    EXISTS (SELECT 1 FROM sms_outbox WHERE kept_differs = 1) OR EXISTS (SELECT 1 FROM sms_blocklist
      WHERE unkeyed = 1) THEN 1 ELSE 0 END has_rows, CASE WHEN EXISTS (SELECT 1 FROM sms_campaigns
      WHERE outbox = 'sms_outbox') THEN 1 ELSE 0 END has_campaigns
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
    THEN '' ELSE status END row_status, node, modem, parts, attempts,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(delivered_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(delivered_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) delivered_ms, error_code, error_text,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, CASE WHEN id <= (SELECT
      max(last_id) FROM sms_schema) THEN 1 ELSE 0 END is_old, kept_version, kept_seen, kept_node,
    kept_token, kept_result
FROM sms_outbox
WHERE id IN (:list) FOR UPDATE SKIP LOCKED;

-- kept_read
SELECT id, claim_token, CASE status WHEN 'queued' THEN 'queued' WHEN 'resend' THEN 'resend' WHEN ''
    THEN '' ELSE status END row_status, node, modem, parts, attempts,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(delivered_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(delivered_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) delivered_ms, error_code, error_text,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, CASE WHEN id <= (SELECT
      max(last_id) FROM sms_schema) THEN 1 ELSE 0 END is_old, kept_version, kept_seen, kept_node,
    kept_token, kept_result
FROM sms_outbox
WHERE id IN (:list);

-- kept_changed
SELECT id, claim_token, CASE status WHEN 'queued' THEN 'queued' WHEN 'resend' THEN 'resend' WHEN ''
    THEN '' ELSE status END row_status, node, modem, parts, attempts,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(delivered_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(delivered_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) delivered_ms, error_code, error_text,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, CASE WHEN id <= (SELECT
      max(last_id) FROM sms_schema) THEN 1 ELSE 0 END is_old, kept_version, kept_seen, kept_node,
    kept_token, kept_result
FROM sms_outbox
WHERE kept_differs = 1
[[AND id > :after_key]]
ORDER BY id FETCH FIRST :limit ROWS ONLY;

-- kept_whole
SELECT id, claim_token, substr(recipient, 1, 255) row_recipient, substr(route, 1, 255) row_route,
    priority, (ROUND((CAST(SYS_EXTRACT_UTC(send_at) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(send_at), 'FF3'))) row_schedule,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) send_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) created_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, CASE WHEN (send_at IS NOT
      NULL AND (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) OR (expires_at IS NOT NULL AND
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    substr(created_by, 1, 80) row_created_by, CASE WHEN LENGTH(body) <= :body_limit THEN body END,
    LENGTH(body), want_report, flash, substr(sender, 1, 32) row_sender, substr(coding, 1, 16)
    row_coding, message_class, destination_port, source_port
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
    = :attempts, requeued_at = CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '0.001' SECOND
      * CAST(:requeued_at AS NUMBER) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), sent_at = CAST(TIMESTAMP
      '1970-01-01 00:00:00 +00:00' + INTERVAL '0.001' SECOND * CAST(:sent_at AS NUMBER) AS
      TIMESTAMP(3) WITH LOCAL TIME ZONE), delivered_at = CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00'
      + INTERVAL '0.001' SECOND * CAST(:delivered_at AS NUMBER) AS TIMESTAMP(3) WITH LOCAL TIME
      ZONE), error_code = :error_code, error_text = :error_text, kept_seen = status
WHERE id = :key;

-- kept_write_all
UPDATE sms_outbox
SET node = :node, claim_token = :token, kept_node = :node, kept_token = :token, kept_result =
    :result, kept_version = COALESCE(kept_version, 0) + 1, modem = :modem, parts = :parts, attempts
    = :attempts, requeued_at = CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL '0.001' SECOND
      * CAST(:requeued_at AS NUMBER) AS TIMESTAMP(3) WITH LOCAL TIME ZONE), sent_at = CAST(TIMESTAMP
      '1970-01-01 00:00:00 +00:00' + INTERVAL '0.001' SECOND * CAST(:sent_at AS NUMBER) AS
      TIMESTAMP(3) WITH LOCAL TIME ZONE), delivered_at = CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00'
      + INTERVAL '0.001' SECOND * CAST(:delivered_at AS NUMBER) AS TIMESTAMP(3) WITH LOCAL TIME
      ZONE), error_code = :error_code, error_text = :error_text, status = :status, kept_seen = :seen
WHERE id = :key;

-- aged
SELECT id, CASE WHEN COALESCE(status, '') IN ('sent', 'delivered', 'undelivered', 'failed',
      'expired', 'cancelled') THEN 1 ELSE 0 END finished,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) created_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) send_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) requeued_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(SYSTIMESTAMP) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'FF3'))) now_ms, LENGTH(body) body_length
FROM sms_outbox [[WHERE id > :after_key]]
ORDER BY id FETCH FIRST :limit ROWS ONLY;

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
DECLARE made VARCHAR2(100); BEGIN INSERT INTO sms_outbox (recipient, body, route, client_ref,
      priority, want_report, flash, send_at, expires_at, campaign, created_by, sender, coding,
      message_class, destination_port, source_port, dlr_mask, dlr_url)
VALUES (:recipient, :body, :route, :client_ref, :priority, :want_report, :flash, CAST(TIMESTAMP
        '1970-01-01 00:00:00 +00:00' + INTERVAL '0.001' SECOND * CAST(:send_at AS NUMBER) AS
        TIMESTAMP(3) WITH LOCAL TIME ZONE), CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL
        '0.001' SECOND * CAST(:expires_at AS NUMBER) AS TIMESTAMP(3) WITH LOCAL TIME ZONE),
      :campaign, :created_by, :sender, :coding, :message_class, :destination_port, :source_port,
      :dlr_mask, :dlr_url)
RETURNING id INTO made; DBMS_APPLICATION_INFO.SET_CLIENT_INFO(made); END;;

-- queue_returning
DECLARE made VARCHAR2(100); BEGIN INSERT INTO sms_outbox (recipient, body, route, client_ref,
      priority, want_report, flash, send_at, expires_at, campaign, created_by, sender, coding,
      message_class, destination_port, source_port, dlr_mask, dlr_url)
VALUES (:recipient, :body, :route, :client_ref, :priority, :want_report, :flash, CAST(TIMESTAMP
        '1970-01-01 00:00:00 +00:00' + INTERVAL '0.001' SECOND * CAST(:send_at AS NUMBER) AS
        TIMESTAMP(3) WITH LOCAL TIME ZONE), CAST(TIMESTAMP '1970-01-01 00:00:00 +00:00' + INTERVAL
        '0.001' SECOND * CAST(:expires_at AS NUMBER) AS TIMESTAMP(3) WITH LOCAL TIME ZONE),
      :campaign, :created_by, :sender, :coding, :message_class, :destination_port, :source_port,
      :dlr_mask, :dlr_url)
RETURNING id;

-- mark_replaced
UPDATE sms_outbox
SET replaced = 1
WHERE id IN (:list);

-- campaign_next_name
SELECT campaign, place
FROM (SELECT campaign, id place FROM sms_outbox WHERE campaign IS NOT NULL) n
WHERE 1 = 1
[[AND campaign >= :prefix]]
[[AND campaign > :after]]
ORDER BY campaign FETCH FIRST 1 ROWS ONLY;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
      send_ms, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at
                AS TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms, replaced FROM sms_outbox WHERE
      campaign = :name) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
      send_ms, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at
                AS TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms, replaced FROM sms_outbox WHERE
      campaign = :name) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
      send_ms, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at
                AS TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms, replaced FROM sms_outbox WHERE
      campaign = :name) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC FETCH FIRST 50 ROWS ONLY;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
      send_ms, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at
                AS TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms, replaced FROM sms_outbox WHERE
      campaign = :name) r
WHERE status = :status
[[AND place = CAST(:place AS NUMBER(19))]]
ORDER BY place DESC FETCH FIRST :limit ROWS ONLY;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
      send_ms, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at
                AS TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms, replaced FROM sms_outbox WHERE
      campaign = :name) r
WHERE status = 'queued'
AND ROWNUM <= :limit;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT id row_key, id place, status, substr(recipient, 1, 255) recipient, error_code,
      error_text, parts, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS
              DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
      send_ms, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at
                AS TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms, replaced FROM sms_outbox WHERE
      campaign = :name) r;

-- campaign_of_held
SELECT id, campaign
FROM sms_outbox
WHERE status IN ('sending', 'unknown')
AND status = 'sending'
AND node = :node
AND COALESCE(campaign, TO_NCHAR(' ')) <> TO_NCHAR(' ');

-- state
SELECT CASE status WHEN 'resend' THEN 'queued' ELSE status END, modem, parts, error_code, error_text
FROM sms_outbox
WHERE id = :key;

-- count_unknown
SELECT count(*)
FROM (SELECT 1 one FROM sms_outbox WHERE status IN ('sending', 'unknown') AND status = 'unknown' AND
      ROWNUM <= 1000000) counted;

-- view_key
o.id;

-- view_from
sms_outbox o
WHERE 1 = 1;

-- view_select
SELECT o.id, recipient, body, CASE status WHEN 'resend' THEN 'queued' ELSE status END status,
    priority, route, want_report, flash, client_ref, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS
                TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
      TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
    created_ms, (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
          DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) send_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(expires_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(expires_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) expires_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(sent_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(sent_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) sent_ms,
    (ROUND((CAST(SYS_EXTRACT_UTC(CAST(delivered_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
          '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(delivered_at AS
              TIMESTAMP WITH TIME ZONE)), 'FF3'))) delivered_ms, node, modem, parts, attempts,
    error_code, error_text, campaign, created_by, replaced, sender
FROM sms_outbox o
WHERE 1 = 1;

-- keys_held
SELECT id
FROM sms_outbox
WHERE status IN ('sending', 'unknown')
AND status = :status
[[AND id + 0 < CAST(:after AS NUMBER(19))]]
ORDER BY id + 0 DESC FETCH FIRST :limit ROWS ONLY;

-- keys_queued
SELECT id
FROM sms_outbox
WHERE status = 'queued'
[[AND id + 0 < CAST(:after AS NUMBER(19))]]
ORDER BY id + 0 DESC FETCH FIRST :limit ROWS ONLY;

-- keys_by_ref
SELECT client_ref, id
FROM sms_outbox
WHERE client_ref IN (:list);

-- due_queued
SELECT COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE)
            - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)), 'FF3'))),
      CASE WHEN (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) > (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at
                  AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
      THEN (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) ELSE
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) END) due_ms
FROM sms_outbox
WHERE status = 'queued'
AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE outbox = 'sms_outbox'
        AND state <> 'running'));

-- due_sending
SELECT COALESCE((ROUND((CAST(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)) AS DATE)
            - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(requeued_at AS TIMESTAMP WITH TIME ZONE)), 'FF3'))),
      CASE WHEN (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) -
            DATE '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) > (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at
                  AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE '1970-01-01') * 86400) * 1000 +
        TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)), 'FF3')))
      THEN (ROUND((CAST(SYS_EXTRACT_UTC(CAST(send_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(send_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) ELSE
      (ROUND((CAST(SYS_EXTRACT_UTC(CAST(created_at AS TIMESTAMP WITH TIME ZONE)) AS DATE) - DATE
            '1970-01-01') * 86400) * 1000 + TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(CAST(created_at AS
                TIMESTAMP WITH TIME ZONE)), 'FF3'))) END) due_ms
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
    expires_at > SYSTIMESTAMP THEN expires_at END
WHERE id IN (:list)
AND (COALESCE(status, '') IN ('sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled')
      OR COALESCE(status, '') = 'unknown');

-- tries the rights SELECT, UPDATE on sms_outbox
UPDATE sms_outbox
SET status = status
WHERE 1 = 0;
