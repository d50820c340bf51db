/*
 * Other threads' use of a feeder's database. They take turns, so that the pool always keeps a
 * connection for the feeder and one for listening.
 */
#pragma once

#include "database/database.h"

struct feeder_status;
struct session_share;
struct source;

struct shared_session {
	struct session session;
	struct session_share *share;
};

struct session_share *session_share_new(struct database *database,
                                        const struct database_config *settings,
                                        struct feeder_status *status, struct source *source);
/* Refuses the threads that wait, and waits for the sessions in use. */
void session_share_free(struct session_share *share);
/* How many sessions have been lent. */
int64_t session_share_total(struct session_share *share);

/* Call while the feeder is sure to live. From then on, it cannot be freed until this session has
 * ended. */
void shared_session_reserve(struct shared_session *shared, struct session_share *share);
/* On failure `shared->session` says why, and there is nothing to end. */
MUST_USE bool shared_session_begin(struct shared_session *shared);
/* After a commit that queued rows, so that they wait for no poll. */
void shared_session_wake_feeder(struct shared_session *shared);
void shared_session_end(struct shared_session *shared);
