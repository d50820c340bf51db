#include "smpp/pdu.h"

#include <assert.h>
#include <string.h>

struct smpp_bytes smpp_take(struct smpp_bytes *in, size_t length)
{
	struct smpp_bytes taken = { .at = in->at };

	if (length > in->length) {
		in->cut_short = true;
		in->length = 0;
	} else if (length) {
		taken.length = length;
		in->at += length;
		in->length -= length;
	}
	return taken;
}

uint32_t smpp_take_number(struct smpp_bytes *in, size_t octets)
{
	struct smpp_bytes bytes = smpp_take(in, octets);
	uint32_t number = 0;

	for (size_t i = 0; i < bytes.length; i++)
		number = number << 8 | bytes.at[i];
	return number;
}

struct smpp_bytes smpp_take_text(struct smpp_bytes *in)
{
	struct smpp_bytes text =
		smpp_take(in, in->length ? strnlen((const char *)in->at, in->length) : 0);

	smpp_take(in, 1);
	return text;
}

void smpp_copy_word(char *to, size_t size, struct smpp_bytes from)
{
	struct smpp_bytes text = smpp_take_text(&from);
	size_t length = 0;

	for (size_t i = 0; i < text.length && length + 1 < size; i++)
		if (length || text.at[i] != ' ')
			to[length++] =
				(char)(text.at[i] >= ' ' && text.at[i] <= '~' ? text.at[i] : '?');
	while (length && to[length - 1] == ' ')
		length--;
	to[length] = '\0';
}

enum smpp_framing smpp_take_pdu(struct smpp_bytes *in, struct smpp_pdu *pdu)
{
	struct smpp_bytes rest = *in;
	uint32_t length = smpp_take_number(&rest, 4);

	if (rest.cut_short)
		return SMPP_INCOMPLETE;
	if (length < SMPP_HEADER_SIZE || length > SMPP_LONGEST_PDU)
		return SMPP_GARBAGE;
	if (length > in->length)
		return SMPP_INCOMPLETE;
	pdu->command = smpp_take_number(&rest, 4);
	pdu->status = smpp_take_number(&rest, 4);
	pdu->sequence = smpp_take_number(&rest, 4);
	pdu->body = smpp_take(&rest, length - SMPP_HEADER_SIZE);
	*in = rest;
	return SMPP_WHOLE;
}

static void spell_number(uint8_t *to, uint32_t number, size_t octets)
{
	for (; octets > 0; number >>= 8)
		to[--octets] = number & 0xFF;
}

void smpp_put_number(struct buffer *out, uint32_t number, size_t octets)
{
	uint8_t bytes[sizeof number];

	spell_number(bytes, number, octets);
	buffer_add(out, bytes, octets);
}

void smpp_put_text(struct buffer *out, const char *text)
{
	buffer_add(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

size_t smpp_begin_pdu(struct buffer *out, uint32_t command, uint32_t status, uint32_t sequence)
{
	uint8_t header[SMPP_HEADER_SIZE] = { 0 };

	spell_number(header + 4, command, 4);
	spell_number(header + 8, status, 4);
	spell_number(header + 12, sequence, 4);
	buffer_add(out, header, sizeof header);
	return out->length - sizeof header;
}

void smpp_end_pdu(struct buffer *out, size_t start)
{
	assert(!out->overflowed);
	spell_number((uint8_t *)out->bytes + start, (uint32_t)(out->length - start), 4);
}
