#include "spool/format.h"

#include "base/stamp.h"
#include "base/text.h"
#include "base/utf16.h"
#include "sms/fields.h"
#include "sms/header.h"
#include "store/browse/browse.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistr.h>

enum {
	STATUS_DELIVERED = 0x00,
	STATUS_PERMANENT_ERROR = 0x40
};

const struct spool_format *spool_format_of(const struct spool_config *spool)
{
	return spool->format == SPOOL_GAMMU ? &gammu_format : &smstools_format;
}

bool spool_body_from_utf8(const char *bytes, size_t length, struct spool_message *message,
                          struct fault *why)
{
	static const char mark[] = "\uFEFF";
	size_t start =
		length >= strlen(mark) && !memcmp(bytes, mark, strlen(mark)) ? strlen(mark) : 0;

	if (u8_check((const uint8_t *)bytes, length))
		return fault_set(why, "the text is not UTF-8");
	if (memchr(bytes, '\0', length))
		return fault_set(why, "the text holds a NUL; it may be UTF-16 without saying so");
	buffer_add(&message->body, bytes + start, length - start);
	return true;
}

bool spool_body_from_utf16(const char *bytes, size_t length, struct spool_message *message,
                           struct fault *why)
{
	bool high_first = length < 2 || memcmp(bytes, "\xFF\xFE", 2) != 0;
	char *text = utf16_to_utf8(bytes, &length, high_first);
	bool read = text ? spool_body_from_utf8(text, length, message, why)
	                 : fault_set(why, "the text is not valid UTF-16");

	free(text);
	return read;
}

bool spool_read_udh(const char *octets, size_t length, struct spool_message *message,
                    struct sms_piece *piece, struct fault *why)
{
	static const uint8_t understood[] = { 0x00, 0x04, 0x05, 0x08 };
	struct sms_user_data data = { .header_length = 0 };
	size_t at = 0;

	if (!length || length > SMS_MAX_OCTETS || (uint8_t)octets[0] != length - 1)
		return fault_set(why, "its UDH does not start with its own length");
	data.header_length = (uint8_t)(length - 1);
	memcpy(data.header, octets + 1, data.header_length);
	while (at + 1 < data.header_length &&
	       memchr(understood, data.header[at], sizeof understood))
		at += 2U + data.header[at + 1];
	if (at != data.header_length)
		return fault_set(why, "its UDH holds more than ports and concatenation");

	struct sms_header header = header_read(&data);
	if (header.ports.present)
		message->ports = header.ports;
	*piece = header.piece;
	return true;
}

bool spool_read_class(const char *text, struct spool_message *message, struct fault *why)
{
	int64_t class = 0;

	if (!text_to_number(text, &class) || class < -1 || class > 3)
		return fault_set(why, "its Class must be 0 to 3, or -1 for none");
	message->flash |= class == 0;
	message->message_class = message->flash ? 0 : (uint8_t)greatest(class, 0);
	return true;
}

bool spool_add_hex(const char *hex, struct buffer *octets)
{
	size_t length = strlen(hex) / 2;
	unsigned char *bytes = memory_new(length + 1, 1);
	bool valid = !sodium_hex2bin(bytes, length, hex, strlen(hex), " \t", &length, NULL);

	if (valid)
		buffer_add(octets, bytes, length);
	free(bytes);
	return valid;
}

static void add_first_part(json_t *message, const json_t *pdus)
{
	const json_t *hex = NULL;
	size_t i = 0;

	json_array_foreach (pdus, i, hex) {
		struct pdu pdu;
		struct sms_tpdu tpdu;
		struct fault why;

		if (!json_is_string(hex) || !pdu_from_hex(json_string_value(hex), &pdu) ||
		    !pdu_decode(&pdu, &tpdu, &why) || tpdu.kind != PDU_DELIVER)
			continue;
		json_object_update_new(message,
		                       json_pack("{so si si sb}", "centre", json_word(tpdu.centre),
		                                 "class", scheme_class(tpdu.deliver.scheme),
		                                 "zone_minutes", tpdu.deliver.zone_minutes, "ucs2",
		                                 tpdu.deliver.data.coding == SMS_UCS2));
		return;
	}
}

json_t *spool_event_message(const json_t *event)
{
	const json_t *detail = json_object_get(event, "detail");
	json_t *message = json_deep_copy(json_object_get(event, "message"));

	json_object_set(message, "sent_parts", json_object_get(detail, "parts"));
	add_first_part(message, json_object_get(detail, "pdus"));
	return message;
}

const char *event_text(const json_t *message, const char *key)
{
	const char *text = json_text_at(message, key);

	return text ? text : "";
}

struct tm event_local_time(const json_t *message, const char *key)
{
	msec wall = 0;

	return clock_local(stamp_parse(event_text(message, key), &wall) ? wall : clock_wall());
}

struct tm event_centre_time(const json_t *message)
{
	msec wall = 0;

	if (!stamp_parse(event_text(message, "sent_at"), &wall))
		return event_local_time(message, "received_at");
	return clock_utc(wall +
	                 json_integer_value(json_object_get(message, "zone_minutes")) * MINUTE);
}

bool event_add_data(const json_t *message, struct buffer *bytes)
{
	return *event_text(message, "data") && spool_add_hex(event_text(message, "data"), bytes);
}

int event_number(const json_t *message, const char *key)
{
	const json_t *number = json_object_get(message, key);

	return json_is_integer(number) ? (int)json_integer_value(number) : -1;
}

struct row_key event_message_id(const json_t *message)
{
	const json_t *parts = json_object_get(message, "sent_parts");
	int reference =
		event_number(json_array_get(parts, json_array_size(parts) - 1), "reference");
	const json_t *row = json_object_get(message, "id");
	struct row_key id = { "" };

	if (reference >= 0)
		snprintf(id.text, sizeof id.text, "%d", reference);
	else if (json_array_size(parts) && !browse_key(row, &id))
		id.text[0] = '\0';
	return id;
}

uint8_t event_report_status(const json_t *message)
{
	bool delivered = text_equal(event_text(message, "status"), "delivered");
	const json_t *part = NULL;
	size_t i = 0;

	json_array_foreach (json_object_get(message, "sent_parts"), i, part) {
		int status = event_number(part, "report_status");

		if (status >= 0 && report_outcome((uint8_t)status) ==
		                           (delivered ? REPORT_DELIVERED : REPORT_UNDELIVERED))
			return (uint8_t)status;
	}
	return delivered ? STATUS_DELIVERED : STATUS_PERMANENT_ERROR;
}
