#include "store/rights.h"

#include "base/text.h"
#include "store/layout.h"
#include "store/sql.h"

/* Each takes a table for the @, and touches no row. */
#define TRY_SELECT "SELECT 1 FROM @ WHERE 1 = 0"
#define TRY_INSERT "INSERT INTO @ SELECT * FROM @ WHERE 1 = 0"
#define TRY_DELETE "DELETE FROM @ WHERE 1 = 0"

/* On our own tables, which are named without their prefix. */
static const struct table_right api_rights[] = {
	{ "SELECT", "inbox", TRY_SELECT },
	{ "DELETE", "blocklist", TRY_DELETE },
	{ 0 },
};
static const struct table_right foreign_api_rights[] = {
	{ "SELECT", "refs", TRY_SELECT },
	{ "INSERT", "refs", TRY_INSERT },
	{ "UPDATE", "refs", "UPDATE @ SET row_key = row_key WHERE 1 = 0" },
	{ "DELETE", "refs", TRY_DELETE },
	{ 0 },
};

/* MySQL cannot roll a CREATE back. This one always fails, but the right is asked for first. */
#define TRY_CREATE "CREATE TABLE {own}trial (twice int, twice int)"

static bool is_denied(struct session *session, const char *trial)
{
	return !sql_run(session, &(struct sql_call){ .text = trial }) &&
	       session->status == DB_DENIED;
}

/* Adds "RIGHT on TABLE" to the list. */
static void list_right(const struct session *session, const char *right, const char *table,
                       struct buffer *list)
{
	buffer_format(list, "%s%s on ", list->length ? "; " : "", right);
	sql_spell(session->dialect, table, list);
}

bool rights_for_first_start(struct session *session)
{
	struct buffer lacking = { 0 };

	if (session->config->layout != LAYOUT_NATIVE) {
		if (!session_find_layout(session))
			return false;
		for (const struct table_right *right = session->layout->rights; right->name;
		     right++)
			if (is_denied(session, right->trial))
				list_right(session, right->name, right->table, &lacking);
	}
	if (session->config->migrate && is_denied(session, TRY_CREATE))
		buffer_format(&lacking, "%sthe right to create its tables",
		              lacking.length ? "; " : "");

	bool enough = !lacking.length ||
	              fault_set(&session->why, "smsbridge needs %s", buffer_text(&lacking));
	buffer_free(&lacking);
	return enough;
}

bool rights_for_settings(struct session *session)
{
	return !session->config->delete_after ||
	       !is_denied(session, "DELETE FROM sms_outbox WHERE 1 = 0") ||
	       fault_set(&session->why, "delete_after needs DELETE on sms_outbox");
}

static void list_lacking(struct session *session, const struct table_right *right,
                         const char *prefix, struct buffer *lacking)
{
	for (; right->name; right++) {
		char *table = text_format("%s%s", prefix, right->table);
		struct buffer trial = { 0 };

		sql_add_pattern(&trial, right->trial, table);
		if (is_denied(session, buffer_text(&trial)))
			list_right(session, right->name, table, lacking);
		buffer_free(&trial);
		free(table);
	}
}

void rights_note_for_api(struct session *session, struct buffer *lines)
{
	const char *prefix = sql_own_prefix(session->config);
	/* Each layout names its outbox first. */
	const struct table_right queueing[] = {
		{ "INSERT", session->layout->rights[0].table, TRY_INSERT }, { 0 }
	};
	struct buffer lacking = { 0 };

	list_lacking(session, queueing, "", &lacking);
	list_lacking(session, api_rights, prefix, &lacking);
	if (session->layout->foreign)
		list_lacking(session, foreign_api_rights, prefix, &lacking);
	if (lacking.length)
		buffer_format(lines, "the console, the API and 'smsbridge send' also need %s\n",
		              buffer_text(&lacking));
	buffer_free(&lacking);
}
