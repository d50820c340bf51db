/* SMPP 3.4 as the centre reads and writes it. It shares nothing with the client that it tests. */
#pragma once

#include "base/buffer.h"

enum {
	WIRE_HEADER = 16,
	WIRE_LONGEST = 70000
};

#define WIRE_RESPONSE 0x80000000U

enum wire_command {
	WIRE_BIND_RECEIVER = 0x01,
	WIRE_BIND_TRANSMITTER = 0x02,
	WIRE_SUBMIT_SM = 0x04,
	WIRE_DELIVER_SM = 0x05,
	WIRE_UNBIND = 0x06,
	WIRE_BIND_TRANSCEIVER = 0x09,
	WIRE_ENQUIRE_LINK = 0x15,
	WIRE_DATA_SM = 0x103
};

enum wire_status {
	WIRE_OK = 0x00,
	WIRE_BAD_MESSAGE_LENGTH = 0x01,
	WIRE_BAD_COMMAND_LENGTH = 0x02,
	WIRE_BAD_COMMAND = 0x03,
	WIRE_NOT_BOUND = 0x04,
	WIRE_ALREADY_BOUND = 0x05,
	WIRE_BAD_PASSWORD = 0x0E,
	WIRE_BAD_SYSTEM_ID = 0x0F,
	WIRE_THROTTLED = 0x58
};

enum wire_tag {
	WIRE_RECEIPTED_ID = 0x001E,
	WIRE_SAR_REFERENCE = 0x020C,
	WIRE_SAR_TOTAL = 0x020E,
	WIRE_SAR_NUMBER = 0x020F,
	WIRE_PAYLOAD = 0x0424,
	WIRE_MESSAGE_STATE = 0x0427
};

enum {
	WIRE_ESM_RECEIPT = 0x04,
	WIRE_ESM_HEADER = 0x40
};

/* After it has run short, every read gives zeros. */
struct wire_reader {
	const uint8_t *at;
	size_t left;
	bool ran_short;
};

/* NULL if there are fewer. */
const uint8_t *wire_octets(struct wire_reader *in, size_t count);
uint32_t wire_number(struct wire_reader *in, size_t octets);
/* `size` counts the NUL, as the standard does. */
const char *wire_text(struct wire_reader *in, size_t size);

void wire_add_number(struct buffer *out, uint32_t number, size_t octets);
void wire_add_text(struct buffer *out, const char *text);
void wire_add_field(struct buffer *out, enum wire_tag tag, const void *value, size_t length);
void wire_add_number_field(struct buffer *out, enum wire_tag tag, uint32_t number, size_t octets);
