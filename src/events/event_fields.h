/* An event as flat, named values, for templates and for a hook's environment. */
#pragma once

#include "journal/journal.h"

#include <jansson.h>

json_t *event_fields(struct journal *journal, const json_t *event);
