/* ISO 8859-15, which smstools calls "ISO". Without iconv, which Windows lacks. */
#pragma once

#include "base/buffer.h"

/* Adds UTF-8 to `text`. */
void latin9_decode(const char *bytes, size_t length, struct buffer *text);
/* False if a character of the UTF-8 `text` is not in it; `bytes` is then of no use. */
MUST_USE bool latin9_encode(const char *text, struct buffer *bytes);
