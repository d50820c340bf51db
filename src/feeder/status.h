/* What a feeder shows to other threads. Only its own thread writes here, holding `lock`. */
#pragma once

#include "base/json.h"
#include "base/thread.h"
#include "store/outbox.h"

/* Rows that the application has probably written wrongly. */
struct mistakes {
	int64_t count;
	msec last_at;
};

struct feeder_status {
	const char *name; /* of the database */
	pthread_mutex_t lock;
	bool connected;
	struct fault connection_problem;
	bool recovering; /* a recovery holds up the sending */
	struct fault refusal;
	msec refused_at;
	struct mistakes empty_statuses;
	struct mistakes born_expired;
	json_t *nodes;
	int64_t abandoned;
	char leader[NAME_SIZE]; /* set while this node stands by */
	int64_t written_sequence;
	int64_t checked_at; /* when the last finished check of held rows began, by clock_micros */
};

/* Shows a refused update as a problem, for as long as it keeps happening. */
void feeder_status_note_refusal(struct feeder_status *status, const struct row_key *key,
                                const struct fault *why);
void feeder_status_note_mistakes(struct feeder_status *status, struct mistakes *mistakes,
                                 int64_t count);

/* Logs the end of a recovery that was shown. A short one need not be shown. */
void feeder_status_note_recovery(struct feeder_status *status, bool holds, bool shown);

/* Adds the problems that concern rows. Call with the lock held. */
void feeder_status_describe_rows(const struct feeder_status *status, json_t *problems);
