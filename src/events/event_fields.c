#include "events/event_fields.h"

#include "base/json.h"

static const char *text_or(const json_t *fields, const char *name, const char *otherwise)
{
	const char *text = json_text_at(fields, name);

	return text && text[0] ? text : otherwise;
}

static json_t *summary_of(const json_t *event, const json_t *fields)
{
	const char *type = json_text_at(event, "type");
	const char *sender = text_or(fields, "sender", "a hidden number");
	const char *error = text_or(fields, "error_text", "");

	if (text_equal(type, "received"))
		return json_sprintf("SMS from %s: %s", sender, text_or(fields, "body", ""));
	if (text_equal(type, "call"))
		return json_sprintf("Call from %s", sender);
	if (text_equal(type, "status"))
		return json_sprintf("SMS to %s: %s%s%s", text_or(fields, "recipient", "nobody"),
		                    text_or(fields, "status", ""), error[0] ? ": " : "", error);
	return json_sprintf("%s: %s",
	                    text_equal(json_text_at(event, "state"), "ended") ? "Over" : "Trouble",
	                    text_or(json_object_get(event, "problem"), "text", ""));
}

static void copy(json_t *fields, const char *name, const json_t *from, const char *key)
{
	json_t *value = json_object_get(from, key);

	if (json_is_string(value) || json_is_integer(value))
		json_object_set(fields, name, value);
}

static void copy_all(json_t *fields, json_t *from)
{
	for (void *at = json_object_iter(from); at; at = json_object_iter_next(from, at))
		copy(fields, json_object_iter_key(at), from, json_object_iter_key(at));
}

json_t *event_fields(struct journal *journal, const json_t *event)
{
	json_t *fields = json_pack("{so}", "node", json_word(journal_node(journal)));
	json_t *message = json_object_get(event, "message");
	const json_t *call = json_object_get(event, "call");
	const json_t *problem = json_object_get(event, "problem");

	copy_all(fields, message);
	copy(fields, "message_id", message, "id");
	copy_all(fields, (json_t *)event);
	copy(fields, "sender", call, "caller");
	copy(fields, "modem", call, "modem");
	copy(fields, "received_at", call, "received_at");
	copy(fields, "code", problem, "code");
	copy(fields, "severity", problem, "severity");
	copy(fields, "modem", problem, "modem");
	json_object_set_new(fields, "summary", summary_of(event, fields));
	return fields;
}
