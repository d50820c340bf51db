/* Numbers, names, and beginnings of either that end in *; from a setting, or from a file. */
#pragma once

#include "base/base.h"

struct sender_entry;

struct sender_list {
	char *given; /* the setting's text or path; NULL if it is not set */
	struct sender_entry *entries;
	size_t count;
	size_t capacity;
};

extern const struct value_type type_senders, type_senders_file;

/* `country` is this site's calling code, or NULL. */
bool sender_list_has(const struct sender_list *list, const char *sender, const char *country);
