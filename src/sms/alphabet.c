#include "sms/alphabet.h"

#include <unistr.h>

static bool table_find(const uint16_t *table, ucs4_t character, uint8_t *septet)
{
	for (unsigned i = 0; i < SEPTET_VALUES; i++) {
		if (table[i] == character) {
			*septet = (uint8_t)i;
			return true;
		}
	}
	return false;
}

unsigned alphabet_search(const struct alphabet *alphabet, ucs4_t character,
                         uint8_t septets[static 2])
{
	if (character == 0)
		return 0;
	if (table_find(alphabet->plain, character, &septets[0]))
		return 1;
	septets[0] = SEPTET_ESCAPE;
	return table_find(alphabet->escaped, character, &septets[1]) ? 2 : 0;
}

void character_add(struct buffer *text, ucs4_t character)
{
	uint8_t bytes[4];
	int length = character ? u8_uctomb(bytes, character, sizeof(bytes)) : -1;

	if (length < 0)
		length = u8_uctomb(bytes, REPLACEMENT_CHARACTER, sizeof(bytes));
	buffer_add(text, bytes, (size_t)length);
}

/* TS 23.038 6.2.1.1: an unknown escape shows as the plain character, a second escape as a space. */
static ucs4_t escaped_character(const struct alphabet *alphabet, uint8_t septet)
{
	if (septet == SEPTET_ESCAPE)
		return ' ';
	return alphabet->escaped[septet] ? alphabet->escaped[septet] : alphabet->plain[septet];
}

void alphabet_decode(const struct alphabet *alphabet, const uint8_t *septets, size_t count,
                     bool *escaped, struct buffer *text)
{
	for (size_t i = 0; i < count; i++) {
		uint8_t septet = septets[i] % SEPTET_VALUES;

		if (*escaped)
			character_add(text, escaped_character(alphabet, septet));
		else if (septet != SEPTET_ESCAPE)
			character_add(text, alphabet->plain[septet]);
		*escaped = !*escaped && septet == SEPTET_ESCAPE;
	}
}

void alphabet_decode_default(const uint8_t *septets, size_t count, struct buffer *text)
{
	struct alphabet alphabet = alphabet_of(0, 0);
	bool escaped = false;

	alphabet_decode(&alphabet, septets, count, &escaped, text);
	if (escaped)
		character_add(text, REPLACEMENT_CHARACTER);
}

void utf16_decode(const uint8_t *octets, size_t length, struct buffer *text)
{
	size_t at = 0;

	while (length - at >= 2) {
		uint16_t units[2] = { 0 };
		ucs4_t character;

		for (size_t i = 0; i < 2 && at + 2 * i + 1 < length; i++)
			units[i] = (uint16_t)(octets[at + 2 * i] << 8 | octets[at + 2 * i + 1]);
		at += u16_mbtoucr(&character, units, 2) == 2 ? 4 : 2;
		character_add(text, character);
	}
	if (at < length)
		character_add(text, REPLACEMENT_CHARACTER);
}
