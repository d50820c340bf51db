#include "events/status_events.h"

#include "base/json.h"
#include "journal/notices.h"
#include "journal/origins.h"
#include "journal/times.h"
#include "store/browse/browse.h"
#include "store/row_identity.h"

#include <inttypes.h>

struct changes {
	struct journal *journal;
	const struct subscription *subscription;
	size_t count;
	struct journal_change changes[EVENT_BATCH];
	struct row_result results[EVENT_BATCH];
	struct message_origin origins[EVENT_BATCH];
	struct part_trace traces[EVENT_BATCH];
	bool heard_sent[EVENT_BATCH];

	/* What the table holds under their keys at present. */
	json_t *rows;
	struct row_claim claims[EVENT_BATCH];
};

static bool read_journal(struct changes *all)
{
	return journal_origins(all->journal, all->changes, all->origins, all->count) &&
	       (!all->subscription->detailed ||
	        (journal_trace(all->journal, all->changes, all->traces, all->count) &&
	         journal_heard_sent(all->journal, all->subscription->key, all->changes,
	                            all->heard_sent, all->count)));
}

/* Claims are read after the rows: a row that still has our claim was ours when it was read. */
static bool read_present(struct gateway *gateway, const char *database, struct changes *all,
                         struct fault *why)
{
	struct row_key keys[EVENT_BATCH];
	struct shared_session shared;

	for (size_t i = 0; i < all->count; i++)
		keys[i] = all->claims[i].key = all->results[i].claim.key;
	if (!gateway_borrow(gateway, database, &shared))
		return false;

	bool read = browse_listed(&shared.session, keys, all->count, all->rows) &&
	            rows_find_claims(&shared.session, all->claims, all->count);
	if (!read && shared.session.status != DB_LOST && shared.session.status != DB_BUSY)
		fault_format(why, "database %s: %s", database, shared.session.why.text);
	shared_session_end(&shared);
	return read;
}

/* NULL if the message's own row is gone. */
static json_t *row_of(const struct changes *all, size_t i)
{
	const struct row_claim *claim = &all->results[i].claim;

	return text_equal(all->claims[i].token, claim->token)
	               ? json_object_get(all->rows, claim->key.text)
	               : NULL;
}

static json_t *row_fields_of(const json_t *row, const struct message_origin *origin)
{
	if (row)
		return json_pack("{sO? sO? sO?}", "client_ref", json_object_get(row, "client_ref"),
		                 "recipient", json_object_get(row, "recipient"), "created_by",
		                 json_object_get(row, "created_by"));
	if (origin->row_fields)
		return json_deep_copy(origin->row_fields);
	return json_pack("{sn so}", "client_ref", "recipient", json_word(origin->recipient.text));
}

static json_t *detail_of(const struct changes *all, size_t i, const json_t *fields)
{
	const struct part_trace *trace = &all->traces[i];
	json_t *parts = json_array();

	for (int part = 0; part < trace->parts_done && part < SMS_MAX_PARTS; part++)
		json_array_append_new(
			parts, json_pack("{si si}", "reference", trace->parts[part].reference,
		                         "report_status", trace->parts[part].report_status));
	return json_pack("{sO? sO? so}", "row", row_of(all, i), "created_by",
	                 json_object_get(fields, "created_by"), "parts", parts);
}

/* The id leaves out the claim, because a row whose result is restored gets a new claim. */
static void add_event(const struct changes *all, size_t i, struct row_result result,
                      struct status_batch *batch)
{
	const char *status = row_status_name(result.status);
	int64_t entry = all->changes[i].entry;
	json_t *message = row_fields_of(row_of(all, i), &all->origins[i]);
	json_t *event =
		json_pack("{so ss ss so}", "id",
	                  json_text("%s-%" PRId64 "-%016" PRIx64 "-%s", journal_node(all->journal),
	                            entry, all->origins[i].fingerprint, status),
	                  "type", "status", "database", batch->database, "message", message);
	size_t place = json_array_size(batch->events);

	row_result_move(&result, journal_wall(all->journal, result.tried_at));
	if (row_of(all, i) && !all->origins[i].row_fields &&
	    (result.status == ROW_SENT || result.status == ROW_UNKNOWN))
		journal_keep_row_fields(all->journal, entry, message);
	if (all->subscription->detailed)
		json_object_set_new(event, "detail", detail_of(all, i, message));
	json_object_del(message, "created_by");
	json_object_update_new(message, json_pack("{so ss so si si so so so so}", "id",
	                                          browse_id(result.claim.key.text), "status",
	                                          status, "modem", json_word(result.modem), "parts",
	                                          result.parts, "attempts", result.attempts,
	                                          "sent_at", json_stamp(result.sent_at),
	                                          "delivered_at", json_stamp(result.delivered_at),
	                                          "error_code", json_word(result.error.code),
	                                          "error_text", json_word(result.error.why.text)));
	batch->steps[place].sequence = all->changes[i].sequence;
	batch->steps[place].sent_entry =
		all->subscription->detailed && result.status == ROW_SENT ? entry : 0;
	json_array_append_new(batch->events, event);
}

/* The journal has only a message's latest status, so `sent` may have to be told after the fact. */
static void add_events(const struct changes *all, size_t i, struct status_batch *batch)
{
	struct row_result result = all->results[i];
	bool reported = result.status == ROW_DELIVERED || result.status == ROW_UNDELIVERED;

	if (all->subscription->detailed && reported && !all->heard_sent[i]) {
		result.status = ROW_SENT;
		result.delivered_at = 0;
		result.error = (struct row_error){ 0 };
		add_event(all, i, result, batch);
		result = all->results[i];
	}
	if (result.status != ROW_SENDING && result.status != ROW_QUEUED &&
	    !(result.status == ROW_SENT && all->heard_sent[i]))
		add_event(all, i, result, batch);
}

bool status_events_read(struct gateway *gateway, const struct subscription *subscription,
                        int64_t cursor, int64_t written, struct status_batch *batch,
                        struct fault *why)
{
	struct changes *all = memory_new(1, sizeof *all);

	all->journal = gateway_journal(gateway);
	all->subscription = subscription;
	all->count = EVENT_BATCH;
	all->rows = json_object();

	bool read = journal_changes(all->journal, batch->database, cursor, all->changes,
	                            all->results, &all->count);
	while (read && all->count && all->changes[all->count - 1].sequence > written)
		all->count--;
	read = ((read && (!all->count || read_journal(all))) ||
	        fault_set(why, "the journal cannot be read")) &&
	       (!all->count || read_present(gateway, batch->database, all, why));
	for (size_t i = 0; i < all->count; i++) {
		if (read)
			add_events(all, i, batch);
		json_decref(all->origins[i].row_fields);
	}
	batch->last = read && all->count ? all->changes[all->count - 1].sequence : 0;
	batch->full = all->count == EVENT_BATCH;
	json_decref(all->rows);
	free(all);
	return read;
}
