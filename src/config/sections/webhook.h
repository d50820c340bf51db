#pragma once

#include "config/values.h"

struct webhook_config {
	char *name;
	char *url;
	char *secret;
	struct text_list events;
	char *database; /* NULL for all */
	char *ca_file;
	msec timeout;
};
