/*
 * A layout describes the customer's tables as the statements that the store runs on them (see
 * sql.h for the notation). Each comment names a statement's arguments, then its result columns.
 */
#pragma once

/* The columns of a "row", in order. */
enum row_column {
	COLUMN_KEY,
	COLUMN_TOKEN,
	COLUMN_RECIPIENT,
	COLUMN_ROUTE,
	COLUMN_PRIORITY,
	COLUMN_SCHEDULE, /* send_at as the queue's index sorts it */
	COLUMN_SEND_AT,  /* this and the next four in milliseconds since 1970 */
	COLUMN_CREATED_AT,
	COLUMN_REQUEUED_AT,
	COLUMN_EXPIRES_AT,
	COLUMN_NOW,
	COLUMN_BAD_TIME,
	COLUMN_BODY, /* from here on, only in a "whole row"; NULL if longer than :body_limit bytes
	              */
	COLUMN_WANT_REPORT,
	COLUMN_FLASH
};

struct layout {
	/* :below -> the highest lower priority among queued rows */
	const char *next_priority;
	/* :priority, :after_key, :after_time, :limit -> queued rows that are due, in index order */
	const char *unscheduled;
	const char *scheduled_same_time;
	const char *scheduled_later;

	/* {list}, :node, :token, :body_limit -> whole rows; for engines with RETURNING */
	const char *claim_returning;
	/* {list} -> the keys of those that are queued and due, locked */
	const char *lock_claimable;
	/* {list}, :node, :token */
	const char *claim;
	/* {list}, :node, :body_limit -> whole rows that the node is sending */
	const char *fetch;
	/* :node -> key, token, status: what it is sending, or was until it was called dead */
	const char *held;
	/* :node -> key, recipient, priority, node: what the other nodes are sending */
	const char *held_elsewhere;

	/* {list} -> key, token, status */
	const char *lock_for_result;
	const char *read_for_result;
	/* :key, and a row_result's fields */
	const char *write_result;
	/* {list} */
	const char *give_back;

	/* :after_key, :limit -> key, finished, four times (the latest counts), now, has text */
	const char *aged;
	/* {list} */
	const char *delete_finished;
	const char *blank_finished;

	/* an inbox_message's fields */
	const char *insert_received;
};

extern const struct layout native_layout;
