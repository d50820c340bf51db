/* The outbox as an application sees it: queue a message, and ask what became of it. */
#pragma once

#include "store/database.h"
#include "store/row.h"

struct new_message {
	const char *recipient;
	const char *body;
	const char *route;      /* may be NULL */
	const char *client_ref; /* may be NULL; a repeated one gives the existing row */
	int priority;
	bool want_report;
	bool flash;
};

struct message_state {
	bool exists;
	enum row_status status;
	char modem[NAME_SIZE];
	int parts;
	char error_code[ERROR_CODE_SIZE];
	struct fault error_text;
};

struct queue_counts {
	int64_t queued; /* counted up to a million */
	int64_t sending;
	int64_t unknown;
};

/* On failure, `session->why` says why. */
MUST_USE bool message_queue(struct session *session, const struct new_message *message,
                            struct row_key *key);
MUST_USE bool message_state(struct session *session, const struct row_key *key,
                            struct message_state *state);
MUST_USE bool message_counts(struct session *session, struct queue_counts *counts);
