/* The log in a file, with the LOG_FILES - 1 before it kept as NAME.1, NAME.2 and so on. */
#pragma once

#include "base/fault.h"

enum {
	LOG_FILES = 5
};

struct log_file;

/* The folder must exist. NULL on failure. */
struct log_file *log_file_open(const char *path, size_t most_bytes, struct fault *why);
void log_file_close(struct log_file *log);

/* From any thread. A line that cannot be written is lost, and the next is tried afresh. */
void log_file_add(struct log_file *log, const char *line);
