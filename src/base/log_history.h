/* The latest lines of the log, in memory. Debug lines are not kept. */
#pragma once

#include "base/clock.h"
#include "base/log.h"

struct log_line {
	msec at; /* by the wall clock */
	enum log_level level;
	char *text;
};

void log_history_add(msec at, enum log_level level, const char *text);

/* Oldest first. `on_line` gets a copy, and may take its time. */
void log_history_recall(void (*on_line)(void *context, const struct log_line *line), void *context);
/* The number of errors and warnings so far. */
size_t log_history_troubles(void);
