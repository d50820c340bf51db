#include "store/ranges.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int64_t row_key_number(const struct row_key *key)
{
	return strtoll(key->text, NULL, 10);
}

struct row_key row_key_of(int64_t number)
{
	struct row_key key;

	snprintf(key.text, sizeof key.text, "%" PRId64, number);
	return key;
}

/* The place of the first listed priority that is below `below`. */
static size_t place_below(const struct key_ranges *ranges, int64_t below)
{
	size_t place = 0;

	while (place < ranges->due_count && ranges->due[place].priority >= below)
		place++;
	return place;
}

void ranges_note_due(struct key_ranges *ranges, int priority, const struct key_range *keys,
                     size_t index)
{
	size_t place = place_below(ranges, (int64_t)priority + 1);

	if (place == PRIORITIES_MOST)
		return;
	struct due_priority *due = &ranges->due[place];

	if (place == ranges->due_count || due->priority != priority) {
		ranges->due_count += ranges->due_count < PRIORITIES_MOST;
		memmove(due + 1, due, (ranges->due_count - place - 1) * sizeof *due);
		*due = (struct due_priority){ priority, .keys.first = keys->first,
			                      .first_range = index };
	}
	due->keys.last = keys->last;
	due->last_range = index;
}

bool ranges_next_priority(const struct key_ranges *ranges, int64_t below, int64_t *priority)
{
	size_t place = place_below(ranges, below);

	*priority = place < ranges->due_count ? ranges->due[place].priority : -NEVER;
	return ranges->lists_priorities && place < PRIORITIES_MOST;
}

bool ranges_narrow(const struct key_ranges *ranges, size_t index, int priority,
                   struct key_range *range)
{
	size_t place = place_below(ranges, (int64_t)priority + 1);

	*range = ranges->items[index];
	if (!ranges->lists_priorities || index + 1 == ranges->count || place == PRIORITIES_MOST)
		return true;
	const struct due_priority *due = &ranges->due[place];

	if (place == ranges->due_count || due->priority != priority || index < due->first_range ||
	    index > due->last_range)
		return false;
	if (index == due->first_range)
		range->first = due->keys.first;
	if (index == due->last_range)
		range->last = due->keys.last;
	return true;
}
