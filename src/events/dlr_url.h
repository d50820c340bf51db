/* Kannel's dlr-url: which ones may be called, and what their % escapes stand for. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

/* The bits of dlr-mask. */
enum dlr_type {
	DLR_DELIVERED = 1,
	DLR_UNDELIVERED = 2,
	DLR_BUFFERED = 4,
	DLR_SUBMITTED = 8,
	DLR_REJECTED = 16,
	DLR_FROM_NETWORK = DLR_DELIVERED | DLR_UNDELIVERED | DLR_BUFFERED
};

enum {
	LONGEST_DLR_URL = 2000
};

/* A text may be NULL. */
struct dlr_facts {
	enum dlr_type type;
	int mask;
	const char *answer;
	const char *recipient;
	const char *sender;
	const char *modem;
	const char *user;
	const char *id;
	const char *reference;
	msec at;
};

/* The first of dlr_urls that allows it, or NULL. */
const char *dlr_url_allowed_by(const struct sendsms_config *settings, const char *url);

void dlr_url_fill(const char *pattern, const struct dlr_facts *facts, struct buffer *url);
