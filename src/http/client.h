/* Asking the service that runs on a state_dir. */
#pragma once

#include "http/control.h"

#include <jansson.h>

struct service_call {
	const char *method;
	const char *modem;  /* optional: the action is this modem's */
	const char *action; /* the end of the path, such as "status" */
	const json_t *body; /* optional */
	msec timeout;
};

/* With SERVICE_OK the caller releases `*answer`. Otherwise that is NULL, and `why` is set. */
MUST_USE enum service_result service_ask(const char *state_dir, const struct service_call *call,
                                         json_t **answer, struct fault *why);

/* What gateway_status gives there. */
MUST_USE enum service_result service_status(const char *state_dir, json_t **status,
                                            struct fault *why);
