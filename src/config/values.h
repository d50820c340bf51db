/* What the structs of all sections are made of. */
#pragma once

#include "base/clock.h"
#include "config/window.h"

enum {
	NAME_SIZE = 64, /* of a modem, group, database or node, with its NUL */
	CONFIG_MAX_MODEMS = 256
};

/* Texts that are not set are NULL. Limits that are not set are 0. */

struct text_list {
	char **items;
	size_t count;
};

/* Ignores ASCII letter case. */
bool text_list_has(const struct text_list *list, const char *text);
