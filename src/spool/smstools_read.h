/* Outgoing smstools3 files: header lines, and after a blank line the text. */
#pragma once

#include "spool/format.h"

/* What smstools3 calls "ISO". */
#define SMSTOOLS_CHARSET "ISO-8859-15"

struct smstools_file {
	const char *headers; /* past a byte order mark */
	const char *blank_line;
	const char *text;
	const char *end;
	json_t *values; /* by the header's name; the last one counts */
};

/* Points into `content`. Release `values`. */
struct smstools_file smstools_split(const struct buffer *content);

/* Whether a header is true, yes, on or 1. `otherwise` if the file lacks it. */
bool smstools_says_yes(const struct smstools_file *file, const char *name, bool otherwise);

MUST_USE bool smstools_read(const struct spool_config *spool, const char *name,
                            const struct buffer *content, struct spool_message *message,
                            struct fault *why);
