-- Written by sql/expanded/renew, for [database custom-most] in ../layouts.conf.
-- :name is a bound value. A part in [[ ]] is left out if a value in it is NULL.

-- next_priority
SELECT COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0)
FROM "app"."Outgoing Texts" WITH (READPAST, READCOMMITTEDLOCK)
WHERE ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND ("app"."Outgoing Texts"."not_before" IS NULL OR CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END <= SYSDATETIMEOFFSET() OR (CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END = CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END AND CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END <= CAST(SYSDATETIMEOFFSET() AS datetimeoffset(0))))
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
[[AND "app"."Outgoing Texts"."id" >= :first_key]]
[[AND "app"."Outgoing Texts"."id" <= :last_key]]
[[AND COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) < :below]]
ORDER BY COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) DESC OFFSET 0 ROWS FETCH NEXT 1
    ROWS ONLY;

-- next_priority_in_tail
SELECT COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0)
FROM "app"."Outgoing Texts" WITH (READPAST, READCOMMITTEDLOCK)
WHERE ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND ("app"."Outgoing Texts"."not_before" IS NULL OR CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END <= SYSDATETIMEOFFSET() OR (CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END = CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END AND CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END <= CAST(SYSDATETIMEOFFSET() AS datetimeoffset(0))))
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
[[AND "app"."Outgoing Texts"."id" >= :first_key]]
[[AND "app"."Outgoing Texts"."id" <= :last_key]]
[[AND COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) < :below]]
ORDER BY COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) DESC OFFSET 0 ROWS FETCH NEXT 1
    ROWS ONLY;

-- next_due_priority
SELECT COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0)
FROM "app"."Outgoing Texts" WITH (READPAST, READCOMMITTEDLOCK)
WHERE ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND ("app"."Outgoing Texts"."not_before" IS NULL OR CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END <= SYSDATETIMEOFFSET() OR (CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END = CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END AND CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END <= CAST(SYSDATETIMEOFFSET() AS datetimeoffset(0))))
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
[[AND "app"."Outgoing Texts"."id" >= :first_key]]
[[AND "app"."Outgoing Texts"."id" <= :last_key]]
[[AND COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) < :below]]
ORDER BY COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) DESC OFFSET 0 ROWS FETCH NEXT 1
    ROWS ONLY;

-- newest
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max)) row_key,
    COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) row_priority, CASE WHEN
    ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND ("app"."Outgoing Texts"."not_before" IS NULL OR CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END <= SYSDATETIMEOFFSET() OR (CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END = CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END AND CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END <= CAST(SYSDATETIMEOFFSET() AS datetimeoffset(0))))
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80 THEN 1 ELSE 0 END row_due
FROM "app"."Outgoing Texts" WITH (READPAST, READCOMMITTEDLOCK)
WHERE (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
        Latin1_General_100_BIN2) / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
      COLLATE Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
[[AND "app"."Outgoing Texts"."id" > :after_key]]
[[AND "app"."Outgoing Texts"."id" < :before_key]]
ORDER BY "app"."Outgoing Texts"."id" DESC OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- glance
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max)) row_key,
    COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) row_priority, CASE WHEN
    ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND ("app"."Outgoing Texts"."not_before" IS NULL OR CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END <= SYSDATETIMEOFFSET() OR (CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END = CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END AND CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END <= CAST(SYSDATETIMEOFFSET() AS datetimeoffset(0))))
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80 THEN 1 ELSE 0 END row_due
FROM "app"."Outgoing Texts" WITH (READPAST, READCOMMITTEDLOCK)
WHERE (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
        Latin1_General_100_BIN2) / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
      COLLATE Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
AND "app"."Outgoing Texts"."id" IN (:list);

-- unscheduled
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max)) row_key, (SELECT c.token FROM
      smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
      COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts') row_token,
    SUBSTRING(CAST("app"."Outgoing Texts"."to" AS nvarchar(max)), 1, 255) row_recipient,
    LTRIM(RTRIM(CAST("app"."Outgoing Texts"."via" AS nvarchar(max)))) row_route,
    COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) row_priority, NULL row_schedule,
    DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) row_send, NULLIF(DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END), 0) row_created, (SELECT c.requeued_ms FROM smsbridge_claims
      c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts') row_requeued,
    NULLIF(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE
        WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END), 0) row_expires, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) row_now, 0
    row_bad_time, (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key =
      CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST("app"."Outgoing Texts"."to" AS
        nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND l.created_ms + 60000 >=
      COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)),
          CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0)) row_campaign, (SELECT l.created_by FROM
      smsbridge_labels l WHERE l.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
      COLLATE Latin1_General_100_BIN2 AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
      CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
            AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
            'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS
            datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), 0)) row_created_by
FROM "app"."Outgoing Texts" WITH (READPAST, READCOMMITTEDLOCK)
WHERE ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND ("app"."Outgoing Texts"."not_before" IS NULL OR CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END <= SYSDATETIMEOFFSET() OR (CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END = CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END AND CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END <= CAST(SYSDATETIMEOFFSET() AS datetimeoffset(0))))
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
[[AND "app"."Outgoing Texts"."id" >= :first_key]]
[[AND "app"."Outgoing Texts"."id" <= :last_key]]
[[AND COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) = :exact_priority]]
[[AND COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) >= :least_priority]]
[[AND COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) <= :greatest_priority]]
[[AND "app"."Outgoing Texts"."id" > :after_key]]
[[AND "app"."Outgoing Texts"."id" <= :until_key]]
ORDER BY "app"."Outgoing Texts"."id" OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- lock_claimable
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max))
FROM "app"."Outgoing Texts" WITH (UPDLOCK, READPAST, ROWLOCK)
WHERE "app"."Outgoing Texts"."id" IN (:list)
AND ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND ("app"."Outgoing Texts"."not_before" IS NULL OR CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END <= SYSDATETIMEOFFSET() OR (CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END = CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END AND CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END <= CAST(SYSDATETIMEOFFSET() AS datetimeoffset(0))))
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80;

-- note_claim_again
UPDATE smsbridge_claims
SET requeued_ms = CASE WHEN status = 'queued' THEN requeued_ms ELSE DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) END, status =
    'sending', node = :node, token = :token, claimed_ms = DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()), parts_before =
    0, modem = NULL, parts = NULL, attempts = NULL, sent_ms = NULL, delivered_ms = NULL, error_code
    = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'app.Outgoing Texts';

-- note_new_claim
INSERT INTO smsbridge_claims (row_key, outbox, node, token, status, claimed_ms, parts_before)
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max)), 'app.Outgoing Texts', :node, :token,
    'sending', DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)),
      SYSDATETIMEOFFSET()), 0
FROM "app"."Outgoing Texts"
WHERE "app"."Outgoing Texts"."id" IN (:list)
AND (SELECT 1 FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
        nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts') IS NULL;

-- claim
UPDATE "app"."Outgoing Texts"
SET "state" = '1'
WHERE "app"."Outgoing Texts"."id" IN (:list)
AND ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND (SELECT CASE WHEN c.token = :token AND c.status = 'sending' THEN 1 ELSE 0 END FROM
      smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
      COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts') = 1;

-- fetch
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max)) row_key, (SELECT c.token FROM
      smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
      COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts') row_token,
    SUBSTRING(CAST("app"."Outgoing Texts"."to" AS nvarchar(max)), 1, 255) row_recipient,
    LTRIM(RTRIM(CAST("app"."Outgoing Texts"."via" AS nvarchar(max)))) row_route,
    COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) row_priority, NULL row_schedule,
    DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) row_send, NULLIF(DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END), 0) row_created, (SELECT c.requeued_ms FROM smsbridge_claims
      c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts') row_requeued,
    NULLIF(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE
        WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END), 0) row_expires, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) row_now, 0
    row_bad_time, (SELECT l.campaign FROM smsbridge_labels l WHERE l.row_key =
      CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST("app"."Outgoing Texts"."to" AS
        nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND l.created_ms + 60000 >=
      COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)),
          CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0)) row_campaign, (SELECT l.created_by FROM
      smsbridge_labels l WHERE l.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
      COLLATE Latin1_General_100_BIN2 AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
      CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
            AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
            'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS
            datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), 0)) row_created_by, CASE WHEN
    (DATALENGTH(CAST(CAST("app"."Outgoing Texts"."select" AS nvarchar(max)) AS nvarchar(max))) / 2)
    <= :body_limit THEN CAST("app"."Outgoing Texts"."select" AS nvarchar(max)) END,
    (DATALENGTH(CAST(CAST("app"."Outgoing Texts"."select" AS nvarchar(max)) AS nvarchar(max))) / 2),
    1, 0
FROM "app"."Outgoing Texts"
WHERE "app"."Outgoing Texts"."id" IN (:list)
AND "app"."Outgoing Texts"."state" = '1'
AND (SELECT CASE WHEN c.node = :node AND (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE
      0 END FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
        nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts') = 1
ORDER BY "app"."Outgoing Texts"."id";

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
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max)), (SELECT c.token FROM smsbridge_claims c
      WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts'), CASE WHEN
    ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
        COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND ((c.status =
            'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
            "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" = '1'
      THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" = '2'
      THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
      '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
      END) END
FROM "app"."Outgoing Texts" WITH (UPDLOCK, READPAST, ROWLOCK)
WHERE "app"."Outgoing Texts"."id" IN (:list);

-- read_for_result
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max)), (SELECT c.token FROM smsbridge_claims c
      WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts'), CASE WHEN
    ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
        COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND ((c.status =
            'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
            "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" = '1'
      THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" = '2'
      THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
      '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
      END) END
FROM "app"."Outgoing Texts"
WHERE "app"."Outgoing Texts"."id" IN (:list);

-- write_result_to_row
UPDATE "app"."Outgoing Texts"
SET "state" = CASE CAST(:status AS nvarchar(max)) WHEN 'sending' THEN '1' WHEN 'sent' THEN '2' WHEN
    'failed' THEN '-1' WHEN 'delivered' THEN '2' WHEN 'undelivered' THEN '-1' WHEN 'expired' THEN
    '-1' WHEN 'cancelled' THEN '-1' WHEN 'unknown' THEN '1' ELSE "app"."Outgoing Texts"."state" END[[,
    "modem" = :sent_by]][[, "sent" = CAST(SWITCHOFFSET((SELECT DATEADD(millisecond, CAST(ms %
              86400000 AS int), DATEADD(day, CAST(ms / 86400000 AS int),
              CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT CAST(:sent_at
              AS bigint) / 1000 * 1000 AS ms) moment), DATEPART(tzoffset, SYSDATETIMEOFFSET())) AS
      datetimeoffset(0))]][[, "delivered" = CAST(SWITCHOFFSET((SELECT DATEADD(millisecond, CAST(ms %
              86400000 AS int), DATEADD(day, CAST(ms / 86400000 AS int),
              CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT
            CAST(:delivered_at AS bigint) / 1000 * 1000 AS ms) moment), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) AS datetimeoffset(0))]][[, "reference" = :reference]], "error" =
    :error_fitted
WHERE "app"."Outgoing Texts"."id" = :key
AND CASE WHEN "app"."Outgoing Texts"."state" = '1' THEN 'sending' WHEN
    "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN "app"."Outgoing Texts"."state" = '-1' THEN
    'failed' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'delivered' WHEN
    "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN "app"."Outgoing Texts"."state" =
    '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'cancelled' WHEN
    "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other' END <> 'other';

-- write_result_to_claim
UPDATE smsbridge_claims
SET status = :status, modem = COALESCE(CAST(:modem AS nvarchar(255)) COLLATE DATABASE_DEFAULT,
      modem), parts = COALESCE(CAST(:parts AS bigint), parts), attempts = COALESCE(CAST(:attempts AS
        bigint), attempts), sent_ms = COALESCE(sent_ms, CAST(:sent_at AS bigint)), delivered_ms =
    :delivered_at, error_code = :error_code, error_text = :error_text
WHERE row_key = :key
AND outbox = 'app.Outgoing Texts';

-- give_back_row
UPDATE "app"."Outgoing Texts"
SET "state" = NULL
WHERE "app"."Outgoing Texts"."id" IN (:list)
AND "app"."Outgoing Texts"."state" = '1';

-- give_back_claim
UPDATE smsbridge_claims
SET status = 'queued', error_code = NULL, error_text = NULL
WHERE row_key IN (:list)
AND outbox = 'app.Outgoing Texts';

-- queue
DECLARE @made TABLE (row_key nvarchar(100)); INSERT INTO "app"."Outgoing Texts" ("to", "select",
      "state", "rank", "via", "made", "not_before", "not_after") OUTPUT inserted."id" INTO @made
VALUES (:recipient, :body, NULL, :priority, :route, CAST(SWITCHOFFSET((SELECT DATEADD(millisecond,
              CAST(ms % 86400000 AS int), DATEADD(day, CAST(ms / 86400000 AS int),
                CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT
              CAST(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
                    datetimeoffset(3)), SYSDATETIMEOFFSET()) AS bigint) / 1000 * 1000 AS ms)
            moment), DATEPART(tzoffset, SYSDATETIMEOFFSET())) AS datetimeoffset(0)),
      CAST(SWITCHOFFSET((SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day,
                CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
                  datetimeoffset(3)))) FROM (SELECT CAST(COALESCE(CAST(:send_at AS bigint) + 999,
                  CAST(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
                        datetimeoffset(3)), SYSDATETIMEOFFSET()) AS bigint)) AS bigint) / 1000 *
              1000 AS ms) moment), DATEPART(tzoffset, SYSDATETIMEOFFSET())) AS datetimeoffset(0)),
      CAST(SWITCHOFFSET((SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day,
                CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
                  datetimeoffset(3)))) FROM (SELECT CAST(:expires_at AS bigint) / 1000 * 1000 AS ms)
            moment), DATEPART(tzoffset, SYSDATETIMEOFFSET())) AS datetimeoffset(0))) ;
SELECT row_key
FROM @made;

-- queue_returning
DECLARE @made TABLE (row_key nvarchar(100)); INSERT INTO "app"."Outgoing Texts" ("to", "select",
      "state", "rank", "via", "made", "not_before", "not_after") OUTPUT inserted."id" INTO @made
VALUES (:recipient, :body, NULL, :priority, :route, CAST(SWITCHOFFSET((SELECT DATEADD(millisecond,
              CAST(ms % 86400000 AS int), DATEADD(day, CAST(ms / 86400000 AS int),
                CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)))) FROM (SELECT
              CAST(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
                    datetimeoffset(3)), SYSDATETIMEOFFSET()) AS bigint) / 1000 * 1000 AS ms)
            moment), DATEPART(tzoffset, SYSDATETIMEOFFSET())) AS datetimeoffset(0)),
      CAST(SWITCHOFFSET((SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day,
                CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
                  datetimeoffset(3)))) FROM (SELECT CAST(COALESCE(CAST(:send_at AS bigint) + 999,
                  CAST(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
                        datetimeoffset(3)), SYSDATETIMEOFFSET()) AS bigint)) AS bigint) / 1000 *
              1000 AS ms) moment), DATEPART(tzoffset, SYSDATETIMEOFFSET())) AS datetimeoffset(0)),
      CAST(SWITCHOFFSET((SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day,
                CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
                  datetimeoffset(3)))) FROM (SELECT CAST(:expires_at AS bigint) / 1000 * 1000 AS ms)
            moment), DATEPART(tzoffset, SYSDATETIMEOFFSET())) AS datetimeoffset(0))) ;
SELECT row_key
FROM @made
RETURNING "id";

-- add_label
INSERT INTO smsbridge_labels (row_key, outbox, recipient, campaign, created_by, created_ms)
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max)), 'app.Outgoing Texts',
    CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2, :campaign,
    :created_by, CASE WHEN DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
        datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
        'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS datetimeoffset)
      ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) > DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
        AS datetimeoffset(3)), SYSDATETIMEOFFSET()) THEN DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) ELSE DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) END
FROM "app"."Outgoing Texts"
WHERE "app"."Outgoing Texts"."id" IN (:list);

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
ORDER BY campaign OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY;

-- campaign_counts
SELECT status, count(*), min(place)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before",
          'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_before" AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS
            datetime2), DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms,
      NULLIF(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE
          WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status
          FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
            nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
              "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" =
        '1' THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" =
        '2' THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
        '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "app"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 LEFT JOIN
      smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000
      >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
      CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
            AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
            'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS
            datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), 0) [[AND "app"."Outgoing Texts"."id" >=
      :first_key]] [[AND "app"."Outgoing Texts"."id" <= :last_key]]) r
GROUP BY status;

-- campaign_replaced
SELECT status, count(*)
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before",
          'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_before" AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS
            datetime2), DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms,
      NULLIF(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE
          WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status
          FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
            nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
              "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" =
        '1' THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" =
        '2' THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
        '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "app"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 LEFT JOIN
      smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000
      >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
      CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
            AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
            'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS
            datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), 0) [[AND "app"."Outgoing Texts"."id" >=
      :first_key]] [[AND "app"."Outgoing Texts"."id" <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'cancelled')
AND replaced = 1
GROUP BY status;

-- campaign_failures
SELECT status, error_code, count(*) how_many, max(error_text) example
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before",
          'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_before" AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS
            datetime2), DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms,
      NULLIF(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE
          WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status
          FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
            nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
              "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" =
        '1' THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" =
        '2' THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
        '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "app"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 LEFT JOIN
      smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000
      >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
      CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
            AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
            'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS
            datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), 0) [[AND "app"."Outgoing Texts"."id" >=
      :first_key]] [[AND "app"."Outgoing Texts"."id" <= :last_key]]) r
WHERE status IN ('failed', 'expired', 'undelivered', 'unknown')
AND (status = 'unknown' OR COALESCE(replaced, 0) <> 1)
GROUP BY status, error_code
ORDER BY count(*) DESC OFFSET 0 ROWS FETCH NEXT 50 ROWS ONLY;

-- campaign_latest
SELECT row_key, parts, send_ms, expires_ms, sent_ms
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before",
          'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_before" AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS
            datetime2), DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms,
      NULLIF(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE
          WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status
          FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
            nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
              "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" =
        '1' THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" =
        '2' THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
        '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "app"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 LEFT JOIN
      smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000
      >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
      CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
            AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
            'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS
            datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), 0) [[AND "app"."Outgoing Texts"."id" >=
      :first_key]] [[AND "app"."Outgoing Texts"."id" <= :last_key]]) r
WHERE status = :status
[[AND place = CAST(:place AS bigint)]]
ORDER BY place DESC OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- campaign_queued_keys
SELECT row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before",
          'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_before" AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS
            datetime2), DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms,
      NULLIF(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE
          WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status
          FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
            nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
              "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" =
        '1' THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" =
        '2' THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
        '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "app"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 LEFT JOIN
      smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000
      >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
      CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
            AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
            'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS
            datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), 0) [[AND "app"."Outgoing Texts"."id" >=
      :first_key]] [[AND "app"."Outgoing Texts"."id" <= :last_key]]) r
WHERE status = 'queued'
ORDER BY (SELECT NULL) OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- campaign_recipients
SELECT recipient, status, row_key
FROM (SELECT l.row_key, COALESCE(c.sent_ms, l.created_ms) place, l.recipient, c.error_code,
      c.error_text, c.parts, DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS
          datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before",
          'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_before" AS
          datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS
            datetime2), DATEPART(tzoffset, SYSDATETIMEOFFSET())) END) send_ms,
      NULLIF(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE
          WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0) expires_ms, c.sent_ms, l.replaced, CASE WHEN
      ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status
          FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
            nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND
          ((c.status = 'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
              "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
              "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
              "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" =
        '1' THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" =
        '2' THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
        "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
        '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
        END) END status FROM "app"."Outgoing Texts" JOIN smsbridge_labels l ON l.row_key =
      CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 LEFT JOIN
      smsbridge_claims c ON c.row_key = l.row_key AND c.outbox = l.outbox AND c.claimed_ms + 60000
      >= l.created_ms WHERE l.campaign = :name AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
      CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
            AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
            'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS
            datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), 0) [[AND "app"."Outgoing Texts"."id" >=
      :first_key]] [[AND "app"."Outgoing Texts"."id" <= :last_key]]) r;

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
ORDER BY (DATALENGTH(CAST(row_key AS nvarchar(max))) / 2) ASC, row_key ASC OFFSET 0 ROWS FETCH NEXT
    1 ROWS ONLY;

-- campaign_last_key
SELECT row_key
FROM smsbridge_labels
WHERE campaign = :name
AND outbox = 'app.Outgoing Texts'
ORDER BY (DATALENGTH(CAST(row_key AS nvarchar(max))) / 2) DESC, row_key DESC OFFSET 0 ROWS FETCH
    NEXT 1 ROWS ONLY;

-- campaign_live_keys
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max))
FROM "app"."Outgoing Texts"
WHERE "app"."Outgoing Texts"."id" IN (:list)
AND (("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') OR ("app"."Outgoing Texts"."state" = '1' AND
        (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
              FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
                nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts'),
            0) = 1)));

-- state
SELECT status, modem, parts, error_code, error_text
FROM smsbridge_claims
WHERE row_key = :key
AND outbox = 'app.Outgoing Texts'
AND NOT EXISTS (SELECT 1 FROM "app"."Outgoing Texts" WHERE "app"."Outgoing Texts"."id" = :key AND
      ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发'))
UNION ALL
SELECT 'queued', NULL, NULL, NULL, NULL
FROM "app"."Outgoing Texts"
WHERE "app"."Outgoing Texts"."id" = :key
AND ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发');

-- count_unknown
SELECT count(*)
FROM smsbridge_claims
WHERE outbox = 'app.Outgoing Texts'
AND status = 'unknown';

-- view_key
"app"."Outgoing Texts"."id";

-- view_from
"app"."Outgoing Texts"
WHERE 1 = 1;

-- view_select
SELECT "app"."Outgoing Texts"."id" id, CAST("app"."Outgoing Texts"."to" AS nvarchar(max)) recipient,
    CAST("app"."Outgoing Texts"."select" AS nvarchar(max)) body, CASE WHEN
    ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
        COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND ((c.status =
            'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
            "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" = '1'
      THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" = '2'
      THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
      '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
      END) END status, COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) priority,
    LTRIM(RTRIM(CAST("app"."Outgoing Texts"."via" AS nvarchar(max)))) route, 1 want_report, 0 flash,
    (SELECT max(r.client_ref) FROM smsbridge_refs r WHERE r.row_key =
      CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      r.outbox = 'app.Outgoing Texts' AND r.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond,
          CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
          SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
          CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0)) client_ref, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) created_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) send_ms, DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) expires_ms, COALESCE(c.sent_ms, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."sent", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."sent" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."sent" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END)) sent_ms, c.delivered_ms, COALESCE(c.modem,
      NULLIF(CAST(CAST("app"."Outgoing Texts"."modem" AS nvarchar(max)) AS nvarchar(255)) COLLATE
        DATABASE_DEFAULT, CAST('*' AS nvarchar(255)) COLLATE DATABASE_DEFAULT)) modem, c.parts,
    c.attempts, c.node, c.error_code, c.error_text, (SELECT l.campaign FROM smsbridge_labels l WHERE
      l.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2
      AND l.outbox = 'app.Outgoing Texts' AND l.recipient = CAST("app"."Outgoing Texts"."to" AS
        nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND l.created_ms + 60000 >=
      COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)),
          CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0)) campaign, (SELECT l.created_by FROM smsbridge_labels l
      WHERE l.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
      CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
      l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00'
            AS datetimeoffset(3)), CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made",
            'BaseType') = 'datetimeoffset' THEN CAST("app"."Outgoing Texts"."made" AS
            datetimeoffset) ELSE TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END), 0)) created_by, COALESCE((SELECT
        l.replaced FROM smsbridge_labels l WHERE l.row_key = CAST("app"."Outgoing Texts"."id" AS
          nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND l.outbox = 'app.Outgoing Texts' AND
        l.recipient = CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE
        Latin1_General_100_BIN2 AND l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond,
            CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
            SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
            CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
            TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
                SYSDATETIMEOFFSET())) END), 0)), 0) replaced, NULL sender
FROM "app"."Outgoing Texts"
LEFT JOIN smsbridge_claims c ON c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
    COLLATE Latin1_General_100_BIN2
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
SELECT CASE WHEN DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)),
      CASE WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') =
      'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) > COALESCE(DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END), 0) THEN DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
      SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset' THEN
      CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
      TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
          SYSDATETIMEOFFSET())) END) ELSE NULLIF(DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END), 0) END due_ms
FROM "app"."Outgoing Texts" WITH (READPAST, READCOMMITTEDLOCK)
WHERE ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND ((SELECT count(*) FROM smsbridge_campaigns WHERE outbox = 'app.Outgoing Texts' AND state <>
        'running') = 0 OR (SELECT count(*) FROM smsbridge_campaigns WHERE outbox =
        'app.Outgoing Texts' AND state <> 'running' AND name = (SELECT l.campaign FROM
          smsbridge_labels l WHERE l.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
          COLLATE Latin1_General_100_BIN2 AND l.outbox = 'app.Outgoing Texts' AND l.recipient =
          CAST("app"."Outgoing Texts"."to" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND
          l.created_ms + 60000 >= COALESCE(DATEDIFF_BIG(millisecond,
              CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
              SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset'
              THEN CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
              TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
                  SYSDATETIMEOFFSET())) END), 0))) = 0)
[[AND "app"."Outgoing Texts"."id" >= :floor]];

-- due_sending
SELECT claimed_ms due_ms
FROM smsbridge_claims
WHERE status = 'sending'
AND outbox = 'app.Outgoing Texts';

-- cancel
UPDATE "app"."Outgoing Texts"
SET "state" = '-1'
WHERE "app"."Outgoing Texts"."id" IN (:list)
AND CASE WHEN ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
        COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND ((c.status =
            'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
            "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" = '1'
      THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" = '2'
      THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
      '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
      END) END IN ('queued', 'sending');

-- after_cancel
UPDATE smsbridge_claims
SET status = 'cancelled'
WHERE row_key IN (:list)
AND outbox = 'app.Outgoing Texts'
AND status IN ('queued', 'sending');

-- resend
UPDATE "app"."Outgoing Texts"
SET "state" = NULL
WHERE "app"."Outgoing Texts"."id" IN (:list)
AND CASE WHEN ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发') THEN 'queued' ELSE COALESCE((SELECT c.status FROM
        smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
        COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts' AND ((c.status =
            'sending' AND "app"."Outgoing Texts"."state" = '1') OR (c.status = 'sent' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'failed' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'delivered' AND
            "app"."Outgoing Texts"."state" = '2') OR (c.status = 'undelivered' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'expired' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'cancelled' AND
            "app"."Outgoing Texts"."state" = '-1') OR (c.status = 'unknown' AND
            "app"."Outgoing Texts"."state" = '1'))), CASE WHEN "app"."Outgoing Texts"."state" = '1'
      THEN 'sending' WHEN "app"."Outgoing Texts"."state" = '2' THEN 'sent' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'failed' WHEN "app"."Outgoing Texts"."state" = '2'
      THEN 'delivered' WHEN "app"."Outgoing Texts"."state" = '-1' THEN 'undelivered' WHEN
      "app"."Outgoing Texts"."state" = '-1' THEN 'expired' WHEN "app"."Outgoing Texts"."state" =
      '-1' THEN 'cancelled' WHEN "app"."Outgoing Texts"."state" = '1' THEN 'unknown' ELSE 'other'
      END) END NOT IN ('queued', 'sending', 'other');

-- keys_from
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max))
FROM "app"."Outgoing Texts"
WHERE (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
        Latin1_General_100_BIN2) / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100))
      COLLATE Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
[[AND "app"."Outgoing Texts"."id" >= :first_key]]
ORDER BY "app"."Outgoing Texts"."id" OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- waiting_keys
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max))
FROM "app"."Outgoing Texts" WITH (READPAST, READCOMMITTEDLOCK)
WHERE ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发')
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
[[AND "app"."Outgoing Texts"."id" >= :first_key]]
ORDER BY "app"."Outgoing Texts"."id" OFFSET 0 ROWS FETCH NEXT :limit ROWS ONLY;

-- live_priorities
SELECT row_priority, count(*), max(row_due), min(row_send) - DATEDIFF_BIG(millisecond,
      CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET())
FROM (SELECT COALESCE(CAST("app"."Outgoing Texts"."rank" AS bigint), 0) row_priority, CASE WHEN
      "app"."Outgoing Texts"."state" = '1' OR (("app"."Outgoing Texts"."not_before" IS NULL OR CASE
          WHEN SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') =
          'datetimeoffset' THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2),
            DATEPART(tzoffset, SYSDATETIMEOFFSET())) END <= SYSDATETIMEOFFSET() OR (CASE WHEN
            SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
            THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
            TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2),
              DATEPART(tzoffset, SYSDATETIMEOFFSET())) END = CASE WHEN
            SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
            CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
            TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
                SYSDATETIMEOFFSET())) END AND CASE WHEN
            SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
            THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
            TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2),
              DATEPART(tzoffset, SYSDATETIMEOFFSET())) END <= CAST(SYSDATETIMEOFFSET() AS
              datetimeoffset(0))))) THEN 1 ELSE 0 END row_due, DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) row_send FROM "app"."Outgoing Texts" WHERE
      (("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
          "app"."Outgoing Texts"."state" = N'待发') OR ("app"."Outgoing Texts"."state" = '1' AND
          (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0
                END FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
                  nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox =
                'app.Outgoing Texts'), 0) = 1))) AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS
            nvarchar(100)) COLLATE Latin1_General_100_BIN2) / 2 * CASE WHEN
        CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2 LIKE
        '%[^ -~]%' THEN 3 ELSE 1 END) < 80 [[AND "app"."Outgoing Texts"."id" >= :first_key]] [[AND
      "app"."Outgoing Texts"."id" <= :last_key]]) live
GROUP BY row_priority;

-- first_live
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max))
FROM "app"."Outgoing Texts"
WHERE (("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') OR ("app"."Outgoing Texts"."state" = '1' AND
        (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
              FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
                nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts'),
            0) = 1)))
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
[[AND "app"."Outgoing Texts"."id" >= :first_key]]
[[AND "app"."Outgoing Texts"."id" <= :last_key]]
ORDER BY "app"."Outgoing Texts"."id" OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY;

-- last_live
SELECT CAST("app"."Outgoing Texts"."id" AS nvarchar(max))
FROM "app"."Outgoing Texts"
WHERE (("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') OR ("app"."Outgoing Texts"."state" = '1' AND
        (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
              FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
                nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts'),
            0) = 1)))
AND (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE Latin1_General_100_BIN2)
      / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
      Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
[[AND "app"."Outgoing Texts"."id" >= :first_key]]
[[AND "app"."Outgoing Texts"."id" <= :last_key]]
ORDER BY "app"."Outgoing Texts"."id" DESC OFFSET 0 ROWS FETCH NEXT 1 ROWS ONLY;

-- count_abandoned
SELECT count(*)
FROM "app"."Outgoing Texts"
WHERE "app"."Outgoing Texts"."state" = '1'
[[AND :has_claims = 1
AND NOT (COALESCE((SELECT CASE WHEN (c.status = 'sending' OR c.status = 'unknown') THEN 1 ELSE 0 END
          FROM smsbridge_claims c WHERE c.row_key = CAST("app"."Outgoing Texts"."id" AS
            nvarchar(100)) COLLATE Latin1_General_100_BIN2 AND c.outbox = 'app.Outgoing Texts'), 0)
      = 1)]]
[[AND "app"."Outgoing Texts"."id" >= :first_key]]
[[AND "app"."Outgoing Texts"."id" <= :last_key]];

-- count_waiting
SELECT count(*), sum(CASE WHEN CASE WHEN NULLIF(DATEDIFF_BIG(millisecond,
          CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
          SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') = 'datetimeoffset'
          THEN CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0) IS NOT NULL THEN DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_after", 'BaseType') = 'datetimeoffset' THEN
        CAST("app"."Outgoing Texts"."not_after" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_after" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) ELSE CAST(:max_age AS bigint) + CASE WHEN
      DATEDIFF_BIG(millisecond, CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) > COALESCE(DATEDIFF_BIG(millisecond,
          CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
          SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
          CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0) THEN DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
        SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."not_before", 'BaseType') = 'datetimeoffset'
        THEN CAST("app"."Outgoing Texts"."not_before" AS datetimeoffset) ELSE
        TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."not_before" AS datetime2), DATEPART(tzoffset,
            SYSDATETIMEOFFSET())) END) ELSE NULLIF(DATEDIFF_BIG(millisecond,
          CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), CASE WHEN
          SQL_VARIANT_PROPERTY("app"."Outgoing Texts"."made", 'BaseType') = 'datetimeoffset' THEN
          CAST("app"."Outgoing Texts"."made" AS datetimeoffset) ELSE
          TODATETIMEOFFSET(CAST("app"."Outgoing Texts"."made" AS datetime2), DATEPART(tzoffset,
              SYSDATETIMEOFFSET())) END), 0) END END < DATEDIFF_BIG(millisecond,
        CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3)), SYSDATETIMEOFFSET()) THEN 1 ELSE 0
      END), sum(CASE WHEN (DATALENGTH(CAST("app"."Outgoing Texts"."id" AS nvarchar(100)) COLLATE
          Latin1_General_100_BIN2) / 2 * CASE WHEN CAST("app"."Outgoing Texts"."id" AS
          nvarchar(100)) COLLATE Latin1_General_100_BIN2 LIKE '%[^ -~]%' THEN 3 ELSE 1 END) < 80
      THEN 0 ELSE 1 END)
FROM "app"."Outgoing Texts"
WHERE ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
      "app"."Outgoing Texts"."state" = N'待发');

-- count_routes
SELECT route, count(*)
FROM (SELECT LTRIM(RTRIM(CAST("app"."Outgoing Texts"."via" AS nvarchar(max)))) route FROM
      "app"."Outgoing Texts" WITH (READPAST, READCOMMITTEDLOCK) WHERE
      ("app"."Outgoing Texts"."state" IS NULL OR "app"."Outgoing Texts"."state" = '' OR
        "app"."Outgoing Texts"."state" = N'待发') [[AND "app"."Outgoing Texts"."id" >=
      :first_key]] [[AND "app"."Outgoing Texts"."id" <= :last_key]]) named
WHERE route IS NOT NULL
GROUP BY route;

-- how_to_resend
"state" = NULL;

-- insert_inbox
INSERT INTO "app"."incoming" ("from", "body", "modem", "sent", "received")
VALUES (:sender, :body, :modem, CAST(SWITCHOFFSET((SELECT DATEADD(millisecond, CAST(ms % 86400000 AS
                int), DATEADD(day, CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
                  datetimeoffset(3)))) FROM (SELECT CAST(:sent_at AS bigint) / 1000 * 1000 AS ms)
            moment), DATEPART(tzoffset, SYSDATETIMEOFFSET())) AS datetimeoffset(0)),
      CAST(SWITCHOFFSET((SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), DATEADD(day,
                CAST(ms / 86400000 AS int), CAST('1970-01-01 00:00:00 +00:00' AS
                  datetimeoffset(3)))) FROM (SELECT CAST(:received_at AS bigint) / 1000 * 1000 AS
              ms) moment), DATEPART(tzoffset, SYSDATETIMEOFFSET())) AS datetimeoffset(0)));

-- tries the rights SELECT, UPDATE on "app"."Outgoing Texts"
UPDATE "app"."Outgoing Texts"
SET "state" = "app"."Outgoing Texts"."state"
WHERE 1 = 0;

-- tries the rights INSERT on "app"."incoming"
INSERT INTO "app"."incoming" ("body")
SELECT ''
FROM "app"."Outgoing Texts"
WHERE 1 = 0;
