#include "http/request.h"

#include "base/stamp.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistr.h>

enum {
	SLOWEST_BYTES_A_MILLISECOND = 64
};

static const struct {
	unsigned status;
	const char *code;
} refusals[] = {
	[REFUSE_BAD_REQUEST] = { 400, "bad_request" },
	[REFUSE_BAD_FIELD] = { 400, "bad_field" },
	[REFUSE_UNAUTHORIZED] = { 401, "unauthorized" },
	[REFUSE_BAD_SIGN_IN] = { 401, "bad_sign_in" },
	[REFUSE_FORBIDDEN] = { 403, "forbidden" },
	[REFUSE_BAD_CSRF] = { 403, "bad_csrf" },
	[REFUSE_BAD_HOST] = { 403, "bad_host" },
	[REFUSE_NOT_FOUND] = { 404, "not_found" },
	[REFUSE_WRONG_METHOD] = { 405, "wrong_method" },
	[REFUSE_CONFLICT] = { 409, "conflict" },
	[REFUSE_TOO_LARGE] = { 413, "too_large" },
	[REFUSE_THROTTLED] = { 429, "throttled" },
	[REFUSE_LIMIT_REACHED] = { 429, "limit_reached" },
	[REFUSE_BUSY] = { 503, "busy" },
	[REFUSE_DATABASE_DOWN] = { 503, "database_down" },
	[REFUSE_DATABASE_ERROR] = { 500, "database_error" },
	[REFUSE_INTERNAL] = { 500, "internal" },
};

bool request_may_wait(struct request *request)
{
	request->wants_thread = !request->has_thread;
	return request->has_thread;
}

msec request_time_limit(const struct request *request, size_t bytes)
{
	return request->config->http.request_timeout + (msec)(bytes / SLOWEST_BYTES_A_MILLISECOND);
}

void answer(struct request *request, unsigned status, json_t *json)
{
	request->reply.status = status;
	request->reply.json = json;
}

bool refuse(struct request *request, enum refusal kind, const char *format, ...)
{
	char sentence[600];
	va_list arguments;

	if (request->reply.status)
		return false;
	va_start(arguments, format);
	vsnprintf(sentence, sizeof sentence, format, arguments);
	va_end(arguments);
	answer(request, refusals[kind].status,
	       json_pack("{so ss}", "error", json_text("%s", sentence), "code",
	                 refusals[kind].code));
	return false;
}

void advise_retry(struct request *request, msec wait)
{
	struct reply *reply = &request->reply;
	int seconds = (int)((wait + SECOND - 1) / SECOND);

	json_object_set_new(reply->json, "retry_after", json_integer(seconds));
	reply->header = "Retry-After";
	snprintf(reply->value, sizeof reply->value, "%d", seconds);
}

bool refuse_field(struct fields fields, const char *name, const char *format, ...)
{
	char sentence[400];
	char place[120];
	va_list arguments;

	if (fields.request->reply.status)
		return false;
	va_start(arguments, format);
	vsnprintf(sentence, sizeof sentence, format, arguments);
	va_end(arguments);
	snprintf(place, sizeof place, "%s%s", fields.prefix ? fields.prefix : "", name);
	refuse(fields.request, REFUSE_BAD_FIELD, "%s: %s", place, sentence);
	json_object_set_new(fields.request->reply.json, "field", json_text("%s", place));
	return false;
}

void fields_add(void *fields, const char *name, const char *value, size_t length)
{
	struct fields to = *(struct fields *)fields;
	size_t stem = strlen(name);
	bool listed =
		to.object != to.request->query && stem > 2 && text_equal(name + stem - 2, "[]");
	char *key = memory_copy(name, listed ? stem - 2 : stem);
	json_t *known = json_object_get(to.object, key);
	json_t *text = strlen(value) == length ? json_string(value) : NULL;

	if (known && !(listed && json_is_array(known)))
		refuse_field(to, name, "it is given twice");
	else if (!text || u8_check((const uint8_t *)key, strlen(key)))
		refuse_field(to, name, "it is not UTF-8 text");
	else if (known)
		json_array_append(known, text);
	else if (length)
		json_object_set_new(to.object, key,
		                    listed ? json_pack("[O]", text) : json_incref(text));
	json_decref(text);
	free(key);
}

static bool holds_only_texts(struct fields fields)
{
	return fields.object == fields.request->query || fields.request->body_is_form;
}

bool fields_only(struct fields fields, const char *names)
{
	const char *name = NULL;
	json_t *value = NULL;

	json_object_foreach (fields.object, name, value)
		if (!names_include(names, name))
			return refuse_field(fields, name, "there is no such field here%s%s",
			                    names ? "; there are: " : "", names ? names : "");
	return true;
}

static const json_t *value_of(struct fields fields, const char *name)
{
	const json_t *value = json_object_get(fields.object, name);

	return json_is_null(value) ? NULL : value;
}

bool take_text(struct fields fields, const char *name, size_t longest, const char **text)
{
	const json_t *value = value_of(fields, name);
	size_t length = json_string_length(value);

	if (!value)
		return true;
	if (!json_is_string(value))
		return refuse_field(fields, name, "it must be a string");
	*text = json_string_value(value);
	return length <= longest || u8_mbsnlen((const uint8_t *)*text, length) <= longest ||
	       refuse_field(fields, name, "it may have at most %zu characters", longest);
}

bool take_required_text(struct fields fields, const char *name, size_t longest, const char **text)
{
	*text = "";
	return take_text(fields, name, longest, text) &&
	       (**text || refuse_field(fields, name, "it is required"));
}

bool take_number(struct fields fields, const char *name, int64_t lowest, int64_t highest,
                 int64_t *number)
{
	const json_t *value = value_of(fields, name);

	if (!value)
		return true;
	*number = json_integer_value(value);

	bool whole = holds_only_texts(fields) ? text_to_number(json_string_value(value), number)
	                                      : json_is_integer(value);
	return (whole && *number >= lowest && *number <= highest) ||
	       refuse_field(fields, name, "it must be a whole number from %lld to %lld",
	                    (long long)lowest, (long long)highest);
}

bool take_switch(struct fields fields, const char *name, bool *value)
{
	const json_t *given = value_of(fields, name);
	const char *word = holds_only_texts(fields) ? json_string_value(given) : NULL;

	if (given)
		*value = json_is_true(given) || (word && names_include("true True 1 on", word));
	return !given || *value || json_is_false(given) ||
	       (word && names_include("false False 0 off", word)) ||
	       refuse_field(fields, name, "it must be true or false");
}

bool take_time(struct fields fields, const char *name, msec *wall)
{
	const json_t *value = value_of(fields, name);

	return !value || (json_is_string(value) && stamp_parse(json_string_value(value), wall)) ||
	       refuse_field(fields, name,
	                    "it must be a time with its zone, such as 2030-01-31T09:00:00+08:00");
}

bool refuse_for_database(struct request *request, enum db_status status, const struct fault *why)
{
	const char *name = request->database->name;

	if (status == DB_BUSY) {
		refuse(request, REFUSE_BUSY, "database %s is busy: %s", name, why->text);
		advise_retry(request, SECOND);
		return false;
	}
	if (status == DB_LOST || status == DB_READ_ONLY)
		return refuse(request, REFUSE_DATABASE_DOWN, "database %s cannot be reached: %s",
		              name, why->text);
	return refuse(request, REFUSE_DATABASE_ERROR, "database %s: %s", name, why->text);
}

bool request_borrow(struct request *request, struct shared_session *shared)
{
	return gateway_borrow(request->api->gateway, request->database->name, shared) ||
	       refuse_for_database(request, shared->session.status, &shared->session.why);
}

bool request_return(struct request *request, struct shared_session *shared, bool done)
{
	if (!done && !request->reply.status)
		refuse_for_database(request, shared->session.status, &shared->session.why);
	shared_session_end(shared);
	return done;
}

void answer_outcome(struct request *request, bool done, const struct fault *why)
{
	if (done)
		answer(request, 200, json_object());
	else
		refuse(request, REFUSE_CONFLICT, "%s", why->text);
}
