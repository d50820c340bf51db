/*
 * The priorities that have due rows, highest first, as far as the search has come down.
 *
 * Usually each turn makes this list anew. Behind rows that no lane wants, that would cost every
 * poll several queries for each priority, so the list is kept instead. A turn then asks only for
 * the table's newest rows, and for those in watched_keys.h. It reads a priority if one of them has
 * it, if a row with it has fallen due, or if a lane that has rows there has room. Rows that join
 * the queue unnoticed are found by rechecking one priority after the other, and the highest every
 * time, within a small share of the time.
 */
#pragma once

#include "feeder/search/watched_keys.h"
#include "feeder/surveyor.h"

enum {
	NEWEST_ROWS = 32
};

struct listed_priority {
	int priority;
	bool unread;    /* it may have rows that the search has not seen */
	bool rechecked; /* it is unread because of a recheck, which pays for the reading */
	bool backlog;
	bool *left; /* for each lane, whether it has rows here; NULL before the first reading */
};

struct newest_rows {
	uint64_t hashes[NEWEST_ROWS];
	size_t count;
	struct row_key lowest; /* "" if the table had no other rows */
	int64_t highest;       /* so far, if the keys are numbers */
};

struct priority_list {
	struct task_env *env;
	struct surveyor *surveyor;
	struct listed_priority *items;
	size_t count;
	size_t capacity;
	int64_t complete_to; /* no priority above this is missing; -NEVER if none is at all */

	bool kept;
	bool knows_newest;
	struct newest_rows newest;
	struct watched_keys watched;

	msec asked_fallen_due_at;
	msec next_fallen_due;

	int64_t rechecked_to;   /* NEVER between two rounds */
	int rechecks;           /* in this round */
	int64_t recheck_micros; /* spent since the last pause was set */
	int64_t earlier_micros; /* and before that */
	msec next_recheck;

	/* Of this turn: how often it asked for the next priority, and how long that took. */
	int asked;
	int64_t asking_micros;
};

/* Forgets all that it knows of the table, so that the next turn reads every priority. */
void priorities_clear(struct priority_list *list);
void priorities_keep(struct priority_list *list, bool kept);
void priorities_remove(struct priority_list *list, size_t place);

MUST_USE bool priorities_begin_turn(struct priority_list *list, struct task_error *error);
/* Asks the table, if need be, so that `place` has its priority. It is `count` if none is left. */
MUST_USE bool priorities_reach(struct priority_list *list, size_t place, struct task_error *error);
/* True if a round of rechecks has ended. */
bool priorities_end_turn(struct priority_list *list);
