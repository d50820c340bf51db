/* The configuration, and the table of settings, as text for people. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

/* Adds every setting that has a value, defaults too, in the file's syntax. Secrets are masked. */
void config_print(const struct config *config, struct buffer *text);

/* Adds the Markdown that docs/configuration.md ends with. */
void config_print_reference(struct buffer *text);
