/*
 * Where the search has to look for queued rows. A survey (survey.h) finds that out now and then.
 * Rows that are inserted afterwards lie in the tail, the last range, which every search reads.
 */
#pragma once

#include "store/layout/layout.h"

enum {
	RANGES_MOST = 32,
	PRIORITIES_MOST = 1024
};

/* Both ends count. An empty key is no bound. */
struct key_range {
	struct row_key first;
	struct row_key last;
};

/* Before the tail, this priority has due rows only between these keys, in these ranges. */
struct due_priority {
	int priority;
	uint8_t first_range;
	uint8_t last_range;
	int64_t first_key; /* INT64_MIN is no bound */
	int64_t last_key;
};

struct due_priorities {
	struct due_priority items[PRIORITIES_MOST]; /* in falling order */
	size_t count;
	bool lacks_lowest;
};

struct key_ranges {
	struct key_range items[RANGES_MOST + 1]; /* in order; the last is the tail */
	size_t count;

	/* So many rows wait that only the tail is asked which priorities are due. */
	bool lists_priorities;
	struct due_priorities due;
};

/* For keys that are whole numbers, as they are wherever priorities are listed. */
int64_t row_key_number(const struct row_key *key);
struct row_key row_key_of(int64_t number);

/* A priority that does not fit in an int counts as the nearest that does. */
int priority_of(const struct db_value *cell);

/* Notes due rows in `keys`, which lie in the range with that index and after all noted so far. */
void ranges_note_due(struct due_priorities *list, int priority, const struct key_range *keys,
                     size_t index);

/* Widens what is known, if need be, to take in a due row that the survey has not seen. */
void ranges_take_in(struct key_ranges *ranges, const struct row_key *key, int priority);

/* The highest listed priority below `below`, or -NEVER. False if the list cannot say. */
bool ranges_next_priority(const struct key_ranges *ranges, int64_t below, int64_t *priority);

/* The part of the range with that index that may have rows of this priority. False if none. */
bool ranges_narrow(const struct key_ranges *ranges, size_t index, int priority,
                   struct key_range *range);

/* Cuts a range of numbers, which has a last key, into parts that grow fourfold. */
struct range_parts {
	struct row_key first; /* of the next part */
	int64_t last;
	uint64_t width;
	bool ended;
};

/* The parts begin at `from` if that is not empty, and lies after the range's first key. */
struct range_parts range_parts_begin(const struct key_range *range, const struct row_key *from,
                                     uint64_t width);
bool range_parts_next(struct range_parts *parts, struct key_range *part);
