#include "store/outbox.h"

#include "store/lease.h"

#include <string.h>
#include <unistr.h>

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

static void read_claim(const struct db_value *cells, struct row_claim *claim)
{
	row_key_read(&claim->key, &cells[COLUMN_KEY]);
	db_to_text(&cells[COLUMN_TOKEN], claim->token, sizeof claim->token);
}

struct row_reading {
	const struct outbox *outbox;
	struct outbox_reader reader;
	size_t count;

	/* A whole row is handed on once the next begins, as its content may take several. */
	struct outbox_row row;
	struct row_content content;
	char *recipient;
	char *route;
};

static struct outbox_row row_of(const struct outbox *outbox, const struct db_value *cells)
{
	const struct db_value *expiry = &cells[COLUMN_EXPIRES_AT];
	msec send_at = db_to_number(&cells[COLUMN_SEND_AT]);
	struct outbox_row row = {
		.recipient = cells[COLUMN_RECIPIENT],
		.route = cells[COLUMN_ROUTE].length ? cells[COLUMN_ROUTE].bytes : NULL,
		.priority = (int)db_to_number(&cells[COLUMN_PRIORITY]),
		.created_at = db_to_number(&cells[COLUMN_CREATED_AT]),
		.expires_at = expiry->type == DB_NULL ? NEVER : db_to_number(expiry),
		.now = db_to_number(&cells[COLUMN_NOW]),
		.bad_time = db_to_number(&cells[COLUMN_BAD_TIME]),
		.timeless = cells[COLUMN_CREATED_AT].type == DB_NULL,
		.foreign = outbox->session->layout->foreign,
	};

	row.bad_time |= row.timeless && !row.foreign;
	if (row.timeless && row.foreign && !send_at)
		row.created_at = row.now;
	read_claim(cells, &row.claim);
	row.position.key = row.claim.key;
	db_to_text(&cells[COLUMN_SCHEDULE], row.position.schedule, sizeof row.position.schedule);
	row.position.send_at = row.position.schedule[0] ? send_at : 0;
	row.due_at = greatest(greatest(row.created_at, send_at),
	                      db_to_number(&cells[COLUMN_REQUEUED_AT]));
	return row;
}

static void read_row(void *context, const struct db_value *cells)
{
	struct row_reading *reading = context;
	struct outbox_row row = row_of(reading->outbox, cells);

	reading->count++;
	reading->reader.on_row(reading->reader.context, &row);
}

static void utf16_to_utf8(struct row_content *content)
{
	const uint8_t *octets = (const uint8_t *)content->bytes.bytes;
	size_t count = content->bytes.length / 2;
	uint16_t *units = memory_new(count, sizeof *units);
	size_t length = 0;

	for (size_t i = 0; i < count; i++)
		units[i] = (uint16_t)(octets[2 * i] << 8 | octets[2 * i + 1]);
	uint8_t *text = content->bytes.length % 2 ? NULL : u16_to_u8(units, count, NULL, &length);
	if (!text && content->bytes.length)
		row_error_set(&content->refusal, "bad_text", "the body is not valid UTF-16");
	buffer_cut(&content->bytes, 0);
	buffer_add(&content->bytes, text, text ? length : 0);
	free(text);
	free(units);
}

static void hand_on_whole_row(struct row_reading *reading)
{
	struct row_content *content = &reading->content;

	if (!content->pieces)
		return;
	if (content->utf16 && !content->bytes.overflowed)
		utf16_to_utf8(content);
	if (content->pieces_missing > 0)
		row_error_set(&content->refusal, "incomplete", "its last parts were never written");
	content->want_report |= reading->outbox->session->layout->always_report;
	reading->row.content = content;
	reading->reader.on_row(reading->reader.context, &reading->row);
	buffer_free(&content->bytes);
	free(reading->recipient);
	free(reading->route);
	content->pieces = 0;
}

static void read_whole_row(void *context, const struct db_value *cells)
{
	struct row_reading *reading = context;
	struct outbox_row row = row_of(reading->outbox, cells);

	if (!reading->content.pieces ||
	    !text_equal(row.claim.key.text, reading->row.claim.key.text)) {
		hand_on_whole_row(reading);
		row.recipient.bytes = reading->recipient =
			memory_copy(row.recipient.bytes, row.recipient.length);
		row.route = reading->route = row.route ? text_new(row.route) : NULL;
		reading->row = row;
		reading->content =
			(struct row_content){ .bytes.ceiling = reading->outbox->body_limit };
	}
	reading->outbox->session->layout->read_content(cells + COLUMN_CONTENT, &reading->content);
	reading->content.pieces++;
}

static const struct key_ranges *ranges_of(const struct outbox *outbox)
{
	static const struct key_ranges everywhere = { .count = 1 };

	return outbox->ranges ? outbox->ranges : &everywhere;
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
	const struct key_ranges *ranges = ranges_of(outbox);
	struct db_value below = *priority == NEVER ? db_text(NULL) : db_number(*priority);

	*priority = -NEVER;
	for (const struct key_range *range = ranges->items; range < ranges->items + ranges->count;
	     range++) {
		int64_t highest = -NEVER;

		if (!sql_number(outbox->session, outbox->session->layout->next_priority,
		                SQL_ARGUMENTS({ "below", below },
		                              { "first_key", sql_text_or_null(range->first.text) },
		                              { "last_key", sql_text_or_null(range->last.text) }),
		                &highest))
			return false;
		*priority = greatest(*priority, highest);
	}
	return true;
}

static bool scan_with(const struct outbox *outbox, const char *text, int priority,
                      const struct outbox_position *after, size_t limit,
                      struct row_reading *reading)
{
	const struct key_ranges *ranges = ranges_of(outbox);

	for (size_t i = 0; text && i < ranges->count && reading->count < limit; i++) {
		const struct sql_argument *arguments = SQL_ARGUMENTS(
			{ "priority", db_number(priority) },
			{ "after_key", sql_text_or_null(after->key.text) },
			{ "after_time", sql_text_or_null(after->schedule) },
			{ "first_key", sql_text_or_null(ranges->items[i].first.text) },
			{ "last_key", sql_text_or_null(ranges->items[i].last.text) },
			{ "limit", db_number((int64_t)(limit - reading->count)) });

		if (!sql_run(outbox->session,
		             &(struct sql_call){ text, arguments, .on_row = read_row,
		                                 .context = reading }))
			return false;
	}
	return true;
}

bool outbox_scan(const struct outbox *outbox, int priority, enum outbox_stream stream,
                 const struct outbox_position *after, size_t limit, struct outbox_reader reader)
{
	const struct layout *layout = outbox->session->layout;
	struct row_reading reading = { outbox, .reader = reader };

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
	struct row_reading reading = { outbox, .reader = reader };
	const struct sql_argument *arguments =
		SQL_ARGUMENTS({ "node", db_text(outbox->node) }, { "token", db_text(token) },
	                      { "body_limit", db_number((int64_t)outbox->body_limit) });

	bool ran = run_on(outbox, keys,
	                  (struct sql_call){ text, arguments, .on_row = read_whole_row,
	                                     .context = &reading });

	hand_on_whole_row(&reading);
	return ran;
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
	row_key_read(&found->keys[found->list.count], &cells[COLUMN_KEY]);
	key_list_add(&found->list, &found->keys[found->list.count]);
}

/* Only while this node has the lease, which the transaction keeps others from taking. */
static bool note_claim(const struct outbox *outbox, const struct key_list *keys, const char *token)
{
	struct session *session = outbox->session;
	const struct sql_argument *arguments =
		SQL_ARGUMENTS({ "node", db_text(outbox->node) }, { "token", db_text(token) });
	bool leads = false;
	bool noted =
		session_begin(session) && lease_take(session, outbox->node, outbox->node, &leads);

	if (noted && !leads) {
		session->status = DB_BUSY;
		noted = fault_set(&session->why, "another node has taken over");
	}
	for (size_t i = 0; noted && i < COUNT_OF(session->layout->note_claim); i++)
		noted = run_on(outbox, keys,
		               (struct sql_call){ .text = session->layout->note_claim[i],
		                                  .arguments = arguments });
	noted = noted && session_commit(session);
	session_rollback(session);
	return noted;
}

bool outbox_claim(const struct outbox *outbox, const struct row_key *keys, size_t count,
                  const char *token, struct outbox_reader reader)
{
	const struct layout *layout = outbox->session->layout;
	struct key_list wanted = key_list_of(keys, count);
	struct found_keys locked = { .list.count = 0 };

	if (outbox->session->dialect->returning && layout->claim_returning)
		return run_for_whole_rows(outbox, layout->claim_returning, &wanted, token, reader);
	bool claimed = (!layout->foreign || note_claim(outbox, &wanted, token)) &&
	               session_begin(outbox->session) &&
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

	return run_for_whole_rows(outbox, outbox->session->layout->fetch, &wanted, NULL, reader);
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

	return read_states(outbox, outbox->session->layout->read_for_result, &wanted, rows);
}

/*
 * The application may have changed or deleted a row since its claim; then the claim follows. A row
 * that is unknown before its claim is one whose giving up was cut short, without transactions.
 */
static bool confirm_claim(const struct outbox *outbox, const struct held_row *claim,
                          const struct held_row *row, bool *holds)
{
	enum row_status status = row ? row->status : ROW_CANCELLED;

	*holds = row && status == claim->status && text_equal(row->claim.token, claim->claim.token);
	return *holds ||
	       sql_run(outbox->session,
	               &(struct sql_call){
			       .text = "UPDATE {own}claims SET status = :status[[, error_code = "
				       ":code]] "
				       "WHERE row_key = :key AND outbox = :outbox AND "
				       "token = :token AND status = :was",
			       .arguments = SQL_ARGUMENTS(
				       { "status", db_text(row_status_name(status)) },
				       { "code",
	                                 db_text(status == ROW_UNKNOWN ? "node_lost" : NULL) },
				       { "key", db_text(claim->claim.key.text) },
				       { "outbox", db_text(outbox->session->layout->outbox) },
				       { "token", db_text(claim->claim.token) },
				       { "was", db_text(row_status_name(claim->status)) }) });
}

static bool confirm_claims(const struct outbox *outbox, struct held_rows *claims)
{
	struct held_rows rows = { 0 };
	size_t kept = 0;
	bool confirmed = true;

	for (size_t first = 0; confirmed && first < claims->count; first += OUTBOX_BATCH) {
		struct key_list keys = { .count = 0 };

		while (keys.count < OUTBOX_BATCH && first + keys.count < claims->count)
			key_list_add(&keys, &claims->items[first + keys.count].claim.key);
		rows.count = 0;
		confirmed =
			read_states(outbox, outbox->session->layout->read_for_result, &keys, &rows);
		for (size_t i = first; confirmed && i < first + keys.count; i++) {
			const struct held_row *claim = &claims->items[i];
			bool holds = false;

			confirmed = confirm_claim(outbox, claim,
			                          held_rows_find(&rows, &claim->claim.key), &holds);
			if (holds)
				claims->items[kept++] = *claim;
		}
	}
	claims->count = kept;
	free(rows.items);
	return confirmed;
}

bool outbox_held(const struct outbox *outbox, const char *node, struct held_rows *rows)
{
	struct sql_call call = { outbox->session->layout->held,
		                 SQL_ARGUMENTS({ "node", db_text(node) }), .on_row = read_held,
		                 .context = rows };
	bool read = sql_run(outbox->session, &call) &&
	            (!outbox->session->layout->foreign || confirm_claims(outbox, rows));

	sort_held(rows);
	return read;
}

static void read_foreign(void *context, const struct db_value *cells)
{
	const struct foreign_reader *reader = context;
	struct outbox_row row = { .recipient = cells[1], .priority = (int)db_to_number(&cells[2]) };

	row_key_read(&row.claim.key, &cells[0]);
	reader->on_row(reader->context, cells[3].bytes, &row);
}

bool outbox_held_elsewhere(const struct outbox *outbox, struct foreign_reader reader)
{
	return sql_run(outbox->session,
	               &(struct sql_call){ outbox->session->layout->held_elsewhere,
	                                   SQL_ARGUMENTS({ "node", db_text(outbox->node) }),
	                                   .on_row = read_foreign, .context = &reader });
}

static bool applies(const struct row_result *result, const struct held_row *row)
{
	return row && text_equal(row->claim.token, result->claim.token) &&
	       row_status_may_follow(result->status, row->status);
}

/* Without transactions, an earlier try may have reached the row and not its claim. */
static bool half_written(const struct layout *layout, const struct row_result *result,
                         const struct held_row *row)
{
	enum row_status unsent = layout->file_results ? ROW_CANCELLED : ROW_FAILED;

	return layout->foreign && result->status != ROW_QUEUED &&
	       text_equal(row->claim.token, result->claim.token) &&
	       (row->status == result->status ||
	        (row->status == unsent &&
	         (result->status == ROW_FAILED || result->status == ROW_EXPIRED)));
}

static bool has_left(const struct row_result *result)
{
	return result->status == ROW_SENT || result->status == ROW_DELIVERED ||
	       result->status == ROW_UNDELIVERED;
}

/* A statement with optional pieces differs from row to row, so it cannot join the batch. */
static bool add_result(struct sql_batch *batch, struct session *session,
                       const struct row_result *result)
{
	const struct part_trace *trace = result->trace;
	int reference =
		trace && trace->parts_done ? trace->parts[trace->parts_done - 1].reference : -1;
	const struct sql_argument *arguments = SQL_ARGUMENTS(
		{ "key", db_text(result->claim.key.text) },
		{ "status", db_text(row_status_name(result->status)) },
		{ "modem", sql_text_or_null(result->modem) },
		{ "parts", sql_number_or_null(result->parts) },
		{ "attempts", sql_number_or_null(result->attempts) },
		{ "sent_at", sql_number_or_null(result->sent_at) },
		{ "delivered_at", sql_number_or_null(result->delivered_at) },
		{ "error_code", sql_text_or_null(result->error.code) },
		{ "error_text", sql_text_or_null(result->error.why.text) },
		{ "error_or_empty", db_text(result->error.why.text) },
		{ "sent_by", db_text(has_left(result) ? result->modem : NULL) },
		{ "reference", reference >= 0 ? db_number(reference) : db_text(NULL) },
		{ "failures",
	          db_number(greatest(
			  result->attempts - (has_left(result) || !result->error.code[0]), 0)) });

	if (strstr(batch->text, "[["))
		return sql_run(session,
		               &(struct sql_call){ .text = batch->text, .arguments = arguments });
	sql_batch_add(batch, session, arguments);
	return true;
}

static bool write_each(struct session *session, const char *text,
                       const struct row_result *const *results, size_t count, bool reports_only)
{
	struct sql_batch batch = { .text = text };

	for (size_t i = 0; text && i < count; i++)
		if ((!reports_only || (has_left(results[i]) && results[i]->status != ROW_SENT)) &&
		    !add_result(&batch, session, results[i]))
			return false;
	return sql_batch_run(&batch, session);
}

/* Writes to the rows that we have locked, and lists the keys of the rest. */
static bool write_locked(const struct outbox *outbox, const struct row_result *results,
                         size_t count, const struct held_rows *ours, struct key_list *missing)
{
	struct session *session = outbox->session;
	const struct layout *layout = session->layout;
	const struct row_result *due[OUTBOX_BATCH];
	struct key_list given_back = { .count = 0 };
	const struct row_result *halves[OUTBOX_BATCH];
	size_t due_count = 0;
	size_t half_count = 0;

	for (const struct row_result *result = results; result < results + count; result++) {
		const struct held_row *row = held_rows_find(ours, &result->claim.key);

		if (!row)
			key_list_add(missing, &result->claim.key);
		else if (applies(result, row) && result->status == ROW_QUEUED)
			key_list_add(&given_back, &result->claim.key);
		else if (applies(result, row))
			due[due_count++] = result;
		else if (half_written(layout, result, row))
			halves[half_count++] = result;
	}
	bool written = write_each(session, layout->write_result[1], halves, half_count, false) &&
	               (!layout->file_results || layout->file_results(outbox, due, due_count));
	for (size_t i = 0; written && i < COUNT_OF(layout->write_result); i++)
		written = write_each(session, layout->write_result[i], due, due_count, false) &&
		          (!layout->give_back[i] ||
		           run_on(outbox, &given_back,
		                  (struct sql_call){ .text = layout->give_back[i] }));
	return written && write_each(session, layout->write_report, due, due_count, true);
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
	bool written =
		read_states(outbox, outbox->session->layout->lock_for_result, &keys, &ours) &&
		write_locked(outbox, results, count, &ours, &missing) &&
		read_states(outbox, outbox->session->layout->read_for_result, &missing, &theirs);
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
	row_key_read(&retention->after, &cells[0]);
	aging->seen++;
}

/* Locks first, so that a row which the application has locked is left for the next lap. */
static bool retire_with(const struct outbox *outbox, const char *text, const struct key_list *keys)
{
	struct found_keys locked = { .list.count = 0 };
	struct sql_call lock = { outbox->session->layout->lock_for_result, .on_row = find_key,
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
	struct sql_call call = { outbox->session->layout->aged,
		                 SQL_ARGUMENTS({ "after_key", sql_text_or_null(after.text) },
		                               { "limit", db_number(OUTBOX_BATCH) }),
		                 .on_row = read_age, .context = &aging };

	if (!sql_run(outbox->session, &call))
		return false;
	if (aging.seen < OUTBOX_BATCH)
		retention->after.text[0] = '\0';
	return retire_with(outbox, outbox->session->layout->blank_finished, &aging.blanked.list) &&
	       retire_with(outbox, outbox->session->layout->delete_finished, &aging.deleted.list);
}
