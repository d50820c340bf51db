/* Text inside a URL. */
#pragma once

#include "base/buffer.h"

/* Percent-encodes all but letters, digits and "-._~". NULL counts as "". */
void url_add_encoded(struct buffer *url, const char *text);
