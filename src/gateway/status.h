/* How the node is, for people and for monitoring. Any thread. */
#pragma once

#include "gateway/gateway.h"
#include "scheduler/finish_time.h"

#include <jansson.h>

/* A Status of docs/openapi.json, with the problems of every source in base/problem.h. */
json_t *gateway_status(struct gateway *gateway);
/* The same as an account that is limited to `database` may see it; "" is for all. */
json_t *gateway_status_of(struct gateway *gateway, const char *database);
/* The status's "healthy". */
bool gateway_is_healthy(struct gateway *gateway);

/* As outlook_allowance. */
bool gateway_allowance(struct gateway *gateway, const struct config *config, const char *database,
                       struct finish_facts *facts);
