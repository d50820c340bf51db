/* The GSM 7-bit alphabet and its national variants (TS 23.038 6.2.1 and annex A). */
#pragma once

#include "base/buffer.h"
#include "sms/split.h"

#include <unitypes.h>

enum {
	SEPTET_CR = 0x0D,
	SEPTET_ESCAPE = 0x1B,
	SEPTET_VALUES = 128,
	REPLACEMENT_CHARACTER = 0xFFFD
};

/* Two tables of SEPTET_VALUES characters each, with 0 where there is none. */
struct alphabet {
	const uint16_t *plain;
	const uint16_t *escaped;
};

/* The default table stands in for language 0, and for one that the standard lacks. */
struct alphabet alphabet_of(sms_language locking_shift, sms_language single_shift);

unsigned alphabet_search(const struct alphabet *alphabet, ucs4_t character,
                         uint8_t septets[static 2]);

/* Returns how many septets spell `character`: 1, 2, or 0 if the alphabet lacks it. */
static inline unsigned alphabet_encode(const struct alphabet *alphabet, ucs4_t character,
                                       uint8_t septets[static 2])
{
	/* Most of ASCII keeps its own code. */
	if (character == 0 || character >= SEPTET_VALUES || alphabet->plain[character] != character)
		return alphabet_search(alphabet, character, septets);
	septets[0] = (uint8_t)character;
	return 1;
}

/* Adds UTF-8 to `text`. `escaped` carries an unfinished escape from one call to the next. */
void alphabet_decode(const struct alphabet *alphabet, const uint8_t *septets, size_t count,
                     bool *escaped, struct buffer *text);

/* The same for a whole string in the default alphabet. */
void alphabet_decode_default(const uint8_t *septets, size_t count, struct buffer *text);

/* Adds UTF-16BE to `text` as UTF-8. NUL, a lone surrogate and half a unit become U+FFFD. */
void utf16_decode(const uint8_t *octets, size_t length, struct buffer *text);

/* Adds one character as UTF-8, or U+FFFD if it is NUL or no character. */
void character_add(struct buffer *text, ucs4_t character);
