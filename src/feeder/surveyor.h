/* The task that keeps the search's ranges up to date, within a small share of the time. */
#pragma once

#include "feeder/task.h"
#include "store/survey.h"

/* Starts from `{ env }`. */
struct surveyor {
	struct task_env *env;
	struct survey survey;
	msec next_step_at;
	bool tail_may_be_long;
	msec tail_checked_at;
	bool has_fallen_due; /* a row with this priority, and the search has yet to learn that */
	int fallen_due;
};

/* Where to search. For someone else's table there are no ranges until the first pass ends. */
const struct key_ranges *surveyor_ranges(struct surveyor *surveyor);
/* A search has tried that many priorities, and took that long to learn which there are. */
void surveyor_note_search(struct surveyor *surveyor, int priorities, int64_t micros);
/* The search has heard of this due row, and must be able to find it. */
void surveyor_note_row(struct surveyor *surveyor, const struct newest_row *row);
MUST_USE bool surveyor_step(struct surveyor *surveyor, struct task_error *error);
