/* What a line NAME = VALUE means under a section's heading. */
#pragma once

#include "config/settings.h"

enum value_source {
	SOURCE_LINE,
	SOURCE_FILE,       /* NAME_file */
	SOURCE_ENVIRONMENT /* NAME_env */
};

/* NULL if the section has no such setting. */
const struct setting *setting_named(const struct section *section, const char *name,
                                    enum value_source *source);

/* `raw` without its quotes and its comment. Release with free(). */
NEVER_NULL char *setting_unquote(const struct setting *setting, enum value_source source,
                                 const char *raw);
