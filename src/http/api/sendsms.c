/* Kannel's /cgi-bin/sendsms. Only the name and password in the request count, never a cookie. */
#include "http/account_limit.h"
#include "http/admission.h"
#include "http/api/sending.h"
#include "http/api/sendsms_content.h"
#include "http/api/sendsms_fields.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"

static bool say(struct request *request, unsigned status, const char *text)
{
	request->reply.status = status;
	request->reply.type = "text/plain; charset=utf-8";
	buffer_add_text(&request->reply.text, text);
	return false;
}

static bool say_try_later(struct request *request, msec wait)
{
	advise_retry(request, wait);
	return say(request, 503, "Temporal failure, try again later.");
}

static bool authorize(struct request *request, const json_t *fields)
{
	struct sign_in attempt = { json_text_at(fields, "username"),
		                   .password = json_text_at(fields, "password") };

	if (attempt.name && attempt.password)
		admit_by_name(request, &attempt);
	if (attempt.wait)
		return say_try_later(request, attempt.wait);
	if (request->caller.role < ROLE_SENDER)
		return say(request, 403, "Authorization failed for sendsms");
	return admit_to_database(request);
}

static bool is_routable(const struct request *request, const char *smsc)
{
	const struct config *config = request->config;

	return !smsc || ((config_modem(config, smsc) || config_group(config, smsc)) &&
	                 !config_route_is_closed(config, request->database, smsc));
}

static bool say_invalid(struct request *request, const char *field, const struct row_error *error)
{
	const char *title = text_equal(field, "campaign") ? "Account field"
	                    : text_equal(field, "sender") ? "From field"
	                                                  : "Message";
	char *text = text_format("%s not accepted, rejected: %s", title, error->why.text);

	say(request, 400, text);
	free(text);
	return false;
}

/* As in Kannel, the good numbers get the message, and one that is named twice gets it once. */
static bool read_recipients(struct request *request, const char *to, struct recipients *recipients,
                            struct buffer *denied)
{
	struct fault why;

	for (to += strspn(to, BLANKS); *to; to += strspn(to, BLANKS)) {
		size_t length = strcspn(to, BLANKS);

		if (recipients->count == MOST_RECIPIENTS)
			return say(request, 400, "Too many receivers, rejected");
		if (!recipients_add(recipients, request->config, to, length, &why))
			buffer_format(denied, " %.*s", (int)length, to);
		to += length;
	}
	return recipients->count ||
	       say(request, 400, "Number(s) has/have been denied by white- and/or black-lists.");
}

static void queue_for(struct request *request, const struct recipients *recipients,
                      const struct new_message *model, const struct buffer *denied)
{
	struct new_message *messages = memory_new(recipients->count, sizeof *messages);
	struct queueing queueing = { messages, recipients->count,
		                     .keys = memory_new(recipients->count,
		                                        sizeof(struct row_key)) };
	struct queue_failure failure;

	for (size_t i = 0; i < recipients->count; i++) {
		messages[i] = *model;
		messages[i].recipient = recipients->items[i].text;
	}

	enum queue_outcome outcome = account_limit_queue(request, &queueing, &failure);
	if (outcome == QUEUE_INVALID)
		say_invalid(request, failure.field, &failure.error);
	else if (outcome == QUEUE_DONE)
		say(request, 202, "0: Accepted for delivery");
	if (outcome == QUEUE_DONE && denied->length)
		buffer_format(&request->reply.text, " Denied receivers are:%s", denied->bytes);
	free(queueing.keys);
	free(messages);
}

static void send_as_asked(struct request *request, const json_t *fields)
{
	const char *to = json_text_at(fields, "to");
	const char *smsc = json_text_at(fields, "smsc");
	struct recipients recipients = { 0 };
	struct buffer denied = { 0 };
	struct buffer body = { 0 };
	struct new_message model;
	struct fault why;

	if (!to)
		say(request, 400,
		    json_object_get(fields, "to") ? "Empty receiver number not allowed, rejected"
		                                  : "Missing receiver number, rejected");
	else if (!sendsms_read_message(request, fields, &model, &body, &why))
		say(request, 400, why.text);
	else if (!is_routable(request, smsc))
		say(request, 403, "Not routable. Do not try again.");
	else if (read_recipients(request, to, &recipients, &denied)) {
		model.route = smsc;
		model.created_by = created_by_of(request);
		queue_for(request, &recipients, &model, &denied);
	}
	free(recipients.items);
	buffer_free(&denied);
	buffer_free(&body);
}

/* For a refusal in the API's own form. */
static void reword(struct request *request)
{
	const char *error = json_text_at(request->reply.json, "error");

	if (request->reply.status < 500) {
		say(request, request->reply.status, error);
		return;
	}
	if (request->reply.status == 500)
		log_warning("sendsms for %s: %s", request->caller.name, error);
	say_try_later(request, SECOND);
}

static void sendsms(struct request *request)
{
	json_t *fields = json_object();
	struct fault why;

	/* Link checkers and previews ask with HEAD. */
	if (text_equal(request->raw.method, "HEAD"))
		say(request, 405, "");
	else if (!sendsms_read_fields(request, fields, &why))
		say(request, 400, why.text);
	else if (authorize(request, fields))
		send_as_asked(request, fields);
	if (!request->reply.type)
		reword(request);
	json_decref(fields);
}

static const struct body_rules raw_body = { .most_bytes = USUAL_BODY };

const struct route sendsms_routes[] = {
	{ "GET", "/cgi-bin/sendsms", ROLE_ANYONE, sendsms, .public = true, .body = &raw_body,
	  .format = BODY_RAW },
	{ "POST", "/cgi-bin/sendsms", ROLE_ANYONE, sendsms, .public = true, .body = &raw_body,
	  .format = BODY_RAW },
	{ 0 },
};
