#pragma once

#include "config/values.h"

struct group_config {
	char *name;
	struct text_list modems;
	struct text_list prefixes; /* digits, after a '+' if international */
	char *backup;
	char *phone_id;
	struct window window;
};
