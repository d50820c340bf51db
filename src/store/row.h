/* What the store, the journal and the scheduler all say about an outbox row. */
#pragma once

#include "base/base.h"

enum {
	ROW_KEY_SIZE = 48,
	TOKEN_SIZE = 33,
	ERROR_CODE_SIZE = 24
};

/* A row's primary key as text, because other people's tables have keys that are no numbers. */
struct row_key {
	char text[ROW_KEY_SIZE];
};

/* Sorts whole numbers by value. */
int row_key_compare(const struct row_key *a, const struct row_key *b);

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
