#include "gateway/queueing.h"

#include "scheduler/routes.h"
#include "store/quota.h"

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

static enum queue_outcome check_all(const struct config *config, const char *name,
                                    const struct queueing *queueing, struct queue_failure *failure)
{
	const struct database_config *database = config_database(config, name);
	struct message_check check;

	if (!database) {
		fault_format(&failure->error.why, "it is not in the configuration");
		return QUEUE_DATABASE_DOWN;
	}
	for (size_t i = 0; i < queueing->count; i++)
		if (!queue_check(config, database, &queueing->messages[i], &check)) {
			*failure = (struct queue_failure){ i, check.field, check.error };
			return QUEUE_INVALID;
		}
	return QUEUE_DONE;
}

static enum queue_outcome explain(const struct session *session, const struct queueing *queueing,
                                  struct queue_failure *failure)
{
	failure->error.why = session->why;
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
	if (session->status == DB_BUSY)
		return QUEUE_BUSY;
	return session->status == DB_LOST || session->status == DB_READ_ONLY ? QUEUE_DATABASE_DOWN
	                                                                     : QUEUE_DATABASE_ERROR;
}

enum queue_outcome gateway_queue(struct gateway *gateway, const char *database,
                                 struct queueing *queueing, struct queue_failure *failure)
{
	struct config *config = gateway_config(gateway);
	struct shared_session shared;

	*failure = (struct queue_failure){ 0 };

	enum queue_outcome outcome = check_all(config, database, queueing, failure);
	config_release(config);
	if (outcome != QUEUE_DONE || !queueing->count)
		return outcome;
	if (!gateway_borrow(gateway, database, &shared))
		return explain(&shared.session, queueing, failure);
	if (messages_queue(&shared.session, queueing))
		shared_session_wake_feeder(&shared);
	else
		outcome = explain(&shared.session, queueing, failure);
	shared_session_end(&shared);
	return outcome;
}
