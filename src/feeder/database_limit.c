#include "feeder/database_limit.h"

#include "base/log.h"
#include "base/problem.h"
#include "feeder/write_back.h"
#include "store/reservations.h"
#include "store/usage.h"

#include <string.h>

enum {
	/* Far from the limit, a node reserves ahead, so that most claims need no commit for it. */
	MOST_SPARE = 10000,
	SPARE_SHARE = 16
};

static const msec IDLE_LOOK_PERIOD = 10 * SECOND;

static void follow_config(struct database_limit *limit)
{
	const struct task_env *env = limit->env;
	const struct database_config *settings = config_database(env->config, env->settings->name);
	struct period_parts limits = limits_of_database(settings ? settings : env->settings);

	if (memcmp(&limits, &limit->limits, sizeof limits) == 0)
		return;
	limit->limits = limits;
	limit->spare = 0;
	limit->looked_at = 0;
}

struct balance {
	int64_t held; /* parts of our jobs that have yet to leave */
	struct day today;
	struct reservations reservations;
	struct period_parts taken; /* sent, held, and reserved by others */
};

/* Jobs are counted first, so that a part which leaves meanwhile is counted twice and not never. */
static bool write_usage(struct database_limit *limit, struct balance *balance, bool check,
                        struct task_error *error)
{
	limit->spare = 0;
	balance->held = limits_are_set(&limit->limits) ? source_held_parts(limit->env->source) : 0;
	balance->today = day_today();
	return usage_writer_step(limit->usage, check, error);
}

/* For the same reason, reservations are read before the usage. */
static bool read_balance(struct task_env *env, struct balance *balance)
{
	if (!reservations_read(&env->session, env->outbox.node, balance->today,
	                       &balance->reservations) ||
	    !usage_read_parts(&env->session, NULL, balance->today, &balance->taken))
		return false;
	for (enum period period = 0; period < PERIOD_COUNT; period++)
		balance->taken.per[period] +=
			balance->held + balance->reservations.others.per[period];
	return true;
}

static bool write_reservation(struct task_env *env, const struct balance *balance, int64_t spare)
{
	return reservation_write(&env->session, env->outbox.node, balance->today,
	                         &balance->reservations, balance->held + spare);
}

/* Makes `spare` at least `begun`, and as much of `fresh` more as there is room for. */
static bool reserve(struct database_limit *limit, int64_t begun, int64_t fresh,
                    struct task_error *error)
{
	struct task_env *env = limit->env;
	struct balance balance = { 0 };

	if (!write_usage(limit, &balance, true, error))
		return false;
	if (limit->usage->behind)
		return true;
	if (!task_check(env, reservations_lock(&env->session) && read_balance(env, &balance),
	                error))
		return false;

	int64_t left = greatest(limits_left(&limit->limits, &balance.taken) - begun, 0);
	int64_t spare = begun + least(left, fresh + least(left / SPARE_SHARE, MOST_SPARE));
	limit->reserving = true;
	if (!task_check(env,
	                write_reservation(env, &balance, spare) && session_commit(&env->session),
	                error))
		return false;
	limit->spare = spare;
	return true;
}

static void wait_for_room(struct database_limit *limit, int64_t wanted)
{
	limit->wanted = wanted;
	source_set_limited(limit->env->source, wanted);
	if (wanted) {
		task_schedule(limit->env, TASK_USAGE, 0);
		return;
	}
	search_rewind(limit->search, NO_LANE);
	task_schedule(limit->env, TASK_CLAIM, 0);
}

/* One that the journal knows cannot go back to the queue, and had its parts reserved before. */
static bool has_begun(const struct job *job)
{
	return job->progress.entry;
}

static int64_t parts_to_go(const struct job *job)
{
	return (int64_t)job->plan.parts - job->progress.parts_done;
}

/* Such a row would hold up all others until it expired. */
static bool fail_if_too_long(const struct database_limit *limit, const struct job *job)
{
	enum period period =
		limits_obstacle(&limit->limits, &(struct period_parts){ 0 }, job->plan.parts);
	struct row_error error;

	if (period == PERIOD_COUNT)
		return false;
	row_error_set(&error, "too_long",
	              "the body needs %u parts, more than its database may send in a %s",
	              job->plan.parts, period_name(period));
	source_end(limit->env->source, job, ROW_FAILED, &error);
	return true;
}

/* After the first that does not fit, none may pass, or short messages would overtake it. */
static bool keep_those_that_fit(struct database_limit *limit, struct job **jobs, size_t *count,
                                struct task_error *error)
{
	struct row_result *surplus = memory_resize(NULL, *count, sizeof *surplus);
	size_t surplus_count = 0;
	size_t kept = 0;

	for (size_t i = 0; i < *count; i++) {
		struct job *job = jobs[i];

		if (has_begun(job)) {
			jobs[kept++] = job;
		} else if (fail_if_too_long(limit, job)) {
			job_free(job);
		} else if (!limit->wanted && parts_to_go(job) <= limit->spare) {
			limit->spare -= parts_to_go(job);
			jobs[kept++] = job;
		} else {
			if (!limit->wanted)
				wait_for_room(limit, parts_to_go(job));
			surplus[surplus_count++] = (struct row_result){ .claim = job_claim(job),
				                                        .status = ROW_QUEUED };
			job_free(job);
		}
	}
	*count = kept;

	bool given_back = write_now(limit->results, surplus, surplus_count, error);
	free(surplus);
	return given_back;
}

bool database_limit_admit(struct database_limit *limit, struct job **jobs, size_t *count,
                          struct task_error *error)
{
	int64_t begun = 0;
	int64_t fresh = 0;

	follow_config(limit);
	if (!*count || !limits_are_set(&limit->limits))
		return true;
	for (size_t i = 0; i < *count; i++)
		*(has_begun(jobs[i]) ? &begun : &fresh) += parts_to_go(jobs[i]);
	if (limit->wanted)
		fresh = 0;
	if (begun + fresh > limit->spare && !reserve(limit, begun, fresh, error))
		return false;
	limit->spare = greatest(limit->spare - begun, 0);
	return keep_those_that_fit(limit, jobs, count, error);
}

static void note_obstacle(struct database_limit *limit, enum period period)
{
	struct feeder_status *status = limit->env->status;
	int64_t reached = period == PERIOD_COUNT ? 0 : limit->limits.per[period];

	if (reached && !limit->reached_limit)
		log_warning("database %s has reached its limit of %lld part(s) a %s", status->name,
		            (long long)reached, period_name(period));
	else if (!reached && limit->reached_limit)
		log_info("database %s is within its limits again", status->name);
	pthread_mutex_lock(&status->lock);
	limit->reached_limit = reached;
	limit->reached_period = period;
	limit->rows_wait = limit->wanted;
	pthread_mutex_unlock(&status->lock);
}

static bool needs_a_look(const struct database_limit *limit)
{
	return limit->reserving || limit->wanted || limit->reached_limit ||
	       (limits_are_set(&limit->limits) &&
	        clock_now() - limit->looked_at >= IDLE_LOOK_PERIOD);
}

bool database_limit_step(struct database_limit *limit, struct task_error *error)
{
	struct task_env *env = limit->env;
	struct balance balance = { 0 };

	follow_config(limit);
	if (!write_usage(limit, &balance, !env->reconciled, error))
		return false;
	/* Until the rows of an earlier run are jobs again, their reservation must stay. */
	if (limit->usage->behind || !env->reconciled || !needs_a_look(limit))
		return true;
	if (!task_check(env, read_balance(env, &balance) && write_reservation(env, &balance, 0),
	                error))
		return false;
	limit->reserving = balance.held;
	limit->looked_at = clock_now();

	enum period obstacle =
		limits_obstacle(&limit->limits, &balance.taken, greatest(limit->wanted, 1));
	bool never_fits = limits_left(&limit->limits, &(struct period_parts){ 0 }) < limit->wanted;
	if (limit->wanted && (obstacle == PERIOD_COUNT || never_fits))
		wait_for_room(limit, 0);
	note_obstacle(limit, obstacle);
	return true;
}

void database_limit_describe(const struct database_limit *limit, json_t *problems)
{
	static const char *const codes[] = { "daily_limit_reached", "monthly_limit_reached" };
	const char *name = limit->env->settings->name;
	enum period period = limit->reached_period;

	if (limit->reached_limit)
		problem_add(
			problems,
			(struct problem){ codes[period], !limit->rows_wait, "database", name,
		                          .count = limit->reached_limit },
			"database %s has reached its limit of %lld part(s) a %s; queued rows wait "
			"for the next %s, or for a higher limit_per_%s",
			name, (long long)limit->reached_limit, period_name(period),
			period_name(period), period_name(period));
}
