/* The insides of a database and of a session, for the code that implements or wraps them. */
#pragma once

#include "database/database.h"
#include "database/deferred_writes.h"
#include "database/url.h"

struct database {
	const struct database_config *config;
	const struct db_driver *driver;
	const struct db_dialect *_Atomic dialect;
	struct pool *pool;
	struct host_source *host_source;
	struct layout *_Atomic layout; /* NULL until a session has found it */
	void (*_Atomic release_layout)(struct layout *layout);
	_Atomic bool own_writes_last;
};

/* A pooled connection. */
struct session_link {
	const struct db_driver *driver;
	void *connection;
	const struct db_dialect *dialect;
	_Atomic int64_t *losses; /* counts the pool's connections that failed in use or when idle */
	int64_t earlier_losses;

	/* While it is borrowed. */
	struct pool_loan *loan; /* NULL if it died and no other was to be had */
	bool untried;           /* the borrower has made no call yet */
	bool in_transaction;
	bool lost_conflict; /* in the last call */
	bool deferring;
	struct deferred_writes deferred;
	struct commit_watcher *watchers;
	enum db_status failure; /* DB_OK, or the failure that made it unusable */
	struct fault failure_reason;
};

/* A pool of session_links, without hosts. Takes `url`. */
struct pool *database_pool_open(const struct database_config *config, struct database_url *url);

/*
 * A borrow makes no system call, so the connection may be dead. These put another into the same
 * link, before any work depends on it. If there is none, `failure` says why.
 */
void link_replace(struct session_link *link, struct database *database);
void link_replace_if_hung_up(struct session_link *link, struct database *database);

/* session_borrow, waiting no longer than `timeout`. */
MUST_USE bool session_borrow_within(struct session *session, struct database *database,
                                    msec timeout);
/* Takes note of how a call to the driver ended, which left its reason in `session->why`. */
bool session_note(struct session *session, enum db_status status);
