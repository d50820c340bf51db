#include "sms/septets.h"

#include "sms/alphabet.h"

#include <unistr.h>

void septets_pack(const uint8_t *septets, size_t count, size_t first, uint8_t *octets)
{
	for (size_t i = 0, bit = first * 7; i < count; i++, bit += 7) {
		unsigned shifted = (septets[i] & 0x7FU) << bit % 8;

		octets[bit / 8] |= (uint8_t)shifted;
		if (bit % 8 > 1)
			octets[bit / 8 + 1] |= (uint8_t)(shifted >> 8);
	}
}

void septets_unpack(const uint8_t *octets, size_t first, size_t count, uint8_t *septets)
{
	for (size_t i = 0, bit = first * 7; i < count; i++, bit += 7) {
		unsigned both = octets[bit / 8];

		if (bit % 8 > 1)
			both |= (unsigned)octets[bit / 8 + 1] << 8;
		septets[i] = (both >> bit % 8) & 0x7F;
	}
}

size_t septets_pack_text(const char *text, size_t most, uint8_t *octets)
{
	struct alphabet alphabet = alphabet_of(0, 0);
	const uint8_t *at = (const uint8_t *)text;
	size_t count = 0;
	ucs4_t character;

	while ((at = u8_next(&character, at))) {
		uint8_t septets[2];
		unsigned size = alphabet_encode(&alphabet, character, septets);

		if (size == 0)
			size = alphabet_encode(&alphabet, '?', septets);
		if (count + size > most)
			break;
		septets_pack(septets, size, count, octets);
		count += size;
	}
	return count;
}
