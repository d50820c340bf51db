#include "store/example.h"

#include "base/buffer.h"
#include "base/text.h"

#include <string.h>

#define RECIPIENT "'+15555550123'"

struct insert {
	const struct db_dialect *dialect;
	struct buffer names;
	struct buffer values;
};

/* Others' names may be reserved words, or have capitals. A dot follows a schema. */
static void add_name(const struct db_dialect *dialect, const char *name, struct buffer *sql)
{
	char quote = text_equal(dialect->name, "mysql") ? '`' : '"';
	const char *dot = strchr(name, '.');

	if (dot)
		buffer_format(sql, "%c%.*s%c.", quote, (int)(dot - name), name, quote);
	buffer_format(sql, "%c%s%c", quote, dot ? dot + 1 : name, quote);
}

static void add_column(struct insert *insert, const char *name, const char *value)
{
	const char *separator = insert->names.length ? ", " : "";

	buffer_add_text(&insert->names, separator);
	add_name(insert->dialect, name, &insert->names);
	buffer_format(&insert->values, "%s%s", separator, value);
}

static void add_status(struct insert *insert, const struct table_names *names)
{
	const char *value = names->status_queued.count ? names->status_queued.items[0] : "queued";
	char *literal = text_equal(value, "NULL")
	                        ? text_new(value)
	                        : text_format("'%s'", text_equal(value, "EMPTY") ? "" : value);

	add_column(insert, names->status_column, literal);
	free(literal);
}

char *example_insert(const struct database_config *database, const struct db_dialect *dialect)
{
	const struct table_names *names = &database->tables;
	/* Without the N, SQL Server loses what its code page lacks. */
	const char *text = text_equal(dialect->name, "mssql") ? "N'Hello'" : "'Hello'";
	struct insert insert = { .dialect = dialect };
	struct buffer sql = { 0 };

	buffer_add_text(&sql, "INSERT INTO ");
	switch ((enum layout_kind)database->layout) {
	case LAYOUT_NATIVE:
		buffer_add_text(&sql, "sms_outbox");
		buffer_add_text(&insert.names, "recipient, body");
		buffer_format(&insert.values, RECIPIENT ", %s", text);
		break;
	case LAYOUT_GAMMU:
		add_name(dialect, "outbox", &sql);
		add_column(&insert, "DestinationNumber", RECIPIENT);
		add_column(&insert, "TextDecoded", text);
		add_column(&insert, "CreatorID", "'app'");
		break;
	case LAYOUT_SMSSERVER:
		add_name(dialect, names->table ? names->table : "smsserver_out", &sql);
		add_column(&insert, "recipient", RECIPIENT);
		add_column(&insert, "text", text);
		add_column(&insert, "create_date",
		           text_equal(dialect->name, "sqlite") ? "datetime('now', 'localtime')"
		                                               : "CURRENT_TIMESTAMP");
		break;
	case LAYOUT_CUSTOM:
		add_name(dialect, names->table, &sql);
		add_column(&insert, names->recipient_column, RECIPIENT);
		add_column(&insert, names->body_column, text);
		add_status(&insert, names);
		break;
	}
	buffer_format(&sql, " (%s)\nVALUES (%s);", buffer_text(&insert.names),
	              buffer_text(&insert.values));
	buffer_free(&insert.names);
	buffer_free(&insert.values);
	return sql.bytes;
}
