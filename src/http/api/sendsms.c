/* Kannel's /cgi-bin/sendsms. Only the name and password in the request count, never a cookie. */
#include "http/account_limit.h"
#include "http/admission.h"
#include "http/api/sending.h"
#include "http/api/sendsms_content.h"
#include "http/api/sendsms_fields.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* One request's messages, and all that they point into. */
struct submission {
	struct deferred_queueing deferred;
	json_t *fields;
	struct buffer body;
	struct recipients recipients;
	struct buffer denied;
};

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

static void finish(struct request *request, struct submission *submission)
{
	if (!request->reply.type)
		reword(request);
	free((void *)submission->deferred.queueing.messages);
	free(submission->deferred.queueing.keys);
	json_decref(submission->fields);
	buffer_free(&submission->body);
	free(submission->recipients.items);
	buffer_free(&submission->denied);
	free(submission);
}

static void say_outcome(void *context, enum queue_outcome outcome,
                        const struct queue_failure *failure)
{
	struct request *request = context;
	struct submission *submission = (struct submission *)request->deferred;

	if (outcome == QUEUE_INVALID)
		say_invalid(request, failure->field, &failure->error);
	else if (outcome == QUEUE_DONE)
		say(request, 202, "0: Accepted for delivery");
	if (outcome == QUEUE_DONE && submission->denied.length)
		buffer_format(&request->reply.text, " Denied receivers are:%s",
		              submission->denied.bytes);
	finish(request, submission);
}

static void defer_queueing(struct request *request, struct submission *submission,
                           const struct new_message *model)
{
	size_t count = submission->recipients.count;
	struct new_message *messages = memory_new(count, sizeof *messages);

	for (size_t i = 0; i < count; i++) {
		messages[i] = *model;
		messages[i].recipient = submission->recipients.items[i].text;
	}
	submission->deferred =
		(struct deferred_queueing){ { messages, count,
		                              .keys = memory_new(count, sizeof(struct row_key)) },
		                            .answer = say_outcome };
	request->deferred = &submission->deferred;
}

static void send_as_asked(struct request *request, struct submission *submission)
{
	const json_t *fields = submission->fields;
	const char *to = json_text_at(fields, "to");
	const char *smsc = json_text_at(fields, "smsc");
	struct new_message model;
	struct fault why;

	if (!to)
		say(request, 400,
		    json_object_get(fields, "to") ? "Empty receiver number not allowed, rejected"
		                                  : "Missing receiver number, rejected");
	else if (!sendsms_read_message(request, fields, &model, &submission->body, &why))
		say(request, 400, why.text);
	else if (!is_routable(request, smsc))
		say(request, 403, "Not routable. Do not try again.");
	else if (read_recipients(request, to, &submission->recipients, &submission->denied)) {
		model.route = smsc;
		model.created_by = created_by_of(request);
		defer_queueing(request, submission, &model);
	}
}

static void sendsms(struct request *request)
{
	struct submission *submission = memory_new(1, sizeof *submission);
	struct fault why;

	submission->fields = json_object();
	/* Link checkers and previews ask with HEAD. */
	if (text_equal(request->raw.method, "HEAD"))
		say(request, 405, "");
	else if (!sendsms_read_fields(request, submission->fields, &why))
		say(request, 400, why.text);
	else if (authorize(request, submission->fields))
		send_as_asked(request, submission);
	if (!request->deferred)
		finish(request, submission);
}

static const struct body_rules raw_body = { .most_bytes = USUAL_BODY };

const struct route sendsms_routes[] = {
	{ "GET", "/cgi-bin/sendsms", ROLE_ANYONE, sendsms, .public = true, .quick = true,
	  .body = &raw_body, .format = BODY_RAW },
	{ "POST", "/cgi-bin/sendsms", ROLE_ANYONE, sendsms, .public = true, .quick = true,
	  .body = &raw_body, .format = BODY_RAW },
	{ 0 },
};
