/*
 * The index that finds a phone's rows. An index on the outbox itself would slow the application's
 * INSERT, and other people's tables cannot have one. So it is a table of ours, filled afterwards:
 *
 *   phones         for each row, its id and its phone_ending()
 *   phone_ranges   for each list, where that may be out of date (phone_ranges.h)
 *
 * A search takes ids from the index, reads the ranges that are out of date from the table itself,
 * and compares each row that it finds. An entry that is left over therefore does no harm.
 * Any node may write. Each write raises the list's version, and is dropped if another came first.
 */
#pragma once

#include "database/database.h"
#include "store/browse/phone_ranges.h"

enum {
	PHONE_INDEX_STEP_ROWS = 500
};

enum phone_list {
	PHONES_OUTBOX,
	PHONES_INBOX,
	PHONE_LIST_COUNT
};

/* Each of these takes one short step, and writes nothing if the index is right. */

/* Indexes rows that have appeared. */
MUST_USE bool phone_index_add_new(struct session *session, enum phone_list list, bool *more);
/*
 * Follows rows that were edited, replaced or deleted, from the top of `range` down. It lowers
 * `range->below`; nothing is left to do once id_range_is_empty.
 */
MUST_USE bool phone_index_verify(struct session *session, enum phone_list list,
                                 struct id_range *range);

static inline bool id_range_is_empty(const struct id_range *range)
{
	return range->below <= range->above + 1;
}
