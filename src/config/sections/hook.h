#pragma once

#include "config/values.h"

enum hook_troubles {
	TROUBLES_ALL,
	TROUBLES_MODEM_DOWN
};

struct hook_config {
	char *name;
	char *command; /* a whole path, or a bare name to look for in PATH */
	struct text_list argument;
	struct text_list events;
	struct text_list statuses;
	bool reports;
	int troubles;   /* enum hook_troubles */
	char *database; /* NULL for all */
	char *spool;
	msec timeout;
	int attempts;
};
