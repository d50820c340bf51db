/* Turns problems that last into events. For one thread. */
#pragma once

#include "gateway/gateway.h"

/* Start from `{ gateway }`. The objects are keyed by a trouble's subject. */
struct troubles {
	struct gateway *gateway;
	json_t *first_seen;
	json_t *announced; /* kept in the journal, so that a recovery is sent after a restart too */
};

void troubles_look(struct troubles *troubles, const struct config *config);
void troubles_free(struct troubles *troubles);
