/* The caller's daily and monthly limits, around a request that queues; see store/quota.h. */
#pragma once

#include "base/thread.h"
#include "gateway/queueing.h"
#include "http/request.h"
#include "store/quota.h"

struct limited_session {
	struct shared_session shared;
	struct quota *quota; /* for the store; NULL if the caller has no limit */
	pthread_mutex_t *turn;
};

/* As request_borrow and request_return. If the limit was in the way, the refusal says so. */
MUST_USE bool account_limit_borrow(struct request *request, struct limited_session *limited);
bool account_limit_return(struct request *request, struct limited_session *limited, bool done);

/* gateway_queue, within the caller's limits. Refuses the request unless QUEUE_DONE or
 * QUEUE_INVALID. */
MUST_USE enum queue_outcome account_limit_queue(struct request *request, struct queueing *queueing,
                                                struct queue_failure *failure);

/* What a quick route leaves in its request, so that no thread has to wait for the commit. */
struct deferred_queueing {
	struct queueing queueing;
	/* Gets the request, and what account_limit_queue gives. Replies, and frees this struct. */
	queue_callback *answer;
	void (*done)(struct request *request);
};

/* Queues `request->deferred`, and waits only if it has a thread. `done` follows its `answer`. */
void account_limit_queue_deferred(struct request *request, void (*done)(struct request *request));

/* What an account has used of its limits, in all of its databases. False once refused. */
MUST_USE bool account_limit_read(struct request *request, const struct account *account,
                                 struct period_parts *used);
