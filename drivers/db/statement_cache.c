#include "db/statement_cache.h"

#include "base/memory.h"

#include <string.h>

/* Few texts share a length, so a scan costs less than hashing the text would. */
static struct cached_statement *entry_for(struct statement_cache *cache, const char *sql)
{
	size_t length = strlen(sql);

	for (size_t i = 0; i < cache->count; i++) {
		struct cached_statement *entry = &cache->entries[i];

		if (entry->length == length && memcmp(entry->sql, sql, length) == 0)
			return entry;
	}
	return NULL;
}

static struct cached_statement *stalest_entry(struct statement_cache *cache)
{
	struct cached_statement *stalest = cache->entries;

	for (size_t i = 1; i < cache->count; i++)
		if (cache->entries[i].last_use < stalest->last_use)
			stalest = &cache->entries[i];
	return stalest;
}

static void *take_out(struct statement_cache *cache, struct cached_statement *entry)
{
	void *statement = entry->statement;

	free(entry->sql);
	*entry = cache->entries[--cache->count];
	return statement;
}

void *statement_cache_find(struct statement_cache *cache, const char *sql)
{
	struct cached_statement *entry = entry_for(cache, sql);

	if (!entry)
		return NULL;
	entry->last_use = ++cache->uses;
	return entry->statement;
}

void *statement_cache_add(struct statement_cache *cache, const char *sql, void *statement)
{
	bool full = cache->count == STATEMENT_CACHE_SIZE;
	void *evicted = full ? take_out(cache, stalest_entry(cache)) : NULL;
	size_t length = strlen(sql);

	cache->entries[cache->count++] = (struct cached_statement){
		.length = length,
		.sql = memory_copy(sql, length),
		.statement = statement,
		.last_use = ++cache->uses,
	};
	return evicted;
}

void *statement_cache_remove(struct statement_cache *cache, const char *sql)
{
	struct cached_statement *entry = entry_for(cache, sql);

	return entry ? take_out(cache, entry) : NULL;
}

void *statement_cache_remove_any(struct statement_cache *cache)
{
	return cache->count ? take_out(cache, &cache->entries[cache->count - 1]) : NULL;
}
