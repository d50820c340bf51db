#include "store/outbox.h"

#include <string.h>

struct key_list {
	struct db_value values[OUTBOX_BATCH];
	size_t count;
};

static void key_list_add(struct key_list *list, const struct row_key *key)
{
	list->values[list->count++] = db_text(key->text);
}

static struct key_list key_list_of(const struct row_key *keys, size_t count)
{
	struct key_list list = { .count = 0 };

	for (size_t i = 0; i < count; i++)
		key_list_add(&list, &keys[i]);
	return list;
}

/* An empty list needs no statement. */
static bool run_on(const struct outbox *outbox, const struct key_list *keys, struct sql_call call)
{
	call.list = keys->values;
	call.list_length = keys->count;
	return !keys->count || sql_run(outbox->session, &call);
}

static void read_key(const struct db_value *cell, struct row_key *key)
{
	db_to_text(cell, key->text, sizeof key->text);
}

static void read_claim(const struct db_value *cells, struct row_claim *claim)
{
	read_key(&cells[COLUMN_KEY], &claim->key);
	db_to_text(&cells[COLUMN_TOKEN], claim->token, sizeof claim->token);
}

struct row_reading {
	struct outbox_reader reader;
	bool whole;
	size_t count;
};

static void read_row(void *context, const struct db_value *cells)
{
	struct row_reading *reading = context;
	const struct db_value *expiry = &cells[COLUMN_EXPIRES_AT];
	struct outbox_row row = {
		.position.send_at = db_to_number(&cells[COLUMN_SEND_AT]),
		.recipient = cells[COLUMN_RECIPIENT],
		.route = cells[COLUMN_ROUTE].length ? cells[COLUMN_ROUTE].bytes : NULL,
		.priority = (int)db_to_number(&cells[COLUMN_PRIORITY]),
		.created_at = db_to_number(&cells[COLUMN_CREATED_AT]),
		.expires_at = expiry->type == DB_NULL ? NEVER : db_to_number(expiry),
		.now = db_to_number(&cells[COLUMN_NOW]),
		.bad_time = db_to_number(&cells[COLUMN_BAD_TIME]),
	};

	read_claim(cells, &row.claim);
	row.position.key = row.claim.key;
	db_to_text(&cells[COLUMN_SCHEDULE], row.position.schedule, sizeof row.position.schedule);
	row.due_at = greatest(greatest(row.created_at, row.position.send_at),
	                      db_to_number(&cells[COLUMN_REQUEUED_AT]));
	row.bad_time |= cells[COLUMN_CREATED_AT].type == DB_NULL;
	if (reading->whole) {
		row.body = cells[COLUMN_BODY];
		row.want_report = db_to_number(&cells[COLUMN_WANT_REPORT]);
		row.flash = db_to_number(&cells[COLUMN_FLASH]);
	}
	reading->count++;
	reading->reader.on_row(reading->reader.context, &row);
}

int outbox_position_compare(const struct outbox_position *a, const struct outbox_position *b)
{
	if (!a->key.text[0] || !b->key.text[0])
		return !b->key.text[0] - !a->key.text[0];
	if (a->send_at != b->send_at)
		return a->send_at < b->send_at ? -1 : 1;
	int finer = strcmp(a->schedule, b->schedule);
	return finer ? finer : row_key_compare(&a->key, &b->key);
}

bool outbox_next_priority(const struct outbox *outbox, int64_t *priority)
{
	struct db_value below = *priority == NEVER ? db_text(NULL) : db_number(*priority);

	*priority = -NEVER;
	return sql_number(outbox->session, outbox->layout->next_priority,
	                  SQL_ARGUMENTS({ "below", below }), priority);
}

static bool scan_with(const struct outbox *outbox, const char *text, int priority,
                      const struct outbox_position *after, size_t limit,
                      struct row_reading *reading)
{
	const struct sql_argument *arguments =
		SQL_ARGUMENTS({ "priority", db_number(priority) },
	                      { "after_key", sql_text_or_null(after->key.text) },
	                      { "after_time", sql_text_or_null(after->schedule) },
	                      { "limit", db_number((int64_t)(limit - reading->count)) });

	return reading->count == limit ||
	       sql_run(outbox->session, &(struct sql_call){ text, arguments, .on_row = read_row,
	                                                    .context = reading });
}

bool outbox_scan(const struct outbox *outbox, int priority, enum outbox_stream stream,
                 const struct outbox_position *after, size_t limit, struct outbox_reader reader)
{
	const struct layout *layout = outbox->layout;
	struct row_reading reading = { .reader = reader };

	if (stream == STREAM_UNSCHEDULED)
		return scan_with(outbox, layout->unscheduled, priority, after, limit, &reading);
	/* Two ranges, because no one spelling of "after this pair" uses the index on all engines.
	 */
	return (!after->key.text[0] ||
	        scan_with(outbox, layout->scheduled_same_time, priority, after, limit, &reading)) &&
	       scan_with(outbox, layout->scheduled_later, priority, after, limit, &reading);
}

static bool run_for_whole_rows(const struct outbox *outbox, const char *text,
                               const struct key_list *keys, const char *token,
                               struct outbox_reader reader)
{
	struct row_reading reading = { .reader = reader, .whole = true };
	const struct sql_argument *arguments =
		SQL_ARGUMENTS({ "node", db_text(outbox->node) }, { "token", db_text(token) },
	                      { "body_limit", db_number((int64_t)outbox->body_limit) });

	return run_on(
		outbox, keys,
		(struct sql_call){ text, arguments, .on_row = read_row, .context = &reading });
}

struct found_keys {
	struct row_key keys[OUTBOX_BATCH];
	struct key_list list;
};

static void find_key(void *context, const struct db_value *cells)
{
	struct found_keys *found = context;

	if (found->list.count == OUTBOX_BATCH)
		return;
	read_key(&cells[COLUMN_KEY], &found->keys[found->list.count]);
	key_list_add(&found->list, &found->keys[found->list.count]);
}

bool outbox_claim(const struct outbox *outbox, const struct row_key *keys, size_t count,
                  const char *token, struct outbox_reader reader)
{
	const struct layout *layout = outbox->layout;
	struct key_list wanted = key_list_of(keys, count);
	struct found_keys locked = { .list.count = 0 };

	if (outbox->session->dialect->returning)
		return run_for_whole_rows(outbox, layout->claim_returning, &wanted, token, reader);
	bool claimed = session_begin(outbox->session) &&
	               run_on(outbox, &wanted,
	                      (struct sql_call){ layout->lock_claimable, .on_row = find_key,
	                                         .context = &locked }) &&
	               run_for_whole_rows(outbox, layout->claim, &locked.list, token, reader) &&
	               run_for_whole_rows(outbox, layout->fetch, &locked.list, token, reader) &&
	               session_commit(outbox->session);
	session_rollback(outbox->session);
	return claimed;
}

bool outbox_fetch(const struct outbox *outbox, const struct row_key *keys, size_t count,
                  struct outbox_reader reader)
{
	struct key_list wanted = key_list_of(keys, count);

	return run_for_whole_rows(outbox, outbox->layout->fetch, &wanted, NULL, reader);
}

static void read_held(void *context, const struct db_value *cells)
{
	struct held_rows *rows = context;

	rows->items = memory_grow(rows->items, rows->count, &rows->capacity, sizeof *rows->items);
	read_claim(cells, &rows->items[rows->count].claim);
	rows->items[rows->count++].status = row_status_named(cells[2].bytes);
}

static int by_key(const void *a, const void *b)
{
	return row_key_compare(a, b); /* a held_row begins with its key */
}

static void sort_held(struct held_rows *rows)
{
	if (rows->count)
		qsort(rows->items, rows->count, sizeof *rows->items, by_key);
}

const struct held_row *held_rows_find(const struct held_rows *rows, const struct row_key *key)
{
	return rows->count ? bsearch(key, rows->items, rows->count, sizeof *rows->items, by_key)
	                   : NULL;
}

bool outbox_held(const struct outbox *outbox, const char *node, struct held_rows *rows)
{
	struct sql_call call = { outbox->layout->held, SQL_ARGUMENTS({ "node", db_text(node) }),
		                 .on_row = read_held, .context = rows };
	bool read = sql_run(outbox->session, &call);

	sort_held(rows);
	return read;
}

static void read_foreign(void *context, const struct db_value *cells)
{
	const struct foreign_reader *reader = context;
	struct outbox_row row = { .recipient = cells[1], .priority = (int)db_to_number(&cells[2]) };

	read_key(&cells[0], &row.claim.key);
	reader->on_row(reader->context, cells[3].bytes, &row);
}

bool outbox_held_elsewhere(const struct outbox *outbox, struct foreign_reader reader)
{
	return sql_run(outbox->session,
	               &(struct sql_call){ outbox->layout->held_elsewhere,
	                                   SQL_ARGUMENTS({ "node", db_text(outbox->node) }),
	                                   .on_row = read_foreign, .context = &reader });
}

static bool read_states(const struct outbox *outbox, const char *text, const struct key_list *keys,
                        struct held_rows *rows)
{
	bool read = run_on(outbox, keys,
	                   (struct sql_call){ text, .on_row = read_held, .context = rows });

	sort_held(rows);
	return read;
}

bool outbox_states(const struct outbox *outbox, const struct row_key *keys, size_t count,
                   struct held_rows *rows)
{
	struct key_list wanted = key_list_of(keys, count);

	return read_states(outbox, outbox->layout->read_for_result, &wanted, rows);
}

static bool applies(const struct row_result *result, const struct held_row *row)
{
	return row && text_equal(row->claim.token, result->claim.token) &&
	       row_status_may_follow(result->status, row->status);
}

static void add_result(struct sql_batch *batch, const struct session *session,
                       const struct row_result *result)
{
	sql_batch_add(batch, session,
	              SQL_ARGUMENTS({ "key", db_text(result->claim.key.text) },
	                            { "status", db_text(row_status_name(result->status)) },
	                            { "modem", sql_text_or_null(result->modem) },
	                            { "parts", sql_number_or_null(result->parts) },
	                            { "attempts", sql_number_or_null(result->attempts) },
	                            { "sent_at", sql_number_or_null(result->sent_at) },
	                            { "delivered_at", sql_number_or_null(result->delivered_at) },
	                            { "error_code", sql_text_or_null(result->error.code) },
	                            { "error_text", sql_text_or_null(result->error.why.text) }));
}

/* Writes to the rows that we have locked, and lists the keys of the rest. */
static bool write_locked(const struct outbox *outbox, const struct row_result *results,
                         size_t count, const struct held_rows *ours, struct key_list *missing)
{
	struct sql_batch batch = { .text = outbox->layout->write_result };
	struct key_list given_back = { .count = 0 };

	for (const struct row_result *result = results; result < results + count; result++) {
		const struct held_row *row = held_rows_find(ours, &result->claim.key);

		if (!row)
			key_list_add(missing, &result->claim.key);
		else if (applies(result, row) && result->status == ROW_QUEUED)
			key_list_add(&given_back, &result->claim.key);
		else if (applies(result, row))
			add_result(&batch, outbox->session, result);
	}
	return sql_batch_run(&batch, outbox->session) &&
	       run_on(outbox, &given_back, (struct sql_call){ .text = outbox->layout->give_back });
}

bool outbox_write(const struct outbox *outbox, const struct row_result *results, size_t count,
                  bool *locked)
{
	struct key_list keys = { .count = 0 };
	struct key_list missing = { .count = 0 };
	struct held_rows ours = { 0 };
	struct held_rows theirs = { 0 };

	for (size_t i = 0; i < count; i++)
		key_list_add(&keys, &results[i].claim.key);
	bool written = read_states(outbox, outbox->layout->lock_for_result, &keys, &ours) &&
	               write_locked(outbox, results, count, &ours, &missing) &&
	               read_states(outbox, outbox->layout->read_for_result, &missing, &theirs);
	for (size_t i = 0; i < count; i++)
		locked[i] = applies(&results[i], held_rows_find(&theirs, &results[i].claim.key));
	free(ours.items);
	free(theirs.items);
	return written;
}

struct aging {
	struct retention *retention;
	size_t seen;
	struct found_keys deleted;
	struct found_keys blanked;
};

static void read_age(void *context, const struct db_value *cells)
{
	struct aging *aging = context;
	struct retention *retention = aging->retention;
	msec touched = 0;

	for (int column = 2; column <= 5; column++)
		touched = greatest(touched, db_to_number(&cells[column]));
	msec age = db_to_number(&cells[1]) ? db_to_number(&cells[6]) - touched : 0;

	if (retention->delete_after && age > retention->delete_after)
		find_key(&aging->deleted, cells);
	else if (retention->blank_after && age > retention->blank_after && db_to_number(&cells[7]))
		find_key(&aging->blanked, cells);
	read_key(&cells[0], &retention->after);
	aging->seen++;
}

/* Locks first, so that a row which the application has locked is left for the next lap. */
static bool retire_with(const struct outbox *outbox, const char *text, const struct key_list *keys)
{
	struct found_keys locked = { .list.count = 0 };
	struct sql_call lock = { outbox->layout->lock_for_result, .on_row = find_key,
		                 .context = &locked };
	bool retired =
		!keys->count || (session_begin(outbox->session) && run_on(outbox, keys, lock) &&
	                         run_on(outbox, &locked.list, (struct sql_call){ .text = text }) &&
	                         session_commit(outbox->session));

	session_rollback(outbox->session);
	return retired;
}

bool outbox_retire(const struct outbox *outbox, struct retention *retention)
{
	struct row_key after = retention->after;
	struct aging aging = { .retention = retention };
	struct sql_call call = { outbox->layout->aged,
		                 SQL_ARGUMENTS({ "after_key", sql_text_or_null(after.text) },
		                               { "limit", db_number(OUTBOX_BATCH) }),
		                 .on_row = read_age, .context = &aging };

	if (!sql_run(outbox->session, &call))
		return false;
	if (aging.seen < OUTBOX_BATCH)
		retention->after.text[0] = '\0';
	return retire_with(outbox, outbox->layout->blank_finished, &aging.blanked.list) &&
	       retire_with(outbox, outbox->layout->delete_finished, &aging.deleted.list);
}
