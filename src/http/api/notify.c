/* One alert from a monitoring tool. Fields that we do not know are the tool's own business. */
#include "events/alert_history.h"
#include "http/api/alerts.h"

#include <stdio.h>
#include <string.h>

/* An alert loses nothing for being a number, or for holding a NUL. */
static void add_line(struct buffer *text, const json_t *value)
{
	char *number = json_is_number(value)
	                       ? json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
	                       : NULL;
	const char *line = number ? number : json_string_value(value);
	size_t length = number ? strlen(number) : json_string_length(value);

	buffer_add_text(text, text->length && length ? "\n" : "");
	for (size_t i = 0; i < length; i++)
		buffer_add(text, line[i] ? &line[i] : " ", 1);
	free(number);
}

/* Uptime Kuma calls it "msg", and its form holds all of its JSON in the field "data". */
static char *text_of(const struct request *request)
{
	const char *data = json_text_at(request->body, "data");
	json_t *inner = data ? json_loads(data, JSON_ALLOW_NUL, NULL) : NULL;
	const json_t *body = json_object_get(inner, "msg") ? inner : request->body;
	struct buffer lines = { 0 };

	add_line(&lines, json_object_get(body, "title"));
	add_line(&lines, json_object_get(body, json_object_get(body, "msg") ? "msg" : "message"));

	char *text = text_new(buffer_text(&lines));
	buffer_free(&lines);
	json_decref(inner);
	return text;
}

/* The good numbers get the alert, also if there are bad ones. */
static size_t read_recipients(struct request *request, struct recipients *recipients,
                              struct fault *why)
{
	const json_t *own = json_object_get(request->body, "to");
	const char *usual = json_text_at(request->query, "to");

	fault_format(why, "add ?to= to the URL, or the field to");
	if (json_string_length(own) || json_array_size(own) || json_is_number(own) ||
	    json_is_object(own))
		return recipients_add_json(recipients, request->config, own, why);
	return usual ? recipients_add_list(recipients, request->config, usual, why) : 0;
}

static void post_notification(struct request *request)
{
	struct recipients recipients = { 0 };
	struct new_message model;
	struct fault why;
	char name[NAME_SIZE + 8];
	char *whole = text_of(request);
	char *text = *whole ? alert_cut(whole, &request->config->sending) : NULL;
	size_t skipped = read_recipients(request, &recipients, &why);

	snprintf(name, sizeof name, "from %s", request->caller.name);
	if (!text)
		refuse_field(body_of(request), "message", "it is required");
	else if (!recipients.count)
		refuse_field(body_of(request), "to", "%s", why.text);
	else if (alert_read_options(request, &model)) {
		model.body = text;
		queue_for_each(request, &model, &recipients, skipped);
	}
	if (skipped && request->reply.status / 100 == 2) {
		log_warning("an alert %s does not go to all of its recipients: %s", name, why.text);
		alert_history_note(request->api->alerts, request->database->name, name, why.text);
	} else {
		alert_note_outcome(request, name);
	}
	free(recipients.items);
	free(text);
	free(whole);
}

/* Uptime Kuma sends all that it knows of the monitor. */
static const struct body_rules notification_body = { USUAL_BODY, SPARE, 10 * SPARE, true };

const struct route notify_routes[] = {
	{ "POST", API "/notify", ROLE_SENDER, post_notification, ALERT_PARAMETERS,
	  .body = &notification_body, .format = BODY_JSON_OR_FORM },
	{ 0 },
};
