/* A configuration while it is being read: what it holds so far, and the line of each thing. */
#pragma once

#include "config/settings.h"

/* One [section] of the file. */
struct block {
	const struct section *section;
	size_t index;
	int line;
	int setting_lines[SECTION_MAX_SETTINGS]; /* 0 for one that was left out */
};

struct draft {
	struct config *config;
	char *folder;
	struct block *blocks;
	size_t block_count;
	size_t block_capacity;
	int line; /* being read, or at fault */
};

/* NULL if the file has no such section. `values` is its struct in the configuration. */
const struct block *draft_block(const struct draft *draft, const void *values);

/* Checks settings against each other, and fills in those that follow from others. */
MUST_USE bool draft_relate(struct draft *draft, struct fault *why);

/* What to say of a heading or a setting that is not in the table. Both are false. */
bool hint_section(const char *kind, struct fault *why);
/* `section` is NULL above the first heading. */
bool hint_setting(const struct section *section, const char *name, struct fault *why);
