/* The spellings that modems use for USSD strings. */
#pragma once

#include "base/buffer.h"

/* Adds `code` as packed GSM 7-bit in hex, for the modems that want it so. */
void ussd_pack(const char *code, struct buffer *hex);

/*
 * Adds a +CUSD string to `text` as UTF-8. `scheme` is its coding scheme, or -1 if none came;
 * `packed` says that this modem writes 7-bit replies as packed hex.
 */
void ussd_decode(const char *raw, size_t length, int scheme, bool packed, struct buffer *text);
