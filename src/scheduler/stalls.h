/* Rows that are due and do not move, as problems with their reasons. */
#pragma once

#include "scheduler/outlook.h"
#include "scheduler/source.h"

/* What is known of a queued row, beyond the state of its lane. */
enum stall_kind {
	STALL_PLAIN,
	STALL_FLOOD,
	STALL_REFUSED,
	STALL_LOCKED,
	STALL_UNKNOWN_ROUTE
};

/* The queued rows that have been due for a while, of one lane, urgency and kind. */
struct waiting {
	int lane;
	bool urgent;
	enum stall_kind kind;
	int64_t rows;
	char route[NAME_SIZE]; /* that the first one names */

	struct row_key front; /* the first of the lowest priority */
	int front_priority;
	msec front_since;
	msec front_seen_at;
};

struct waiting_list {
	struct waiting *items; /* release with free() */
	size_t count;
	size_t capacity;
};

/* Keeps a copy, unless `config` is out of date. */
void stalls_publish(struct source *source, const struct config *config,
                    const struct waiting_list *list);

/* Call these with the scheduler's lock held. */
void stalls_describe(const struct scheduler *scheduler, json_t *problems);
struct row_flow stalls_flow(struct source *source);
