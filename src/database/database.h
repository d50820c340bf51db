/* One customer database: its driver, hosts and pool. Every call to it borrows a session here. */
#pragma once

#include "config/config.h"
#include "database/layout_traits.h"
#include "db/driver.h"

#include <jansson.h>

struct database;
struct layout;

/* Does not wait for a connection; fails only for a bad setting. `config` must outlive it. */
struct database *database_open(const struct database_config *config, struct fault *why);
void database_close(struct database *database);

/* Without connecting. Through ODBC it is NULL until a session has been borrowed. */
const struct db_dialect *database_dialect(const struct database *database);

/*
 * { "engine",
 *   "hosts": [{ "name", "state", "selected", "busy", "idle", "failures", "last_failure" }],
 *   "pool": { "max_connections", and the other numbers of struct pool_figures } }, and no secret.
 */
json_t *database_describe(struct database *database);

/* A borrowed connection to a host that takes writes. */
struct session {
	const struct database_config *config;
	const struct db_dialect *dialect;
	const struct layout *layout; /* see session_find_layout */
	msec timeout;                /* for each call; starts as the configured one */
	enum db_status status;       /* of the last call */
	struct fault why;            /* of the last call that failed */
	struct database *database;
	struct session_link *link;
	bool sample_values; /* set it to give each statement db_query's flag of that name */
};

/* On failure `session->why` says why, and there is nothing to return. */
MUST_USE bool session_borrow(struct session *session, struct database *database);
/* Rolls back what is open. A connection that was lost, or found read-only, is not used again. */
void session_return(struct session *session);

/* How many of the database's connections had been lost when this one was opened. */
int64_t session_earlier_losses(const struct session *session);

/* Whether the last call failed only because another transaction won. Trying again at once helps. */
bool session_lost_conflict(const struct session *session);

/*
 * The database keeps the first layout that is built for it, and this sets `session->layout` to
 * that. Takes `layout`, which may be NULL. False if there is none.
 */
MUST_USE bool session_keep_layout(struct session *session, struct layout *layout,
                                  void (*release)(struct layout *layout), bool own_writes_last);

MUST_USE bool session_run(struct session *session, struct db_query *query);
MUST_USE bool session_script(struct session *session, const char *sql);
MUST_USE bool session_begin(struct session *session);
MUST_USE bool session_commit(struct session *session);
/* Leaves `status` and `why` as they are. Harmless outside a transaction. */
void session_rollback(struct session *session);

/* `ended` is called once, when the transaction ends, or at once if there is none. */
struct commit_watcher {
	void (*ended)(struct commit_watcher *watcher, bool committed);
	struct commit_watcher *next;
};

void session_watch_commit(struct session *session, struct commit_watcher *watcher);

/*
 * With GTIDs, MySQL refuses a write to a MyISAM table once the transaction has written to one of
 * ours. So a transaction that writes to both puts ours off, if this is true.
 */
bool session_must_defer_own_writes(const struct session *session);
/*
 * Where it must: until the commit or session_catch_up, writes to our own tables only queue up.
 * They report no changed rows, and reads do not see them.
 */
void session_defer_own_writes(struct session *session);
MUST_USE bool session_catch_up(struct session *session);
