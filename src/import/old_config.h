/* Another gateway's configuration, and what has become of each setting. */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"
#include "config/values.h"

enum old_program {
	OLD_GAMMU,
	OLD_SMSTOOLS,
	OLD_KANNEL
};

enum setting_fate {
	FATE_UNKNOWN,
	FATE_CARRIED,
	FATE_NOT_NEEDED,
	FATE_LOST /* wholly or in part */
};

struct old_setting {
	char *name;
	char *value;
	char *place; /* FILE:LINE */
	enum setting_fate fate;
	char *reason;   /* for FATE_LOST */
	bool restricts; /* without it, a message passes that was refused */
};

struct old_section {
	char *name; /* "" above the first heading; Kannel's `group` */
	struct old_setting *settings;
	size_t count;
	size_t capacity;
};

struct old_config {
	enum old_program program;
	char *folder;
	struct old_section *sections;
	size_t count;
	size_t capacity;
};

/* Tells the program from the content, and follows Kannel's includes. Release it in any case. */
MUST_USE bool old_config_read(const char *path, struct old_config *old, struct fault *why);
void old_config_free(struct old_config *old);

/* Names are matched without regard to case. All that follow take a NULL section or setting. */

/* The first of that name, or NULL. */
struct old_section *old_section(const struct old_config *old, const char *name);
/* The last of that name, which now counts as carried over. NULL if it is absent or empty. */
struct old_setting *old_take(struct old_section *section, const char *name);
/* The same for its value. */
const char *old_text(struct old_section *section, const char *name);
/* These two look without taking. */
const char *old_peek(const struct old_section *section, const char *name);
bool old_has(const struct old_section *section, const char *name);
bool old_is_true(const struct old_setting *setting);
bool old_is_false(const struct old_setting *setting);

/* The reason quotes no secret. */
PRINTF_LIKE(2, 3) void old_lose(struct old_setting *setting, const char *format, ...);
/*
 * These two are for settings without a fate. `names` has spaces between them. One that ends in *
 * stands for all that begin so.
 */
void old_lose_all(struct old_section *section, const char *names, const char *reason);
void old_not_needed(struct old_section *section, const char *names);

/* The same names, whatever their fate. */
void old_mark_restrictions(struct old_section *section, const char *names);

/* The items of a list, trimmed, without empty ones. `text` may be NULL. */
struct text_list old_split(const char *text, const char *separators);
void old_list_free(struct text_list *list);
