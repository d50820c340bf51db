/*
 * Compares the table with the jobs in memory, each second. That one comparison notices a cancelled
 * or deleted row, and finds the rows of a restart, of a claim whose reply was lost, and of a
 * rollback.
 */
#include "feeder/reconcile.h"

#include "base/log.h"
#include "feeder/lost_rows.h"

/* Gives `change` to each of the rows that has the status `from`. Counts them in `*moved`. */
static bool move_rows(struct reconciler *reconciler, const struct held_rows *rows,
                      enum row_status from, const struct row_result *change, size_t *moved,
                      struct task_error *error)
{
	struct row_result *results = memory_resize(NULL, OUTBOX_BATCH, sizeof *results);
	bool written = true;

	for (size_t next = 0; written && next < rows->count;) {
		size_t count = 0;

		for (; next < rows->count && count < OUTBOX_BATCH; next++) {
			if (rows->items[next].status != from)
				continue;
			results[count] = *change;
			results[count++].claim = rows->items[next].claim;
		}
		written = write_now(reconciler->writer, results, count, error);
		*moved += count;
	}
	free(results);
	return written;
}

static bool adopt(struct reconciler *reconciler, const struct held_rows *without_job,
                  struct task_error *error)
{
	struct row_key keys[OUTBOX_BATCH];

	for (size_t next = 0; next < without_job->count;) {
		size_t count = 0;

		while (next < without_job->count && count < OUTBOX_BATCH)
			keys[count++] = without_job->items[next++].claim.key;
		if (!claim_adopt(reconciler->claimer, keys, count, error))
			return false;
	}
	return true;
}

/* Only the rows that have no job are kept, as the others can be a whole look-ahead. */
static bool read_own_rows(struct reconciler *reconciler, struct held_rows *without_job,
                          struct task_error *error)
{
	without_job->count = 0;
	source_begin_row_check(reconciler->env->source);
	return task_check(
		reconciler->env,
		outbox_held(&reconciler->env->outbox, reconciler->env->outbox.node, without_job),
		error);
}

static bool check_and_skip_row(void *source, const struct row_claim *claim)
{
	source_check_row(source, claim);
	return true;
}

static bool reconcile_own(struct reconciler *reconciler, struct task_error *error)
{
	/* Most rows without a job then only wait for their results, and are not worth reading. */
	bool put_off = reconciler->env->reconciled && reconciler->writer->results_behind;
	struct held_rows rows = { .is_known = put_off ? check_and_skip_row : source_check_row,
		                  .context = reconciler->env->source };
	size_t retaken = 0;
	bool read = read_own_rows(reconciler, &rows, error) &&
	            move_rows(reconciler, &rows, ROW_UNKNOWN,
	                      &(struct row_result){ .status = ROW_SENDING }, &retaken, error);

	if (read && retaken) {
		log_info("database %s: retook %zu row(s) that were given up while this node was "
		         "away",
		         reconciler->env->settings->name, retaken);
		/* Only those that nobody has touched meanwhile are ours again. */
		read = read_own_rows(reconciler, &rows, error);
	}
	if (read) {
		size_t sending = 0;

		for (size_t i = 0; i < rows.count; i++)
			if (rows.items[i].status == ROW_SENDING)
				rows.items[sending++] = rows.items[i];
		rows.count = sending;
		source_end_row_check(reconciler->env->source);
	}
	bool done = read && (put_off || adopt(reconciler, &rows, error));
	free(rows.items);
	return done;
}

static bool give_up_on(struct reconciler *reconciler, const char *node, struct task_error *error)
{
	bool resend = reconciler->env->config->sending.on_doubt == DOUBT_RESEND;
	struct row_result change = { .status = resend ? ROW_QUEUED : ROW_UNKNOWN };
	struct held_rows rows = { 0 };
	size_t moved = 0;

	row_error_set(&change.error, "node_lost",
	              "its node fell silent; if that returns, its journal will put this right");
	bool done =
		task_check(reconciler->env, outbox_held(&reconciler->env->outbox, node, &rows),
	                   error) &&
		move_rows(reconciler, &rows, ROW_SENDING, &change, &moved, error) &&
		task_check(reconciler->env,
	                   lost_rows_announce(&reconciler->env->session, reconciler->env->journal,
	                                      reconciler->env->config, &rows),
	                   error);
	if (done && moved)
		log_warning("database %s: node %s is dead; the %zu row(s) that it held are now %s",
		            reconciler->env->settings->name, node, moved,
		            row_status_name(change.status));
	free(rows.items);
	return done;
}

/* Nodes that are long gone are looked at only now and then. */
static bool needs_a_look(const struct node_row *node)
{
	return node_is_dead(node) &&
	       (node->unheard < node->timeout + 10 * SECOND || node->unheard / SECOND % 60 == 0);
}

static void note_unlisted(void *context, const char *node, const struct outbox_row *row)
{
	struct reconciler *reconciler = context;

	(void)row;
	if (!node_rows_find(&reconciler->heartbeat->nodes, node))
		TEXT_COPY(reconciler->unlisted_node, node);
}

/* A node can hold rows and have no heartbeat: it was deleted, or the outbox was copied without it.
 */
static bool give_up_on_unlisted(struct reconciler *reconciler, struct task_error *error)
{
	const char *node = reconciler->unlisted_node;

	if (layout_traits(reconciler->env->settings)->needs_lease ||
	    clock_now() < reconciler->next_look_for_unlisted)
		return true;
	if (node[0] && !node_rows_find(&reconciler->heartbeat->nodes, node) &&
	    !give_up_on(reconciler, node, error))
		return false;
	reconciler->unlisted_node[0] = '\0';
	reconciler->next_look_for_unlisted =
		clock_now() + reconciler->env->config->service.node_timeout;
	return task_check(
		reconciler->env,
		outbox_held_elsewhere(&reconciler->env->outbox,
	                              (struct foreign_reader){ note_unlisted, reconciler }),
		error);
}

/* Whoever has stopped rows waits for these two marks; see gateway/confirm_stop.h. */
static bool check_and_confirm(struct reconciler *reconciler, struct task_error *error)
{
	struct heartbeat *heartbeat = reconciler->heartbeat;
	struct feeder_status *status = reconciler->env->status;
	const struct node_row *own = node_rows_find(&heartbeat->nodes, heartbeat->self.name);
	int64_t beats = own ? own->beats : 0;
	int64_t no_campaigns_at = reconciler->env->no_campaigns_at;
	int64_t began = no_campaigns_at ? no_campaigns_at : clock_micros();

	if (!(no_campaigns_at || campaigns_follow(reconciler->campaigns, error)) ||
	    !(reconciler->env->idle || reconcile_own(reconciler, error)))
		return false;
	heartbeat->self.checked_beat = beats;
	pthread_mutex_lock(&status->lock);
	status->checked_at = began;
	pthread_mutex_unlock(&status->lock);
	return true;
}

bool reconcile_step(struct reconciler *reconciler, struct task_error *error)
{
	const struct heartbeat *heartbeat = reconciler->heartbeat;
	const struct config *config = reconciler->env->config;

	if (!check_and_confirm(reconciler, error))
		return false;
	/* Adopting rows may have shown that the database went back, which has stopped the sending.
	 */
	if (recovery_holds(heartbeat->recovery)) {
		reconciler->env->reconciled = false;
		return true;
	}
	if (!reconciler->env->reconciled)
		task_schedule(reconciler->env, TASK_CLAIM, 0);
	reconciler->env->reconciled = true;
	/* Long enough to work through the look-ahead, and over before others may call us dead. */
	msec send_for = (config->sending.look_ahead + config->service.node_timeout) / 2;
	source_allow_sending(reconciler->env->source,
	                     (struct deadline){ heartbeat->beat_at + send_for }, heartbeat->shared);

	for (size_t i = 0; i < heartbeat->nodes.count; i++)
		if (needs_a_look(&heartbeat->nodes.items[i]) &&
		    !give_up_on(reconciler, heartbeat->nodes.items[i].name, error))
			return false;
	return give_up_on_unlisted(reconciler, error);
}
