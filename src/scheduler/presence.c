/* This node's row in sms_nodes, and what it knows of the others. */
#include "base/json.h"
#include "base/log.h"
#include "scheduler/duties.h"
#include "scheduler/routes.h"
#include "store/schema.h"

/* A process that has not beaten for this long no longer disputes a name. */
static const msec TWIN_SILENCE = 5 * SECOND;

static bool is_self(const struct feeder *feeder, const struct node_row *node)
{
	return text_equal(node->name, journal_node(feeder->journal));
}

/* Its silence counts only if we were being heard ourselves for all that time. */
bool presence_is_dead(const struct feeder *feeder, const struct node_row *node)
{
	const struct presence *presence = &feeder->presence;

	return !is_self(feeder, node) && node->silence > node->timeout && presence->well_since &&
	       presence->beat_at - presence->well_since >= node->timeout;
}

static bool is_alive(const struct node_row *node)
{
	return !node->stopped && node->silence <= node->timeout;
}

static void publish_nodes(struct feeder *feeder)
{
	const struct node_rows *nodes = &feeder->presence.nodes;
	json_t *list = json_array();

	for (size_t i = 0; i < nodes->count; i++)
		json_array_append_new(list, json_pack("{so sb}", "name",
		                                      json_text("%s", nodes->items[i].name),
		                                      "alive", is_alive(&nodes->items[i])));
	pthread_mutex_lock(&feeder->lock);
	json_decref(feeder->nodes);
	feeder->nodes = list;
	pthread_mutex_unlock(&feeder->lock);
}

static bool look_around(struct feeder *feeder)
{
	struct presence *presence = &feeder->presence;
	struct node_rows nodes = { 0 };
	struct buffer routes = { 0 };
	msec asked_at = clock_wall();
	bool shared = false;

	if (!nodes_read(&feeder->session, &nodes)) {
		node_rows_free(&nodes);
		return false;
	}
	node_rows_free(&presence->nodes);
	presence->nodes = nodes;
	presence->clock_ahead = nodes.count ? nodes.now - asked_at : 0;
	buffer_add_text(&routes, "");
	for (size_t i = 0; i < nodes.count; i++) {
		if (is_self(feeder, &nodes.items[i]))
			continue;
		shared |= is_alive(&nodes.items[i]);
		buffer_add_text(&routes, nodes.items[i].routes);
	}
	free(presence->known_routes);
	presence->known_routes = routes.bytes;
	if (shared != presence->shared)
		log_info("database %s: %s", feeder->settings->name,
		         shared ? "other nodes share it" : "this node is alone on it");
	presence->shared = shared;
	return true;
}

/* Decides from where the write-back goes on, given what an earlier heartbeat left behind. */
static bool succeed(struct feeder *feeder, const struct node_row *before, int64_t *written)
{
	struct presence *presence = &feeder->presence;
	bool complete = true;

	if (presence->reviewed && !text_equal(before->run, journal_run(feeder->journal)) &&
	    !before->stopped && before->silence < TWIN_SILENCE) {
		feeder->session.status = DB_BUSY;
		source_renew(feeder->source, deadline_after(0), true);
		return fault_set(&feeder->session.why,
		                 "another process uses the node name %s; if state_dir was copied, "
		                 "empty the copy",
		                 before->name);
	}
	if (!text_equal(before->run, journal_run(feeder->journal)) && !presence->reviewed &&
	    !journal_review(feeder->journal, feeder->settings->name, before->run,
	                    before->journal_sequence, &complete))
		return feeder_journal_failed(feeder);
	if (!complete)
		log_warning(
			"database %s: the journal is behind this node's last heartbeat, so rows "
			"that it was sending become unknown",
			feeder->settings->name);
	bool ours = complete && before->written_sequence <= journal_sequence(feeder->journal);
	*written = ours ? before->written_sequence : 0;
	return true;
}

static bool join(struct feeder *feeder)
{
	struct presence *presence = &feeder->presence;
	struct node_row *self = &presence->self;

	if (!schema_ensure(&feeder->session, feeder->settings) || !look_around(feeder))
		return false;
	const struct node_row *before =
		node_rows_find(&presence->nodes, journal_node(feeder->journal));
	int64_t written = 0;

	if (before && !succeed(feeder, before, &written))
		return false;
	free(self->routes);
	*self = (struct node_row){ .journal_sequence = journal_sequence(feeder->journal),
		                   .written_sequence = written,
		                   .inbox_mark = before ? before->inbox_mark : 0,
		                   .routes = routes_names(feeder->config),
		                   .timeout = feeder->config->service.node_timeout };
	TEXT_COPY(self->name, journal_node(feeder->journal));
	TEXT_COPY(self->run, journal_run(feeder->journal));
	if (!nodes_register(&feeder->session, self))
		return false;
	presence->joined = true;
	presence->reviewed = true;
	feeder->reconciled = false;
	search_rewind(feeder->search, NO_LANE);
	for (enum duty duty = DUTY_HEARTBEAT + 1; duty < DUTY_COUNT; duty++)
		feeder->due[duty] = feeder->not_before[duty] = 0;
	return true;
}

bool presence_advance(struct feeder *feeder, struct node_row *next)
{
	struct presence *presence = &feeder->presence;
	bool matched = false;

	next->journal_sequence = journal_sequence(feeder->journal);
	if (!nodes_advance(&feeder->session, &presence->self, next, &matched))
		return false;
	if (matched)
		return true;
	presence->joined = false;
	feeder->session.status = DB_BUSY;
	return fault_set(&feeder->session.why, "this node's row in sms_nodes is not as it left it");
}

bool presence_commit(struct feeder *feeder, const struct node_row *next)
{
	if (!session_commit(&feeder->session))
		return false;
	feeder->presence.self = *next;
	return true;
}

bool presence_beat(struct feeder *feeder)
{
	struct presence *presence = &feeder->presence;
	struct node_row next = presence->self;
	msec began = clock_now();

	if (presence->joined && !presence_advance(feeder, &next) && presence->joined) {
		presence->well_since = 0;
		return false;
	}
	if ((!presence->joined && !join(feeder)) || !look_around(feeder))
		return false;
	if (!presence->well_since || began - presence->beat_at > TWIN_SILENCE)
		presence->well_since = began;
	presence->beat_at = began;
	publish_nodes(feeder);
	feeder_schedule(feeder, DUTY_RECONCILE, 0);
	return true;
}

bool presence_leave(struct feeder *feeder)
{
	struct node_row next = feeder->presence.self;

	next.stopped = true;
	if (!presence_advance(feeder, &next))
		return false;
	feeder->presence.self = next;
	return true;
}

void presence_free(struct presence *presence)
{
	node_rows_free(&presence->nodes);
	free(presence->self.routes);
	free(presence->known_routes);
}
