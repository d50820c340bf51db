#include "sms/incoming.h"

#include "base/text.h"

#include <string.h>

/* A record is an octet for each of these, then the sender, the header and the payload. */
enum {
	AT_CODING,
	AT_PROTOCOL,
	AT_CLASS,
	AT_REFERENCE_HIGH,
	AT_REFERENCE_LOW,
	AT_TOTAL,
	AT_NUMBER,
	AT_FROM_LENGTH,
	AT_HEADER_LENGTH,
	FIXED_SIZE
};

void sms_incoming_write(const struct sms_incoming *message, struct buffer *record)
{
	const struct sms_body *body = &message->body;
	const uint8_t fixed[FIXED_SIZE] = {
		[AT_CODING] = (uint8_t)body->coding,
		[AT_PROTOCOL] = message->protocol,
		[AT_CLASS] = message->message_class,
		[AT_REFERENCE_HIGH] = message->piece.reference >> 8,
		[AT_REFERENCE_LOW] = message->piece.reference & 0xFF,
		[AT_TOTAL] = message->piece.total,
		[AT_NUMBER] = message->piece.number,
		[AT_FROM_LENGTH] = (uint8_t)strlen(message->from),
		[AT_HEADER_LENGTH] = (uint8_t)body->header_length,
	};

	buffer_add(record, fixed, sizeof fixed);
	buffer_add_text(record, message->from);
	if (body->header_length)
		buffer_add(record, body->header, fixed[AT_HEADER_LENGTH]);
	if (body->payload_length)
		buffer_add(record, body->payload, body->payload_length);
}

bool sms_incoming_read(const struct buffer *record, struct sms_incoming *message)
{
	const uint8_t *fixed = (const uint8_t *)record->bytes;

	if (record->length < FIXED_SIZE || fixed[AT_CODING] > SMS_LATIN1 ||
	    fixed[AT_FROM_LENGTH] >= sizeof message->from)
		return false;

	size_t header_at = FIXED_SIZE + (size_t)fixed[AT_FROM_LENGTH];
	size_t payload_at = header_at + fixed[AT_HEADER_LENGTH];
	if (payload_at > record->length)
		return false;
	*message = (struct sms_incoming){
		.protocol = fixed[AT_PROTOCOL],
		.message_class = fixed[AT_CLASS],
		.piece = { (uint16_t)(fixed[AT_REFERENCE_HIGH] << 8 | fixed[AT_REFERENCE_LOW]),
		           fixed[AT_TOTAL], fixed[AT_NUMBER] },
		.body = { (enum sms_coding)fixed[AT_CODING], fixed + header_at,
		          fixed[AT_HEADER_LENGTH], fixed + payload_at, record->length - payload_at }
	};
	memcpy(message->from, fixed + FIXED_SIZE, fixed[AT_FROM_LENGTH]);
	return true;
}
