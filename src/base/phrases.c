#include "base/phrases.h"

#include <stdatomic.h>

/* A hash set of addresses, with more places than the program has formats. */
static _Atomic(const char *) phrases[MOST_PHRASES];

void phrase_note(const char *format)
{
	for (size_t step = 0; step < MOST_PHRASES; step++) {
		_Atomic(const char *) *place =
			&phrases[((uintptr_t)format / 8 + step) % MOST_PHRASES];
		const char *found = *place;

		if ((!found && atomic_compare_exchange_strong(place, &found, format)) ||
		    found == format)
			return;
	}
}

const char *phrase_at(size_t place)
{
	return phrases[place];
}
