/* Fields of JSON objects, and modems, in words. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

/* "" and 0 for a field that is absent or of another type. */
const char *field_text(const json_t *object, const char *name);
long long field_number(const json_t *object, const char *name);
bool field_is_true(const json_t *object, const char *name);
/* An item of a field that is an array; NULL past the last. */
json_t *field_item(const json_t *object, const char *name, size_t index);

/* Adds "STATE: reason (model, operator, signal)" for an entry of gateway_status's "modems". */
void describe_modem(const json_t *modem, struct buffer *text);
