/* One connection's prepared statements, by their text. Start from `{ 0 }`. */
#pragma once

#include "base/base.h"

enum {
	STATEMENT_CACHE_SIZE = 128
};

struct cached_statement {
	size_t length;
	char *sql;
	void *statement; /* the driver's */
	uint64_t last_use;
};

struct statement_cache {
	struct cached_statement entries[STATEMENT_CACHE_SIZE];
	size_t count;
	uint64_t uses;
};

/* NULL if there is none. */
void *statement_cache_find(struct statement_cache *cache, const char *sql);

/* Each gives the statement that left the cache, for the driver to release, or NULL. */

/* When full, the one that was unused for longest leaves. */
MUST_USE void *statement_cache_add(struct statement_cache *cache, const char *sql, void *statement);
MUST_USE void *statement_cache_remove(struct statement_cache *cache, const char *sql);
MUST_USE void *statement_cache_remove_any(struct statement_cache *cache);
