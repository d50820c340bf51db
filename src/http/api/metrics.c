/* Prometheus's text format. Names of modems and databases are ours, and need no escaping. */
#include "events/events.h"
#include "gateway/status.h"
#include "gateway/verdict.h"
#include "http/queue_sizes.h"
#include "http/routes.h"
#include "http/stats.h"

#include <inttypes.h>
#include <string.h>

/* A figure that the status has for each modem, or each database. */
struct figure {
	const char *name;
	const char *key;
	const char *inner_key; /* optional */
	const char *help;
};

static const struct figure modem_figures[] = {
	{ "modem_parts_sent_total", "parts_sent", NULL, "Parts that the network accepted." },
	{ "modem_parts_failed_total", "parts_failed", NULL, "Tries of a part that failed." },
	{ "modem_parts_received_total", "parts_received", NULL, "Parts that came in." },
	{ "modem_signal_dbm", "signal_dbm", NULL, "Signal strength, if it is known." },
	{ "modem_credit", "credit", "amount", "The SIM's credit at the last good check." },
	{ "modem_credit_age_seconds", "credit", "age_seconds", "The time since that check." },
	{ "modem_credit_low", "credit", "low", "1 while that is at or under credit_low." },
	{ "link_window", "window", NULL, "The most parts that an SMPP link has in flight." },
	{ "link_in_flight", "in_flight", NULL, "Parts that wait for the centre's answer." },
	{ "modem_can_receive", "can_receive", NULL, "1 while messages can come in." },
	{ "modem_roaming", "roaming", NULL, "1 while it is roaming." },
	{ "modem_parts_spent_today", "spent", "day", "Parts that count against limit_per_day." },
	{ "modem_parts_allowed_today", "limits", "day", "limit_per_day; 0 for none." },
	{ "modem_parts_spent_this_month", "spent", "month",
	  "Parts that count against limit_per_month." },
	{ "modem_parts_allowed_this_month", "limits", "month", "limit_per_month; 0 for none." },
	{ 0 },
};

static const struct figure database_figures[] = {
	{ "database_connected", "connected", NULL, "1 while it is in use." },
	{ "database_held_rows", "held", NULL, "Rows that this node has claimed." },
	{ "database_unwritten_results", "unwritten", NULL, "Results that wait in the journal." },
	{ "pool_max_connections", "pool", "max_connections", "The size of the pool." },
	{ "pool_busy_connections", "pool", "busy", "Connections that are borrowed." },
	{ "pool_idle_connections", "pool", "idle", "Connections that are ready." },
	{ "pool_waiting_borrowers", "pool", "waiting", "Threads that wait for a connection." },
	{ "pool_borrows_total", "pool", "borrows", "Connections that were borrowed." },
	{ "pool_failed_borrows_total", "pool", "failed_borrows", "Borrowers that got none." },
	{ "pool_opened_total", "pool", "opened", "Connections that were opened." },
	{ 0 },
};

static void begin(struct buffer *text, const char *name, const char *help)
{
	buffer_format(text, "# HELP smsbridge_%s %s\n# TYPE smsbridge_%s %s\n", name, help, name,
	              strstr(name, "_total") ? "counter" : "gauge");
}

static int64_t number_of(const json_t *value)
{
	return json_is_true(value) ? 1 : json_integer_value(value);
}

static void add_single(struct buffer *text, const char *name, int64_t value, const char *help)
{
	begin(text, name, help);
	buffer_format(text, "smsbridge_%s %" PRId64 "\n", name, value);
}

/* What is not known has no figure. 0 dBm would pass for an excellent signal. */
static bool is_known(const struct figure *figure, const json_t *value)
{
	return value && !json_is_null(value) &&
	       (!text_equal(figure->key, "signal_dbm") || json_integer_value(value));
}

static void add_figures(struct buffer *text, const json_t *items, const char *label,
                        const struct figure *figure)
{
	for (; figure->name; figure++) {
		begin(text, figure->name, figure->help);
		for (size_t i = 0; i < json_array_size(items); i++) {
			const json_t *item = json_array_get(items, i);
			const json_t *value = json_object_get(item, figure->key);

			if (figure->inner_key)
				value = json_object_get(value, figure->inner_key);
			if (is_known(figure, value))
				buffer_format(text, "smsbridge_%s{%s=\"%s\"} %.15g\n", figure->name,
				              label, json_text_at(item, "name"),
				              json_is_true(value) ? 1 : json_number_value(value));
		}
	}
}

static void add_states(struct buffer *text, const json_t *modems)
{
	begin(text, "modem_state", "1 for the state that the modem is in.");
	for (size_t i = 0; i < json_array_size(modems); i++)
		buffer_format(text, "smsbridge_modem_state{modem=\"%s\",state=\"%s\"} 1\n",
		              json_text_at(json_array_get(modems, i), "name"),
		              json_text_at(json_array_get(modems, i), "state"));
}

static void add_verdict(struct buffer *text, const json_t *status)
{
	const char *actual = json_text_at(json_object_get(status, "verdict"), "state");
	const json_t *databases = json_object_get(status, "databases");

	begin(text, "verdict", "1 for the verdict on this node, and 0 for the others.");
	for (enum verdict_state state = 0; state < VERDICT_COUNT; state++)
		buffer_format(text, "smsbridge_verdict{state=\"%s\"} %d\n",
		              verdict_state_name(state),
		              text_equal(verdict_state_name(state), actual));
	begin(text, "database_verdict", "1 for the verdict on this database's rows.");
	for (size_t i = 0; i < json_array_size(databases); i++)
		buffer_format(text, "smsbridge_database_verdict{database=\"%s\",state=\"%s\"} 1\n",
		              json_text_at(json_array_get(databases, i), "name"),
		              json_text_at(json_array_get(databases, i), "verdict"));
}

static const struct figure rule_figures[] = {
	{ "rule_matches_total", "matched", NULL, "Received messages that the rule has matched." },
	{ 0 },
};

static void add_subscribers(struct buffer *text, const json_t *subscribers, const char *name,
                            const char *key, const char *help)
{
	begin(text, name, help);
	for (size_t i = 0; i < json_array_size(subscribers); i++) {
		const json_t *each = json_array_get(subscribers, i);
		const char *label = json_text_at(each, "name");

		buffer_format(text, "smsbridge_%s{kind=\"%s\",name=\"%s\"} %" PRId64 "\n", name,
		              json_text_at(each, "kind"), label ? label : "",
		              number_of(json_object_get(each, key)));
	}
}

static void add_events(struct buffer *text, struct events *events, json_t *status)
{
	events_describe(events, status);
	add_subscribers(text, json_object_get(status, "subscribers"), "events_taken_total", "taken",
	                "Events that a webhook, a hook or the like has taken.");
	add_subscribers(text, json_object_get(status, "subscribers"), "events_lost_total", "lost",
	                "Events that it has given up on.");
	add_figures(text, json_object_get(status, "rules"), "rule", rule_figures);
}

static void add_totals(struct buffer *text, struct stats *stats, const struct config *config)
{
	begin(text, "messages_total", "Messages that this node brought to a status, or received.");
	for (size_t i = 0; i < config->database_count; i++) {
		const char *name = config->databases[i].name;
		struct tallies totals = stats_totals(stats, name);

		for (enum tally tally = TALLY_RECEIVED; tally < TALLY_COUNT; tally++)
			buffer_format(
				text,
				"smsbridge_messages_total{database=\"%s\",status=\"%s\"} %" PRId64
				"\n",
				name, tally_name(tally), totals.counts[tally]);
	}
}

/* A database that cannot be asked has no figures, rather than old ones. */
static void add_queues(struct buffer *text, struct queue_sizes *sizes, const struct config *config)
{
	static const struct figure figures[] = {
		{ "queue_waiting_messages", "waiting", NULL,
		  "Messages that are due and not yet sent." },
		{ "queue_scheduled_messages", "scheduled", NULL, "Messages queued for later." },
		{ "queue_unknown_messages", "unknown", NULL,
		  "Messages that may or may not have left." },
		{ "queue_oldest_wait_seconds", "oldest", NULL,
		  "The longest wait of a due message." },
		{ 0 },
	};
	json_t *queues = json_array();
	struct queue_count size;

	queue_sizes_want(sizes);
	for (size_t i = 0; i < config->database_count; i++)
		if (queue_sizes_get(sizes, config, config->databases[i].name, &size) == QUEUE_KNOWN)
			json_array_append_new(queues,
			                      json_pack("{ss sI sI sI sI}", "name",
			                                config->databases[i].name, "waiting",
			                                (json_int_t)size.waiting, "scheduled",
			                                (json_int_t)size.scheduled, "unknown",
			                                (json_int_t)size.unknown, "oldest",
			                                (json_int_t)(size.oldest_wait / SECOND)));
	add_figures(text, queues, "database", figures);
	json_decref(queues);
}

static void get_metrics(struct request *request)
{
	if (request->caller.database[0]) {
		refuse(request, REFUSE_FORBIDDEN, "this account is limited to one database");
		return;
	}

	json_t *status = gateway_status(request->api->gateway);
	struct buffer *text = &request->reply.text;

	request->reply = (struct reply){ 200, .type = "text/plain; version=0.0.4; charset=utf-8" };
	begin(text, "build_info", "The version that runs.");
	buffer_format(text, "smsbridge_build_info{version=\"%s\"} 1\n",
	              json_text_at(status, "version"));
	add_single(text, "healthy", number_of(json_object_get(status, "healthy")),
	           "1 while a message could go out.");
	add_single(text, "paused", number_of(json_object_get(status, "paused")),
	           "1 while all sending is paused.");
	add_single(text, "uptime_seconds", number_of(json_object_get(status, "uptime_seconds")),
	           "The time since the start.");
	add_single(text, "problems", (int64_t)json_array_size(json_object_get(status, "problems")),
	           "Things that need attention.");
	add_verdict(text, status);
	add_states(text, json_object_get(status, "modems"));
	add_figures(text, json_object_get(status, "modems"), "modem", modem_figures);
	add_figures(text, json_object_get(status, "databases"), "database", database_figures);
	add_events(text, request->api->events, status);
	add_totals(text, request->api->stats, request->config);
	add_queues(text, request->api->queue_sizes, request->config);
	json_decref(status);
}

const struct route metrics_routes[] = {
	{ "GET", "/metrics", ROLE_WATCHER, .handle = get_metrics },
	{ 0 },
};
