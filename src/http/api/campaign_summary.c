#include "http/api/campaign_summary.h"

#include "base/stamp.h"
#include "gateway/status.h"
#include "http/campaign_cache.h"
#include "scheduler/finish_time.h"
#include "scheduler/routes.h"
#include "store/browse/browse.h"
#include "store/campaign_progress.h"
#include "store/campaign_replies.h"
#include "store/usage.h"

#include <string.h>

/* One thing to read about a campaign. */
struct reading {
	struct request *request;
	struct session *session;
	const char *name;
	const struct campaign *campaign;
	const json_t *summary;
	const json_t *earlier; /* the last reading of this kind; may be NULL */
	bool unfinished; /* out: the next reading goes on with this one, so it need not wait */
};

static char *key_of(const struct request *request, const char *kind, const char *name)
{
	return text_format("%s %s %s", request->database->name, kind, name);
}

static json_t *cached(struct reading reading, const char *kind,
                      json_t *(*read)(struct reading *reading))
{
	struct campaign_cache *cache = reading.request->api->campaigns;
	char *key = key_of(reading.request, kind, reading.name);
	msec began = clock_now();
	bool fresh = false;
	json_t *found = campaign_cache_find(cache, key, &fresh);

	if (!fresh) {
		json_t *earlier = found;

		reading.earlier = earlier;
		found = read(&reading);
		json_decref(earlier);
		if (found)
			campaign_cache_keep(cache, key, found,
			                    reading.unfinished ? 0 : clock_now() - began);
		else
			campaign_cache_forget(cache, key);
	}
	free(key);
	return found;
}

static int64_t number_at(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

/* 0 for none. */
static msec time_at(const json_t *object, const char *key)
{
	const char *stamp = json_text_at(object, key);
	msec wall = 0;

	return stamp && stamp_parse(stamp, &wall) ? wall : 0;
}

static bool is_alone(const json_t *status, const char *database)
{
	const json_t *databases = json_object_get(status, "databases");
	size_t alive = 0;

	for (size_t i = 0; i < json_array_size(databases); i++) {
		const json_t *nodes = json_object_get(json_array_get(databases, i), "nodes");

		if (!text_equal(json_text_at(json_array_get(databases, i), "name"), database))
			continue;
		for (size_t j = 0; j < json_array_size(nodes); j++)
			alive += json_is_true(json_object_get(json_array_get(nodes, j), "alive"));
	}
	return alive <= 1;
}

/* False if none of these modems works. A span has a limit only if each modem has one. */
static bool add_limits(const struct config *config, const json_t *modems,
                       const struct modem_set *members, struct finish_facts *facts)
{
	bool unlimited[SPAN_COUNT] = { false };
	bool works = false;

	for (size_t i = 0; i < json_array_size(modems); i++) {
		const json_t *modem = json_array_get(modems, i);
		const struct modem_config *settings =
			config_modem(config, json_text_at(modem, "name"));

		if (!settings || !modem_set_has(members, (size_t)(settings - config->modems)) ||
		    !names_include("ready limited", json_text_at(modem, "state")))
			continue;
		works = true;
		for (enum span span = 0; span < SPAN_COUNT; span++) {
			int64_t limit = limit_of(&settings->limits, span);
			int64_t spent = number_at(json_object_get(modem, "spent"), span_name(span));

			unlimited[span] |= !limit;
			facts->limits[span] = unlimited[span] ? 0 : facts->limits[span] + limit;
			facts->left[span] += greatest(limit - spent, 0);
		}
	}
	return works;
}

/* The database's own limits hold for all nodes together. */
static void add_database_limits(const struct request *request, const struct period_parts *used,
                                struct finish_facts *facts)
{
	static const enum span spans[PERIOD_COUNT] = {
		[PERIOD_DAY] = SPAN_DAY, [PERIOD_MONTH] = SPAN_MONTH
	};
	struct period_parts limits = limits_of_database(request->database);

	for (enum period period = 0; period < PERIOD_COUNT; period++) {
		enum span span = spans[period];
		int64_t limit = limits.per[period];
		int64_t left = greatest(limit - used->per[period], 0);

		if (!limit)
			continue;
		facts->left[span] = facts->limits[span] ? least(facts->left[span], left) : left;
		facts->limits[span] =
			facts->limits[span] ? least(facts->limits[span], limit) : limit;
	}
}

/* The first row stands for all. The modems of other nodes are known only by their pace. */
static struct finish_time estimate(const struct request *request, const json_t *first_row,
                                   const struct period_parts *used, struct finish_facts facts)
{
	const struct config *config = request->config;
	const char *recipient = json_text_at(first_row, "recipient");
	struct routes routes = routes_of(config, request->database->name);
	struct sms_number to = { "" };
	struct fault why;

	if (!recipient || !number_parse(recipient, strlen(recipient), &to, &why))
		to.text[0] = '\0';

	const char *route = json_text_at(first_row, "route");
	struct lane_plan lane = routes_plan_lane(
		routes, routes_choose(routes, route && *route ? route : NULL, &to));
	json_t *status = gateway_status(request->api->gateway);
	const json_t *modems = json_object_get(status, "modems");
	bool can_send = !is_alone(status, request->database->name) ||
	                add_limits(config, modems, &lane.members, &facts);

	if (!can_send && lane.backup != NO_LANE) {
		struct lane_plan backup = routes_plan_lane(routes, lane.backup);

		can_send = add_limits(config, modems, &backup.members, &facts);
	}
	json_decref(status);
	add_database_limits(request, used, &facts);
	if (number_at(first_row, "priority") < config->sending.urgent_priority)
		facts.window = lane.window;
	return can_send ? finish_time_estimate(&facts) : (struct finish_time){ .left = NEVER };
}

/* What was learned of a campaign's rows. */
struct figures {
	struct campaign_counts counts;
	struct campaign_sample sample;
	const json_t *first_row; /* may be NULL */
	int64_t waiting;
	struct period_parts used; /* by the whole database, if it has a limit */
	msec now;
};

static bool is_scheduled(const struct figures *figures)
{
	return !figures->counts.rows[ROW_SENDING] && figures->sample.first_send_at > figures->now &&
	       (!figures->sample.sent_count || figures->now - figures->sample.sent_at[0] > MINUTE);
}

static const char *state_of(const struct campaign *campaign, const struct figures *figures)
{
	if (campaign->state == CAMPAIGN_CANCELLED && figures->waiting)
		return "cancelling";
	if (campaign->state == CAMPAIGN_RUNNING && !figures->waiting)
		return "finished";
	if (campaign->state == CAMPAIGN_RUNNING && is_scheduled(figures))
		return "scheduled";
	return campaign_state_name(campaign->state);
}

static void add_times(const struct reading *reading, const struct figures *figures, json_t *summary)
{
	const struct campaign_sample *sample = &figures->sample;
	struct finish_time finish = { .left = NEVER };
	msec finish_at = 0;

	if (text_equal(json_text_at(summary, "state"), "running"))
		finish = estimate(reading->request, figures->first_row, &figures->used,
		                  (struct finish_facts){ figures->waiting, sample->parts_each,
		                                         sample->sent_at, sample->sent_count,
		                                         reading->campaign->changed_at,
		                                         figures->now, .wall = clock_wall() });
	if (finish.left != NEVER)
		finish_at =
			clock_wall() + greatest(finish.left, sample->last_send_at - figures->now);
	json_object_update_new(
		summary,
		json_pack("{so so so so so}", "per_minute",
	                  finish.per_minute > 0 ? json_real(finish.per_minute) : json_null(),
	                  "finish_at", json_stamp(finish_at), "scheduled_at",
	                  json_stamp(is_scheduled(figures) ? sample->first_send_at : 0),
	                  "expires_at", json_stamp(sample->first_expiry), "last_sent_at",
	                  json_stamp(sample->sent_count ? sample->sent_at[0] : 0)));
}

static json_t *describe(const struct reading *reading, const struct figures *figures)
{
	const struct campaign *campaign = reading->campaign;
	const json_t *row = figures->first_row;
	json_t *counts = json_object();

	for (enum row_status status = 0; status <= ROW_FOREIGN; status++)
		json_object_set_new(counts, row_status_name(status),
		                    json_integer(figures->counts.rows[status]));

	json_t *summary = json_pack(
		"{so so ss sI sI so so so so sO? sO? sO?}", "name",
		json_content(reading->name, strlen(reading->name)), "database",
		json_word(reading->request->database->name), "state", state_of(campaign, figures),
		"total", (json_int_t)figures->counts.total, "waiting", (json_int_t)figures->waiting,
		"counts", counts, "counted_at", json_stamp(clock_wall()), "changed_at",
		json_stamp(campaign->changed_at), "changed_by", json_word(campaign->changed_by),
		"created_at", json_object_get(row, "created_at"), "created_by",
		json_object_get(row, "created_by"), "body", json_object_get(row, "body"));
	add_times(reading, figures, summary);
	return summary;
}

static bool read_used(const struct reading *reading, struct period_parts *used)
{
	struct period_parts limits = limits_of_database(reading->request->database);

	return !limits_are_set(&limits) ||
	       usage_read_parts(reading->session, NULL, day_today(), used);
}

static json_t *read_summary(struct reading *reading)
{
	struct figures *figures = memory_new(1, sizeof *figures);
	const struct campaign_counts *counts = &figures->counts;
	struct campaign_query query;
	json_t *rows = json_object();
	json_t *summary = NULL;

	if (campaign_query_begin(&query, reading->session, reading->name) &&
	    campaign_count(&query, &figures->counts) &&
	    campaign_take_sample(&query, counts, &figures->sample) &&
	    browse_now(reading->session, &figures->now) && read_used(reading, &figures->used) &&
	    browse_listed(reading->session, &counts->first_row, counts->first_row.text[0] ? 1 : 0,
	                  rows)) {
		figures->first_row = json_object_get(rows, counts->first_row.text);
		figures->waiting = counts->rows[ROW_QUEUED] + counts->rows[ROW_SENDING];
		summary = describe(reading, figures);
	}
	json_decref(rows);
	free(figures);
	return summary;
}

/* The state is always read, as someone on another node may have changed it. */
json_t *campaign_summary(struct request *request, struct session *session, const char *name)
{
	struct campaign campaign;
	struct reading reading = { request, session, name, .campaign = &campaign };
	json_t *summary = campaign_read(session, name, &campaign)
	                          ? cached(reading, "summary", read_summary)
	                          : NULL;

	if (summary && time_at(summary, "changed_at") != campaign.changed_at) {
		json_decref(summary);
		campaign_forget_summary(request, name);
		summary = cached(reading, "summary", read_summary);
	}
	if (!summary)
		return NULL;

	msec finish_at = time_at(summary, "finish_at");
	json_object_set_new(
		summary, "seconds_left",
		finish_at ? json_integer(greatest((finish_at - clock_wall()) / SECOND, 0) + 1)
			  : json_null());
	if (request->caller.role < ROLE_SENDER)
		json_object_set_new(summary, "body", json_null());
	return summary;
}

void campaign_forget_summary(struct request *request, const char *name)
{
	char *key = key_of(request, "summary", name);

	campaign_cache_forget(request->api->campaigns, key);
	free(key);
}

static json_t *read_failures(struct reading *reading)
{
	struct campaign_query query;
	json_t *failures = json_array();

	if (campaign_query_begin(&query, reading->session, reading->name) &&
	    campaign_list_failures(&query, failures))
		return failures;
	json_decref(failures);
	return NULL;
}

/* The reading is the walk's own bytes, as a text. */
static json_t *read_replies(struct reading *reading)
{
	struct reply_search search = { reading->name,
		                       reading->request->config->sending.country_code,
		                       time_at(reading->summary, "created_at"),
		                       time_at(reading->summary, "last_sent_at") };
	struct campaign_replies replies = { 0 };

	if (reading->earlier)
		memcpy(&replies, json_string_value(reading->earlier), sizeof replies);
	replies.complete = true;
	if (search.last_sent && !campaign_find_replies(reading->session, &search, &replies))
		return NULL;
	reading->unfinished = !replies.complete;
	return json_stringn_nocheck((const char *)&replies, sizeof replies);
}

static json_t *describe_replies(const struct reading *reading)
{
	json_t *walk = cached(*reading, "replies", read_replies);
	struct campaign_replies replies;

	if (!walk)
		return NULL;
	memcpy(&replies, json_string_value(walk), sizeof replies);
	json_decref(walk);

	json_t *latest = json_array();
	if (!campaign_list_replies(reading->session, &replies, latest)) {
		json_decref(latest);
		return NULL;
	}
	for (size_t i = 0;
	     reading->request->caller.role < ROLE_SENDER && i < json_array_size(latest); i++)
		json_object_set_new(json_array_get(latest, i), "body", json_null());
	return json_pack("{sI sb so}", "count", (json_int_t)replies.count, "complete",
	                 replies.complete, "latest", latest);
}

bool campaign_add_details(struct request *request, struct session *session, json_t *summary)
{
	struct reading reading = { request, session, json_text_at(summary, "name"),
		                   .summary = summary };

	return json_object_set_new(summary, "failures",
	                           cached(reading, "failures", read_failures)) == 0 &&
	       json_object_set_new(summary, "replies", describe_replies(&reading)) == 0;
}

static json_t *read_names(struct reading *reading)
{
	json_t *names = json_array();
	bool partial = false;

	if (campaign_list_names(reading->session, reading->name, names, &partial))
		return json_pack("{so sb}", "names", names, "partial", partial);
	json_decref(names);
	return NULL;
}

json_t *campaign_names(struct request *request, struct session *session, const char *prefix)
{
	return cached((struct reading){ request, session, .name = prefix }, "names", read_names);
}
