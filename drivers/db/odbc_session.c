/* Connecting, the session's settings, and transactions. */
#include "db/odbc_link.h"

#include "base/text.h"
#include "db/odbc_string.h"

#include <string.h>

enum {
	INFO_UNITS = 128,
	KNOWN_STRINGS = 61
};

static const msec ZONE_PAUSE = 10 * SECOND;

static SQLRETURN set_attribute(const struct odbc *odbc, SQLINTEGER name, uintptr_t value)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): as ODBC has it */
	return SQLSetConnectAttrW(odbc->handle, name, (SQLPOINTER)value, SQL_IS_UINTEGER);
}

static enum db_status outcome(struct odbc *odbc, SQLRETURN code, struct fault *why)
{
	return SQL_SUCCEEDED(code) ? DB_OK : odbc_failure(odbc, SQL_HANDLE_DBC, odbc->handle, why);
}

static void hide_password(const char *string, struct fault *why)
{
	char *password = odbc_password_in(string);

	for (char *at = why->text; password && *password && (at = strstr(at, password));
	     at += strlen(password))
		memset(at, '*', strlen(password));
	free(password);
}

static enum db_status log_in(struct odbc *odbc, const char *string, struct deadline by,
                             struct fault *why)
{
	size_t units = 0;
	SQLWCHAR *wide = odbc_widen(string, strlen(string), &units);

	if (!wide) {
		fault_format(why, "the connection string or the password is not UTF-8");
		return DB_REFUSED;
	}
	set_attribute(odbc, SQL_ATTR_LOGIN_TIMEOUT, remote_seconds(deadline_left(by)));
	enum db_status status = outcome(odbc,
	                                SQLDriverConnectW(odbc->handle, NULL, wide, SQL_NTS, NULL,
	                                                  0, NULL, SQL_DRIVER_NOPROMPT),
	                                why);

	free(wide);
	odbc->connected = status == DB_OK;
	if (!odbc->connected)
		hide_password(string, why);
	return status;
}

static char *info_of(const struct odbc *odbc, SQLUSMALLINT subject)
{
	SQLWCHAR text[INFO_UNITS] = { 0 };
	SQLSMALLINT ignored = 0;

	SQLGetInfoW(odbc->handle, subject, text, sizeof text - sizeof *text, &ignored);
	return odbc_narrow_text(text);
}

/* The driver that a connection string leads to, by its name or its file; "" if that is unknown. */
static char *driver_of(const struct odbc *odbc, const char *string)
{
	char *driver = odbc_attribute(string, "Driver");
	char *source = odbc_attribute(string, "DSN");
	SQLWCHAR name[INFO_UNITS] = { 0 };
	SQLWCHAR description[INFO_UNITS] = { 0 };
	SQLSMALLINT ignored = 0;

	for (SQLUSMALLINT step = SQL_FETCH_FIRST;
	     source && !driver &&
	     SQL_SUCCEEDED(SQLDataSourcesW(odbc->environment, step, name, INFO_UNITS - 1, &ignored,
	                                   description, INFO_UNITS - 1, &ignored));
	     step = SQL_FETCH_NEXT) {
		char *listed = odbc_narrow_text(name);

		if (text_alike(listed, source))
			driver = odbc_narrow_text(description);
		free(listed);
	}
	free(source);
	return driver ? driver : text_new("");
}

static enum db_status recognise(struct odbc *odbc, struct fault *why)
{
	char *server = info_of(odbc, SQL_DBMS_NAME);
	char *version = info_of(odbc, SQL_DBMS_VER);
	char *driver = info_of(odbc, SQL_DRIVER_NAME);
	char *rest = NULL;
	long major = strtol(version, &rest, 10);
	long minor = strtol(rest + (*rest == '.'), NULL, 10);

	odbc->engine = odbc_engine_named(server);
	if (odbc->engine)
		odbc->dialect = major * 100 + minor < odbc->engine->version
		                        ? odbc->engine->old_dialect
		                        : odbc->engine->dialect;
	else
		fault_format(why,
		             "the server is \"%s\"; through ODBC, smsbridge speaks to SQL Server, "
		             "Oracle, PostgreSQL, MySQL and MariaDB",
		             server);
	/* Microsoft's drivers send a long type as ntext; FreeTDS cuts a value of size 0. */
	odbc->long_has_no_size = odbc->engine && odbc->engine->has_max_types &&
	                         !strstr(driver, "tdsodbc") && !text_alike(driver, "FreeTDS.dll");
	free(driver);
	free(server);
	free(version);
	return odbc->engine ? DB_OK : DB_REFUSED;
}

/*
 * Only a connection can tell which attributes the driver needs. Where a string led last is kept,
 * so that it takes two logins only the first time.
 */
static enum db_status reach_server(struct odbc *odbc, const char *string, struct deadline by,
                                   struct fault *why)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static struct {
		uint64_t hash;
		const char *attributes;
	} known[KNOWN_STRINGS];
	uint64_t hash = text_hash(string, strlen(string));
	size_t place = hash % KNOWN_STRINGS;

	pthread_mutex_lock(&mutex);
	const char *added = known[place].hash == hash ? known[place].attributes : NULL;
	pthread_mutex_unlock(&mutex);
	for (int tries = 0; tries < 2; tries++) {
		char *whole = added ? text_format("%s%s;", string, added) : text_new(string);
		enum db_status status = log_in(odbc, whole, by, why);

		free(whole);
		if (status == DB_OK)
			status = recognise(odbc, why);
		if (status != DB_OK || text_equal(added, odbc->engine->attributes))
			return status;
		added = odbc->engine->attributes;
		pthread_mutex_lock(&mutex);
		known[place].hash = hash;
		known[place].attributes = added;
		pthread_mutex_unlock(&mutex);
		SQLDisconnect(odbc->handle);
		odbc->connected = false;
	}
	return remote_lost("the connection string leads to servers of different kinds", why);
}

enum db_status odbc_connect(struct odbc *odbc, const char *string, const char *password,
                            struct deadline by, struct fault *why)
{
	if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, NULL, &odbc->environment)) ||
	    !SQL_SUCCEEDED(SQLSetEnvAttr(odbc->environment, SQL_ATTR_ODBC_VERSION,
	                                 (SQLPOINTER)SQL_OV_ODBC3, 0)) ||
	    !SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, odbc->environment, &odbc->handle)))
		return remote_lost("the ODBC driver manager does not start", why);
	char *driver = driver_of(odbc, string);
	char *whole = odbc_with_password(string, driver, password);
	enum db_status status = reach_server(odbc, whole, by, why);

	free(whole);
	free(driver);
	if (status == DB_OK)
		status = odbc_script(odbc, odbc->engine->session, why);
	if (status == DB_OK && odbc->engine->utc && !odbc->servers_zone)
		status = odbc_script(odbc, odbc->engine->utc, why);
	return status;
}

void odbc_disconnect(struct odbc *odbc)
{
	SQLHSTMT statement = NULL;

	/* Some drivers would commit, and others refuse to disconnect. */
	if (odbc->transaction != ODBC_OUTSIDE)
		SQLEndTran(SQL_HANDLE_DBC, odbc->handle, SQL_ROLLBACK);
	while ((statement = statement_cache_remove_any(&odbc->statements)))
		SQLFreeHandle(SQL_HANDLE_STMT, statement);
	if (odbc->connected)
		SQLDisconnect(odbc->handle);
	if (odbc->handle)
		SQLFreeHandle(SQL_HANDLE_DBC, odbc->handle);
	if (odbc->environment)
		SQLFreeHandle(SQL_HANDLE_ENV, odbc->environment);
}

static enum db_status set_limits(struct odbc *odbc, msec timeout, struct fault *why)
{
	struct buffer sql = { 0 };

	odbc->timeout = timeout;
	if (!odbc->engine->spell_limits)
		return DB_OK;
	odbc->engine->spell_limits(remote_limits(timeout), &sql);
	enum db_status status = odbc_script(odbc, buffer_text(&sql), why);

	buffer_free(&sql);
	return status;
}

/* Only between transactions, because a rollback could undo the settings. */
enum db_status odbc_enter(struct odbc *odbc, struct deadline by, struct fault *why)
{
	enum db_status status = DB_OK;

	if (odbc->transaction == ODBC_SPOILED) {
		fault_format(why, "the transaction was rolled back after an error");
		return DB_REFUSED;
	}
	if (odbc->transaction != ODBC_OUTSIDE)
		return DB_OK;
	if (!remote_limits_suit(odbc->timeout, by))
		status = set_limits(odbc, deadline_left(by), why);
	if (status == DB_OK && odbc->servers_zone && odbc->engine->follow_zone &&
	    clock_now() - odbc->zone_set_at >= ZONE_PAUSE) {
		odbc->zone_set_at = clock_now();
		status = odbc_script(odbc, odbc->engine->follow_zone, why);
	}
	return status == DB_OK ? DB_OK : DB_LOST;
}

/* Engines differ in how much of a transaction an error undoes, so here it undoes all. */
enum db_status odbc_settle(struct odbc *odbc, enum db_status status, struct fault *why)
{
	if (odbc->transaction == ODBC_OUTSIDE || status == DB_LOST)
		return status;
	if (status == DB_OK) {
		odbc->transaction = ODBC_WORKING;
		return DB_OK;
	}
	if (odbc->transaction == ODBC_WORKING)
		odbc->transaction = ODBC_SPOILED;
	SQLRETURN code = SQLEndTran(SQL_HANDLE_DBC, odbc->handle, SQL_ROLLBACK);

	return outcome(odbc, code, why) == DB_OK ? status : DB_LOST;
}

enum db_status odbc_probe(struct odbc *odbc, struct fault *why)
{
	struct odbc_rows rows = { 0 };
	enum db_status status = odbc_run(odbc, odbc->engine->ask_read_only, NULL, 0, &rows, why);
	bool read_only = rows.count && db_to_number(rows.cells);

	odbc_rows_clear(&rows);
	if (status != DB_OK)
		return DB_LOST;
	if (read_only)
		fault_format(why, "the server is read-only");
	return read_only ? DB_READ_ONLY : DB_OK;
}

enum db_status odbc_begin(struct odbc *odbc, struct fault *why)
{
	if (odbc->transaction != ODBC_OUTSIDE)
		return DB_OK;
	odbc->transaction = ODBC_BEGUN;
	SQLRETURN code = set_attribute(odbc, SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF);

	return outcome(odbc, code, why) == DB_OK ? DB_OK : DB_LOST;
}

enum db_status odbc_end(struct odbc *odbc, bool commit, struct fault *why)
{
	enum db_status status =
		commit ? odbc_enter(odbc, deadline_after(odbc->timeout), why) : DB_OK;

	if (odbc->transaction == ODBC_OUTSIDE)
		return status;
	if (commit && status == DB_OK)
		status = outcome(odbc, SQLEndTran(SQL_HANDLE_DBC, odbc->handle, SQL_COMMIT), why);
	/* A commit that timed out may still have happened. */
	if (status == DB_LOST || status == DB_BUSY)
		return DB_LOST;
	if ((!commit || status != DB_OK) &&
	    outcome(odbc, SQLEndTran(SQL_HANDLE_DBC, odbc->handle, SQL_ROLLBACK), why) != DB_OK)
		return DB_LOST;
	odbc->transaction = ODBC_OUTSIDE;
	SQLRETURN code = set_attribute(odbc, SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_ON);

	return outcome(odbc, code, why) == DB_OK ? status : DB_LOST;
}
