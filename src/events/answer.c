/*
 * A row's client_ref comes from the received message and from the row itself, so an event that is
 * repeated, after a crash or under a rule's new name, finds its row. Limits for each sender end any
 * loop between machines: once one message goes unanswered, nothing more comes back.
 */
#include "events/answer.h"

#include "base/problem.h"
#include "base/text_template.h"
#include "config/settings.h"
#include "database/layout_traits.h"
#include "events/event_fields.h"
#include "gateway/queueing.h"
#include "gateway/status.h"
#include "journal/answers.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

static const msec LIMIT_MEMORY = HOUR;

enum {
	SHORTEST_PHONE = 7, /* digits; writing to a short code may cost, or start a subscription */
	TRIES_OF_A_REFUSED_ROW = 3
};

struct answerer {
	struct gateway *gateway;
	const struct config *config;
	const struct rule_config *rule;

	/* What the earlier tries of the present event found. */
	int refusals;
	bool all_connected;

	pthread_mutex_t lock;
	int64_t held_back;
	msec held_back_at;
	const char *limit; /* the setting's name */
};

/* One received message. */
struct answering {
	struct answerer *answerer;
	json_t *fields;
	struct sms_number sender; /* empty if it is no number */
	const char *database;
	bool refused;
	enum take_outcome outcome;
	struct fault *why;
};

static void fail(struct answering *answering, enum take_outcome outcome, const char *action,
                 const char *reason)
{
	if (answering->outcome == TAKE_AGAIN)
		return;
	answering->outcome = outcome;
	fault_format(answering->why, "cannot %s: %s", action, reason);
}

static void note_held_back(struct answerer *answerer, const char *limit)
{
	pthread_mutex_lock(&answerer->lock);
	bool first = clock_now() - answerer->held_back_at > LIMIT_MEMORY;
	answerer->held_back = first ? 1 : answerer->held_back + 1;
	answerer->held_back_at = clock_now();
	answerer->limit = limit;
	pthread_mutex_unlock(&answerer->lock);
	if (first)
		log_warning("rule %s: a sender has reached %s", answerer->rule->name, limit);
}

static bool is_within_limit(struct answering *answering, const char *action, const char *setting,
                            int limit)
{
	struct answerer *answerer = answering->answerer;
	const char *name = json_text_at(answering->fields, "sender");
	char *sender = answering->sender.text[0]
	                       ? text_format("%" PRId64, number_key(&answering->sender))
	                       : text_new(name ? name : "");
	struct answer answer = { answerer->rule->name, action, sender,
		                 json_text_at(answering->fields, "id") };
	bool allowed = false;
	bool asked =
		journal_count_answer(gateway_journal(answerer->gateway), &answer, limit, &allowed);

	free(sender);
	if (!asked)
		fail(answering, TAKE_AGAIN, action, "the journal cannot be written");
	else if (!allowed)
		note_held_back(answerer, setting);
	return asked && allowed;
}

static char *client_ref_of(const struct answering *answering, const struct new_message *message)
{
	const char *route = answering->answerer->rule->route;
	char *row =
		text_format("%s\n%s\n%s", message->recipient, route ? route : "", message->body);
	char *client_ref = text_format("rule:%s:%016" PRIx64, json_text_at(answering->fields, "id"),
	                               text_hash(row, strlen(row)));

	free(row);
	return client_ref;
}

/* `modem` may be NULL. It is left out if this database cannot send through it, or cannot say so. */
static enum queue_outcome queue_through(const struct answering *answering,
                                        struct new_message message, const char *modem,
                                        struct queue_failure *failure)
{
	const struct answerer *answerer = answering->answerer;
	struct row_key key;

	if (!message.route && modem && config_modem(answerer->config, modem)) {
		struct new_message routed = message;

		routed.route = modem;

		enum queue_outcome outcome = queue_through(answering, routed, NULL, failure);
		if (!text_equal(failure->field, "route"))
			return outcome;
	}
	return gateway_queue(answerer->gateway, answering->database,
	                     &(struct queueing){ &message, 1, .keys = &key }, failure);
}

static void queue(struct answering *answering, const char *action, const char *recipient,
                  const char *template, const char *modem)
{
	const struct answerer *answerer = answering->answerer;
	char *created_by = text_format("rule:%s", answerer->rule->name);
	struct buffer body = { 0 };
	struct queue_failure failure;

	text_template_fill(template, answering->fields, TEMPLATE_TEXT, &body);

	struct new_message message = { .recipient = recipient,
		                       .body = buffer_text(&body),
		                       .route = answerer->rule->route,
		                       .want_report = true,
		                       .created_by = created_by };
	char *client_ref = client_ref_of(answering, &message);
	message.client_ref = client_ref;

	enum queue_outcome outcome = queue_through(answering, message, modem, &failure);
	bool is_final = outcome < QUEUE_BUSY ||
	                (failure.refused && answerer->refusals + 1 >= TRIES_OF_A_REFUSED_ROW);
	if (outcome != QUEUE_DONE)
		fail(answering, is_final ? TAKE_GIVEN_UP : TAKE_AGAIN, action,
		     failure.error.why.text);
	answering->refused |= failure.refused;
	buffer_free(&body);
	free(client_ref);
	free(created_by);
}

/* Then another node sends this database's rows, and it does not have our modems. */
static bool stands_by(const struct answering *answering)
{
	const struct answerer *answerer = answering->answerer;

	if (!layout_traits(config_database(answerer->config, answering->database))->needs_lease)
		return false;

	json_t *status = gateway_status(answerer->gateway);
	json_t *database = NULL;
	bool stands = false;
	size_t i = 0;

	json_array_foreach (json_object_get(status, "databases"), i, database)
		stands |= text_alike(json_text_at(database, "name"), answering->database) &&
		          json_text_at(database, "standing_by_for");
	json_decref(status);
	return stands;
}

static void reply(struct answering *answering)
{
	const struct rule_config *rule = answering->answerer->rule;
	const char *sender = answering->sender.text;

	if (strlen(sender + (sender[0] == '+')) < SHORTEST_PHONE)
		log_info("rule %s: no reply, as the sender is a name or a short code", rule->name);
	else if (is_within_limit(answering, "reply", "reply_limit", rule->reply_limit))
		queue(answering, "reply", sender, rule->reply,
		      stands_by(answering) ? NULL : json_text_at(answering->fields, "modem"));
}

static void forward(struct answering *answering)
{
	const struct rule_config *rule = answering->answerer->rule;
	const char *country = answering->answerer->config->sending.country_code;

	if (!is_within_limit(answering, "forward", "forward_limit", rule->forward_limit))
		return;
	for (size_t i = 0; answering->outcome != TAKE_AGAIN && i < rule->forward.count; i++) {
		struct sms_number recipient;

		TEXT_COPY(recipient.text, rule->forward.items[i]);
		if (answering->sender.text[0] &&
		    number_same_in(&recipient, &answering->sender, country))
			log_info("rule %s: a message is not forwarded to its own sender",
			         rule->name);
		else
			queue(answering, "forward", recipient.text, rule->text, NULL);
	}
}

static bool are_all_connected(struct gateway *gateway)
{
	json_t *status = gateway_status(gateway);
	const json_t *databases = json_object_get(status, "databases");
	bool all = true;

	for (size_t i = 0; i < json_array_size(databases); i++)
		all &= json_is_true(json_object_get(json_array_get(databases, i), "connected"));
	json_decref(status);
	return all;
}

/* A renamed section gives its events the new name when it connects. Each try reads them anew. */
static void wait_for_new_name(struct answering *answering)
{
	struct answerer *answerer = answering->answerer;

	fault_format(answering->why, "there is no [database %s] any more", answering->database);
	answering->outcome = answerer->all_connected ? TAKE_GIVEN_UP : TAKE_AGAIN;
	answerer->all_connected = are_all_connected(answerer->gateway);
}

static void answer(struct answering *answering)
{
	struct answerer *answerer = answering->answerer;
	const char *sender = json_text_at(answering->fields, "sender");
	struct fault ignored;

	if (!sender || !number_parse(sender, strlen(sender), &answering->sender, &ignored))
		answering->sender.text[0] = '\0';
	if (answerer->rule->reply)
		reply(answering);
	if (answerer->rule->forward.count)
		forward(answering);
	answerer->refusals += answering->refused;
}

static enum take_outcome take(void *state, json_t *events, int failures, struct fault *why)
{
	struct answerer *answerer = state;
	json_t *fields =
		event_fields(gateway_journal(answerer->gateway), json_array_get(events, 0));
	struct answering answering = { answerer, fields,
		                       .database = json_text_at(fields, "database"),
		                       .outcome = TAKE_DONE, .why = why };

	if (!failures) {
		answerer->refusals = 0;
		answerer->all_connected = false;
	}
	if (config_database(answerer->config, answering.database))
		answer(&answering);
	else
		wait_for_new_name(&answering);
	json_decref(fields);
	return answering.outcome;
}

static void describe(void *state, json_t *problems)
{
	struct answerer *answerer = state;
	const char *name = answerer->rule->name;

	pthread_mutex_lock(&answerer->lock);
	if (clock_now() - answerer->held_back_at <= LIMIT_MEMORY)
		problem_add(problems,
		            (struct problem){ "rule_limited", true, "rule", name, answerer->limit,
		                              answerer->held_back },
		            "rule %s sent nothing for %" PRId64
		            " message(s), as their sender has reached %s",
		            name, answerer->held_back, answerer->limit);
	pthread_mutex_unlock(&answerer->lock);
}

static void *open_answerer(struct gateway *gateway, const struct config *config, const char *name)
{
	struct answerer *answerer = memory_new(1, sizeof *answerer);

	answerer->gateway = gateway;
	answerer->config = config;
	answerer->rule = section_find(&sections[SECTION_RULE], config, name);
	pthread_mutex_init(&answerer->lock, NULL);
	return answerer;
}

static void close_answerer(void *answerer)
{
	pthread_mutex_destroy(&((struct answerer *)answerer)->lock);
	free(answerer);
}

const struct subscriber_kind answer_kind = { "rule", open_answerer, take, .describe = describe,
	                                     .close = close_answerer };
