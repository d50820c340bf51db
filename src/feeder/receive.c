/*
 * Received messages, from the journal to the inbox. The transaction that inserts them also stores
 * the last one's mark in sms_nodes, so after a lost reply or a crash none is inserted again. That
 * mark stands for all before it in the queue, so a refused message first leaves the queue.
 */
#include "feeder/receive.h"

#include "base/log.h"
#include "base/problem.h"
#include "feeder/announce.h"
#include "feeder/inbox_content.h"
#include "feeder/opt_out.h"
#include "feeder/rules.h"
#include "store/inbox_upkeep.h"

#include <inttypes.h>
#include <string.h>

/* After a start, the missing parts of a message may still be waiting on the SIM. */
static const msec TIME_TO_CATCH_UP = 2 * MINUTE;
/* Between batches of refused messages, which leaves the database time for other work. */
static const msec RETRY_PAUSE = 250;

enum manner {
	FIRST_TRY,
	AFTER_REFUSAL,
	THEIRS_AS_ASCII, /* our own inbox still gets the whole text */
	AS_ASCII
};

static void respell_sender(const struct receiver *receiver, char sender[static PDU_ADDRESS_SIZE])
{
	const char *country = receiver->env->config->sending.country_code;
	struct sms_number number;
	struct fault why;

	if (receiver->env->settings->national_senders && country && sender[0] == '+' &&
	    number_parse(sender, strlen(sender), &number, &why))
		text_copy(sender, PDU_ADDRESS_SIZE, number_national(&number, country).text);
}

/* An opt-out counts even if a rule drops it. */
static bool insert_one(struct receiver *receiver, struct inbound *inbound, enum manner manner,
                       size_t *rows, struct task_error *error)
{
	struct task_env *env = receiver->env;
	struct inbox_content content;
	struct inbox_message *message = &content.message;

	inbox_content_read(inbound, &content);
	message->received_at = server_time_of(&env->time, inbound->received_at);
	message->as_ascii = manner >= THEIRS_AS_ASCII;
	message->ours_whole = manner == THEIRS_AS_ASCII;
	message->tried_before = inbound->tried || manner != FIRST_TRY;
	message->ids = receiver->keeps_ids ? json_array() : NULL;
	bool inserted = inbound->screened || opt_out_honour(env, message, error);
	bool dropped = inbound->total && rules_drop(env->config, env->settings->name, message);

	respell_sender(receiver, message->sender);
	if (inserted && !dropped)
		inserted = task_check(
			env,
			(inbound->total ? inbox_insert : inbox_insert_call)(&env->session, message),
			error);
	*rows += !dropped;
	free(inbound->inbox_ids);
	inbound->inbox_ids = json_dumps(message->ids, JSON_COMPACT);
	json_decref(message->ids);
	inbox_content_free(&content);
	return inserted;
}

/* The keys go to the journal first, as after a crash only the mark tells of the commit. */
static bool insert(struct receiver *receiver, struct inbound *items, size_t count,
                   enum manner manner, struct task_error *error)
{
	struct node_row next = receiver->heartbeat->self;
	size_t rows = 0;

	next.inbox_mark = items[count - 1].mark;
	bool inserted = task_check(receiver->env, session_begin(&receiver->env->session), error) &&
	                heartbeat_advance(receiver->heartbeat, &next, error);
	for (size_t i = 0; inserted && i < count; i++)
		inserted = insert_one(receiver, &items[i], manner, &rows, error);
	inserted = inserted &&
	           (!receiver->keeps_ids ||
	            journal_keep_inbox_ids(receiver->env->journal, items, count) ||
	            task_journal_failed(error)) &&
	           heartbeat_commit(receiver->heartbeat, &next, error);
	session_rollback(&receiver->env->session);
	if (inserted && rows)
		log_info("database %s: %zu message(s) into the inbox, the last from modem %s",
		         receiver->env->settings->name, rows, items[count - 1].modem);
	return inserted;
}

static void announce(struct receiver *receiver, const struct subscriptions *all,
                     const struct inbound *inbound)
{
	struct inbox_content content;
	char sender[PDU_ADDRESS_SIZE];

	inbox_content_read(inbound, &content);
	TEXT_COPY(sender, content.message.sender);
	respell_sender(receiver, sender);
	if (inbound->total)
		announce_received(receiver->env, all, inbound, &content.message, sender);
	else
		announce_call(receiver->env, inbound, sender);
	inbox_content_free(&content);
}

/* These are in the inbox, or dropped. */
static bool finish(struct receiver *receiver, const struct inbound *items, size_t count,
                   struct task_error *error)
{
	struct subscriptions all = subscriptions_of(receiver->env->config);

	for (size_t i = 0; (all.count || receiver->env->config->rule_count) && i < count; i++)
		announce(receiver, &all, &items[i]);
	free(all.items);
	return journal_forget_inbound(receiver->env->journal, items, count) ||
	       task_journal_failed(error);
}

static bool set_aside(struct receiver *receiver, const struct inbound *inbound,
                      struct task_error *error)
{
	if (!inbound->refusals)
		log_warning("database %s: the inbox refuses a message from modem %s, which is kept "
		            "and tried again: %s",
		            receiver->env->settings->name, inbound->modem, error->why.text);
	return journal_refuse_inbound(receiver->env->journal, inbound, &error->why) ||
	       task_journal_failed(error);
}

static bool move_singly(struct receiver *receiver, struct inbound *inbound,
                        struct task_error *error)
{
	if (insert(receiver, inbound, 1, AFTER_REFUSAL, error) ||
	    (task_was_refused(error) && receiver->env->session.layout->insert_received &&
	     insert(receiver, inbound, 1, THEIRS_AS_ASCII, error)) ||
	    (task_was_refused(error) && insert(receiver, inbound, 1, AS_ASCII, error)))
		return finish(receiver, inbound, 1, error);
	return task_was_refused(error) && set_aside(receiver, inbound, error);
}

/* Whatever is wrong with the inbox, a STOP must not wait for it. */
static bool move_after_failure(struct receiver *receiver, struct inbound_batch *batch,
                               struct task_error *error)
{
	struct task_error inbox_error = *error;

	if (task_lost_connection(error) || !opt_out_honour_waiting(receiver->env, error))
		return false;
	*error = inbox_error;
	bool moved = task_was_refused(error);

	for (size_t i = 0; moved && i < batch->count; i++)
		moved = move_singly(receiver, &batch->items[i], error);
	return moved;
}

/* Only hooks need the keys of the new rows, which cost a query and a sync. */
static bool ask_for_ids(struct receiver *receiver, struct task_error *error)
{
	struct task_env *env = receiver->env;

	receiver->keeps_ids = env->config->hook_count && inbox_shows_ids(&env->session);
	return receiver->keeps_ids || !env->config->hook_count ||
	       task_check(env, env->session.status == DB_DENIED, error);
}

static bool move(struct receiver *receiver, struct inbound_batch *batch, struct task_error *error)
{
	const struct layout *layout = receiver->env->session.layout;

	if ((layout->find_inbox || layout->find_call) &&
	    !journal_try_inbound(receiver->env->journal, batch->items, batch->count))
		return task_journal_failed(error);
	if (ask_for_ids(receiver, error) &&
	    insert(receiver, batch->items, batch->count, FIRST_TRY, error))
		return finish(receiver, batch->items, batch->count, error);
	return move_after_failure(receiver, batch, error);
}

/* An account that may not read the inbox risks a repeat, not a loss. */
static bool is_in_inbox(struct receiver *receiver, const struct inbound *inbound, bool *found,
                        struct task_error *error)
{
	struct inbox_content content;

	inbox_content_read(inbound, &content);
	content.message.received_at = server_time_of(&receiver->env->time, inbound->received_at);
	respell_sender(receiver, content.message.sender);
	bool asked =
		task_check(receiver->env,
	                   inbox_holds(&receiver->env->session, &content.message, found), error);

	inbox_content_free(&content);
	return asked || error->kind == DB_DENIED;
}

/* Drops those that the original of this journal put into the inbox after it was copied. */
static bool drop_restored(struct receiver *receiver, const struct inbound_batch *batch,
                          size_t *dropped, struct task_error *error)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct inbound *inbound = &batch->items[i];
		bool found = false;

		if (inbound->restored && inbound->total &&
		    !is_in_inbox(receiver, inbound, &found, error))
			return false;
		if (found && !journal_forget_inbound(receiver->env->journal, inbound, 1))
			return task_journal_failed(error);
		*dropped += found;
	}
	if (*dropped)
		log_info("database %s: %zu message(s) of the restored journal are in the inbox "
		         "already",
		         receiver->env->settings->name, *dropped);
	return true;
}

static size_t count_inserted(const struct receiver *receiver, const struct inbound_batch *batch)
{
	size_t count = batch->count;

	while (count && batch->items[count - 1].mark != receiver->heartbeat->self.inbox_mark)
		count--;
	return count;
}

static bool work_on(struct receiver *receiver, struct inbound_batch *batch,
                    struct task_error *error)
{
	size_t done = count_inserted(receiver, batch);

	if (!(done ? finish(receiver, batch->items, done, error)
	           : drop_restored(receiver, batch, &done, error)))
		return false;
	if (done || batch->count == INBOUND_BATCH)
		task_schedule(receiver->env, TASK_RECEIVE, 0);
	else if (batch->items[0].refusals)
		task_schedule(receiver->env, TASK_RECEIVE, RETRY_PAUSE);
	return done || move(receiver, batch, error);
}

bool receive_step(struct receiver *receiver, struct task_error *error)
{
	msec timeout = receiver->env->config->receiving.join_timeout;
	bool caught_up =
		clock_now() - receiver->env->started_at >= least(timeout, TIME_TO_CATCH_UP);
	msec overdue = caught_up ? journal_older_than(receiver->env->journal, timeout) : -NEVER;
	struct inbound_batch batch;
	bool moved = (journal_inbound(receiver->env->journal, receiver->env->settings->name,
	                              overdue, &batch) ||
	              task_journal_failed(error)) &&
	             (!batch.count || (heartbeat_check_clock(receiver->heartbeat, error) &&
	                               work_on(receiver, &batch, error)));

	inbound_batch_free(&batch);
	return moved;
}

void receive_describe(struct journal *journal, const char *database, json_t *problems)
{
	struct fault reason = { "" };
	int64_t count = 0;

	if (journal_count_refused(journal, database, &count, &reason) && count)
		problem_add(problems,
		            (struct problem){ "inbox_refuses", false, "database", database,
		                              .detail = reason.text, .count = count },
		            "database %s: the inbox refuses %" PRId64
		            " received message(s), which are kept and tried again: %s",
		            database, count, reason.text);
}

void receive_describe_orphans(struct journal *journal, const struct config *config,
                              json_t *problems)
{
	struct buffer names = { 0 };
	int64_t count = 0;

	if (journal_find_orphans(journal, config, &count, &names) && count)
		problem_add(problems,
		            (struct problem){ "inbox_orphans", true, .detail = names.bytes,
		                              .count = count },
		            "%" PRId64
		            " received message(s) wait for a [database] that is no longer "
		            "configured (%s); add a section of that name to get them",
		            count, names.bytes);
	buffer_free(&names);
}
