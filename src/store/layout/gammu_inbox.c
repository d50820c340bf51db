/* Gammu's inbox, which has a row for each part. The first holds the whole text. */
#include "sms/header.h"
#include "store/layout/gammu.h"

struct reception {
	struct session *session;
	const struct inbox_message *message;
	char *sender;
	bool schema_18;
	int rows;
	int64_t first_id;
};

/* An earlier try may have left the row in a table without transactions. */
static bool insert_once(const struct reception *reception, const struct sql_argument *arguments,
                        int64_t *id)
{
	struct session *session = reception->session;
	const struct layout *layout = session->layout;

	if (reception->message->tried_before && layout->find_inbox &&
	    !sql_number(session, layout->find_inbox, arguments, id))
		return false;
	if (!*id && !sql_number(session, layout->insert_inbox, arguments, id))
		return false;
	if (*id || !(reception->schema_18 || reception->message->ids))
		return true;
	return sql_number(
		session,
		session->dialect->last_id
			? session->dialect->last_id
			: "SELECT max(\"ID\") FROM \"inbox\" WHERE \"ID\" > (SELECT max(\"ID\") - "
			  "1000 FROM \"inbox\") AND \"RecipientID\" = :modem "
			  "AND \"SenderNumber\" = :sender AND \"Text\" = :hex",
		arguments, id);
}

static bool finish_first_row(const struct reception *reception)
{
	return sql_run(
		reception->session,
		&(struct sql_call){
			.text = reception->session->layout->gammu.finish_received,
			.arguments = SQL_ARGUMENTS({ "id", db_number(reception->first_id) }) });
}

static bool insert_part(struct reception *reception, const struct sms_user_data *data,
                        const char *body)
{
	const struct inbox_message *message = reception->message;
	struct sms_piece piece = header_read(data).piece;
	msec sent_at = inbox_sent_at(message) ? inbox_sent_at(message) : message->received_at;
	bool first = !reception->rows++;
	struct gammu_part part;
	int64_t id = 0;

	gammu_part_of(data, &part);
	bool inserted = insert_once(
		reception,
		SQL_ARGUMENTS(
			{ "sent_at", db_number(sent_at) },
			{ "hex", db_text(buffer_text(&part.hex)) },
			{ "sender", db_text(reception->sender) },
			{ "coding", db_text(part.coding) }, { "centre", db_text(message->centre) },
			{ "udh", db_text(buffer_text(&part.udh)) },
			{ "class", db_number(message->class) },
			{ "body", db_text(first ? body : "") },
			{ "modem", db_text(gammu_phone_id(reception->session, message->modem)) },
			{ "message_id", db_number(reception->first_id) },
			{ "processed", db_text(first ? "true" : "false") },
			{ "position", db_number(piece.number) },
			{ "parts", db_number(piece.total) }),
		&id);
	gammu_part_free(&part);
	json_array_append_new(message->ids, json_integer(id));
	if (!inserted || !first || !reception->schema_18)
		return inserted;
	reception->first_id = id;
	return finish_first_row(reception);
}

static bool insert_message(struct reception *reception)
{
	const struct inbox_message *message = reception->message;
	char *body = NULL;
	bool inserted =
		inbox_fit_texts(reception->session, message, buffer_text(&message->content.text),
	                        &reception->sender, &body);

	/* Gammu stores every international number with a plus. */
	if (inserted && text_starts_with(reception->sender, "00")) {
		char *sender = text_format("+%s", reception->sender + 2);

		free(reception->sender);
		reception->sender = sender;
	}
	for (int part = 0; inserted && part < message->parts; part++)
		inserted = !message->pieces[part] ||
		           insert_part(reception, message->pieces[part], body);
	free(reception->sender);
	free(body);
	return inserted;
}

static bool insert_for_17(struct session *session, const struct inbox_message *message)
{
	return insert_message(&(struct reception){ session, message, .schema_18 = false });
}

static bool insert_for_18(struct session *session, const struct inbox_message *message)
{
	return insert_message(&(struct reception){ session, message, .schema_18 = true });
}

bool gammu_describe_inbox(struct mapping *mapping, bool schema_18)
{
	const struct db_dialect *dialect = mapping->session->dialect;
	struct layout *layout = mapping->layout;
	struct table inbox = mapping_table(mapping, "inbox");
	struct column_facts sender;
	struct column_facts body;
	int64_t lacks_transactions = 0;

	if (!mapping_column_facts(mapping, &inbox, "SenderNumber", &sender) ||
	    !mapping_column_facts(mapping, &inbox, "TextDecoded", &body) ||
	    !mapping_ask(mapping, dialect->lacks_transactions, &inbox, NULL, &lacks_transactions))
		return false;
	mapping_set_flag(mapping, "schema_18", schema_18);
	mapping_set_flag(mapping, "has_returning", dialect->returning);
	mapping_set_flag(mapping, "inbox_lacks_transactions", lacks_transactions);
	layout->insert_received = schema_18 ? insert_for_18 : insert_for_17;
	layout->sender_room = sender.room;
	layout->body_room = body.room;
	return true;
}
