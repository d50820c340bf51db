#pragma once

#include "config/values.h"

struct receiving_config {
	msec join_timeout;
	struct text_list opt_out_keywords;
};
