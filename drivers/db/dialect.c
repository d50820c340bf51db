#include "db/dialect.h"

const struct db_dialect postgres_dialect = {
	.name = "postgres",
	.now = "statement_timestamp()",
	.time_key = "@",
	.to_millis = "extract(epoch FROM @) * 1000",
	.from_millis = "to_timestamp(CAST(@ AS bigint) / 1000.0)",
	.to_stamp = "@",
	.byte_length = "octet_length(@)",
	.use_index = "",
	.skip_duplicate = "ON CONFLICT DO NOTHING",
	.unique_ref = "client_ref",
	.name_quote = '"',
	.schema_exists = "SELECT count(*) FROM pg_class WHERE relname = 'sms_schema' AND "
	                 "pg_table_is_visible(oid)",
	/* The weaker lock leaves room for the application's foreign keys. */
	.lock_rows = " FOR NO KEY UPDATE SKIP LOCKED",
	.schema_lock = "SELECT 1 FROM pg_advisory_xact_lock(1936552802, 0)",
	.returning = true,
	.nulls_need_order = true,
};

#define MYSQL_SPELLINGS                                                                            \
	.name = "mysql", .now = "NOW(3)", .time_key = "@",                                         \
	.to_millis = "UNIX_TIMESTAMP(@) * 1000", .from_millis = "FROM_UNIXTIME(@ / 1000)",         \
	.to_stamp = "@", .byte_length = "LENGTH(@)", .use_index = "FORCE INDEX (@)",               \
	.skip_duplicate = "ON DUPLICATE KEY UPDATE @ = @", .unique_ref = "client_key",             \
	.name_quote = '`',                                                                         \
	.schema_exists = "SELECT count(*) FROM information_schema.tables WHERE table_schema = "    \
	                 "DATABASE() AND table_name = 'sms_schema'",                               \
	.last_id = "SELECT LAST_INSERT_ID()",                                                      \
	.schema_lock = "SELECT GET_LOCK(CONCAT('smsbridge ', MD5(DATABASE())), 600)",              \
	.schema_unlock = "SELECT RELEASE_LOCK(CONCAT('smsbridge ', MD5(DATABASE())))"

const struct db_dialect mysql_dialect = { MYSQL_SPELLINGS, .lock_rows = " FOR UPDATE SKIP LOCKED" };
const struct db_dialect old_mysql_dialect = { MYSQL_SPELLINGS, .lock_rows = " FOR UPDATE" };

#define SQLITE_STAMP "strftime('%Y-%m-%d %H:%M:%f', @ / 1000.0, 'unixepoch')"

/* SQLite has no time type. Programs store ISO 8601 text, Unix seconds or Unix milliseconds. */
const struct db_dialect sqlite_dialect = {
	.name = "sqlite",
	.now = "CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)",
	.time_key = "CAST(CASE WHEN typeof(@) = 'text' THEN (julianday(@) - 2440587.5) * 86400000 "
		    "+ 0.5 WHEN @ < 100000000000 THEN @ * 1000 ELSE @ END AS INTEGER)",
	.to_millis = "@",
	.from_millis = SQLITE_STAMP,
	.to_stamp = SQLITE_STAMP,
	.byte_length = "length(CAST(@ AS BLOB))",
	.use_index = "",
	.skip_duplicate = "ON CONFLICT DO NOTHING",
	.lock_rows = "",
	.unique_ref = "client_ref",
	.schema_exists = "SELECT count(*) FROM sqlite_master WHERE name = 'sms_schema'",
	.returning = true,
};
