/* Our configuration while it is being made from another's. */
#pragma once

#include "import/old_config.h"

struct new_section;

struct new_config {
	struct new_section **sections;
	size_t count;
	size_t capacity;
	struct buffer advice; /* comment lines */
};

void new_config_free(struct new_config *made);

/* The one section of a kind that has no NAME. */
struct new_section *new_single(struct new_config *made, const char *kind);
/* Its name is as near to `wanted` as is valid and free. */
struct new_section *new_named(struct new_config *made, const char *kind, const char *wanted);
const char *new_name(const struct new_section *section);

/* `origin` may be NULL. It counts as lost if the setting does not load. */
PRINTF_LIKE(4, 5)
void new_set(struct new_section *section, const char *name, struct old_setting *origin,
             const char *format, ...);
/* Gives it the value of `origin`, unless that is NULL. */
void new_copy(struct new_section *section, const char *name, struct old_setting *origin);
/* The same for a path, which starts from `folder`, and loses a slash at its end. */
void new_path(struct new_section *section, const char *name, struct old_setting *origin,
              const char *folder);
/* Adds an item to a list. */
void new_append(struct new_section *section, const char *name, struct old_setting *origin,
                const char *item);
/* A [hook] that runs a command line as Gammu and smstools3 do. */
struct new_section *new_hook(struct new_config *made, const char *wanted,
                             struct old_setting *command, const char *events);

/* Something that the operator has to do or know. */
PRINTF_LIKE(2, 3) void new_advise(struct new_config *made, const char *format, ...);

/* Adds the sections to `text`, without whatever would keep them from loading. */
MUST_USE bool new_config_write(struct new_config *made, struct buffer *text, struct fault *why);

/* Adds a comment line that no text can break out of. */
PRINTF_LIKE(2, 3) void comment_add(struct buffer *text, const char *format, ...);
