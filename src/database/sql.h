/*
 * Statements written once for all engines. A mistake in a template fails its call, with a message.
 * sql_pieces.h adds named pieces to this notation. In a template:
 *
 *   :name            a bound argument            {list}          the bound list, for IN (...)
 *   "Name"           a quoted name               {own}           what our tables' names begin with
 *   [[ ... ]]        left out if an argument in it is NULL
 *   {text X}         X as text                   {number X}      X as a whole number
 *   {bytes X}        its length in bytes         {limit N}       after an ORDER BY
 *   {now}            the server's clock          {now_millis}    the same, in ms since 1970
 *   {time COLUMN}    comparable with {now}       {millis COLUMN} in ms since 1970
 *   {stamp MS}       for storing                 {now_stamp}     the clock, for storing
 *   {local_stamp MS}, {local_now}, {time_of_day}, {host_stamp MS}   see dialect.h
 *   {weekday}        by this host's clock; Monday is 0
 *   {lock}           locks the rows selected, skipping those that others have locked
 *   {index NAME}     after a table's name
 *   {nulls COLUMN}   opens an ORDER BY that follows `COLUMN IS NULL`
 *   {once COLUMN}    ends an INSERT that may meet that unique column's value
 *   {changed CONDITION}   that condition, as the index sms_outbox_changed has it
 *   {each_row (...)} the values of an INSERT, for sql_batch_merge_rows
 *   {arrays CAST(:a AS text ARRAY), ...}   a table of a batch's texts and numbers, which then needs
 *                    few statements. Only where the dialect `has_arrays`; it holds every argument.
 *   {ref}            the indexed form of sms_outbox.client_ref
 *
 * And for the sake of SQL Server and Oracle, where each column of a SELECT with a {limit} needs a
 * name of its own, and a bound number in a COALESCE needs {number}:
 *
 *   {locking}        after the table's name, wherever there is a {lock}
 *   {passing}        after a table's name, where rows that others have locked may be left out
 *   {some N}         any N rows; after a condition, in place of an ORDER BY and its {limit}
 *   {along COLUMN}   before {some}: an order that only makes the planner walk that index
 *   {flag CONDITION} 1 or 0, as a condition is no value
 *   {substr X, 1, N}, {trim X}
 *   {key X}          as text, comparable with our row_key   {key_bytes X}   never too few
 *   {name X}         a text, beside our column for a node or a modem in a COALESCE
 *   {word X}         a text in ASCII, for a CASE to compare with literals
 *   {filled :name}   for a column that takes no NULL, where '' would be one
 *   {typed COLUMN}   the unreachable ELSE of a CASE, where that gives its literals a type
 *   {local_time COLUMN}   comparable with {local_now}, whether it has a zone or not
 *   {exact COLUMN}   a time that loses nothing when it is read and bound as {exactly :name}
 *   {keyed} INSERT INTO t (...) {keyed_values KEY} VALUES (...) {keyed_end KEY}   see dialect.h
 */
#pragma once

#include "base/buffer.h"
#include "database/database.h"

#define SQL_WORD "abcdefghijklmnopqrstuvwxyz_"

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

/* Releases the dialect's `schema_lock`. The session's `status` and `why` stay, unless this fails.
 */
void sql_unlock_schema(struct session *session);

/* One statement, run for many sets of arguments in few round trips. Start from `{ .text = ... }`.
 */
struct sql_batch {
	const char *text; /* without [[ ]] or {list} */
	struct buffer sql;
	struct db_value *values;
	size_t value_count;
	size_t value_capacity;
	size_t repeat;
	size_t row_start; /* where {each_row} stands in `sql` */
	size_t row_end;
	uint8_t places[64]; /* which argument each of the first values came from */
	bool has_arrays;
	char *mistake; /* in the template; the batch then fails */
};

/*
 * Give the same names in the same order each time. What the arguments point to must last until the
 * batch has run.
 */
void sql_batch_add(struct sql_batch *batch, const struct session *session,
                   const struct sql_argument *arguments);
/* Makes one INSERT with many rows out of a batch whose statement has {each_row}. */
void sql_batch_merge_rows(struct sql_batch *batch);
/* Inside a transaction. Releases the batch. */
MUST_USE bool sql_batch_run(struct sql_batch *batch, struct session *session);
/* The same, for a statement that gives rows. */
MUST_USE bool sql_batch_read(struct sql_batch *batch, struct session *session,
                             void (*on_row)(void *context, const struct db_value *cells),
                             void *context);

/* DB_NULL for 0 and for "". */
struct db_value sql_number_or_null(int64_t number);
struct db_value sql_text_or_null(const char *text);

/* Adds a template that has no arguments as the engine spells it, for people. */
void sql_spell(const struct db_dialect *dialect, const char *text, struct buffer *sql);
/* The same, for any template: its arguments keep their names, and its [[ ]] stay. */
void sql_spell_for_review(const struct session *session, const char *text, struct buffer *sql);
/* "sms_" on the native layout, and a name that no application has taken on the others. */
const char *sql_own_prefix(const struct database_config *config);
/* Whether {word} is one of those above. */
bool sql_is_built_in(const char *word);

/* A name as the engine stores it. Release with free(). */
char *sql_stored_name(const struct db_dialect *dialect, const char *name);

/* Adds a dialect's pattern, with `operand` in place of each @. */
void sql_add_pattern(struct buffer *sql, const char *pattern, const char *operand);
