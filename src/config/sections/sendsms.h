#pragma once

#include "base/fault.h"
#include "config/values.h"

struct draft;

struct sendsms_config {
	char *listen; /* HOST:PORT; NULL for off */
	bool allow_plain;
	struct text_list dlr_urls; /* each has a path, if only "/" */
};

MUST_USE bool relate_sendsms(struct draft *draft, struct fault *why);
