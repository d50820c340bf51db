/*
 * New rows. Where the outbox has no client_ref, a table of ours beside it has them; they are
 * entered there first, so that a repeat is stopped even if the outbox cannot roll back.
 */
#include "base/json.h"
#include "database/layout_traits.h"
#include "database/sql.h"
#include "store/browse/browse.h"
#include "store/campaigns.h"
#include "store/layout/layout.h"
#include "store/messages.h"
#include "store/quota.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
	TRIES = 4,
	ROWS_A_STATEMENT = 200,
	BYTES_A_STATEMENT = 256 << 10
};

/* To leave one of these out would send the message at another time, or in another way. */
static const char *find_missing_column(const struct layout *layout,
                                       const struct new_message *message)
{
	const struct queue_options *takes = &layout->queue_takes;

	if (message->send_at && !takes->send_at)
		return "send_at";
	if (message->expires_at && !takes->expires_at)
		return "expires_at";
	if (message->route && *message->route && !takes->route)
		return "route";
	if (message->flash && !takes->flash)
		return "flash";
	if (takes->content)
		return NULL;
	if (message->sender && *message->sender)
		return "sender";
	if (message->coding)
		return "coding";
	if (message->message_class)
		return "message_class";
	if (message->dlr_url)
		return "dlr_url";
	return message->ports.present ? "ports" : NULL;
}

static const char *ref_of(const struct new_message *message)
{
	return message->client_ref && *message->client_ref ? message->client_ref : NULL;
}

struct attempt {
	struct session *session;
	struct queueing *queueing;
	json_t *known; /* by client_ref: the key of its row, or the place of its first message */
	size_t *fresh; /* the places of the messages that need a row */
	size_t fresh_count;
	size_t keyed; /* how many of those have their key */
};

/* Whether each client_ref goes into our own table, because the outbox has no column for it. */
static bool keeps_refs_apart(const struct attempt *attempt)
{
	return layout_traits(attempt->session->config)->has_claims_table;
}

static void read_known(void *known, const struct db_value *cells)
{
	struct row_key key;

	db_to_text(&cells[1], key.text, sizeof key.text);
	json_object_set_new_nocheck(known, cells[0].bytes, json_string_nocheck(key.text));
}

bool messages_find_refs(struct session *session, const char *const *refs, size_t count,
                        json_t *keys)
{
	if (!session_find_layout(session))
		return false;

	struct db_value list[SQL_MAX_LIST];
	struct sql_call call = { session->layout->view.keys_by_ref, .list = list,
		                 .on_row = read_known, .context = keys };

	for (size_t i = 0; i < count;) {
		for (call.list_length = 0; i < count && call.list_length < SQL_MAX_LIST; i++)
			if (refs[i])
				list[call.list_length++] = db_text(refs[i]);
		if (call.list_length && !sql_run(session, &call))
			return false;
	}
	return true;
}

static bool find_known(struct attempt *attempt)
{
	const struct queueing *queueing = attempt->queueing;
	const char **refs = memory_new(queueing->count, sizeof *refs);

	for (size_t i = 0; i < queueing->count; i++)
		refs[i] = ref_of(&queueing->messages[i]);

	bool found = messages_find_refs(attempt->session, refs, queueing->count, attempt->known);
	free((void *)refs);
	if (!found)
		return false;
	for (size_t i = 0; i < queueing->count; i++) {
		const char *ref = ref_of(&queueing->messages[i]);

		if (ref && json_object_get(attempt->known, ref))
			continue;
		attempt->fresh[attempt->fresh_count++] = i;
		if (ref)
			json_object_set_new_nocheck(attempt->known, ref,
			                            json_integer((json_int_t)i));
	}
	return true;
}

/* In a table without transactions, a row could be claimed before its label is there. */
static bool check_campaign(struct attempt *attempt, const char *name)
{
	struct session *session = attempt->session;
	struct campaign campaign;

	if (!campaign_read(session, name, &campaign))
		return false;
	if (campaign.state == CAMPAIGN_RUNNING ||
	    (campaign.state == CAMPAIGN_PAUSED && !session->layout->own_writes_last))
		return true;
	attempt->queueing->campaign_closed = true;
	session->status = DB_REFUSED;
	return fault_set(&session->why, "campaign %s is %s; resume it first, or use another name",
	                 name, campaign_state_name(campaign.state));
}

static bool check_campaigns(struct attempt *attempt)
{
	const char *last = NULL;

	for (size_t i = 0; i < attempt->fresh_count; i++) {
		const char *name = attempt->queueing->messages[attempt->fresh[i]].campaign;

		if (!name || !*name || text_equal(name, last))
			continue;
		if (!check_campaign(attempt, name))
			return false;
		last = name;
	}
	return true;
}

static bool note_refs(struct attempt *attempt, const char *text)
{
	struct sql_batch batch = { .text = text };
	const struct layout *layout = attempt->session->layout;

	for (size_t i = 0; keeps_refs_apart(attempt) && i < attempt->fresh_count; i++) {
		const char *ref = ref_of(&attempt->queueing->messages[attempt->fresh[i]]);
		const char *key = attempt->queueing->keys[attempt->fresh[i]].text;

		if (ref)
			sql_batch_add(&batch, attempt->session,
			              SQL_ARGUMENTS({ "ref", db_text(ref) },
			                            { "key", db_text(key) },
			                            { "outbox", db_text(layout->outbox) }));
	}
	return sql_batch_run(&batch, attempt->session);
}

static void read_new_key(void *context, const struct db_value *cells)
{
	struct attempt *attempt = context;

	if (attempt->keyed < attempt->fresh_count)
		row_key_read(&attempt->queueing->keys[attempt->fresh[attempt->keyed++]], cells);
}

static void add_message(struct sql_batch *batch, const struct session *session,
                        const struct new_message *message)
{
	struct sms_ports ports = message->ports.present ? message->ports : (struct sms_ports){ 0 };

	sql_batch_add(
		batch, session,
		SQL_ARGUMENTS({ "recipient", db_text(message->recipient) },
	                      { "body", db_text(message->body) },
	                      { "route", sql_text_or_null(message->route) },
	                      { "client_ref", sql_text_or_null(message->client_ref) },
	                      { "priority", db_number(message->priority) },
	                      { "send_at", sql_number_or_null(message->send_at) },
	                      { "expires_at", sql_number_or_null(message->expires_at) },
	                      { "want_report", db_number(message->want_report) },
	                      { "flash", db_number(message->flash) },
	                      { "campaign", sql_text_or_null(message->campaign) },
	                      { "created_by", sql_text_or_null(message->created_by) },
	                      { "sender", sql_text_or_null(message->sender) },
	                      { "coding", sql_text_or_null(body_coding_name(message->coding)) },
	                      { "message_class", sql_number_or_null(message->message_class) },
	                      { "destination_port", sql_number_or_null(ports.destination) },
	                      { "source_port", sql_number_or_null(ports.source) },
	                      { "dlr_mask", sql_number_or_null(message->dlr_mask) },
	                      { "dlr_url", sql_text_or_null(message->dlr_url) }));
}

/* The rows of one statement get their keys in one run, of which the server names the first. */
static bool find_new_keys(struct attempt *attempt, size_t count)
{
	const struct db_dialect *dialect = attempt->session->dialect;
	int64_t first = 0;
	int64_t step = 1;

	if (!dialect->id_step)
		return sql_run(attempt->session,
		               &(struct sql_call){ dialect->last_id, .on_row = read_new_key,
		                                   .context = attempt });
	if (!sql_number(attempt->session, dialect->last_id, NULL, &first) ||
	    (count > 1 && !sql_number(attempt->session, dialect->id_step, NULL, &step)))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct db_value key = db_number(first + (int64_t)i * step);

		read_new_key(attempt, &key);
	}
	return true;
}

/* SQLite returns a statement's keys in no promised order, but in our own table they ascend. */
static bool sorts_keys(const struct session *session)
{
	return session->dialect->returning && !session->dialect->returns_in_order &&
	       layout_traits(session->config)->owns_tables;
}

/* By insertion, since they come in order or nearly so. */
static void sort_keys(const struct attempt *attempt, size_t first)
{
	struct row_key *keys = attempt->queueing->keys;

	for (size_t i = first + 1; i < attempt->keyed; i++)
		for (size_t at = i; at > first; at--) {
			struct row_key *before = &keys[attempt->fresh[at - 1]];
			struct row_key key = keys[attempt->fresh[at]];

			if (strtoll(before->text, NULL, 10) < strtoll(key.text, NULL, 10))
				break;
			keys[attempt->fresh[at]] = *before;
			*before = key;
		}
}

static size_t rows_for_statement(const struct attempt *attempt)
{
	const struct db_dialect *dialect = attempt->session->dialect;
	size_t left = attempt->fresh_count - attempt->keyed;

	/* Few sizes, because SQLite keeps each prepared statement in our own memory. */
	if (sorts_keys(attempt->session))
		return left >= 16 ? 16 : left >= 4 ? 4 : 1;
	return dialect->returning || dialect->id_step ? ROWS_A_STATEMENT : 1;
}

static bool insert_some(struct attempt *attempt)
{
	struct session *session = attempt->session;
	const struct db_dialect *dialect = session->dialect;
	struct sql_batch batch = { .text = dialect->returning ? session->layout->queue_returning
		                                              : session->layout->queue };
	size_t first = attempt->keyed;
	size_t most = rows_for_statement(attempt);
	size_t count = 0;

	for (size_t bytes = 0;
	     count < most && first + count < attempt->fresh_count && bytes < BYTES_A_STATEMENT;) {
		const struct new_message *message =
			&attempt->queueing->messages[attempt->fresh[first + count++]];

		add_message(&batch, session, message);
		bytes += strlen(message->body);
	}
	if (dialect->id_step || dialect->returns_in_order || sorts_keys(session))
		sql_batch_merge_rows(&batch);
	if (!sql_batch_read(&batch, session, read_new_key, attempt))
		return false;
	if (sorts_keys(session))
		sort_keys(attempt, first);
	return (!dialect->last_id || find_new_keys(attempt, count)) &&
	       (attempt->keyed == first + count ||
	        fault_set(&session->why, "table %s did not take the rows",
	                  session->layout->outbox));
}

static bool insert_all(struct attempt *attempt)
{
	while (attempt->keyed < attempt->fresh_count)
		if (!insert_some(attempt))
			return false;
	return true;
}

static void key_repeats(const struct attempt *attempt)
{
	struct queueing *queueing = attempt->queueing;

	for (size_t i = 0; i < queueing->count; i++) {
		const char *ref = ref_of(&queueing->messages[i]);
		const json_t *known = ref ? json_object_get(attempt->known, ref) : NULL;

		if (json_is_string(known))
			TEXT_COPY(queueing->keys[i].text, json_string_value(known));
		else if (known)
			queueing->keys[i] = queueing->keys[json_integer_value(known)];
	}
	for (size_t i = 0, fresh = 0; queueing->repeats && i < queueing->count; i++) {
		queueing->repeats[i] = fresh == attempt->fresh_count || attempt->fresh[fresh] != i;
		fresh += !queueing->repeats[i];
	}
	queueing->repeated = queueing->count - attempt->fresh_count;
}

/*
 * Without transactions, a row shows before its reference and its label do. So such rows are queued
 * under the lock that migrations use, for which a simultaneous repeat waits, and so does a claim.
 */
static bool await_turn(struct session *session, const struct queueing *queueing, bool *has_turn)
{
	bool has_more = false;
	int64_t locked = 0;

	for (size_t i = 0; i < queueing->count; i++) {
		const struct new_message *message = &queueing->messages[i];

		has_more |= ref_of(message) || message->campaign || message->created_by;
	}
	if (!has_more || !session_must_defer_own_writes(session))
		return true;
	if (!sql_number(session, session->dialect->schema_lock, NULL, &locked))
		return false;
	session_defer_own_writes(session);
	*has_turn = locked;
	session->status = locked ? DB_OK : DB_BUSY;
	return locked || fault_set(&session->why, "another process is still queueing");
}

/*
 * A new row may get the key of one that was deleted, and must not get its client_ref with it. That
 * still stops a repeat, under a key that is a number and that no row has.
 */
static bool detach_old_refs(struct attempt *attempt)
{
	const struct layout *layout = attempt->session->layout;
	struct db_value list[SQL_MAX_LIST];
	struct sql_call call = { "UPDATE {own}refs SET row_key = '-1' WHERE row_key IN ({list}) "
		                 "AND outbox = :outbox",
		                 SQL_ARGUMENTS({ "outbox", db_text(layout->outbox) }),
		                 .list = list };

	for (size_t i = 0; keeps_refs_apart(attempt) && i < attempt->fresh_count;) {
		for (call.list_length = 0;
		     i < attempt->fresh_count && call.list_length < SQL_MAX_LIST; i++)
			list[call.list_length++] =
				db_text(attempt->queueing->keys[attempt->fresh[i]].text);
		if (!sql_run(attempt->session, &call))
			return false;
	}
	return true;
}

/* Each statement labels a run of rows that have the same campaign and account. */
static bool add_labels(struct attempt *attempt)
{
	const struct queueing *queueing = attempt->queueing;
	struct session *session = attempt->session;
	struct db_value list[SQL_MAX_LIST];

	for (size_t i = 0; session->layout->add_label && i < attempt->fresh_count;) {
		const struct new_message *first = &queueing->messages[attempt->fresh[i]];
		struct sql_call call = {
			"DELETE FROM {own}labels WHERE row_key IN ({list}) AND outbox = :outbox",
			SQL_ARGUMENTS({ "outbox", db_text(session->layout->outbox) },
			              { "campaign", sql_text_or_null(first->campaign) },
			              { "created_by", sql_text_or_null(first->created_by) }),
			.list = list
		};

		for (; i < attempt->fresh_count && call.list_length < SQL_MAX_LIST; i++) {
			const struct new_message *message = &queueing->messages[attempt->fresh[i]];

			if (!text_equal(message->campaign, first->campaign) ||
			    !text_equal(message->created_by, first->created_by))
				break;
			list[call.list_length++] = db_text(queueing->keys[attempt->fresh[i]].text);
		}
		if (!sql_run(session, &call))
			return false;
		call.text = session->layout->add_label;
		if ((first->campaign || first->created_by) && !sql_run(session, &call))
			return false;
	}
	return true;
}

/* Before the labels are added, since a new row may get the key of one that was deleted. */
static bool mark_replaced(const struct attempt *attempt)
{
	const struct queueing *queueing = attempt->queueing;
	struct db_value list[SQL_MAX_LIST];
	struct sql_call call = { attempt->session->layout->mark_replaced, .list = list };

	for (size_t i = 0; i < queueing->replaced_count;) {
		for (call.list_length = 0;
		     i < queueing->replaced_count && call.list_length < SQL_MAX_LIST; i++)
			list[call.list_length++] = db_text(queueing->replaced[i].text);
		if (!sql_run(attempt->session, &call))
			return false;
	}
	return true;
}

/* Repeats cost nothing. */
static bool charge_account(const struct attempt *attempt)
{
	const struct queueing *queueing = attempt->queueing;

	for (size_t i = 0; i < attempt->fresh_count; i++)
		quota_want_message(queueing->quota, &queueing->messages[attempt->fresh[i]]);
	return quota_charge(attempt->session, queueing->quota);
}

static bool try_queueing(struct session *session, struct queueing *queueing)
{
	struct attempt attempt = { session, queueing, json_object(),
		                   .fresh = memory_new(queueing->count, sizeof(size_t)) };

	bool has_turn = false;

	memset(queueing->keys, 0, queueing->count * sizeof *queueing->keys);

	bool queued =
		session_begin(session) && await_turn(session, queueing, &has_turn) &&
		quota_lock(session, queueing->quota) && find_known(&attempt) &&
		check_campaigns(&attempt) && charge_account(&attempt) &&
		note_refs(&attempt,
	                  "INSERT INTO {own}refs (client_ref, outbox, row_key, created_ms) "
	                  "VALUES (:ref, :outbox, '-', {now_millis})") &&
		insert_all(&attempt) && detach_old_refs(&attempt) && mark_replaced(&attempt) &&
		add_labels(&attempt) &&
		note_refs(&attempt, "UPDATE {own}refs SET row_key = :key, created_ms = "
	                            "{now_millis} WHERE client_ref = :ref AND outbox = :outbox") &&
		(!has_turn || session_catch_up(session));
	if (queued)
		key_repeats(&attempt);
	queued = queued && (!queueing->rows || browse_listed(session, queueing->keys,
	                                                     queueing->count, queueing->rows));
	queueing->in_doubt = queued && !session_commit(session);
	queued = queued && !queueing->in_doubt;
	session_rollback(session);
	if (has_turn)
		sql_unlock_schema(session);
	json_decref(attempt.known);
	free(attempt.fresh);
	return queued;
}

bool messages_queue(struct session *session, struct queueing *queueing)
{
	if (!session_find_layout(session))
		return false;
	for (size_t i = 0; i < queueing->count; i++)
		if ((queueing->lacking =
		             find_missing_column(session->layout, &queueing->messages[i]))) {
			queueing->lacking_at = i;
			session->status = DB_REFUSED;
			return fault_set(&session->why, "table %s has no column for %s",
			                 session->layout->outbox, queueing->lacking);
		}
	if (!quota_prepare(session, queueing->quota))
		return false;
	/* A duplicate means that someone has entered one of the references meanwhile. */
	for (int tries = 1; !try_queueing(session, queueing); tries++)
		if ((session->status != DB_DUPLICATE && !session_lost_conflict(session)) ||
		    tries == TRIES)
			return false;
	return true;
}

bool message_queue(struct session *session, const struct new_message *message, struct row_key *key)
{
	return messages_queue(session, &(struct queueing){ message, 1, .keys = key });
}
