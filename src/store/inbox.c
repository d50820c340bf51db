#include "store/inbox.h"

#include "base/text.h"

#include <string.h>

static const char *coding_name(const struct inbox_message *message)
{
	static const char *const names[] = {
		[SMS_GSM7] = "gsm7", [SMS_BINARY] = "binary", [SMS_UCS2] = "ucs2"
	};

	return message->unreadable ? "unreadable" : names[message->content.coding];
}

/* A '?' for each character beyond ASCII. */
static char *ascii_copy(const char *text)
{
	char *copy = text_new(text);
	size_t length = 0;

	for (; *text; text++)
		if ((*text & 0xC0) != 0x80)
			copy[length++] = (char)(*text & 0x80 ? '?' : *text);
	copy[length] = '\0';
	return copy;
}

/* A centre's clock can say anything, and MySQL refuses what its TIMESTAMP cannot hold. */
static msec plausible_stamp(const struct inbox_message *message)
{
	bool fits = message->sent_at > DAY && (message->sent_at < INT32_MAX * SECOND ||
	                                       message->sent_at < message->received_at + DAY);

	return fits ? message->sent_at : 0;
}

bool inbox_insert(struct session *session, const struct layout *layout,
                  const struct inbox_message *message, bool as_bytes)
{
	const struct sms_joined *content = &message->content;
	const struct sms_ports *ports = &content->ports;
	char *(*copy)(const char *) = as_bytes ? ascii_copy : text_new;
	char *sender = copy(message->sender);
	char *body = copy(buffer_text(&content->text));
	const struct buffer *data =
		as_bytes && content->text.length ? &content->text : &content->data;
	struct db_value none = db_text(NULL);
	const struct sql_argument *arguments = SQL_ARGUMENTS(
		{ "sender", db_text(sender) }, { "body", db_text(body) },
		{ "data", data->length ? db_bytes(data->bytes, data->length) : none },
		{ "coding", db_text(coding_name(message)) },
		{ "source_port", ports->present ? db_number(ports->source) : none },
		{ "destination_port", ports->present ? db_number(ports->destination) : none },
		{ "modem", db_text(message->modem) }, { "parts", db_number(message->parts) },
		{ "complete", db_number(message->complete) },
		{ "sent_at", sql_number_or_null(plausible_stamp(message)) },
		{ "received_at", db_number(message->received_at) });
	bool inserted = sql_run(session, &(struct sql_call){ .text = layout->insert_received,
	                                                     .arguments = arguments });

	free(sender);
	free(body);
	return inserted;
}
