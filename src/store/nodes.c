#include "store/nodes.h"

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
	};

	db_to_text(&cells[0], node.name, sizeof node.name);
	db_to_text(&cells[1], node.run, sizeof node.run);
	db_to_text(&cells[10], node.section, sizeof node.section);
	rows->now = db_to_number(&cells[9]);
	node.silence = rows->now - db_to_number(&cells[8]);
	rows->items = memory_grow(rows->items, rows->count, &rows->capacity, sizeof node);
	rows->items[rows->count++] = node;
}

bool nodes_read(struct session *session, struct node_rows *rows)
{
	struct sql_call call = {
		"SELECT node, run, journal_sequence, written_sequence, inbox_mark, routes, "
		"timeout_ms, stopped, {millis beat_at}, {now_millis}, section FROM sms_nodes",
		.on_row = read_node, .context = rows
	};

	return sql_run(session, &call);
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

bool nodes_register(struct session *session, const struct node_row *node)
{
	const struct sql_argument *arguments = SQL_ARGUMENTS(
		{ "node", db_text(node->name) }, { "run", db_text(node->run) },
		{ "section", db_text(node->section) },
		{ "journal", db_number(node->journal_sequence) },
		{ "written", db_number(node->written_sequence) },
		{ "routes", db_text(node->routes) }, { "timeout", db_number(node->timeout) });
	struct sql_call update = { .text = "UPDATE sms_nodes SET run = :run, section = :section, "
		                           "journal_sequence = :journal, written_sequence = "
		                           ":written, routes = :routes, timeout_ms = :timeout, "
		                           "stopped = 0, beat_at = {now_stamp} WHERE node = :node",
		                   .arguments = arguments };
	struct sql_call insert = {
		.text = "INSERT INTO sms_nodes (node, run, section, journal_sequence, "
			"written_sequence, routes, timeout_ms, beat_at) VALUES (:node, :run, "
			":section, :journal, :written, :routes, :timeout, {now_stamp})",
		.arguments = arguments
	};

	return sql_run(session, &update) && (update.changed || sql_run(session, &insert));
}

bool nodes_advance(struct session *session, const struct node_row *present,
                   const struct node_row *next, bool *matched)
{
	struct sql_call call = {
		.text = "UPDATE sms_nodes SET journal_sequence = :journal, "
			"written_sequence = :written, inbox_mark = :mark, stopped = :stopped, "
			"beat_at = {now_stamp} WHERE node = :node AND run = :run AND "
			"section = :section AND written_sequence = :was_written AND "
			"inbox_mark = :was_mark",
		.arguments = SQL_ARGUMENTS({ "node", db_text(present->name) },
		                           { "run", db_text(present->run) },
		                           { "section", db_text(present->section) },
		                           { "was_written", db_number(present->written_sequence) },
		                           { "was_mark", db_number(present->inbox_mark) },
		                           { "journal", db_number(next->journal_sequence) },
		                           { "written", db_number(next->written_sequence) },
		                           { "mark", db_number(next->inbox_mark) },
		                           { "stopped", db_number(next->stopped) })
	};
	bool ran = sql_run(session, &call);

	*matched = call.changed == 1;
	return ran;
}
