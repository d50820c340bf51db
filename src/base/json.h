/* jansson, and outside text made fit for it. */
#pragma once

#include "base/base.h"

#include <jansson.h>

/* A string of up to about 1,000 bytes, escaped as in the log, so never NULL for invalid UTF-8. */
PRINTF_LIKE(1, 2) json_t *json_text(const char *format, ...);
