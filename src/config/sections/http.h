#pragma once

#include "config/values.h"

struct http_config {
	char *listen; /* HOST:PORT; NULL for off */
	char *certificate;
	char *key;
	bool allow_plain;
	struct text_list host_names;
	msec session_timeout;
	msec request_timeout;
};
