/* Keeps the phone index (store/browse/phone_index.h) up to date, between the other tasks. */
#pragma once

#include "feeder/task.h"
#include "store/browse/phone_index.h"

struct phone_indexing {
	struct task_env *env;
	enum task task; /* the one that runs phone_indexing_step */
	msec new_rows_due[PHONE_LIST_COUNT];

	/* What tells a burst. */
	msec looked_at;
	msec calm_at;
	int64_t last_key;
	int64_t claims; /* since `looked_at` */

	/* A claimed row may have been edited since it was indexed. */
	struct id_range claimed[256];
	size_t claimed_count;

	/* Once a day everything is compared, which also forgets the rows that were deleted. */
	struct id_range laps[PHONE_LIST_COUNT];
	msec lap_due;
	msec lap_step_due;
};

void phone_indexing_note_claim(struct phone_indexing *indexing, const struct row_key *key);
MUST_USE bool phone_indexing_step(struct phone_indexing *indexing, struct task_error *error);
