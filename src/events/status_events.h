/* The journal's changes, as events. */
#pragma once

#include "gateway/gateway.h"
#include "journal/subscriptions.h"

struct status_batch {
	const char *database;
	json_t *events;
	struct {
		int64_t sequence;
		int64_t sent_entry; /* for journal_note_heard_sent, or 0 */
	} steps[2 * EVENT_BATCH];   /* one for each event */
	int64_t last;               /* the sequence number that it reaches; 0 if it is empty */
	bool full;
};

/*
 * Reads the changes after `cursor`, but only those that the table shows, up to `written`. If the
 * database is unreachable, `why` stays empty.
 */
MUST_USE bool status_events_read(struct gateway *gateway, const struct subscription *subscription,
                                 int64_t cursor, int64_t written, struct status_batch *batch,
                                 struct fault *why);
