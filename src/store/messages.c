#include "store/messages.h"

#include "store/layout.h"
#include "store/sql.h"

bool message_queue(struct session *session, const struct new_message *message, struct row_key *key)
{
	const struct db_dialect *dialect = session->dialect;
	struct sql_call call = { .arguments = SQL_ARGUMENTS(
					 { "recipient", db_text(message->recipient) },
					 { "body", db_text(message->body) },
					 { "route", sql_text_or_null(message->route) },
					 { "client_ref", sql_text_or_null(message->client_ref) },
					 { "priority", db_number(message->priority) },
					 { "want_report", db_number(message->want_report) },
					 { "flash", db_number(message->flash) }),
		                 .on_row = row_key_read,
		                 .context = key };

	*key = (struct row_key){ "" };
	if (!session_find_layout(session))
		return false;
	if (session->layout->foreign && message->client_ref && message->client_ref[0]) {
		session->status = DB_REFUSED;
		return fault_set(&session->why, "table %s has no client_ref",
		                 session->layout->outbox);
	}
	call.text = dialect->returning ? session->layout->queue_returning : session->layout->queue;
	if (sql_run(session, &call)) {
		call.text = dialect->last_id;
		return dialect->returning || sql_run(session, &call);
	}
	if (session->status != DB_DUPLICATE || session->layout->foreign)
		return false;

	struct fault duplicate = session->why;
	call.text = "SELECT id FROM sms_outbox WHERE {ref} = :client_ref";
	return sql_run(session, &call) &&
	       (key->text[0] || fault_set(&session->why, "%s", duplicate.text));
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
	*state = (struct message_state){ 0 };
	return session_find_layout(session) &&
	       sql_run(session, &(struct sql_call){ session->layout->state,
	                                            SQL_ARGUMENTS({ "key", db_text(key->text) }),
	                                            .on_row = read_state, .context = state });
}

bool message_counts(struct session *session, struct queue_counts *counts)
{
	return session_find_layout(session) &&
	       sql_number(session, session->layout->counts[0], NULL, &counts->queued) &&
	       sql_number(session, session->layout->counts[1], NULL, &counts->sending) &&
	       sql_number(session, session->layout->counts[2], NULL, &counts->unknown);
}
