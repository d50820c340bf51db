/* The node: its health and status, reloading, and pausing all sending. */
#include "events/events.h"
#include "gateway/status.h"
#include "http/certificate.h"
#include "http/queue_sizes.h"
#include "http/routes.h"
#include "http/stats.h"

static const msec HEALTH_LIFE = 100;

/* Anyone may ask, and a status reads the journal, so the answer is cached briefly. */
static void get_health(struct request *request)
{
	struct api *api = request->api;

	if (clock_now() - api->health_at > HEALTH_LIFE) {
		api->healthy = gateway_is_healthy(api->gateway);
		api->health_at = clock_now();
	}

	bool healthy = api->healthy;
	answer(request, healthy ? 200 : 503, json_pack("{sb}", "healthy", healthy));
}

static void get_status(struct request *request)
{
	json_t *status = gateway_status_of(request->api->gateway, request->caller.database);

	if (!request->caller.database[0])
		events_describe(request->api->events, status);
	answer(request, 200, status);
}

/* There is no end to tell while some of the rows stand still. */
static bool all_rows_move(const json_t *status)
{
	const json_t *problems = json_object_get(status, "attention");

	for (size_t i = 0; i < json_array_size(problems); i++)
		if (names_include(
			    "rows_no_modem rows_unknown_route rows_other_node rows_route_down "
			    "rows_paused rows_clock_unset rows_window_closed",
			    json_text_at(json_array_get(problems, i), "code")))
			return false;
	return text_equal(json_text_at(json_object_get(status, "verdict"), "state"), "sending");
}

static json_t *time_to_drain(struct request *request, int64_t waiting, struct pace pace)
{
	struct finish_facts facts = { waiting, pace.parts_each, .now = clock_now(),
		                      .wall = clock_wall() };
	msec left = gateway_allowance(request->api->gateway, request->config,
	                              request->caller.database, &facts)
	                    ? finish_time_at_pace(&facts, pace.messages_a_minute, pace.silence)
	                    : NEVER;

	return left == NEVER ? json_null() : json_integer((left + SECOND - 1) / SECOND);
}

static json_t *describe_queue(struct request *request, const json_t *status, struct pace pace)
{
	struct queue_count size;

	queue_sizes_want(request->api->queue_sizes);

	enum queue_knowledge known = queue_sizes_get(request->api->queue_sizes, request->config,
	                                             request->caller.database, &size);
	json_t *queue = json_pack("{sn sn sn sn sb sn sn sb}", "waiting", "scheduled", "sending",
	                          "unknown", "capped", size.capped, "oldest_wait_seconds",
	                          "drain_seconds", "stale", known != QUEUE_KNOWN);

	if (known == QUEUE_NOT_KNOWN)
		return queue;
	json_object_update_new(
		queue, json_pack("{sI sI sI sI}", "waiting", (json_int_t)size.waiting, "scheduled",
	                         (json_int_t)size.scheduled, "sending", (json_int_t)size.sending,
	                         "unknown", (json_int_t)size.unknown));
	if (size.waiting)
		json_object_set_new(queue, "oldest_wait_seconds",
		                    json_integer(size.oldest_wait / SECOND));
	if (known == QUEUE_KNOWN && (!size.waiting || all_rows_move(status)))
		json_object_set_new(queue, "drain_seconds",
		                    size.waiting ? time_to_drain(request, size.waiting, pace)
		                                 : json_integer(0));
	return queue;
}

static json_t *list_routes(const struct request *request)
{
	const struct config *config = request->config;
	json_t *routes = json_array();

	if (request->caller.database[0])
		return routes;
	for (size_t i = 0; i < config->group_count; i++)
		json_array_append_new(routes, json_word(config->groups[i].name));
	for (size_t i = 0; i < config->modem_count; i++)
		json_array_append_new(routes, json_word(config->modems[i].name));
	return routes;
}

static void add_unknown_counts(const struct request *request, json_t *databases)
{
	for (size_t i = 0; i < json_array_size(databases); i++) {
		json_t *database = json_array_get(databases, i);
		struct queue_count size;
		bool known = queue_sizes_get(request->api->queue_sizes, request->config,
		                             json_text_at(database, "name"), &size) == QUEUE_KNOWN;

		json_object_set_new(database, "unknown",
		                    known ? json_integer(size.unknown) : json_null());
	}
}

static void get_overview(struct request *request)
{
	struct stats *stats = request->api->stats;
	const char *own = request->caller.database;
	const char *range = json_text_at(request->query, "range");
	json_t *series = stats_series(stats, range ? range : "1h", own);

	if (!series) {
		refuse_field(query_of(request), "range", "it must be 5m, 1h or 24h");
		return;
	}

	struct pace pace = stats_pace(stats, own);
	json_t *overview = gateway_status_of(request->api->gateway, own);
	json_object_update_new(overview,
	                       json_pack("{so so sI so so si}", "now", json_stamp(clock_wall()),
	                                 "queue", describe_queue(request, overview, pace),
	                                 "parts_per_minute", (json_int_t)pace.parts_in_last_minute,
	                                 "series", series, "routes", list_routes(request),
	                                 "max_parts", request->config->sending.max_parts));
	add_unknown_counts(request, json_object_get(overview, "databases"));
	answer(request, 200, overview);
}

static void post_reload(struct request *request)
{
	struct fault why;

	answer_outcome(request,
	               gateway_reload(request->api->gateway, &why) &&
	                       certificate_follow_reload(&why),
	               &why);
}

static void post_pause(struct request *request)
{
	struct fault why;

	answer_outcome(request, gateway_pause(request->api->gateway, NULL, true, &why), &why);
}

static void post_resume(struct request *request)
{
	struct fault why;

	answer_outcome(request, gateway_pause(request->api->gateway, NULL, false, &why), &why);
}

const struct route node_routes[] = {
	{ "GET", "/healthz", ROLE_ANYONE, get_health, .public = true },
	{ "GET", API "/status", ROLE_WATCHER, .handle = get_status },
	{ "GET", API "/overview", ROLE_WATCHER, get_overview, .parameters = "range" },
	{ "POST", API "/reload", ROLE_ADMIN, post_reload, AUDITED },
	{ "POST", API "/pause", ROLE_ADMIN, post_pause, AUDITED },
	{ "POST", API "/resume", ROLE_ADMIN, post_resume, AUDITED },
	{ 0 },
};
