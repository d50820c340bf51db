/* Checks an outbox with a status column and its inbox, and sets what status_column.sql needs. */
#include "store/inbox.h"
#include "store/layout/mapping.h"

static const char *quoted(struct mapping *mapping, const char *column)
{
	return mapping_format(mapping, "\"%s\"", column);
}

static bool is_null(const struct mapping *mapping, const char *value)
{
	return text_equal(value, "NULL") ||
	       (text_equal(value, "EMPTY") && mapping->session->dialect->empty_is_null);
}

static const char *value_sql(struct mapping *mapping, const char *value)
{
	return is_null(mapping, value)
	               ? "NULL"
	               : mapping_literal(mapping, text_equal(value, "EMPTY") ? "" : value);
}

static void set_statuses(struct mapping *mapping, const char *column,
                         const struct table_names *names)
{
	const struct text_list *queued = &names->status_queued;
	struct buffer waiting = { 0 };

	for (size_t i = 0; i < queued->count; i++)
		buffer_format(&waiting, "%s%s %s %s", i ? " OR " : "", column,
		              is_null(mapping, queued->items[i]) ? "IS" : "=",
		              value_sql(mapping, queued->items[i]));
	mapping_set(mapping, "is_waiting", mapping_format(mapping, "(%s)", buffer_text(&waiting)));
	buffer_free(&waiting);
	mapping_set(mapping, "queued_value", value_sql(mapping, queued->items[0]));
	for (enum row_status status = ROW_SENDING; status < ROW_FOREIGN; status++)
		mapping_set(mapping, mapping_format(mapping, "%s_value", row_status_name(status)),
		            mapping_literal(mapping, names->statuses[status - ROW_SENDING]));
	mapping_set_flag(mapping, "sending_looks_sent",
	                 text_equal(names->statuses[0], names->statuses[ROW_SENT - ROW_SENDING]));
}

/* A column that a setting such as `priority_column` names. */
struct column {
	const char *setting; /* without "_column" */
	const char *name;    /* NULL if the table has none */
	bool is_time;
};

/* Sets {SETTING_column} and {SETTING_name} for each. */
static void set_columns(struct mapping *mapping, const struct table *table,
                        const struct column *columns, size_t count)
{
	for (const struct column *column = columns; column < columns + count; column++) {
		mapping_set(mapping, mapping_format(mapping, "%s_column", column->setting),
		            column->name ? mapping_column(mapping, table, column->name) : NULL);
		mapping_set(mapping, mapping_format(mapping, "%s_name", column->setting),
		            column->name ? quoted(mapping, column->name) : NULL);
	}
}

static bool verify_columns(struct mapping *mapping, const struct table *table,
                           const struct column *columns, size_t count)
{
	const char **names = memory_new(count, sizeof *names);

	for (size_t i = 0; i < count; i++)
		names[i] = columns[i].name;
	bool verified = mapping_verify(mapping, table, names, count);

	free(names);
	for (size_t i = 0; verified && i < count; i++) {
		int64_t numeric = 0;

		verified = !columns[i].name || !columns[i].is_time ||
		           mapping_ask(mapping, mapping->session->dialect->holds_numbers, table,
		                       columns[i].name, &numeric);
		/* MySQL would read a count of seconds as a time long past, and send the row at
		 * once. */
		if (numeric)
			return fault_set(&mapping->session->why,
			                 "column %s of table %s holds numbers; a time column must "
			                 "hold times or text",
			                 columns[i].name, table->name);
	}
	return verified;
}

static bool find_index(struct mapping *mapping, const struct table *table, const char *status)
{
	int64_t indexes = 0;

	if (!mapping_ask(mapping, mapping->session->dialect->leading_indexes, table, status,
	                 &indexes))
		return false;
	mapping->layout->unindexed = !indexes;
	mapping_set(mapping, "index_name",
	            indexes ? NULL : mapping_format(mapping, "\"%s_smsbridge\"", table->bare));
	return true;
}

static bool describe_outbox(struct mapping *mapping, const struct table_names *names)
{
	const struct column columns[] = {
		{ "recipient", names->recipient_column, false },
		{ "body", names->body_column, false },
		{ "status", names->status_column, false },
		{ "priority", names->priority_column, false },
		{ "route", names->route_column, false },
		{ "created", names->created_column, .is_time = true },
		{ "send_at", names->send_at_column, .is_time = true },
		{ "expires", names->expires_column, .is_time = true },
		{ "modem", names->modem_column, false },
		{ "sent_at", names->sent_at_column, .is_time = true },
		{ "delivered_at", names->delivered_at_column, .is_time = true },
		{ "reference", names->reference_column, false },
		{ "error", names->error_column, false },
	};
	struct layout *layout = mapping->layout;
	struct table table = mapping_table(mapping, names->table);
	struct column_facts key;
	struct column_facts priority;
	struct column_facts error;
	int64_t whole_priority = 0;

	if (!mapping_verify(mapping, &table, (const char *[]){ names->key_column }, 1) ||
	    !verify_columns(mapping, &table, columns, COUNT_OF(columns)) ||
	    !mapping_column_facts(mapping, &table, names->key_column, &key) ||
	    !mapping_column_facts(mapping, &table, names->priority_column, &priority) ||
	    (names->priority_column &&
	     !mapping_ask(mapping, mapping->session->dialect->holds_integers, &table,
	                  names->priority_column, &whole_priority)) ||
	    !mapping_column_facts(mapping, &table, names->error_column, &error) ||
	    !find_index(mapping, &table, names->status_column))
		return false;
	if (key.binary)
		return fault_set(&mapping->session->why,
		                 "the key %s holds bytes; it must be a number or text",
		                 names->key_column);

	mapping_begin_foreign(mapping, &table, names->key_column);
	mapping_set(mapping, "key_name", quoted(mapping, names->key_column));
	set_columns(mapping, &table, columns, COUNT_OF(columns));
	set_statuses(mapping, mapping_column(mapping, &table, names->status_column), names);
	mapping_set_flag(mapping, "priority_is_whole", whole_priority);
	mapping_set_flag(mapping, "priority_may_be_null", priority.may_be_null);
	mapping_set_flag(mapping, "error_may_be_null", error.may_be_null);
	mapping_set_flag(mapping, "repeated_hour_is_first",
	                 mapping->session->dialect->repeated_hour_is_first);
	mapping_need(mapping, "SELECT, UPDATE", &table, mapping_expand(mapping, "try_update"));

	layout->always_report = mapping->config->request_reports;
	layout->error_room = error.room;
	layout->results_vary = names->modem_column || names->sent_at_column ||
	                       names->delivered_at_column || names->reference_column;
	layout->queue_takes = (struct queue_options){ .send_at = names->send_at_column,
		                                      .expires_at = names->expires_column,
		                                      .route = names->route_column };
	return true;
}

static bool check_inbox(struct mapping *mapping, const struct table *table,
                        const struct table_names *names, int64_t *lacks_transactions)
{
	struct column_facts sender;
	struct column_facts body;

	if (!mapping_column_facts(mapping, table, names->inbox_sender_column, &sender) ||
	    !mapping_column_facts(mapping, table, names->inbox_body_column, &body) ||
	    !mapping_ask(mapping, mapping->session->dialect->lacks_transactions, table, NULL,
	                 lacks_transactions))
		return false;
	mapping->layout->insert_received = inbox_insert_mapped;
	mapping->layout->sender_room = sender.room;
	mapping->layout->body_room = body.room;
	return true;
}

static bool describe_inbox(struct mapping *mapping, const struct table_names *names)
{
	const struct column columns[] = {
		{ "inbox_sender", names->inbox_sender_column, false },
		{ "inbox_body", names->inbox_body_column, false },
		{ "inbox_modem", names->inbox_modem_column, false },
		{ "inbox_sent_at", names->inbox_sent_at_column, .is_time = true },
		{ "inbox_received_at", names->inbox_received_at_column, .is_time = true },
	};
	struct table table = mapping_table(mapping, names->inbox_table ? names->inbox_table : "");
	int64_t lacks_transactions = 0;

	if (names->inbox_table && (!verify_columns(mapping, &table, columns, COUNT_OF(columns)) ||
	                           !check_inbox(mapping, &table, names, &lacks_transactions)))
		return false;
	mapping_set(mapping, "inbox", names->inbox_table ? table.sql : NULL);
	mapping_set_flag(mapping, "inbox_lacks_transactions", lacks_transactions);
	set_columns(mapping, &table, columns, COUNT_OF(columns));
	if (names->inbox_table)
		mapping_need(mapping, lacks_transactions ? "SELECT, INSERT" : "INSERT", &table,
		             mapping_expand(mapping, "try_inbox"));
	return true;
}

bool mapping_describe_status_table(struct mapping *mapping, const struct table_names *names)
{
	mapping_read(mapping, "status_column");
	return describe_outbox(mapping, names) && describe_inbox(mapping, names);
}
