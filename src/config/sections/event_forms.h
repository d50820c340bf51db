/* The kinds of text that hooks, webhooks and rules have in common. */
#pragma once

#include "config/settings.h"

extern const struct text_form form_event_type, form_template;

/* For a text_form's `read`: keeps `text` if `names` has it, and otherwise refuses with `advice`. */
bool read_one_of(const char *names, const char *advice, const char *text, struct buffer *kept,
                 struct fault *why);
