#include "store/ranges.h"

#include <inttypes.h>
#include <limits.h>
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

int priority_of(const struct db_value *cell)
{
	return (int)greatest(least(db_to_number(cell), INT_MAX), INT_MIN);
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

struct range_parts range_parts_begin(const struct key_range *range, const struct row_key *from,
                                     uint64_t width)
{
	struct range_parts parts = { range->first, row_key_number(&range->last), .width = width };

	if (from->text[0] &&
	    (!parts.first.text[0] || row_key_number(from) > row_key_number(&parts.first)))
		parts.first = *from;
	parts.ended = parts.first.text[0] && row_key_number(&parts.first) > parts.last;
	return parts;
}

bool range_parts_next(struct range_parts *parts, struct key_range *part)
{
	/* Without a first key this is 0, and the part takes the negative keys as well. */
	int64_t first = least(row_key_number(&parts->first), parts->last);

	if (parts->ended)
		return false;
	parts->ended = parts->width >= (uint64_t)parts->last - (uint64_t)first;
	int64_t last = parts->ended ? parts->last : (int64_t)((uint64_t)first + parts->width);

	*part = (struct key_range){ parts->first, row_key_of(last) };
	parts->first = row_key_of(last + !parts->ended);
	parts->width = parts->width > UINT64_MAX / 4 ? UINT64_MAX : parts->width * 4;
	return true;
}
