/* The task that looks at rows which the application has changed. */
#pragma once

#include "feeder/heartbeat.h"

struct reviewer {
	struct task_env *env;
	const struct heartbeat *heartbeat;
	struct search *search;

	struct row_key reviewed_to;
};

MUST_USE bool review_changes(struct reviewer *reviewer, struct task_error *error);
