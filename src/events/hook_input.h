/* What a hook's program is given: our own variables, and what Gammu's RunOn scripts expect. */
#pragma once

#include "journal/journal.h"

#include <jansson.h>

/* Both are for a `struct program`. */
json_t *hook_arguments(const struct hook_config *hook, const json_t *event);
json_t *hook_variables(const struct config *config, struct journal *journal, const json_t *event);

/* Whether it is the trouble for which Gammu runs RunOnFailure with INIT. */
bool is_modem_going_down(const json_t *event);
bool is_report(const json_t *event);
