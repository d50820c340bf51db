/* One line an event, on standard error. Lines name ids and reasons, never message text or secrets.
 */
#pragma once

#include "base/base.h"

enum log_level {
	LOG_ERROR,
	LOG_WARNING,
	LOG_INFO,
	LOG_DEBUG
};

const char *log_level_name(enum log_level level);
void log_set_level(enum log_level level);
bool log_wants(enum log_level level);

/* For a process without standard error. Call before starting threads. `line` has no line end. */
typedef void log_sink(enum log_level level, const char *line);
void log_divert(log_sink *to);
bool log_is_diverted(void);

/* Control characters and invalid UTF-8 come out escaped, so no input can forge a line. */
PRINTF_LIKE(2, 3) void log_write(enum log_level level, const char *format, ...);

#define log_error(...) log_write(LOG_ERROR, __VA_ARGS__)
#define log_warning(...) log_write(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_write(LOG_INFO, __VA_ARGS__)
#define log_debug(...) log_write(LOG_DEBUG, __VA_ARGS__)

/* Copies what fits of `text`, escaped as in the log: for outside text bound for a terminal. */
void log_escape(char *to, size_t size, const char *text);
