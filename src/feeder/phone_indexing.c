#include "feeder/phone_indexing.h"

enum {
	NEARBY_IDS = 200,
	BURST_ROWS_A_SECOND = 1000
};

/* A search reads what is not yet indexed from the table, so there is no hurry. */
static const msec NEW_ROWS_PAUSE = 3 * SECOND;
static const msec LONGEST_BURST = 30 * SECOND;
static const msec SLICE = 15;
static const msec SHORTEST_PAUSE = 20;
static const msec FIRST_LAP_AFTER = 5 * MINUTE;
static const msec LAP_PAUSE = DAY;
static const msec LAP_STEP_PAUSE = 100;

void phone_indexing_note_claim(struct phone_indexing *indexing, const struct row_key *key)
{
	size_t count = indexing->claimed_count;
	int64_t id = 0;

	indexing->claims++;
	if (!text_to_number(key->text, &id) || id <= -NEVER || id >= NEVER)
		return;

	struct id_range *last = &indexing->claimed[count ? count - 1 : 0];
	if (count == COUNT_OF(indexing->claimed) ||
	    (count && id > last->above - NEARBY_IDS && id < last->below + NEARBY_IDS)) {
		last->above = least(last->above, id - 1);
		last->below = greatest(last->below, id + 1);
	} else {
		indexing->claimed[indexing->claimed_count++] =
			(struct id_range){ id - 1, .below = id + 1 };
	}
}

/* An account that may not read the inbox cannot search it either. */
static bool may_do_without(struct phone_indexing *indexing, enum phone_list list)
{
	if (list != PHONES_INBOX || indexing->env->session.status != DB_DENIED)
		return false;
	indexing->new_rows_due[list] = clock_now() + HOUR;
	indexing->laps[list] = (struct id_range){ 0 };
	return true;
}

static bool add_new_rows(struct phone_indexing *indexing, enum phone_list list)
{
	struct deadline by = deadline_after(SLICE);
	bool more = false;

	if (clock_now() < indexing->new_rows_due[list])
		return true;
	do {
		if (!phone_index_add_new(&indexing->env->session, list, &more))
			return may_do_without(indexing, list);
	} while (more && !deadline_passed(by));
	indexing->new_rows_due[list] = more ? 0 : clock_now() + NEW_ROWS_PAUSE;
	return true;
}

static bool verify_claimed(struct phone_indexing *indexing)
{
	if (!indexing->claimed_count)
		return true;

	struct id_range *last = &indexing->claimed[indexing->claimed_count - 1];
	if (!phone_index_verify(&indexing->env->session, PHONES_OUTBOX, last))
		return false;
	indexing->claimed_count -= id_range_is_empty(last);
	return true;
}

static bool go_on_with_lap(struct phone_indexing *indexing)
{
	if (!indexing->lap_due)
		indexing->lap_due = clock_now() + FIRST_LAP_AFTER;
	if (clock_now() >= indexing->lap_due) {
		indexing->lap_due = clock_now() + LAP_PAUSE;
		for (enum phone_list list = 0; list < PHONE_LIST_COUNT; list++)
			indexing->laps[list] =
				(struct id_range){ BELOW_ALL_IDS, .below = ABOVE_ALL_IDS };
	}
	for (enum phone_list list = 0; list < PHONE_LIST_COUNT; list++) {
		if (id_range_is_empty(&indexing->laps[list]))
			continue;
		if (clock_now() < indexing->lap_step_due)
			return true;
		indexing->lap_step_due = clock_now() + LAP_STEP_PAUSE;
		return phone_index_verify(&indexing->env->session, list, &indexing->laps[list]) ||
		       may_do_without(indexing, list);
	}
	indexing->lap_step_due = indexing->lap_due;
	return true;
}

/* Inserting and sending come first, unless they go on for so long that searches would suffer. */
static bool look_for_burst(struct phone_indexing *indexing, bool *gives_way)
{
	struct session *session = &indexing->env->session;
	int64_t last_key = 0;
	msec now = clock_now();

	if (session->layout->last_key &&
	    !sql_number(session, session->layout->last_key, NULL, &last_key))
		return false;

	double rows = (double)indexing->claims + (double)last_key - (double)indexing->last_key;
	double seconds = (double)(now - indexing->looked_at) / SECOND;

	if (!indexing->looked_at || rows <= BURST_ROWS_A_SECOND * seconds)
		indexing->calm_at = now;
	*gives_way = indexing->calm_at < now && now < indexing->calm_at + LONGEST_BURST;
	indexing->looked_at = now;
	indexing->last_key = last_key;
	indexing->claims = 0;
	return true;
}

bool phone_indexing_step(struct phone_indexing *indexing, struct task_error *error)
{
	struct task_env *env = indexing->env;
	msec began = clock_now();
	bool gives_way = false;

	if (!task_check(env, look_for_burst(indexing, &gives_way), error))
		return false;
	if (gives_way) {
		task_schedule(env, indexing->task, SECOND);
		return true;
	}
	if (!task_check(env,
	                add_new_rows(indexing, PHONES_OUTBOX) &&
	                        add_new_rows(indexing, PHONES_INBOX) && verify_claimed(indexing) &&
	                        go_on_with_lap(indexing),
	                error))
		return false;

	msec next = indexing->claimed_count ? 0 : indexing->lap_step_due;
	for (enum phone_list list = 0; list < PHONE_LIST_COUNT; list++)
		next = least(next, indexing->new_rows_due[list]);
	/* It rests for longer than it worked, which leaves the database to others. */
	env->not_before[indexing->task] = clock_now() + SHORTEST_PAUSE + 2 * (clock_now() - began);
	task_schedule(env, indexing->task, greatest(next - clock_now(), 0));
	return true;
}
