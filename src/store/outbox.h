/* Reading, claiming and updating outbox rows. On failure, the session's `why` says why. */
#pragma once

#include "database/sql.h"
#include "store/campaigns.h"
#include "store/ranges.h"
#include "store/server_clock.h"

enum {
	OUTBOX_BATCH = SQL_MAX_LIST
};

/* What writing to native rows has come across. */
struct outbox_findings {
	bool went_back; /* a row had lost all trace of a claim under which it left */
	int64_t empty_statuses;
	struct row_key last_row; /* the last that was seen with a result */
};

/* One node's access to one outbox, for as long as the session, which has found its layout, is
 * borrowed. */
struct outbox {
	struct session *session;
	const char *node;
	size_t body_limit;                /* longer bodies are not read */
	const struct key_ranges *ranges;  /* where to search; NULL for everywhere */
	struct server_clock *clock;       /* optional: makes ages hold across steps of that clock */
	struct outbox_findings *findings; /* optional */
	const struct campaign_states *campaigns; /* optional: without it, all are running */
};

/* Rows of one priority come as two streams, each in the order of its index. */
enum outbox_stream {
	STREAM_UNSCHEDULED,
	STREAM_SCHEDULED,
	STREAM_COUNT
};

/* A place in a stream. All zero is before the first row. */
struct outbox_position {
	struct row_key key;
	msec send_at;
	char schedule[40]; /* send_at exactly, in the engine's own spelling */
};

int outbox_position_compare(const struct outbox_position *a, const struct outbox_position *b);

/* Its pointers last only as long as the call that is given it. Times are by the server's clock. */
struct outbox_row {
	struct row_claim claim;
	struct outbox_position position;
	struct db_value recipient;
	const char *database; /* its section's name */
	const char *route;    /* NULL for any */
	const char *campaign; /* these two are NULL for none */
	const char *created_by;
	enum campaign_state campaign_state;
	msec resumed_at; /* when its campaign was; 0 if not lately */
	int priority;
	msec created_at;
	msec due_at;
	msec expires_at; /* NEVER if not set */
	msec now;
	bool bad_time;
	bool timeless; /* its table does not say when it was made, so it counts as new */
	bool foreign;  /* it is in someone else's table */
	const struct row_content *content; /* not read by outbox_scan */
};

/* Of a whole row's creation time, recipient and body. The journal stores it. */
uint64_t outbox_fingerprint(const struct outbox_row *row);

struct outbox_reader {
	void (*on_row)(void *context, const struct outbox_row *row);
	void *context;
};

/* Steps `*priority` down to the next one that queued rows have; start from NEVER, end at -NEVER. */
MUST_USE bool outbox_next_priority(const struct outbox *outbox, int64_t *priority);
/* Up to `limit` queued rows that are due. Locks nothing. */
MUST_USE bool outbox_scan(const struct outbox *outbox, int priority, enum outbox_stream stream,
                          const struct outbox_position *after, size_t limit,
                          struct outbox_reader reader);

struct newest_row {
	struct row_key key;
	int priority;
	bool due; /* and queued */
};

/* Up to `limit` rows of any status, from the highest key down. Neither end of `between` counts. */
MUST_USE bool outbox_newest(const struct outbox *outbox, const struct key_range *between,
                            size_t limit,
                            void (*on_row)(void *context, const struct newest_row *row),
                            void *context);

/* Those of queued rows whose `send_at` came within that time. None in someone else's table. */
MUST_USE bool outbox_priorities_fallen_due(const struct outbox *outbox, msec within,
                                           void (*on_priority)(void *context,
                                                               const struct db_value *cell),
                                           void *context);

/* The rest takes at most OUTBOX_BATCH rows a call. */

/* As outbox_newest, for those of these rows that exist. */
MUST_USE bool outbox_glance(const struct outbox *outbox, const struct row_key *keys, size_t count,
                            void (*on_row)(void *context, const struct newest_row *row),
                            void *context);

/* Reads the rows that it got. They count only if this returns true. */
MUST_USE bool outbox_claim(const struct outbox *outbox, const struct row_key *keys, size_t count,
                           const char *token, struct outbox_reader reader);
/* Reads those rows that this node is sending. */
MUST_USE bool outbox_fetch(const struct outbox *outbox, const struct row_key *keys, size_t count,
                           struct outbox_reader reader);

struct held_row {
	struct row_claim claim;
	enum row_status status;
};

struct held_rows {
	struct held_row *items; /* release with free(), also after a failure */
	size_t count;
	size_t capacity;
	/* Optional: outbox_held leaves out the rows being sent for which this is true. */
	bool (*is_known)(void *context, const struct row_claim *claim);
	void *context;
};

/* They must be sorted. */
const struct held_row *held_rows_find(const struct held_rows *rows, const struct row_key *key);

/* Those of the rows that exist, whoever holds them. Sorted by key. */
MUST_USE bool outbox_states(const struct outbox *outbox, const struct row_key *keys, size_t count,
                            struct held_rows *rows);
/* What `node` is sending, and as ROW_UNKNOWN what it lost by being called dead. Sorted by key. */
MUST_USE bool outbox_held(const struct outbox *outbox, const char *node, struct held_rows *rows);

/* What there is to look after, as one query can tell. */
struct outbox_upkeep {
	bool rows;      /* this node holds some, or some were changed, or a blocked number is new */
	bool campaigns; /* one was ever paused or cancelled */
};

MUST_USE bool outbox_find_upkeep(const struct outbox *outbox, struct outbox_upkeep *upkeep);

struct foreign_reader {
	void (*on_row)(void *context, const char *node, const struct outbox_row *row);
	void *context;
};

/* What other nodes are sending: only key, recipient and priority. */
MUST_USE bool outbox_held_elsewhere(const struct outbox *outbox, struct foreign_reader reader);

/*
 * Inside a transaction. Writes each result whose row still has its token, and a status that it may
 * follow; so it is safe to repeat. A row that someone has locked is left, and marked in `locked`.
 */
MUST_USE bool outbox_write(const struct outbox *outbox, const struct row_result *results,
                           size_t count, bool *locked);

/* A batch of native rows that the application has changed; see kept.h. */
struct review {
	/*
	 * Both are asked of rows that are being sent. Without them, only requests to resend are
	 * settled. This one: is its node still working on it?
	 */
	bool (*is_busy)(void *context, const char *node, const struct row_claim *claim);
	/* Is it certain that nothing has left under this claim? */
	bool (*is_unused)(void *context, const struct row_claim *claim);
	void *context;
	struct row_key after; /* in and out: where the next batch begins; "" after the last */
	struct row_key keys[OUTBOX_BATCH];
	size_t count;
};

/* Fills in `keys`. Locks nothing. */
MUST_USE bool outbox_find_changed(const struct outbox *outbox, struct review *review);
/* Settles `count` of those rows, but for any that are locked. */
MUST_USE bool outbox_review(const struct outbox *outbox, const struct review *review, size_t first,
                            size_t count);
/* Gives `result` to those of these native rows that are queued, and not locked. */
MUST_USE bool outbox_end_queued(const struct outbox *outbox, const struct row_key *keys,
                                size_t count, const struct row_result *result, int64_t *ended);
/* Whether any of these native rows is there, and has no result. */
MUST_USE bool outbox_lacks_results(const struct outbox *outbox, const int64_t *keys, size_t count,
                                   bool *lacks);

struct retention {
	msec delete_after; /* 0 for never */
	msec blank_after;
	struct row_key after; /* how far the walk through the table has come */
};

/* Deletes or blanks the old finished rows among the next few. `after` is "" after the last. */
MUST_USE bool outbox_retire(const struct outbox *outbox, struct retention *retention);
