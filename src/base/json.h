/* jansson, and outside text made fit for it. */
#pragma once

#include "base/base.h"

#include <jansson.h>

/* A string of up to about 1,000 bytes, escaped as in the log, so never NULL for invalid UTF-8. */
PRINTF_LIKE(1, 2) json_t *json_text(const char *format, ...);
/* A string of any length as it is, with U+FFFD for what is not UTF-8. */
json_t *json_content(const char *bytes, size_t length);
/* An RFC 3339 string; null for 0. */
json_t *json_stamp(int64_t wall);
/* Null for "" and NULL. */
json_t *json_word(const char *text);
/* The string under `key`, or NULL. */
const char *json_text_at(const json_t *object, const char *key);
