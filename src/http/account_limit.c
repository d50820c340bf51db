#include "http/account_limit.h"

#include "base/thread_pool.h"

#include <string.h>

enum {
	TURNS = 64
};

/* No transaction spans two databases, so an account that has several queues in one at a time. */
static pthread_mutex_t turns[TURNS];
static pthread_once_t turns_made = PTHREAD_ONCE_INIT;

static void make_turns(void)
{
	for (size_t i = 0; i < TURNS; i++)
		pthread_mutex_init(&turns[i], NULL);
}

static struct quota quota_of(const struct request *request, const struct account *account)
{
	struct quota quota = { .limits = account->limits,
		               .rules = &request->config->sending,
		               .today = day_today() };

	account_label(account, quota.account, sizeof quota.account);
	return quota;
}

static bool add_used_in(struct request *request, struct quota *quota)
{
	struct shared_session shared;

	if (!request_borrow(request, &shared) ||
	    !request_return(request, &shared, quota_read(&shared.session, quota)))
		return false;
	quota->elsewhere = quota_total(quota);
	return true;
}

/* `skipped` may be NULL. */
static bool read_elsewhere(struct request *request, const struct account *account,
                           const struct database_config *skipped, struct quota *quota)
{
	const struct database_config *chosen = request->database;
	bool read = true;

	for (size_t i = 0; read && i < request->config->database_count; i++) {
		request->database = &request->config->databases[i];
		if (request->database != skipped &&
		    (!*account->database || text_alike(account->database, request->database->name)))
			read = add_used_in(request, quota);
	}
	request->database = chosen;
	return read;
}

bool account_limit_read(struct request *request, const struct account *account,
                        struct period_parts *used)
{
	struct quota quota = quota_of(request, account);
	bool read = read_elsewhere(request, account, NULL, &quota);

	*used = quota.elsewhere;
	return read;
}

static bool take_quota(struct request *request, struct limited_session *limited)
{
	const struct account *caller = &request->caller;

	if (!limits_are_set(&caller->limits))
		return true;
	limited->quota = memory_new(1, sizeof *limited->quota);
	*limited->quota = quota_of(request, caller);
	if (*caller->database || request->config->database_count == 1)
		return true;
	pthread_once(&turns_made, make_turns);
	limited->turn = &turns[text_hash(caller->name, strlen(caller->name)) % TURNS];
	pthread_mutex_lock(limited->turn);
	return read_elsewhere(request, caller, request->database, limited->quota);
}

static void release_quota(struct limited_session *limited)
{
	if (limited->turn)
		pthread_mutex_unlock(limited->turn);
	free(limited->quota);
}

bool account_limit_borrow(struct request *request, struct limited_session *limited)
{
	*limited = (struct limited_session){ .quota = NULL };
	if (take_quota(request, limited) && request_borrow(request, &limited->shared))
		return true;
	release_quota(limited);
	return false;
}

static void refuse_over_limit(struct request *request, const struct quota *quota)
{
	struct period_parts used = quota_total(quota);
	enum period period = limits_obstacle(&quota->limits, &used, quota->wanted);
	int64_t limit = quota->limits.per[period];
	int64_t left = greatest(limit - used.per[period], 0);

	refuse(request, REFUSE_LIMIT_REACHED,
	       "%s %s has %lld part(s) left of its limit of %lld a %s, and this needs %lld; "
	       "nothing "
	       "was queued",
	       account_kind_name(request->caller.kind), request->caller.name, (long long)left,
	       (long long)limit, period_name(period), (long long)quota->wanted);
	json_object_update_new(request->reply.json,
	                       json_pack("{ss sI sI sI}", "period", period_name(period), "limit",
	                                 (json_int_t)limit, "left", (json_int_t)left, "needed",
	                                 (json_int_t)quota->wanted));
	/* Waiting does not help a request that is larger than a whole limit. */
	if (limits_left(&quota->limits, &(struct period_parts){ 0 }) >= quota->wanted)
		advise_retry(request, day_begins_in(period_next_start(period, quota->today)));
}

bool account_limit_return(struct request *request, struct limited_session *limited, bool done)
{
	if (!done && limited->quota && limited->quota->exceeded && !request->reply.status)
		refuse_over_limit(request, limited->quota);
	release_quota(limited);
	return request_return(request, &limited->shared, done);
}

static void refuse_for_outcome(struct request *request, enum queue_outcome outcome,
                               const struct queue_failure *failure)
{
	if (outcome == QUEUE_CAMPAIGN_CLOSED)
		refuse(request, REFUSE_CONFLICT, "%s", failure->error.why.text);
	else if (outcome != QUEUE_DONE && outcome != QUEUE_INVALID)
		refuse_for_database(request,
		                    outcome == QUEUE_BUSY            ? DB_BUSY
		                    : outcome == QUEUE_DATABASE_DOWN ? DB_LOST
		                                                     : DB_REFUSED,
		                    &failure->error.why);
}

enum queue_outcome account_limit_queue(struct request *request, struct queueing *queueing,
                                       struct queue_failure *failure)
{
	struct limited_session limited = { .quota = NULL };
	enum queue_outcome outcome = QUEUE_DATABASE_ERROR;

	if (take_quota(request, &limited)) {
		queueing->quota = limited.quota;
		outcome = gateway_queue(request->api->gateway, request->database->name, queueing,
		                        failure);
		if (outcome == QUEUE_OVER_LIMIT && limited.quota)
			refuse_over_limit(request, limited.quota);
		else
			refuse_for_outcome(request, outcome, failure);
	}
	release_quota(&limited);
	queueing->quota = NULL;
	return outcome;
}

static void answer_deferred(struct request *request, enum queue_outcome outcome,
                            const struct queue_failure *failure)
{
	void (*done)(struct request *) = request->deferred->done;

	request->deferred->answer(request, outcome, failure);
	done(request);
}

static void on_queued(void *request, enum queue_outcome outcome,
                      const struct queue_failure *failure)
{
	refuse_for_outcome(request, outcome, failure);
	answer_deferred(request, outcome, failure);
}

static void queue_and_wait(void *context)
{
	struct request *request = context;
	struct queue_failure failure;

	answer_deferred(request,
	                account_limit_queue(request, &request->deferred->queueing, &failure),
	                &failure);
}

void account_limit_queue_deferred(struct request *request, void (*done)(struct request *request))
{
	request->deferred->done = done;
	if (request->has_thread)
		queue_and_wait(request);
	else if (limits_are_set(&request->caller.limits))
		thread_pool_run(request->api->threads, queue_and_wait, request);
	else
		gateway_queue_async(request->api->gateway, request->database->name,
		                    &request->deferred->queueing, on_queued, request);
}
