/* sms_outbox, as sql/ creates it. */
#include "store/layout.h"

#define ROW                                                                                        \
	"id, claim_token, {substr recipient, 1, 255}, {substr route, 1, 255}, priority, "          \
	"{exact send_at}, {millis send_at}, {millis created_at}, {millis requeued_at}, "           \
	"{millis expires_at}, {now_millis}, "                                                      \
	"{flag (send_at IS NOT NULL AND {millis send_at} IS NULL) OR "                             \
	"(expires_at IS NOT NULL AND {millis expires_at} IS NULL)}"
#define WHOLE_ROW                                                                                  \
	ROW ", CASE WHEN {bytes body} <= :body_limit THEN body END, {bytes body}, want_report, "   \
	    "flash"

#define QUEUE "sms_outbox {index sms_outbox_queued} {passing} WHERE status = 'queued'"
#define LEVEL "SELECT " ROW " FROM " QUEUE " AND priority = :priority"

/*
 * Rows named by key must be found by key. With stale statistics, a plain test of `status` tempts
 * the planner to walk that status's whole index instead.
 */
#define STATUS "COALESCE(status, '')"
#define LISTED "id IN ({list})"
#define FINISHED STATUS " IN ('sent', 'delivered', 'undelivered', 'failed', 'expired', 'cancelled')"

#define CLAIMABLE                                                                                  \
	"SELECT id FROM sms_outbox {locking} WHERE " LISTED " AND " STATUS " = 'queued' AND "      \
	"({time send_at} IS NULL OR {time send_at} <= {now}) {lock}"

/* requeued_at comes first, because MySQL lets later assignments see earlier ones. */
#define CLAIM                                                                                      \
	"UPDATE sms_outbox SET requeued_at = CASE WHEN claim_token IS NOT NULL AND "               \
	"(requeued_at IS NULL OR sent_at IS NOT NULL OR error_code IS NOT NULL) "                  \
	"THEN {now_stamp} ELSE requeued_at END, "                                                  \
	"status = 'sending', node = :node, claim_token = :token, modem = NULL, parts = NULL, "     \
	"attempts = 0, sent_at = NULL, delivered_at = NULL, error_code = NULL, error_text = NULL"

#define HELD "status IN ('sending', 'unknown')"
#define STATE "SELECT id, claim_token, status FROM sms_outbox "

#define INSERT                                                                                     \
	"{keyed} INSERT INTO sms_outbox (recipient, body, route, client_ref, priority, "           \
	"want_report, "                                                                            \
	"flash, send_at, expires_at) {keyed_values id} VALUES (:recipient, :body, :route, "        \
	":client_ref, :priority, "                                                                 \
	":want_report, :flash, {stamp :send_at}, {stamp :expires_at})"
#define DUE                                                                                        \
	"SELECT COALESCE({millis requeued_at}, CASE WHEN {millis send_at} > {millis created_at} "  \
	"THEN {millis send_at} ELSE {millis created_at} END) due_ms FROM "
/* The sum keeps the planner from walking the whole table in the order of its key. */
#define NEXT_KEYS " [[AND id + 0 < {number :after}]] ORDER BY id + 0 DESC {limit :limit}"
#define COUNT(condition)                                                                           \
	"SELECT count(*) FROM (SELECT 1 one FROM sms_outbox WHERE " condition                      \
	" {some 1000000}) counted"

const struct layout native_layout = {
	.outbox = "sms_outbox",

	.next_priority = "SELECT priority FROM " QUEUE
			 " [[AND priority < :below]] ORDER BY priority DESC {limit 1}",
	.unscheduled = LEVEL " AND {time send_at} IS NULL [[AND id > :after_key]] "
			     "ORDER BY {nulls send_at} id {limit :limit}",
	.scheduled_same_time =
		LEVEL " AND {time send_at} = {exactly :after_time} AND id > :after_key "
		      "ORDER BY id {limit :limit}",
	.scheduled_later =
		LEVEL " AND {time send_at} <= {now} [[AND {time send_at} > {exactly :after_time}]] "
		      "ORDER BY {time send_at}, id {limit :limit}",

	.claim_returning = CLAIM " WHERE id IN (" CLAIMABLE ") RETURNING " WHOLE_ROW,
	.lock_claimable = CLAIMABLE,
	.claim = CLAIM " WHERE " LISTED,
	.fetch = "SELECT " WHOLE_ROW " FROM sms_outbox WHERE " LISTED " AND " STATUS
		 " = 'sending' AND COALESCE(node, {name ''}) = :node",
	.read_content = layout_read_text,
	.held = STATE "WHERE " HELD
		      " AND node = :node AND (status = 'sending' OR error_code = 'node_lost')",
	.held_elsewhere = "SELECT id, {substr recipient, 1, 255}, priority, node FROM sms_outbox "
			  "WHERE " HELD " AND status = 'sending' AND node <> :node",

	.lock_for_result = STATE "{locking} WHERE " LISTED " {lock}",
	.read_for_result = STATE "WHERE " LISTED,
	.write_result = { "UPDATE sms_outbox SET status = :status, modem = COALESCE({name :modem}, "
	                  "modem), "
	                  "parts = COALESCE(:parts, parts), attempts = COALESCE(:attempts, "
	                  "attempts), "
	                  "sent_at = COALESCE(sent_at, {stamp :sent_at}), "
	                  "delivered_at = {stamp :delivered_at}, "
	                  "error_code = :error_code, error_text = :error_text WHERE id = :key" },
	/* A resend keeps its token: without one it would pass for a row that was rolled back. */
	.give_back = { "UPDATE sms_outbox SET status = 'queued', node = NULL, "
	               "claim_token = CASE WHEN requeued_at IS NOT NULL THEN claim_token END, "
	               "error_code = NULL, error_text = NULL WHERE " LISTED },

	.aged = "SELECT id, {flag " FINISHED "}, {millis created_at}, {millis send_at}, "
		"{millis requeued_at}, {millis sent_at}, {now_millis}, {bytes body} "
		"FROM sms_outbox {passing} [[WHERE id > :after_key]] ORDER BY id {limit :limit}",
	.delete_finished = "DELETE FROM sms_outbox WHERE " LISTED " AND " FINISHED,
	.blank_finished = "UPDATE sms_outbox SET body = '' WHERE " LISTED " AND " FINISHED,

	.queue = INSERT " {keyed_end id}",
	.queue_returning = INSERT " RETURNING id",
	.state = "SELECT status, modem, parts, error_code, error_text FROM sms_outbox WHERE id = "
		 ":key",
	.counts = { COUNT("status = 'queued'"), COUNT(HELD " AND status = 'sending'"),
	            COUNT(HELD " AND status = 'unknown'") },
	.view = {
		.sources = { { "o.id", "sms_outbox o WHERE 1 = 1",
		               "SELECT o.id, recipient, body, status, priority, route, want_report, flash, "
		               "client_ref, {millis created_at} created_ms, {millis send_at} send_ms, "
		               "{millis expires_at} expires_ms, {millis sent_at} sent_ms, "
		               "{millis delivered_at} delivered_ms, node, modem, parts, attempts, "
		               "error_code, error_text FROM sms_outbox o WHERE 1 = 1" } },
		.keys_held = "SELECT id FROM sms_outbox WHERE " HELD " AND status = :status" NEXT_KEYS,
		.keys_queued = "SELECT id FROM " QUEUE NEXT_KEYS,
		.keys_by_ref = "SELECT client_ref, id FROM sms_outbox WHERE {ref} IN ({list})",
		.due_queued = DUE QUEUE,
		.due_sending = DUE "sms_outbox WHERE " HELD " AND status = 'sending'",
		.cancel = { "UPDATE sms_outbox SET status = 'cancelled' WHERE " LISTED " AND " STATUS
		            " IN ('queued', 'sending')" },
		/* Whoever asks for it now wants it sent, however old it is. */
		.resend = "UPDATE sms_outbox SET status = 'queued', requeued_at = CASE WHEN "
		          "{time send_at} > {now} THEN NULL ELSE {now_stamp} END, expires_at = CASE WHEN "
		          "{time expires_at} > {now} THEN expires_at END WHERE " LISTED " AND (" FINISHED
		          " OR " STATUS " = 'unknown')",
	},
	.rights = { { "SELECT, UPDATE", "sms_outbox",
	              "UPDATE sms_outbox SET status = status WHERE 1 = 0" } },
};
