#include "store/sql.h"

#include "base/text.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

struct expansion {
	const struct db_dialect *dialect;
	const struct sql_call *call;
	struct sql_batch *into;
	bool met_null;
};

void sql_add_pattern(struct buffer *sql, const char *pattern, const char *operand)
{
	for (const char *at = strchr(pattern, '@'); at; at = strchr(pattern, '@')) {
		buffer_add(sql, pattern, (size_t)(at - pattern));
		buffer_add_text(sql, operand);
		pattern = at + 1;
	}
	buffer_add_text(sql, pattern);
}

static void bind_value(struct expansion *expansion, struct db_value value)
{
	struct sql_batch *into = expansion->into;

	into->values =
		memory_grow(into->values, into->value_count, &into->value_capacity, sizeof value);
	into->values[into->value_count++] = value;
	expansion->met_null |= value.type == DB_NULL;
}

/* Returns the length of the name. */
static size_t bind_named(struct expansion *expansion, const char *name)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz_");
	const struct sql_argument *argument = expansion->call->arguments;

	assert(argument);
	while (argument->name &&
	       (strncmp(argument->name, name, length) != 0 || argument->name[length]))
		argument++;
	assert(argument->name);
	bind_value(expansion, argument->value);
	return length;
}

/* Repeating the last value keeps the lengths, and so the statements to prepare, few. */
static void add_list(struct expansion *expansion)
{
	const struct sql_call *call = expansion->call;
	size_t places = 1;

	assert(call->list_length > 0 && call->list_length <= SQL_MAX_LIST);
	while (places < call->list_length)
		places *= 4;
	for (size_t i = 0; i < places; i++) {
		buffer_add_text(&expansion->into->sql, i ? ",?" : "?");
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

static void add_spelling(struct expansion *expansion, const char *word, const char *operand)
{
	const struct db_dialect *dialect = expansion->dialect;
	const struct {
		const char *word;
		const char *outer;
		const char *inner;
	} spellings[] = {
		{ "millis", dialect->to_millis, dialect->time_key },
		{ "time", "@", dialect->time_key },
		{ "stamp", dialect->from_millis, "@" },
		{ "now", "@", dialect->now },
		{ "now_millis", dialect->to_millis, dialect->now },
		{ "now_stamp", dialect->to_stamp, dialect->now },
		{ "bytes", "@", dialect->byte_length },
		{ "index", "@", dialect->use_index },
		{ "lock", "@", dialect->lock_rows },
		{ "nulls", "@", dialect->nulls_need_order ? "@," : "" },
		{ "once", "@", dialect->skip_duplicate },
	};
	size_t i = 0;

	while (!text_equal(spellings[i].word, word)) {
		i++;
		assert(i < COUNT_OF(spellings));
	}
	if (operand[0] == ':') {
		bind_named(expansion, operand + 1);
		operand = "?";
	}
	add_nested(&expansion->into->sql, spellings[i].outer, spellings[i].inner, operand);
}

/* `text` follows a '{'. Returns the length up to and with the '}'. */
static size_t add_braces(struct expansion *expansion, const char *text)
{
	char word[64] = "";
	size_t length = strcspn(text, "}");

	assert(text[length] && length < sizeof word);
	memcpy(word, text, length);
	char *operand = word + strcspn(word, " ");
	if (*operand)
		*operand++ = '\0';
	if (text_equal(word, "list"))
		add_list(expansion);
	else
		add_spelling(expansion, word, operand);
	return length + 1;
}

/* Replaces the text of `into`, and adds to its values. */
static void expand(const struct db_dialect *dialect, const struct sql_call *call,
                   struct sql_batch *into)
{
	struct expansion expansion = { dialect, call, into, false };
	size_t optional_text = 0;
	size_t optional_values = 0;

	buffer_clear(&into->sql);
	for (const char *text = call->text; *text;) {
		size_t plain = strcspn(text, ":{[]");

		buffer_add(&into->sql, text, plain);
		text += plain;
		if (*text == ':') {
			buffer_add_text(&into->sql, "?");
			text += 1 + bind_named(&expansion, text + 1);
		} else if (*text == '{') {
			text += 1 + add_braces(&expansion, text + 1);
		} else if (*text == '[') {
			optional_text = into->sql.length;
			optional_values = into->value_count;
			expansion.met_null = false;
			text += 2;
		} else if (*text == ']') {
			if (expansion.met_null) {
				buffer_cut(&into->sql, optional_text);
				into->value_count = optional_values;
			}
			text += 2;
		}
	}
}

static bool run_and_release(struct sql_batch *batch, struct session *session, struct sql_call *call)
{
	bool ran = true;

	if (batch->repeat) {
		struct db_query query = { .sql = buffer_text(&batch->sql),
			                  .values = batch->values,
			                  .value_count = batch->value_count / batch->repeat,
			                  .repeat = batch->repeat,
			                  .on_row = call->on_row,
			                  .context = call->context };
		ran = session_run(session, &query);
		call->changed = query.changed;
	}
	buffer_free(&batch->sql);
	free(batch->values);
	return ran;
}

bool sql_run(struct session *session, struct sql_call *call)
{
	struct sql_batch batch = { .repeat = 1 };

	expand(session->dialect, call, &batch);
	return run_and_release(&batch, session, call);
}

bool sql_number(struct session *session, const char *text, const struct sql_argument *arguments,
                int64_t *number)
{
	return sql_run(session, &(struct sql_call){ text, arguments, .on_row = db_read_number,
	                                            .context = number });
}

void sql_batch_add(struct sql_batch *batch, const struct session *session,
                   const struct sql_argument *arguments)
{
	expand(session->dialect, &(struct sql_call){ .text = batch->text, .arguments = arguments },
	       batch);
	batch->repeat++;
}

bool sql_batch_run(struct sql_batch *batch, struct session *session)
{
	return run_and_release(batch, session, &(struct sql_call){ 0 });
}

struct db_value sql_number_or_null(int64_t number)
{
	return number ? db_number(number) : db_text(NULL);
}

struct db_value sql_text_or_null(const char *text)
{
	return db_text(text && *text ? text : NULL);
}
