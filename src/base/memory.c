#include "base/memory.h"

#include "base/log.h"

#include <string.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

static void *checked(void *memory)
{
	if (!memory) {
		log_error("out of memory");
		abort();
	}
	return memory;
}

void *memory_new(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *memory_resize(void *old, size_t count, size_t size)
{
	size_t total = 0;

	if (__builtin_mul_overflow(count, size, &total))
		return checked(NULL);
	return checked(realloc(old, total ? total : 1));
}

void *memory_copy(const void *bytes, size_t length)
{
	char *copy = memory_resize(NULL, length + 1, 1);

	if (length)
		memcpy(copy, bytes, length);
	copy[length] = '\0';
	return copy;
}

void *memory_grow(void *items, size_t count, size_t *capacity, size_t size)
{
	if (count < *capacity)
		return items;
	*capacity = count < 8 ? 16 : count * 2;
	return memory_resize(items, *capacity, size);
}

void memory_give_back(void)
{
	/* The sanitizer replaces the C library's heap, which is then not set up for threads. */
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)
	malloc_trim(0);
#endif
}
