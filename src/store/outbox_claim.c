/* Claiming rows, and finding out who holds which. */
#include "store/lease.h"
#include "store/outbox_keys.h"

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
		noted = keys_run(outbox, keys,
		                 (struct sql_call){ .text = session->layout->note_claim[i],
		                                    .arguments = arguments });
	noted = noted && session_commit(session);
	session_rollback(session);
	return noted;
}

/* Rows that were just found may still lack their labels; see await_turn in queueing.c. */
static bool await_labels(struct session *session)
{
	int64_t locked = 0;

	if (!session->layout->own_writes_last)
		return true;
	if (!sql_number(session, session->dialect->schema_lock, NULL, &locked))
		return false;
	sql_unlock_schema(session);
	return session->status == DB_OK;
}

bool outbox_claim(const struct outbox *outbox, const struct row_key *keys, size_t count,
                  const char *token, struct outbox_reader reader)
{
	const struct layout *layout = outbox->session->layout;
	struct key_list wanted = key_list_of(keys, count);
	struct found_keys locked = { .list.count = 0 };

	if (outbox->session->dialect->returning && layout->claim_returning)
		return outbox_read_whole(outbox, layout->claim_returning, &wanted, token, reader);
	bool claimed = (!layout_traits(outbox->session->config)->has_claims_table ||
	                (await_labels(outbox->session) && note_claim(outbox, &wanted, token))) &&
	               session_begin(outbox->session) &&
	               keys_run(outbox, &wanted,
	                        (struct sql_call){ layout->lock_claimable, .on_row = keys_find,
	                                           .context = &locked }) &&
	               outbox_read_whole(outbox, layout->claim, &locked.list, token, reader) &&
	               outbox_read_whole(outbox, layout->fetch, &locked.list, token, reader) &&
	               session_commit(outbox->session);
	session_rollback(outbox->session);
	return claimed;
}

bool outbox_fetch(const struct outbox *outbox, const struct row_key *keys, size_t count,
                  struct outbox_reader reader)
{
	struct key_list wanted = key_list_of(keys, count);

	return outbox_read_whole(outbox, outbox->session->layout->fetch, &wanted, NULL, reader);
}

static void add_held(struct held_rows *rows, const struct held_row *row)
{
	if (rows->is_known && row->status == ROW_SENDING &&
	    rows->is_known(rows->context, &row->claim))
		return;
	rows->items = memory_grow(rows->items, rows->count, &rows->capacity, sizeof *row);
	rows->items[rows->count++] = *row;
}

static void read_held(void *rows, const struct db_value *cells)
{
	struct held_row row = { .status = row_status_named(cells[2].bytes) };

	row_claim_read(cells, &row.claim);
	add_held(rows, &row);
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

bool outbox_read_states(const struct outbox *outbox, const char *text, const struct key_list *keys,
                        struct held_rows *rows)
{
	bool read = keys_run(outbox, keys,
	                     (struct sql_call){ text, .on_row = read_held, .context = rows });

	sort_held(rows);
	return read;
}

bool outbox_states(const struct outbox *outbox, const struct row_key *keys, size_t count,
                   struct held_rows *rows)
{
	struct key_list wanted = key_list_of(keys, count);

	return outbox_read_states(outbox, outbox->session->layout->read_for_result, &wanted, rows);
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

static bool confirm_claims(const struct outbox *outbox, const struct held_rows *claims,
                           struct held_rows *held)
{
	struct held_rows rows = { 0 };
	bool confirmed = true;

	for (size_t first = 0; confirmed && first < claims->count; first += OUTBOX_BATCH) {
		struct key_list keys = { .count = 0 };

		while (keys.count < OUTBOX_BATCH && first + keys.count < claims->count)
			key_list_add(&keys, &claims->items[first + keys.count].claim.key);
		rows.count = 0;
		confirmed = outbox_read_states(outbox, outbox->session->layout->read_for_result,
		                               &keys, &rows);
		for (size_t i = first; confirmed && i < first + keys.count; i++) {
			const struct held_row *claim = &claims->items[i];
			bool holds = false;

			confirmed = confirm_claim(outbox, claim,
			                          held_rows_find(&rows, &claim->claim.key), &holds);
			if (holds)
				add_held(held, claim);
		}
	}
	free(rows.items);
	return confirmed;
}

bool outbox_held(const struct outbox *outbox, const char *node, struct held_rows *rows)
{
	bool has_claims_table = layout_traits(outbox->session->config)->has_claims_table;
	struct held_rows claims = { 0 };
	struct sql_call call = { outbox->session->layout->held,
		                 SQL_ARGUMENTS({ "node", db_text(node) }), .on_row = read_held,
		                 .context = has_claims_table ? &claims : rows };
	bool read = sql_run(outbox->session, &call) && confirm_claims(outbox, &claims, rows);

	free(claims.items);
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
