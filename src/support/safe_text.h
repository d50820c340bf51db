/*
 * Text that may be shown to strangers. It is never scrubbed, but put together anew from what is
 * known to be harmless: the program's own phrases, short numbers and the aliases of sections.
 */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

#define HIDDEN "***"

struct safe_text;

/* `config` may be NULL. Knows the phrases that this process has used until now. */
struct safe_text *safe_text_new(const struct config *config);
void safe_text_free(struct safe_text *safe);

/* Such as "modem2", as a section's own name is often a phone number. NULL if there is none. */
const char *safe_text_alias(const struct safe_text *safe, const char *name);
/* For a log line, a fault or any other string. */
void safe_text_add(const struct safe_text *safe, const char *text, struct buffer *shown);

/* Whether it looks like a model or a version: short, ASCII, and without a long number. */
bool is_product_name(const char *text);
