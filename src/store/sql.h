/*
 * Statements written once for all engines. In a template:
 *
 *   :name            a bound argument            {list}          the bound list, for IN (...)
 *   [[ ... ]]        left out if an argument in it is NULL
 *   {now}            the server's clock          {now_millis}    the same, in ms since 1970
 *   {time COLUMN}    comparable with {now}       {millis COLUMN} in ms since 1970
 *   {stamp :name}    from ms, for storing        {now_stamp}     the clock, for storing
 *   {bytes COLUMN}   its length in bytes         {index NAME}    after a table's name
 *   {lock}           locks the rows selected, skipping those that others have locked
 *   {nulls COLUMN}   opens an ORDER BY that follows `COLUMN IS NULL`
 *   {once COLUMN}    ends an INSERT that may meet that unique column's value
 */
#pragma once

#include "base/buffer.h"
#include "store/database.h"

enum {
	SQL_MAX_LIST = 256
};

struct sql_argument {
	const char *name;
	struct db_value value;
};

/* Each is written { "name", value }. */
#define SQL_ARGUMENTS(...) ((const struct sql_argument[]){ __VA_ARGS__, { 0 } })

struct sql_call {
	const char *text;
	const struct sql_argument *arguments;
	const struct db_value *list; /* 1 to SQL_MAX_LIST values */
	size_t list_length;
	void (*on_row)(void *context, const struct db_value *cells);
	void *context;
	int64_t changed; /* out */
};

MUST_USE bool sql_run(struct session *session, struct sql_call *call);

/* The first cell of the last row as a number; `*number` stays as it is if there is no row. */
MUST_USE bool sql_number(struct session *session, const char *text,
                         const struct sql_argument *arguments, int64_t *number);

/* One statement, run for many sets of arguments in few round trips. Start from `{ .text = ... }`.
 */
struct sql_batch {
	const char *text; /* without [[ ]] or {list} */
	struct buffer sql;
	struct db_value *values;
	size_t value_count;
	size_t value_capacity;
	size_t repeat;
};

/* What the arguments point to must last until the batch has run. */
void sql_batch_add(struct sql_batch *batch, const struct session *session,
                   const struct sql_argument *arguments);
/* Inside a transaction. Releases the batch. */
MUST_USE bool sql_batch_run(struct sql_batch *batch, struct session *session);

/* DB_NULL for 0 and for "". */
struct db_value sql_number_or_null(int64_t number);
struct db_value sql_text_or_null(const char *text);

/* Adds a dialect's pattern, with `operand` in place of each @. */
void sql_add_pattern(struct buffer *sql, const char *pattern, const char *operand);
