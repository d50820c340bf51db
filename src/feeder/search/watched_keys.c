#include "feeder/search/watched_keys.h"

#include <string.h>

enum {
	KEYS_AT_EACH_END = 16
};

/* Most keys that are still missing by then were rolled back, or were never given to a row. */
static const msec WATCHED_FOR = MINUTE;

static void remove_at(struct watched_keys *watched, size_t place)
{
	size_t later = --watched->count - place;

	memmove(watched->keys + place, watched->keys + place + 1, later * sizeof *watched->keys);
	memmove(watched->until + place, watched->until + place + 1, later * sizeof *watched->until);
}

void watched_keys_add(struct watched_keys *watched, const struct row_key *key)
{
	if (watched->count == OUTBOX_BATCH)
		remove_at(watched, 0);
	watched->keys[watched->count] = *key;
	watched->until[watched->count++] = clock_now() + WATCHED_FOR;
}

static void add_number(struct watched_keys *watched, int64_t number)
{
	struct row_key key = row_key_of(number);

	watched_keys_add(watched, &key);
}

void watched_keys_add_gap(struct watched_keys *watched, int64_t below, int64_t above)
{
	for (int i = 0; i < KEYS_AT_EACH_END && below < above && ++below < above; i++) {
		add_number(watched, below);
		if (--above > below)
			add_number(watched, above);
	}
}

void watched_keys_remove(struct watched_keys *watched, const struct row_key *key)
{
	for (size_t i = watched->count; i-- > 0;)
		if (row_key_number(&watched->keys[i]) == row_key_number(key))
			remove_at(watched, i);
}

void watched_keys_expire(struct watched_keys *watched)
{
	while (watched->count && watched->until[0] <= clock_now())
		remove_at(watched, 0);
}
