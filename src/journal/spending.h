/* The journal's count of parts, for limits that outlast a restart. */
#pragma once

#include "journal/journal.h"
#include "sms/number.h"

struct spending_reader {
	void (*on_parts)(void *context, msec at, int parts);
	void *context;
};

/*
 * Gives a SIM's number in the journal, and tells what it has sent in the last month, oldest first.
 * A link counts as a SIM that has an `account`; that is "" for others.
 */
MUST_USE bool journal_sim(struct journal *journal, const char *name, const char *account,
                          int64_t *sim, struct spending_reader reader);

struct recipient_charge {
	const struct sms_number *to;
	int parts;
	int limit;
	msec period;
	bool only_ask;
	bool allowed; /* out; if not, nothing was counted */
};

MUST_USE bool journal_charge(struct journal *journal, struct recipient_charge *charge);
