#include "feeder/shared_session.h"

#include "feeder/status.h"
#include "scheduler/source.h"

enum {
	KEPT_CONNECTIONS = 2
};

struct session_share {
	struct database *database;
	const struct database_config *settings;
	struct feeder_status *status;
	struct source *source;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	int reserved;
	int in_use;
	bool closing;
	int64_t total;
};

struct session_share *session_share_new(struct database *database,
                                        const struct database_config *settings,
                                        struct feeder_status *status, struct source *source)
{
	struct session_share *share = memory_new(1, sizeof *share);

	share->database = database;
	share->settings = settings;
	share->status = status;
	share->source = source;
	pthread_mutex_init(&share->lock, NULL);
	condition_init(&share->changed);
	return share;
}

void session_share_free(struct session_share *share)
{
	pthread_mutex_lock(&share->lock);
	share->closing = true;
	pthread_cond_broadcast(&share->changed);
	while (share->reserved)
		pthread_cond_wait(&share->changed, &share->lock);
	pthread_mutex_unlock(&share->lock);
	pthread_cond_destroy(&share->changed);
	pthread_mutex_destroy(&share->lock);
	free(share);
}

int64_t session_share_total(struct session_share *share)
{
	pthread_mutex_lock(&share->lock);
	int64_t total = share->total;
	pthread_mutex_unlock(&share->lock);
	return total;
}

static void count(struct session_share *share, int reserved, int in_use)
{
	pthread_mutex_lock(&share->lock);
	share->reserved += reserved;
	share->in_use += in_use;
	pthread_cond_broadcast(&share->changed);
	pthread_mutex_unlock(&share->lock);
}

void shared_session_reserve(struct shared_session *shared, struct session_share *share)
{
	*shared = (struct shared_session){ .share = share };
	count(shared->share, 1, 0);
}

static bool wait_for_turn(struct shared_session *shared, const struct database_config *settings)
{
	struct session_share *share = shared->share;
	int64_t room = greatest(settings->max_connections - KEPT_CONNECTIONS, 1);
	struct deadline by = deadline_after(settings->timeout);

	pthread_mutex_lock(&share->lock);
	while (!share->closing && share->in_use >= room &&
	       condition_wait(&share->changed, &share->lock, by))
		continue;

	bool admitted = !share->closing && share->in_use < room;
	share->in_use += admitted;
	share->total += admitted;
	pthread_mutex_unlock(&share->lock);
	shared->session.status = DB_BUSY;
	return admitted || fault_set(&shared->session.why, "other requests use its connections");
}

/* A database that is known to be away is not waited for. */
static bool is_connected(struct shared_session *shared)
{
	pthread_mutex_lock(&shared->share->status->lock);
	shared->session.why = shared->share->status->connection_problem;
	pthread_mutex_unlock(&shared->share->status->lock);
	shared->session.status = DB_LOST;
	return !shared->session.why.text[0];
}

bool shared_session_begin(struct shared_session *shared)
{
	bool in_use = is_connected(shared) && wait_for_turn(shared, shared->share->settings);

	if (in_use && session_borrow(&shared->session, shared->share->database))
		return true;
	count(shared->share, -1, -in_use);
	return false;
}

void shared_session_wake_feeder(struct shared_session *shared)
{
	source_raise(shared->share->source, SIGNAL_WANTS_ROWS);
}

void shared_session_end(struct shared_session *shared)
{
	session_return(&shared->session);
	count(shared->share, -1, -1);
}
