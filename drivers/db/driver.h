/* What a database engine must offer. A connection is used by one thread at a time. */
#pragma once

#include "base/fault.h"
#include "base/wait.h"
#include "db/dialect.h"

enum db_status {
	DB_OK,
	DB_REFUSED,   /* the statement failed; the connection is fine */
	DB_DUPLICATE, /* a unique key was violated */
	DB_MISSING,   /* no such table or column */
	DB_DENIED,    /* a right is missing */
	DB_BUSY,      /* a lock was not to be had in time, or a deadlock */
	DB_DAMAGED,   /* the database file is corrupt */
	DB_READ_ONLY, /* this host takes no writes */
	DB_LOST       /* the link broke or the deadline passed: the outcome is unknown */
};

enum db_type {
	DB_NULL,
	DB_NUMBER,
	DB_TEXT, /* UTF-8; as a parameter, the server converts it to the column's type */
	DB_BYTES
};

/* In a result, `bytes` is NUL-terminated, and a number may come as DB_NUMBER or DB_TEXT. */
struct db_value {
	enum db_type type;
	int64_t number;
	const char *bytes;
	size_t length;
};

struct db_value db_number(int64_t number);
/* NULL gives DB_NULL. */
struct db_value db_text(const char *text);
struct db_value db_bytes(const void *bytes, size_t length);

/* 0 for NULL. Drops a fraction, clamps to ±NEVER ("Infinity" too), and reads booleans. */
int64_t db_to_number(const struct db_value *cell);
/* An `on_row` that keeps the first cell in an int64_t. */
void db_read_number(void *number, const struct db_value *cells);
/* "" for NULL. Cuts what does not fit. */
void db_to_text(const struct db_value *cell, char *text, size_t size);

struct db_query {
	const char *sql; /* one statement; each ? outside quotes takes the next value */
	const struct db_value *values;
	size_t value_count;
	/*
	 * Above 1: inside a transaction, run it that often, with `value_count` values each time. A
	 * driver that needs a round trip for each gives each as long as the first.
	 */
	size_t repeat;
	/* Optional. Cells last until it returns. It must not use the connection. */
	void (*on_row)(void *context, const struct db_value *cells);
	void *context;
	bool sample_values; /* nothing in it is a user's, so `why` may be the server's whole message
	                     */
	int64_t changed;    /* out: the rows that a write matched, even if their values stayed */
};

/* For drivers: how often it runs, and whether it has a value for each of the `places`. */
size_t db_query_rounds(const struct db_query *query);
bool db_query_fits(const struct db_query *query, size_t places, struct fault *why);
bool db_is_select(const char *sql);

/* Owns its statement and values. Release with db_query_free, which leaves it empty. */
struct db_query db_query_copy(const struct db_query *query);
void db_query_free(struct db_query *copy);

/* One host of a database. */
struct db_site {
	const char *host; /* NULL for a file or the usual local socket; "/..." for another one */
	int port;         /* 0 for the usual one */
	const char *user;
	const char *password;
	const char *database;       /* a name, or a file's path */
	const char *const *options; /* from the URL: name, value, ..., NULL; may be NULL */
	bool small_commits;         /* a hint: the file is ours, and most commits touch few rows */
	bool servers_zone;          /* the session keeps the server's time zone, in place of UTC */
	msec timeout;               /* the usual deadline, for the limits that the server keeps */
};

/* NULL if the site does not set it. The last of several wins. */
const char *db_site_option(const struct db_site *site, const char *name);

/*
 * How an engine announces inserts into the outbox. Announcing slows the application's commits, so
 * it happens only while some connection is armed.
 */
struct db_announcer {
	bool needs_no_trigger; /* so it serves other people's tables too */
	/*
	 * Subscribes; when called again, checks that the subscription still works. DB_MISSING if
	 * nothing would be announced. The server drops a subscriber that makes no call for
	 * the site's time-out and a few seconds more.
	 */
	enum db_status (*listen)(void *connection, struct deadline by, struct fault *why);
	/*
	 * After DB_OK, each insert is either visible already or will be announced. DB_BUSY, at
	 * once, while that cannot be promised.
	 */
	enum db_status (*arm)(void *connection, struct deadline by, struct fault *why);
	enum db_status (*disarm)(void *connection, struct deadline by, struct fault *why);
	/* Waits for an announcement, `waker` or `until`. DB_OK or DB_LOST. */
	enum db_status (*hear)(void *connection, struct waker *waker, struct deadline until,
	                       bool *announced, struct fault *why);
	/* Makes it an ordinary connection again. DB_OK or DB_LOST. */
	enum db_status (*unlisten)(void *connection, struct deadline by, struct fault *why);
};

struct db_driver {
	const char *const *schemes; /* of URLs, ending in NULL */
	bool hostless;              /* all that follows "SCHEME:" is the site's `database` */

	/* Optional. Refuses options that `open` would not understand. Never blocks. */
	bool (*check)(const struct db_site *site, struct fault *why);
	/*
	 * The session speaks UTF-8 and UTC, commits each statement, and reads committed rows.
	 * DB_LOST if trying again soon may help.
	 */
	enum db_status (*open)(const struct db_site *site, struct deadline by, void **connection,
	                       struct fault *why);
	/* Never blocks. */
	void (*close)(void *connection);
	/* Optional. Whether the server has hung up on an idle connection. Never blocks. */
	bool (*hung_up)(void *connection);
	/* Optional. Whether the last DB_BUSY was a lost conflict, and no wait. Never blocks. */
	bool (*lost_conflict)(void *connection);
	/* DB_OK, DB_READ_ONLY or DB_LOST. */
	enum db_status (*probe)(void *connection, struct deadline by, struct fault *why);
	/* Without a `connection`: the newest dialect, or NULL if only a server can tell. */
	const struct db_dialect *(*dialect)(void *connection);

	/* Prepares a statement once a connection where that is safe. `why` never quotes a value. */
	enum db_status (*run)(void *connection, struct db_query *query, struct deadline by,
	                      struct fault *why);
	/* Several statements, without parameters or results. */
	enum db_status (*script)(void *connection, const char *sql, struct deadline by,
	                         struct fault *why);
	/* For writing. The server ends the transaction, and frees its locks, if we fall silent. */
	enum db_status (*begin)(void *connection, struct deadline by, struct fault *why);
	/* The transaction is over afterwards, also if the commit failed. */
	enum db_status (*end)(void *connection, bool commit, struct deadline by, struct fault *why);

	/* Optional: engines that can announce an insert. */
	const struct db_announcer *announcer;
};

extern const struct db_driver postgres_driver;
extern const struct db_driver mysql_driver;
extern const struct db_driver sqlite_driver;
extern const struct db_driver odbc_driver;
