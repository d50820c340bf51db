/* Who did what: audit.log in state_dir, whatever the log level. */
#pragma once

#include "base/fault.h"

#include <jansson.h>

/* Adds a line. A full file becomes audit.log.1, in place of the one before. Any thread. */
PRINTF_LIKE(2, 3) void audit(const char *state_dir, const char *format, ...);

/* The latest 1,000 lines that hold `wanted`, oldest first, as { "at", "text" }. NULL on failure. */
json_t *audit_recall(const char *state_dir, const char *wanted, struct fault *why);
