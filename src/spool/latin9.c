#include "spool/latin9.h"

#include "sms/alphabet.h"

#include <unistr.h>

/* Where it differs from the first 256 characters of Unicode. */
static const struct {
	uint8_t byte;
	uint16_t character;
} differences[] = { { 0xA4, 0x20AC }, { 0xA6, 0x0160 }, { 0xA8, 0x0161 }, { 0xB4, 0x017D },
	            { 0xB8, 0x017E }, { 0xBC, 0x0152 }, { 0xBD, 0x0153 }, { 0xBE, 0x0178 } };

static ucs4_t character_of(uint8_t byte)
{
	for (size_t i = 0; i < COUNT_OF(differences); i++)
		if (differences[i].byte == byte)
			return differences[i].character;
	return byte;
}

void latin9_decode(const char *bytes, size_t length, struct buffer *text)
{
	for (size_t i = 0; i < length; i++)
		character_add(text, character_of((uint8_t)bytes[i]));
}

bool latin9_encode(const char *text, struct buffer *bytes)
{
	ucs4_t character = 0;

	for (const uint8_t *at = (const uint8_t *)text; (at = u8_next(&character, at));) {
		uint8_t byte = (uint8_t)character;

		for (size_t i = 0; i < COUNT_OF(differences); i++)
			if (differences[i].character == character)
				byte = differences[i].byte;
		if (character_of(byte) != character)
			return false;
		buffer_add(bytes, &byte, 1);
	}
	return true;
}
