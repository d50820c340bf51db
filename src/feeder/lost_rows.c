#include "feeder/lost_rows.h"

#include "base/json.h"
#include "journal/notices.h"
#include "store/browse/browse.h"

/* Its id is the same on each node, as several may give the row up at once. */
static json_t *event_of(const char *database, const struct row_claim *claim, json_t *row)
{
	static const char *const fields[] = { "id",           "client_ref", "recipient", "status",
		                              "modem",        "parts",      "attempts",  "sent_at",
		                              "delivered_at", "error_code", "error_text" };
	json_t *message = json_object();

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		json_object_set(message, fields[i], json_object_get(row, fields[i]));
	return json_pack("{so ss ss so}", "id",
	                 json_text("%s-%s-unknown", claim->token, claim->key.text), "type",
	                 "status", "database", database, "message", message);
}

bool lost_rows_announce(struct session *session, struct journal *journal,
                        const struct config *config, const struct held_rows *held)
{
	const char *database = session->config->name;
	bool read = true;

	for (size_t next = 0;
	     read && next < held->count && event_is_heard(config, "status", database);) {
		const struct row_claim *claims[OUTBOX_BATCH];
		struct row_key keys[OUTBOX_BATCH];
		json_t *rows = json_object();
		size_t count = 0;

		for (; next < held->count && count < OUTBOX_BATCH; next++) {
			claims[count] = &held->items[next].claim;
			keys[count] = claims[count]->key;
			count += held->items[next].status == ROW_SENDING;
		}
		read = browse_listed(session, keys, count, rows);
		for (size_t i = 0; read && i < count; i++) {
			json_t *row = json_object_get(rows, keys[i].text);

			if (text_equal(json_text_at(row, "status"), "unknown") &&
			    text_equal(json_text_at(row, "error_code"), "node_lost"))
				journal_post(journal, config, event_of(database, claims[i], row));
		}
		json_decref(rows);
	}
	return read;
}
