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
static size_t place_below(const struct due_priorities *list, int64_t below)
{
	size_t place = 0;

	while (place < list->count && list->items[place].priority >= below)
		place++;
	return place;
}

void ranges_note_due(struct due_priorities *list, int priority, const struct key_range *keys,
                     size_t index)
{
	size_t place = place_below(list, (int64_t)priority + 1);
	struct due_priority *due = &list->items[place];

	if (place == list->count || due->priority != priority) {
		list->lacks_lowest |= list->count == PRIORITIES_MOST;
		if (place == PRIORITIES_MOST)
			return;
		list->count += list->count < PRIORITIES_MOST;
		memmove(due + 1, due, (list->count - place - 1) * sizeof *due);
		*due = (struct due_priority){ priority, (uint8_t)index, .first_key = INT64_MIN };
		if (keys->first.text[0])
			due->first_key = row_key_number(&keys->first);
	}
	due->last_key = row_key_number(&keys->last);
	due->last_range = (uint8_t)index;
}

static bool begins_after(const struct key_range *range, int64_t key)
{
	return range->first.text[0] && row_key_number(&range->first) > key;
}

static void widen_priority(struct due_priorities *list, int priority, const struct row_key *key,
                           size_t index)
{
	size_t place = place_below(list, (int64_t)priority + 1);
	struct due_priority *due = &list->items[place];
	int64_t number = row_key_number(key);

	if (place == list->count || due->priority != priority || number > due->last_key) {
		ranges_note_due(list, priority, &(struct key_range){ *key, *key }, index);
	} else if (number < due->first_key) {
		due->first_key = number;
		due->first_range = (uint8_t)index;
	}
}

void ranges_take_in(struct key_ranges *ranges, const struct row_key *key, int priority)
{
	int64_t number = row_key_number(key);
	size_t index = 0;

	if (!ranges->count || !begins_after(&ranges->items[ranges->count - 1], number))
		return;
	while (index + 2 < ranges->count && row_key_number(&ranges->items[index].last) < number)
		index++;
	struct key_range *range = &ranges->items[index];

	if (begins_after(range, number))
		range->first = *key;
	if (index + 1 == ranges->count)
		return;
	if (row_key_number(&range->last) < number)
		range->last = *key;
	widen_priority(&ranges->due, priority, key, index);
}

static bool is_listed(const struct key_ranges *ranges, size_t place)
{
	return ranges->lists_priorities && (place < ranges->due.count || !ranges->due.lacks_lowest);
}

bool ranges_next_priority(const struct key_ranges *ranges, int64_t below, int64_t *priority)
{
	size_t place = place_below(&ranges->due, below);

	*priority = place < ranges->due.count ? ranges->due.items[place].priority : -NEVER;
	return is_listed(ranges, place);
}

bool ranges_narrow(const struct key_ranges *ranges, size_t index, int priority,
                   struct key_range *range)
{
	size_t place = place_below(&ranges->due, (int64_t)priority + 1);

	*range = ranges->items[index];
	if (index + 1 == ranges->count || !is_listed(ranges, place))
		return true;
	const struct due_priority *due = &ranges->due.items[place];

	if (place == ranges->due.count || due->priority != priority || index < due->first_range ||
	    index > due->last_range)
		return false;
	if (index == due->first_range && due->first_key != INT64_MIN)
		range->first = row_key_of(due->first_key);
	if (index == due->last_range)
		range->last = row_key_of(due->last_key);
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
