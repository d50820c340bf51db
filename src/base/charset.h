/* Text in other character sets, through iconv. */
#pragma once

#include "base/base.h"

/*
 * NULL if the set is not known, or the bytes are not in it. The result has `*length` bytes; release
 * it with free().
 */
char *charset_to_utf8(const char *charset, const char *bytes, size_t *length);
