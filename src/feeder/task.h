/*
 * What each of a feeder's tasks is given. Tasks run on the feeder's thread, one at a time, with a
 * session borrowed. A task's own state, and the other tasks that it uses, are in its own header.
 * A function that fails returns false and fills in `error`.
 */
#pragma once

#include "database/database.h"
#include "database/layout_traits.h"
#include "feeder/server_time.h"
#include "feeder/status.h"
#include "scheduler/source.h"
#include "store/outbox.h"

/* In the order in which they run when several are due. */
enum task {
	TASK_HEARTBEAT,
	TASK_SURVEY,
	TASK_CLAIM,
	TASK_RECEIVE,
	TASK_WRITE_BACK,
	TASK_GIVE_BACK,
	TASK_USAGE,
	TASK_IDLE_CHECK,
	TASK_BLOCKLIST,
	TASK_REVIEW,
	TASK_RECONCILE,
	TASK_CANCEL,
	TASK_RETENTION,
	TASK_ANNOUNCE,
	TASK_PHONES,
	TASK_COUNT
};

struct task_env {
	const struct database_config *settings;
	struct config *config; /* the current one */
	struct journal *journal;
	struct source *source;
	struct notifier *notifier;
	struct feeder_status *status;
	msec started_at;

	struct session session;
	struct outbox outbox;
	struct outbox_findings findings;
	struct server_time time;
	struct campaign_states campaigns;
	json_t *to_cancel; /* its keys: the cancelled campaigns that may have queued rows */
	struct phone_indexing *phones;

	msec due[TASK_COUNT];
	msec not_before[TASK_COUNT];
	bool reconciled; /* while false, claiming waits for TASK_RECONCILE */

	/* What TASK_IDLE_CHECK has just found out, for the three tasks that follow it. */
	bool idle;               /* there are no rows or numbers to read */
	int64_t no_campaigns_at; /* in microseconds; 0 if there may be some */
};

struct task_error {
	enum db_status kind; /* DB_BUSY if the cause is not in the database */
	bool lost_conflict;  /* another transaction won, so trying again at once helps */
	struct fault why;
};

/* Makes the task due after `delay`, unless it is due sooner. */
void task_schedule(struct task_env *env, enum task task, msec delay);

void task_error_from_session(struct task_error *error, const struct session *session);

/* Wraps a call to the database: returns `done`, and fills in `error` if that is false. */
static inline bool task_check(const struct task_env *env, bool done, struct task_error *error)
{
	if (!done)
		task_error_from_session(error, &env->session);
	return done;
}

/* For a cause that is not in the database. Both are false, as fault_set is. */
#define task_fail(error, ...)                                                                      \
	(*(error) = (struct task_error){ .kind = DB_BUSY }, fault_set(&(error)->why, __VA_ARGS__))

static inline bool task_journal_failed(struct task_error *error)
{
	return task_fail(error, "the journal cannot be written");
}

/* The statement was refused for its data, so the other rows of its batch may still pass. */
bool task_was_refused(const struct task_error *error);
bool task_lost_connection(const struct task_error *error);
