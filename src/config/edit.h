/*
 * Changes to the text of a configuration file. They touch no byte that they need not touch, and
 * delete no comment. Whatever a name or a value holds, it reads back as itself, or is refused.
 * They do not check that the result is a valid configuration. After a failure, drop the text.
 */
#pragma once

#include "config/settings.h"

/* `name` is NULL for a section that takes none. */

/* Adds the heading at the end, unless the section is there. */
MUST_USE bool edit_add_section(struct buffer *text, const struct section *section, const char *name,
                               struct fault *why);
MUST_USE bool edit_remove_section(struct buffer *text, const struct section *section,
                                  const char *name, struct fault *why);

/* Gives the setting a line for each value, in place of those it has, also as NAME_file or _env. */
MUST_USE bool edit_set(struct buffer *text, const struct section *section, const char *name,
                       const struct setting *setting, const char *const *values, size_t count,
                       struct fault *why);
