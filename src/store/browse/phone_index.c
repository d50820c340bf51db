#include "store/browse/phone_index.h"

#include "store/browse/internal.h"
#include "store/layout/layout.h"
#include "store/ranges.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
	STEP_ROWS = PHONE_INDEX_STEP_ROWS,
	/* Fewer new rows are quick to search as they are, and not worth a write. */
	FEWEST_NEW_ROWS = 200,
	ROWS_PER_INSERT = 250
};

struct row_key id_as_key(int64_t id)
{
	return id == BELOW_ALL_IDS || id == ABOVE_ALL_IDS ? (struct row_key){ "" } : row_key_of(id);
}

bool phone_index_covers(const struct session *session, enum phone_list list)
{
	return list == PHONES_INBOX || !session->layout->view.text_keys;
}

/* Several outboxes can share our tables. */
static int64_t list_id(const struct session *session, enum phone_list list)
{
	const char *name = session->layout->outbox;

	return list == PHONES_INBOX ? 0 : 1 + (int64_t)(text_hash(name, strlen(name)) % INT32_MAX);
}

static void read_ranges(void *context, const struct db_value *cells)
{
	struct phone_index *index = context;

	index->version = db_to_number(&cells[0]);
	free(index->ranges.items);
	index->ranges = id_ranges_parse(cells[1].bytes, clock_wall());
}

/* If the highest rows have gone, as after a TRUNCATE, their ids may be given out again. */
static bool follow_highest_id(struct phone_index *index)
{
	struct key_window top = { .size = 1, .numbers = true };
	int64_t highest = BELOW_ALL_IDS;

	if (!windows_find(index->session, index->sources, row_key_of(ABOVE_ALL_IDS).text, &top))
		return false;
	if (top.seen && !key_is_number(top.top, &highest))
		return true;
	index->reopened = highest < index->ranges.items[0].above;
	if (index->reopened)
		id_ranges_reopen(&index->ranges,
		                 highest > STEP_ROWS ? highest - STEP_ROWS : BELOW_ALL_IDS);
	return true;
}

bool phone_index_open(struct phone_index *index, struct session *session, enum phone_list list)
{
	*index = (struct phone_index){
		session,
		list == PHONES_INBOX ? &inbox_listing : &outbox_listing,
		list == PHONES_INBOX ? inbox_sources : session->layout->view.sources,
		list_id(session, list),
		.ranges = id_ranges_parse(NULL, 0),
	};
	return sql_run(session,
	               &(struct sql_call){ "SELECT version, ranges FROM {own}phone_ranges WHERE "
	                                   "list_id = :list_id",
	                                   SQL_ARGUMENTS({ "list_id", db_number(index->list_id) }),
	                                   .on_row = read_ranges, .context = index }) &&
	       follow_highest_id(index);
}

void phone_index_close(struct phone_index *index)
{
	free(index->ranges.items);
}

static bool count_rows(const struct phone_index *index, const struct id_range *range, int64_t most,
                       int64_t *rows)
{
	struct buffer sql = { 0 };

	buffer_add_text(&sql, "SELECT count(*) FROM (SELECT v.id FROM ");
	sources_add(&sql, index->sources, "AND @ > {number :above} AND @ < {number :below}");
	buffer_add_text(&sql, " WHERE 1 = 1 {some :limit}) counted");

	bool counted = sql_number(index->session, buffer_text(&sql),
	                          SQL_ARGUMENTS({ "above", db_number(range->above) },
	                                        { "below", db_number(range->below) },
	                                        { "limit", db_number(most) }),
	                          rows);
	buffer_free(&sql);
	return counted;
}

bool phone_index_is_current(const struct phone_index *index, const struct id_range *range,
                            bool *current)
{
	int64_t rows = 0;
	bool counted =
		range->rows == NOT_INDEXED || count_rows(index, range, range->rows + 1, &rows);

	*current = rows == range->rows;
	return counted;
}

static bool read_phones(const struct phone_index *index, const char *condition,
                        struct sql_call call)
{
	struct buffer sql = { 0 };

	buffer_format(&sql, "SELECT v.id, {substr v.%s, 1, 255} row_phone FROM ",
	              index->listing->phone);
	sources_add(&sql, index->sources, condition);
	buffer_add_text(&sql, " ORDER BY v.id DESC");
	call.text = buffer_text(&sql);

	bool read = sql_run(index->session, &call);
	buffer_free(&sql);
	return read;
}

bool phone_index_read_rows(const struct phone_index *index, struct id_range *range, size_t most,
                           struct sql_call call)
{
	struct row_key above = row_key_of(range->above);
	struct key_window window = { .size = most, .above = above.text, .numbers = true };
	int64_t floor = 0;

	if (!windows_find(index->session, index->sources, row_key_of(range->below).text, &window))
		return false;
	if (key_is_number(window.floor, &floor))
		range->above = floor - 1;
	call.arguments =
		SQL_ARGUMENTS({ "top", db_text(window.top) }, { "above", db_number(range->above) });
	return !window.seen || read_phones(index, "AND @ <= :top AND @ > {number :above}", call);
}

bool phone_index_read_extremes(const struct phone_index *index, struct sql_call call)
{
	call.arguments = SQL_ARGUMENTS({ "lowest", db_number(BELOW_ALL_IDS) },
	                               { "highest", db_number(ABOVE_ALL_IDS) });
	return read_phones(index, "AND @ IN ({number :lowest}, {number :highest})", call);
}

/* Highest first. A layout with two tables can give a step's worth from each. */
struct entries {
	int64_t ids[2 * STEP_ROWS];
	int64_t endings[2 * STEP_ROWS];
	size_t count;
	bool overflowed;
};

static void add_entry(struct entries *entries, int64_t id, int64_t ending)
{
	if (entries->count && entries->ids[entries->count - 1] == id)
		return;
	if (entries->count == COUNT_OF(entries->ids)) {
		entries->overflowed = true;
		return;
	}
	entries->ids[entries->count] = id;
	entries->endings[entries->count++] = ending;
}

bool id_read(const struct db_value *cell, int64_t *id)
{
	struct row_key key;

	row_key_read(&key, cell);
	return key_is_number(key.text, id);
}

static void read_row(void *entries, const struct db_value *cells)
{
	int64_t id = 0;

	if (id_read(&cells[0], &id))
		add_entry(entries, id, phone_ending(cells[1].bytes, cells[1].length));
}

static void read_entry(void *entries, const struct db_value *cells)
{
	int64_t id = 0;

	if (id_read(&cells[0], &id))
		add_entry(entries, id, db_to_number(&cells[1]));
}

/* They are complete above this id. */
static int64_t cut_at(const struct entries *entries)
{
	return entries->overflowed ? entries->ids[entries->count - 1] - 1 : BELOW_ALL_IDS;
}

static void keep_above(struct entries *entries, int64_t above)
{
	while (entries->count && entries->ids[entries->count - 1] <= above)
		entries->count--;
}

struct step {
	struct id_range range; /* what it covers */
	struct entries rows;
	struct entries indexed;
	struct entries to_delete;
	struct entries to_insert;
};

static void compare(struct step *step)
{
	const struct entries *rows = &step->rows;
	const struct entries *indexed = &step->indexed;

	for (size_t r = 0, i = 0; r < rows->count || i < indexed->count;) {
		bool has_row =
			r < rows->count && (i == indexed->count || rows->ids[r] >= indexed->ids[i]);
		bool has_entry =
			i < indexed->count && (r == rows->count || indexed->ids[i] >= rows->ids[r]);
		bool agree = has_row && has_entry && rows->endings[r] == indexed->endings[i];

		if (has_entry && !agree)
			add_entry(&step->to_delete, indexed->ids[i], 0);
		if (has_row && !agree)
			add_entry(&step->to_insert, rows->ids[r], rows->endings[r]);
		r += has_row;
		i += has_entry;
	}
}

/* Reads the top of the step's range from both sides, and narrows the range to what was read. */
static bool read_step(const struct phone_index *index, struct step *step)
{
	struct id_range *range = &step->range;

	if (!phone_index_read_rows(
		    index, range, STEP_ROWS,
		    (struct sql_call){ .on_row = read_row, .context = &step->rows }) ||
	    !sql_run(index->session,
	             &(struct sql_call){
			     "SELECT row_id, ending FROM {own}phones WHERE list_id = :list_id "
			     "AND row_id > {number :above} AND row_id < {number :below} "
			     "ORDER BY row_id DESC {limit :limit}",
			     SQL_ARGUMENTS({ "list_id", db_number(index->list_id) },
	                                   { "above", db_number(range->above) },
	                                   { "below", db_number(range->below) },
	                                   { "limit", db_number(COUNT_OF(step->indexed.ids) + 1) }),
			     .on_row = read_entry, .context = &step->indexed }))
		return false;
	range->above =
		greatest(range->above, greatest(cut_at(&step->rows), cut_at(&step->indexed)));
	keep_above(&step->rows, range->above);
	keep_above(&step->indexed, range->above);
	compare(step);
	return true;
}

static bool delete_entries(const struct phone_index *index, const struct entries *entries)
{
	struct db_value list[SQL_MAX_LIST];
	struct sql_call call = {
		"DELETE FROM {own}phones WHERE list_id = :list_id AND row_id IN ({list})",
		SQL_ARGUMENTS({ "list_id", db_number(index->list_id) }), .list = list
	};

	for (size_t next = 0; next < entries->count;) {
		for (call.list_length = 0;
		     next < entries->count && call.list_length < SQL_MAX_LIST;)
			list[call.list_length++] = db_number(entries->ids[next++]);
		if (!sql_run(index->session, &call))
			return false;
	}
	return true;
}

/* Only whole sets are merged into one statement, so that the server has few to prepare. */
static bool insert_entries(const struct phone_index *index, const struct entries *entries)
{
	const struct db_dialect *dialect = index->session->dialect;
	bool merges = dialect->id_step || dialect->returns_in_order;

	for (size_t left = entries->count; left;) {
		struct sql_batch batch = {
			.text = "INSERT INTO {own}phones (list_id, row_id, ending) "
				"VALUES {each_row (:list_id, :row_id, :ending)}"
		};

		for (; left && batch.repeat < ROWS_PER_INSERT; left--)
			sql_batch_add(
				&batch, index->session,
				SQL_ARGUMENTS({ "list_id", db_number(index->list_id) },
			                      { "row_id", db_number(entries->ids[left - 1]) },
			                      { "ending", db_number(entries->endings[left - 1]) }));
		if (batch.repeat == ROWS_PER_INSERT && merges)
			sql_batch_merge_rows(&batch);
		if (!sql_batch_run(&batch, index->session))
			return false;
	}
	return true;
}

/* `*written` stays false if another node has written since we read, or is writing. */
static bool write_step(struct phone_index *index, const struct step *step, bool *written)
{
	struct session *session = index->session;
	char *ranges = id_ranges_format(&index->ranges);
	const struct sql_argument *arguments = SQL_ARGUMENTS(
		{ "list_id", db_number(index->list_id) }, { "version", db_number(index->version) },
		{ "ranges", db_text(ranges) });
	int64_t version = -1;
	bool done =
		(index->version ||
	         sql_run(session,
	                 &(struct sql_call){
				 "INSERT INTO {own}phone_ranges (list_id, version, ranges) "
				 "SELECT :list_id, 0, '-' FROM {own}schema WHERE version = 1 AND "
				 "NOT "
				 "EXISTS (SELECT 1 FROM {own}phone_ranges r WHERE r.list_id = "
				 ":list_id) "
				 "{once list_id}",
				 .arguments = arguments })) &&
		session_begin(session) &&
		sql_number(
			session,
			"SELECT version FROM {own}phone_ranges {locking} WHERE list_id = :list_id "
			"{lock}",
			arguments, &version);

	*written = done && version == index->version;
	if (*written)
		done = delete_entries(index, &step->to_delete) &&
		       insert_entries(index, &step->to_insert) &&
		       sql_run(session,
		               &(struct sql_call){ "UPDATE {own}phone_ranges SET version = "
		                                   "version + 1, ranges = :ranges "
		                                   "WHERE list_id = :list_id",
		                                   .arguments = arguments }) &&
		       session_commit(session);
	session_rollback(session);
	index->version += *written;
	free(ranges);
	return done;
}

static bool has_changes(const struct step *step)
{
	return step->to_delete.count || step->to_insert.count;
}

/* `*outrun` says that another node is at this work. */
static bool update_range(struct phone_index *index, size_t position, bool *moved, bool *outrun)
{
	struct step *step = memory_new(1, sizeof *step);
	char *before = id_ranges_format(&index->ranges);
	bool written = false;

	step->range = index->ranges.items[position];

	bool done = read_step(index, step);
	if (done) {
		id_ranges_note(
			&index->ranges, position,
			(struct ids_seen){ step->rows.ids, step->rows.count, step->range.above },
			clock_wall());

		char *after = id_ranges_format(&index->ranges);
		if (has_changes(step) || index->reopened || !text_equal(before, after)) {
			done = write_step(index, step, &written);
			*outrun = !written;
		}
		free(after);
	}
	index->reopened = false;
	*moved = written;
	free(before);
	free(step);
	return done;
}

static bool is_due(const struct phone_index *index, size_t position, bool *due)
{
	const struct id_range *range = &index->ranges.items[position];
	bool current = false;
	int64_t rows = 0;
	bool read = position ? phone_index_is_current(index, range, &current)
	                     : count_rows(index, range, FEWEST_NEW_ROWS, &rows);

	*due = position ? !current : index->reopened || rows == FEWEST_NEW_ROWS;
	return read;
}

/* The newest rows, and then one other range, so that neither waits for the other. */
static bool add_new(struct phone_index *index, bool *more)
{
	bool outrun = false;
	bool moved = false;

	for (size_t i = 0; i < index->ranges.count && !outrun && !(moved && i > 1); i++) {
		bool due = false;

		moved = false;
		if (!is_due(index, i, &due) || (due && !update_range(index, i, &moved, &outrun)))
			return false;
	}
	*more = !outrun && (moved || id_ranges_not_indexed(&index->ranges));
	return true;
}

bool phone_index_add_new(struct session *session, enum phone_list list, bool *more)
{
	struct phone_index index = { 0 };

	*more = false;

	bool done = session_find_layout(session) &&
	            (!phone_index_covers(session, list) ||
	             (phone_index_open(&index, session, list) && add_new(&index, more)));
	phone_index_close(&index);
	return done;
}

bool phone_index_verify(struct session *session, enum phone_list list, struct id_range *range)
{
	if (!session_find_layout(session))
		return false;
	if (!phone_index_covers(session, list)) {
		range->below = range->above;
		return true;
	}

	struct phone_index index;
	struct step *step = memory_new(1, sizeof *step);
	bool written = true;
	bool done = phone_index_open(&index, session, list);

	/* The newest rows are left to phone_index_add_new. */
	range->below = least(range->below, index.ranges.items[0].above + 1);
	step->range = *range;
	if (done && !id_range_is_empty(range)) {
		done = read_step(&index, step) &&
		       (!has_changes(step) || write_step(&index, step, &written));
		if (done && written)
			range->below = step->range.above + 1;
	}
	phone_index_close(&index);
	free(step);
	return done;
}
