#include "base/text_template.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static const char known_fields[] =
	"id type node database summary sender body data modem parts sent_at received_at rule "
	"keyword rest match message_id client_ref recipient status attempts delivered_at "
	"error_code error_text state at code severity";

struct field {
	const char *start; /* NULL if there is no more */
	const char *end;
	char name[32];
	char filter[32];
};

/* Braces around anything but a word, as in nested JSON, are text. */
static struct field next_field(const char *text)
{
	static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.";

	for (const char *start = strstr(text, "{{"); start; start = strstr(start + 1, "{{")) {
		const char *name = start + 2 + strspn(start + 2, " ");
		size_t length = strspn(name, word);
		const char *bar = name + length + strspn(name + length, " ");
		const char *filter = *bar == '|' ? bar + 1 + strspn(bar + 1, " ") : bar;
		size_t filter_length = *bar == '|' ? strspn(filter, word) : 0;
		const char *end = filter + filter_length + strspn(filter + filter_length, " ");
		struct field field = { start, end, "", "" };

		if (!length || !text_starts_with(end, "}}"))
			continue;
		field.end += 2;
		memcpy(field.name, name, (size_t)least((int64_t)length, sizeof field.name - 1));
		memcpy(field.filter, filter,
		       (size_t)least((int64_t)filter_length, sizeof field.filter - 1));
		return field;
	}
	return (struct field){ 0 };
}

enum template_place text_template_place(const char *media_type)
{
	char type[64] = "";

	for (size_t i = 0; media_type[i] && media_type[i] != ';' && i + 1 < sizeof type; i++)
		type[i] = (char)tolower((unsigned char)media_type[i]);
	if (strstr(type, "json"))
		return TEMPLATE_JSON;
	if (strstr(type, "urlencoded"))
		return TEMPLATE_URL;
	return strstr(type, "xml") || strstr(type, "html") ? TEMPLATE_XML : TEMPLATE_TEXT;
}

bool text_template_check(const char *text, struct fault *why)
{
	for (struct field field = next_field(text); field.start; field = next_field(field.end)) {
		if (!names_include(known_fields, field.name))
			return fault_set(why, "there is no field {{%s}}; there are: %s", field.name,
			                 known_fields);
		if (field.filter[0] && !text_equal(field.filter, "html"))
			return fault_set(why, "after the | in {{%s}}, only html may stand",
			                 field.name);
	}
	return true;
}

bool text_template_has_fields(const char *text)
{
	return text && next_field(text).start;
}

static void add_markup(unsigned char byte, bool quotes, struct buffer *filled)
{
	if (byte == '&' || byte == '<' || byte == '>')
		buffer_add_text(filled, byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : "&gt;");
	else if (quotes && (byte == '"' || byte == '\''))
		buffer_format(filled, "&#%d;", byte);
	else
		buffer_add(filled, byte < ' ' && !strchr("\t\r\n", byte) ? " " : (char *)&byte, 1);
}

static void add_json(const struct buffer *value, struct buffer *filled)
{
	json_t *string = json_stringn(buffer_text(value), value->length);
	char *quoted = json_dumps(string, JSON_ENCODE_ANY);

	if (quoted)
		buffer_add(filled, quoted + 1, strlen(quoted) - 2);
	free(quoted);
	json_decref(string);
}

static void add_escaped(const struct buffer *value, enum template_place place,
                        struct buffer *filled)
{
	if (place == TEMPLATE_JSON) {
		add_json(value, filled);
		return;
	}
	/* Dots too, as a path's segment of two dots would lead upwards. */
	for (size_t i = 0; i < value->length; i++) {
		unsigned char byte = (unsigned char)value->bytes[i];

		if (place == TEMPLATE_XML)
			add_markup(byte, true, filled);
		else if (place == TEMPLATE_URL && !isalnum(byte) && byte != '-' && byte != '_')
			buffer_format(filled, "%%%02X", byte);
		else
			buffer_add(filled,
			           place == TEMPLATE_LINE && iscntrl(byte) ? " " : (char *)&byte,
			           1);
	}
}

static void add_field(const struct field *field, const json_t *fields, enum template_place place,
                      struct buffer *filled)
{
	const json_t *given = json_object_get(fields, field->name);
	const char *text = json_string_value(given);
	struct buffer value = { 0 };

	if (json_is_integer(given))
		buffer_format(&value, "%lld", (long long)json_integer_value(given));
	for (size_t i = 0; i < json_string_length(given); i++)
		if (text[i] && field->filter[0])
			add_markup((unsigned char)text[i], false, &value);
		else if (text[i])
			buffer_add(&value, &text[i], 1);
	add_escaped(&value, place, filled);
	buffer_free(&value);
}

void text_template_fill(const char *text, const json_t *fields, enum template_place place,
                        struct buffer *filled)
{
	for (struct field field = next_field(text); field.start; field = next_field(text)) {
		buffer_add(filled, text, (size_t)(field.start - text));
		add_field(&field, fields, place, filled);
		text = field.end;
	}
	buffer_add_text(filled, text);
}

/* A letter is right only in a string, and not after a backslash. */
bool text_template_is_json(const char *text)
{
	struct buffer sample = { 0 };

	for (struct field field = next_field(text); field.start; field = next_field(text)) {
		buffer_format(&sample, "%.*sx", (int)(field.start - text), text);
		text = field.end;
	}
	buffer_add_text(&sample, text);

	json_t *parsed = json_loads(buffer_text(&sample), JSON_DECODE_ANY, NULL);
	bool valid = parsed;
	json_decref(parsed);
	buffer_free(&sample);
	return valid;
}
