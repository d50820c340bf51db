-- Written by sql/expanded/renew, for [database native] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT priority
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE status = 'queued'
[[AND priority < :below]]
ORDER BY priority DESC OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY;

-- next_priority_in_tail
SELECT priority
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE COALESCE(status, '') = 'queued'
[[AND id >= :first_key]]
[[AND priority < :below]]
AND (send_at IS NULL OR send_at <= SYSDATETIMEOFFSET())
ORDER BY priority DESC OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY;

-- next_due_priority
SELECT priority
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE status = 'queued'
[[AND priority < :below]]
AND (send_at IS NULL OR send_at <= SYSDATETIMEOFFSET())
ORDER BY priority DESC OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY;

-- last_key
SELECT id
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
ORDER BY id DESC OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY;

-- newest
SELECT id, priority, CASE WHEN status = 'queued'
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND (send_at IS NULL OR send_at <= SYSDATETIMEOFFSET()) THEN 1 ELSE 0 END row_due
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE 1 = 1
[[AND id > :after_key]]
[[AND id < :before_key]]
ORDER BY id DESC OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- glance
SELECT id, priority, CASE WHEN status = 'queued'
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND (send_at IS NULL OR send_at <= SYSDATETIMEOFFSET()) THEN 1 ELSE 0 END row_due
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE id IN (:list);

-- priorities_fallen_due
SELECT DISTINCT priority
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE status = 'queued'
AND send_at <= SYSDATETIMEOFFSET()
AND DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) > DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
        AS datetimeoffset(3)), SYSDATETIMEOFFSET()) - CAST(:within AS bigint);

-- unscheduled
SELECT id, claim_token, SUBSTRING(recipient, 1, 255) row_recipient, SUBSTRING(route, 1, 255)
    row_route, priority, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
        datetimeoffset(3)), send_at) row_schedule, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) created_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms, CASE
    WHEN (send_at IS NOT NULL AND DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) IS NULL) OR (expires_at IS NOT NULL AND
      DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    SUBSTRING(created_by, 1, 80) row_created_by
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE status = 'queued'
AND priority = :priority
[[AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE state IN ('paused',
          :skipped)) OR id = 31 * CAST((id / 31) AS bigint) OR expires_at <= SYSDATETIMEOFFSET())]]
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND send_at IS NULL
[[AND id > :after_key]]
ORDER BY id OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- scheduled_same_time
SELECT id, claim_token, SUBSTRING(recipient, 1, 255) row_recipient, SUBSTRING(route, 1, 255)
    row_route, priority, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
        datetimeoffset(3)), send_at) row_schedule, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) created_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms, CASE
    WHEN (send_at IS NOT NULL AND DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) IS NULL) OR (expires_at IS NOT NULL AND
      DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    SUBSTRING(created_by, 1, 80) row_created_by
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE status = 'queued'
AND priority = :priority
[[AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE state IN ('paused',
          :skipped)) OR id = 31 * CAST((id / 31) AS bigint) OR expires_at <= SYSDATETIMEOFFSET())]]
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND send_at = (SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day, CAST(ms /
            86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT
        CAST(:after_time AS bigint) AS ms) moment)
AND id > :after_key
ORDER BY id OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- scheduled_later
SELECT id, claim_token, SUBSTRING(recipient, 1, 255) row_recipient, SUBSTRING(route, 1, 255)
    row_route, priority, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
        datetimeoffset(3)), send_at) row_schedule, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) created_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms, CASE
    WHEN (send_at IS NOT NULL AND DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) IS NULL) OR (expires_at IS NOT NULL AND
      DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    SUBSTRING(created_by, 1, 80) row_created_by
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE status = 'queued'
AND priority = :priority
[[AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE state IN ('paused',
          :skipped)) OR id = 31 * CAST((id / 31) AS bigint) OR expires_at <= SYSDATETIMEOFFSET())]]
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND send_at <= SYSDATETIMEOFFSET()
[[AND send_at > (SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day, CAST(ms /
            86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT
        CAST(:after_time AS bigint) AS ms) moment)]]
ORDER BY send_at, id OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- claim_returning
UPDATE sms_outbox
SET status = 'sending', node = :node, claim_token = :token, modem = NULL, parts = NULL, attempts =
    0, sent_at = NULL, delivered_at = NULL, error_code = NULL, error_text = NULL, kept_seen =
    'sending', kept_node = :node, kept_token = :token, kept_version = COALESCE(kept_version, 0) + 1
WHERE id IN (SELECT id FROM sms_outbox WITH (UPDLOCK, READPAST, ROWLOCK) WHERE id IN (:list) AND
      COALESCE(status, '') = 'queued' AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''),
          'queued') OR COALESCE(NULLIF(claim_token, ''), '-') <> COALESCE(NULLIF(kept_token, ''),
          '-') OR (kept_seen = 'queued' AND requeued_at IS NULL)) AND (kept_version > 0 OR status
        NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled')) THEN 1 ELSE 0
      END <> 1 AND (send_at IS NULL OR send_at <= SYSDATETIMEOFFSET()))
RETURNING id, claim_token, SUBSTRING(recipient, 1, 255) row_recipient, SUBSTRING(route, 1, 255)
    row_route, priority, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
        datetimeoffset(3)), send_at) row_schedule, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) created_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms, CASE
    WHEN (send_at IS NOT NULL AND DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) IS NULL) OR (expires_at IS NOT NULL AND
      DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    SUBSTRING(created_by, 1, 80) row_created_by, CASE WHEN (DATALENGTH(CAST(body AS nvarchar(max)))
      / 2) <= :body_limit THEN body END, (DATALENGTH(CAST(body AS nvarchar(max))) / 2), want_report,
    flash, SUBSTRING(sender, 1, 32) row_sender, SUBSTRING(coding, 1, 16) row_coding, message_class,
    destination_port, source_port;

-- lock_claimable
SELECT id
FROM sms_outbox WITH (UPDLOCK, READPAST, ROWLOCK)
WHERE id IN (:list)
AND COALESCE(status, '') = 'queued'
AND CASE WHEN (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token,
          ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND
        requeued_at IS NULL))
AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered', 'failed', 'expired',
        'cancelled')) THEN 1 ELSE 0 END <> 1
AND (send_at IS NULL OR send_at <= SYSDATETIMEOFFSET());

-- claim
UPDATE sms_outbox
SET status = 'sending', node = :node, claim_token = :token, modem = NULL, parts = NULL, attempts =
    0, sent_at = NULL, delivered_at = NULL, error_code = NULL, error_text = NULL, kept_seen =
    'sending', kept_node = :node, kept_token = :token, kept_version = COALESCE(kept_version, 0) + 1
WHERE id IN (:list);

-- fetch
SELECT id, claim_token, SUBSTRING(recipient, 1, 255) row_recipient, SUBSTRING(route, 1, 255)
    row_route, priority, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
        datetimeoffset(3)), send_at) row_schedule, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) created_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms, CASE
    WHEN (send_at IS NOT NULL AND DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) IS NULL) OR (expires_at IS NOT NULL AND
      DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    SUBSTRING(created_by, 1, 80) row_created_by, CASE WHEN (DATALENGTH(CAST(body AS nvarchar(max)))
      / 2) <= :body_limit THEN body END, (DATALENGTH(CAST(body AS nvarchar(max))) / 2), want_report,
    flash, SUBSTRING(sender, 1, 32) row_sender, SUBSTRING(coding, 1, 16) row_coding, message_class,
    destination_port, source_port
FROM sms_outbox
WHERE id IN (:list)
AND COALESCE(status, '') = 'sending'
AND COALESCE(node, CAST('' AS nvarchar(255)) COLLATE DATABASE_DEFAULT) = :node
AND (COALESCE(kept_version, 0) = 0 OR (status = kept_seen AND claim_token = kept_token));

-- held
SELECT id, claim_token, status
FROM sms_outbox
WHERE status IN ('sending', 'unknown')
AND node = :node
AND (status = 'sending' OR error_code = 'node_lost')
AND (COALESCE(kept_version, 0) = 0 OR (status = kept_seen AND claim_token = kept_token));

-- held_elsewhere
SELECT id, SUBSTRING(recipient, 1, 255), priority, node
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
    EXISTS (SELECT 1 FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK) WHERE id IN (SELECT id FROM
        sms_outbox WITH (INDEX (sms_outbox_changed), READPAST, READCOMMITTEDLOCK) WHERE (status NOT
          IN ('queued', 'sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled') OR
          (status = 'queued' AND kept_seen IS NOT NULL) OR (status = 'queued' AND kept_seen IS NULL
            AND claim_token IS NOT NULL) OR (status = 'sent' AND kept_seen <> 'sent') OR (status =
            'delivered' AND kept_seen <> 'delivered') OR (status = 'undelivered' AND kept_seen <>
            'undelivered') OR (status = 'failed' AND kept_seen <> 'failed') OR (status = 'expired'
            AND kept_seen <> 'expired') OR (status = 'cancelled' AND kept_seen <> 'cancelled')) AND
        (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR COALESCE(NULLIF(claim_token, ''),
            '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR (kept_seen = 'queued' AND requeued_at
            IS NULL)) AND (kept_version > 0 OR status NOT IN ('sent', 'delivered', 'undelivered',
            'failed', 'expired', 'cancelled')))) OR EXISTS (SELECT 1 FROM sms_blocklist WHERE
      unkeyed = 1) THEN 1 ELSE 0 END has_rows, CASE WHEN EXISTS (SELECT 1 FROM sms_campaigns WHERE
      outbox = 'sms_outbox') THEN 1 ELSE 0 END has_campaigns
FROM sms_schema
WHERE version = 1;

-- lock_for_result
SELECT id, claim_token, status
FROM sms_outbox WITH (UPDLOCK, READPAST, ROWLOCK)
WHERE id IN (:list);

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
    THEN '' ELSE status END row_status, node, modem, parts, attempts, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) sent_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(delivered_at, 'BaseType') = 'datetimeoffset' THEN CAST(delivered_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(delivered_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) delivered_ms, error_code, error_text, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms, CASE
    WHEN id <= (SELECT max(last_id) FROM sms_schema) THEN 1 ELSE 0 END is_old, kept_version,
    kept_seen, kept_node, kept_token, kept_result
FROM sms_outbox WITH (UPDLOCK, READPAST, ROWLOCK)
WHERE id IN (:list);

-- kept_read
SELECT id, claim_token, CASE status WHEN 'queued' THEN 'queued' WHEN 'resend' THEN 'resend' WHEN ''
    THEN '' ELSE status END row_status, node, modem, parts, attempts, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) sent_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(delivered_at, 'BaseType') = 'datetimeoffset' THEN CAST(delivered_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(delivered_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) delivered_ms, error_code, error_text, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms, CASE
    WHEN id <= (SELECT max(last_id) FROM sms_schema) THEN 1 ELSE 0 END is_old, kept_version,
    kept_seen, kept_node, kept_token, kept_result
FROM sms_outbox
WHERE id IN (:list);

-- kept_changed
SELECT id, claim_token, CASE status WHEN 'queued' THEN 'queued' WHEN 'resend' THEN 'resend' WHEN ''
    THEN '' ELSE status END row_status, node, modem, parts, attempts, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) sent_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(delivered_at, 'BaseType') = 'datetimeoffset' THEN CAST(delivered_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(delivered_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) delivered_ms, error_code, error_text, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms, CASE
    WHEN id <= (SELECT max(last_id) FROM sms_schema) THEN 1 ELSE 0 END is_old, kept_version,
    kept_seen, kept_node, kept_token, kept_result
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE id IN (SELECT id FROM sms_outbox WITH (INDEX (sms_outbox_changed), READPAST,
        READCOMMITTEDLOCK) WHERE (status NOT IN ('queued', 'sent', 'delivered', 'undelivered',
          'failed', 'expired', 'cancelled') OR (status = 'queued' AND kept_seen IS NOT NULL) OR
        (status = 'queued' AND kept_seen IS NULL AND claim_token IS NOT NULL) OR (status = 'sent'
          AND kept_seen <> 'sent') OR (status = 'delivered' AND kept_seen <> 'delivered') OR (status
          = 'undelivered' AND kept_seen <> 'undelivered') OR (status = 'failed' AND kept_seen <>
          'failed') OR (status = 'expired' AND kept_seen <> 'expired') OR (status = 'cancelled' AND
          kept_seen <> 'cancelled')) AND (status <> COALESCE(NULLIF(kept_seen, ''), 'queued') OR
        COALESCE(NULLIF(claim_token, ''), '-') <> COALESCE(NULLIF(kept_token, ''), '-') OR
        (kept_seen = 'queued' AND requeued_at IS NULL)) AND (kept_version > 0 OR status NOT IN
        ('sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled')))
[[AND id > :after_key]]
ORDER BY id OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- kept_whole
SELECT id, claim_token, SUBSTRING(recipient, 1, 255) row_recipient, SUBSTRING(route, 1, 255)
    row_route, priority, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
        datetimeoffset(3)), send_at) row_schedule, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) created_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms, CASE
    WHEN (send_at IS NOT NULL AND DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) IS NULL) OR (expires_at IS NOT NULL AND
      DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) IS NULL) THEN 1 ELSE 0 END bad_time, campaign,
    SUBSTRING(created_by, 1, 80) row_created_by, CASE WHEN (DATALENGTH(CAST(body AS nvarchar(max)))
      / 2) <= :body_limit THEN body END, (DATALENGTH(CAST(body AS nvarchar(max))) / 2), want_report,
    flash, SUBSTRING(sender, 1, 32) row_sender, SUBSTRING(coding, 1, 16) row_coding, message_class,
    destination_port, source_port
FROM sms_outbox
WHERE id IN (:list);

-- kept_without_result
SELECT count(*)
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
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
    = :attempts, requeued_at = (SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day,
          CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM
      (SELECT CAST(:requeued_at AS bigint) AS ms) moment), sent_at = (SELECT DATEADD(millisecond,
        CAST(ms % 86400000 AS int), DATEADD(day, CAST(ms / 86400000 AS int),
          CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT CAST(:sent_at AS
          bigint) AS ms) moment), delivered_at = (SELECT DATEADD(millisecond, CAST(ms % 86400000 AS
          int), DATEADD(day, CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
            datetimeoffset(3)))) FROM (SELECT CAST(:delivered_at AS bigint) AS ms) moment),
    error_code = :error_code, error_text = :error_text, kept_seen = status
WHERE id = :key;

-- kept_write_all
UPDATE sms_outbox
SET node = :node, claim_token = :token, kept_node = :node, kept_token = :token, kept_result =
    :result, kept_version = COALESCE(kept_version, 0) + 1, modem = :modem, parts = :parts, attempts
    = :attempts, requeued_at = (SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day,
          CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM
      (SELECT CAST(:requeued_at AS bigint) AS ms) moment), sent_at = (SELECT DATEADD(millisecond,
        CAST(ms % 86400000 AS int), DATEADD(day, CAST(ms / 86400000 AS int),
          CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT CAST(:sent_at AS
          bigint) AS ms) moment), delivered_at = (SELECT DATEADD(millisecond, CAST(ms % 86400000 AS
          int), DATEADD(day, CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
            datetimeoffset(3)))) FROM (SELECT CAST(:delivered_at AS bigint) AS ms) moment),
    error_code = :error_code, error_text = :error_text, status = :status, kept_seen = :seen
WHERE id = :key;

-- aged
SELECT id, CASE WHEN COALESCE(status, '') IN ('sent', 'delivered', 'undelivered', 'failed',
      'expired', 'cancelled') THEN 1 ELSE 0 END finished, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) created_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN CAST(requeued_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) requeued_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) sent_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) now_ms,
    (DATALENGTH(CAST(body AS nvarchar(max))) / 2) body_length
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK) [[WHERE id > :after_key]]
ORDER BY id OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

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
DECLARE @made TABLE (row_key nvarchar(100)); INSERT INTO sms_outbox (recipient, body, route,
      client_ref, priority, want_report, flash, send_at, expires_at, campaign, created_by, sender,
      coding, message_class, destination_port, source_port, dlr_mask, dlr_url) OUTPUT inserted.id
    INTO @made
VALUES (:recipient, :body, :route, :client_ref, :priority, :want_report, :flash, (SELECT
        DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day, CAST(ms / 86400000 AS int),
            CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT CAST(:send_at AS
            bigint) AS ms) moment), (SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int),
          DATEADD(day, CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
              datetimeoffset(3)))) FROM (SELECT CAST(:expires_at AS bigint) AS ms) moment),
      :campaign, :created_by, :sender, :coding, :message_class, :destination_port, :source_port,
      :dlr_mask, :dlr_url) ;
SELECT row_key
FROM @made;

-- queue_returning
DECLARE @made TABLE (row_key nvarchar(100)); INSERT INTO sms_outbox (recipient, body, route,
      client_ref, priority, want_report, flash, send_at, expires_at, campaign, created_by, sender,
      coding, message_class, destination_port, source_port, dlr_mask, dlr_url) OUTPUT inserted.id
    INTO @made
VALUES (:recipient, :body, :route, :client_ref, :priority, :want_report, :flash, (SELECT
        DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day, CAST(ms / 86400000 AS int),
            CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT CAST(:send_at AS
            bigint) AS ms) moment), (SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int),
          DATEADD(day, CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
              datetimeoffset(3)))) FROM (SELECT CAST(:expires_at AS bigint) AS ms) moment),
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
ORDER BY campaign OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT id row_key, id place, status, SUBSTRING(recipient, 1, 255) recipient, error_code,
      error_text, parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) sent_ms, replaced FROM sms_outbox WHERE campaign = :name) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT id row_key, id place, status, SUBSTRING(recipient, 1, 255) recipient, error_code,
      error_text, parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) sent_ms, replaced FROM sms_outbox WHERE campaign = :name) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT id row_key, id place, status, SUBSTRING(recipient, 1, 255) recipient, error_code,
      error_text, parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) sent_ms, replaced FROM sms_outbox WHERE campaign = :name) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC OFFSET 0 ROWS FETCH NEXT 50 ROWS ONLY;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT id row_key, id place, status, SUBSTRING(recipient, 1, 255) recipient, error_code,
      error_text, parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) sent_ms, replaced FROM sms_outbox WHERE campaign = :name) r
WHERE status = :status
[[AND place = CAST(:place AS bigint)]]
ORDER BY place DESC OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT id row_key, id place, status, SUBSTRING(recipient, 1, 255) recipient, error_code,
      error_text, parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) sent_ms, replaced FROM sms_outbox WHERE campaign = :name) r
WHERE status = 'queued'
ORDER BY (SELECT NULL) OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT id row_key, id place, status, SUBSTRING(recipient, 1, 255) recipient, error_code,
      error_text, parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset'
        THEN CAST(send_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) sent_ms, replaced FROM sms_outbox WHERE campaign = :name) r;

-- campaign_of_held
SELECT id, campaign
FROM sms_outbox
WHERE status IN ('sending', 'unknown')
AND status = 'sending'
AND node = :node
AND COALESCE(campaign, CAST(' ' AS nvarchar(255)) COLLATE DATABASE_DEFAULT) <> CAST(' ' AS
      nvarchar(255)) COLLATE DATABASE_DEFAULT;

-- state
SELECT CASE status WHEN 'resend' THEN 'queued' ELSE status END, modem, parts, error_code, error_text
FROM sms_outbox
WHERE id = :key;

-- count_unknown
SELECT count(*)
FROM (SELECT 1 one FROM sms_outbox WHERE status IN ('sending', 'unknown') AND status = 'unknown'
      ORDER BY (SELECT NULL) OFFSET 0 ROWS FETCH NEXT 1000000 ROWS ONLY) counted;

-- view_key
o.id;

-- view_from
sms_outbox o
WHERE 1 = 1;

-- view_select
SELECT o.id, recipient, body, CASE status WHEN 'resend' THEN 'queued' ELSE status END status,
    priority, route, want_report, flash, client_ref, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) created_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(expires_at, 'BaseType') = 'datetimeoffset' THEN CAST(expires_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(expires_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) expires_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(sent_at, 'BaseType') = 'datetimeoffset' THEN CAST(sent_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(sent_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) sent_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY(delivered_at, 'BaseType') = 'datetimeoffset' THEN CAST(delivered_at AS
        datetimeoffset) ELSE TODATETIMEOFFSET(CAST(delivered_at AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) delivered_ms, node, modem, parts, attempts, error_code,
    error_text, campaign, created_by, replaced, sender
FROM sms_outbox o
WHERE 1 = 1;

-- keys_held
SELECT id
FROM sms_outbox
WHERE status IN ('sending', 'unknown')
AND status = :status
[[AND id + 0 < CAST(:after AS bigint)]]
ORDER BY id + 0 DESC OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- keys_queued
SELECT id
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE status = 'queued'
[[AND id + 0 < CAST(:after AS bigint)]]
ORDER BY id + 0 DESC OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- keys_by_ref
SELECT client_ref, id
FROM sms_outbox
WHERE client_ref IN (:list);

-- due_queued
SELECT COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)),
        CASE WHEN SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN
        CAST(requeued_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), CASE WHEN DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) > DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
          AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(created_at, 'BaseType') =
        'datetimeoffset' THEN CAST(created_at AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset, SYSDATETIMEOFFSET()))
        END) THEN DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)),
        CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) ELSE DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) END) due_ms
FROM sms_outbox WITH (READPAST, READCOMMITTEDLOCK)
WHERE status = 'queued'
AND (campaign IS NULL OR campaign NOT IN (SELECT name FROM sms_campaigns WHERE outbox = 'sms_outbox'
        AND state <> 'running'));

-- due_sending
SELECT COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)),
        CASE WHEN SQL_VARIANT_PROPERTY(requeued_at, 'BaseType') = 'datetimeoffset' THEN
        CAST(requeued_at AS datetimeoffset) ELSE TODATETIMEOFFSET(CAST(requeued_at AS datetime2),
          DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), CASE WHEN DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) > DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
          AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY(created_at, 'BaseType') =
        'datetimeoffset' THEN CAST(created_at AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset, SYSDATETIMEOFFSET()))
        END) THEN DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)),
        CASE WHEN SQL_VARIANT_PROPERTY(send_at, 'BaseType') = 'datetimeoffset' THEN CAST(send_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(send_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) ELSE DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY(created_at, 'BaseType') = 'datetimeoffset' THEN CAST(created_at AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST(created_at AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) END) due_ms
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
    expires_at > SYSDATETIMEOFFSET() THEN expires_at END
WHERE id IN (:list)
AND (COALESCE(status, '') IN ('sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled')
      OR COALESCE(status, '') = 'unknown');

-- tries the rights SELECT, UPDATE on sms_outbox
UPDATE sms_outbox
SET status = status
WHERE 1 = 0;
