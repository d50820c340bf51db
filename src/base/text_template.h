/*
 * Text with {{fields}} in it. A field's value is escaped for the place where it stands, and is
 * never read as a template itself. {{field|html}} first escapes &, < and >, for chat services'
 * markup.
 */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"

#include <jansson.h>

enum template_place {
	TEMPLATE_TEXT,
	TEMPLATE_LINE, /* a header: control characters become spaces */
	TEMPLATE_JSON, /* inside a string */
	TEMPLATE_URL,  /* also a form */
	TEMPLATE_XML
};

/* The place that a field has in a body of this type. */
enum template_place text_template_place(const char *media_type);

/* Refuses a field that no event has. `why` quotes nothing else of the text. */
MUST_USE bool text_template_check(const char *text, struct fault *why);
bool text_template_has_fields(const char *text);
/* Whether it is JSON, with each field inside a string. */
bool text_template_is_json(const char *text);

/* `fields` is an object of strings and whole numbers. One that is missing or null stands for "". */
void text_template_fill(const char *text, const json_t *fields, enum template_place place,
                        struct buffer *filled);
