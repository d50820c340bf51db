#include "store/nodes.h"

#include "store/layout/layout.h"

#include <string.h>

static void read_node(void *context, const struct db_value *cells)
{
	struct node_rows *rows = context;
	struct node_row node = {
		.journal_sequence = db_to_number(&cells[2]),
		.written_sequence = db_to_number(&cells[3]),
		.inbox_mark = db_to_number(&cells[4]),
		.routes = memory_copy(cells[5].bytes, cells[5].length),
		.timeout = db_to_number(&cells[6]),
		.stopped = db_to_number(&cells[7]),
		.recovery = db_to_number(&cells[11]),
		.recovered = db_to_number(&cells[12]),
		.last_row = db_to_number(&cells[13]),
		.beats = db_to_number(&cells[14]),
		.checked_beat = db_to_number(&cells[15]),
	};

	db_to_text(&cells[0], node.name, sizeof node.name);
	db_to_text(&cells[1], node.run, sizeof node.run);
	db_to_text(&cells[10], node.section, sizeof node.section);
	rows->now = db_to_number(&cells[9]);
	rows->outbox = db_to_number(&cells[16]);
	node.silence = rows->now - db_to_number(&cells[8]);
	rows->items = memory_grow(rows->items, rows->count, &rows->capacity, sizeof node);
	rows->items[rows->count++] = node;
}

bool nodes_read(struct session *session, struct node_rows *rows)
{
	const char *outbox = session->layout->outbox;
	const char *identity = session->dialect->table_identity;
	const char *dot = strchr(outbox, '.');
	char *schema = dot ? memory_copy(outbox, (size_t)(dot - outbox)) : NULL;
	char *text = text_format(
		"SELECT node, run, journal_sequence, written_sequence, inbox_mark, routes, "
		"timeout_ms, stopped, beat_ms, {now_millis}, section, recovery, recovered, "
		"last_row, beats, checked_beat, (%s) FROM {own}nodes WHERE outbox = :outbox",
		identity ? identity : "0");
	struct sql_call call = { text,
		                 SQL_ARGUMENTS({ "outbox", db_text(outbox) },
		                               { "schema", db_text(schema) },
		                               { "table", db_text(dot ? dot + 1 : outbox) }),
		                 .on_row = read_node, .context = rows };
	bool read = sql_run(session, &call);

	free(text);
	free(schema);
	return read;
}

bool nodes_read_clock(struct session *session, msec *server_now)
{
	return sql_number(session, "SELECT {now_millis} FROM {own}schema WHERE version = 1", NULL,
	                  server_now);
}

void node_rows_free(struct node_rows *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		free(rows->items[i].routes);
	free(rows->items);
	*rows = (struct node_rows){ 0 };
}

const struct node_row *node_rows_find(const struct node_rows *rows, const char *name)
{
	for (size_t i = 0; i < rows->count; i++)
		if (text_equal(rows->items[i].name, name))
			return &rows->items[i];
	return NULL;
}

#define BEAT                                                                                       \
	"recovery = :recovery, recovered = :recovered, last_row = :last_row, beats = beats + 1, "  \
	"beat_ms = {now_millis}, beat_at = {now_stamp}"
#define STILL_OURS                                                                                 \
	" WHERE outbox = :outbox AND node = :node AND run = :was_run AND section = :was_section"

static bool change(struct session *session, const char *text, const struct node_row *present,
                   const struct node_row *next, bool *matched)
{
	int64_t found = 0;
	struct sql_call call = {
		.text = text,
		.on_row = db_read_number,
		.context = &found,
		.arguments = SQL_ARGUMENTS(
			{ "outbox", db_text(session->layout->outbox) },
			{ "node", db_text(next->name) }, { "was_run", db_text(present->run) },
			{ "was_section", db_text(present->section) },
			{ "was_written", db_number(present->written_sequence) },
			{ "was_mark", db_number(present->inbox_mark) },
			{ "run", db_text(next->run) }, { "section", db_text(next->section) },
			{ "journal", db_number(next->journal_sequence) },
			{ "written", db_number(next->written_sequence) },
			{ "mark", db_number(next->inbox_mark) },
			{ "recovery", db_number(next->recovery) },
			{ "recovered", db_number(next->recovered) },
			{ "last_row", db_number(next->last_row) },
			{ "checked", db_number(next->checked_beat) },
			{ "routes", db_text(next->routes) },
			{ "timeout", db_number(next->timeout) },
			{ "stopped", db_number(next->stopped) })
	};
	bool ran = sql_run(session, &call);

	*matched = call.changed == 1 || found;
	return ran;
}

bool nodes_register(struct session *session, const struct node_row *before,
                    const struct node_row *node)
{
	static const char update[] =
		"UPDATE {own}nodes SET run = :run, section = :section, "
		"journal_sequence = :journal, written_sequence = :written, "
		"routes = :routes, timeout_ms = :timeout, stopped = 0, " BEAT STILL_OURS;
	static const char insert[] =
		"INSERT INTO {own}nodes (outbox, node, section, run, journal_sequence, "
		"written_sequence, routes, timeout_ms, recovery, recovered, beat_ms, beat_at) "
		"VALUES (:outbox, :node, :section, :run, :journal, "
		":written, :routes, :timeout, :recovery, :recovered, {now_millis}, {now_stamp})";
	bool matched = false;

	if (!change(session, before ? update : insert, before ? before : node, node, &matched))
		return false;
	session->status = matched ? DB_OK : DB_BUSY;
	return matched || fault_set(&session->why, "this node's row changed while it was joining");
}

bool nodes_advance(struct session *session, const struct node_row *present,
                   const struct node_row *next, bool *matched)
{
#define AS_WE_LEFT_IT STILL_OURS " AND written_sequence = :was_written AND inbox_mark = :was_mark"
	static const char lock[] = "SELECT 1 FROM {own}nodes" AS_WE_LEFT_IT " FOR UPDATE";
	static const char update[] =
		"UPDATE {own}nodes SET journal_sequence = :journal, "
		"written_sequence = :written, inbox_mark = :mark, "
		"stopped = :stopped, checked_beat = :checked, " BEAT AS_WE_LEFT_IT;
	bool deferred = false;

	if (!session_must_defer_own_writes(session))
		return change(session, update, present, next, matched);
	if (!change(session, lock, present, next, matched))
		return false;
	session_defer_own_writes(session);
	return !*matched || change(session, update, present, next, &deferred);
}
