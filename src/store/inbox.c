#include "store/inbox.h"

#include "base/log.h"
#include "store/text_room.h"

#include <string.h>

static const char *coding_name(const struct inbox_message *message)
{
	static const char *const names[] = {
		[SMS_GSM7] = "gsm7", [SMS_BINARY] = "binary", [SMS_UCS2] = "ucs2"
	};

	return message->unreadable ? "unreadable" : names[message->content.coding];
}

/* With `as_ascii`, a '?' for each character beyond that. */
static char *copy_of(const char *text, bool as_ascii)
{
	char *copy = text_new(text);
	size_t length = 0;

	if (!as_ascii)
		return copy;
	for (; *text; text++)
		if ((*text & 0xC0) != 0x80)
			copy[length++] = (char)(*text & 0x80 ? '?' : *text);
	copy[length] = '\0';
	return copy;
}

msec inbox_sent_at(const struct inbox_message *message)
{
	bool fits = message->sent_at > DAY && (message->sent_at < INT32_MAX * SECOND ||
	                                       message->sent_at < message->received_at + DAY);

	return fits ? message->sent_at : 0;
}

static bool insert_ours(struct session *session, const struct inbox_message *message)
{
	const struct sms_joined *content = &message->content;
	const struct sms_ports *ports = &content->ports;
	bool as_ascii = message->as_ascii && !message->ours_whole;
	char *sender = copy_of(message->sender, as_ascii);
	char *body = copy_of(buffer_text(&content->text), as_ascii);
	const struct buffer *data =
		as_ascii && content->text.length ? &content->text : &content->data;
	struct db_value none = db_text(NULL);
	struct sql_call call = {
		.text = "INSERT INTO {own}inbox (sender, body, data, coding, source_port, "
			"destination_port, modem, parts, complete, sent_at, received_at) "
			"VALUES (:sender, :body, :data, :coding, :source_port, :destination_port, "
			":modem, :parts, :complete, {stamp :sent_at}, {stamp :received_at})",
		.arguments = SQL_ARGUMENTS(
			{ "sender", db_text(sender) }, { "body", db_text(body) },
			{ "data", data->length ? db_bytes(data->bytes, data->length) : none },
			{ "coding", db_text(coding_name(message)) },
			{ "source_port", ports->present ? db_number(ports->source) : none },
			{ "destination_port",
		          ports->present ? db_number(ports->destination) : none },
			{ "modem", db_text(message->modem) },
			{ "parts", db_number(message->parts) },
			{ "complete", db_number(message->complete) },
			{ "sent_at", sql_number_or_null(inbox_sent_at(message)) },
			{ "received_at", db_number(message->received_at) })
	};
	bool inserted = sql_run(session, &call);

	free(sender);
	free(body);
	return inserted;
}

bool inbox_shows_ids(struct session *session)
{
	int64_t none = 0;

	return sql_number(session,
	                  session->config->layout == LAYOUT_GAMMU
	                          ? "SELECT \"ID\" FROM \"inbox\" WHERE 1 = 0"
	                          : "SELECT id FROM {own}inbox WHERE 1 = 0",
	                  NULL, &none);
}

/* MySQL's dialect, the one with `id_step`, names the new key after any INSERT. */
static bool find_our_id(struct session *session, const struct inbox_message *message)
{
	int64_t id = 0;

	if (!message->ids || session->config->layout == LAYOUT_GAMMU)
		return true;
	if (!sql_number(session,
	                session->dialect->id_step
	                        ? session->dialect->last_id
	                        : "SELECT max(id) FROM {own}inbox WHERE id > (SELECT max(id) - "
	                          "1000 FROM {own}inbox) AND modem = :modem AND "
	                          "received_at = {stamp :received_at}",
	                SQL_ARGUMENTS({ "modem", db_text(message->modem) },
	                              { "received_at", db_number(message->received_at) }),
	                &id))
		return false;
	json_array_append_new(message->ids, json_integer(id));
	return true;
}

bool inbox_insert(struct session *session, const struct inbox_message *message)
{
	const struct layout *layout = session->layout;

	return insert_ours(session, message) && find_our_id(session, message) &&
	       (!layout->insert_received || message->unreadable ||
	        layout->insert_received(session, message));
}

static bool insert_once(struct session *session, const char *find, const char *insert,
                        const struct sql_argument *arguments)
{
	int64_t found = 0;

	return (!find || sql_number(session, find, arguments, &found)) &&
	       (found ||
	        sql_run(session, &(struct sql_call){ .text = insert, .arguments = arguments }));
}

bool inbox_insert_call(struct session *session, const struct inbox_message *call)
{
	const struct layout *layout = session->layout;
	const char *caller = call->sender + (layout->senders_lack_plus && call->sender[0] == '+');

	return !layout->insert_call ||
	       insert_once(session, call->tried_before ? layout->find_call : NULL,
	                   layout->insert_call,
	                   SQL_ARGUMENTS({ "sender", db_text(caller) },
	                                 { "modem", db_text(call->modem) },
	                                 { "received_at", db_number(call->received_at) }));
}

static void replace_text(void *text, const struct db_value *cells)
{
	free(*(char **)text);
	*(char **)text = memory_copy(cells[0].bytes, cells[0].length);
}

bool inbox_fit(struct session *session, const struct text_room *room, const char *text,
               char **fitted)
{
	char *cut = memory_copy(text, text_room_take(room, text));

	*fitted = text_new(cut);
	bool fit =
		!room->narrow ||
		sql_run(session,
	                &(struct sql_call){ room->narrow, SQL_ARGUMENTS({ "text", db_text(cut) }),
	                                    .on_row = replace_text, .context = fitted });
	free(cut);
	return fit;
}

bool inbox_fit_texts(struct session *session, const struct inbox_message *message, const char *text,
                     char **sender, char **body)
{
	const struct layout *layout = session->layout;
	char *from =
		copy_of(message->sender + (layout->senders_lack_plus && message->sender[0] == '+'),
	                message->as_ascii);
	char *whole = copy_of(text, message->as_ascii);
	bool fit = inbox_fit(session, &layout->sender_room, from, sender) &&
	           inbox_fit(session, &layout->body_room, whole, body);

	if (fit && !session->sample_values && !text_equal(*body, text))
		log_warning("database %s: the application's inbox cannot hold all of a text from "
		            "modem %s; %sinbox has it",
		            session->config->name, message->modem, sql_own_prefix(session->config));
	free(from);
	free(whole);
	return fit;
}

bool inbox_insert_mapped(struct session *session, const struct inbox_message *message)
{
	const struct layout *layout = session->layout;
	const struct sms_joined *content = &message->content;
	msec sent_at = inbox_sent_at(message) ? inbox_sent_at(message) : message->received_at;
	/* To the application, "binary" means that the text is hex. */
	const char *coding = content->data_is_text ? "ucs2" : coding_name(message);
	struct buffer text = { 0 };
	char *sender = NULL;
	char *body = NULL;

	buffer_add_text(&text, buffer_text(&content->text));
	if (!content->data_is_text)
		buffer_add_hex(&text, content->data.bytes, content->data.length);
	bool inserted =
		inbox_fit_texts(session, message, buffer_text(&text), &sender, &body) &&
		insert_once(session, message->tried_before ? layout->find_inbox : NULL,
	                    layout->insert_inbox,
	                    SQL_ARGUMENTS({ "sender", db_text(sender) }, { "body", db_text(body) },
	                                  { "modem", db_text(message->modem) },
	                                  { "coding", db_text(coding) },
	                                  { "sent_at", db_number(sent_at) },
	                                  { "received_at", db_number(message->received_at) }));
	buffer_free(&text);
	free(sender);
	free(body);
	return inserted;
}
