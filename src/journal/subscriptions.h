/* Who reads the event stream, according to a configuration. */
#pragma once

#include "config/config.h"

enum {
	SUBSCRIBER_SIZE = 512,
	EVENT_BATCH = 100
};

enum event_type {
	EVENT_STATUS = 1,
	EVENT_RECEIVED = 2,
	EVENT_CALL = 4,
	EVENT_TROUBLE = 8
};

struct subscription {
	const char *kind;
	const char *name;
	char key[SUBSCRIBER_SIZE]; /* "KIND NAME", under which the journal keeps its place */
	uint64_t address;     /* a hash of where events go, by which it is known under a new name */
	unsigned types;       /* besides what is posted to it alone */
	const char *database; /* NULL for all */
	const char *spool;    /* if set, it hears only what that spool passes on */
	bool detailed;        /* see events/subscriber.h */
	size_t batch;         /* the most events that it takes at once, up to EVENT_BATCH */
};

/* They point into the configuration. Release `items` with free(). */
struct subscriptions {
	struct subscription *items;
	size_t count;
	size_t capacity;
};

struct subscriptions subscriptions_of(const struct config *config);
/* NULL if there is none. */
const struct subscription *subscriptions_find(const struct subscriptions *all, const char *kind,
                                              const char *name);

/* `database` is NULL if the event is about none. */
bool subscription_wants(const struct subscription *subscription, const char *type,
                        const char *database);
/* Whether anyone does. */
bool event_is_heard(const struct config *config, const char *type, const char *database);
