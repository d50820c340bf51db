/* A search by phone, through the index of phone_index.h. */
#include "store/browse/internal.h"

#include "store/layout/layout.h"
#include "store/ranges.h"

enum {
	NEWEST_ROWS = 500,
	SCAN_ROWS = 2000,
	SPARE_HITS = 2000 /* for entries of other phones, and rows that other filters turn down */
};

/* More than other searches get, as it is only spent on rows that the index does not have yet. */
static const msec SCAN_TIME = 200;

struct unindexed_row {
	int64_t id;
	int64_t ending;
};

/* The ids that may match. */
struct candidates {
	struct id_range range; /* in which none is missing */
	int64_t *ids;
	size_t count;
	size_t capacity;
};

static void add_id(struct candidates *found, int64_t id)
{
	found->ids = memory_grow(found->ids, found->count, &found->capacity, sizeof *found->ids);
	found->ids[found->count++] = id;
}

static void read_hit(void *found, const struct db_value *cells)
{
	int64_t id = 0;

	if (id_read(cells, &id))
		add_id(found, id);
}

static void read_unindexed(void *context, const struct db_value *cells)
{
	struct unindexed_rows *rows = context;
	struct unindexed_row row = { .ending = phone_ending(cells[1].bytes, cells[1].length) };

	if (!id_read(cells, &row.id))
		return;
	rows->items = memory_grow(rows->items, rows->count, &rows->capacity, sizeof row);
	rows->items[rows->count++] = row;
}

/* The + 0 keeps the planner from reading the whole list in the order of its ids. */
static bool ask_index(struct session *session, int64_t list_id, struct ending_range endings,
                      size_t most, struct candidates *found)
{
	size_t before = found->count;
	struct sql_call call = {
		endings.lowest == endings.highest
			? "SELECT row_id FROM {own}phones {index {own}phones_ending} "
			  "WHERE ending = :lowest AND list_id = :list_id "
			  "AND row_id < {number :below} ORDER BY row_id DESC {limit :limit}"
			: "SELECT row_id FROM {own}phones {index {own}phones_ending} "
			  "WHERE ending BETWEEN :lowest AND :highest AND list_id + 0 = :list_id "
			  "AND row_id + 0 < {number :below} ORDER BY row_id + 0 DESC {limit "
			  ":limit}",
		SQL_ARGUMENTS({ "lowest", db_number(endings.lowest) },
		              { "highest", db_number(endings.highest) },
		              { "list_id", db_number(list_id) },
		              { "below", db_number(found->range.below) },
		              { "limit", db_number((int64_t)most) }),
		.on_row = read_hit, .context = found
	};

	if (!sql_run(session, &call))
		return false;
	if (found->count - before == most)
		found->range.above = greatest(found->range.above, found->ids[found->count - 1] - 1);
	return true;
}

static bool scan_some(const struct phone_index *index, struct id_range *range, size_t most,
                      struct unindexed_rows *rows)
{
	struct id_range read = *range;
	bool done = phone_index_read_rows(
		index, &read, most, (struct sql_call){ .on_row = read_unindexed, .context = rows });

	range->below = read.above + 1;
	return done;
}

static struct id_range overlap(const struct id_range *a, const struct id_range *b)
{
	return (struct id_range){ greatest(a->above, b->above),
		                  .below = least(a->below, b->below) };
}

static bool scan_unindexed(const struct phone_index *index, struct id_range unread,
                           struct unindexed_rows *rows)
{
	struct deadline by = deadline_after(SCAN_TIME);

	for (size_t i = 0; i < index->ranges.count; i++) {
		struct id_range left = overlap(&index->ranges.items[i], &unread);
		bool current = false;

		if (!id_range_is_empty(&left) &&
		    !phone_index_is_current(index, &index->ranges.items[i], &current))
			return false;
		while (!current && !id_range_is_empty(&left)) {
			if (!scan_some(index, &left, SCAN_ROWS, rows))
				return false;
			if (!id_range_is_empty(&left) && deadline_passed(by)) {
				rows->above = left.below - 1;
				return true;
			}
		}
	}
	return true;
}

/* The index learns of an edit only when the row is claimed, and most edits are of new rows. */
static bool find_unindexed(const struct search *search, enum phone_list list,
                           struct id_range unread, struct unindexed_rows *rows)
{
	struct phone_index index;

	rows->above = BELOW_ALL_IDS;
	rows->read = phone_index_open(&index, search->session, list) &&
	             phone_index_read_extremes(&index, (struct sql_call){ .on_row = read_unindexed,
	                                                                  .context = rows }) &&
	             (search->page->after[0] || scan_some(&index, &unread, NEWEST_ROWS, rows)) &&
	             scan_unindexed(&index, unread, rows);
	rows->list_id = index.list_id;
	phone_index_close(&index);
	return rows->read;
}

static bool find_candidates(struct search *search, const struct unindexed_rows *unindexed,
                            const struct ending_range *endings, struct candidates *found)
{
	int64_t id = 0;

	found->range.above = unindexed->above;
	for (size_t i = 0; i < search->named_count; i++)
		if (key_is_number(search->named[i].text, &id))
			add_id(found, id);
	for (size_t i = 0; i < search->phone.spelling_count; i++) {
		for (size_t at = 0; at < unindexed->count; at++)
			if (unindexed->items[at].ending >= endings[i].lowest &&
			    unindexed->items[at].ending <= endings[i].highest)
				add_id(found, unindexed->items[at].id);
		if (!ask_index(search->session, unindexed->list_id, endings[i],
		               search->page->limit + SPARE_HITS, found))
			return false;
	}
	return true;
}

static int highest_first(const void *a, const void *b)
{
	const int64_t *first = a;
	const int64_t *second = b;

	return (*second > *first) - (*second < *first);
}

static bool is_on_page(const struct search *search, const struct id_range *range, int64_t id)
{
	return (id > range->above || range->above == BELOW_ALL_IDS) &&
	       (id < range->below || !search->page->after[0]);
}

static bool read_candidates(struct search *search, struct candidates *found)
{
	struct row_key keys[SQL_MAX_LIST];
	size_t next = 0;

	if (found->count)
		qsort(found->ids, found->count, sizeof *found->ids, highest_first);
	while (next < found->count && !search->overfull) {
		/* Usually all match, so the first list is only as long as the page. */
		size_t most = next ? SQL_MAX_LIST
		                   : (size_t)least(SQL_MAX_LIST, (int64_t)search->page->limit + 1);
		size_t count = 0;

		for (; next < found->count && count < most; next++) {
			int64_t id = found->ids[next];

			if (is_on_page(search, &found->range, id) &&
			    (!next || id != found->ids[next - 1]))
				keys[count++] = row_key_of(id);
		}
		if (!search_read_listed(search, keys, count))
			return false;
	}
	TEXT_COPY(search->page->after, search->overfull ? search->last
	                               : found->range.above == BELOW_ALL_IDS
	                                       ? ""
	                                       : id_as_key(found->range.above + 1).text);
	return true;
}

bool search_by_phone(struct search *search, enum phone_list list, bool *used)
{
	struct ending_range endings[COUNT_OF(search->phone.spellings)];
	struct candidates found = { .range = { BELOW_ALL_IDS, .below = ABOVE_ALL_IDS } };
	struct unindexed_rows own = { 0 };
	struct unindexed_rows *unindexed =
		search->page->unindexed && !search->page->after[0] ? search->page->unindexed : &own;

	*used = phone_query_endings(&search->phone, endings) &&
	        phone_index_covers(search->session, list) &&
	        (!search->page->after[0] || key_is_number(search->page->after, &found.range.below));
	if (!*used)
		return true;

	bool done = (unindexed->read || find_unindexed(search, list, found.range, unindexed)) &&
	            find_candidates(search, unindexed, endings, &found) &&
	            read_candidates(search, &found);
	free(own.items);
	free(found.ids);
	return done;
}
