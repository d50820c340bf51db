/* Asking a service: the one that runs on a state_dir, or any whose address and token are known. */
#pragma once

#include "http/control.h"

#include <jansson.h>

struct service_call {
	const char *method;
	const char *modem;  /* optional: the action is this modem's */
	const char *action; /* the end of the path, such as "status" */
	const json_t *body; /* optional */
	msec timeout;
	const char *item; /* optional: follows the action in the path */
	long *status;     /* optional: gets the answer's HTTP status, or 0 if none came */
};

struct api_place {
	const char *url; /* without /api/v1 */
	const char *token;
	const char *ca_file;  /* optional */
	const char *database; /* optional */
};

/* The answer, or NULL. */
json_t *api_ask(const struct api_place *place, const struct service_call *call, struct fault *why);

/* With SERVICE_OK the caller releases `*answer`. Otherwise that is NULL, and `why` is set. */
MUST_USE enum service_result service_ask(const char *state_dir, const struct service_call *call,
                                         json_t **answer, struct fault *why);

/* What gateway_status gives there. */
MUST_USE enum service_result service_status(const char *state_dir, json_t **status,
                                            struct fault *why);
