/* The hosts of a pool: which there are, and how they are doing. */
#pragma once

#include "pool/pool.h"

enum {
	POOL_MAX_HOSTS = 64
};

struct host_entry {
	const char *name; /* shown in logs; matched without regard to case */
	const char
		*address; /* read only by the factory; may hold credentials, and is never shown */
};

/*
 * Replaces the list, at any time; entries are copied. A host that is no longer listed, or whose
 * address changed, closes each connection as it comes back. A list that is empty, is too long or
 * repeats a name is refused, and the old one stays.
 */
MUST_USE bool pool_set_hosts(struct pool *pool, const struct host_entry *entries, size_t count,
                             struct fault *why);

enum host_state {
	HOST_UNTRIED,
	HOST_UP,
	HOST_READ_ONLY,
	HOST_AWAY,    /* blacklisted until a check succeeds */
	HOST_DRAINING /* no longer listed */
};

/* "untried", "up", "read_only", "away" or "draining". */
const char *host_state_name(enum host_state state);

struct host_report {
	char name[HOST_NAME_SIZE];
	enum host_state state;
	bool selected; /* borrows go to it */
	int busy;
	int idle;
	int64_t failures;
	struct fault last_failure; /* "" if there was none */
	msec failed_at;
};

/* In the list's order. Release with free(). */
struct host_report *pool_report_hosts(struct pool *pool, size_t *count);
