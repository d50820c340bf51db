/* What the two threads of one spool share. */
#pragma once

#include "gateway/gateway.h"
#include "spool/taken.h"

/* With the spool's name, it is a row's created_by. */
#define SPOOL_CREATOR "spool:"

struct spool {
	struct gateway *gateway;
	const struct config *config;
	const struct spool_config *settings;
	const struct spool_format *format;
	const struct database_config *database;
	char created_by[CREATED_BY_SIZE];
	struct taken *taken;
};

/* NULL on failure. */
struct directory *spool_open_failed(const struct spool *spool, struct fault *why);
/* Writes NAME.reason, for a file in the failed folder that cannot hold its reason. */
MUST_USE bool spool_write_reason(const struct directory *failed, const char *name,
                                 const char *reason, struct fault *why);
/*
 * Tells the spool's own subscriber of an outcome that no event would. `message` is as in a status
 * event, and is taken. Deferred, like journal_post.
 */
void spool_post_outcome(const struct spool *spool, const char *id, json_t *message);
void spool_post_failure(const struct spool *spool, const char *id, const char *reason);
