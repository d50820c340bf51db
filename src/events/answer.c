/*
 * A row's client_ref comes from the received message, so an event that is repeated after a crash
 * finds its row. Limits for each sender end any loop between machines: once one message goes
 * unanswered, nothing more comes back.
 */
#include "events/answer.h"

#include "base/problem.h"
#include "base/text_template.h"
#include "config/settings.h"
#include "events/event_fields.h"
#include "gateway/queueing.h"
#include "journal/answers.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

static const msec LIMIT_MEMORY = HOUR;

enum {
	SHORTEST_PHONE = 7 /* digits; writing to a short code may cost, or subscribe to something */
};

struct answerer {
	struct gateway *gateway;
	const struct config *config;
	const struct rule_config *rule;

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

static void queue(struct answering *answering, const char *action, const char *recipient,
                  const char *template, const char *route)
{
	const struct answerer *answerer = answering->answerer;
	char *created_by = text_format("rule:%s", answerer->rule->name);
	char *client_ref = text_format("%s:%s:%s:%s", created_by,
	                               json_text_at(answering->fields, "id"), action, recipient);
	struct buffer body = { 0 };
	struct queue_failure failure;
	struct row_key key;

	text_template_fill(template, answering->fields, TEMPLATE_TEXT, &body);

	struct new_message message = { .recipient = recipient,
		                       .body = buffer_text(&body),
		                       .route = route,
		                       .client_ref = client_ref,
		                       .want_report = true,
		                       .created_by = created_by };
	const char *database = json_text_at(answering->fields, "database");
	enum queue_outcome outcome = QUEUE_INVALID;

	if (config_database(answerer->config, database))
		outcome = gateway_queue(answerer->gateway, database,
		                        &(struct queueing){ &message, 1, .keys = &key }, &failure);
	else
		fault_format(&failure.error.why, "there is no [database %s] any more", database);
	if (outcome != QUEUE_DONE)
		fail(answering, outcome >= QUEUE_BUSY ? TAKE_AGAIN : TAKE_GIVEN_UP, action,
		     failure.error.why.text);
	buffer_free(&body);
	free(client_ref);
	free(created_by);
}

static void reply(struct answering *answering)
{
	const struct rule_config *rule = answering->answerer->rule;

	if (strlen(answering->sender.text) < SHORTEST_PHONE)
		log_info("rule %s: no reply, as the sender is a name or a short code", rule->name);
	else if (is_within_limit(answering, "reply", "reply_limit", rule->reply_limit))
		queue(answering, "reply", answering->sender.text, rule->reply,
		      rule->route ? rule->route : json_text_at(answering->fields, "modem"));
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
			queue(answering, "forward", recipient.text, rule->text, rule->route);
	}
}

static enum take_outcome take(void *state, json_t *events, int failures, struct fault *why)
{
	struct answerer *answerer = state;
	struct answering answering = { answerer,
		                       event_fields(gateway_journal(answerer->gateway),
		                                    json_array_get(events, 0)),
		                       .outcome = TAKE_DONE, .why = why };
	const char *sender = json_text_at(answering.fields, "sender");
	struct fault ignored;

	(void)failures;
	if (!sender || !number_parse(sender, strlen(sender), &answering.sender, &ignored))
		answering.sender.text[0] = '\0';
	if (answerer->rule->reply)
		reply(&answering);
	if (answerer->rule->forward.count)
		forward(&answering);
	json_decref(answering.fields);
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
