/* Which [rule] sections a received message meets. */
#pragma once

#include "store/inbox.h"

#include <jansson.h>

struct rule_walk {
	const struct config *config;
	const char *database;
	const struct inbox_message *message;
	size_t next;
};

/*
 * The next rule that applies, or NULL. Sets "rule", and perhaps "keyword", "rest" and "match", in
 * `found`, which may be NULL.
 */
const struct rule_config *rules_next(struct rule_walk *walk, json_t *found);
bool rules_drop(const struct config *config, const char *database,
                const struct inbox_message *message);

/* Since the start of the process. Any thread. */
void rules_count_match(const struct rule_config *rule);
/* [{ "name", "matched" }] */
json_t *rules_describe(const struct config *config);
