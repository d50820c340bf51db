/* Files of the source tree that the build puts into the binary. */
#pragma once

#include "base/base.h"

struct embedded_file {
	const char *path;  /* such as "sql/sqlite/001_tables.sql" */
	const char *bytes; /* followed by a NUL */
	size_t length;
};

/* Sorted by path, and ended by a NULL path. */
extern const struct embedded_file embedded_files[];

/* The file at `index` among those under `folder`, such as "sql/sqlite/"; NULL past the last. */
const struct embedded_file *embedded_in(const char *folder, size_t index);
