/*
 * The ranges of ids in which the phone index may lack rows. There is no I/O here.
 *
 * Rows appear above the highest id, and also in gaps below it, when a transaction commits after a
 * later one. So each such range is kept with the number of rows that it had when it was indexed. A
 * range that now has another number is out of date.
 */
#pragma once

#include "base/clock.h"

#define BELOW_ALL_IDS INT64_MIN
#define ABOVE_ALL_IDS INT64_MAX

enum {
	NOT_INDEXED = -1
};

/* The ids between these two. */
struct id_range {
	int64_t above;
	int64_t below;
	int64_t rows; /* or NOT_INDEXED */
	msec since;   /* when the gap was seen, by the wall clock */
};

/* Highest first. The first one reaches ABOVE_ALL_IDS. */
struct id_ranges {
	struct id_range *items; /* release with free() */
	size_t count;
	size_t capacity;
};

/* `text` is NULL if nothing has been indexed. Leaves out narrow gaps that are too old to fill. */
struct id_ranges id_ranges_parse(const char *text, msec now);
/* Release with free(). */
char *id_ranges_format(const struct id_ranges *ranges);

size_t id_ranges_not_indexed(const struct id_ranges *ranges);

/* What was read of a range, from its top down. */
struct ids_seen {
	const int64_t *ids; /* highest first */
	size_t count;
	int64_t above; /* there are no others above this one */
};

/* Replaces a range by the gaps between the ids, and by what is left of it below them. */
void id_ranges_note(struct id_ranges *ranges, size_t index, struct ids_seen seen, msec now);
/* Everything above this id has to be indexed again. */
void id_ranges_reopen(struct id_ranges *ranges, int64_t above);
