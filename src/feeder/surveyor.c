#include "feeder/surveyor.h"

#include "base/log.h"

#include <inttypes.h>

enum {
	REST_FACTOR = 60, /* surveying takes a sixtieth of the time */
	SLOW_SEARCH_MICROS = 2000
};

/* Or a distant server would make each pass over an unindexed table take hours. */
static const msec LONGEST_STEP_REST = 250;
/* A stretch of waiting rows costs the server several times as much. */
static const msec LONGEST_LIVE_STEP_REST = 500;
static const msec LONGEST_SHORTENING = SECOND;
static const msec TAIL_PERIOD = 2 * SECOND;

static bool walks_keys(const struct surveyor *surveyor)
{
	return layout_traits(surveyor->env->settings)->uses_key_ranges;
}

const struct key_ranges *surveyor_ranges(struct surveyor *surveyor)
{
	struct key_ranges *ranges = &surveyor->survey.known.ranges;

	if (!walks_keys(surveyor))
		ranges->count = 1;
	return ranges;
}

void surveyor_note_search(struct surveyor *surveyor, int priorities, int64_t micros)
{
	msec now = clock_now();
	bool slow = micros > SLOW_SEARCH_MICROS || surveyor->survey.known.ranges.lists_priorities;

	if (walks_keys(surveyor) && slow && now >= surveyor->tail_checked_at + TAIL_PERIOD) {
		surveyor->tail_may_be_long = true;
		task_schedule(surveyor->env, TASK_SURVEY, 0);
	} else if (!walks_keys(surveyor) && priorities > FEW_PRIORITIES) {
		task_schedule(surveyor->env, TASK_SURVEY, surveyor->next_step_at - now);
	}
}

void surveyor_note_row(struct surveyor *surveyor, const struct newest_row *row)
{
	if (walks_keys(surveyor) && !surveyor->env->session.layout->view.text_keys)
		ranges_take_in(&surveyor->survey.known.ranges, &row->key, row->priority);
}

static void note_abandoned(struct task_env *env, int64_t abandoned)
{
	if (abandoned > env->status->abandoned)
		log_warning("database %s: %" PRId64
		            " row(s) were left in flight by another gateway, and are not sent; see "
		            "`smsbridge check`",
		            env->settings->name, abandoned);
	pthread_mutex_lock(&env->status->lock);
	env->status->abandoned = abandoned;
	pthread_mutex_unlock(&env->status->lock);
}

/* Without a rest, because until it is done each search reads all of these rows. */
static bool shorten_tail(struct surveyor *surveyor, struct task_error *error)
{
	struct deadline by = deadline_after(LONGEST_SHORTENING);
	bool short_now = false;

	while (!short_now && !deadline_passed(by))
		if (!task_check(surveyor->env,
		                survey_shorten_tail(&surveyor->env->session, &surveyor->survey,
		                                    &short_now),
		                error))
			return false;
	surveyor->tail_may_be_long = !short_now;
	surveyor->tail_checked_at = clock_now();
	return !short_now ||
	       task_check(surveyor->env,
	                  survey_age_tail(&surveyor->env->session, &surveyor->survey), error);
}

static msec rest_since(int64_t micros)
{
	return REST_FACTOR * (clock_micros() - micros) / 1000;
}

/* The first pass runs at full speed, because claiming waits for it. */
static bool walk_keys(struct surveyor *surveyor, struct task_error *error)
{
	struct task_env *env = surveyor->env;
	const struct surveyed *known = &surveyor->survey.known;
	bool unindexed = env->session.layout->unindexed;
	int64_t began = clock_micros();
	bool pass_ended = false;

	if (!task_check(env, survey_step(&env->session, &surveyor->survey, &pass_ended), error))
		return false;
	msec longest =
		surveyor->survey.found.ends_live ? LONGEST_LIVE_STEP_REST : LONGEST_STEP_REST;
	msec rest = known->ranges.count ? least(rest_since(began), unindexed ? longest : HOUR) : 0;

	if (pass_ended) {
		note_abandoned(env, known->abandoned);
		task_schedule(env, TASK_CLAIM, 0);
		rest += unindexed || known->ranges.lists_priorities ? SECOND : 10 * SECOND;
	}
	surveyor->next_step_at = clock_now() + rest;
	return true;
}

static bool list_priorities(struct surveyor *surveyor, struct task_error *error)
{
	struct task_env *env = surveyor->env;
	struct key_ranges *ranges = &surveyor->survey.known.ranges;
	int64_t began = clock_micros();

	if (!task_check(env, survey_priorities(&env->session, ranges), error))
		return false;
	surveyor->next_step_at = clock_now() + SECOND + rest_since(began);
	if (ranges->lists_priorities) {
		env->not_before[TASK_CLAIM] = 0;
		task_schedule(env, TASK_CLAIM, 0);
		task_schedule(env, TASK_SURVEY, surveyor->next_step_at - clock_now());
	}
	return true;
}

bool surveyor_step(struct surveyor *surveyor, struct task_error *error)
{
	if (!walks_keys(surveyor))
		return list_priorities(surveyor, error);
	if (surveyor->tail_may_be_long) {
		if (!shorten_tail(surveyor, error))
			return false;
		surveyor->env->not_before[TASK_CLAIM] = 0;
		if (surveyor->survey.known.ranges.lists_priorities)
			surveyor->next_step_at =
				least(surveyor->next_step_at, clock_now() + SECOND);
	}
	if (clock_now() >= surveyor->next_step_at && !walk_keys(surveyor, error))
		return false;
	if (survey_note_time(&surveyor->survey)) {
		surveyor->has_fallen_due = true;
		surveyor->fallen_due = surveyor->survey.known.soon_priority;
		task_schedule(surveyor->env, TASK_CLAIM, 0);
	}
	if (surveyor->survey.known.soon_at)
		task_schedule(surveyor->env, TASK_SURVEY,
		              surveyor->survey.known.soon_at - clock_now());
	task_schedule(surveyor->env, TASK_SURVEY,
	              surveyor->tail_may_be_long ? 0 : surveyor->next_step_at - clock_now());
	return true;
}
