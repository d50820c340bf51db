#include "sim/fields.h"

#include "base/text.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* A bare value stays text until its field's kind is known: 0012 may be a PIN, 11E5 a PDU. */
static json_t *parse_value(const char **at)
{
	const char *start = *at;
	json_error_t error;

	if (*start != '"' && *start != '[') {
		*at += strcspn(start, BLANKS);
		return json_stringn(start, (size_t)(*at - start));
	}

	json_t *value = json_loads(start, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL,
	                           &error);
	*at += value ? error.position : 0;
	return value;
}

static bool parse_pair(const char **at, json_t *given, struct fault *why)
{
	size_t length = strcspn(*at, "=" BLANKS);
	char *name = memory_copy(*at, length);
	bool has_value = (*at)[length] == '=';

	*at += length + has_value;
	bool parsed =
		json_object_set_new(given, name, has_value ? parse_value(at) : json_true()) == 0 ||
		fault_set(why, "cannot read the value of '%s'", name);
	free(name);
	return parsed;
}

static json_t *parse_words(const char *at, struct fault *why)
{
	size_t length = strcspn(at, BLANKS);
	json_t *given = json_object();

	json_object_set_new(given, "do", json_stringn(at, length));
	for (at += length; *(at += strspn(at, BLANKS));) {
		if (!parse_pair(&at, given, why)) {
			json_decref(given);
			return NULL;
		}
	}
	return given;
}

json_t *sim_fields_parse(const char *line, struct fault *why)
{
	json_error_t error;

	line += strspn(line, BLANKS);
	if (*line != '{')
		return parse_words(line, why);

	json_t *given = json_loads(line, JSON_ALLOW_NUL, &error);
	if (!given)
		fault_format(why, "invalid JSON at byte %d", error.position);
	return given;
}

static bool within(const struct sim_field *field, int64_t number)
{
	return number >= field->lowest && number <= field->highest;
}

static json_t *as_flag(const json_t *value)
{
	if (json_is_true(value) || text_equal(json_string_value(value), "true"))
		return json_true();
	if (json_is_false(value) || text_equal(json_string_value(value), "false"))
		return json_false();
	return NULL;
}

static json_t *as_number(const struct sim_field *field, const json_t *value)
{
	int64_t number = json_integer_value(value);
	bool whole = json_is_integer(value) ||
	             (json_is_string(value) && text_to_number(json_string_value(value), &number));

	return whole && within(field, number) ? json_integer(number) : NULL;
}

static json_t *as_text(const struct sim_field *field, json_t *value)
{
	json_t *text = json_is_integer(value)
	                       ? json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
	                       : json_incref(value);

	if (json_is_string(text) && within(field, (int64_t)json_string_length(text)))
		return text;
	json_decref(text);
	return NULL;
}

static json_t *as_hex(const struct sim_field *field, json_t *value)
{
	size_t length = json_string_length(value);

	if (!json_is_string(value) || length % 2 || !within(field, (int64_t)length / 2) ||
	    strspn(json_string_value(value), "0123456789ABCDEFabcdef") != length)
		return NULL;
	return json_incref(value);
}

static json_t *as_choice(const struct sim_field *field, const json_t *value)
{
	for (int i = 0; field->choices[i]; i++)
		if (text_alike(field->choices[i], json_string_value(value)))
			return json_integer(i);
	return NULL;
}

static json_t *as_numbers(const struct sim_field *field, json_t *value)
{
	for (size_t i = 0; i < json_array_size(value); i++) {
		const json_t *item = json_array_get(value, i);

		if (!json_is_integer(item) || !within(field, json_integer_value(item)))
			return NULL;
	}
	return json_is_array(value) ? json_incref(value) : NULL;
}

/* NULL if the value does not fit the field. */
static json_t *convert(const struct sim_field *field, json_t *value)
{
	switch (field->kind) {
	case SIM_FLAG:
		return as_flag(value);
	case SIM_NUMBER:
		return as_number(field, value);
	case SIM_TEXT:
		return as_text(field, value);
	case SIM_HEX:
		return as_hex(field, value);
	case SIM_CHOICE:
		return as_choice(field, value);
	case SIM_NUMBERS:
		return as_numbers(field, value);
	}
	return NULL;
}

static bool refuse_value(const struct sim_field *field, struct fault *why)
{
	static const char *const ranges[] = { [SIM_NUMBER] = "a whole number",
		                              [SIM_TEXT] = "text, with a length",
		                              [SIM_HEX] = "octets in hex, with a count",
		                              [SIM_NUMBERS] = "a list of numbers" };
	struct buffer choices = { 0 };

	if (field->kind == SIM_FLAG)
		return fault_set(why, "'%s' takes true or false", field->name);
	if (field->kind != SIM_CHOICE)
		return fault_set(why, "'%s' takes %s from %" PRId64 " to %" PRId64, field->name,
		                 ranges[field->kind], field->lowest, field->highest);
	for (size_t i = 0; field->choices[i]; i++)
		buffer_format(&choices, " %s", field->choices[i]);
	fault_format(why, "'%s' takes one of:%s", field->name, buffer_text(&choices));
	buffer_free(&choices);
	return false;
}

static const struct sim_field *find_field(const struct sim_field *table, const char *name)
{
	for (; table->name; table++)
		if (text_equal(table->name, name))
			return table;
	return NULL;
}

bool sim_fields_check(json_t *given, const struct sim_field *table, struct fault *why)
{
	for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
		const struct sim_field *field = find_field(table, json_object_iter_key(at));

		if (!field)
			return fault_set(why, "unknown name '%s'", json_object_iter_key(at));

		json_t *value = convert(field, json_object_iter_value(at));
		if (!value)
			return refuse_value(field, why);
		json_object_iter_set_new(given, at, value);
	}
	for (; table->name; table++)
		if (table->required && !json_object_get(given, table->name))
			return fault_set(why, "'%s' is missing", table->name);
	return true;
}

int64_t sim_field_number(const json_t *given, const char *name, int64_t absent)
{
	const json_t *value = json_object_get(given, name);

	return value ? json_integer_value(value) : absent;
}

bool sim_field_flag(const json_t *given, const char *name, bool absent)
{
	const json_t *value = json_object_get(given, name);

	return value ? json_is_true(value) : absent;
}

const char *sim_field_text(const json_t *given, const char *name, const char *absent)
{
	const json_t *value = json_object_get(given, name);

	return value ? json_string_value(value) : absent;
}

void sim_field_add_octets(const json_t *given, const char *name, struct buffer *octets)
{
	const char *hex = sim_field_text(given, name, "");
	size_t length = strlen(hex) / 2;
	uint8_t *bytes = memory_new(length, 1);

	sodium_hex2bin(bytes, length, hex, 2 * length, NULL, NULL, NULL);
	buffer_add(octets, bytes, length);
	free(bytes);
}

void sim_fields_store(const json_t *given, const struct sim_field *table, void *target)
{
	for (; table->name; table++) {
		const json_t *value = json_object_get(given, table->name);
		void *member = (char *)target + table->offset;

		if (json_is_boolean(value))
			*(bool *)member = json_is_true(value);
		else if (json_is_integer(value))
			*(int64_t *)member = json_integer_value(value);
		else if (json_is_string(value))
			text_copy(member, (size_t)table->highest + 1, json_string_value(value));
	}
}

json_t *sim_fields_load(const struct sim_field *table, const void *source)
{
	json_t *fields = json_object();

	for (; table->name; table++) {
		const void *member = (const char *)source + table->offset;
		json_t *value = NULL;

		if (table->kind == SIM_FLAG)
			value = json_boolean(*(const bool *)member);
		else if (table->kind == SIM_TEXT)
			value = json_string(member);
		else
			value = json_integer(*(const int64_t *)member);
		json_object_set_new(fields, table->name, value);
	}
	return fields;
}
