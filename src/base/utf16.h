/* Between UTF-8 and the octets of UTF-16. */
#pragma once

#include "base/buffer.h"

/* Adds `text` with the high octets first. If it is not UTF-8, adds nothing and is false. */
bool utf16_add(struct buffer *octets, const char *text, size_t length);

/* NULL if it is not UTF-16. The result has `*length` bytes and no NUL; release it with free(). */
char *utf16_to_utf8(const void *octets, size_t *length, bool high_first);
