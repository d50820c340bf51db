/* Regular expressions as PCRE2 reads them, over UTF-8 and without regard to case. */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"

enum pattern_outcome {
	PATTERN_MISSES,
	PATTERN_MATCHES,
	PATTERN_GAVE_UP /* the search took too many steps */
};

struct pattern;

/* NULL if `text` is not one. Any thread may use the result. */
struct pattern *pattern_compile(const char *text, struct fault *why);
void pattern_free(struct pattern *pattern);

struct pattern_span {
	size_t start;
	size_t length;
};

/* Where the first group is, or the whole match if there is none. */
enum pattern_outcome pattern_find(const struct pattern *pattern, const char *text,
                                  struct pattern_span *found);
/* Adds the first group, or the whole match if there is none, to `found`, which may be NULL. */
enum pattern_outcome pattern_search(const struct pattern *pattern, const char *text,
                                    struct buffer *found);
