/* Parameters and results, in PostgreSQL's forms. */
#include "db/postgres_link.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

enum {
	BYTEA_OID = 17,
	BINARY_FORMAT = 1
};

size_t pg_number_places(const char *sql, struct buffer *numbered)
{
	size_t places = 0;

	while (*sql) {
		size_t length = strcspn(sql, "?'\"");

		if (sql[length] && sql[length] != '?') {
			const char *closing = strchr(sql + length + 1, sql[length]);

			length = closing ? (size_t)(closing + 1 - sql) : strlen(sql);
		} else if (length == 0) {
			buffer_format(numbered, "$%zu", ++places);
			sql++;
		}
		buffer_add(numbered, sql, length);
		sql += length;
	}
	return places;
}

bool pg_values_are_storable(const struct db_query *query, struct fault *why)
{
	for (size_t i = 0; i < db_query_rounds(query) * query->value_count; i++) {
		const struct db_value *value = &query->values[i];

		if (value->type == DB_TEXT && value->length &&
		    memchr(value->bytes, 0, value->length))
			return fault_set(why, "PostgreSQL cannot store a text with a NUL in it");
	}
	return true;
}

/* Numbers go as text too, and nothing has a type: the server reads each as its place demands. */
static void spell_value(const struct db_value *value, struct buffer *spelled)
{
	if (value->type == DB_NUMBER)
		buffer_format(spelled, "%" PRId64, value->number);
	else if (value->type != DB_NULL)
		buffer_add(spelled, value->bytes, value->length);
}

bool pg_send_values(struct pg *pg, const char *name, const char *sql, const struct db_value *values,
                    size_t count)
{
	struct buffer spelled = { .ceiling = INT32_MAX };
	const char **starts = memory_new(count, sizeof *starts);
	int *lengths = memory_new(count, sizeof *lengths);
	int *formats = memory_new(count, sizeof *formats);

	for (size_t i = 0; i < count; i++) {
		size_t start = spelled.length;

		spell_value(&values[i], &spelled);
		lengths[i] = (int)(spelled.length - start);
		formats[i] = values[i].type == DB_BYTES ? BINARY_FORMAT : 0;
		buffer_add(&spelled, "", 1);
	}
	for (size_t i = 0, start = 0; i < count && !spelled.overflowed; i++) {
		starts[i] = values[i].type == DB_NULL ? NULL : spelled.bytes + start;
		start += (size_t)lengths[i] + 1;
	}
	bool sent =
		!spelled.overflowed &&
		(name ? PQsendQueryPrepared(pg->conn, name, (int)count, starts, lengths, formats, 0)
	              : PQsendQueryParams(pg->conn, sql, (int)count, NULL, starts, lengths, formats,
	                                  0));

	free(formats);
	free(lengths);
	free(starts);
	buffer_free(&spelled);
	return sent;
}

/* A DB_BYTES cell owns its bytes. */
static struct db_value read_cell(const PGresult *result, int row, int column)
{
	struct db_value cell = { .type = DB_TEXT,
		                 .bytes = PQgetvalue(result, row, column),
		                 .length = (size_t)PQgetlength(result, row, column) };

	if (PQgetisnull(result, row, column))
		return db_text(NULL);
	if (PQftype(result, column) != BYTEA_OID)
		return cell;
	size_t length = 0;
	unsigned char *bytes = PQunescapeBytea((const unsigned char *)cell.bytes, &length);

	cell = db_bytes(memory_copy(bytes, length), length);
	PQfreemem(bytes);
	return cell;
}

static void deliver_rows(const PGresult *result, const struct db_query *query)
{
	int columns = PQnfields(result);
	struct db_value *cells = memory_new((size_t)columns, sizeof *cells);

	for (int row = 0; row < PQntuples(result); row++) {
		for (int column = 0; column < columns; column++)
			cells[column] = read_cell(result, row, column);
		query->on_row(query->context, cells);
		for (int column = 0; column < columns; column++)
			if (cells[column].type == DB_BYTES)
				free((void *)cells[column].bytes);
	}
	free(cells);
}

void pg_deliver(PGresult *result, struct db_query *query)
{
	if (strncmp(PQcmdStatus(result), "SELECT", strlen("SELECT")) != 0)
		query->changed += strtoll(PQcmdTuples(result), NULL, 10);
	if (query->on_row && PQntuples(result))
		deliver_rows(result, query);
}
