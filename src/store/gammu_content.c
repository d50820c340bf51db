/* From Gammu's outbox rows to content. Parts that an application cut are joined, and cut afresh. */
#include "base/utf16.h"
#include "sms/header.h"
#include "store/gammu.h"

#include <sodium.h>
#include <string.h>

enum content_column {
	CODING,
	CLASS,
	DELIVERY_REPORT,
	MULTIPART,
	MORE_POSITION,
	FIRST_PIECE,
	MORE_PIECE = FIRST_PIECE + 3
};

enum piece_column {
	HEX,
	DECODED,
	UDH
};

enum {
	CLASS_FLASH = 0,
	CLASS_USSD = 127
};

/* Hex is gathered as bytes first, because the application may have cut an emoji in two. */
static void add_piece(const struct db_value *piece, struct row_content *content)
{
	if (!piece[HEX].bytes || !piece[DECODED].bytes) {
		content->bytes.overflowed = true;
	} else if (piece[HEX].length) {
		layout_add_hex(&piece[HEX], content);
	} else if (content->binary) {
		buffer_add(&content->bytes, piece[DECODED].bytes, piece[DECODED].length);
	} else if (!utf16_add(&content->bytes, piece[DECODED].bytes, piece[DECODED].length)) {
		row_error_set(&content->refusal, "bad_text", "TextDecoded is not valid UTF-8");
	}
}

static bool has_other_elements(const struct sms_user_data *data)
{
	/* Concatenation and ports. */
	static const uint8_t understood[] = { 0x00, 0x04, 0x05, 0x08 };

	for (size_t at = 0; at + 1 < data->header_length; at += 2U + data->header[at + 1])
		if (!memchr(understood, data->header[at], sizeof understood))
			return true;
	return false;
}

/* Sets the ports, and how many parts should follow this one. */
static void read_header(const struct db_value *udh, struct row_content *content)
{
	struct sms_user_data data = { .header_length = 0 };
	size_t length = 0;

	content->pieces_missing = 0;
	if (udh->length <= 2)
		return;
	if (sodium_hex2bin(data.header, sizeof data.header, udh->bytes + 2, udh->length - 2, NULL,
	                   &length, NULL)) {
		row_error_set(&content->refusal, "bad_text", "UDH should be pairs of hex digits");
		return;
	}
	data.header_length = (uint8_t)length;
	struct sms_header header = header_read(&data);
	if (header.ports.present)
		content->ports = header.ports;
	/* Equal in hex and in decimal alike, for the last part. */
	content->pieces_missing = header.piece.total - header.piece.number;
	if (has_other_elements(&data))
		row_error_set(&content->refusal, "unsupported",
		              "its UDH holds more than ports and concatenation");
}

void gammu_read_content(const struct db_value *cells, struct row_content *content)
{
	if (!content->pieces) {
		int64_t class = cells[CLASS].type == DB_NULL ? -1 : db_to_number(&cells[CLASS]);

		content->binary = text_equal(cells[CODING].bytes, "8bit");
		content->utf16 = !content->binary;
		content->flash = class == CLASS_FLASH;
		content->want_report = text_equal(cells[DELIVERY_REPORT].bytes, "yes");
		if (class == CLASS_USSD)
			row_error_set(&content->refusal, "unsupported",
			              "class 127 is a USSD request; use `smsbridge ussd`");
		add_piece(cells + FIRST_PIECE, content);
		read_header(&cells[FIRST_PIECE + UDH], content);
		/* Where each part has an outbox row of its own, its text goes as a message. */
		if (!db_to_number(&cells[MULTIPART]) && !content->binary)
			content->pieces_missing = 0;
	}
	if (cells[MORE_POSITION].type != DB_NULL) {
		if (db_to_number(&cells[MORE_POSITION]) > content->pieces + 2)
			row_error_set(&content->refusal, "incomplete",
			              "part %d is missing from outbox_multipart",
			              content->pieces + 2);
		add_piece(cells + MORE_PIECE, content);
		read_header(&cells[MORE_PIECE + UDH], content);
	}
}
