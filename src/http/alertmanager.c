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

/* One recipient's alerts. */
struct bundle {
	struct sms_number number;
	json_t *alerts;
	uint64_t hash; /* of them all */
};

struct bundles {
	struct bundle items[MOST_RECIPIENTS];
	size_t count;
};

/* NULL if there is no room for another. */
static struct bundle *bundle_for(struct bundles *bundles, const struct sms_number *number)
{
	for (size_t i = 0; i < bundles->count; i++)
		if (text_equal(bundles->items[i].number.text, number->text))
			return &bundles->items[i];
	if (bundles->count == MOST_RECIPIENTS)
		return NULL;
	bundles->items[bundles->count] = (struct bundle){ *number, .alerts = json_array() };
	return &bundles->items[bundles->count++];
}

static uint64_t hash_of(const json_t *json)
{
	char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
	uint64_t hash = text ? text_hash(text, strlen(text)) : 0;

	free(text);
	return hash;
}

/* `to` has commas between its numbers. One that is named twice gets the alert once. */
static bool address(struct request *request, const char *to, json_t *alert, struct bundles *bundles)
{
	uint64_t hash = hash_of(alert);
	struct sms_number number;
	struct fault why;

	do {
		size_t length = strcspn(to, ",");

		if (!number_parse(to, length, &number, &why))
			return refuse_field(query_of(request), "to", "%s", why.text);

		struct bundle *bundle = bundle_for(bundles, &number);
		if (!bundle)
			return refuse_field(query_of(request), "to", "there may be at most %d",
			                    MOST_RECIPIENTS);
		if (json_array_get(bundle->alerts, json_array_size(bundle->alerts) - 1) != alert) {
			json_array_append(bundle->alerts, alert);
			bundle->hash =
				text_hash((uint64_t[]){ bundle->hash, hash }, 2 * sizeof hash);
		}
		to += length + (to[length] == ',');
	} while (*to);
	return true;
}

static bool address_all(struct request *request, struct bundles *bundles)
{
	const json_t *alerts = json_object_get(request->body, "alerts");
	const char *everyone = json_text_at(request->query, "to");

	if (!json_array_size(alerts) || json_array_size(alerts) > MOST_MESSAGES)
		return refuse_field(body_of(request), "alerts", "it must be a list of 1 to %d",
		                    MOST_MESSAGES);
	for (size_t i = 0; i < json_array_size(alerts); i++) {
		json_t *alert = json_array_get(alerts, i);
		const char *to = everyone ? everyone : text_in(alert, "labels", "sms_to");

		if (!json_is_object(alert))
			return refuse_field(body_of(request), "alerts", "each must be an object");
		if (!to)
			return refuse_field(query_of(request), "to",
			                    "give it, or each alert a label sms_to");
		if (!address(request, to, alert, bundles))
			return false;
	}
	return true;
}

static void queue_alerts(struct request *request, const struct bundles *bundles,
                         struct new_message model)
{
	struct new_message messages[MOST_RECIPIENTS];

	for (size_t i = 0; i < bundles->count; i++) {
		const struct bundle *bundle = &bundles->items[i];

		model.recipient = bundle->number.text;
		model.body = compose(bundle->alerts, &request->config->sending);
		model.client_ref =
			text_format("alertmanager:%s:%016" PRIx64 ":%" PRId64, model.recipient,
		                    bundle->hash, clock_wall() / REPEAT_PERIOD);
		messages[i] = model;
	}
	queue_and_answer(request, messages, bundles->count, 0);
	for (size_t i = 0; i < bundles->count; i++) {
		free((char *)messages[i].body);
		free((char *)messages[i].client_ref);
	}
}

void post_alerts(struct request *request)
{
	struct new_message model = { .want_report = true };
	int64_t priority = request->config->sending.urgent_priority;
	struct bundles bundles = { .count = 0 };

	if (take_number(query_of(request), "priority", -INT_MAX, INT_MAX, &priority) &&
	    take_text(query_of(request), "route", NAME_SIZE - 1, &model.route) &&
	    address_all(request, &bundles)) {
		model.priority = (int)priority;
		queue_alerts(request, &bundles, model);
	}
	for (size_t i = 0; i < bundles.count; i++)
		json_decref(bundles.items[i].alerts);
}
