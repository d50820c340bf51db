#include "store/browse/phone_ranges.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each search counts the rows of all ranges, so there must be few, with few rows. */
enum {
	MOST_RANGES = 6,
	MOST_ROWS = 3000,
	MOST_NOT_INDEXED = 4,
	/* No transaction leaves a gap like this. It lies beside a key that is far from the others.
	 */
	WIDE_GAP = 100000000
};

static const msec LONGEST_TRANSACTION = HOUR;

static uint64_t distance(int64_t low, int64_t high)
{
	return (uint64_t)high - (uint64_t)low;
}

static void add(struct id_ranges *ranges, struct id_range range)
{
	ranges->items =
		memory_grow(ranges->items, ranges->count, &ranges->capacity, sizeof *ranges->items);
	ranges->items[ranges->count++] = range;
}

static void drop(struct id_ranges *ranges, size_t index)
{
	ranges->count--;
	memmove(ranges->items + index, ranges->items + index + 1,
	        (ranges->count - index) * sizeof *ranges->items);
}

struct id_ranges id_ranges_parse(const char *text, msec now)
{
	struct id_ranges ranges = { 0 };
	struct id_range range;
	int length = 0;

	/* NOLINTNEXTLINE(cert-err34-c): we wrote these numbers ourselves */
	while (text &&
	       sscanf(text, "%" SCNd64 " %" SCNd64 " %" SCNd64 " %" SCNd64 "%n", &range.above,
	              &range.below, &range.rows, &range.since, &length) == 4) {
		if (!ranges.count || range.rows == NOT_INDEXED ||
		    range.since > now - LONGEST_TRANSACTION ||
		    distance(range.above, range.below) > WIDE_GAP)
			add(&ranges, range);
		text += length;
	}
	if (!ranges.count)
		add(&ranges, (struct id_range){ BELOW_ALL_IDS, ABOVE_ALL_IDS, 0, 0 });
	return ranges;
}

char *id_ranges_format(const struct id_ranges *ranges)
{
	struct buffer text = { 0 };

	for (const struct id_range *range = ranges->items; range < ranges->items + ranges->count;
	     range++)
		buffer_format(&text, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n",
		              range->above, range->below, range->rows, range->since);
	return text.bytes;
}

/* The rows that a range would have together with the next. All ids between the two are in use. */
static uint64_t rows_if_joined(const struct id_range *high)
{
	const struct id_range *low = high + 1;

	if (high->rows == NOT_INDEXED || low->rows == NOT_INDEXED)
		return UINT64_MAX;
	return (uint64_t)(high->rows + low->rows) + distance(low->below, high->above) + 1;
}

static void join(struct id_ranges *ranges, size_t index, int64_t rows)
{
	struct id_range *high = &ranges->items[index];

	high->above = high[1].above;
	high->rows = rows;
	high->since = greatest(high->since, high[1].since);
	drop(ranges, index + 1);
}

static uint64_t unused_ids(const struct id_range *range)
{
	return range->rows == NOT_INDEXED
	               ? UINT64_MAX
	               : distance(range->above, range->below) - (uint64_t)range->rows;
}

/* Joins the closest two. If none are close, it gives up the gap that has room for fewest rows. */
static void remove_a_gap(struct id_ranges *ranges)
{
	const struct id_range *items = ranges->items;
	size_t closest = 1;
	size_t narrowest = 1;

	for (size_t i = 1; i < ranges->count; i++) {
		if (i + 1 < ranges->count &&
		    rows_if_joined(&items[i]) < rows_if_joined(&items[closest]))
			closest = i;
		if (unused_ids(&items[i]) <= unused_ids(&items[narrowest]))
			narrowest = i;
	}
	if (rows_if_joined(&items[closest]) <= MOST_ROWS)
		join(ranges, closest, (int64_t)rows_if_joined(&items[closest]));
	else
		drop(ranges, narrowest);
}

size_t id_ranges_not_indexed(const struct id_ranges *ranges)
{
	size_t count = 0;

	for (size_t i = 0; i < ranges->count; i++)
		count += ranges->items[i].rows == NOT_INDEXED;
	return count;
}

static void shorten(struct id_ranges *ranges)
{
	for (size_t first = 1; id_ranges_not_indexed(ranges) > MOST_NOT_INDEXED;)
		if (ranges->items[first].rows == NOT_INDEXED)
			join(ranges, first, NOT_INDEXED);
		else
			first++;
	/* No gaps can be joined across a range that is not indexed, so each allows one more gap. */
	for (size_t most = MOST_RANGES + 2 * id_ranges_not_indexed(ranges); ranges->count > most;)
		remove_a_gap(ranges);
}

static void add_gap(struct id_ranges *ranges, struct id_range gap)
{
	if (distance(gap.above, gap.below) > 1 || !ranges->count)
		add(ranges, gap);
}

void id_ranges_note(struct id_ranges *ranges, size_t index, struct ids_seen seen, msec now)
{
	struct id_range old = ranges->items[index];
	struct id_ranges next = { 0 };
	msec since = index ? old.since : now;
	int64_t below = old.below;

	for (size_t i = 0; i < index; i++)
		add(&next, ranges->items[i]);
	for (size_t i = 0; i < seen.count; below = seen.ids[i++])
		add_gap(&next, (struct id_range){ seen.ids[i], below, 0, next.count ? since : 0 });
	add_gap(&next, (struct id_range){ seen.above, below, 0, next.count ? since : 0 });
	if (seen.above > old.above)
		add(&next, (struct id_range){ old.above, seen.above + 1, NOT_INDEXED, since });
	for (size_t i = index + 1; i < ranges->count; i++)
		add(&next, ranges->items[i]);
	shorten(&next);
	free(ranges->items);
	*ranges = next;
}

void id_ranges_reopen(struct id_ranges *ranges, int64_t above)
{
	while (ranges->count > 1 && ranges->items[1].above >= above)
		drop(ranges, 1);
	if (ranges->count > 1 && ranges->items[1].below - 1 > above)
		ranges->items[1].below = above + 1;
	ranges->items[0].above = least(ranges->items[0].above, above);
}
