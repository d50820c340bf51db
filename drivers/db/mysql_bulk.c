/* Many rounds of one statement in one round trip. Only MariaDB and its library can. */
#include "db/mysql_link.h"

#include "base/memory.h"

#include <string.h>

#ifdef MARIADB_PACKAGE_VERSION

enum {
	BULK_BYTES = 256 << 10, /* well under any usual max_allowed_packet */
	VALUE_OVERHEAD = 10
};

/* Earlier servers run a table's triggers wrongly in bulk (MDEV-24411, MDEV-34958). */
static bool bulk_is_sound(const struct my *my)
{
	long series = my->version / 100;

	if (!my->mariadb || my->logs_statements)
		return false;
	return my->version >= 110702 || (series == 1104 && my->version >= 110405) ||
	       (series == 1011 && my->version >= 101111);
}

/* A place has one type for the whole command. */
static bool admit_round(const struct db_value *values, size_t count, enum db_type *types,
                        size_t *bytes)
{
	for (size_t i = 0; i < count; i++) {
		*bytes += VALUE_OVERHEAD + values[i].length;
		if (types[i] == DB_NULL)
			types[i] = values[i].type;
		else if (values[i].type != DB_NULL && values[i].type != types[i])
			return false;
	}
	return *bytes <= BULK_BYTES;
}

size_t my_bulk_rounds(const struct my *my, MYSQL_STMT *statement, const struct db_query *query,
                      size_t first)
{
	size_t count = query->value_count;
	size_t round = first;
	size_t bytes = 0;

	if (query->repeat < 2 || !count || mysql_stmt_field_count(statement) || !bulk_is_sound(my))
		return 0;
	if (strstr(query->sql, "SELECT ")) /* INSERT ... SELECT does not run in bulk */
		return 0;
	enum db_type *types = memory_new(count, sizeof *types);

	while (round < query->repeat &&
	       admit_round(&query->values[round * count], count, types, &bytes))
		round++;
	free(types);
	return round - first;
}

/* The library takes an array of numbers, or one of pointers to strings. */
static void bind_column(MYSQL_BIND *bind, const struct db_value *values, size_t stride,
                        size_t rounds)
{
	enum db_type type = DB_TEXT;

	for (size_t round = 0; round < rounds; round++)
		if (values[round * stride].type != DB_NULL)
			type = values[round * stride].type;
	bind->buffer_type = my_field_type(type);
	bind->buffer = memory_new(rounds, type == DB_NUMBER ? sizeof(int64_t) : sizeof(char *));
	bind->length = memory_new(rounds, sizeof *bind->length);
	bind->u.indicator = memory_new(rounds, 1);
	for (size_t round = 0; round < rounds; round++) {
		const struct db_value *value = &values[round * stride];

		if (type == DB_NUMBER)
			((int64_t *)bind->buffer)[round] = value->number;
		else
			((const char **)bind->buffer)[round] = value->bytes ? value->bytes : "";
		bind->length[round] = value->length;
		if (value->type == DB_NULL)
			bind->u.indicator[round] = STMT_INDICATOR_NULL;
	}
}

bool my_bulk_execute(MYSQL_STMT *statement, const struct db_query *query, size_t first,
                     size_t rounds)
{
	size_t count = query->value_count;
	MYSQL_BIND *binds = memory_new(count, sizeof *binds);
	unsigned array_size = (unsigned)rounds;

	for (size_t i = 0; i < count; i++)
		bind_column(&binds[i], &query->values[first * count + i], count, rounds);
	bool done = mysql_stmt_attr_set(statement, STMT_ATTR_ARRAY_SIZE, &array_size) == 0 &&
	            mysql_stmt_bind_param(statement, binds) == 0 &&
	            mysql_stmt_execute(statement) == 0;

	array_size = 0;
	mysql_stmt_attr_set(statement, STMT_ATTR_ARRAY_SIZE, &array_size);
	for (size_t i = 0; i < count; i++) {
		free(binds[i].buffer);
		free(binds[i].length);
		free(binds[i].u.indicator);
	}
	free(binds);
	return done;
}

#else

size_t my_bulk_rounds(const struct my *my, MYSQL_STMT *statement, const struct db_query *query,
                      size_t first)
{
	(void)my, (void)statement, (void)query, (void)first;
	return 0;
}

bool my_bulk_execute(MYSQL_STMT *statement, const struct db_query *query, size_t first,
                     size_t rounds)
{
	(void)statement, (void)query, (void)first, (void)rounds;
	return false;
}

#endif
