#include "base/utf16.h"

#include "base/memory.h"

#include <unistr.h>

bool utf16_add(struct buffer *octets, const char *text, size_t length)
{
	size_t count = 0;
	uint16_t *units = u8_to_u16((const uint8_t *)text, length, NULL, &count);

	if (!units)
		return false;
	for (size_t i = 0; i < count; i++)
		buffer_add(octets, (uint8_t[]){ units[i] >> 8, units[i] & 0xFF }, 2);
	free(units);
	return true;
}

char *utf16_to_utf8(const void *octets, size_t *length, bool high_first)
{
	const uint8_t *pair = octets;
	size_t count = *length / 2;
	uint16_t *units = memory_new(count, sizeof *units);

	for (size_t i = 0; i < count; i++, pair += 2)
		units[i] = (uint16_t)(pair[!high_first] << 8 | pair[high_first]);

	uint8_t *text = *length % 2 ? NULL : u16_to_u8(units, count, NULL, length);
	free(units);
	return (char *)text;
}
