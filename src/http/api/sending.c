#include "http/api/sending.h"

#include "http/account_limit.h"
#include "store/browse/browse.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistr.h>

#define MESSAGE_FIELDS "recipient body sender " MESSAGE_OPTIONS

/* Beyond this, a date is more likely a mistake, and may not fit the column. */
static const msec FURTHEST_AHEAD = 366 * DAY;
/* A date in 2037, used while this machine's clock is unset and shows 1970. */
static const msec LATEST_WITHOUT_CLOCK = 2140000000 * SECOND;

json_t *row_for(const struct request *request, json_t *row)
{
	json_object_set_new(row, "database", json_word(request->database->name));
	if (request->caller.role >= ROLE_SENDER)
		return row;
	json_object_set_new(row, "body", json_null());
	if (json_object_get(row, "data"))
		json_object_set_new(row, "data", json_null());
	return row;
}

static bool take_moment(struct fields fields, const char *name, msec *wall)
{
	msec now = clock_wall();
	msec latest = now < 20 * FURTHEST_AHEAD ? LATEST_WITHOUT_CLOCK : now + FURTHEST_AHEAD;

	return take_time(fields, name, wall) &&
	       (*wall <= latest || refuse_field(fields, name, "it may be at most a year ahead"));
}

bool take_route(struct fields fields, const char **route)
{
	const struct request *request = fields.request;

	return take_text(fields, "route", NAME_SIZE - 1, route) &&
	       (!*route || !config_route_is_closed(request->config, request->database, *route) ||
	        refuse_field(fields, "route", "this database may not use that modem or group"));
}

const char *created_by_of(struct request *request)
{
	snprintf(request->created_by, sizeof request->created_by, "%s:%s",
	         account_kind_name(request->caller.kind), request->caller.name);
	return request->caller.name[0] ? request->created_by : NULL;
}

static bool take_campaign(struct fields fields, const char **campaign)
{
	struct fault why;

	return take_text(fields, "campaign", LONGEST_CAMPAIGN, campaign) &&
	       (!*campaign || message_check_campaign(*campaign, &why) ||
	        refuse_field(fields, "campaign", "%s", why.text));
}

bool read_message_options(struct fields fields, struct new_message *message)
{
	int64_t priority = 0;

	*message = (struct new_message){ .want_report = true,
		                         .created_by = created_by_of(fields.request) };
	if (!take_number(fields, "priority", -INT_MAX, INT_MAX, &priority) ||
	    !take_moment(fields, "send_at", &message->send_at) ||
	    !take_moment(fields, "expires_at", &message->expires_at) ||
	    !take_route(fields, &message->route) || !take_campaign(fields, &message->campaign) ||
	    !take_text(fields, "client_ref", LONGEST_CLIENT_REF, &message->client_ref) ||
	    !take_switch(fields, "want_report", &message->want_report) ||
	    !take_switch(fields, "flash", &message->flash))
		return false;
	message->priority = (int)priority;

	const char *ref = message->client_ref;
	if (ref && *ref && ref[strlen(ref) - 1] == ' ')
		return refuse_field(fields, "client_ref", "it may not end in a space");
	return !message->expires_at || message->expires_at > message->send_at ||
	       refuse_field(fields, "expires_at", "it must be later than send_at");
}

static bool read_content(struct fields fields, struct new_message *message)
{
	return read_message_options(fields, message) &&
	       take_text(fields, "sender", LONGEST_SENDER, &message->sender) &&
	       take_required_text(fields, "body", LONGEST_BODY, &message->body);
}

static bool read_message(struct fields fields, struct new_message *message)
{
	struct message_check check;
	const char *recipient = NULL;

	if (!fields_only(fields, fields.prefix ? MESSAGE_FIELDS : "recipients " MESSAGE_FIELDS) ||
	    !take_required_text(fields, "recipient", 64, &recipient) ||
	    !read_content(fields, message))
		return false;
	message->recipient = recipient;
	return queue_check(fields.request->config, fields.request->database, message, &check) ||
	       refuse_field(fields, check.field, "%s", check.error.why.text);
}

/* False once refused. */
static bool queue(struct request *request, struct queueing *queueing)
{
	struct queue_failure failure;
	enum queue_outcome outcome = account_limit_queue(request, queueing, &failure);

	if (outcome == QUEUE_INVALID)
		refuse_field(body_of(request), failure.field, "%s", failure.error.why.text);
	return outcome == QUEUE_DONE;
}

void queue_and_answer(struct request *request, const struct new_message *messages, size_t count,
                      size_t skipped)
{
	struct queueing queueing = { messages, count,
		                     .keys = memory_new(count, sizeof(struct row_key)) };

	if (queue(request, &queueing)) {
		size_t queued = count - queueing.repeated;
		json_t *ids = json_array();

		for (size_t i = 0; i < count; i++)
			json_array_append_new(ids, browse_id(queueing.keys[i].text));
		answer(request, queued ? 201 : 200,
		       json_pack("{sI sI sI so}", "queued", (json_int_t)queued, "repeated",
		                 (json_int_t)queueing.repeated, "skipped", (json_int_t)skipped,
		                 "ids", ids));
		snprintf(request->reply.note, sizeof request->reply.note, "%zu queued", queued);
	}
	free(queueing.keys);
}

void queue_for_each(struct request *request, const struct new_message *model,
                    const struct recipients *recipients, size_t skipped)
{
	struct new_message *messages = memory_new(recipients->count, sizeof *messages);
	bool has_ref = model->client_ref && *model->client_ref;

	for (size_t i = 0; i < recipients->count; i++) {
		const char *number = recipients->items[i].text;

		messages[i] = *model;
		messages[i].recipient = number;
		messages[i].client_ref =
			has_ref ? text_format("%s:%s", model->client_ref, number) : NULL;
	}
	queue_and_answer(request, messages, recipients->count, skipped);
	for (size_t i = 0; i < recipients->count; i++)
		free((char *)messages[i].client_ref);
	free(messages);
}

static void post_to_several(struct request *request, const json_t *list)
{
	struct fields fields = body_of(request);
	struct recipients recipients = { 0 };
	struct fault why = { "there must be at least one" };
	struct new_message model;

	if (recipients_add_json(&recipients, request->config, list, &why) || !recipients.count)
		refuse_field(fields, "recipients", "%s", why.text);
	else if (fields_only(fields, "recipients body sender " MESSAGE_OPTIONS) &&
	         read_content(fields, &model))
		queue_for_each(request, &model, &recipients, 0);
	free(recipients.items);
}

struct single_message {
	struct deferred_queueing deferred;
	struct new_message message;
	struct row_key key;
};

static void answer_single(void *context, enum queue_outcome outcome,
                          const struct queue_failure *failure)
{
	struct request *request = context;
	const struct queueing *queueing = &request->deferred->queueing;
	json_t *row = outcome == QUEUE_DONE ? json_object_get(queueing->rows, queueing->keys->text)
	                                    : NULL;

	/* Another row may have the key by now. */
	if (row && (!queueing->repeated || json_text_at(row, "client_ref")))
		answer(request, queueing->repeated ? 200 : 201, row_for(request, json_incref(row)));
	else if (outcome == QUEUE_DONE)
		refuse(request, REFUSE_CONFLICT,
		       "it was queued before, and its row has been deleted");
	else if (outcome == QUEUE_INVALID)
		refuse_field(body_of(request), failure->field, "%s", failure->error.why.text);
	json_decref(queueing->rows);
	free(request->deferred);
}

static void post_to_one(struct request *request)
{
	struct new_message message;

	if (!read_message(body_of(request), &message))
		return;

	struct single_message *single = memory_new(1, sizeof *single);
	single->message = message;
	single->deferred = (struct deferred_queueing){ { &single->message, 1, json_object(),
		                                         .keys = &single->key },
		                                       .answer = answer_single };
	request->deferred = &single->deferred;
}

static void post_message(struct request *request)
{
	const json_t *several = json_object_get(request->body, "recipients");

	if (!several || json_is_null(several))
		post_to_one(request);
	else if (request_may_wait(request))
		post_to_several(request, several);
}

static bool read_batch(struct request *request, const json_t *list, struct new_message *messages)
{
	const char *campaign = NULL;
	char prefix[40];

	if (!take_campaign(body_of(request), &campaign))
		return false;
	for (size_t i = 0; i < json_array_size(list); i++) {
		struct fields fields = { request, json_array_get(list, i), prefix };

		snprintf(prefix, sizeof prefix, "messages[%zu]%s", i,
		         json_is_object(fields.object) ? "." : "");
		if (!json_is_object(fields.object))
			return refuse_field(fields, "", "it must be an object");
		if (!read_message(fields, &messages[i]))
			return false;
		if (!messages[i].campaign)
			messages[i].campaign = campaign;
	}
	return true;
}

static void post_batch(struct request *request)
{
	const json_t *list = json_object_get(request->body, "messages");
	size_t count = json_array_size(list);

	if (!fields_only(body_of(request), "messages campaign"))
		return;
	if (!count || count > MOST_MESSAGES) {
		refuse_field(body_of(request), "messages", "it must be a list of 1 to %d",
		             MOST_MESSAGES);
		return;
	}

	struct new_message *messages = memory_new(count, sizeof *messages);
	if (read_batch(request, list, messages))
		queue_and_answer(request, messages, count, 0);
	free(messages);
}

static void post_count(struct request *request)
{
	const struct sending_config *rules = &request->config->sending;
	struct new_message message = { .body = "" };
	struct message_check check = { 0 };

	if (!fields_only(body_of(request), "body") ||
	    !take_text(body_of(request), "body", SIZE_MAX, &message.body))
		return;
	if (*message.body)
		message_check_body(message.body, rules, &check);
	answer(request, 200,
	       json_pack(
		       "{sI sI ss si si}", "characters",
		       (json_int_t)u8_mbsnlen((const uint8_t *)message.body, strlen(message.body)),
		       "units", (json_int_t)check.plan.units, "coding",
		       check.plan.coding == SMS_UCS2 ? "ucs2" : "gsm7", "parts",
		       (int)check.plan.parts, "max_parts", rules->max_parts));
}

static const struct body_rules batch_body = { LARGE_BODY, MOST_MESSAGES + SPARE,
	                                      12 * MOST_MESSAGES + SPARE, false };

const struct route sending_routes[] = {
	{ "POST", API "/messages", ROLE_SENDER, post_message, DATABASE, .quick = true,
	  .format = BODY_JSON_OR_FORM },
	{ "POST", API "/messages/batch", ROLE_SENDER, post_batch, DATABASE, .body = &batch_body },
	{ "POST", API "/count", ROLE_SENDER, .handle = post_count },
	{ 0 },
};
