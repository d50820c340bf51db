/* The one way from the API, Kannel's URL, a spool or a rule into an outbox. For any thread. */
#pragma once

#include "gateway/gateway.h"
#include "store/messages.h"

enum queue_outcome {
	QUEUE_DONE,
	/* Asking again does not help with these. */
	QUEUE_INVALID,
	QUEUE_CAMPAIGN_CLOSED,
	QUEUE_OVER_LIMIT,
	/* It may with these. If the answer to the commit was lost, the rows exist. */
	QUEUE_BUSY,
	QUEUE_DATABASE_DOWN,
	QUEUE_DATABASE_ERROR
};

struct queue_failure {
	size_t index;           /* of the invalid message */
	const char *field;      /* its member that is wrong; NULL unless QUEUE_INVALID */
	struct row_error error; /* the code is set only for QUEUE_INVALID */
	bool refused; /* QUEUE_DATABASE_ERROR: perhaps only these rows are unfit for the table */
};

/* Whether this database could ever send it. gateway_queue checks this too. */
MUST_USE bool queue_check(const struct config *config, const struct database_config *database,
                          const struct new_message *message, struct message_check *check);

/*
 * Checks the messages, queues all of them or none, and wakes the feeder. Returns after the commit,
 * which other threads' messages may share.
 * A message whose client_ref was used before gets that row's key, and counts as `repeated`.
 *
 *   struct queueing queueing = { &message, 1, .keys = &key };
 */
MUST_USE enum queue_outcome gateway_queue(struct gateway *gateway, const char *database,
                                          struct queueing *queueing, struct queue_failure *failure);

/* Runs on any thread, and must not wait. */
typedef void queue_callback(void *context, enum queue_outcome outcome,
                            const struct queue_failure *failure);

/* The same for a thread that must not wait. `done` may be called before this returns. */
void gateway_queue_async(struct gateway *gateway, const char *database, struct queueing *queueing,
                         queue_callback *done, void *context);
