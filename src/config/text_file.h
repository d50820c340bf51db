/* Text as editors and shells save it. */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"

/* Adds the file to `content`, and refuses one that is UTF-16 or no text. */
MUST_USE bool text_file_read(const char *path, struct buffer *content, struct fault *why);

/* The one line of a file that holds a secret. Release with free(); NULL on failure. */
char *text_file_secret(const char *path, struct fault *why);

const char *past_byte_order_mark(const char *text);
