/* The task that only someone else's tables need. */
#pragma once

#include "feeder/task.h"

struct foreign_tasks {
	struct task_env *env;
	struct scheduler *scheduler;
};

/* Lists the working modems in the old gateway's tables. */
MUST_USE bool foreign_announce(struct foreign_tasks *foreign, struct task_error *error);
