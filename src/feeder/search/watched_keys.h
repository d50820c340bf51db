/*
 * Keys at which a row may join the queue without being among the table's newest: those that were
 * skipped, since their inserts may have yet to commit, and those of rows that were changed.
 */
#pragma once

#include "store/outbox.h"

/* Starts from `{ 0 }`. The oldest key comes first, and gives way when there is no more room. */
struct watched_keys {
	struct row_key keys[OUTBOX_BATCH];
	msec until[OUTBOX_BATCH];
	size_t count;
};

void watched_keys_add(struct watched_keys *watched, const struct row_key *key);
/* Neither end counts. Of a wide gap, it takes only the keys near the ends. */
void watched_keys_add_gap(struct watched_keys *watched, int64_t below, int64_t above);
void watched_keys_remove(struct watched_keys *watched, const struct row_key *key);
void watched_keys_expire(struct watched_keys *watched);
