/* A notification of Alertmanager's or Grafana's becomes one message for each recipient, however
 * many alerts. */
#include "events/alert_history.h"
#include "http/api/alerts.h"
#include "scheduler/routes.h"

#include <inttypes.h>
#include <string.h>

enum {
	MOST_BUNDLES = 100,
	LINE_SIZE = 300,
	MOST_LOGGED = 10 /* of one notification */
};

static const char *text_in(const json_t *alert, const char *group, const char *name)
{
	return json_text_at(json_object_get(alert, group), name);
}

static void name_alert(const json_t *alert, char name[static LINE_SIZE])
{
	const char *rule = text_in(alert, "labels", "alertname");
	const char *instance = text_in(alert, "labels", "instance");
	char *whole = text_format("%.*s%s%.*s", LINE_SIZE, rule ? rule : "alert",
	                          instance ? " " : "", LINE_SIZE, instance ? instance : "");

	text_copy(name, LINE_SIZE, whole);
	free(whole);
}

static void describe_alert(const json_t *alert, char line[static LINE_SIZE])
{
	const char *summary = text_in(alert, "annotations", "summary");
	char name[LINE_SIZE];

	if (!summary)
		summary = text_in(alert, "annotations", "description");
	name_alert(alert, name);

	char *whole = text_format("%s %s%s%.*s",
	                          text_equal(json_text_at(alert, "status"), "resolved") ? "RESOLVED"
	                                                                                : "FIRING",
	                          name, summary ? ": " : "", LINE_SIZE, summary ? summary : "");
	text_copy(line, LINE_SIZE, whole);
	free(whole);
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
		if (alert_fits(longer, rules)) {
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
	const struct request *request;
	struct bundle items[MOST_BUNDLES];
	size_t count;
	size_t skipped; /* alerts that lack a recipient, or one of theirs */
	struct fault first_skip;
};

/* NULL if there is no room for another. */
static struct bundle *bundle_for(struct bundles *bundles, const struct sms_number *number)
{
	for (size_t i = 0; i < bundles->count; i++)
		if (number_same_in(&bundles->items[i].number, number,
		                   bundles->request->config->sending.country_code))
			return &bundles->items[i];
	if (bundles->count == MOST_BUNDLES)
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

/* One that is named twice gets the alert once. */
static bool add_recipient(struct bundles *bundles, const char *typed, size_t length, json_t *alert,
                          uint64_t hash, struct fault *why)
{
	struct sms_number number;

	if (!number_parse(typed, length, &number, why))
		return false;
	if (!routes_allow(bundles->request->config, &number))
		return fault_set(why, "a recipient begins with none of allowed_prefixes");

	struct bundle *bundle = bundle_for(bundles, &number);
	if (!bundle)
		return fault_set(why, "a notification may have at most %d recipients",
		                 MOST_BUNDLES);
	if (json_array_get(bundle->alerts, json_array_size(bundle->alerts) - 1) != alert) {
		json_array_append(bundle->alerts, alert);
		bundle->hash = text_hash((uint64_t[]){ bundle->hash, hash }, 2 * sizeof hash);
	}
	return true;
}

/* `to` has commas between its numbers. The good ones get the alert, also if this fails. */
static bool address(struct bundles *bundles, json_t *alert, const char *to, struct fault *why)
{
	static const char between[] = ", ";
	bool all = true;

	if (!json_is_object(alert))
		return fault_set(why, "it is not an object");
	if (!to || !to[strspn(to, between)])
		return fault_set(why,
		                 "it has no recipient; add ?to= to the URL, or a label sms_to");

	uint64_t hash = hash_of(alert);
	for (to += strspn(to, between); *to; to += strspn(to, between)) {
		size_t length = strcspn(to, ",");

		all &= add_recipient(bundles, to, length, alert, hash, why);
		to += length;
	}
	return all;
}

static void note_skip(struct request *request, struct bundles *bundles, const char *name,
                      const struct fault *why)
{
	alert_history_note(request->api->alerts, request->database->name, name, why->text);
	if (!bundles->skipped)
		fault_format(&bundles->first_skip, "alert %.60s: %s", name, why->text);
	if (bundles->skipped++ < MOST_LOGGED)
		log_warning("alert %s from %s does not go to all of its recipients: %s", name,
		            request->address, why->text);
}

/* Skips are noted last, so that a good alert cannot clear a bad one of the same name. */
static bool address_all(struct request *request, struct bundles *bundles)
{
	const json_t *alerts = json_object_get(request->body, "alerts");
	const char *everyone = json_text_at(request->query, "to");
	char name[LINE_SIZE];
	struct fault why;

	if (!json_array_size(alerts) || json_array_size(alerts) > MOST_MESSAGES)
		return refuse_field(body_of(request), "alerts", "it must be a list of 1 to %d",
		                    MOST_MESSAGES);
	for (size_t i = 0; i < json_array_size(alerts); i++) {
		name_alert(json_array_get(alerts, i), name);
		alert_history_note(request->api->alerts, request->database->name, name, NULL);
	}
	for (size_t i = 0; i < json_array_size(alerts); i++) {
		json_t *alert = json_array_get(alerts, i);

		if (address(bundles, alert,
		            everyone ? everyone : text_in(alert, "labels", "sms_to"), &why))
			continue;
		name_alert(alert, name);
		note_skip(request, bundles, name, &why);
	}
	if (bundles->skipped > MOST_LOGGED)
		log_warning("nor do %zu more alerts of that notification",
		            bundles->skipped - MOST_LOGGED);
	return bundles->count ||
	       refuse_field(query_of(request), "to", "%s", bundles->first_skip.text);
}

/*
 * Grafana adds a message about all the alerts. Its default one lists labels and links before the
 * summary, and would be cut before it says what happened.
 */
static char *text_for(const struct request *request, const struct bundle *bundle)
{
	const char *own = json_text_at(request->body, "message");
	size_t all = json_array_size(json_object_get(request->body, "alerts"));

	own = own ? own + strspn(own, " \t\r\n") : "";
	if (!*own || json_array_size(bundle->alerts) != all ||
	    text_starts_with(own, "**Firing**\n\nValue: ") ||
	    text_starts_with(own, "**Resolved**\n\nValue: "))
		return compose(bundle->alerts, &request->config->sending);
	return alert_cut(own, &request->config->sending);
}

static void queue_alerts(struct request *request, const struct bundles *bundles,
                         struct new_message model)
{
	struct new_message messages[MOST_BUNDLES];

	for (size_t i = 0; i < bundles->count; i++) {
		const struct bundle *bundle = &bundles->items[i];
		uint64_t both[] = { bundle->hash, (uint64_t)number_key(&bundle->number) };

		model.recipient = bundle->number.text;
		model.body = text_for(request, bundle);
		model.client_ref = text_format(
			"alertmanager:%s:%016" PRIx64 ":%" PRId64, model.recipient, bundle->hash,
			alert_history_period(request->api->alerts, text_hash(both, sizeof both)));
		messages[i] = model;
	}
	queue_and_answer(request, messages, bundles->count, bundles->skipped);
	for (size_t i = 0; i < bundles->count; i++) {
		free((char *)messages[i].body);
		free((char *)messages[i].client_ref);
	}
}

static void post_alerts(struct request *request)
{
	struct bundles bundles = { .request = request };
	struct new_message model;

	if (alert_read_options(request, &model) && address_all(request, &bundles))
		queue_alerts(request, &bundles, model);
	if (!bundles.skipped)
		alert_note_outcome(request, "a whole notification");
	for (size_t i = 0; i < bundles.count; i++)
		json_decref(bundles.items[i].alerts);
}

/* An alert is three objects. A NUL in one of them must not cost the others. */
static const struct body_rules alerts_body = { LARGE_BODY, 3 * MOST_MESSAGES + SPARE,
	                                       20 * MOST_MESSAGES, true };

const struct route alertmanager_routes[] = {
	{ "POST", API "/alertmanager", ROLE_SENDER, post_alerts, ALERT_PARAMETERS,
	  .body = &alerts_body },
	{ 0 },
};
