/* The task that moves received messages from the journal to the inbox. */
#pragma once

#include "base/json.h"
#include "feeder/heartbeat.h"

struct receiver {
	struct task_env *env;
	struct heartbeat *heartbeat;
	bool keeps_ids;
};

MUST_USE bool receive_step(struct receiver *receiver, struct task_error *error);
/* Adds a problem if received messages wait because that database's inbox refuses them. */
void receive_describe(struct journal *journal, const char *database, json_t *problems);
/* And if some wait for a database that `config` no longer has. */
void receive_describe_orphans(struct journal *journal, const struct config *config,
                              json_t *problems);
