/* The spelling of a configuration file: lines, headings, quotes and comments. */
#pragma once

#include "base/memory.h"
#include "config/settings.h"

struct syntax_events {
	void *owner;
	/* `label` is NULL in a heading of one word. */
	bool (*heading)(void *owner, const char *kind, const char *label, struct fault *why);
	/* `raw` still has its quotes and comment. */
	bool (*setting)(void *owner, const char *name, const char *raw, struct fault *why);
};

/* Stops at the first failure. `*line` is the line being read, during events and afterwards. */
MUST_USE bool syntax_read(const char *text, const struct syntax_events *events, int *line,
                          struct fault *why);

/* New strings; release with free(). */

/* Without the spaces around it, of any script. */
NEVER_NULL char *syntax_trim(const char *text, size_t length);
/* The value that `raw` stands for. */
NEVER_NULL char *syntax_value(const char *raw, enum comment_rule comments);
/* The same for a list, whose items may each have quotes of their own. */
NEVER_NULL char *syntax_list(const char *raw);
