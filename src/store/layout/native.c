/* sms_outbox, which our migrations create. Its statements are in sql/layouts/native.sql. */
#include "store/layout/mapping.h"

/* After those of layout_read_text. */
enum {
	SENDER = 4,
	CODING,
	MESSAGE_CLASS,
	DESTINATION_PORT,
	SOURCE_PORT
};

static bool is_within(const struct db_value *cell, int64_t highest)
{
	return db_to_number(cell) >= 0 && db_to_number(cell) <= highest;
}

static void read_content(const struct db_value *cells, struct row_content *content)
{
	struct row_error *refusal = &content->refusal;
	enum body_coding coding;
	struct fault why;

	if (!body_coding_named(cells[CODING].bytes, &coding))
		row_error_set(refusal, "bad_text", "coding must be NULL, 'ucs2' or 'binary'");
	layout_read_text(cells, content);
	content->as_ucs2 = coding == CODING_UCS2;
	content->binary = coding == CODING_BINARY;
	if (content->binary && !content->bytes.overflowed) {
		buffer_cut(&content->bytes, 0);
		layout_add_hex(cells, content);
	}
	if (cells[SENDER].bytes && !sender_check(cells[SENDER].bytes, &why))
		row_error_set(refusal, "bad_text", "%s", why.text);
	TEXT_COPY(content->sender, cells[SENDER].bytes);
	if (!is_within(&cells[MESSAGE_CLASS], 3))
		row_error_set(refusal, "bad_text", "message_class must be NULL, 1, 2 or 3");
	content->message_class = (uint8_t)db_to_number(&cells[MESSAGE_CLASS]);
	if (!is_within(&cells[DESTINATION_PORT], UINT16_MAX) ||
	    !is_within(&cells[SOURCE_PORT], UINT16_MAX))
		row_error_set(refusal, "bad_text", "a port must be between 0 and 65535");
	content->ports.destination = (uint16_t)db_to_number(&cells[DESTINATION_PORT]);
	content->ports.source = (uint16_t)db_to_number(&cells[SOURCE_PORT]);
	content->ports.present = content->ports.destination;
}

const struct layout native_layout = {
	.outbox = "sms_outbox",
	.read_content = read_content,
	.queue_takes = { .send_at = true,
	                 .expires_at = true,
	                 .route = true,
	                 .flash = true,
	                 .content = true },
	.rights = { { "SELECT, UPDATE", "sms_outbox",
	              "UPDATE {own}outbox SET status = status WHERE 1 = 0" } },
};

bool describe_native(struct mapping *mapping)
{
	*mapping->layout = native_layout;
	mapping->layout->always_report = mapping->config->request_reports;
	mapping_set_flag(mapping, "has_arrays", mapping->session->dialect->has_arrays);
	mapping_read(mapping, "native");
	return true;
}
