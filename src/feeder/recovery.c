/*
 * After a restored dump or a failover, rows that have left can look queued again. A node's journal
 * knows only its own. So among several nodes, one that notices begins a numbered recovery in
 * sms_nodes; each node then writes its results again, and none sends until all have done so.
 *
 * A failover can lose so little that only one node can tell. So after any outage, a node also waits
 * until it has seen a few heartbeats of each other one.
 *
 * A dump can hold exactly what a node saw last, so that no row shows it the restore. But a restore
 * makes the outbox anew, and the server's catalogue shows that. The journal keeps the identities
 * that the outbox has had, for a restore while the node is stopped. It keeps several, because each
 * member of a cluster gives its own.
 */
#include "feeder/recovery.h"

#include "base/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define OUTBOXES_NOTE "outboxes of %s"

enum {
	BEATS_TO_NOTICE = 3 /* to join, to write results, and to begin a recovery */
};

static const msec BEAT_PERIOD = 200;
/* A dump is restored table by table, and results must not meet one that is half there. */
static const msec TIME_TO_SETTLE = SECOND;
static const msec USUAL_WAIT = 5 * SECOND;

static bool is_self(const struct recovery *recovery, const struct node_row *node)
{
	return text_equal(node->name, recovery->env->outbox.node);
}

static bool is_under_way(const struct recovery *recovery)
{
	return recovery->heartbeat->self.recovered < recovery->heartbeat->self.recovery;
}

/* The table may no longer tell who is alive, so those whom we last saw are remembered. */
static void await_live_nodes(struct recovery *recovery, json_t *awaited, bool or_silent)
{
	const struct heartbeat *heartbeat = recovery->heartbeat;

	for (size_t i = 0;
	     !layout_traits(recovery->env->settings)->needs_lease && i < heartbeat->nodes.count;
	     i++) {
		const struct node_row *node = &heartbeat->nodes.items[i];

		if (is_self(recovery, node) || node->stopped || !(or_silent || node_is_alive(node)))
			continue;
		json_object_set_new_nocheck(awaited, node->name, json_integer(0));
		recovery->wait_until = greatest(recovery->wait_until, clock_now() + node->timeout);
	}
}

void recovery_note_outage(struct recovery *recovery)
{
	if (recovery->heartbeat->shared)
		await_live_nodes(recovery, recovery->unheard, false);
	recovery->listed = false;
	recovery->outage_ended_at = clock_now();
}

void recovery_suspect(struct recovery *recovery, int64_t written)
{
	/* A node that has just started has seen no heartbeat but the restored ones. */
	await_live_nodes(recovery, recovery->unfinished,
	                 !recovery->heartbeat->reviewed ||
	                         clock_now() - recovery->env->started_at < USUAL_WAIT);
	if (!json_object_size(recovery->unfinished))
		return;
	if (!recovery->suspected)
		recovery->replay_from = NEVER;
	recovery->replay_from = least(recovery->replay_from, written);
	recovery->suspected = true;
	recovery->settled_at = clock_now() + TIME_TO_SETTLE;
	source_allow_sending(recovery->env->source, deadline_after(0), true);
	task_schedule(recovery->env, TASK_HEARTBEAT, BEAT_PERIOD);
}

void recovery_note_missed_row(struct recovery *recovery)
{
	if (!is_under_way(recovery))
		recovery_suspect(recovery, 0);
}

static bool recall_outboxes(struct recovery *recovery)
{
	char *key = text_format(OUTBOXES_NOTE, recovery->env->settings->name);
	bool recalled = journal_recall(recovery->env->journal, key, recovery->outboxes,
	                               sizeof recovery->outboxes);

	free(key);
	return recalled;
}

static bool remember_outboxes(struct recovery *recovery)
{
	char *key = text_format(OUTBOXES_NOTE, recovery->env->settings->name);

	recovery->outboxes_changed =
		!journal_remember(recovery->env->journal, key, recovery->outboxes);
	free(key);
	return !recovery->outboxes_changed;
}

bool recovery_check_outbox(struct recovery *recovery, int64_t identity, bool *replaced,
                           struct task_error *error)
{
	char word[sizeof "(-9223372036854775808)"];

	if (!identity)
		return true;
	if (!recovery->outboxes[0] && !recall_outboxes(recovery))
		return task_journal_failed(error);
	snprintf(word, sizeof word, "(%" PRId64 ")", identity);
	if (strstr(recovery->outboxes, word))
		return true;
	char *all = text_format("%s%s", word, recovery->outboxes);

	*replaced = recovery->outboxes[0];
	TEXT_COPY(recovery->outboxes, all);
	recovery->outboxes_changed = true;
	free(all);
	return true;
}

void recovery_check_connection(struct recovery *recovery)
{
	int64_t losses = session_earlier_losses(&recovery->env->session);

	if (losses > recovery->losses)
		recovery_note_outage(recovery);
	recovery->losses = greatest(recovery->losses, losses);
}

bool recovery_look(struct recovery *recovery, struct task_error *error)
{
	const struct node_rows *nodes = &recovery->heartbeat->nodes;
	int64_t keys[OUTBOX_BATCH];
	size_t count = 0;
	bool lost = false;

	for (size_t i = 0; recovery->heartbeat->shared && i < nodes->count && count < OUTBOX_BATCH;
	     i++) {
		const struct node_row *node = &nodes->items[i];

		if (node->recovery > recovery->heartbeat->self.recovery) {
			await_live_nodes(recovery, recovery->unfinished, false);
			source_allow_sending(recovery->env->source, deadline_after(0), true);
			recovery->called = true;
		}
		/* A node that has yet to begin this recovery still names the row that showed it. */
		if (node->last_row && node_is_alive(node) &&
		    node->recovery >= recovery->heartbeat->self.recovery)
			keys[count++] = node->last_row;
	}
	if (!task_check(recovery->env,
	                outbox_lacks_results(&recovery->env->outbox, keys, count, &lost), error))
		return false;
	if (lost && (!recovery->suspected || recovery->replay_from))
		recovery_suspect(recovery, 0);
	return true;
}

static bool begin(struct recovery *recovery, int64_t number, struct task_error *error)
{
	struct node_row next = recovery->heartbeat->self;

	next.recovery = number;
	next.last_row = 0;
	recovery->env->findings.last_row.text[0] = '\0';
	next.written_sequence =
		recovery->suspected ? least(next.written_sequence, recovery->replay_from) : 0;
	if (!heartbeat_advance(recovery->heartbeat, &next, error))
		return false;
	recovery->heartbeat->self = next;
	recovery->suspected = false;
	recovery->called = false;
	recovery->env->reconciled = false;
	task_schedule(recovery->env, TASK_WRITE_BACK, 0);
	log_warning(
		"database %s has gone back in time; nothing is sent until each node has written "
		"its results again",
		recovery->env->settings->name);
	return true;
}

static void remove_finished_nodes(struct recovery *recovery)
{
	const struct heartbeat *heartbeat = recovery->heartbeat;
	int64_t number = heartbeat->self.recovery;

	if (clock_now() >= recovery->wait_until) {
		json_object_clear(recovery->unfinished);
		json_object_clear(recovery->unheard);
	}
	for (size_t i = 0; i < heartbeat->nodes.count; i++) {
		const struct node_row *node = &heartbeat->nodes.items[i];

		json_t *goal = json_object_get(recovery->unheard, node->name);

		if (is_self(recovery, node))
			continue;
		if (goal && !json_integer_value(goal))
			json_integer_set(goal, node->beats + BEATS_TO_NOTICE);
		else if (goal && (node->stopped || node->beats >= json_integer_value(goal)))
			json_object_del(recovery->unheard, node->name);
		if (node->recovered >= number || (node->stopped && node->recovery >= number))
			json_object_del(recovery->unfinished, node->name);
		else if (node->recovery >= number && node_is_alive(node))
			json_object_set_new_nocheck(recovery->unfinished, node->name,
			                            json_integer(0));
	}
}

bool recovery_review(struct recovery *recovery, struct task_error *error)
{
	const struct heartbeat *heartbeat = recovery->heartbeat;
	int64_t number = heartbeat->self.recovery + recovery->suspected;

	for (size_t i = 0; i < heartbeat->nodes.count; i++)
		number = greatest(number, heartbeat->nodes.items[i].recovery);
	bool begins = number > heartbeat->self.recovery && clock_now() >= recovery->settled_at;

	if ((begins || (json_object_size(recovery->unheard) && !recovery->listed)) &&
	    !journal_list_parts_in_flight(recovery->env->journal, recovery->env->settings->name))
		return task_journal_failed(error);
	recovery->listed = true;
	if (begins && !begin(recovery, number, error))
		return false;
	if (!recovery->suspected && !recovery->called)
		remove_finished_nodes(recovery);

	bool holds = recovery_holds(recovery);
	if (holds)
		task_schedule(recovery->env, TASK_HEARTBEAT, BEAT_PERIOD);
	/* No sooner, so that a node that is restarted meanwhile finds the sign again. */
	else if (recovery->outboxes_changed && !remember_outboxes(recovery))
		return task_journal_failed(error);
	feeder_status_note_recovery(recovery->env->status, holds,
	                            json_object_size(recovery->unfinished) ||
	                                    clock_now() - recovery->outage_ended_at > USUAL_WAIT);
	return true;
}

bool recovery_finish(struct recovery *recovery, struct task_error *error)
{
	struct node_row next = recovery->heartbeat->self;

	if (!is_under_way(recovery))
		return true;
	next.recovered = next.recovery;
	if (!heartbeat_advance(recovery->heartbeat, &next, error))
		return false;
	recovery->heartbeat->self = next;
	return true;
}

bool recovery_holds(const struct recovery *recovery)
{
	return recovery->suspected || recovery->called || is_under_way(recovery) ||
	       json_object_size(recovery->unfinished) || json_object_size(recovery->unheard);
}
