/*
 * The tables as an operator sees them, on every layout. Rows are JSON objects, as in
 * docs/openapi.json. On failure, `session->why` says why.
 */
#pragma once

#include "database/database.h"
#include "store/browse/match.h"
#include "store/row.h"

/* NULL and 0 let everything pass. */
struct browse_filter {
	const char *status; /* or STATUS_WAITING */
	const char *number; /* in any spelling; see match.h */
	const char *text;   /* part of it, whatever the letter case */
	const char *modem;
	const char *client_ref;
	msec since;
	msec until;
	const char *campaign;
	const char *created_by;
	enum number_use number_use;
	const char *country; /* no filter: this site's calling code, if it has one */
};

/* Queued or sending. */
#define STATUS_WAITING "waiting"

/* A list can replace such a row with a new one. A filter for its status then leaves it out. */
bool status_is_failure(enum row_status status);

enum {
	PLACE_SIZE = 1024
};

/* Keys that an index gave, highest first. Start from `{ 0 }`, and free `items`. */
struct key_stock {
	struct row_key *items;
	size_t count;
	size_t capacity;
	size_t usable; /* one beyond these only shows that more follow */
	size_t used;
};

/* The rows that the index of phones may lack. Start from `{ 0 }`, and free `items`. */
struct unindexed_rows {
	struct unindexed_row *items;
	size_t count;
	size_t capacity;
	bool read;
	int64_t list_id;
	int64_t above; /* the reading ended above this id */
};

struct page {
	char after[PLACE_SIZE]; /* in: "" for the start; out: where to go on, or "" at the end */
	size_t limit;
	json_t *rows; /* an array, which is added to */
	/* Optional, for reading all pages in turn: saves sorting the same keys for each. */
	struct key_stock *stock;
	/* Optional, for the first pages of many phones in turn: saves reading those rows for each.
	 */
	struct unindexed_rows *unindexed;
	/* Optional, out: the share of the list that lies above `after`; negative if not known. */
	double *progress;
	msec *as_of; /* optional, for whoever reads the page: see `struct change` */
};

/* From the highest key down. A search reads a limited number of rows, and returns what it has
 * found. */
MUST_USE bool browse_outbox(struct session *session, const struct browse_filter *filter,
                            struct page *page);
MUST_USE bool browse_inbox(struct session *session, const struct browse_filter *filter,
                           struct page *page);
MUST_USE bool browse_blocklist(struct session *session, const struct browse_filter *filter,
                               struct page *page);

/* The `after` that takes in every outbox row there is now, and no later one. "" for text keys. */
MUST_USE bool browse_start(struct session *session, struct row_key *start);
/* The database's clock. */
MUST_USE bool browse_now(struct session *session, msec *now);

/* Sets the outbox rows that exist in the object `rows`, by key. */
MUST_USE bool browse_listed(struct session *session, const struct row_key *keys, size_t count,
                            json_t *rows);

/* A key as JSON has it: a number, where that loses nothing. */
json_t *browse_id(const char *key);
bool browse_key(const json_t *id, struct row_key *key);

enum row_change {
	CHANGE_CANCEL, /* of those that are queued or sending */
	CHANGE_RESEND, /* of those that are finished or unknown */
	CHANGE_DISMISS /* of those that are unknown */
};

struct quota;

struct change {
	enum row_change kind;
	enum row_status dismiss_as;
	/* These keep a resend from being repeated. 0 and NULL leave out no row. */
	msec as_of;             /* leaves out rows that were queued again since */
	const int64_t *version; /* leaves out rows that have another */
	msec recently;          /* leaves out rows that were resent since, and may have left */
	bool skip_may_have_left;
	struct quota *quota; /* optional, for a resend: the limits of the account */
	/* Out; they are added to. */
	int64_t count;
	int64_t may_have_left;
};

enum change_verdict {
	CHANGE_APPLIES,
	CHANGE_WRONG_STATUS,
	CHANGE_REPEATS,
	CHANGE_LEFT_OUT
};

enum change_verdict change_judge(const struct change *change, const json_t *row);
/* Counts the row if the change would apply to it. */
bool change_count(struct change *change, const json_t *row);
/* In one transaction. Rows to which it does not apply are left alone. */
MUST_USE bool change_apply(struct session *session, struct change *change,
                           const struct row_key *keys, size_t count);
/* The same, with no conditions but the status. */
MUST_USE bool browse_change(struct session *session, enum row_change kind,
                            const struct row_key *keys, size_t count, int64_t *changed);

struct queue_count {
	int64_t waiting; /* due, and queued or sending */
	int64_t scheduled;
	int64_t queued;  /* due or not */
	int64_t claimed; /* the rows with the status sending, due or not */
	int64_t sending;
	int64_t unknown;
	bool capped; /* counting stopped early */
	msec oldest_wait;
};

/* Quick enough to repeat: it stops early, and reads only the newest rows if there is no index. */
MUST_USE bool browse_queue_count(struct session *session, struct queue_count *count);
/* Counts up to a million rows of each status, wherever they are in the table. */
MUST_USE bool browse_queue_count_all(struct session *session, struct queue_count *count);
