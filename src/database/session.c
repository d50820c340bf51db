#include "database/link.h"
#include "database/sql.h"

#include <stdatomic.h>

bool session_borrow_within(struct session *session, struct database *database, msec timeout)
{
	/* Field by field, because clearing all of `why` would take a third of the borrow. */
	session->config = database->config;
	session->dialect = database->dialect;
	session->layout = database->layout;
	session->timeout = database->config->timeout;
	session->status = DB_LOST;
	session->why.text[0] = '\0';
	session->database = database;
	session->link = NULL;
	session->sample_values = false;

	struct pool_loan *loan = pool_borrow(database->pool, timeout, &session->why);

	if (!loan)
		return false;
	struct session_link *link = loan->item;

	link->loan = loan;
	link->untried = true;
	session->link = link;
	session->dialect = link->dialect;
	if (database->dialect != session->dialect)
		database->dialect = session->dialect;
	session->status = DB_OK;
	return true;
}

bool session_borrow(struct session *session, struct database *database)
{
	return session_borrow_within(session, database, database->config->timeout);
}

bool session_keep_layout(struct session *session, struct layout *layout,
                         void (*release)(struct layout *layout), bool own_writes_last)
{
	struct database *database = session->database;
	struct layout *earlier = NULL;

	if (layout) {
		database->release_layout = release;
		database->own_writes_last = own_writes_last;
	}
	if (layout && !atomic_compare_exchange_strong(&database->layout, &earlier, layout))
		release(layout);
	session->layout = database->layout;
	return session->layout;
}

void session_return(struct session *session)
{
	struct session_link *link = session->link;

	if (link->in_transaction || link->deferring)
		session_rollback(session);
	session->link = NULL;
	if (link->failure == DB_OK)
		pool_return(link->loan, POOL_OK, NULL);
	else if (!link->loan)
		free(link);
	else
		pool_return(link->loan, link->failure == DB_READ_ONLY ? POOL_READ_ONLY : POOL_LOST,
		            &link->failure_reason);
}

static void note_ruin(struct session_link *link, enum db_status status, const struct fault *why)
{
	if (link->failure != DB_OK || (status != DB_LOST && status != DB_READ_ONLY))
		return;
	if (link->loan)
		++*link->losses;
	link->failure = status;
	link->failure_reason = *why;
}

bool session_note(struct session *session, enum db_status status)
{
	struct session_link *link = session->link;

	session->status = status;
	link->lost_conflict = status == DB_BUSY && link->driver->lost_conflict &&
	                      link->driver->lost_conflict(link->connection);
	if (link->loan)
		link->loan->worked_at = clock_coarse();
	note_ruin(link, status, &session->why);
	return status == DB_OK;
}

int64_t session_earlier_losses(const struct session *session)
{
	return session->link->earlier_losses;
}

bool session_lost_conflict(const struct session *session)
{
	return session->status == DB_BUSY && session->link && session->link->lost_conflict;
}

static bool is_usable(struct session *session)
{
	if (session->link->untried)
		link_replace_if_hung_up(session->link, session->database);
	if (session->link->failure == DB_OK)
		return true;
	session->status = session->link->failure;
	session->why = session->link->failure_reason;
	return false;
}

static bool run(struct session *session, struct db_query *query)
{
	struct session_link *link = session->link;

	return is_usable(session) &&
	       session_note(session,
	                    link->driver->run(link->connection, query,
	                                      deadline_after(session->timeout), &session->why));
}

struct watched_read {
	const struct db_query *query;
	bool gave_rows;
};

static void pass_row_on(void *context, const struct db_value *cells)
{
	struct watched_read *read = context;

	read->gave_rows = true;
	if (read->query->on_row)
		read->query->on_row(read->query->context, cells);
}

/* A read can be repeated, so it is its own test of the connection. */
static bool run_first_read(struct session *session, struct db_query *query)
{
	struct deadline by = deadline_after(session->timeout);
	struct watched_read read = { query, false };
	struct db_query watched = *query;

	watched.on_row = pass_row_on;
	watched.context = &read;
	session->link->untried = false;
	bool ran = run(session, &watched);

	query->changed = watched.changed;
	if (session->status != DB_LOST || read.gave_rows || deadline_passed(by))
		return ran;
	link_replace(session->link, session->database);
	return run(session, query);
}

bool session_run(struct session *session, struct db_query *query)
{
	struct session_link *link = session->link;

	query->sample_values |= session->sample_values;
	if (link->deferring && sql_writes_to(query->sql, sql_own_prefix(session->config))) {
		deferred_writes_add(&link->deferred, query);
		return true;
	}
	/* A file that was replaced can still be read, so there a read tests nothing. */
	if (link->untried && !link->driver->hostless && db_is_select(query->sql))
		return run_first_read(session, query);
	return run(session, query);
}

bool session_must_defer_own_writes(const struct session *session)
{
	return session->layout && session->database->own_writes_last &&
	       session->link->in_transaction;
}

void session_defer_own_writes(struct session *session)
{
	if (session_must_defer_own_writes(session))
		session->link->deferring = true;
}

static void stop_deferring(struct session_link *link)
{
	link->deferring = false;
	deferred_writes_clear(&link->deferred);
}

bool session_catch_up(struct session *session)
{
	struct session_link *link = session->link;
	bool ran = true;

	link->deferring = false;
	for (size_t i = 0; ran && i < link->deferred.count; i++)
		ran = session_run(session, &link->deferred.queries[i]);
	stop_deferring(link);
	return ran;
}

bool session_script(struct session *session, const char *sql)
{
	const struct session_link *link = session->link;

	return is_usable(session) &&
	       session_note(session,
	                    link->driver->script(link->connection, sql,
	                                         deadline_after(session->timeout), &session->why));
}

bool session_begin(struct session *session)
{
	struct session_link *link = session->link;

	link->in_transaction =
		is_usable(session) &&
		session_note(session,
	                     link->driver->begin(link->connection, deadline_after(session->timeout),
	                                         &session->why));
	return link->in_transaction;
}

static enum db_status end_transaction(const struct session *session, bool commit, struct fault *why)
{
	struct session_link *link = session->link;

	link->in_transaction = false;
	return link->driver->end(link->connection, commit, deadline_after(session->timeout), why);
}

void session_watch_commit(struct session *session, struct commit_watcher *watcher)
{
	struct commit_watcher **last = &session->link->watchers;

	if (!session->link->in_transaction) {
		watcher->ended(watcher, true);
		return;
	}
	while (*last)
		last = &(*last)->next;
	watcher->next = NULL;
	*last = watcher;
}

static void tell_watchers(struct session_link *link, bool committed)
{
	while (link->watchers) {
		struct commit_watcher *watcher = link->watchers;

		link->watchers = watcher->next;
		watcher->ended(watcher, committed);
	}
}

bool session_commit(struct session *session)
{
	bool committed = session_catch_up(session) && is_usable(session) &&
	                 session_note(session, end_transaction(session, true, &session->why));

	tell_watchers(session->link, committed);
	return committed;
}

/* A ruined connection is about to be closed, which rolls back too. */
void session_rollback(struct session *session)
{
	struct fault why;

	stop_deferring(session->link);
	tell_watchers(session->link, false);
	if (session->link->in_transaction && session->link->failure == DB_OK &&
	    end_transaction(session, false, &why) != DB_OK)
		note_ruin(session->link, DB_LOST, &why);
}
