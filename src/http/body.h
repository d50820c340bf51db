/*
 * A request's body. Parsed, a small JSON value takes up to 80 times the room of its text, so values
 * are counted as the text arrives, and a body with too many is neither kept nor parsed.
 */
#pragma once

#include "http/request.h"

enum body_format {
	BODY_JSON,
	BODY_JSON_OR_FORM,
	BODY_RAW /* the route reads it, and the query too */
};

struct body_rules {
	size_t most_bytes;
	size_t most_containers; /* objects and lists */
	size_t most_values;     /* of every kind */
	bool allows_nul;        /* a text then ends at its first one */
};

/* Start from `{ rules, format }`. */
struct body {
	const struct body_rules *rules;
	enum body_format format; /* BODY_JSON_OR_FORM only if its Content-Type is a form's */
	struct buffer text;
	size_t bytes;
	size_t containers;
	size_t values;
	bool in_string;
	bool escaped;
};

/* False once there are too many bytes. */
MUST_USE bool body_add(struct body *body, const char *piece, size_t size);
/* Sets the request's `body`, or refuses it. */
MUST_USE bool body_parse(struct body *body, struct request *request);
void body_free(struct body *body);
