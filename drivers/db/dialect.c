#include "db/dialect.h"

const struct db_dialect postgres_dialect = {
	.name = "postgres",
	.now = "statement_timestamp()",
	.time_key = "@",
	.to_millis = "extract(epoch FROM @) * 1000",
	.from_millis = "to_timestamp(CAST(@ AS bigint) / 1000.0)",
	.byte_length = "octet_length(@)",
	/* The weaker lock leaves room for the application's foreign keys. */
	.lock_rows = " FOR NO KEY UPDATE SKIP LOCKED",
	.schema_lock = "SELECT 1 FROM pg_advisory_xact_lock(1936552802, 0)",
	.returning = true,
	.nulls_need_order = true,
};

#define MYSQL_SPELLINGS                                                                            \
	.name = "mysql", .now = "NOW(3)", .time_key = "@",                                         \
	.to_millis = "UNIX_TIMESTAMP(@) * 1000", .from_millis = "FROM_UNIXTIME(@ / 1000)",         \
	.byte_length = "LENGTH(@)", .last_id = "SELECT LAST_INSERT_ID()",                          \
	.schema_lock = "SELECT GET_LOCK(CONCAT('smsbridge ', MD5(DATABASE())), 600)",              \
	.schema_unlock = "SELECT RELEASE_LOCK(CONCAT('smsbridge ', MD5(DATABASE())))"

const struct db_dialect mysql_dialect = { MYSQL_SPELLINGS, .lock_rows = " FOR UPDATE SKIP LOCKED" };
const struct db_dialect old_mysql_dialect = { MYSQL_SPELLINGS, .lock_rows = " FOR UPDATE" };

/* SQLite has no time type. Programs store ISO 8601 text, Unix seconds or Unix milliseconds. */
const struct db_dialect sqlite_dialect = {
	.name = "sqlite",
	.now = "CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)",
	.time_key = "CAST(CASE WHEN typeof(@) = 'text' THEN (julianday(@) - 2440587.5) * 86400000 "
		    "+ 0.5 WHEN @ < 100000000000 THEN @ * 1000 ELSE @ END AS INTEGER)",
	.to_millis = "@",
	.from_millis = "strftime('%Y-%m-%d %H:%M:%fZ', @ / 1000.0, 'unixepoch')",
	.byte_length = "length(CAST(@ AS BLOB))",
	.lock_rows = "",
	.returning = true,
};
