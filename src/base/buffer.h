/* A growing run of bytes with a ceiling. Start from `{ 0 }` or `{ .ceiling = N }`. */
#pragma once

#include "base/base.h"

enum {
	BUFFER_USUAL_CEILING = 16 << 20
};

struct buffer {
	char *bytes; /* NULL, or followed by a NUL */
	size_t length;
	size_t capacity;
	size_t ceiling;  /* 0 means BUFFER_USUAL_CEILING */
	bool overflowed; /* an addition was left out, whole; all later ones are too */
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
PRINTF_LIKE(2, 3) void buffer_format(struct buffer *buffer, const char *format, ...);

/* In capitals. */
void buffer_add_hex(struct buffer *buffer, const void *bytes, size_t length);

/* Never NULL. Valid until the buffer next changes. */
const char *buffer_text(const struct buffer *buffer);

/* Removes the first `length` bytes. */
void buffer_drop(struct buffer *buffer, size_t length);
/* Keeps only the first `length` bytes. */
void buffer_cut(struct buffer *buffer, size_t length);
/* Empties it and keeps its memory. */
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
