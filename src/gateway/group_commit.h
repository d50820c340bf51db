/* Commits new messages. Those that wait for one database at the same time share a transaction. */
#pragma once

#include "gateway/gateway.h"
#include "store/messages.h"

struct committer;

struct committer *committer_new(struct gateway *gateway);
/* Waits for the commits that were asked for. */
void committer_free(struct committer *committer);

struct commit_request {
	const struct database_config *database;
	struct queueing *queueing;
	/* Called on the thread that commits. It must not wait, and may free the request. */
	void (*done)(struct commit_request *request);
	bool may_wait; /* if no commit is in its way, the caller's own thread does the work */
	/* Out: */
	bool queued;
	enum db_status status;
	struct fault why;
	/* The committer's own: */
	bool alone;
	msec due_at;
	struct commit_request *next;
};

/* As messages_queue. What other messages do wrong does not fail these. */
void committer_add(struct committer *committer, struct commit_request *request);
