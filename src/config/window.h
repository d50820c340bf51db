/* When in the week sending is allowed, such as "Mon-Fri 08:00-20:00, Sat 22:00-02:00". */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"

#include <time.h>

struct window {
	bool set;                      /* if not, it is always open */
	uint8_t open[7 * 24 * 60 / 8]; /* a bit a minute, from Sunday 00:00 */
};

MUST_USE bool window_parse(const char *text, struct window *window, struct fault *why);
bool window_is_open(const struct window *window, const struct tm *local);
/* Adds a text that parses to the same window. */
void window_format(const struct window *window, struct buffer *text);
