/* What a command reads from standard input, whether a person or a file is behind it. */
#pragma once

#include "base/fault.h"

/* These give new strings, or NULL on failure; release with free(). */

/* A message's text, without what an editor or `echo` adds: a byte order mark, the last line's end.
 */
char *input_text(struct fault *why);
/* Asks, and gives the line without the spaces around it. NULL at the end of input. */
char *input_answer(const char *question);

/* One line; at a terminal it is asked for with `prompt`, and not shown. False at the end of input.
 */
MUST_USE bool input_secret(const char *prompt, char *secret, size_t size);
