/* Private to odbc*.c. All that takes a `struct odbc` runs on the connection's own thread. */
#pragma once

#include "base/buffer.h"
#include "db/remote.h"
#include "db/statement_cache.h"

#ifdef _WIN32
#include <windows.h>
#endif

#include <pthread.h>
#include <sql.h>
#include <sqlext.h>

/* `codes` lists SQLSTATEs or the server's own numbers. Their messages quote no value if `plain`. */
struct odbc_error_kind {
	const char *codes;
	enum db_status status;
	bool plain;
};

struct odbc_engine {
	const char *server;     /* how its name begins */
	const char *attributes; /* that the connection string needs; may be NULL */
	const struct db_dialect *dialect;
	const struct db_dialect *old_dialect; /* before `version`; may be NULL */
	int version;                          /* major * 100 + minor */

	const char *session;
	const char *utc;         /* these two may be NULL */
	const char *follow_zone; /* repeated, because it gives the session a fixed offset */
	void (*spell_limits)(struct server_limits limits, struct buffer *sql);
	const char *ask_read_only;

	SQLSMALLINT number_type;
	bool limits_statements; /* `spell_limits` does, so the driver need not */
	bool one_at_a_time;     /* it takes no script */
	bool prepares_all;      /* its driver does, also what is run directly */
	bool has_max_types;     /* such as nvarchar(max) */
	bool refuses_nul;
	const char *exists_already; /* the errors that a script goes on after */
	const char *
		unique_check; /* the name of a CHECK that stands in for a unique key; may be NULL */
	long first_own_error; /* the numbers that triggers raise, with words of their own */
	long last_own_error;
	const struct odbc_error_kind *errors;
};

/* NULL if the server is of no known kind. */
const struct odbc_engine *odbc_engine_named(const char *server);

struct odbc {
	const struct odbc_engine *engine;
	const struct db_dialect *dialect;
	SQLHENV environment;
	SQLHDBC handle;
	bool connected;
	bool servers_zone;
	bool long_has_no_size; /* the driver's way to ask for a (max) type */
	msec zone_set_at;
	msec timeout; /* what the server's limits are set for */
	struct statement_cache statements;
	enum sent_values values; /* of the statement that is running */
	char sqlstate[6];        /* of the last failure */
	char native[16];
	enum {
		ODBC_OUTSIDE,
		ODBC_BEGUN,
		ODBC_WORKING,
		ODBC_SPOILED
	} transaction;

	pthread_mutex_t cancelling; /* held by another thread while it cancels `running` */
	SQLHSTMT running;
};

/* Owns its cells' bytes. */
struct odbc_rows {
	struct db_value *cells;
	size_t count;
	size_t capacity;
	size_t columns;
	int64_t changed;
};

void odbc_rows_clear(struct odbc_rows *rows);

/* odbc_session.c. Call odbc_disconnect also after a failure to connect. */
enum db_status odbc_connect(struct odbc *odbc, const char *string, const char *password,
                            struct deadline by, struct fault *why);
void odbc_disconnect(struct odbc *odbc);
/* Sets the server's limits for a call that ends at `by`. */
enum db_status odbc_enter(struct odbc *odbc, struct deadline by, struct fault *why);
enum db_status odbc_probe(struct odbc *odbc, struct fault *why);
enum db_status odbc_begin(struct odbc *odbc, struct fault *why);
enum db_status odbc_end(struct odbc *odbc, bool commit, struct fault *why);
/* Takes note of how a statement ended. */
enum db_status odbc_settle(struct odbc *odbc, enum db_status status, struct fault *why);

/* odbc_query.c. Adds to `rows`. */
enum db_status odbc_run(struct odbc *odbc, const char *sql, const struct db_value *values,
                        size_t count, struct odbc_rows *rows, struct fault *why);
enum db_status odbc_script(struct odbc *odbc, const char *sql, struct fault *why);

/* odbc_errors.c. Why the last call on this handle failed. */
enum db_status odbc_failure(struct odbc *odbc, SQLSMALLINT type, SQLHANDLE handle,
                            struct fault *why);

/* odbc_text.c. NUL-terminated; release with free(). NULL if `text` is not UTF-8. */
SQLWCHAR *odbc_widen(const char *text, size_t length, size_t *units);
/* Half a surrogate pair gives a byte that is no UTF-8, so that it cannot pass for a character. */
char *odbc_narrow(const SQLWCHAR *text, size_t units, size_t *length);
/* The same, up to a NUL. */
char *odbc_narrow_text(const SQLWCHAR *text);
/* Up to the first of `stops` that is in no quote or comment. */
size_t odbc_span(const char *sql, const char *stops);
