/* Lets the threads that queue into one database at the same time share a transaction. */
#pragma once

#include "gateway/gateway.h"
#include "store/messages.h"

struct commit_failure {
	enum db_status status;
	struct fault why;
};

/* As messages_queue. What another thread's messages do wrong does not fail these. */
MUST_USE bool group_commit(struct gateway *gateway, const struct database_config *database,
                           struct queueing *queueing, struct commit_failure *failure);
