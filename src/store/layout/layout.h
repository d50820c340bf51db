/*
 * A layout describes the customer's tables as the statements that the store runs on them. Their
 * text is in sql/layouts, under the names in statements.c. Each comment here names a statement's
 * arguments, then its result columns.
 */
#pragma once

#include "base/buffer.h"
#include "database/database.h"
#include "sms/split.h"
#include "store/layout/view.h"
#include "store/row.h"

struct inbox_message;
struct outbox;

/* The columns of a "row", in order. */
enum row_column {
	COLUMN_KEY,
	COLUMN_TOKEN,
	COLUMN_RECIPIENT,
	COLUMN_ROUTE,
	COLUMN_PRIORITY,
	COLUMN_SCHEDULE, /* send_at as the queue's index sorts it; NULL without such an index */
	COLUMN_SEND_AT,  /* this and the next four in milliseconds since 1970 */
	COLUMN_CREATED_AT,
	COLUMN_REQUEUED_AT,
	COLUMN_EXPIRES_AT,
	COLUMN_NOW,
	COLUMN_BAD_TIME,
	COLUMN_CAMPAIGN,
	COLUMN_CREATED_BY,
	COLUMN_CONTENT /* from here on, only in a "whole row", and for `read_content` */
};

/* What a row asks to have sent. */
struct row_content {
	struct buffer bytes; /* overflowed if it is too long to be worth reading */
	bool binary;
	bool utf16; /* while it is being read */
	struct sms_ports ports;
	bool want_report;
	bool flash;
	uint8_t message_class; /* as in sms_submit */
	bool as_ucs2;
	char sender[SENDER_SIZE]; /* "" leaves it to the route */
	msec validity;            /* for the network; 0 for the time that the row has left */
	msec hours_left; /* until the hours in which it may leave are over; 0 if it has none */
	struct row_error refusal; /* if it asks for something that cannot be done */
	int pieces;               /* result rows read so far */
	int pieces_missing;
};

/* Takes a body (NULL if longer than :body_limit bytes), its length, want_report and flash. */
void layout_read_text(const struct db_value *cells, struct row_content *content);
/* Adds hex digits to the content as bytes, or refuses it. */
void layout_add_hex(const struct db_value *cell, struct row_content *content);

/* A text column of the application's, and what it can hold. */
struct text_room {
	int64_t characters; /* these two are 0 if there is no limit */
	int64_t bytes;
	uint8_t widths[4]; /* the bytes that a character takes there, by its length in UTF-8 */
	const char
		*narrow; /* :text -> the same, in its character set; NULL if that holds anything */
};

struct modem_facts {
	const char *name;
	const char *imei;
	const char *network;
	int signal_dbm;
	int64_t sent;
	int64_t received;
	const char *imsi;
	const char *network_code;
	bool sends;
	bool receives;
};

struct layout {
	const char *outbox; /* the table's name, for our own tables and for messages */

	/* :below -> the highest lower priority among queued rows */
	const char *next_priority;
	/* The same among the due rows from :first_key on, and among all due rows */
	const char *next_priority_in_tail;
	const char *next_due_priority;
	const char *last_key; /* in our own table */
	/* :after_key, :before_key, :limit -> key, priority, queued and due; highest key first */
	const char *newest;
	const char *glance; /* {list} -> the same columns */
	/* :within -> the priorities of rows that have just fallen due; in our own table */
	const char *priorities_fallen_due;
	/* :priority, :after_key, :after_time, :skipped, :limit -> queued rows that are due, in
	 * index order */
	const char *unscheduled;
	const char *scheduled_same_time; /* these two are NULL if `unscheduled` gives all rows */
	const char *scheduled_later;

	/* {list}, :node, :token, :body_limit -> whole rows; for engines with RETURNING; optional */
	const char *claim_returning;
	/* {list} -> the keys of those that are queued and due, locked */
	const char *lock_claimable;
	/* {list}, :node, :token */
	const char *claim;
	/* {list}, :node, :body_limit -> whole rows that the node is sending */
	const char *fetch;
	/* Called for each of the result rows that follow each other with one key. */
	void (*read_content)(const struct db_value *cells, struct row_content *content);
	bool always_report;

	/* :node -> key, token, status: what it is sending, or was sending when it was declared dead
	 */
	const char *held;
	/* :node -> key, recipient, priority, node: what the other nodes are sending */
	const char *held_elsewhere;
	/* :node -> the members of an outbox_upkeep */
	const char *has_upkeep;

	/* {list} -> key, token, status */
	const char *lock_for_result;
	const char *read_for_result;

	/* Only the native table has these; see kept.h. A "kept row" is what outbox_kept.c reads. */
	struct {
		const char *lock;           /* {list} -> kept rows, locked */
		const char *read;           /* {list} -> kept rows */
		const char *changed;        /* :after_key, :limit -> kept rows */
		const char *whole;          /* {list}, :body_limit -> whole rows */
		const char *without_result; /* {list} -> a count */
		const char *write[3];       /* for each kept_write */
	} kept;

	/* Only other people's tables have these. */
	/* Optional: runs before `write_result`, for the results that apply. */
	bool (*file_results)(const struct outbox *outbox, const struct row_result *const *results,
	                     size_t count);
	/* :key, and a row_result's fields. Those that are not needed are NULL. */
	const char *write_result[2];
	bool results_vary;           /* the first has [[ ]], so it cannot run as a batch */
	struct text_room error_room; /* of the column that gets :error_fitted */
	const char *write_report;    /* optional: the same, for delivered and undelivered only */
	/* {list} */
	const char *give_back[2];

	/* :after_key, :limit -> key, finished, four times (the latest counts), now, its text's
	 * length */
	const char *aged;
	/* {list} */
	const char *delete_finished;
	const char *blank_finished;

	/* A new_message's fields. `queue_returning` gives its key. */
	const char *queue;
	const char *queue_returning;
	/* {list}, :campaign, :created_by; only where the outbox has no columns for those */
	const char *add_label;
	/* {list}: the rows that new ones take the place of */
	const char *mark_replaced;
	/* Which of a new message's options the outbox has a column for. */
	struct queue_options {
		bool send_at;
		bool expires_at;
		bool route;
		bool flash;
		bool content; /* sender, coding, message_class, ports and dlr_url */
	} queue_takes;
	/* :key -> status, modem, parts, error code, error text */
	const char *state;
	/* -> how many rows are unknown */
	const char *count_unknown;
	struct outbox_view view;

	/* Those about one campaign take :name, :first_key and :last_key; see campaign_query.h. */
	struct {
		const char *
			next_name; /* :prefix, :after -> a name, and the place of one of its rows */
		const char *counts;   /* -> status, how many, their first place */
		const char *replaced; /* -> status, how many of those have been replaced */
		const char *failures; /* -> status, error code, how many, one error text */
		/* :status, :place, :limit -> key, parts, send, expiry and sent time; last row first
		 */
		const char *latest;
		const char *queued_keys; /* :limit -> keys */
		const char *recipients;  /* -> recipient, status, key */
		const char *of_held;     /* :node -> key, campaign: what that node is sending */
		/* Only other people's tables have these. */
		const char *first_key;
		const char *last_key;
		const char *live_keys; /* {list} -> those that may still be sent */
	} campaign;

	/* The rest is for other people's tables, whose claims are kept in a table beside them. */
	bool own_writes_last; /* see session_defer_own_writes */
	/* {list}, :node, :token: committed before `claim`, as the outbox may have no transactions
	 */
	const char *note_claim[2];

	/* No index finds the queued rows, so statements take :first_key and :last_key (ranges.h).
	 */
	bool unindexed;
	const char *wanted_index; /* the statement that would create it; NULL if none is needed */
	/* :first_key, :limit -> keys, in order */
	const char *keys_from;
	const char *waiting_keys; /* the same, of waiting rows alone */
	/* :first_key, :last_key -> the first or last key among rows that are queued, or ours */
	const char *first_live;
	const char *last_live;
	/* The same rows -> each priority, its number of rows, and whether one is due or ours */
	const char *live_priorities;
	/* :first_key, :last_key, :has_claims (NULL before our tables exist) -> how many rows
	 * another gateway left in flight */
	const char *count_abandoned;
	/* :max_age -> how many rows are waiting, are too old, and have keys that are too long */
	const char *count_waiting;
	/* :first_key, :last_key -> route, how many waiting rows name it */
	const char *count_routes;
	const char *how_to_resend; /* for people */

	/* The application's inbox, if it has one. Every message also goes to ours. */
	bool (*insert_received)(struct session *session, const struct inbox_message *message);
	const char *insert_inbox;
	/* :sender, :body, :sent_at, :received_at -> a count; only for a table without transactions
	 */
	const char *find_inbox;
	struct text_room sender_room;
	struct text_room body_room;
	bool senders_lack_plus;
	const char *insert_call; /* optional: :sender, :modem, :received_at */
	const char *find_call;   /* the same -> a count; only for a table without transactions */
	/* Optional. */
	bool (*note_modem)(struct session *session, const struct modem_facts *modem);

	/* Only for gammu_records.c and gammu_inbox.c. */
	struct {
		const char *file_as_sent;
		const char *file_as_written;
		const char *delete_filed;
		const char *delete_row;
		const char *delete_parts;
		const char *write_outcome;
		const char *finish_received;
		const char *phone_is_fresh;
		const char *update_phone;
		const char *insert_phone;
	} gammu;

	/* Only from layout_build_for_trial. */
	struct {
		const char *find_any;     /* -> a key */
		const char *find_waiting; /* -> a key */
		const char *set_waiting;  /* :key */
	} trial;

	/* The rights that its statements need, each with a statement that tries it and changes
	 * nothing. */
	struct table_right {
		const char *name;
		const char *table;
		const char *trial;
	} rights[12];

	char **texts; /* what it owns */
	size_t text_count;
};

/* Without its statements, for naming its rights where there is no connection. */
extern const struct layout native_layout;

/*
 * Sets `session->layout`. The first call for a database compares the description with its tables,
 * and names what is missing.
 */
MUST_USE bool session_find_layout(struct session *session);

#define TRIAL_NODE "check"
#define TRIAL_TOKEN "0123456789abcdef0123456789abcdef"

/* These two return NULL on failure, and the session's `why` says why. */
struct layout *layout_build(struct session *session, const struct database_config *config);
/*
 * Our own tables may not exist yet when `smsbridge check` tries another program's. So this layout
 * finds the same claim, by TRIAL_NODE under TRIAL_TOKEN, for every row, and every row is due.
 */
struct layout *layout_build_for_trial(struct session *session);
void layout_free(struct layout *layout);
