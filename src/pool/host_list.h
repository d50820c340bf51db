/* A list of hosts as text: one a line, as `ADDRESS` or `NAME = ADDRESS`. */
#pragma once

#include "base/buffer.h"
#include "pool/pool.h"

enum {
	HOST_LIST_MAX_BYTES = 256 << 10
};

/* Makes the list the pool's, or changes nothing. `why` gives a line's number, never its text. */
MUST_USE bool host_list_apply(struct pool *pool, const struct buffer *text, struct fault *why);
