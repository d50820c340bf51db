#include "gateway/queueing.h"

#include "gateway/group_commit.h"
#include "gateway/node.h"
#include "scheduler/routes.h"
#include "store/quota.h"

#include <errno.h>
#include <semaphore.h>

bool queue_check(const struct config *config, const struct database_config *database,
                 const struct new_message *message, struct message_check *check)
{
	if (!message_check(message, &config->sending, check))
		return false;
	check->field = "recipient";
	if (!routes_allow(config, &check->number))
		return row_error_set(&check->error, "not_allowed",
		                     "the recipient begins with none of allowed_prefixes");
	check->field = "route";
	return !message->route || !config_route_is_closed(config, database, message->route) ||
	       row_error_set(&check->error, "route_not_allowed",
	                     "this database may not use that modem or group");
}

static bool check_all(const struct config *config, const struct database_config *database,
                      const struct queueing *queueing, struct queue_failure *failure)
{
	struct message_check check;

	for (size_t i = 0; i < queueing->count; i++)
		if (!queue_check(config, database, &queueing->messages[i], &check)) {
			*failure = (struct queue_failure){ i, check.field, .error = check.error };
			return false;
		}
	return true;
}

static enum queue_outcome explain(const struct commit_request *cause, struct queue_failure *failure)
{
	const struct queueing *queueing = cause->queueing;

	failure->error.why = cause->why;
	if (queueing->lacking) {
		failure->index = queueing->lacking_at;
		failure->field = queueing->lacking;
		TEXT_COPY(failure->error.code, "no_such_column");
		return QUEUE_INVALID;
	}
	if (queueing->campaign_closed)
		return QUEUE_CAMPAIGN_CLOSED;
	if (queueing->quota && queueing->quota->exceeded)
		return QUEUE_OVER_LIMIT;
	failure->refused = cause->status == DB_REFUSED || cause->status == DB_DUPLICATE;
	if (cause->status == DB_BUSY)
		return QUEUE_BUSY;
	return cause->status == DB_LOST || cause->status == DB_READ_ONLY ? QUEUE_DATABASE_DOWN
	                                                                 : QUEUE_DATABASE_ERROR;
}

struct pending {
	struct commit_request request; /* first, for on_commit */
	struct config *config;
	queue_callback *done;
	void *context;
};

static void on_commit(struct commit_request *request)
{
	struct pending *pending = (struct pending *)request;
	struct queue_failure failure = { 0 };

	config_release(pending->config);
	pending->done(pending->context, request->queued ? QUEUE_DONE : explain(request, &failure),
	              &failure);
	free(pending);
}

static void begin_queueing(struct gateway *gateway, const char *database, struct queueing *queueing,
                           bool may_wait, queue_callback *done, void *context)
{
	struct config *config = gateway_config(gateway);
	const struct database_config *settings = config_database(config, database);
	enum queue_outcome outcome = QUEUE_DONE;
	struct queue_failure failure = { 0 };

	if (!settings) {
		fault_format(&failure.error.why, "it is not in the configuration");
		outcome = QUEUE_DATABASE_DOWN;
	} else if (!check_all(config, settings, queueing, &failure)) {
		outcome = QUEUE_INVALID;
	} else if (queueing->count) {
		struct pending *pending = memory_new(1, sizeof *pending);

		*pending =
			(struct pending){ { settings, queueing, on_commit, .may_wait = may_wait },
			                  config,
			                  done,
			                  context };
		committer_add(gateway->committer, &pending->request);
		return;
	}
	config_release(config);
	done(context, outcome, &failure);
}

void gateway_queue_async(struct gateway *gateway, const char *database, struct queueing *queueing,
                         queue_callback *done, void *context)
{
	begin_queueing(gateway, database, queueing, false, done, context);
}

struct waiter {
	struct queue_failure *failure;
	enum queue_outcome outcome;
	sem_t told;
};

static void tell_waiter(void *context, enum queue_outcome outcome,
                        const struct queue_failure *failure)
{
	struct waiter *waiter = context;

	waiter->outcome = outcome;
	*waiter->failure = *failure;
	sem_post(&waiter->told);
}

enum queue_outcome gateway_queue(struct gateway *gateway, const char *database,
                                 struct queueing *queueing, struct queue_failure *failure)
{
	struct waiter waiter = { .failure = failure };

	sem_init(&waiter.told, 0, 0);
	begin_queueing(gateway, database, queueing, true, tell_waiter, &waiter);
	while (sem_wait(&waiter.told) != 0 && errno == EINTR)
		continue;
	sem_destroy(&waiter.told);
	return waiter.outcome;
}
