#include "../sms_support.h"
#include "store/ranges.h"

#include <stdlib.h>

enum {
	ROWS = 400,
	ROUNDS = 300
};

struct row {
	int64_t key;
	int priority;
};

static uint64_t seed;

static uint64_t chance(uint64_t below)
{
	seed = seed * 6364136223846793005U + 1442695040888963407U;
	return (seed >> 11) % below;
}

/* Rising keys, close together or far apart, that often touch zero or an end of the numbers. */
static void make_rows(struct row *rows)
{
	uint64_t gap = (uint64_t)1 << chance(54);
	uint64_t priorities = 1 + chance(200);
	int64_t key = 0;

	for (size_t i = 0; i < ROWS; i++) {
		rows[i] = (struct row){ key, (int)chance(priorities) - 20 };
		key += 1 + (int64_t)chance(gap);
	}
	int64_t span = rows[ROWS - 1].key;
	const int64_t starts[] = { 0, 1, -span, -span / 2, INT64_MIN, INT64_MAX - span };
	int64_t start = starts[chance(COUNT_OF(starts))];

	for (size_t i = 0; i < ROWS; i++)
		rows[i].key += start;
	if (chance(2)) {
		rows[0].key = INT64_MIN;
		rows[ROWS - 1].key = INT64_MAX;
	}
}

/* As a survey does: stretch by stretch, of which some join the range before. */
static void survey(const struct row *rows, size_t row_count, struct key_ranges *ranges)
{
	size_t count = 0;

	*ranges = (struct key_ranges){ .lists_priorities = true };
	for (size_t first = 0, end = 0; first < row_count; first = end) {
		end = (size_t)least((int64_t)(first + 1 + chance(12)), (int64_t)row_count);
		struct key_range keys = { row_key_of(rows[first].key),
			                  row_key_of(rows[end - 1].key) };

		if (!first && chance(2))
			keys.first.text[0] = '\0';
		if (!count || (count < RANGES_MOST && chance(4)))
			ranges->items[count++] = keys;
		ranges->items[count - 1].last = keys.last;
		for (size_t i = first; i < end; i++)
			ranges_note_due(&ranges->due, rows[i].priority, &keys, count - 1);
	}
	ranges->count = count + 1;
}

static bool holds(const struct key_range *range, int64_t key)
{
	return (!range->first.text[0] || key >= row_key_number(&range->first)) &&
	       key <= row_key_number(&range->last);
}

/* Gives how many rows a scan from the row with that index on finds, and their indexes. */
static size_t scan(const struct key_ranges *ranges, const struct row *rows, int priority,
                   size_t from, size_t *found)
{
	struct row_key from_key = from ? row_key_of(rows[from].key) : (struct row_key){ "" };
	struct key_range range;
	struct key_range part;
	size_t count = 0;

	for (size_t index = 0; index + 1 < ranges->count; index++) {
		if (!ranges_narrow(ranges, index, priority, &range))
			continue;
		struct range_parts parts = range_parts_begin(&range, &from_key, 1 + chance(64));

		for (int steps = 0; range_parts_next(&parts, &part); steps++) {
			assert_in_range(steps, 0, 33);
			for (size_t i = 0; i < ROWS; i++)
				if (rows[i].priority == priority && holds(&part, rows[i].key) &&
				    count < ROWS)
					found[count++] = i;
		}
	}
	return count;
}

static void a_scan_finds_each_row_once_and_in_order(void **state)
{
	static struct key_ranges ranges;
	struct row rows[ROWS];
	size_t found[ROWS] = { 0 };

	(void)state;
	for (uint64_t round = 0; round < 5 * (uint64_t)ROUNDS; round++) {
		seed = round;
		make_rows(rows);
		survey(rows, ROWS, &ranges);
		size_t from = chance(2) ? chance(ROWS) : 0;
		const size_t chosen[] = { 0, ROWS - 1, chance(ROWS) };
		int priority = rows[chosen[chance(COUNT_OF(chosen))]].priority;
		size_t count = scan(&ranges, rows, priority, from, found);
		size_t expected = 0;

		for (size_t i = from; i < ROWS; i++)
			if (rows[i].priority == priority)
				assert_int_equal(found[expected++], i);
		assert_int_equal(count, expected);
	}
}

static void rows_that_the_survey_missed_are_found_once_taken_in(void **state)
{
	static struct key_ranges ranges;
	struct row rows[ROWS];
	size_t found[ROWS] = { 0 };

	(void)state;
	for (uint64_t round = 0; round < ROUNDS; round++) {
		size_t expected = 0;

		seed = round;
		make_rows(rows);
		rows[ROWS - 1].key = rows[ROWS - 2].key + 1;
		const size_t missed[] = { chance(ROWS), 0, ROWS - 1, chance(ROWS) };
		int priority = chance(2) ? rows[chance(ROWS)].priority : 1000;

		if (rows[ROWS - 1].key == INT64_MAX)
			continue;
		/* The first and the last lie outside all ranges; the others change their priority.
		 */
		survey(rows + 1, ROWS - 2, &ranges);
		ranges.items[ranges.count - 1].first = row_key_of(rows[ROWS - 1].key + 1);
		for (size_t i = 0; i < COUNT_OF(missed); i++) {
			struct row_key key = row_key_of(rows[missed[i]].key);

			rows[missed[i]].priority = priority;
			ranges_take_in(&ranges, &key, priority);
		}
		size_t count = scan(&ranges, rows, priority, 0, found);

		for (size_t i = 0; i < ROWS; i++)
			if (rows[i].priority == priority)
				assert_int_equal(found[expected++], i);
		assert_int_equal(count, expected);
	}
}

static int64_t highest_below(const struct row *rows, int64_t below)
{
	int64_t highest = -NEVER;

	for (size_t i = 0; i < ROWS; i++)
		if (rows[i].priority < below)
			highest = greatest(highest, rows[i].priority);
	return highest;
}

static void the_list_skips_no_priority(void **state)
{
	static struct key_ranges ranges;
	struct row rows[ROWS];

	(void)state;
	for (uint64_t round = 0; round < ROUNDS; round++) {
		seed = round;
		make_rows(rows);
		survey(rows, ROWS, &ranges);
		for (int64_t below = NEVER; below != -NEVER;) {
			int64_t listed = 0;

			assert_true(ranges_next_priority(&ranges, below, &listed));
			below = highest_below(rows, below);
			assert_int_equal(listed, below);
		}
	}
}

static void a_full_list_keeps_the_highest_and_says_where_it_ends(void **state)
{
	static struct key_ranges ranges = { { { { "1" }, { "9" } } }, 2, .lists_priorities = true };
	struct key_range range;
	int64_t listed = 0;

	(void)state;
	for (int priority = 1; priority <= PRIORITIES_MOST; priority++)
		ranges_note_due(&ranges.due, 2 * priority, &ranges.items[0], 0);
	assert_true(ranges_next_priority(&ranges, 2, &listed) && listed == -NEVER);
	assert_false(ranges_narrow(&ranges, 0, 1, &range));

	ranges_note_due(&ranges.due, 3, &ranges.items[0], 0);
	ranges_note_due(&ranges.due, 1, &ranges.items[0], 0);
	assert_true(ranges_next_priority(&ranges, 4, &listed) && listed == 3);
	assert_false(ranges_next_priority(&ranges, 3, &listed));
	assert_true(ranges_narrow(&ranges, 0, 2, &range) && ranges_narrow(&ranges, 0, 1, &range));
	assert_false(ranges_narrow(&ranges, 0, 5, &range));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_scan_finds_each_row_once_and_in_order),
		cmocka_unit_test(rows_that_the_survey_missed_are_found_once_taken_in),
		cmocka_unit_test(the_list_skips_no_priority),
		cmocka_unit_test(a_full_list_keeps_the_highest_and_says_where_it_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
