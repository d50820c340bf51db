/* Where the headings and settings stand in the text of a configuration file. */
#pragma once

#include "config/setting_line.h"

/* Offsets in the text. */
struct line_place {
	int number;
	size_t start;
	size_t end;  /* before its line end */
	size_t next; /* after it */
};

struct outline_entry {
	struct line_place place;
	const struct setting *setting;
	enum value_source source;
	char *value; /* as written, without quotes and comment */
};

struct outline_block {
	struct line_place place; /* of the heading */
	const struct section *section;
	char *name; /* NULL if the section takes none */
	struct outline_entry *entries;
	size_t count;
	size_t capacity;
};

struct outline {
	struct outline_block *blocks;
	size_t count;
	size_t capacity;
};

/* Values are not checked. Call outline_free, also after a failure. */
MUST_USE bool outline_read(const char *text, struct outline *outline, struct fault *why);
void outline_free(struct outline *outline);

/* Each is NULL if there is none. */
const struct outline_block *outline_find(const struct outline *outline,
                                         const struct section *section, const char *name);
/* The block that a line belongs to. */
const struct outline_block *outline_block_at(const struct outline *outline, int line);
/* The first of that setting. `block` may be NULL. */
const struct outline_entry *outline_entry_of(const struct outline_block *block,
                                             const struct setting *setting);
