/* A sentence for people, saying why something failed. It never holds message text or a secret. */
#pragma once

#include "base/base.h"

struct fault {
	char text[400];
};

PRINTF_LIKE(2, 3) void fault_format(struct fault *why, const char *format, ...);

/* Puts "CONTEXT: " in front of what `why` already says. */
PRINTF_LIKE(2, 3) void fault_prefix(struct fault *why, const char *format, ...);

/* Inline, so that the compiler and the analyser see that the value is false. */
static inline bool fault_false(void)
{
	return false;
}

/* Both are false, for `return fault_set(why, ...);`. */
#define fault_set(...) (fault_format(__VA_ARGS__), fault_false())
#define fault_within(...) (fault_prefix(__VA_ARGS__), fault_false())
