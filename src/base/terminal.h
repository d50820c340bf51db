#pragma once

#include "base/base.h"

#include <stdio.h>

/* Whether a person, and not a file or a pipe, is at the other end. */
bool is_terminal(FILE *stream);
/* Whether what is typed at standard input is shown. */
void terminal_echo(bool shown);
/* fgets on standard input, giving UTF-8 also for what is typed at a Windows console. */
bool terminal_read_line(char *line, size_t size);
