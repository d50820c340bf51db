#include "feeder/phone_indexing.h"

enum {
	NEARBY_IDS = 200,
	BURST_ROWS_A_SECOND = 1000,
	/*
	 * Rows that only wait must cost the server little. So the allowance is one row for each
	 * that is claimed, and this many more. It can be saved up for a batch of the usual size.
	 */
	ALLOWED_ROWS_A_SECOND = 200,
	MOST_SAVED_ROWS = 10000
};

/* A search reads what is not yet indexed from the table, so there is no hurry. */
static const msec NEW_ROWS_PAUSE = 3 * SECOND;
static const msec LONGEST_NEW_ROWS_PAUSE = 30 * SECOND;
static const msec LONGEST_BURST = 30 * SECOND;
static const msec SLICE = 15;
static const msec SHORTEST_PAUSE = 20;
static const msec FIRST_PASS_AFTER = 5 * MINUTE;
static const msec PASS_PAUSE = DAY;
static const msec PASS_STEP_PAUSE = 100;

static bool is_near(const struct id_range *range, int64_t id)
{
	return id <= range->above
	               ? (uint64_t)range->above - (uint64_t)id < NEARBY_IDS
	               : id < range->below || (uint64_t)id - (uint64_t)range->below < NEARBY_IDS;
}

void phone_indexing_note_claim(struct phone_indexing *indexing, const struct row_key *key)
{
	size_t count = indexing->claimed_count;
	int64_t id = 0;

	if (!indexing->claims++)
		task_schedule(indexing->env, TASK_PHONES, NEW_ROWS_PAUSE);
	indexing->allowance++;
	if (!text_to_number(key->text, &id) || id == BELOW_ALL_IDS || id == ABOVE_ALL_IDS)
		return;

	struct id_range *last = &indexing->claimed[count ? count - 1 : 0];
	if (count == COUNT_OF(indexing->claimed) || (count && is_near(last, id))) {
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
	indexing->passes[list] = (struct id_range){ 0 };
	return true;
}

/* How long the list must wait until it may take another step. */
static msec wait_for_allowance(struct phone_indexing *indexing, enum phone_list list)
{
	msec now = clock_now();

	if (list != PHONES_OUTBOX || !indexing->caught_up)
		return 0;
	int64_t earned = (now - indexing->allowed_at) * ALLOWED_ROWS_A_SECOND / SECOND;

	indexing->allowance =
		greatest(indexing->allowance, least(indexing->allowance + earned, MOST_SAVED_ROWS));
	indexing->allowed_at = now;
	return greatest(-indexing->allowance, 0) * SECOND / ALLOWED_ROWS_A_SECOND;
}

static void charge_step(struct phone_indexing *indexing, bool more)
{
	if (!indexing->caught_up)
		indexing->allowance = MOST_SAVED_ROWS;
	else if (more)
		indexing->allowance -= PHONE_INDEX_STEP_ROWS;
	else
		indexing->allowance = least(indexing->allowance, MOST_SAVED_ROWS);
	indexing->caught_up |= !more;
}

static bool add_new_rows(struct phone_indexing *indexing, enum phone_list list)
{
	struct deadline by = deadline_after(SLICE);
	bool more = true;

	if (clock_now() < indexing->new_rows_due[list])
		return true;
	while (more && !wait_for_allowance(indexing, list) && !deadline_passed(by)) {
		if (!phone_index_add_new(&indexing->env->session, list, &more))
			return may_do_without(indexing, list);
		if (list == PHONES_OUTBOX)
			charge_step(indexing, more);
	}
	indexing->new_rows_due[list] = clock_now() + (more ? wait_for_allowance(indexing, list)
	                                                   : indexing->new_rows_pause);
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

static bool go_on_with_pass(struct phone_indexing *indexing)
{
	if (!indexing->pass_due)
		indexing->pass_due = clock_now() + FIRST_PASS_AFTER;
	if (clock_now() >= indexing->pass_due) {
		indexing->pass_due = clock_now() + PASS_PAUSE;
		for (enum phone_list list = 0; list < PHONE_LIST_COUNT; list++)
			indexing->passes[list] =
				(struct id_range){ BELOW_ALL_IDS, .below = ABOVE_ALL_IDS };
	}
	for (enum phone_list list = 0; list < PHONE_LIST_COUNT; list++) {
		if (id_range_is_empty(&indexing->passes[list]))
			continue;
		if (clock_now() < indexing->pass_step_due)
			return true;
		indexing->pass_step_due = clock_now() + PASS_STEP_PAUSE;
		return phone_index_verify(&indexing->env->session, list, &indexing->passes[list]) ||
		       may_do_without(indexing, list);
	}
	indexing->pass_step_due = indexing->pass_due;
	return true;
}

/*
 * Inserting and sending come first, unless they go on for so long that searches would suffer. While
 * there is none of either, new rows are looked for less and less often.
 */
static bool look_at_traffic(struct phone_indexing *indexing, bool *gives_way)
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
	if (indexing->claims || last_key != indexing->last_key || !indexing->looked_at) {
		indexing->new_rows_pause = NEW_ROWS_PAUSE;
		indexing->new_rows_due[PHONES_OUTBOX] =
			least(indexing->new_rows_due[PHONES_OUTBOX], now + NEW_ROWS_PAUSE);
	} else if (now >= indexing->new_rows_due[PHONES_OUTBOX]) {
		indexing->new_rows_pause =
			least(2 * indexing->new_rows_pause, LONGEST_NEW_ROWS_PAUSE);
	}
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

	if (!task_check(env, look_at_traffic(indexing, &gives_way), error))
		return false;
	if (gives_way) {
		task_schedule(env, TASK_PHONES, SECOND);
		return true;
	}
	if (!task_check(env,
	                add_new_rows(indexing, PHONES_OUTBOX) &&
	                        add_new_rows(indexing, PHONES_INBOX) && verify_claimed(indexing) &&
	                        go_on_with_pass(indexing),
	                error))
		return false;

	msec next = indexing->claimed_count ? 0 : indexing->pass_step_due;
	for (enum phone_list list = 0; list < PHONE_LIST_COUNT; list++)
		next = least(next, indexing->new_rows_due[list]);
	/* It rests for longer than it worked, which leaves the database to others. */
	env->not_before[TASK_PHONES] = clock_now() + SHORTEST_PAUSE + 2 * (clock_now() - began);
	task_schedule(env, TASK_PHONES, greatest(next - clock_now(), 0));
	return true;
}
