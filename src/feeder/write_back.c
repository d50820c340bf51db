/*
 * Results, from the journal to the outbox. The journal numbers its changes, and the number reached
 * is stored in sms_nodes by the same transaction; so a database that goes back in time asks for
 * exactly the results that it has lost.
 */
#include "feeder/write_back.h"

#include "base/log.h"
#include "journal/usage.h"

#include <string.h>

enum {
	BATCHES_A_TURN = 8 /* more than a search can claim, so that results cannot pile up */
};

static const msec LONGEST_TURN = 500; /* on a slow database, the heartbeat still has to go */
static const msec LOCK_PAUSE = 100;

struct batch {
	struct journal_change changes[OUTBOX_BATCH];
	struct row_result results[OUTBOX_BATCH];
	struct part_trace *traces;
	bool postponed[OUTBOX_BATCH];
	size_t count;
};

/* With `skip`, the rows are only put off until later. */
static bool write_range(struct result_writer *writer, struct batch *batch, size_t first,
                        size_t count, bool skip, struct task_error *error)
{
	struct node_row next = writer->heartbeat->self;
	bool *postponed = batch->postponed + first;

	next.written_sequence = batch->changes[first + count - 1].sequence;
	for (size_t i = 0; i < count; i++)
		postponed[i] = skip;
	bool written =
		task_check(writer->env, session_begin(&writer->env->session), error) &&
		heartbeat_advance(writer->heartbeat, &next, error) &&
		(skip || task_check(writer->env,
	                            outbox_write(&writer->env->outbox, batch->results + first,
	                                         count, postponed),
	                            error)) &&
		(journal_postpone(writer->env->journal, batch->changes + first, postponed, count) ||
	         task_journal_failed(error)) &&
		heartbeat_commit(writer->heartbeat, &next, error);
	session_rollback(&writer->env->session);
	writer->met_lock |= !skip && memchr(postponed, true, count);
	if (writer->env->findings.went_back)
		recovery_note_missed_row(writer->recovery);
	writer->env->findings.went_back = false;
	if (!written)
		writer->env->findings.last_row.text[0] = '\0';
	return written;
}

/* A constraint or trigger of the application's may object to one row; the others still pass. */
static bool write_singly(struct result_writer *writer, struct batch *batch,
                         struct task_error *error)
{
	for (size_t i = 0; i < batch->count; i++) {
		if (write_range(writer, batch, i, 1, false, error))
			continue;
		if (!task_was_refused(error))
			return false;
		feeder_status_note_refusal(writer->env->status, &batch->results[i].claim.key,
		                           &error->why);
		if (!write_range(writer, batch, i, 1, true, error))
			return false;
	}
	return true;
}

/* Other people's tables have columns for the references of parts. */
static bool add_traces(struct result_writer *writer, struct batch *batch, struct task_error *error)
{
	if (layout_traits(writer->env->settings)->owns_tables)
		return true;
	batch->traces = memory_new(batch->count, sizeof *batch->traces);
	for (size_t i = 0; i < batch->count; i++)
		batch->results[i].trace = &batch->traces[i];
	return journal_trace(writer->env->journal, batch->changes, batch->traces, batch->count) ||
	       task_journal_failed(error);
}

static bool was_undone(const struct row_result *result, const struct held_row *row)
{
	if (result->may_have_left)
		return false;
	return row->status == ROW_QUEUED
	               ? !row->claim.token[0]
	               : row->status == ROW_SENDING &&
	                         !text_equal(row->claim.token, result->claim.token);
}

/* After a restore, a row of which nothing left is tried afresh, and perhaps by another node. */
static bool forget_undone_outcomes(struct result_writer *writer, const struct batch *batch,
                                   struct task_error *error)
{
	bool has_company = writer->heartbeat->nodes.count > 1;
	struct row_key keys[OUTBOX_BATCH];
	struct held_rows rows = { 0 };
	size_t count = 0;

	for (size_t i = 0; has_company && i < batch->count; i++)
		if (!batch->results[i].may_have_left)
			keys[count++] = batch->results[i].claim.key;
	if (!count)
		return true;

	bool read = task_check(writer->env, outbox_states(&writer->env->outbox, keys, count, &rows),
	                       error);
	for (size_t i = 0; read && i < batch->count; i++) {
		const struct held_row *row = held_rows_find(&rows, &batch->results[i].claim.key);

		if (row && was_undone(&batch->results[i], row))
			journal_forget_outcome(writer->env->journal, batch->changes[i].entry);
	}
	free(rows.items);
	return read;
}

static bool write_batch(struct result_writer *writer, struct batch *batch, struct task_error *error)
{
	size_t written = 0;

	if (!heartbeat_check_clock(writer->heartbeat, error) ||
	    !forget_undone_outcomes(writer, batch, error))
		return false;
	source_note_changes(writer->env->source, batch->changes, batch->results, batch->count);
	for (size_t i = 0; i < batch->count; i++)
		row_result_move(&batch->results[i],
		                server_time_of(&writer->env->time, batch->results[i].tried_at));
	if (!write_range(writer, batch, 0, batch->count, false, error) &&
	    !(task_was_refused(error) && write_singly(writer, batch, error)))
		return false;
	for (size_t i = 0; i < batch->count; i++) {
		const struct row_result *result = &batch->results[i];

		written += !batch->postponed[i];
		if (!batch->postponed[i] && result->status == ROW_UNDELIVERED)
			log_warning("message %s of %s: undelivered: %s", result->claim.key.text,
			            writer->env->settings->name, result->error.why.text);
		else if (!batch->postponed[i] && result->status == ROW_DELIVERED)
			log_info("message %s of %s: delivered", result->claim.key.text,
			         writer->env->settings->name);
	}
	writer->results_behind = batch->count == OUTBOX_BATCH && written;
	return true;
}

static bool write_next_batch(struct result_writer *writer, struct batch *batch,
                             struct task_error *error)
{
	writer->results_behind = writer->met_lock = false;
	batch->count = OUTBOX_BATCH;
	batch->traces = NULL;
	bool written = (journal_changes(writer->env->journal, writer->env->settings->name,
	                                writer->heartbeat->self.written_sequence, batch->changes,
	                                batch->results, &batch->count) ||
	                task_journal_failed(error)) &&
	               (!batch->count ||
	                (add_traces(writer, batch, error) && write_batch(writer, batch, error)));
	free(batch->traces);
	return written;
}

bool write_back_step(struct result_writer *writer, struct task_error *error)
{
	struct batch *batch = memory_resize(NULL, 1, sizeof *batch);
	struct deadline by = deadline_after(LONGEST_TURN);
	bool written = write_next_batch(writer, batch, error);

	for (int i = 1; writer->results_behind && i < BATCHES_A_TURN && !deadline_passed(by); i++)
		written = write_next_batch(writer, batch, error);
	if (writer->results_behind)
		task_schedule(writer->env, TASK_WRITE_BACK, 0);
	free(batch);
	if (!written || writer->results_behind)
		return written;
	if (!writer->met_lock)
		return recovery_finish(writer->recovery, error);
	/* After a restore the locked row looks unsent, and another node would claim it. */
	if (recovery_holds(writer->recovery))
		task_schedule(writer->env, TASK_WRITE_BACK, LOCK_PAUSE);
	return true;
}

/*
 * It locks this node's row, so that joining again waits for a commit that is still on its way.
 * Otherwise we could take up a row once more, and send it, just before it goes back to the queue.
 */
bool write_now(struct result_writer *writer, const struct row_result *results, size_t count,
               struct task_error *error)
{
	struct node_row next = writer->heartbeat->self;
	bool locked[OUTBOX_BATCH];

	return !count ||
	       (task_check(writer->env, session_begin(&writer->env->session), error) &&
	        heartbeat_advance(writer->heartbeat, &next, error) &&
	        task_check(writer->env, outbox_write(&writer->env->outbox, results, count, locked),
	                   error) &&
	        heartbeat_commit(writer->heartbeat, &next, error));
}

/* A row that cannot be given back just now stays `sending`, and reconciling finds it again. */
bool give_back(struct result_writer *writer, struct task_error *error)
{
	struct row_result *results = memory_resize(NULL, OUTBOX_BATCH, sizeof *results);
	int lanes[OUTBOX_BATCH];
	size_t count = source_take_surplus(writer->env->source, results, lanes, OUTBOX_BATCH);
	bool given = write_now(writer, results, count, error);

	for (size_t i = 0; i < count; i++)
		search_rewind(writer->search, lanes[i]);
	if (count == OUTBOX_BATCH)
		task_schedule(writer->env, TASK_GIVE_BACK, 0);
	if (count)
		log_debug("database %s: gave back %zu row(s)", writer->env->settings->name, count);
	free(results);
	return given;
}
