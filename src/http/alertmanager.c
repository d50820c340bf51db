/* A notification of Alertmanager's becomes one message for each recipient, however many alerts. */
#include "http/sending.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum {
	MOST_RECIPIENTS = 100,
	MOST_PARTS = 3,
	LINE_SIZE = 300
};

/* The same notification within one such period is a retry, or another Alertmanager's copy. */
static const msec REPEAT_PERIOD = 5 * MINUTE;

static const char *text_in(const json_t *alert, const char *group, const char *name)
{
	return json_text_at(json_object_get(alert, group), name);
}

static void describe_alert(const json_t *alert, char line[static LINE_SIZE])
{
	const char *name = text_in(alert, "labels", "alertname");
	const char *instance = text_in(alert, "labels", "instance");
	const char *summary = text_in(alert, "annotations", "summary");

	if (!summary)
		summary = text_in(alert, "annotations", "description");

	char *whole = text_format(
		"%s %s%s%s%s%s",
		text_equal(json_text_at(alert, "status"), "resolved") ? "RESOLVED" : "FIRING",
		name ? name : "alert", instance ? " " : "", instance ? instance : "",
		summary ? ": " : "", summary ? summary : "");
	text_copy(line, LINE_SIZE, whole);
	free(whole);
}

static bool fits(const char *text, const struct sending_config *rules)
{
	struct message_check check;

	return message_check_body(text, rules, &check) && check.plan.parts <= MOST_PARTS;
}

/* The first alert is cut to fit; the others come whole, or are counted. */
static char *compose(const json_t *alerts, const struct sending_config *rules)
{
	size_t count = json_array_size(alerts);
	struct buffer lines = { 0 };
	char *text = NULL;
	char line[LINE_SIZE];
	char cut[LINE_SIZE];

	for (size_t i = 0, room = LINE_SIZE; i < count;) {
		describe_alert(json_array_get(alerts, i), line);
		text_copy(cut, room, line);

		const char *before = buffer_text(&lines);
		char *longer = i + 1 < count
		                       ? text_format("%s%s\n+%zu more", before, cut, count - i - 1)
		                       : text_format("%s%s", before, cut);
		if (fits(longer, rules)) {
			free(text);
			text = longer;
			buffer_format(&lines, "%s\n", cut);
			room = LINE_SIZE;
			i++;
			continue;
		}
		free(longer);
		if (text)
			break;
		room = room * 9 / 10;
	}
	buffer_free(&lines);
	return text;
}

static bool address(struct request *request, json_t *alert, json_t *by_recipient)
{
	const char *to = json_text_at(request->query, "to");
	struct sms_number number;
	struct fault why;

	if (!to && !(to = text_in(alert, "labels", "sms_to")))
		return refuse_field(query_of(request), "to",
		                    "give it, or each alert a label sms_to");
	do {
		size_t length = strcspn(to, ",");

		if (!number_parse(to, length, &number, &why))
			return refuse_field(query_of(request), "to", "%s", why.text);
		if (!json_object_get(by_recipient, number.text))
			json_object_set_new(by_recipient, number.text, json_array());
		json_array_append(json_object_get(by_recipient, number.text), alert);
		to += length + (to[length] == ',');
	} while (*to && json_object_size(by_recipient) <= MOST_RECIPIENTS);
	return json_object_size(by_recipient) <= MOST_RECIPIENTS ||
	       refuse_field(query_of(request), "to", "there may be at most %d", MOST_RECIPIENTS);
}

static char *reference_of(const char *recipient, const json_t *alerts)
{
	char *all = json_dumps(alerts, JSON_COMPACT | JSON_SORT_KEYS);
	char *reference =
		text_format("alertmanager:%s:%016" PRIx64 ":%" PRId64, recipient,
	                    all ? text_hash(all, strlen(all)) : 0, clock_wall() / REPEAT_PERIOD);

	free(all);
	return reference;
}

static void queue_alerts(struct request *request, json_t *by_recipient, struct new_message model)
{
	struct new_message messages[MOST_RECIPIENTS];
	json_t *alerts = NULL;
	size_t count = 0;

	json_object_foreach (by_recipient, model.recipient, alerts) {
		model.body = compose(alerts, &request->config->sending);
		model.client_ref = reference_of(model.recipient, alerts);
		messages[count++] = model;
	}
	queue_and_answer(request, messages, count, 0);
	while (count-- > 0) {
		free((char *)messages[count].body);
		free((char *)messages[count].client_ref);
	}
}

void post_alerts(struct request *request)
{
	const json_t *alerts = json_object_get(request->body, "alerts");
	struct new_message model = { .want_report = true };
	int64_t priority = request->config->sending.urgent_priority;
	json_t *by_recipient = json_object();
	bool valid = take_number(query_of(request), "priority", -INT_MAX, INT_MAX, &priority) &&
	             take_text(query_of(request), "route", NAME_SIZE - 1, &model.route) &&
	             (json_array_size(alerts) ||
	              refuse_field(body_of(request), "alerts", "it must be a list of alerts"));

	for (size_t i = 0; valid && i < json_array_size(alerts); i++)
		valid = json_is_object(json_array_get(alerts, i))
		                ? address(request, json_array_get(alerts, i), by_recipient)
		                : refuse_field(body_of(request), "alerts",
		                               "each must be an object");
	model.priority = (int)priority;
	if (valid)
		queue_alerts(request, by_recipient, model);
	json_decref(by_recipient);
}
