#include "store/messages.h"

#include "store/sql.h"

#define INSERT                                                                                     \
	"INSERT INTO sms_outbox (recipient, body, route, client_ref, priority, want_report, "      \
	"flash) VALUES (:recipient, :body, :route, :client_ref, :priority, :want_report, :flash)"

static void read_key(void *key, const struct db_value *cells)
{
	db_to_text(&cells[0], ((struct row_key *)key)->text, ROW_KEY_SIZE);
}

bool message_queue(struct session *session, const struct new_message *message, struct row_key *key)
{
	const struct db_dialect *dialect = session->dialect;
	struct sql_call call = { dialect->returning ? INSERT " RETURNING id" : INSERT,
		                 SQL_ARGUMENTS(
					 { "recipient", db_text(message->recipient) },
					 { "body", db_text(message->body) },
					 { "route", sql_text_or_null(message->route) },
					 { "client_ref", sql_text_or_null(message->client_ref) },
					 { "priority", db_number(message->priority) },
					 { "want_report", db_number(message->want_report) },
					 { "flash", db_number(message->flash) }),
		                 .on_row = read_key, .context = key };

	*key = (struct row_key){ "" };
	if (sql_run(session, &call)) {
		call.text = dialect->last_id;
		return dialect->returning || sql_run(session, &call);
	}
	if (session->status != DB_DUPLICATE)
		return false;

	struct fault duplicate = session->why;
	char *find = text_format("SELECT id FROM sms_outbox WHERE %s = :client_ref",
	                         dialect->unique_ref);
	call.text = find;
	bool found = sql_run(session, &call) &&
	             (key->text[0] || fault_set(&session->why, "%s", duplicate.text));
	free(find);
	return found;
}

static void read_state(void *context, const struct db_value *cells)
{
	struct message_state *state = context;

	state->exists = true;
	state->status = row_status_named(cells[0].bytes);
	db_to_text(&cells[1], state->modem, sizeof state->modem);
	state->parts = (int)db_to_number(&cells[2]);
	db_to_text(&cells[3], state->error_code, sizeof state->error_code);
	db_to_text(&cells[4], state->error_text.text, sizeof state->error_text.text);
}

bool message_state(struct session *session, const struct row_key *key, struct message_state *state)
{
	struct sql_call call = { "SELECT status, modem, parts, error_code, error_text "
		                 "FROM sms_outbox WHERE id = :key",
		                 SQL_ARGUMENTS({ "key", db_text(key->text) }), .on_row = read_state,
		                 .context = state };

	*state = (struct message_state){ 0 };
	return sql_run(session, &call);
}

#define COUNT(condition)                                                                           \
	"SELECT count(*) FROM (SELECT 1 FROM sms_outbox WHERE " condition " LIMIT 1000000) "       \
	"counted"
#define HELD "status IN ('sending', 'unknown') AND "

bool message_counts(struct session *session, struct queue_counts *counts)
{
	return sql_number(session, COUNT("status = 'queued'"), NULL, &counts->queued) &&
	       sql_number(session, COUNT(HELD "status = 'sending'"), NULL, &counts->sending) &&
	       sql_number(session, COUNT(HELD "status = 'unknown'"), NULL, &counts->unknown);
}
