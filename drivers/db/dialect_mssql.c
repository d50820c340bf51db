/* SQL Server 2016 and later. */
#include "db/dialect.h"

#define NOW "SYSDATETIMEOFFSET()"
#define OFFSET "DATEPART(tzoffset, " NOW ")"
#define EPOCH "CAST('1970-01-01 00:00:00 +00:00' AS datetimeoffset(3))"
/* DATEADD takes 32 bits, so days and milliseconds go apart. */
#define FROM_MILLIS(millis)                                                                        \
	"(SELECT DATEADD(millisecond, CAST(ms % 86400000 AS int), "                                \
	"DATEADD(day, CAST(ms / 86400000 AS int), " EPOCH ")) FROM (SELECT " millis                \
	" AS ms) moment)"
#define FETCH "OFFSET 0 ROWS FETCH NEXT @ ROWS ONLY"

#define CODE_PAGE "CAST(COLLATIONPROPERTY(collation_name, 'CodePage') AS int)"
#define TABLE "OBJECT_ID(COALESCE(QUOTENAME({text :schema}) + '.', '') + QUOTENAME({text :table}))"

/*
 * No index here may hold a condition, so these are the ranges of an ordinary one in which changed
 * rows lie. They leave out a finished row whose status is as it was, and only its token is not.
 */
#define MOVED_TO(status) " OR (status = '" status "' AND kept_seen <> '" status "')"
#define CHANGED_RANGES                                                                             \
	"status NOT IN ('queued', 'sent', 'delivered', 'undelivered', 'failed', 'expired', "       \
	"'cancelled') OR (status = 'queued' AND kept_seen IS NOT NULL) OR "                        \
	"(status = 'queued' AND kept_seen IS NULL AND claim_token IS NOT NULL)" MOVED_TO("sent")   \
		MOVED_TO("delivered") MOVED_TO("undelivered") MOVED_TO("failed")                   \
			MOVED_TO("expired") MOVED_TO("cancelled")

const struct db_dialect mssql_dialect = {
	.name = "mssql",
	.quoted = "\"@\"",
	.as_text = "CAST(@ AS nvarchar(max))",
	.as_key = "CAST(@ AS nvarchar(100)) COLLATE Latin1_General_100_BIN2",
	.as_number = "CAST(@ AS bigint)",
	.byte_length = "(DATALENGTH(CAST(@ AS nvarchar(max))) / 2)",
	.key_length = "(DATALENGTH(@) / 2 * CASE WHEN @ LIKE '%[^ -~]%' THEN 3 ELSE 1 END)",
	.as_name = "CAST(@ AS nvarchar(255)) COLLATE DATABASE_DEFAULT",
	.substring = "SUBSTRING(@)",
	.trimmed = "LTRIM(RTRIM(@))",
	.limit = FETCH,
	.any_rows = "ORDER BY (SELECT NULL) " FETCH,

	.now = NOW,
	.now_millis = "DATEDIFF_BIG(millisecond, " EPOCH ", " NOW ")",
	.time_key = "@",
	/* A session has no zone, so a time without one gets the server's present offset. */
	.any_time = "CASE WHEN SQL_VARIANT_PROPERTY(@, 'BaseType') = 'datetimeoffset' "
		    "THEN CAST(@ AS datetimeoffset) "
		    "ELSE TODATETIMEOFFSET(CAST(@ AS datetime2), " OFFSET ") END",
	.to_millis = "DATEDIFF_BIG(millisecond, " EPOCH ", @)",
	.from_millis = FROM_MILLIS("CAST(@ AS bigint)"),
	.local_type = "datetime",
	.to_stamp = "@",
	.local_now = "CAST(" NOW " AS datetimeoffset(0))",
	.to_local_stamp = "CAST(SWITCHOFFSET(" FROM_MILLIS(
		"CAST(@ AS bigint) / 1000 * 1000") ", " OFFSET ") AS datetimeoffset(0))",

	.unique_ref = "client_ref",
	.changed_rows =
		"id IN (SELECT id FROM {own}outbox WITH (INDEX ({own}outbox_changed), READPAST, "
		"READCOMMITTEDLOCK) WHERE (" CHANGED_RANGES ") AND @)",
	/* Update locks are taken also under READ_COMMITTED_SNAPSHOT, and last until the commit. */
	.lock_hint = "WITH (UPDLOCK, READPAST, ROWLOCK)",
	/* Under READ_COMMITTED_SNAPSHOT, READPAST is allowed only beside a hint that locks. */
	.pass_hint = "WITH (READPAST, READCOMMITTEDLOCK)",
	.schema_lock = "DECLARE @got int; EXEC @got = sp_getapplock 'smsbridge', 'Exclusive', "
		       "'Session'; SELECT CASE WHEN @got >= 0 THEN 1 ELSE 0 END",
	.schema_unlock = "IF APPLOCK_MODE('public', 'smsbridge', 'Session') <> 'NoLock' "
			 "EXEC sp_releaseapplock 'smsbridge', 'Session'; SELECT 1",
	/* A table with a trigger allows OUTPUT only into another table. */
	.before_insert = "DECLARE @@made TABLE (row_key nvarchar(100));",
	.before_values = "OUTPUT inserted.@ INTO @@made",
	.after_insert = "; SELECT row_key FROM @@made",

	.table_exists = "SELECT count(*) FROM sys.objects WHERE object_id = " TABLE,
	.table_identity = "SELECT " TABLE,
	/* varchar(n) counts bytes in its collation's code page, and nvarchar(n) units of UTF-16. */
	.column_facts = "SELECT CASE WHEN max_length < 0 THEN NULL "
			"WHEN system_type_id IN (231, 239) THEN max_length / 2 "
			"WHEN system_type_id IN (167, 175) THEN max_length END, NULL, is_nullable, "
			"CASE WHEN system_type_id IN (165, 173) THEN 1 ELSE 0 END, "
			"CASE WHEN max_length > 0 AND system_type_id IN (167, 175, 231, 239) "
			"THEN max_length END, CASE WHEN system_type_id IN (231, 239) THEN 2224 "
			"WHEN " CODE_PAGE " = 65001 THEN 1234 "
			"WHEN " CODE_PAGE " IN (932, 936, 949, 950) THEN 1222 ELSE 1112 END "
			"FROM sys.columns WHERE object_id = " TABLE " AND name = :column",
	.holds_numbers = "SELECT count(*) FROM sys.columns WHERE object_id = " TABLE
			 " AND name = :column AND system_type_id IN (48, 52, 56, 59, 62, 104, 106, "
			 "108, 127)",
	.holds_integers = "SELECT count(*) FROM sys.columns WHERE object_id = " TABLE
			  " AND name = :column AND system_type_id IN (48, 52, 56, 127)",
	.leading_indexes = "SELECT count(*) FROM sys.index_columns WHERE object_id = " TABLE
			   " AND key_ordinal = 1 AND COL_NAME(object_id, column_id) = :column",

	.script_start = "SET QUOTED_IDENTIFIER ON;\nSET XACT_ABORT ON;\nBEGIN TRANSACTION;\n",
	.account_quote = '"',
	.exact_in_millis = true,
	.marks_unicode = true,
};
