#include "feeder/search/priorities.h"

#include <string.h>

enum {
	RECHECK_FACTOR = 80, /* rechecking takes an eightieth of the time */
	FALLEN_DUE_FACTOR = 160,
	RECHECKS_A_TURN = 4,
	RECHECK_MICROS_A_TURN = 2000,
	NEWER_ROWS_PAGE = 1000
};

static const msec SHORTEST_RECHECK_PAUSE = 50;
static const msec LONGEST_RECHECK_PAUSE = 10 * SECOND;
/* One query may take longer than another to reach the server. */
static const msec FALLEN_DUE_OVERLAP = 200;

void priorities_remove(struct priority_list *list, size_t place)
{
	free(list->items[place].left);
	list->count--;
	memmove(list->items + place, list->items + place + 1,
	        (list->count - place) * sizeof *list->items);
}

void priorities_clear(struct priority_list *list)
{
	while (list->count)
		priorities_remove(list, list->count - 1);
	list->complete_to = NEVER;
	list->rechecked_to = NEVER;
	list->rechecks = 0;
	list->knows_newest = false;
	list->asked_fallen_due_at = clock_now();
}

void priorities_keep(struct priority_list *list, bool kept)
{
	if (kept == list->kept)
		return;
	list->kept = kept;
	list->recheck_micros = list->earlier_micros = 0;
	priorities_clear(list);
}

/* The place of the first priority that is lower. */
static size_t place_below(const struct priority_list *list, int64_t priority)
{
	size_t first = 0;

	for (size_t end = list->count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (list->items[middle].priority >= priority)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

static struct listed_priority *mark_unread(struct priority_list *list, int priority)
{
	size_t place = place_below(list, (int64_t)priority + 1);

	if (place == list->count || list->items[place].priority != priority) {
		list->items =
			memory_grow(list->items, list->count, &list->capacity, sizeof *list->items);
		memmove(list->items + place + 1, list->items + place,
		        (list->count++ - place) * sizeof *list->items);
		list->items[place] = (struct listed_priority){ .priority = priority };
	}
	list->items[place].unread = true;
	return &list->items[place];
}

static bool ask_for_next(struct priority_list *list, int64_t *priority, struct task_error *error)
{
	int64_t began = clock_micros();
	int64_t next = *priority;

	if (!task_check(list->env, outbox_next_priority(&list->env->outbox, &next), error))
		return false;
	*priority = next;
	list->asked++;
	list->asking_micros += clock_micros() - began;
	return true;
}

bool priorities_reach(struct priority_list *list, size_t place, struct task_error *error)
{
	while (list->complete_to != -NEVER &&
	       (place == list->count || list->items[place].priority < list->complete_to)) {
		if (!ask_for_next(list, &list->complete_to, error))
			return false;
		if (list->complete_to != -NEVER)
			mark_unread(list, (int)list->complete_to);
	}
	return true;
}

static void note_due_row(struct priority_list *list, const struct newest_row *row)
{
	mark_unread(list, row->priority);
	surveyor_note_row(list->surveyor, row);
}

struct newest_reading {
	struct priority_list *list;
	struct newest_rows first_page;
	struct row_key last;
	bool last_is_new;
	size_t count;    /* in this page */
	bool has_higher; /* there are keys above all that earlier looks saw, down to this one */
	int64_t lowest_higher;
};

static void note_skipped_keys(struct newest_reading *reading, int64_t key)
{
	struct priority_list *list = reading->list;

	reading->first_page.highest = greatest(reading->first_page.highest, key);
	if (!list->knows_newest || key <= list->newest.highest)
		return;
	if (reading->has_higher)
		watched_keys_add_gap(&list->watched, key, reading->lowest_higher);
	reading->has_higher = true;
	reading->lowest_higher = key;
}

/* A row counts as new again when it falls due, or gets another priority. */
static void read_newest(void *context, const struct newest_row *row)
{
	struct newest_reading *reading = context;
	const struct newest_rows *before = &reading->list->newest;
	uint64_t hash = text_hash(row->key.text, strlen(row->key.text)) ^
	                (row->due ? (uint64_t)row->priority << 32 | UINT32_MAX : 0);

	reading->last = row->key;
	reading->last_is_new = reading->list->knows_newest;
	for (size_t i = 0; i < before->count; i++)
		reading->last_is_new &= before->hashes[i] != hash;
	if (reading->last_is_new && row->due)
		note_due_row(reading->list, row);
	if (!reading->list->env->session.layout->view.text_keys)
		note_skipped_keys(reading, row_key_number(&row->key));
	if (reading->first_page.count < NEWEST_ROWS)
		reading->first_page.hashes[reading->first_page.count++] = hash;
	reading->count++;
}

static bool read_newest_page(struct newest_reading *reading, const struct key_range *between,
                             size_t limit, struct task_error *error)
{
	struct task_env *env = reading->list->env;

	reading->count = 0;
	return task_check(env, outbox_newest(&env->outbox, between, limit, read_newest, reading),
	                  error);
}

static bool look_at_newest(struct priority_list *list, struct task_error *error)
{
	struct newest_reading reading = { .list = list,
		                          .first_page.highest =
		                                  list->knows_newest ? list->newest.highest : 0 };

	if (!read_newest_page(&reading, &(struct key_range){ 0 }, NEWEST_ROWS, error))
		return false;
	if (reading.count == NEWEST_ROWS)
		reading.first_page.lowest = reading.last;
	for (bool more = reading.count == NEWEST_ROWS && reading.last_is_new; more;
	     more = reading.count == NEWER_ROWS_PAGE)
		if (!read_newest_page(&reading,
		                      &(struct key_range){ list->newest.lowest, reading.last },
		                      NEWER_ROWS_PAGE, error))
			return false;
	if (reading.has_higher)
		watched_keys_add_gap(&list->watched, list->newest.highest, reading.lowest_higher);
	list->newest = reading.first_page;
	list->knows_newest = true;
	return true;
}

static void read_watched(void *context, const struct newest_row *row)
{
	struct priority_list *list = context;

	watched_keys_remove(&list->watched, &row->key);
	if (row->due)
		note_due_row(list, row);
}

static bool look_at_watched(struct priority_list *list, struct task_error *error)
{
	watched_keys_expire(&list->watched);
	if (!list->watched.count)
		return true;
	/* A copy, because reading removes keys. */
	struct row_key *keys = memory_copy(list->watched.keys, list->watched.count * sizeof *keys);
	bool read =
		outbox_glance(&list->env->outbox, keys, list->watched.count, read_watched, list);

	free(keys);
	return task_check(list->env, read, error);
}

static void read_fallen_due(void *list, const struct db_value *cell)
{
	mark_unread(list, priority_of(cell));
}

/* The query passes every queued row, so it is only for a round of rechecks that is long. */
static bool look_for_fallen_due(struct priority_list *list, struct task_error *error)
{
	msec now = clock_now();
	int64_t began = clock_micros();

	if (list->surveyor->has_fallen_due)
		mark_unread(list, list->surveyor->fallen_due);
	list->surveyor->has_fallen_due = false;
	if (list->count < RECHECKS_A_TURN || now < list->next_fallen_due)
		return true;
	if (!task_check(list->env,
	                outbox_priorities_fallen_due(&list->env->outbox,
	                                             now - list->asked_fallen_due_at +
	                                                     FALLEN_DUE_OVERLAP,
	                                             read_fallen_due, list),
	                error))
		return false;
	list->asked_fallen_due_at = now;
	list->next_fallen_due =
		now + least(greatest(FALLEN_DUE_FACTOR * (clock_micros() - began) / 1000,
	                             SHORTEST_RECHECK_PAUSE),
	                    LONGEST_RECHECK_PAUSE);
	return true;
}

/* The priorities that it steps over have no due rows any more, unless a new row has just come. */
static bool recheck_next(struct priority_list *list, struct task_error *error)
{
	size_t place = place_below(list, list->rechecked_to);

	if (!ask_for_next(list, &list->rechecked_to, error))
		return false;
	list->rechecks++;
	while (place < list->count && list->items[place].priority > list->rechecked_to)
		if (list->items[place].unread)
			place++;
		else
			priorities_remove(list, place);
	if (list->rechecked_to != -NEVER)
		mark_unread(list, (int)list->rechecked_to)->rechecked = true;
	/* The search has yet to come down to the rest. */
	if (list->rechecked_to <= list->complete_to)
		list->rechecked_to = -NEVER;
	return true;
}

/* An urgent row does not wait for the next round. */
static bool recheck_highest(struct priority_list *list, struct task_error *error)
{
	int64_t highest = NEVER;

	if (!ask_for_next(list, &highest, error))
		return false;
	if (highest != -NEVER)
		mark_unread(list, (int)highest)->rechecked = true;
	return true;
}

static bool recheck(struct priority_list *list, struct task_error *error)
{
	if (list->rechecked_to != NEVER && !recheck_highest(list, error))
		return false;
	do {
		if (!recheck_next(list, error))
			return false;
	} while (list->rechecked_to != -NEVER && list->asked < RECHECKS_A_TURN &&
	         list->asking_micros < RECHECK_MICROS_A_TURN);
	list->recheck_micros += list->asking_micros + 1;
	return true;
}

bool priorities_begin_turn(struct priority_list *list, struct task_error *error)
{
	list->asked = 0;
	list->asking_micros = 0;
	if (!list->kept) {
		priorities_clear(list);
		return true;
	}
	if (list->complete_to != NEVER && clock_now() >= list->next_recheck &&
	    !recheck(list, error))
		return false;
	/* Last, so that no row which the recheck has met overtakes an earlier, more urgent one. */
	return look_for_fallen_due(list, error) && look_at_newest(list, error) &&
	       look_at_watched(list, error);
}

bool priorities_end_turn(struct priority_list *list)
{
	bool round_ended = list->rechecked_to == -NEVER;

	if (round_ended) {
		list->rechecked_to = NEVER;
		list->rechecks = 0;
	}
	if (!list->recheck_micros)
		return round_ended;
	/* One slow answer may be chance, and must not put the next recheck off for long. */
	int64_t micros = least(list->recheck_micros, 4 * list->earlier_micros);
	msec pause = least(greatest(RECHECK_FACTOR * micros / 1000, SHORTEST_RECHECK_PAUSE),
	                   LONGEST_RECHECK_PAUSE);

	list->earlier_micros = list->recheck_micros;
	list->recheck_micros = 0;
	list->next_recheck = greatest(list->next_recheck, clock_now() + pause);
	if (list->rechecked_to != NEVER)
		task_schedule(list->env, TASK_CLAIM, pause);
	return round_ended;
}
