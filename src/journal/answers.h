/* How often rules have sent something because of one sender. See journal.h for what always holds.
 */
#pragma once

#include "journal/journal.h"

struct answer {
	const char *rule;
	const char *action;
	const char *sender;
	const char *event;
};

/* Counts it, unless the last 24 hours already have `limit`. Asking twice counts once. */
MUST_USE bool journal_count_answer(struct journal *journal, const struct answer *answer, int limit,
                                   bool *allowed);
