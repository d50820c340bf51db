#include "spool/queue_files.h"

#include "gateway/queueing.h"
#include "journal/journal.h"
#include "spool/number_lists.h"
#include "store/browse/browse.h"

#include <string.h>

static const msec REVIEW_INTERVAL = 3 * SECOND;

enum {
	/* The event of a message that this node sent has more to tell, so it gets this long. */
	LOOKS_TO_AWAIT_EVENT = 16
};

struct batch {
	const struct spool *spool;
	struct number_lists lists;
	size_t count;
	struct spool_message files[SPOOL_BATCH];
	struct new_message messages[SPOOL_BATCH];
	struct row_key keys[SPOOL_BATCH];
	json_t *bad;   /* ids */
	json_t *again; /* ids */
};

static struct new_message message_of(const struct spool *spool, const char *id,
                                     const struct spool_message *file)
{
	/* Other tables cannot ask for UCS-2. The text is the same without. */
	bool drops_coding = file->coding == CODING_UCS2 && spool->database->layout != LAYOUT_NATIVE;

	return (struct new_message){ .recipient = file->recipient,
		                     .body = buffer_text(&file->body),
		                     .route = *file->route ? file->route : NULL,
		                     .client_ref = id,
		                     .priority = file->priority,
		                     .want_report = file->want_report,
		                     .flash = file->flash,
		                     .expires_at = file->validity && spool->database->layout ==
		                                                             LAYOUT_NATIVE
		                                           ? clock_wall() + file->validity
		                                           : 0,
		                     .created_by = spool->created_by,
		                     .coding = drops_coding ? CODING_CHEAPEST : file->coding,
		                     .message_class = file->message_class,
		                     .ports = file->ports };
}

static void refuse(struct batch *batch, const char *id, const struct fault *reason)
{
	spool_post_failure(batch->spool, id, reason->text);
	json_array_append_new(batch->bad, json_string_nocheck(id));
}

static void add_file(struct batch *batch, const char *id, const char *name,
                     const struct buffer *content)
{
	const struct spool *spool = batch->spool;
	struct spool_message *file = &batch->files[batch->count];
	struct message_check check;

	*file = (struct spool_message){ .want_report = spool->settings->request_reports };

	bool read = content->length ? spool->format->read(spool->settings, name, content, file,
	                                                  &check.error.why)
	                            : fault_set(&check.error.why, "the file is empty");
	read = read && number_lists_admit(&batch->lists, spool->config->sending.country_code, file,
	                                  &check.error.why);
	if (!*file->route)
		TEXT_COPY(file->route, spool->settings->route);
	batch->messages[batch->count] = message_of(spool, id, file);
	if (read &&
	    queue_check(spool->config, spool->database, &batch->messages[batch->count], &check)) {
		batch->count++;
		return;
	}
	buffer_free(&file->body);
	refuse(batch, id, &check.error.why);
}

static void read_file(struct batch *batch, const char *id, struct fault *why)
{
	char *name = taken_name(batch->spool->taken, id);
	struct buffer content = { 0 };

	if (name && batch->count < SPOOL_BATCH &&
	    taken_read(batch->spool->taken, id, &content, why))
		add_file(batch, id, name, &content);
	else if (name)
		json_array_append_new(batch->again, json_string_nocheck(id));
	buffer_free(&content);
	free(name);
}

static void settle(struct batch *batch, size_t first, size_t count, enum queue_outcome outcome,
                   const struct fault *reason)
{
	for (size_t i = first; i < first + count; i++) {
		const char *id = batch->messages[i].client_ref;

		if (outcome == QUEUE_DONE)
			taken_mark_queued(batch->spool->taken, id);
		else if (outcome == QUEUE_INVALID)
			refuse(batch, id, reason);
		else
			json_array_append_new(batch->again, json_string_nocheck(id));
	}
}

/* After a refusal it goes on one by one, so that one file does not hold up the others. */
static void queue_batch(struct batch *batch, struct fault *why)
{
	bool singly = false;

	for (size_t first = 0; first < batch->count;) {
		size_t count = singly ? 1 : batch->count;
		struct queueing queueing = { &batch->messages[first], count, .keys = batch->keys };
		struct queue_failure failure = { 0 };
		enum queue_outcome outcome = gateway_queue(
			batch->spool->gateway, batch->spool->database->name, &queueing, &failure);

		if (outcome == QUEUE_BUSY || outcome == QUEUE_DATABASE_DOWN) {
			count = batch->count - first;
		} else if (outcome != QUEUE_DONE && count > 1) {
			singly = true;
			continue;
		}
		if (outcome != QUEUE_DONE && outcome != QUEUE_INVALID)
			*why = failure.error.why;
		settle(batch, first, count, outcome, &failure.error.why);
		first += count;
	}
}

bool spool_queue_files(const struct spool *spool, json_t *ids, struct fault *why)
{
	struct number_lists lists;

	if (!number_lists_read(spool->settings, &lists, why) || !taken_sync(spool->taken, why)) {
		number_lists_free(&lists);
		return false;
	}

	struct batch *batch = memory_new(1, sizeof *batch);
	json_t *id = NULL;
	size_t i = 0;

	batch->spool = spool;
	batch->lists = lists;
	batch->bad = json_array();
	batch->again = json_array();
	json_array_foreach (ids, i, id)
		read_file(batch, json_string_value(id), why);
	queue_batch(batch, why);
	if (json_array_size(batch->bad) && !journal_flush(gateway_journal(spool->gateway))) {
		fault_format(why, "the journal cannot be written");
		json_array_extend(batch->again, batch->bad);
		json_array_clear(batch->bad);
	}
	json_array_foreach (batch->bad, i, id)
		taken_mark_queued(spool->taken, json_string_value(id));
	json_array_clear(ids);
	json_array_extend(ids, batch->again);
	for (i = 0; i < batch->count; i++)
		buffer_free(&batch->files[i].body);
	json_decref(batch->bad);
	json_decref(batch->again);
	number_lists_free(&batch->lists);
	free(batch);
	return !json_array_size(ids);
}

/* `keys` is by id, and `rows` by key. */
static bool read_rows(const struct spool *spool, const struct taken_id *ids, size_t count,
                      json_t *keys, json_t *rows)
{
	const char *refs[SPOOL_BATCH];
	struct row_key listed[SPOOL_BATCH];
	struct shared_session shared;
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		refs[i] = ids[i].text;
	if (!gateway_borrow(spool->gateway, spool->database->name, &shared))
		return false;

	bool read = messages_find_refs(&shared.session, refs, count, keys);
	for (size_t i = 0; i < count; i++)
		if (json_text_at(keys, refs[i]))
			text_copy(listed[found++].text, ROW_KEY_SIZE, json_text_at(keys, refs[i]));
	read = read && (!found || browse_listed(&shared.session, listed, found, rows));
	shared_session_end(&shared);
	return read;
}

static bool review_row(const struct spool *spool, const char *id, json_t *row)
{
	enum row_status status = row ? row_status_named(event_text(row, "status")) : ROW_FAILED;
	const char *node = json_text_at(row, "node");
	bool has_event = status >= ROW_SENT && status <= ROW_UNDELIVERED &&
	                 (!node || text_equal(node, journal_node(gateway_journal(spool->gateway))));

	if (status == ROW_QUEUED || status == ROW_SENDING || status == ROW_FOREIGN)
		return false;

	/*
	 * Only at powers of two. While a folder cannot be written, steady repeats would push
	 * received messages out of the journal's notices.
	 */
	int looks = taken_count_finished(spool->taken, id);
	if ((looks & (looks - 1)) || (has_event && looks < LOOKS_TO_AWAIT_EVENT))
		return false;
	if (row)
		spool_post_outcome(spool, id, json_incref(row));
	else
		spool_post_failure(spool, id,
		                   "its row was deleted; it is not known whether it was sent");
	return true;
}

void spool_review_rows(const struct spool *spool)
{
	struct taken_id ids[SPOOL_BATCH];
	size_t count = taken_due(spool->taken, REVIEW_INTERVAL, ids, SPOOL_BATCH);
	json_t *keys = json_object();
	json_t *rows = json_object();
	bool posted = false;

	if (count && read_rows(spool, ids, count, keys, rows))
		for (size_t i = 0; i < count; i++)
			posted |= review_row(spool, ids[i].text,
			                     json_object_get(rows, event_text(keys, ids[i].text)));
	if (posted)
		journal_flush(gateway_journal(spool->gateway));
	json_decref(keys);
	json_decref(rows);
}
