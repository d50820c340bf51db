#include "database/sql_arrays.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	/* A statement should leave in one piece; see FLIGHT_BYTES in postgres_query.c. */
	ARRAY_BYTES = 4500
};

static void add_quoted(struct buffer *array, const char *text, size_t length)
{
	size_t from = 0;

	buffer_add_text(array, "\"");
	for (size_t i = 0; i < length; i++) {
		if (text[i] != '"' && text[i] != '\\')
			continue;
		buffer_add(array, text + from, i - from);
		buffer_add_text(array, "\\");
		from = i;
	}
	buffer_add(array, text + from, length - from);
	buffer_add_text(array, "\"");
}

/* Returns by how many bytes the array grew. */
static size_t add_element(struct buffer *array, const struct db_value *value)
{
	size_t before = array->length;

	buffer_add_text(array, before ? "," : "{");
	if (value->type == DB_NULL)
		buffer_add_text(array, "NULL");
	else if (value->type == DB_NUMBER)
		buffer_format(array, "%" PRId64, value->number);
	else
		add_quoted(array, value->bytes, value->length);
	return array->length - before;
}

bool sql_run_with_arrays(struct session *session, struct db_query *query)
{
	size_t width = query->value_count;
	struct buffer *arrays = memory_new(width, sizeof *arrays);
	struct db_value *values = memory_new(width, sizeof *values);
	bool ran = true;

	for (size_t round = 0; ran && round < query->repeat;) {
		struct db_query part = { .sql = query->sql,
			                 .values = values,
			                 .value_count = width };

		for (size_t bytes = 0; round < query->repeat && bytes < ARRAY_BYTES; round++)
			for (size_t i = 0; i < width; i++)
				bytes += add_element(&arrays[i], &query->values[round * width + i]);
		for (size_t i = 0; i < width; i++) {
			buffer_add_text(&arrays[i], "}");
			values[i] = (struct db_value){ DB_TEXT, .bytes = arrays[i].bytes,
				                       .length = arrays[i].length };
		}
		ran = session_run(session, &part);
		query->changed += part.changed;
		for (size_t i = 0; i < width; i++)
			buffer_clear(&arrays[i]);
	}
	for (size_t i = 0; i < width; i++)
		buffer_free(&arrays[i]);
	free(arrays);
	free(values);
	return ran;
}
