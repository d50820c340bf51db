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
	int line;                     /* being read, or at fault */
	const struct setting *blamed; /* by draft_blame */
};

/* Where a text that is no configuration goes wrong. */
struct mistake {
	int line;
	bool between_settings;        /* each line is right by itself */
	const struct setting *blamed; /* optional; if it was left out, `line` is its heading */
};

/* Like config_parse, but `why` does not name the place. */
struct config *config_try(const char *text, const char *path, struct mistake *mistake,
                          struct fault *why);

/* NULL if the file has no such section. `values` is its struct in the configuration. */
const struct block *draft_block(const struct draft *draft, const void *values);

/* Points at a setting, or at its heading if it was left out. Says whether it was given. */
bool draft_blame(struct draft *draft, const void *values, const char *name);
/* Blames the setting, and gives fault_set the remaining arguments. */
#define draft_refuse(draft, values, name, ...)                                                     \
	(draft_blame(draft, values, name), fault_set(__VA_ARGS__))

/* Checks settings against each other, and fills in those that follow from others. */
MUST_USE bool draft_relate(struct draft *draft, struct fault *why);

/* What to say of a heading or a setting that is not in the table. Both are false. */
bool hint_section(const char *kind, struct fault *why);
/* `section` is NULL above the first heading. */
bool hint_setting(const struct section *section, const char *name, struct fault *why);
