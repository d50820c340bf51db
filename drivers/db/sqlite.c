/* SQLite, in write-ahead mode with a sync at each commit. */
#include "base/file.h"
#include "base/memory.h"
#include "base/net.h"
#include "base/text.h"
#include "db/sqlite_link.h"

#include <pthread.h>

enum {
	STEPS_BETWEEN_CLOCK_READS = 4000,
	BUSY_RETRY = 1 /* ms; SQLite's own waits grow to 100 ms, and so miss short gaps */
};

static int wait_while_busy(void *connection, int tries)
{
	const struct lite *lite = connection;

	(void)tries;
	if (deadline_passed(lite->by))
		return 0;
	clock_sleep(BUSY_RETRY);
	return 1;
}

static int is_overdue(void *connection)
{
	const struct lite *lite = connection;

	return deadline_passed(lite->by);
}

static enum db_status classify(int code, const char *message)
{
	if (code == SQLITE_CONSTRAINT_UNIQUE || code == SQLITE_CONSTRAINT_PRIMARYKEY ||
	    code == SQLITE_CONSTRAINT_ROWID)
		return DB_DUPLICATE;
	switch (code & 0xff) {
	case SQLITE_BUSY:
	case SQLITE_LOCKED:
	case SQLITE_PROTOCOL:
		return DB_BUSY;
	case SQLITE_CORRUPT:
	case SQLITE_NOTADB:
		return DB_DAMAGED;
	case SQLITE_READONLY:
		return DB_READ_ONLY;
	case SQLITE_PERM:
	case SQLITE_AUTH:
		return DB_DENIED;
	case SQLITE_CANTOPEN:
	case SQLITE_INTERRUPT:
	case SQLITE_IOERR:
		return DB_LOST;
	case SQLITE_ERROR: /* these have no code of their own */
		if (text_starts_with(message, "no such table") ||
		    text_starts_with(message, "no such column") ||
		    sqlite3_strglob("table * has no column named *", message) == 0)
			return DB_MISSING;
		return DB_REFUSED;
	default:
		return DB_REFUSED;
	}
}

static enum db_status failure(const struct lite *lite, struct fault *why)
{
	int code = sqlite3_extended_errcode(lite->db);
	const char *message = sqlite3_errmsg(lite->db);

	if (code == SQLITE_INTERRUPT)
		message = "the statement did not finish in time";
	else if (code == SQLITE_CONSTRAINT_TRIGGER) /* its own words may quote a value */
		message = "a trigger refused the statement";
	fault_format(why, "%s", message);
	return classify(code, message);
}

/* After some errors SQLite rolls back by itself; what follows must not then commit alone. */
static bool transaction_is_intact(const struct lite *lite, struct fault *why)
{
	if (lite->in_transaction && sqlite3_get_autocommit(lite->db))
		return fault_set(why, "the transaction was rolled back after an error");
	return true;
}

static sqlite3_stmt *prepare(struct lite *lite, const char *sql)
{
	sqlite3_stmt *statement = statement_cache_find(&lite->cache, sql);

	if (statement)
		return statement;
	sqlite3_prepare_v3(lite->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
	if (statement)
		sqlite3_finalize(statement_cache_add(&lite->cache, sql, statement));
	return statement;
}

static int bind_value(sqlite3_stmt *statement, int place, const struct db_value *value)
{
	const char *bytes = value->bytes ? value->bytes : "";

	switch (value->type) {
	case DB_NUMBER:
		return sqlite3_bind_int64(statement, place, value->number);
	case DB_TEXT:
		return sqlite3_bind_text64(statement, place, bytes, value->length, SQLITE_STATIC,
		                           SQLITE_UTF8);
	case DB_BYTES:
		return sqlite3_bind_blob64(statement, place, bytes, value->length, SQLITE_STATIC);
	case DB_NULL:
		break;
	}
	return sqlite3_bind_null(statement, place);
}

static struct db_value read_cell(sqlite3_stmt *statement, int column)
{
	int type = sqlite3_column_type(statement, column);

	if (type == SQLITE_NULL)
		return db_text(NULL);
	if (type == SQLITE_INTEGER)
		return db_number(sqlite3_column_int64(statement, column));
	/* Read as text, a blob keeps its bytes and gains the closing NUL. */
	const unsigned char *bytes = sqlite3_column_text(statement, column);
	struct db_value cell = db_bytes(bytes, (size_t)sqlite3_column_bytes(statement, column));

	cell.type = type == SQLITE_BLOB ? DB_BYTES : DB_TEXT;
	return cell;
}

static void deliver_row(struct lite *lite, sqlite3_stmt *statement, const struct db_query *query)
{
	int count = sqlite3_column_count(statement);

	lite->cells =
		memory_grow(lite->cells, (size_t)count, &lite->cell_capacity, sizeof *lite->cells);
	for (int column = 0; column < count; column++)
		lite->cells[column] = read_cell(statement, column);
	query->on_row(query->context, lite->cells);
}

static enum db_status run_once(struct lite *lite, sqlite3_stmt *statement, struct db_query *query,
                               size_t round, struct fault *why)
{
	int64_t changes_before = sqlite3_total_changes64(lite->db);
	int code = SQLITE_OK;

	for (size_t i = 0; i < query->value_count; i++) {
		const struct db_value *value = &query->values[round * query->value_count + i];

		if (bind_value(statement, (int)i + 1, value) != SQLITE_OK)
			return failure(lite, why);
	}
	while ((code = sqlite3_step(statement)) == SQLITE_ROW)
		if (query->on_row)
			deliver_row(lite, statement, query);
	enum db_status status = code == SQLITE_DONE ? DB_OK : failure(lite, why);

	sqlite3_reset(statement);
	if (sqlite3_total_changes64(lite->db) != changes_before)
		query->changed += sqlite3_changes64(lite->db);
	return status;
}

static enum db_status lite_run(void *connection, struct db_query *query, struct deadline by,
                               struct fault *why)
{
	struct lite *lite = connection;

	lite->by = by;
	query->changed = 0;
	if (!transaction_is_intact(lite, why))
		return DB_REFUSED;
	sqlite3_stmt *statement = prepare(lite, query->sql);

	if (!statement)
		return failure(lite, why);
	if (!db_query_fits(query, (size_t)sqlite3_bind_parameter_count(statement), why))
		return DB_REFUSED;
	enum db_status status = DB_OK;

	for (size_t round = 0; round < db_query_rounds(query) && status == DB_OK; round++)
		status = run_once(lite, statement, query, round, why);
	return status;
}

static enum db_status lite_script(void *connection, const char *sql, struct deadline by,
                                  struct fault *why)
{
	struct lite *lite = connection;

	lite->by = by;
	if (!transaction_is_intact(lite, why))
		return DB_REFUSED;
	if (sqlite3_exec(lite->db, sql, NULL, NULL, NULL) != SQLITE_OK)
		return failure(lite, why);
	return DB_OK;
}

static enum db_status command(struct lite *lite, const char *sql, struct deadline by,
                              struct fault *why)
{
	return lite_run(lite, &(struct db_query){ .sql = sql }, by, why);
}

static enum db_status lite_begin(void *connection, struct deadline by, struct fault *why)
{
	struct lite *lite = connection;
	enum db_status status = command(lite, "BEGIN IMMEDIATE", by, why);

	if (status == DB_OK)
		lite->in_transaction = true;
	return status;
}

/* A commit that fails is rolled back, so that no lock outlasts this call. */
static enum db_status lite_end(void *connection, bool commit, struct deadline by, struct fault *why)
{
	struct lite *lite = connection;
	enum db_status status = commit ? command(lite, "COMMIT", by, why) : DB_OK;
	struct fault later;

	lite->in_transaction = false;
	if (!sqlite3_get_autocommit(lite->db) &&
	    command(lite, "ROLLBACK", deadline_after(SECOND), commit ? &later : why) != DB_OK)
		return DB_LOST;
	return status;
}

static void lite_close(void *connection)
{
	struct lite *lite = connection;
	sqlite3_stmt *statement = NULL;

	lite->by = deadline_after(0);
	while ((statement = statement_cache_remove_any(&lite->cache)))
		sqlite3_finalize(statement);
	sqlite3_close(lite->db);
#ifndef _WIN32
	sqlite_announcer.unlisten(lite, lite->by, NULL);
#endif
	free(lite->cells);
	free(lite);
}

/* Counting allocations takes a lock that every connection shares. */
static void configure_library(void)
{
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static enum db_status set_up(struct lite *lite, const struct db_site *site, struct deadline by,
                             struct fault *why)
{
	/* Each commit writes whole pages, so small ones spare time and the disk. This counts only
	 * for a new file. */
	enum db_status status =
		site->small_commits
			? lite_script(lite,
	                              "PRAGMA page_size = 1024; PRAGMA wal_autocheckpoint = 4000; "
	                              "PRAGMA temp_store = MEMORY",
	                              by, why)
			: DB_OK;

	sqlite3_busy_handler(lite->db, wait_while_busy, lite);
	sqlite3_progress_handler(lite->db, STEPS_BETWEEN_CLOCK_READS, is_overdue, lite);
	if (status != DB_OK)
		return status;
	/* A change of journal mode can fail as busy without asking the handler. */
	do
		status = lite_script(lite, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
		                     by, why);
	while (status == DB_BUSY && wait_while_busy(lite, 0));
	return status;
}

/*
 * SQLite would let every user read a new file, and gives its -wal and -shm the same mode. Closing a
 * file drops the process's locks on it, so no other thread may open it meanwhile.
 */
static void create_private(const char *path)
{
#ifdef _WIN32
	(void)path; /* it gets the rights of its folder */
#else
	static pthread_mutex_t creating = PTHREAD_MUTEX_INITIALIZER;
	struct fault why;

	pthread_mutex_lock(&creating);
	if (!file_exists(path))
		io_close(file_open(path, &why)); /* SQLite reports a failure */
	pthread_mutex_unlock(&creating);
#endif
}

static enum db_status lite_open(const struct db_site *site, struct deadline by, void **connection,
                                struct fault *why)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, configure_library);
	create_private(site->database);
	struct lite *lite = memory_new(1, sizeof *lite);
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
	enum db_status status = sqlite3_open_v2(site->database, &lite->db, flags, NULL) == SQLITE_OK
	                                ? set_up(lite, site, by, why)
	                                : failure(lite, why);

	if (status != DB_OK) {
		fault_prefix(why, "%s", site->database);
		lite_close(lite);
		return status;
	}
	*connection = lite;
	return DB_OK;
}

static bool lite_file_is_gone(void *connection)
{
	const struct lite *lite = connection;
	int moved = 0;

	sqlite3_file_control(lite->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
	return moved;
}

static enum db_status lite_probe(void *connection, struct deadline by, struct fault *why)
{
	const struct lite *lite = connection;

	(void)by;
	if (lite_file_is_gone(connection)) {
		fault_format(why, "the database file was moved, replaced or deleted");
		return DB_LOST;
	}
	if (sqlite3_db_readonly(lite->db, "main")) {
		fault_format(why, "the database file is read-only");
		return DB_READ_ONLY;
	}
	return DB_OK;
}

static const struct db_dialect *lite_dialect(void *connection)
{
	(void)connection;
	return &sqlite_dialect;
}

const struct db_driver sqlite_driver = {
	.schemes = (const char *const[]){ "sqlite", NULL },
	.hostless = true,
	.open = lite_open,
	.close = lite_close,
	.hung_up = lite_file_is_gone,
	.probe = lite_probe,
	.dialect = lite_dialect,
	.run = lite_run,
	.script = lite_script,
	.begin = lite_begin,
	.end = lite_end,
#ifndef _WIN32
	.announcer = &sqlite_announcer,
#endif
};
