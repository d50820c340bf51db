/* What the store, the journal and the scheduler all say about an outbox row. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "config/config.h"
#include "sms/split.h"

enum {
	ROW_KEY_SIZE = 80,
	TOKEN_SIZE = 33,
	ERROR_CODE_SIZE = 24,
	LONGEST_CAMPAIGN = 100, /* in characters */
	CAMPAIGN_SIZE = 4 * LONGEST_CAMPAIGN + 1,
	CREATED_BY_SIZE = 80,
	LONGEST_SENDER = 20,
	SENDER_SIZE = LONGEST_SENDER + 1
};

/* How a row's body is sent. */
enum body_coding {
	CODING_CHEAPEST,
	CODING_UCS2,  /* also if the default alphabet would do */
	CODING_BINARY /* the body is hex digits */
};

/* As in the column `coding`. The cheapest has no name, and is NULL or "". */
const char *body_coding_name(enum body_coding coding);
MUST_USE bool body_coding_named(const char *name, enum body_coding *coding);

/* Whether a network could carry this sender id. */
MUST_USE bool sender_check(const char *sender, struct fault *why);

/* A row's primary key as text, because other people's tables have keys that are no numbers. */
struct row_key {
	char text[ROW_KEY_SIZE];
};

struct db_value;

/* An `on_row` that keeps the first cell in a row_key. */
void row_key_read(void *key, const struct db_value *cells);

/* Sorts whole numbers by value. */
int row_key_compare(const struct row_key *a, const struct row_key *b);
int row_key_compare_texts(const char *a, const char *b);

/* The journal stores these numbers. */
enum row_status {
	ROW_QUEUED = 0,
	ROW_SENDING = 1,
	ROW_SENT = 2,
	ROW_DELIVERED = 3,
	ROW_UNDELIVERED = 4,
	ROW_FAILED = 5,
	ROW_EXPIRED = 6,
	ROW_CANCELLED = 7,
	ROW_UNKNOWN = 8,
	ROW_FOREIGN = 9 /* a value of the application's own */
};

const char *row_status_name(enum row_status status);
enum row_status row_status_named(const char *name);

/* Whether we may write `next` over `present`. A final status, or the application's, stays. */
bool row_status_may_follow(enum row_status next, enum row_status present);

/* Keys get reused, so a row is always named together with the claim that it is under. */
struct row_claim {
	struct row_key key;
	char token[TOKEN_SIZE];
};

struct row_error {
	char code[ERROR_CODE_SIZE]; /* a stable word for programs; "" for none */
	struct fault why;
};

/* False, like fault_set. */
#define row_error_set(error, word, ...)                                                            \
	(TEXT_COPY((error)->code, word), fault_set(&(error)->why, __VA_ARGS__))

/* The parts that have left, for the tables that have columns for them. */
struct part_trace {
	uint8_t reference; /* that ties them together */
	sms_language language;
	bool want_report;
	int parts_done;
	struct {
		int16_t reference;     /* -1 if not known */
		int16_t report_status; /* -1 if there is none */
	} parts[SMS_MAX_PARTS];
};

/* What became of a row. Zeroes leave their columns as they are, but the error is always written. */
struct row_result {
	struct row_claim claim;
	enum row_status status; /* ROW_QUEUED gives the row back */
	char modem[NAME_SIZE];
	int parts;
	int attempts;
	msec sent_at;
	msec delivered_at;
	struct row_error error;
	const struct part_trace *trace; /* may be NULL */
	bool may_have_left;             /* any part of it */
	msec tried_at;                  /* when its last part was tried */
	uint64_t fingerprint;           /* see outbox_fingerprint */
};
