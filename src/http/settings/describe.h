/* The table of settings, and what the file says of each, as JSON. No secret gets into it. */
#pragma once

#include "http/settings/file.h"

#include <jansson.h>

/* { "version", "locked", "detail", "applied", "restart" }: how the file and the service stand. */
json_t *settings_describe_state(const struct settings_file *file, const struct config *running);

json_t *settings_describe_kinds(void);
json_t *settings_describe_sections(const struct settings_file *file);
