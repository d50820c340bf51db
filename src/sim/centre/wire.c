#include "sim/centre/wire.h"

#include <string.h>

const uint8_t *wire_octets(struct wire_reader *in, size_t count)
{
	if (in->ran_short || count > in->left) {
		in->ran_short = true;
		return NULL;
	}
	in->at += count;
	in->left -= count;
	return in->at - count;
}

uint32_t wire_number(struct wire_reader *in, size_t octets)
{
	const uint8_t *bytes = wire_octets(in, octets);
	uint32_t number = 0;

	for (size_t i = 0; bytes && i < octets; i++)
		number = number << 8 | bytes[i];
	return number;
}

const char *wire_text(struct wire_reader *in, size_t size)
{
	size_t length = strnlen((const char *)in->at, in->left);
	const uint8_t *text = wire_octets(in, length < size ? length + 1 : SIZE_MAX);

	return text ? (const char *)text : "";
}

void wire_add_number(struct buffer *out, uint32_t number, size_t octets)
{
	const uint8_t bytes[] = { number >> 24, number >> 16 & 0xFF, number >> 8 & 0xFF,
		                  number & 0xFF };

	buffer_add(out, bytes + sizeof bytes - octets, octets);
}

void wire_add_text(struct buffer *out, const char *text)
{
	buffer_add(out, text, strlen(text) + 1);
}

void wire_add_field(struct buffer *out, enum wire_tag tag, const void *value, size_t length)
{
	wire_add_number(out, tag, 2);
	wire_add_number(out, (uint32_t)length, 2);
	buffer_add(out, value, length);
}

void wire_add_number_field(struct buffer *out, enum wire_tag tag, uint32_t number, size_t octets)
{
	wire_add_number(out, tag, 2);
	wire_add_number(out, (uint32_t)octets, 2);
	wire_add_number(out, number, octets);
}
