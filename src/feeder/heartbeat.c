/* This node's row in sms_nodes, and what it knows of the others. */
#include "feeder/heartbeat.h"

#include "base/json.h"
#include "base/log.h"
#include "feeder/recovery.h"
#include "feeder/search.h"
#include "scheduler/routes.h"
#include "store/lease.h"
#include "store/schema.h"

/* A process without a heartbeat for this long no longer holds its node name. */
static const msec NAME_FREE_AFTER = 5 * SECOND;
/* Of a longer gap between our own heartbeats, the rest may have been an outage for all. */
static const msec LONGEST_WATCH = 1200;

static bool is_self(const struct heartbeat *heartbeat, const struct node_row *node)
{
	return text_equal(node->name, journal_node(heartbeat->env->journal));
}

bool node_is_dead(const struct node_row *node)
{
	return node->unheard > node->timeout;
}

bool node_is_alive(const struct node_row *node)
{
	return !node->stopped && node->silence <= node->timeout && !node_is_dead(node);
}

/* Count a peer's silence only while our own heartbeats succeed, and by our own clock, because the
 * server's may jump. */
static msec unheard_for(const struct heartbeat *heartbeat, const struct node_row *node,
                        msec server_now)
{
	const struct node_row *before = node_rows_find(&heartbeat->nodes, node->name);

	if (!before || !heartbeat->looked_at ||
	    heartbeat->nodes.now - before->silence != server_now - node->silence)
		return 0;
	return before->unheard + least(clock_now() - heartbeat->looked_at, LONGEST_WATCH);
}

static void publish_nodes(struct heartbeat *heartbeat)
{
	const struct node_rows *nodes = &heartbeat->nodes;
	json_t *list = json_array();

	for (size_t i = 0; i < nodes->count; i++)
		json_array_append_new(list,
		                      json_pack("{so sb}", "name",
		                                json_text("%s", nodes->items[i].name), "alive",
		                                is_self(heartbeat, &nodes->items[i]) ||
		                                        node_is_alive(&nodes->items[i])));
	pthread_mutex_lock(&heartbeat->env->status->lock);
	json_decref(heartbeat->env->status->nodes);
	heartbeat->env->status->nodes = list;
	pthread_mutex_unlock(&heartbeat->env->status->lock);
}

bool heartbeat_check_clock(struct heartbeat *heartbeat, struct task_error *error)
{
	msec asked_at = clock_steady();
	msec server_now = 0;

	return task_check(heartbeat->env, nodes_read_clock(&heartbeat->env->session, &server_now),
	                  error) &&
	       (!server_now || server_time_see(&heartbeat->env->time, server_now, asked_at) ||
	        task_journal_failed(error));
}

static bool went_back(const struct node_rows *before, const struct node_rows *now)
{
	for (size_t i = 0; i < before->count; i++) {
		const struct node_row *node = node_rows_find(now, before->items[i].name);

		if (node ? node->beats < before->items[i].beats : node_is_alive(&before->items[i]))
			return true;
	}
	return false;
}

bool heartbeat_read_nodes(struct heartbeat *heartbeat, struct task_error *error)
{
	struct node_rows nodes = { 0 };
	struct buffer routes = { 0 };
	msec asked_at = clock_steady();
	bool shared = false;
	bool replaced = false;
	bool first = !heartbeat->nodes.count;
	bool read =
		task_check(heartbeat->env, nodes_read(&heartbeat->env->session, &nodes), error) &&
		(!nodes.count || server_time_see(&heartbeat->env->time, nodes.now, asked_at) ||
	         task_journal_failed(error)) &&
		recovery_check_outbox(heartbeat->recovery, nodes.outbox, &replaced, error);

	if (!read) {
		node_rows_free(&nodes);
		return false;
	}
	recovery_check_connection(heartbeat->recovery);
	buffer_add_text(&routes, "");
	for (size_t i = 0; i < nodes.count; i++) {
		if (is_self(heartbeat, &nodes.items[i]))
			continue;
		nodes.items[i].unheard = unheard_for(heartbeat, &nodes.items[i], nodes.now);
		shared |= node_is_alive(&nodes.items[i]) &&
		          !layout_traits(heartbeat->env->settings)->needs_lease;
		buffer_add_text(&routes, nodes.items[i].routes);
	}
	const struct node_row *own = node_rows_find(&nodes, heartbeat->env->outbox.node);

	if (replaced || went_back(&heartbeat->nodes, &nodes))
		recovery_suspect(heartbeat->recovery, own && !replaced ? own->written_sequence : 0);
	node_rows_free(&heartbeat->nodes);
	heartbeat->nodes = nodes;
	/* Again, for the nodes that only the new rows name. At a start, that is all of them. */
	if (replaced)
		recovery_suspect(heartbeat->recovery, 0);
	heartbeat->looked_at = clock_now();
	free(heartbeat->known_routes);
	heartbeat->known_routes = routes.bytes;
	if (shared != heartbeat->shared)
		log_info("database %s: %s", heartbeat->env->settings->name,
		         shared ? "other nodes share it" : "this node is alone on it");
	heartbeat->shared = shared;
	/* A node that started during an outage did not know whom to wait for. */
	if (first && heartbeat->recovery->outage_ended_at)
		recovery_note_outage(heartbeat->recovery);
	return !heartbeat->joined || recovery_look(heartbeat->recovery, error);
}

/* Another process keeps the node name while it sends heartbeats. Until it stops, we send nothing.
 */
static bool refuse_name(struct heartbeat *heartbeat, const struct node_row *holder,
                        bool same_process, struct task_error *error)
{
	source_allow_sending(heartbeat->env->source, deadline_after(0), true);
	if (same_process)
		return task_fail(error,
		                 "it is the same database as [database %s]; remove one of the two",
		                 holder->section);
	return task_fail(error,
	                 "another process has just used the node name %s; if state_dir was copied, "
	                 "empty the copy",
	                 holder->name);
}

/* Decides from where the write-back goes on, given what an earlier heartbeat left behind. */
static bool follow_earlier_run(struct heartbeat *heartbeat, const struct node_row *before,
                               int64_t *written, struct task_error *error)
{
	struct journal *journal = heartbeat->env->journal;
	const char *name = heartbeat->env->settings->name;
	bool same_run = text_equal(before->run, journal_run(journal));
	bool same_section = text_alike(before->section, name);
	bool renamed = !same_section && !config_database(heartbeat->env->config, before->section);
	bool beating = !before->stopped && llabs(before->silence) < NAME_FREE_AFTER;
	bool known = true;

	if (!same_run && !journal_knows(journal, before->run, before->journal_sequence, &known))
		return task_journal_failed(error);
	if ((beating && !known) || (same_run && !before->stopped && !same_section && !renamed))
		return refuse_name(heartbeat, before, same_run, error);
	if (renamed && !journal_rename(journal, before->section, name))
		return task_journal_failed(error);
	if (!known && !heartbeat->reviewed) {
		if (!journal_distrust(journal, name))
			return task_journal_failed(error);
		log_warning(
			"database %s: the journal is behind this node's last heartbeat, so rows "
			"that it was sending become unknown",
			name);
	}
	*written = known && (same_section || renamed) ? before->written_sequence : 0;
	return true;
}

static bool join(struct heartbeat *heartbeat, struct task_error *error)
{
	struct node_row *self = &heartbeat->self;

	if (!task_check(heartbeat->env, session_find_layout(&heartbeat->env->session), error) ||
	    !task_check(heartbeat->env,
	                schema_ensure_once(&heartbeat->env->session,
	                                   heartbeat->env->config->service.state_dir, true),
	                error) ||
	    !heartbeat_read_nodes(heartbeat, error))
		return false;
	const struct node_row *before =
		node_rows_find(&heartbeat->nodes, journal_node(heartbeat->env->journal));
	int64_t written = 0;

	if (before && !follow_earlier_run(heartbeat, before, &written, error))
		return false;
	if (before && written < self->written_sequence)
		recovery_suspect(heartbeat->recovery, written);
	int64_t recovery = greatest(self->recovery, before ? before->recovery : 0);
	int64_t recovered = greatest(self->recovered, before ? before->recovered : 0);

	/* A new node has no results to write again. */
	for (size_t i = 0; !before && !heartbeat->reviewed && i < heartbeat->nodes.count; i++)
		recovery = recovered = greatest(recovery, heartbeat->nodes.items[i].recovery);
	free(self->routes);
	*self = (struct node_row){ .journal_sequence = journal_sequence(heartbeat->env->journal),
		                   .recovery = recovery,
		                   .recovered = recovered,
		                   .last_row = before ? before->last_row : 0,
		                   .written_sequence = written,
		                   .inbox_mark = before ? before->inbox_mark : 0,
		                   .routes = routes_list(routes_of(heartbeat->env->config,
		                                                   heartbeat->env->settings->name)),
		                   .timeout = heartbeat->env->config->service.node_timeout };
	TEXT_COPY(self->name, journal_node(heartbeat->env->journal));
	TEXT_COPY(self->run, journal_run(heartbeat->env->journal));
	TEXT_COPY(self->section, heartbeat->env->settings->name);
	if (!task_check(heartbeat->env, nodes_register(&heartbeat->env->session, before, self),
	                error))
		return false;
	heartbeat->joined = true;
	heartbeat->reviewed = true;
	heartbeat->env->reconciled = false;
	search_rewind(heartbeat->search, NO_LANE);
	for (enum task task = TASK_HEARTBEAT + 1; task < TASK_COUNT; task++)
		heartbeat->env->due[task] = heartbeat->env->not_before[task] = 0;
	/* A node that thinks itself alone ignores fences, so it gets a heartbeat to notice us. */
	if (heartbeat->shared && (!before || !node_is_alive(before)))
		heartbeat->env->not_before[TASK_CLAIM] = clock_now() + LONGEST_WATCH;
	return true;
}

bool heartbeat_advance(struct heartbeat *heartbeat, struct node_row *next, struct task_error *error)
{
	int64_t last_row = 0;
	bool matched = false;

	next->journal_sequence = journal_sequence(heartbeat->env->journal);
	if (text_to_number(heartbeat->env->findings.last_row.text, &last_row))
		next->last_row = last_row;
	if (!task_check(heartbeat->env,
	                nodes_advance(&heartbeat->env->session, &heartbeat->self, next, &matched),
	                error))
		return false;
	if (matched)
		return true;
	heartbeat->joined = false;
	return task_fail(error, "this node's row in sms_nodes is not as it left it");
}

bool heartbeat_commit(struct heartbeat *heartbeat, const struct node_row *next,
                      struct task_error *error)
{
	if (!task_check(heartbeat->env, session_commit(&heartbeat->env->session), error))
		return false;
	heartbeat->self = *next;
	return true;
}

/*
 * On SQLite, each write of ours can make a transaction of the application's fail. So a node that is
 * alone there and holds no row has no heartbeat, for as long as its row stays as it left it.
 */
static bool may_skip_heartbeat(struct heartbeat *heartbeat)
{
	const struct node_row *row = node_rows_find(&heartbeat->nodes, heartbeat->self.name);

	for (size_t i = 0; i < heartbeat->nodes.count; i++)
		if (&heartbeat->nodes.items[i] != row && node_is_alive(&heartbeat->nodes.items[i]))
			return false;
	return heartbeat->env->session.dialect == &sqlite_dialect && heartbeat->looked_at && row &&
	       !source_held(heartbeat->env->source) && text_equal(row->run, heartbeat->self.run) &&
	       text_equal(row->section, heartbeat->self.section) &&
	       row->written_sequence == heartbeat->self.written_sequence;
}

static bool is_vacant(const struct heartbeat *heartbeat, const char *holder)
{
	const struct node_row *node = node_rows_find(&heartbeat->nodes, holder);

	return !node || node->stopped || node_is_dead(node);
}

/* Only one node at a time claims rows of someone else's table. */
static bool review_leader(struct heartbeat *heartbeat, struct task_error *error)
{
	const char *self = heartbeat->env->outbox.node;
	char holder[NAME_SIZE] = "";
	bool leads = !layout_traits(heartbeat->env->settings)->needs_lease;

	if (!leads &&
	    !task_check(heartbeat->env, lease_read(&heartbeat->env->session, holder), error))
		return false;
	leads |= text_equal(holder, self);
	if (!leads && is_vacant(heartbeat, holder) &&
	    !task_check(heartbeat->env, lease_take(&heartbeat->env->session, holder, self, &leads),
	                error))
		return false;
	if (!leads && !text_equal(holder, heartbeat->env->status->leader))
		log_info("database %s: standing by while node %s claims",
		         heartbeat->env->settings->name, holder);
	else if (leads && heartbeat->env->status->leader[0])
		log_info("database %s: this node takes over the claiming",
		         heartbeat->env->settings->name);
	heartbeat->leads = leads;
	pthread_mutex_lock(&heartbeat->env->status->lock);
	TEXT_COPY(heartbeat->env->status->leader, leads ? "" : holder);
	pthread_mutex_unlock(&heartbeat->env->status->lock);
	return true;
}

bool heartbeat_send(struct heartbeat *heartbeat, struct task_error *error)
{
	struct node_row next = heartbeat->self;
	msec began = clock_now();
	bool beaten = heartbeat->joined &&
	              (may_skip_heartbeat(heartbeat) || heartbeat_advance(heartbeat, &next, error));

	/* A row that is not as we left it ends `joined`, and so does a table that is gone. */
	if (!beaten && error->kind == DB_MISSING)
		heartbeat->joined = false;
	if (!beaten && !heartbeat->joined)
		beaten = join(heartbeat, error);
	if (!beaten || !heartbeat_read_nodes(heartbeat, error) ||
	    !recovery_review(heartbeat->recovery, error)) {
		heartbeat->looked_at = 0;
		return false;
	}
	heartbeat->beat_at = began;
	publish_nodes(heartbeat);
	task_schedule(heartbeat->env, TASK_REVIEW, 0);
	task_schedule(heartbeat->env, TASK_RECONCILE, 0);
	return review_leader(heartbeat, error);
}

bool heartbeat_leave(struct heartbeat *heartbeat, struct task_error *error)
{
	struct node_row next = heartbeat->self;

	next.stopped = true;
	if (!heartbeat_advance(heartbeat, &next, error))
		return false;
	heartbeat->self = next;
	return true;
}

void heartbeat_free(struct heartbeat *heartbeat)
{
	node_rows_free(&heartbeat->nodes);
	free(heartbeat->self.routes);
	free(heartbeat->known_routes);
}
