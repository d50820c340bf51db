/* Writing to native rows: results, and what kept.h makes of the application's changes. */
#include "base/log.h"
#include "store/kept.h"
#include "store/outbox_keys.h"

enum {
	KEPT_STATUS = 2, /* after the key and the token */
	KEPT_NODE,
	KEPT_MODEM,
	KEPT_PARTS,
	KEPT_ATTEMPTS,
	KEPT_REQUEUED_AT,
	KEPT_SENT_AT,
	KEPT_DELIVERED_AT,
	KEPT_ERROR_CODE,
	KEPT_ERROR_TEXT,
	KEPT_NOW,
	KEPT_FROM_VERSION_1,
	KEPT_VERSION,
	KEPT_SEEN,
	KEPT_CLAIM_NODE,
	KEPT_TOKEN,
	KEPT_RESULT
};

struct entry {
	struct kept_row row;
	bool is_due; /* for writing */
	struct kept_verdict verdict;
	uint64_t fingerprint;
	char *formatted;
};

struct entries {
	struct entry *items; /* sorted by key */
	size_t count;
	size_t capacity;
};

static const struct row_key *key_of(const struct entry *entry)
{
	return &entry->row.kept.result.claim.key;
}

static const char *text_of(const struct db_value *cell)
{
	return cell->type == DB_TEXT && cell->length ? cell->bytes : NULL;
}

static void read_entry(void *context, const struct db_value *cells)
{
	struct entries *entries = context;
	struct kept_columns columns = {
		.shown = { .parts = (int)db_to_number(&cells[KEPT_PARTS]),
		           .attempts = (int)db_to_number(&cells[KEPT_ATTEMPTS]),
		           .sent_at = db_to_number(&cells[KEPT_SENT_AT]),
		           .delivered_at = db_to_number(&cells[KEPT_DELIVERED_AT]) },
		.status = cells[KEPT_STATUS].bytes,
		.node = text_of(&cells[KEPT_NODE]),
		.requeued_at = db_to_number(&cells[KEPT_REQUEUED_AT]),
		.now = db_to_number(&cells[KEPT_NOW]),
		.from_version_1 = db_to_number(&cells[KEPT_FROM_VERSION_1]),
		.has_version = db_to_number(&cells[KEPT_VERSION]),
		.seen = text_of(&cells[KEPT_SEEN]),
		.kept_node = text_of(&cells[KEPT_CLAIM_NODE]),
		.kept_token = text_of(&cells[KEPT_TOKEN]),
		.kept_result = text_of(&cells[KEPT_RESULT]),
	};
	struct row_result *shown = &columns.shown;

	row_claim_read(cells, &shown->claim);
	db_to_text(&cells[KEPT_MODEM], shown->modem, sizeof shown->modem);
	db_to_text(&cells[KEPT_ERROR_CODE], shown->error.code, sizeof shown->error.code);
	db_to_text(&cells[KEPT_ERROR_TEXT], shown->error.why.text, sizeof shown->error.why.text);
	entries->items = memory_grow(entries->items, entries->count, &entries->capacity,
	                             sizeof *entries->items);
	entries->items[entries->count] = (struct entry){ .is_due = false };
	kept_read(&columns, &entries->items[entries->count++].row);
}

static int by_key(const void *a, const void *b)
{
	return row_key_compare(a, b); /* an entry begins with its key */
}

static bool read_entries(const struct outbox *outbox, const char *text, const struct key_list *keys,
                         struct entries *entries)
{
	bool read = keys_run(outbox, keys,
	                     (struct sql_call){ text, .on_row = read_entry, .context = entries });

	if (entries->count)
		qsort(entries->items, entries->count, sizeof *entries->items, by_key);
	return read;
}

static struct entry *find(const struct entries *entries, const struct row_key *key)
{
	return entries->count ? bsearch(key, entries->items, entries->count, sizeof *entries->items,
	                                by_key)
	                      : NULL;
}

static void add_write(struct sql_batch *batch, const struct session *session, struct entry *entry)
{
	const struct kept *kept = &entry->row.kept;
	const struct row_result *result = &kept->result;
	const char *status = row_status_name(result->status);

	entry->formatted = kept_format(kept);
	sql_batch_add(
		batch, session,
		SQL_ARGUMENTS(
			{ "key", db_text(result->claim.key.text) }, { "status", db_text(status) },
			/* A row that is simply queued looks as if it had never been touched. */
			{ "seen", db_text(entry->formatted ? status : NULL) },
			{ "node", sql_text_or_null(kept->node) },
			{ "token", sql_text_or_null(result->claim.token) },
			{ "result", db_text(entry->formatted) },
			{ "modem", sql_text_or_null(result->modem) },
			{ "parts", sql_number_or_null(result->parts) },
			{ "attempts", db_number(result->attempts) },
			{ "requeued_at", sql_number_or_null(kept->requeued_at) },
			{ "sent_at", sql_number_or_null(result->sent_at) },
			{ "delivered_at", sql_number_or_null(result->delivered_at) },
			{ "error_code", sql_text_or_null(result->error.code) },
			{ "error_text", sql_text_or_null(result->error.why.text) }));
}

static void log_verdict(const char *database, const struct entry *entry)
{
	const struct row_result *result = &entry->row.kept.result;
	const char *status = row_status_name(result->status);

	if (entry->verdict.empty_status)
		log_warning("message %s of %s: failed (%s): %s", key_of(entry)->text, database,
		            result->error.code, result->error.why.text);
	else if (entry->verdict.undone && entry->row.request == REQUEST_RESEND)
		log_warning(
			"message %s of %s: 'resend' was undone, as it repeats an earlier request; "
			"the row is %s",
			key_of(entry)->text, database, status);
	else if (entry->verdict.undone && result->status == ROW_SENDING)
		log_info("message %s of %s: 'queued' was undone, as the row is being sent",
		         key_of(entry)->text, database);
	else if (entry->verdict.undone)
		log_warning(
			"message %s of %s: 'queued' was undone, as the row is %s already; to send "
			"it again, set its status to 'resend'",
			key_of(entry)->text, database, status);
}

/* It waits for the commit, because after a rollback the same rows are settled again. */
struct report {
	struct commit_watcher watcher;
	struct entries entries;
	const char *database;
	struct outbox_findings *findings;
};

static void make_report(struct commit_watcher *watcher, bool committed)
{
	struct report *report = (struct report *)watcher;

	for (size_t i = 0; committed && i < report->entries.count; i++) {
		const struct entry *entry = &report->entries.items[i];

		if (entry->is_due)
			log_verdict(report->database, entry);
		if (entry->is_due && report->findings)
			report->findings->empty_statuses += entry->verdict.empty_status;
	}
	free(report->entries.items);
	free(report);
}

/* Releases the entries. */
static bool write_entries(const struct outbox *outbox, struct entries *entries, bool go_on)
{
	for (enum kept_write write = 0; go_on && write <= WRITE_ALL; write++) {
		struct sql_batch batch = { .text = outbox->session->layout->kept.write[write] };

		for (size_t i = 0; i < entries->count; i++)
			if (entries->items[i].is_due && entries->items[i].verdict.write == write)
				add_write(&batch, outbox->session, &entries->items[i]);
		go_on = sql_batch_run(&batch, outbox->session);
	}
	for (size_t i = 0; i < entries->count; i++)
		free(entries->items[i].formatted);
	if (!go_on) {
		free(entries->items);
		return false;
	}
	struct report *report = memory_new(1, sizeof *report);

	*report = (struct report){
		{ .ended = make_report }, *entries, outbox->session->config->name, outbox->findings
	};
	session_watch_commit(outbox->session, &report->watcher);
	return true;
}

static void note_fingerprint(void *entries, const struct outbox_row *row)
{
	struct entry *entry = find(entries, &row->claim.key);

	if (entry)
		entry->fingerprint = outbox_fingerprint(row);
}

/* Keys get reused, so a row that has missed a claim is known by its content. */
static bool read_fingerprints(const struct outbox *outbox, const struct row_result *results,
                              size_t count, struct entries *entries)
{
	struct key_list keys = { .count = 0 };

	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = find(entries, &results[i].claim.key);

		if (entry && kept_has_missed(&entry->row, &results[i]))
			key_list_add(&keys, &results[i].claim.key);
	}
	return outbox_read_whole(outbox, outbox->session->layout->kept.whole, &keys, NULL,
	                         (struct outbox_reader){ note_fingerprint, entries });
}

static void enter(const struct outbox *outbox, struct entry *entry, const struct row_result *result)
{
	bool missed =
		kept_has_missed(&entry->row, result) && entry->fingerprint == result->fingerprint;

	if (!missed && !kept_takes(&entry->row, result)) {
		/* A row of version 1 gets its kept_ columns. */
		entry->is_due |= !entry->row.has_version && entry->row.request == REQUEST_NONE &&
		                 entry->row.kept.result.may_have_left;
		return;
	}
	entry->verdict = kept_enter(&entry->row, result, outbox->node);
	entry->verdict.undone &= !missed; /* nobody asked */
	entry->is_due = true;
	/* For a later result of the same row in this batch. */
	if (entry->verdict.write == WRITE_ALL) {
		entry->row.status = entry->row.kept.result.status;
		entry->row.request =
			entry->row.status == ROW_QUEUED ? REQUEST_QUEUED : REQUEST_NONE;
	}
	if (outbox->findings)
		outbox->findings->went_back |= missed;
}

bool outbox_write_kept(const struct outbox *outbox, const struct row_result *results, size_t count,
                       bool *locked)
{
	const struct layout *layout = outbox->session->layout;
	struct key_list keys = { .count = 0 };
	struct key_list missing = { .count = 0 };
	struct entries ours = { 0 };
	struct entries theirs = { 0 };

	for (size_t i = 0; i < count; i++)
		key_list_add(&keys, &results[i].claim.key);
	bool written = read_entries(outbox, layout->kept.lock, &keys, &ours) &&
	               read_fingerprints(outbox, results, count, &ours);

	for (size_t i = 0; written && i < count; i++) {
		struct entry *entry = find(&ours, &results[i].claim.key);

		if (entry)
			enter(outbox, entry, &results[i]);
		else
			key_list_add(&missing, &results[i].claim.key);
	}
	for (size_t i = 0; outbox->findings && i < ours.count; i++)
		if (ours.items[i].row.kept.result.may_have_left &&
		    (ours.items[i].row.has_version || ours.items[i].is_due))
			outbox->findings->last_row = *key_of(&ours.items[i]);
	written = write_entries(outbox, &ours, written) &&
	          read_entries(outbox, layout->kept.read, &missing, &theirs);
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = find(&theirs, &results[i].claim.key);

		locked[i] = entry && (kept_takes(&entry->row, &results[i]) ||
		                      kept_has_missed(&entry->row, &results[i]));
	}
	free(theirs.items);
	return written;
}

static bool is_busy(const struct review *review, const struct entry *entry)
{
	const struct kept *kept = &entry->row.kept;

	if (!review->is_busy)
		return entry->row.request != REQUEST_RESEND || kept->result.status == ROW_SENDING;
	return kept->result.status == ROW_SENDING &&
	       review->is_busy(review->context, kept->node, &kept->result.claim);
}

bool outbox_find_changed(const struct outbox *outbox, struct review *review)
{
	struct entries entries = { 0 };
	bool read =
		sql_run(outbox->session,
	                &(struct sql_call){
				outbox->session->layout->kept.changed,
				SQL_ARGUMENTS({ "after_key", sql_text_or_null(review->after.text) },
	                                      { "limit", db_number(OUTBOX_BATCH) }),
				.on_row = read_entry, .context = &entries });

	review->count = 0;
	for (size_t i = 0; read && i < entries.count; i++)
		if (!is_busy(review, &entries.items[i]))
			review->keys[review->count++] = *key_of(&entries.items[i]);
	review->after = read && entries.count == OUTBOX_BATCH
	                        ? *key_of(&entries.items[OUTBOX_BATCH - 1])
	                        : (struct row_key){ "" };
	free(entries.items);
	return read;
}

static void review_entry(const struct outbox *outbox, const struct review *review,
                         struct entry *entry)
{
	const struct kept *kept = &entry->row.kept;
	struct row_result release = { kept->result.claim, .status = ROW_QUEUED };
	bool unused = kept->result.status == ROW_SENDING && entry->row.status != ROW_SENDING &&
	              review->is_unused(review->context, &release.claim);

	entry->verdict =
		unused ? kept_enter(&entry->row, &release, outbox->node) : kept_review(&entry->row);
	entry->is_due = true;
}

bool outbox_review(const struct outbox *outbox, const struct review *review, size_t first,
                   size_t count)
{
	struct session *session = outbox->session;
	struct key_list keys = key_list_of(review->keys + first, count);
	struct entries entries = { 0 };
	bool done = session_begin(session) &&
	            read_entries(outbox, session->layout->kept.lock, &keys, &entries);

	for (size_t i = 0; done && i < entries.count; i++)
		if (!is_busy(review, &entries.items[i]))
			review_entry(outbox, review, &entries.items[i]);
	done = write_entries(outbox, &entries, done) && session_commit(session);
	session_rollback(session);
	return done;
}

/* The row gets a token of its own, so a copy from before counts as old, and cannot queue it again.
 */
static void end_entry(struct entry *entry, const struct row_result *result)
{
	struct row_result *kept = &entry->row.kept.result;
	struct row_key key = kept->claim.key;

	if (entry->row.status != ROW_QUEUED || kept->status != ROW_QUEUED)
		return;
	*kept = *result;
	kept->claim.key = key;
	entry->verdict = (struct kept_verdict){ .write = WRITE_ALL };
	entry->is_due = true;
}

bool outbox_end_queued(const struct outbox *outbox, const struct row_key *keys, size_t count,
                       const struct row_result *result, int64_t *ended)
{
	struct session *session = outbox->session;
	struct key_list list = key_list_of(keys, count);
	struct entries entries = { 0 };
	bool done = session_begin(session) &&
	            read_entries(outbox, session->layout->kept.lock, &list, &entries);

	*ended = 0;
	for (size_t i = 0; done && i < entries.count; i++) {
		end_entry(&entries.items[i], result);
		*ended += entries.items[i].is_due;
	}
	done = write_entries(outbox, &entries, done) && session_commit(session);
	session_rollback(session);
	return done;
}

bool outbox_lacks_results(const struct outbox *outbox, const int64_t *keys, size_t count,
                          bool *lacks)
{
	struct key_list list = { .count = count };
	int64_t found = 0;

	for (size_t i = 0; i < count; i++)
		list.values[i] = db_number(keys[i]);
	bool read = keys_run(outbox, &list,
	                     (struct sql_call){ outbox->session->layout->kept.without_result,
	                                        .on_row = db_read_number, .context = &found });

	*lacks = found;
	return read;
}
