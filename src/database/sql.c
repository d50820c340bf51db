#include "database/sql.h"

#include "base/text.h"
#include "database/sql_arrays.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <unicase.h>
#include <unistr.h>

struct expansion {
	const struct db_dialect *dialect;
	const char *own;
	const struct sql_call *call;
	struct sql_batch *into;
	bool met_null;
	bool for_review; /* nothing is bound, and nothing left out */
};

void sql_add_pattern(struct buffer *sql, const char *pattern, const char *operand)
{
	for (const char *at = strchr(pattern, '@'); at; at = strchr(pattern, '@')) {
		buffer_add(sql, pattern, (size_t)(at - pattern));
		buffer_add_text(sql, at[1] == '@' ? "@" : operand);
		pattern = at + (at[1] == '@' ? 2 : 1);
	}
	buffer_add_text(sql, pattern);
}

static void note_mistake(const struct expansion *expansion, const char *what, const char *where)
{
	if (!expansion->into->mistake)
		expansion->into->mistake = text_format("%s at \"%.60s\"", what, where);
}

static void add_value(struct sql_batch *into, struct db_value value)
{
	into->values =
		memory_grow(into->values, into->value_count, &into->value_capacity, sizeof value);
	into->values[into->value_count++] = value;
}

static void bind_value(struct expansion *expansion, struct db_value value)
{
	add_value(expansion->into, value);
	expansion->met_null |= value.type == DB_NULL;
}

/* `text` need not end after `length` bytes. */
static bool is_word(const char *word, const char *text, size_t length)
{
	return *word == *text && strncmp(word, text, length) == 0 && !word[length];
}

/* Returns the length of the name. */
static size_t bind_named(struct expansion *expansion, const char *name)
{
	size_t length = strspn(name, SQL_WORD);
	const struct sql_argument *argument = expansion->call->arguments;

	while (argument && argument->name && !is_word(argument->name, name, length))
		argument++;
	if (!argument || !argument->name)
		note_mistake(expansion, "an unknown argument", name);
	else if (expansion->into->value_count < COUNT_OF(expansion->into->places))
		expansion->into->places[expansion->into->value_count] =
			(uint8_t)(argument - expansion->call->arguments);
	bind_value(expansion, argument && argument->name ? argument->value : db_text(NULL));
	return length;
}

/* Repeating the last value keeps the lengths, and so the statements to prepare, few. */
static void add_list(struct expansion *expansion, struct buffer *sql)
{
	const struct sql_call *call = expansion->call;
	size_t places = 1;

	if (!call->list_length || call->list_length > SQL_MAX_LIST) {
		note_mistake(expansion, "a list that is empty or too long", call->text);
		return;
	}
	while (places < call->list_length)
		places *= 4;
	for (size_t i = 0; i < places; i++) {
		buffer_add_text(sql, i ? ",?" : "?");
		bind_value(expansion,
		           call->list[i < call->list_length ? i : call->list_length - 1]);
	}
}

static void add_nested(struct buffer *sql, const char *outer, const char *inner,
                       const char *operand)
{
	struct buffer inside = { 0 };

	sql_add_pattern(&inside, inner, operand);
	sql_add_pattern(sql, outer, buffer_text(&inside));
	buffer_free(&inside);
}

static const char *either(const char *pattern, const char *usual)
{
	return pattern ? pattern : usual;
}

/* Its value was the last to be bound. */
static void add_filled(struct expansion *expansion, struct buffer *sql)
{
	struct db_value *value = &expansion->into->values[expansion->into->value_count - 1];

	if (expansion->dialect->empty_is_null && value->type == DB_TEXT && !value->length)
		*value = db_text(" ");
	buffer_add_text(sql, "?");
}

static void add_row(const struct expansion *expansion, const char *values, struct buffer *sql)
{
	expansion->into->row_start = sql->length;
	buffer_add_text(sql, values);
	expansion->into->row_end = sql->length;
}

static void add_arrays(const struct expansion *expansion, const char *arrays, struct buffer *sql)
{
	expansion->into->has_arrays = true;
	sql_add_pattern(sql, "unnest(@)", arrays);
}

static const char *add_until_closed(struct expansion *expansion, const char *text,
                                    struct buffer *sql);

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_changed(struct expansion *expansion, const char *condition, struct buffer *sql)
{
	struct buffer pattern = { 0 };

	add_until_closed(
		expansion,
		either(expansion->dialect->changed_rows, "CASE WHEN @ THEN 1 ELSE 0 END = 1"),
		&pattern);
	sql_add_pattern(sql, buffer_text(&pattern), condition);
	buffer_free(&pattern);
}

/* A word of the dialect: the pattern `inner`, as the operand of the pattern `outer`. */
struct spelling {
	const char *word; /* NULL if there is no such word */
	const char *outer;
	const char *inner;
};

static struct spelling find_spelling(const struct db_dialect *dialect, const char *own,
                                     const char *word, size_t length)
{
	const char *any_time = either(dialect->any_time, dialect->time_key);
	const char *as_key = either(dialect->as_key, dialect->as_text);
	const struct spelling spellings[] = {
		{ "millis", dialect->to_millis, any_time },
		{ "time", "@", dialect->time_key },
		{ "text", "@", dialect->as_text },
		{ "number", "@", dialect->as_number },
		{ "bytes", "@", dialect->byte_length },
		{ "limit", "@", dialect->limit },
		{ "own", "@", own },
		{ "stamp", "@", dialect->from_millis },
		{ "now", "@", dialect->now },
		{ "now_millis", "@", dialect->now_millis },
		{ "now_stamp", dialect->to_stamp, dialect->now },
		{ "local_now", "@", dialect->local_now },
		{ "local_stamp", "@", dialect->to_local_stamp },
		{ "time_of_day", "@", dialect->time_of_day },
		{ "host_stamp", "@", either(dialect->to_host_stamp, dialect->to_local_stamp) },
		{ "index", "@", dialect->use_index },
		{ "lock", "@", dialect->lock_rows },
		{ "nulls", "@", dialect->nulls_need_order ? "@," : "" },
		{ "once", "@", dialect->skip_duplicate },
		{ "ref", "@", dialect->unique_ref },
		{ "locking", "@", dialect->lock_hint },
		{ "passing", "@", dialect->pass_hint },
		{ "some", "@", either(dialect->any_rows, dialect->limit) },
		{ "along", "@", dialect->any_rows ? "" : "ORDER BY @" },
		{ "flag", "@", "CASE WHEN @ THEN 1 ELSE 0 END" },
		{ "substr", "@", either(dialect->substring, "substr(@)") },
		{ "trim", "@", either(dialect->trimmed, "trim(@)") },
		{ "key", "@", as_key },
		{ "key_bytes", either(dialect->key_length, dialect->byte_length), as_key },
		{ "name", "@", either(dialect->as_name, "@") },
		{ "word", "@", either(dialect->as_word, dialect->as_text) },
		{ "typed", "@", either(dialect->typed, "@") },
		{ "local_time", "@", any_time },
		{ "exact", dialect->exact_in_millis ? dialect->to_millis : "@", dialect->time_key },
		{ "exactly", "@", dialect->exact_in_millis ? dialect->from_millis : "@" },
		{ "keyed", "@", dialect->before_insert },
		{ "keyed_values", "@", dialect->before_values },
		{ "keyed_end", "@", dialect->after_insert },
	};

	for (size_t i = 0; i < COUNT_OF(spellings); i++)
		if (is_word(spellings[i].word, word, length))
			return spellings[i];
	return (struct spelling){ 0 };
}

static void add_spelling(const struct expansion *expansion, const char *word, size_t length,
                         const char *operand, struct buffer *sql)
{
	struct spelling spelling = find_spelling(expansion->dialect, expansion->own, word, length);

	if (spelling.word)
		add_nested(sql, spelling.outer, either(spelling.inner, ""), operand);
	else
		note_mistake(expansion, "an unknown word", word);
}

bool sql_is_built_in(const char *word)
{
	return names_include("list filled changed weekday each_row arrays", word) ||
	       find_spelling(&(struct db_dialect){ 0 }, "", word, strlen(word)).word;
}

char *sql_stored_name(const struct db_dialect *dialect, const char *name)
{
	struct buffer capitals = { 0 };
	bool has_capitals = false;
	ucs4_t letter = 0;
	uint8_t bytes[4];

	for (const uint8_t *at = (const uint8_t *)name;
	     dialect->capitalises && (at = u8_next(&letter, at));) {
		has_capitals |= uc_tolower(letter) != letter;
		buffer_add(&capitals, bytes,
		           (size_t)u8_uctomb(bytes, uc_toupper(letter), sizeof bytes));
	}
	char *stored = text_new(capitals.length && !has_capitals ? capitals.bytes : name);

	buffer_free(&capitals);
	return stored;
}

static bool is_ascii(const char *text, const char *end)
{
	while (text < end && !(*text & 0x80))
		text++;
	return text == end;
}

/* `text` is at a quote. Returns what follows the closing one. */
static const char *add_quoted(const struct expansion *expansion, const char *text,
                              struct buffer *sql)
{
	const char *end = strchr(text + 1, *text);

	if (!end) {
		note_mistake(expansion, "a quote that is not closed", text);
		return text + strlen(text);
	}
	if (*text == '"') {
		char *name = memory_copy(text + 1, (size_t)(end - text - 1));
		char *stored = sql_stored_name(expansion->dialect, name);

		sql_add_pattern(sql, expansion->dialect->quoted, stored);
		free(stored);
		free(name);
	} else {
		if (expansion->dialect->marks_unicode && !is_ascii(text, end))
			buffer_add_text(sql, "N");
		buffer_add(sql, text, (size_t)(end + 1 - text));
	}
	return end + 1;
}

/* `text` follows a '{'. Returns what follows the '}'. */
/* NOLINTNEXTLINE(misc-no-recursion): only as deep as our own templates nest */
static const char *add_braces(struct expansion *expansion, const char *text, struct buffer *sql)
{
	size_t length = strspn(text, SQL_WORD);
	struct buffer operand = { 0 };
	const char *end =
		add_until_closed(expansion, text + length + (text[length] == ' '), &operand);

	if (expansion->for_review &&
	    (text_starts_with(text, "list}") || text_starts_with(text, "weekday}")))
		buffer_format(sql, ":%.*s", (int)length, text);
	else if (expansion->for_review && text_starts_with(text, "filled :"))
		buffer_add_text(sql, buffer_text(&operand));
	else if (text_starts_with(text, "each_row "))
		add_row(expansion, buffer_text(&operand), sql);
	else if (text_starts_with(text, "arrays "))
		add_arrays(expansion, buffer_text(&operand), sql);
	else if (text_starts_with(text, "list}"))
		add_list(expansion, sql);
	else if (text_starts_with(text, "filled :"))
		add_filled(expansion, sql);
	else if (text_starts_with(text, "changed "))
		add_changed(expansion, buffer_text(&operand), sql);
	else if (text_starts_with(text, "weekday}"))
		buffer_format(sql, "%d", (clock_local(clock_wall()).tm_wday + 6) % 7);
	else
		add_spelling(expansion, text, length, buffer_text(&operand), sql);
	buffer_free(&operand);
	if (*end != '}')
		note_mistake(expansion, "a { that is not closed", text);
	return end + (*end == '}');
}

/* `text` follows a "[[". Returns what follows the "]]". */
/* NOLINTNEXTLINE(misc-no-recursion) */
static const char *add_optional(struct expansion *expansion, const char *text, struct buffer *sql)
{
	const char *start = text;
	size_t length = sql->length;
	size_t value_count = expansion->into->value_count;

	expansion->met_null = false;
	buffer_add_text(sql, expansion->for_review ? "[[" : "");
	text = add_until_closed(expansion, text, sql);
	buffer_add_text(sql, expansion->for_review ? "]]" : "");
	if (expansion->met_null) {
		buffer_cut(sql, length);
		expansion->into->value_count = value_count;
	}
	if (text_starts_with(text, "]]"))
		return text + 2;
	note_mistake(expansion, "a [[ that is not closed", start);
	return text;
}

/* Returns the end of the text, or the first '}' or ']' that it did not open. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static const char *add_until_closed(struct expansion *expansion, const char *text,
                                    struct buffer *sql)
{
	for (;;) {
		size_t plain = strcspn(text, ":{}[]'\"");

		buffer_add(sql, text, plain);
		text += plain;
		if (*text == ':' && expansion->for_review) {
			buffer_add(sql, text++, 1);
		} else if (*text == ':') {
			buffer_add_text(sql, "?");
			text += 1 + bind_named(expansion, text + 1);
		} else if (*text == '{') {
			text = add_braces(expansion, text + 1, sql);
		} else if (text_starts_with(text, "[[")) {
			text = add_optional(expansion, text + 2, sql);
		} else if (*text == '"' || *text == '\'') {
			text = add_quoted(expansion, text, sql);
		} else {
			return text;
		}
	}
}

const char *sql_own_prefix(const struct database_config *config)
{
	return either(config->scratch_prefix, layout_traits(config)->own_prefix);
}

/* Replaces the text of `into`, and adds to its values. */
static void expand(const struct session *session, const struct sql_call *call,
                   struct sql_batch *into)
{
	struct expansion expansion = { session->dialect, sql_own_prefix(session->config), call,
		                       .into = into };

	buffer_clear(&into->sql);
	const char *end = add_until_closed(&expansion, call->text, &into->sql);
	if (*end)
		note_mistake(&expansion, "a bracket that does not belong", end);
}

void sql_spell(const struct db_dialect *dialect, const char *text, struct buffer *sql)
{
	struct sql_batch values = { 0 };

	add_until_closed(
		&(struct expansion){ dialect, "", &(struct sql_call){ 0 }, .into = &values }, text,
		sql);
	free(values.values);
	free(values.mistake);
}

void sql_spell_for_review(const struct session *session, const char *text, struct buffer *sql)
{
	struct expansion expansion = { session->dialect, sql_own_prefix(session->config),
		                       .into = &(struct sql_batch){ 0 }, .for_review = true };

	add_until_closed(&expansion, text, sql);
	free(expansion.into->mistake);
}

static bool run_and_release(struct sql_batch *batch, struct session *session, struct sql_call *call)
{
	bool ran = true;

	if (batch->mistake) {
		session->status = DB_REFUSED;
		ran = fault_set(&session->why, "this is a fault in smsbridge: a statement has %s",
		                batch->mistake);
	} else if (batch->repeat) {
		struct db_query query = { .sql = buffer_text(&batch->sql),
			                  .values = batch->values,
			                  .value_count = batch->value_count / batch->repeat,
			                  .repeat = batch->repeat,
			                  .on_row = call->on_row,
			                  .context = call->context };
		ran = batch->has_arrays ? sql_run_with_arrays(session, &query)
		                        : session_run(session, &query);
		call->changed = query.changed;
	}
	buffer_free(&batch->sql);
	free(batch->values);
	free(batch->mistake);
	return ran;
}

bool sql_run(struct session *session, struct sql_call *call)
{
	struct sql_batch batch = { .repeat = 1 };

	expand(session, call, &batch);
	return run_and_release(&batch, session, call);
}

bool sql_number(struct session *session, const char *text, const struct sql_argument *arguments,
                int64_t *number)
{
	return sql_run(session, &(struct sql_call){ text, arguments, .on_row = db_read_number,
	                                            .context = number });
}

void sql_unlock_schema(struct session *session)
{
	struct session outcome = *session;
	int64_t released = 0;

	if (session->dialect->schema_unlock && session->status != DB_LOST &&
	    sql_number(session, session->dialect->schema_unlock, NULL, &released))
		*session = outcome;
}

void sql_batch_add(struct sql_batch *batch, const struct session *session,
                   const struct sql_argument *arguments)
{
	size_t width = batch->repeat ? batch->value_count / batch->repeat : 0;

	/* Expanding costs more than some engines take to run it. {filled} changes values, though.
	 */
	if (width && width <= COUNT_OF(batch->places) && !batch->mistake &&
	    !session->dialect->empty_is_null)
		for (size_t i = 0; i < width; i++)
			add_value(batch, arguments[batch->places[i]].value);
	else
		expand(session, &(struct sql_call){ .text = batch->text, .arguments = arguments },
		       batch);
	batch->repeat++;
}

void sql_batch_merge_rows(struct sql_batch *batch)
{
	char *whole = text_new(buffer_text(&batch->sql));

	assert(batch->row_end);
	buffer_cut(&batch->sql, batch->row_end);
	for (; batch->repeat > 1; batch->repeat--) {
		buffer_add_text(&batch->sql, ", ");
		buffer_add(&batch->sql, whole + batch->row_start,
		           batch->row_end - batch->row_start);
	}
	buffer_add_text(&batch->sql, whole + batch->row_end);
	free(whole);
}

bool sql_batch_run(struct sql_batch *batch, struct session *session)
{
	return run_and_release(batch, session, &(struct sql_call){ 0 });
}

bool sql_batch_read(struct sql_batch *batch, struct session *session,
                    void (*on_row)(void *context, const struct db_value *cells), void *context)
{
	return run_and_release(batch, session,
	                       &(struct sql_call){ .on_row = on_row, .context = context });
}

struct db_value sql_number_or_null(int64_t number)
{
	return number ? db_number(number) : db_text(NULL);
}

struct db_value sql_text_or_null(const char *text)
{
	return db_text(text && *text ? text : NULL);
}
