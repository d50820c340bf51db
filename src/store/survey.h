/*
 * Finds out where the queued rows are, when no index says so. In someone else's table it walks the
 * keys a thousand at a time, and notes the stretches that hold any, with their priorities. In our
 * own it only lists the priorities that are due, if there are too many to try each. A row outside
 * the tail that is queued again is found by the next pass. So is one that falls due, unless it is
 * in someone else's table and the last pass saw that coming.
 */
#pragma once

#include "store/layout/layout.h"
#include "store/ranges.h"

enum {
	FEW_PRIORITIES = 16
};

/* What is known of the keys before `ranges`' tail. */
struct surveyed {
	struct key_ranges ranges;
	int64_t live_rows;     /* those that wait, or that we hold */
	int64_t abandoned;     /* those that another gateway left in flight */
	struct row_key newest; /* of the rows that may leave the tail when they are old */
	bool ends_live;        /* the last stretch had live rows */

	/* This list also has the priorities that fall due soon. It takes over at `soon_at`. */
	struct due_priorities soon;
	msec soon_at;      /* 0 for never */
	int soon_priority; /* the one that falls due then */
};

/* Starts from `{ 0 }`. */
struct survey {
	struct surveyed known; /* by the last whole pass; no ranges before that */
	struct surveyed found; /* so far in this pass */
	struct row_key newest; /* at the last survey_age_tail */
	struct row_key aged;   /* at the one before, so no insert below it is still to commit */
};

/* For someone else's table. One with the index, and few waiting rows, is done in one step. */
MUST_USE bool survey_step(struct session *session, struct survey *survey, bool *pass_ended);
/* Surveys a stretch of the known tail, which a bulk insert makes long, unless it is `short_now`. */
MUST_USE bool survey_shorten_tail(struct session *session, struct survey *survey, bool *short_now);
/* Call after that, every few seconds, if priorities are listed: surveys the tail's old rows. */
MUST_USE bool survey_age_tail(struct session *session, struct survey *survey);

/* Lists the priorities that were about to fall due, if the first of them has. True if so. */
bool survey_note_time(struct survey *survey);

/* For our own table. Lists nothing if there are FEW_PRIORITIES. */
MUST_USE bool survey_priorities(struct session *session, struct key_ranges *ranges);
