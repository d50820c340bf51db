/* The configuration as strangers may see it. A kind of setting that is not known here is hidden. */
#pragma once

#include "support/safe_text.h"

#include <jansson.h>

/* Its lines, defaults included. */
json_t *safe_config(const struct safe_text *safe, const struct config *config);
/* Whether a port's name holds nothing but its kind and number. */
bool is_plain_device(const char *device);
