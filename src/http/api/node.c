/* The node: its health and status, reloading, and pausing all sending. */
#include "http/api/node.h"

#include "base/problem.h"
#include "events/webhooks.h"
#include "gateway/status.h"
#include "http/queue_sizes.h"
#include "http/routes.h"
#include "http/stats.h"

#include <math.h>

static const msec HEALTH_LIFE = 100;

json_t *api_status(struct api *api)
{
	json_t *status = gateway_status(api->gateway);

	webhooks_describe(api->webhooks, json_object_get(status, "attention"));
	alert_history_describe(api->alerts, json_object_get(status, "attention"));
	problem_sources_describe(json_object_get(status, "attention"));
	problems_spell_out(status);
	return status;
}

static void keep_only(json_t *status, const char *list, const char *key, const char *database)
{
	json_t *items = json_object_get(status, list);

	for (size_t i = json_array_size(items); i-- > 0;)
		if (!text_alike(json_text_at(json_array_get(items, i), key), database))
			json_array_remove(items, i);
}

/* The modems and the other databases may be other customers'. */
static json_t *status_for(struct request *request)
{
	const char *own = request->caller.database;
	json_t *status = api_status(request->api);

	if (!*own)
		return status;
	json_array_clear(json_object_get(status, "modems"));
	keep_only(status, "databases", "name", own);
	keep_only(status, "attention", "database", own);
	problems_spell_out(status);
	return status;
}

/* Anyone may ask, and a status reads the journal, so the answer is cached briefly. */
static void get_health(struct request *request)
{
	struct api *api = request->api;

	if (clock_now() - api->health_at > HEALTH_LIFE) {
		json_t *status = gateway_status(api->gateway);

		api->healthy = json_is_true(json_object_get(status, "healthy"));
		api->health_at = clock_now();
		json_decref(status);
	}

	bool healthy = api->healthy;
	answer(request, healthy ? 200 : 503, json_pack("{sb}", "healthy", healthy));
}

static void get_status(struct request *request)
{
	answer(request, 200, status_for(request));
}

static json_t *describe_queue(struct queue_sizes *sizes, const char *database,
                              double messages_a_second)
{
	struct queue_count size;

	queue_sizes_want(sizes);

	bool fresh = queue_sizes_get(sizes, database, &size);
	json_t *drain = !size.waiting ? json_integer(0) : json_null();
	if (size.waiting && messages_a_second > 0)
		drain = json_integer((json_int_t)ceil((double)size.waiting / messages_a_second));
	return json_pack("{sI sI sI sI sb so so sb}", "waiting", (json_int_t)size.waiting,
	                 "scheduled", (json_int_t)size.scheduled, "sending",
	                 (json_int_t)size.sending, "unknown", (json_int_t)size.unknown, "capped",
	                 size.capped, "oldest_wait_seconds",
	                 size.waiting ? json_integer(size.oldest_wait / SECOND) : json_null(),
	                 "drain_seconds", drain, "stale", !fresh);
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
	json_t *overview = status_for(request);
	json_object_update_new(
		overview,
		json_pack("{so so sI so so si}", "now", json_stamp(clock_wall()), "queue",
	                  describe_queue(request->api->queue_sizes, own, pace.messages_a_second),
	                  "parts_per_minute", (json_int_t)llround(pace.parts_a_minute), "series",
	                  series, "routes", list_routes(request), "max_parts",
	                  request->config->sending.max_parts));
	answer(request, 200, overview);
}

static void post_reload(struct request *request)
{
	struct fault why;

	answer_outcome(request, gateway_reload(request->api->gateway, &why), &why);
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
