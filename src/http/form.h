/* Bodies as HTML forms send them. */
#pragma once

#include "base/buffer.h"

struct MHD_Connection;

/* `value` has `length` bytes and then a NUL. */
typedef void form_taker(void *context, const char *name, const char *value, size_t length);

/* Whether a Content-Type is this one, whatever its parameters. */
bool media_type_is(const char *content_type, const char *type);
bool media_type_is_form(const char *content_type);

/* For a pair of a query or of a form, in which + has become a space already. */
void form_decode(const char *raw_name, const char *raw_value, form_taker *take, void *context);

/* Calls `take` for each field, in order. False if it is malformed, or has too many. */
MUST_USE bool form_read(struct MHD_Connection *connection, const char *content_type,
                        const struct buffer *body, form_taker *take, void *context);
