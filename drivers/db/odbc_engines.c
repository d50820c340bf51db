/* The servers that ODBC may lead to: their sessions and their errors. #N is a native code. */
#include "db/odbc_link.h"

#include "base/text.h"

#include <inttypes.h>

static void limit_mssql(struct server_limits limits, struct buffer *sql)
{
	buffer_format(sql, "SET LOCK_TIMEOUT %" PRId64, limits.lock);
}

static const struct odbc_engine mssql = {
	.server = "Microsoft SQL Server",
	.dialect = &mssql_dialect,
	/* Filtered indexes and computed columns need most of these. */
	.session = "SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, "
		   "CONCAT_NULL_YIELDS_NULL, QUOTED_IDENTIFIER, XACT_ABORT ON; "
		   "SET NOCOUNT, NUMERIC_ROUNDABORT OFF; SET DATEFORMAT ymd; "
		   "SET TEXTSIZE 2147483647; SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
	.spell_limits = limit_mssql,
	.ask_read_only = "SELECT CASE WHEN DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = "
			 "'READ_ONLY' THEN 1 ELSE 0 END",
	.number_type = SQL_BIGINT,
	.has_max_types = true,
	.unique_check = "outbox_client_ref_unique",
	.first_own_error = 50000,
	.last_own_error = INT32_MAX,
	.errors =
		(const struct odbc_error_kind[]){
			{ "#2601, #2627", DB_DUPLICATE, false },
			{ "#245, #248, #2628", DB_REFUSED, false },
			{ "#207, #208, #4104", DB_MISSING, true },
			{ "#229, #230, #262, #1088, #2760", DB_DENIED, true },
			{ "#1204, #1205, #1222, #40501", DB_BUSY, true },
			{ "#3906", DB_READ_ONLY, true },
			{ "#596, #976, #983, #6005, #40197, #40613", DB_LOST, true },
			{ "#102, #156, #206, #257, #402, #468, #515, #547, #650, #1934, #2714, "
	                  "#8116, "
	                  "#9002",
	                  DB_REFUSED, true },
			{ 0 },
		},
};

static const struct odbc_engine oracle = {
	.server = "Oracle",
	.dialect = &oracle_dialect,
	.session = "ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' NLS_SORT = 'BINARY' "
		   "NLS_COMP = 'BINARY' NLS_CALENDAR = 'GREGORIAN' "
		   "NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' "
		   "NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS' "
		   "NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS'; "
		   "ALTER SESSION SET ISOLATION_LEVEL = READ COMMITTED; "
		   "ALTER SESSION SET TIME_ZONE = '+00:00'",
	/* A region that init_sql has named stays. */
	.follow_zone = "BEGIN IF SUBSTR(SESSIONTIMEZONE, 1, 1) IN ('+', '-') THEN "
		       "EXECUTE IMMEDIATE 'ALTER SESSION SET TIME_ZONE = ''' || "
		       "TO_CHAR(SYSTIMESTAMP, 'TZH:TZM') || ''''; END IF; END;",
	.ask_read_only = "SELECT CASE WHEN SYS_CONTEXT('USERENV', 'DATABASE_ROLE') = 'PRIMARY' "
			 "THEN 0 ELSE 1 END FROM dual",
	.number_type = SQL_DECIMAL, /* its driver has no BIGINT */
	.one_at_a_time = true,
	/* It commits each CREATE and ALTER, and has no IF NOT EXISTS, yet a migration must be
	   repeatable. */
	.exists_already = "#955, #1408, #1430, #54015",
	.first_own_error = 20000,
	.last_own_error = 20999,
	.errors =
		(const struct odbc_error_kind[]){
			{ "#1", DB_DUPLICATE, false },
			{ "#1722", DB_REFUSED, false },
			{ "#904, #942", DB_MISSING, true },
			{ "#1031, #1950, #41900", DB_DENIED, true },
			{ "#54, #60, #1013, #4021, #30006", DB_BUSY, true },
			{ "#16000", DB_READ_ONLY, true },
			{ "#28, #1012, #1033, #1034, #1089, #1092, #2396, #3113, #3114, #3135, "
	                  "#12537, #12547, #12570, #12571, #25402, #25408",
	                  DB_LOST, true },
			{ "#900, #907, #932, #933, #936, #955, #1400, #1407, #1653, #2014, #12704, "
	                  "#12899",
	                  DB_REFUSED, true },
			{ 0 },
		},
};

static void limit_postgres(struct server_limits limits, struct buffer *sql)
{
	buffer_format(sql,
	              "SET lock_timeout = %" PRId64 "; SET statement_timeout = %" PRId64
	              "; SET idle_in_transaction_session_timeout = %" PRId64,
	              limits.lock, limits.statement, limits.silence);
}

static const struct odbc_engine postgres = {
	.server = "PostgreSQL",
	/* Line ends as they are, values apart from the statement, and no savepoint around each. */
	.attributes = "LFConversion=0;UseServerSidePrepare=1;UseDeclareFetch=0;"
		      "ByteaAsLongVarBinary=1;Protocol=7.4-0",
	.dialect = &postgres_dialect,
	.session = "SET standard_conforming_strings = on; SET enable_seqscan = off; SET jit = off; "
		   "SET default_transaction_isolation = 'read committed'; SET application_name = "
		   "'smsbridge'",
	.utc = "SET TimeZone = 'UTC'",
	.spell_limits = limit_postgres,
	.ask_read_only = "SELECT CAST(current_setting('transaction_read_only') = 'on' AS integer)",
	.number_type = SQL_VARCHAR, /* has no type for the server, so it also suits a boolean */
	.limits_statements = true,
	.refuses_nul = true,
	.errors =
		(const struct odbc_error_kind[]){
			{ "23505", DB_DUPLICATE, false },
			{ "42P01, 42703, 3F000", DB_MISSING, true },
			{ "42501", DB_DENIED, true },
			{ "40P01, 55P03, 57014", DB_BUSY, true },
			{ "25006", DB_READ_ONLY, true },
			{ "25P03, 57P01, 57P02, 57P03, 57P05", DB_LOST, true },
			{ "42601, 42804, 42883, 42P07, 53100", DB_REFUSED, true },
			{ 0 },
		},
};

static void limit_mysql(struct server_limits limits, struct buffer *sql)
{
	unsigned seconds = (unsigned)greatest(limits.lock / SECOND, 1);

	buffer_format(sql, "SET innodb_lock_wait_timeout = %u, lock_wait_timeout = %u", seconds,
	              seconds);
}

static const struct odbc_error_kind mysql_errors[] = {
	{ "#1062", DB_DUPLICATE, false },
	{ "#1300, #1366, #1411, #1525, #3854", DB_REFUSED, false },
	{ "#1044, #1142, #1143, #1227", DB_DENIED, true },
	{ "#1205, #1213, #1317, #1969, #3024", DB_BUSY, true },
	{ "#1290, #1792, #1836", DB_READ_ONLY, true },
	{ "#1053, #1927, #2006, #2013, #4031", DB_LOST, true },
	{ 0 },
};

/* clang-format off */
#define MYSQL_HABITS \
	.attributes = "OPTION=2;CHARSET=utf8mb4", /* count the rows that matched */ \
	.dialect = &mysql_dialect, \
	.old_dialect = &old_mysql_dialect, \
	.session = "SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', " \
		"/*!50700 eq_range_index_dive_limit = 0, */ " \
		"/*M!100310 eq_range_index_dive_limit = 0, */ " \
		"sql_safe_updates = 0, sql_auto_is_null = 0, completion_type = 0; " \
		"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", \
	.utc = "SET time_zone = '+00:00'", \
	.spell_limits = limit_mysql, \
	.ask_read_only = "SELECT @@global.read_only", \
	.number_type = SQL_BIGINT, \
	.one_at_a_time = true, \
	.first_own_error = 1644, \
	.last_own_error = 1644, \
	.errors = mysql_errors
/* clang-format on */

static const struct odbc_engine mysql = { .server = "MySQL", .version = 800, MYSQL_HABITS };
static const struct odbc_engine mariadb = {
	.server = "MariaDB", .version = 1006, .prepares_all = true, MYSQL_HABITS
};

const struct odbc_engine *odbc_engine_named(const char *server)
{
	static const struct odbc_engine *const engines[] = { &mssql, &oracle, &postgres, &mysql,
		                                             &mariadb };

	for (size_t i = 0; i < COUNT_OF(engines); i++)
		if (text_starts_with(server, engines[i]->server))
			return engines[i];
	return NULL;
}
