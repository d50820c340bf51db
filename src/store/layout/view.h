/* The part of a layout that serves operators: its rows under our names, and what may be done. */
#pragma once

/*
 * Rows in one table. Both statements end in a condition, to which more are added. An outbox's
 * `select` names its columns: id, recipient, body, status, priority, route, want_report, flash,
 * client_ref, created_ms, send_ms, expires_ms, sent_ms, delivered_ms, node, modem, parts, attempts,
 * error_code, error_text, campaign, created_by, replaced and sender.
 */
struct view_source {
	const char *key;
	const char *from; /* what follows FROM, for walking the keys */
	const char *select;
};

struct outbox_view {
	struct view_source sources[2]; /* a second, where finished rows move to another table */
	bool text_keys;                /* they may be other than whole numbers */
	const char *more_text; /* optional: {list} -> key, the next piece of its body, in order */

	/* :status, :after, :limit -> keys, where an index finds them; they need no order or limit
	 */
	const char *keys_held;   /* sending or unknown */
	const char *keys_queued; /* optional */
	const char *keys_by_ref; /* {list} -> client_ref, key */

	/* [[:floor]] -> due_ms, for each row; both end in a condition */
	const char *due_queued;
	const char *due_sending;

	/* {list}. The first counts the rows; those that are not needed are NULL. */
	const char *cancel[2];
	const char *resend;
	const char *resend_anew; /* optional, for rows that have left the outbox: :key, :body */
};
