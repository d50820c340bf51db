#include "http/body.h"

#include "http/form.h"

#include <string.h>

static void count_values(struct body *body, char next)
{
	if (body->in_string) {
		body->in_string = body->escaped || next != '"';
		body->escaped = !body->escaped && next == '\\';
		return;
	}

	bool opens = next == '{' || next == '[';
	body->in_string = next == '"';
	body->containers += opens;
	body->values += opens || next == ',';
}

static bool has_too_many(const struct body *body)
{
	return body->containers > body->rules->most_containers ||
	       body->values > body->rules->most_values;
}

static bool starts_as_json(const char *piece, size_t size)
{
	return size && *piece && strchr("{[ \t\r\n", *piece);
}

static bool parse_form(const struct body *body, struct request *request)
{
	request->body = json_object();
	request->body_is_form = true;

	struct fields fields = body_of(request);
	if (!form_read(request->raw.connection, request->raw.content_type, &body->text, fields_add,
	               &fields))
		refuse(request, REFUSE_BAD_REQUEST,
		       "the form is malformed, or has too many fields");
	return !request->reply.status;
}

bool body_add(struct body *body, const char *piece, size_t size)
{
	body->bytes += size;
	if (body->bytes > body->rules->most_bytes)
		return false;
	/* curl -d calls everything a form, also JSON. */
	if (body->format == BODY_JSON_OR_FORM && body->bytes == size && starts_as_json(piece, size))
		body->format = BODY_JSON;
	for (size_t i = 0; body->format == BODY_JSON && i < size && !has_too_many(body); i++)
		count_values(body, piece[i]);
	body->text.ceiling = body->rules->most_bytes;
	if (has_too_many(body))
		buffer_free(&body->text);
	else
		buffer_add(&body->text, piece, size);
	return true;
}

bool body_parse(struct body *body, struct request *request)
{
	const struct body_rules *rules = body->rules;
	json_error_t error = { 0 };

	if (has_too_many(body))
		return refuse(
			request, REFUSE_TOO_LARGE,
			"here the body must be JSON with at most %zu objects and lists, and %zu "
			"values in all",
			rules->most_containers, rules->most_values);
	if (!body->bytes || body->format == BODY_RAW)
		return true;
	if (body->format == BODY_JSON_OR_FORM)
		return parse_form(body, request);
	request->body = json_loadb(
		body->text.bytes, body->text.length,
		JSON_REJECT_DUPLICATES | (rules->allows_nul ? JSON_ALLOW_NUL : 0), &error);
	buffer_free(&body->text);
	if (!request->body && json_error_code(&error) == json_error_null_character)
		return refuse(request, REFUSE_BAD_REQUEST,
		              "the body must be a JSON object whose texts hold no NUL; is a file "
		              "in UTF-16?");
	if (!request->body)
		return refuse(request, REFUSE_BAD_REQUEST,
		              "the body must be a JSON object; at line %d, column %d: %s",
		              error.line, error.column, error.text);
	return json_is_object(request->body) ||
	       refuse(request, REFUSE_BAD_REQUEST, "the body must be a JSON object");
}

void body_free(struct body *body)
{
	buffer_free(&body->text);
}
