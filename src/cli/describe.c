#include "cli/describe.h"

#include "base/json.h"

const char *field_text(const json_t *object, const char *name)
{
	const char *text = json_text_at(object, name);

	return text ? text : "";
}

long long field_number(const json_t *object, const char *name)
{
	return (long long)json_number_value(json_object_get(object, name));
}

bool field_is_true(const json_t *object, const char *name)
{
	return json_is_true(json_object_get(object, name));
}

json_t *field_item(const json_t *object, const char *name, size_t index)
{
	return json_array_get(json_object_get(object, name), index);
}

void describe_modem(const json_t *modem, struct buffer *text)
{
	static const char *const details[] = { "model", "number", "operator", "technology" };
	struct buffer known = { 0 };

	buffer_add_text(text, field_text(modem, "state"));
	if (*field_text(modem, "reason"))
		buffer_format(text, ": %s", field_text(modem, "reason"));
	for (size_t i = 0; i < COUNT_OF(details); i++)
		if (*field_text(modem, details[i]))
			buffer_format(&known, ", %s", field_text(modem, details[i]));
	if (field_is_true(modem, "roaming"))
		buffer_add_text(&known, ", roaming");
	if (field_number(modem, "signal_dbm"))
		buffer_format(&known, ", %lld dBm", field_number(modem, "signal_dbm"));
	if (known.length)
		buffer_format(text, " (%s)", known.bytes + 2);
	buffer_free(&known);
}
