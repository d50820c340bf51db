#include "base/pattern.h"

#include "base/memory.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Strangers write the texts, so no search may take more than some milliseconds. */
enum {
	MOST_STEPS = 1000000,
	MOST_HEAP_KB = 16 << 10
};

struct pattern {
	pcre2_code *code;
	pcre2_match_context *limits;
};

struct pattern *pattern_compile(const char *text, struct fault *why)
{
	int error = 0;
	PCRE2_SIZE place = 0;
	pcre2_code *code =
		pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
	                      PCRE2_UTF | PCRE2_UCP | PCRE2_CASELESS | PCRE2_MATCH_INVALID_UTF,
	                      &error, &place, NULL);

	if (!code) {
		PCRE2_UCHAR cause[160];

		pcre2_get_error_message(error, cause, sizeof cause);
		fault_format(why, "this is not a regular expression: %s", (const char *)cause);
		return NULL;
	}
	struct pattern *pattern = memory_new(1, sizeof *pattern);
	pattern->code = code;
	pattern->limits = pcre2_match_context_create(NULL);
	if (!pattern->limits)
		abort(); /* as memory.h does */
	pcre2_set_match_limit(pattern->limits, MOST_STEPS);
	pcre2_set_heap_limit(pattern->limits, MOST_HEAP_KB);
	return pattern;
}

void pattern_free(struct pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_match_context_free(pattern->limits);
	pcre2_code_free(pattern->code);
	free(pattern);
}

enum pattern_outcome pattern_find(const struct pattern *pattern, const char *text,
                                  struct pattern_span *found)
{
	pcre2_match_data *match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
	int groups = pcre2_match(pattern->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0,
	                         match, pattern->limits);

	if (groups > 0) {
		const PCRE2_SIZE *span = pcre2_get_ovector_pointer(match);

		/* With alternatives, the first group that took part. */
		for (size_t i = 1; i < (size_t)groups; i++)
			if (span[2 * i] != PCRE2_UNSET) {
				span += 2 * i;
				break;
			}
		*found = (struct pattern_span){ span[0], span[1] - span[0] };
	}
	pcre2_match_data_free(match);
	if (groups == PCRE2_ERROR_NOMATCH)
		return PATTERN_MISSES;
	return groups > 0 ? PATTERN_MATCHES : PATTERN_GAVE_UP;
}

enum pattern_outcome pattern_search(const struct pattern *pattern, const char *text,
                                    struct buffer *found)
{
	struct pattern_span span = { 0 };
	enum pattern_outcome outcome = pattern_find(pattern, text, &span);

	if (outcome == PATTERN_MATCHES && found)
		buffer_add(found, text + span.start, span.length);
	return outcome;
}
