#include "db/dialect.h"

#include "base/text.h"

#define POSTGRES_TABLE                                                                             \
	"to_regclass(COALESCE(quote_ident(:schema) || '.', '') || quote_ident(:table))"

#define POSTGRES_LENGTH "CASE WHEN atttypid IN (1042, 1043) THEN NULLIF(atttypmod, -1) - 4 END"

const struct db_dialect postgres_dialect = {
	.name = "postgres",
	.quoted = "\"@\"",
	.as_text = "CAST(@ AS text)",
	.as_number = "CAST(@ AS bigint)",
	.byte_length = "octet_length(@)",
	.limit = "LIMIT @",

	.now = "statement_timestamp()",
	.now_millis = "extract(epoch FROM statement_timestamp()) * 1000",
	.time_key = "CAST(@ AS timestamptz)",
	.to_millis = "extract(epoch FROM @) * 1000",
	.from_millis = "to_timestamp(CAST(@ AS bigint) / 1000.0)",
	.to_stamp = "@",
	.local_now = "LOCALTIMESTAMP(0)",
	.to_local_stamp = "CAST(to_timestamp(CAST(@ AS bigint) / 1000) AS timestamp(0))",
	.local_type = "timestamp",
	.time_of_day = "CAST(date_trunc('second', LOCALTIMESTAMP) AS time)",

	.use_index = "",
	.skip_duplicate = "ON CONFLICT DO NOTHING",
	.unique_ref = "client_ref",
	/* The weaker lock leaves room for the application's foreign keys. */
	.lock_rows = " FOR NO KEY UPDATE SKIP LOCKED",
	.schema_lock = "SELECT 1 FROM pg_advisory_xact_lock(1936552802, 0)",

	/* Not to_regclass, whose cache may predate the migration that we have just waited for. */
	.table_exists = "SELECT count(*) FROM pg_class c JOIN pg_namespace n ON n.oid = "
			"c.relnamespace WHERE relname = :table AND "
			"COALESCE(nspname = :schema, pg_table_is_visible(c.oid))",
	/* The file's number, which TRUNCATE changes too. A partitioned table has no file. */
	.table_identity = "SELECT CAST(COALESCE(NULLIF(relfilenode, 0), oid) AS bigint) "
			  "FROM pg_class WHERE oid = " POSTGRES_TABLE,
	/* A SQL_ASCII database takes each byte for a character. */
	.column_facts =
		"SELECT " POSTGRES_LENGTH ", NULL, NOT attnotnull, atttypid = 17, CASE WHEN "
		"getdatabaseencoding() = 'SQL_ASCII' THEN " POSTGRES_LENGTH " END, 1234 "
		"FROM pg_attribute WHERE attrelid = " POSTGRES_TABLE " AND attname = :column",
	.holds_numbers = "SELECT count(*) FROM pg_attribute WHERE attrelid = " POSTGRES_TABLE
			 " AND attname = :column AND atttypid IN (20, 21, 23, 700, 701, 1700)",
	.holds_integers = "SELECT count(*) FROM pg_attribute WHERE attrelid = " POSTGRES_TABLE
			  " AND attname = :column AND atttypid IN (20, 21, 23)",
	.leading_indexes =
		"SELECT count(*) FROM pg_index JOIN pg_attribute ON attrelid = indrelid "
		"WHERE indrelid = " POSTGRES_TABLE " AND attname = :column AND indisvalid "
		"AND attnum = CAST(split_part(CAST(indkey AS text), ' ', 1) AS integer)",

	.account_quote = '"',
	.has_arrays = true,
	.returning = true,
	.returns_in_order = true,
	.nulls_need_order = true,
};

#define MYSQL_TABLE " WHERE table_schema = COALESCE(:schema, DATABASE()) AND table_name = :table"
/* A lock's name has 64 characters at most. Databases that share one only wait for each other. */
#define MYSQL_LOCK "LEFT(CONCAT('smsbridge ', DATABASE()), 64)"

#define MYSQL_WIDTHS                                                                               \
	"CASE WHEN character_set_name IS NULL OR character_set_name = 'utf8mb4' THEN 1234 "        \
	"WHEN character_set_name LIKE 'utf8%' THEN 1231 WHEN character_set_name = 'utf32' THEN "   \
	"4444 "                                                                                    \
	"WHEN character_set_name IN ('ucs2', 'utf16', 'utf16le') THEN 2224 ELSE (SELECT 1000 + "   \
	"111 * "                                                                                   \
	"maxlen FROM information_schema.character_sets s WHERE s.character_set_name = "            \
	"c.character_set_name) END"

/* clang-format off */
#define MYSQL_SPELLINGS \
	.name = "mysql", \
	.quoted = "`@`", \
	.as_text = "CAST(@ AS CHAR)", \
	.as_number = "CAST(@ AS SIGNED)", \
	.byte_length = "LENGTH(@)", \
	.limit = "LIMIT @", \
	\
	.now = "NOW(3)", \
	.now_millis = "(UNIX_TIMESTAMP() * 1000 + MICROSECOND(NOW(3)) DIV 1000)", \
	.time_key = "@", \
	.to_millis = "UNIX_TIMESTAMP(@) * 1000", \
	.from_millis = "FROM_UNIXTIME(@ / 1000)", \
	.to_stamp = "@", \
	.local_now = "NOW() + INTERVAL (MICROSECOND(NOW(3)) >= 500000) SECOND", \
	.to_local_stamp = "FROM_UNIXTIME(@ DIV 1000)", \
	.local_type = "datetime", \
	.time_of_day = "CURTIME()", \
	.repeated_hour_is_first = true, \
	\
	.use_index = "FORCE INDEX (@)", \
	.skip_duplicate = "ON DUPLICATE KEY UPDATE @ = @", \
	.unique_ref = "client_ref", \
	.changed_rows = "kept_differs = 1", \
	.schema_lock = "SELECT GET_LOCK(" MYSQL_LOCK ", 600)", \
	.schema_unlock = "SELECT RELEASE_LOCK(" MYSQL_LOCK ")", \
	.last_id = "SELECT LAST_INSERT_ID()", .id_step = "SELECT @@auto_increment_increment", \
	\
	.table_exists = "SELECT count(*) FROM information_schema.tables" MYSQL_TABLE, \
	.table_identity = "SELECT UNIX_TIMESTAMP(create_time) FROM information_schema.tables" \
		MYSQL_TABLE, \
	.column_facts = "SELECT CASE WHEN data_type LIKE '%char' THEN character_maximum_length " \
		"END, character_set_name, is_nullable = 'YES', data_type LIKE '%binary', " \
		"character_octet_length, " MYSQL_WIDTHS " FROM information_schema.columns c" MYSQL_TABLE \
		" AND column_name = :column", \
	.holds_numbers = "SELECT count(numeric_precision) FROM information_schema.columns" \
		MYSQL_TABLE " AND column_name = :column", \
	.holds_integers = "SELECT count(*) FROM information_schema.columns" MYSQL_TABLE \
		" AND column_name = :column AND numeric_scale = 0 AND column_type NOT LIKE " \
		"'%zerofill' AND data_type LIKE '%int' AND (column_type NOT LIKE 'bigint%unsigned' " \
		"OR extra LIKE '%auto_increment%')", \
	.leading_indexes = "SELECT count(*) FROM information_schema.statistics" MYSQL_TABLE \
		" AND column_name = :column AND seq_in_index = 1", \
	.lacks_transactions = "SELECT count(*) FROM information_schema.tables" MYSQL_TABLE \
		" AND engine IN (SELECT engine FROM information_schema.engines " \
		"WHERE transactions = 'NO')", \
	/* MariaDB has no such setting, and passes over the comment. */ \
	.refuses_mixed_engines = "SELECT 0 /*!50706 + (@@log_bin AND " \
		"@@enforce_gtid_consistency = 'ON') */", \
	/* MySQL 8 refuses to convert a bare parameter with loss. */ \
	.narrowed = "SELECT CONVERT(CONVERT(:text USING utf8mb4) USING @)", \
	\
	.account_quote = '`'
/* clang-format on */

const struct db_dialect mysql_dialect = { MYSQL_SPELLINGS, .lock_rows = " FOR UPDATE SKIP LOCKED" };
const struct db_dialect old_mysql_dialect = { MYSQL_SPELLINGS, .lock_rows = " FOR UPDATE" };

#define SQLITE_NOW "CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)"
#define SQLITE_STAMP "strftime('%Y-%m-%d %H:%M:%f', @ / 1000.0, 'unixepoch')"

/* SQLite has no time type. Programs store ISO 8601 text, Unix seconds or Unix milliseconds. */
const struct db_dialect sqlite_dialect = {
	.name = "sqlite",
	.quoted = "`@`", /* a name in double quotes that is no column would pass for a text */
	.as_text = "CAST(@ AS TEXT)",
	.as_number = "CAST(@ AS INTEGER)",
	.byte_length = "length(CAST(@ AS BLOB))",
	.limit = "LIMIT @",

	.now = SQLITE_NOW,
	.now_millis = SQLITE_NOW,
	.time_key = "CAST(CASE WHEN typeof(@) = 'text' THEN (julianday(@) - 2440587.5) * 86400000 "
		    "+ 0.5 WHEN @ < 100000000000 THEN @ * 1000 ELSE @ END AS INTEGER)",
	.to_millis = "@",
	.from_millis = SQLITE_STAMP,
	.to_stamp = SQLITE_STAMP,
	.local_now = SQLITE_NOW,
	.to_local_stamp = "datetime(@ / 1000, 'unixepoch')",
	.to_host_stamp = "datetime(@ / 1000, 'unixepoch', 'localtime')",
	.local_type = "TEXT",
	.time_of_day = "time('now', 'localtime')",

	.use_index = "",
	.skip_duplicate = "ON CONFLICT DO NOTHING",
	.unique_ref = "client_ref",
	.lock_rows = "",

	.table_exists = "SELECT count(*) > 0 FROM pragma_table_info(:table)",
	.column_facts =
		"SELECT NULL, NULL, NOT \"notnull\", 0, NULL, 1234 FROM pragma_table_info(:table) "
		"WHERE name = :column COLLATE NOCASE",
	/* Any other column takes values of any type. */
	.holds_integers = "SELECT count(*) = 1 AND max(name = :column COLLATE NOCASE AND "
			  "upper(type) = 'INTEGER') FROM pragma_table_info(:table) WHERE pk",
	.leading_indexes = "SELECT count(*) FROM pragma_index_list(:table) l, "
			   "pragma_index_info(l.name) i "
			   "WHERE i.seqno = 0 AND i.name = :column COLLATE NOCASE",

	.returning = true,
};

const struct db_dialect *dialect_named(const char *name)
{
	static const struct db_dialect *const dialects[] = { &postgres_dialect, &mysql_dialect,
		                                             &sqlite_dialect, &mssql_dialect,
		                                             &oracle_dialect };

	for (size_t i = 0; i < COUNT_OF(dialects); i++)
		if (text_equal(dialects[i]->name, name))
			return dialects[i];
	return NULL;
}
