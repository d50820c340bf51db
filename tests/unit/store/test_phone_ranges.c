#include "../sms_support.h"
#include "store/browse/phone_ranges.h"

#include <stdlib.h>

enum {
	IDS = 6000,
	STEP = 100
};

/* A table in which ids are given out in order, and commit in any order. */
struct table {
	bool committed[IDS];
	bool indexed[IDS];
	struct id_ranges ranges;
};

static bool holds(const struct id_range *range, int64_t id)
{
	return id > range->above && id < range->below;
}

static bool is_current(const struct table *table, const struct id_range *range)
{
	int64_t rows = 0;

	for (int64_t id = 0; id < IDS; id++)
		rows += table->committed[id] && holds(range, id);
	return rows == range->rows;
}

static bool index_some(struct table *table)
{
	size_t at = 0;

	while (at < table->ranges.count && is_current(table, &table->ranges.items[at]))
		at++;
	if (at == table->ranges.count)
		return false;

	const struct id_range *range = &table->ranges.items[at];
	int64_t ids[STEP];
	struct ids_seen seen = { ids, 0, range->above };

	for (int64_t id = IDS - 1; id >= 0 && seen.count < STEP; id--)
		if (table->committed[id] && holds(range, id)) {
			table->indexed[id] = true;
			ids[seen.count++] = id;
		}
	if (seen.count == STEP)
		seen.above = ids[STEP - 1] - 1;
	id_ranges_note(&table->ranges, at, seen, DAY);

	char *text = id_ranges_format(&table->ranges);
	free(table->ranges.items);
	table->ranges = id_ranges_parse(text, DAY);
	free(text);
	return true;
}

static void assert_search_misses_nothing(const struct table *table)
{
	bool searched[IDS] = { false };

	assert_in_range(table->ranges.count, 1, 14);
	for (size_t i = 0; i < table->ranges.count; i++)
		if (!is_current(table, &table->ranges.items[i]))
			for (int64_t id = 0; id < IDS; id++)
				searched[id] |= holds(&table->ranges.items[i], id);
	for (int64_t id = 0; id < IDS; id++)
		assert_true(!table->committed[id] || table->indexed[id] || searched[id]);
}

static uint32_t next_random(uint32_t *seed)
{
	*seed = *seed * 1664525 + 1013904223;
	return *seed >> 8;
}

static void rows_that_commit_late_are_never_missed(void **state)
{
	(void)state;
	for (uint32_t round = 1; round <= 5; round++) {
		struct table table = { .ranges = id_ranges_parse(NULL, DAY) };
		uint32_t seed = round;

		for (int64_t id = 0; id < IDS; id++) {
			table.committed[id] = next_random(&seed) % 20;
			if (next_random(&seed) % 30 == 0)
				table.committed[next_random(&seed) % (uint32_t)(id + 1)] = true;
			if (next_random(&seed) % 60 == 0) {
				index_some(&table);
				assert_search_misses_nothing(&table);
			}
		}
		for (int steps = 0; index_some(&table); steps++)
			assert_true(steps < 1000);
		assert_memory_equal(table.committed, table.indexed, sizeof table.indexed);
		free(table.ranges.items);
	}
}

static void old_gaps_are_forgotten_but_unindexed_rows_are_not(void **state)
{
	struct id_ranges ranges = id_ranges_parse("90 9223372036854775807 0 0\n70 80 0 5\n"
	                                          "1 50 -1 5\n",
	                                          DAY);

	(void)state;
	assert_int_equal(ranges.count, 2);
	assert_int_equal(ranges.items[1].below, 50);
	id_ranges_reopen(&ranges, 20);
	assert_int_equal(ranges.items[0].above, 20);
	assert_int_equal(ranges.items[1].below, 21);
	free(ranges.items);
}

static void the_gap_below_a_far_key_is_kept(void **state)
{
	struct id_ranges ranges = id_ranges_parse(
		"9223372036854775806 9223372036854775807 0 0\n80 9223372036854775806 0 5\n", DAY);

	(void)state;
	assert_int_equal(ranges.count, 2);
	free(ranges.items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_that_commit_late_are_never_missed),
		cmocka_unit_test(the_gap_below_a_far_key_is_kept),
		cmocka_unit_test(old_gaps_are_forgotten_but_unindexed_rows_are_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
