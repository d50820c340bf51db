#include "feeder/retention.h"

#include "store/inbox_upkeep.h"
#include "store/labels.h"
#include "store/lease.h"
#include "store/refs.h"

static const msec STEP_PAUSE = 50;
static const msec FAILURE_PAUSE = 10 * SECOND;
static const msec CLAIMS_PAUSE = 5 * SECOND;
static const msec CLAIMS_KEPT = 90 * DAY;
static const msec REFS_KEPT = 90 * DAY;

static msec server_now(const struct retention_walks *walks)
{
	return clock_steady() + walks->env->time.clock.ahead;
}

/*
 * How old a stamp must look for its row to be `keep` old for certain: older by each time that the
 * server's clock was set forward since, and by a stop whose length only a clock vouches for.
 */
static msec apparent_age(const struct retention_walks *walks, msec keep)
{
	const struct server_clock *clock = &walks->env->time.clock;
	msec now = server_now(walks);

	if (!keep)
		return 0;
	msec cutoff = now - (clock_steady() - journal_older_than(walks->env->journal, keep));

	for (size_t i = clock->step_count; i-- > 0;)
		if (cutoff <= clock->steps[i].showed + clock->steps[i].size)
			cutoff -= clock->steps[i].size;
	return now - cutoff;
}

static msec pass_pause(msec keep)
{
	return keep ? least(keep / 10, HOUR) : HOUR;
}

static bool trim_outbox(struct retention_walks *walks, msec *pause, struct task_error *error)
{
	const struct database_config *settings = walks->env->settings;
	struct retention retention = { apparent_age(walks, settings->delete_after),
		                       apparent_age(walks, settings->blank_after),
		                       walks->outbox_after };

	if ((retention.delete_after || retention.blank_after) &&
	    !task_check(walks->env, outbox_retire(&walks->env->outbox, &retention), error))
		return false;
	walks->outbox_after = retention.after;
	*pause = retention.after.text[0] ? STEP_PAUSE
	                                 : least(pass_pause(settings->delete_after),
	                                         pass_pause(settings->blank_after));
	return true;
}

static bool trim_inbox(struct retention_walks *walks, msec *pause, struct task_error *error)
{
	struct session *session = &walks->env->session;
	msec keep = inbox_kept_for(walks->env->settings);

	if (keep &&
	    !task_check(walks->env,
	                inbox_delete_old(session, server_now(walks) - apparent_age(walks, keep),
	                                 &walks->inbox_after),
	                error))
		return error->kind == DB_DENIED &&
		       fault_within(
			       &error->why,
			       "deleting old received messages needs SELECT, UPDATE and DELETE "
			       "on %sinbox",
			       sql_own_prefix(walks->env->settings));
	*pause = walks->inbox_after ? STEP_PAUSE : pass_pause(keep);
	return true;
}

static bool trim_claims(struct retention_walks *walks, msec *pause, struct task_error *error)
{
	msec keep = CLAIMS_KEPT + walks->env->config->sending.report_timeout;

	*pause = CLAIMS_PAUSE;
	/* claims_prune asks the server for the time, so any step until now must be known. */
	return !layout_traits(walks->env->settings)->has_claims_table ||
	       (heartbeat_check_clock(walks->heartbeat, error) &&
	        task_check(walks->env,
	                   claims_prune(&walks->env->session, apparent_age(walks, keep)), error));
}

/* An account without rights on this table is one that adds no references. */
static bool trim_refs(struct retention_walks *walks, msec *pause, struct task_error *error)
{
	struct session *session = &walks->env->session;
	bool any = false;
	bool done = !layout_traits(walks->env->settings)->has_claims_table ||
	            task_check(walks->env,
	                       refs_prune(session,
	                                  server_now(walks) - apparent_age(walks, REFS_KEPT), &any),
	                       error);

	*pause = done && any ? STEP_PAUSE : HOUR;
	return done || error->kind == DB_DENIED;
}

/* Labels go before claims, without which a finished row of Gammu's would count as cancelled. */
static bool trim_labels(struct retention_walks *walks, msec *pause, struct task_error *error)
{
	msec cutoff = server_now(walks) - apparent_age(walks, CLAIMS_KEPT - DAY);
	bool done =
		!layout_traits(walks->env->settings)->has_claims_table ||
		task_check(walks->env,
	                   labels_prune(&walks->env->session, cutoff, &walks->labels_after), error);

	*pause = done && walks->labels_after.text[0] ? STEP_PAUSE : HOUR;
	return done || error->kind == DB_DENIED;
}

/* False if the connection is lost. Any other failure is kept, and holds up no other table. */
static bool trim(struct retention_walks *walks, enum retained_table table, struct task_error *error)
{
	static bool (*const steps[RETAINED_COUNT])(struct retention_walks *, msec *,
	                                           struct task_error *) = {
		[RETAINED_OUTBOX] = trim_outbox, [RETAINED_INBOX] = trim_inbox,
		[RETAINED_CLAIMS] = trim_claims, [RETAINED_REFS] = trim_refs,
		[RETAINED_LABELS] = trim_labels,
	};
	msec pause = 0;
	bool done = steps[table](walks, &pause, error);

	if (!done && task_lost_connection(error))
		return false;
	walks->failures[table] = done ? (struct fault){ "" } : error->why;
	walks->due[table] = clock_now() + (done ? pause : FAILURE_PAUSE);
	return true;
}

bool retention_step(struct retention_walks *walks, struct task_error *error)
{
	const struct fault *failure = NULL;

	if (!walks->env->reconciled || !walks->env->time.clock.known)
		return true;
	journal_prune(walks->env->journal, walks->env->settings->name,
	              walks->heartbeat->self.written_sequence,
	              walks->env->config->sending.report_timeout);
	for (enum retained_table table = 0; table < RETAINED_COUNT; table++) {
		if (clock_now() >= walks->due[table] && !trim(walks, table, error))
			return false;
		if (walks->failures[table].text[0])
			failure = &walks->failures[table];
		task_schedule(walks->env, TASK_RETENTION,
		              greatest(walks->due[table] - clock_now(), STEP_PAUSE));
	}
	return !failure || task_fail(error, "%s", failure->text);
}
