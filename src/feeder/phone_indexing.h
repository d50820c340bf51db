/* Keeps the phone index (store/browse/phone_index.h) up to date, between the other tasks. */
#pragma once

#include "feeder/task.h"
#include "store/browse/phone_index.h"

struct phone_indexing {
	struct task_env *env;
	msec new_rows_due[PHONE_LIST_COUNT];
	msec new_rows_pause; /* it grows while nothing happens */

	/* Once the rows of the start are done, the outbox's new rows are indexed as this allows. */
	bool caught_up;
	int64_t allowance; /* in rows */
	msec allowed_at;

	/* What tells a burst. */
	msec looked_at;
	msec calm_at;
	int64_t last_key;
	int64_t claims; /* since `looked_at` */

	/* A claimed row may have been edited since it was indexed. */
	struct id_range claimed[256];
	size_t claimed_count;

	/* Once a day everything is compared, which also forgets the rows that were deleted. */
	struct id_range passes[PHONE_LIST_COUNT];
	msec pass_due;
	msec pass_step_due;
};

void phone_indexing_note_claim(struct phone_indexing *indexing, const struct row_key *key);
MUST_USE bool phone_indexing_step(struct phone_indexing *indexing, struct task_error *error);
