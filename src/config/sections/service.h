#pragma once

#include "config/values.h"

struct service_config {
	char *state_dir;
	int log_level; /* enum log_level */
	msec stop_timeout;
	msec node_timeout;
	msec trouble_after;
	bool allow_editing;
};
