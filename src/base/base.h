/* What every file needs: the standard types and a few compiler hints. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MUST_USE __attribute__((warn_unused_result))
#ifdef _WIN32 /* where "printf" would mean Microsoft's, and not mingw's standard one */
#define PRINTF_LIKE(text, first) __attribute__((format(__gnu_printf__, text, first)))
#else
#define PRINTF_LIKE(text, first) __attribute__((format(__printf__, text, first)))
#endif
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline int64_t least(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b)
{
	return a > b ? a : b;
}
