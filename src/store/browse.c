/*
 * No filter has to have an index. A search goes down the primary key a window at a time, so each
 * statement reads a bounded number of rows, whatever the planner makes of the conditions.
 */
#include "store/browse.h"

#include "base/json.h"
#include "store/layout.h"
#include "store/sql.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
	WINDOW = 2000,
	MOST_COUNTED = 250000
};

static const msec SEARCH_TIME = 10;

/* Each column after the id is "K name", where K is its kind: text, number, boolean, moment or hex.
 */
struct listing {
	const char *shown;
	const char *conditions;
	const char *columns[21];
};

#define LIKE(column, argument) " [[AND lower(" column ") LIKE lower(:" argument ") ESCAPE '!']]"
#define BETWEEN(column) " [[AND " column " >= :since]] [[AND " column " < :until]]"

static const struct listing outbox_listing = {
	"recipient, body, status, priority, route, want_report, flash, client_ref, created_ms, "
	"send_ms, expires_ms, sent_ms, delivered_ms, node, modem, parts, attempts, error_code, "
	"error_text",
	" [[AND status = :status]] [[AND modem = :modem]] [[AND client_ref = :client_ref]]" LIKE(
		"recipient", "number") LIKE("body", "text") BETWEEN("created_ms"),
	{ "t recipient", "t body", "t status", "n priority", "t route", "b want_report", "b flash",
	  "t client_ref", "m created_at", "m send_at", "m expires_at", "m sent_at",
	  "m delivered_at", "t node", "t modem", "n parts", "n attempts", "t error_code",
	  "t error_text" }
};

static const struct listing inbox_listing = {
	"sender, body, data, modem, parts, complete, sent_ms, received_ms, processed",
	" [[AND modem = :modem]]" LIKE("sender", "number") LIKE("body", "text")
		BETWEEN("received_ms"),
	{ "t sender", "t body", "h data", "t modem", "n parts", "b complete", "m sent_at",
	  "m received_at", "b processed" }
};

static const struct view_source inbox_sources[2] = {
	{ "i.id", "{own}inbox i WHERE 1 = 1",
	  "SELECT i.id, sender, body, data, modem, parts, complete, {millis sent_at} sent_ms, "
	  "{millis received_at} received_ms, processed FROM {own}inbox i WHERE 1 = 1" }
};

static const struct listing blocklist_listing = { "id, reason, created_ms",
	                                          LIKE("id", "number"),
	                                          { "t number", "t reason", "m created_at" } };

static const struct view_source blocklist_sources[2] = {
	{ "b.\"number\"", "{own}blocklist b WHERE 1 = 1",
	  "SELECT b.\"number\" id, reason, {millis created_at} created_ms FROM {own}blocklist b "
	  "WHERE 1 = 1" }
};

static bool is_number(const char *key, int64_t *number)
{
	char again[24];

	if (!text_to_number(key, number))
		return false;
	snprintf(again, sizeof again, "%" PRId64, *number);
	return text_equal(key, again);
}

json_t *browse_id(const char *key)
{
	int64_t number = 0;

	if (is_number(key, &number) && number >= 0 && number < (int64_t)1 << 53)
		return json_integer(number);
	return json_content(key, strlen(key));
}

bool browse_key(const json_t *id, struct row_key *key)
{
	if (json_is_integer(id))
		snprintf(key->text, sizeof key->text, "%lld", (long long)json_integer_value(id));
	else
		TEXT_COPY(key->text, json_string_value(id));
	return json_is_integer(id) || text_equal(key->text, json_string_value(id));
}

static json_t *value_of(char kind, const struct db_value *cell)
{
	struct buffer text = { 0 };

	if (kind == 'b')
		return json_boolean(db_to_number(cell));
	if (cell->type == DB_NULL)
		return json_null();
	if (kind == 'n')
		return json_integer(db_to_number(cell));
	if (kind == 'm')
		return json_stamp(db_to_number(cell));
	if (cell->type == DB_NUMBER)
		return json_sprintf("%" PRId64, cell->number);
	if (kind == 't')
		return json_content(cell->bytes, cell->length);
	buffer_add_hex(&text, cell->bytes, cell->length);

	json_t *hex = json_string(buffer_text(&text));
	buffer_free(&text);
	return hex;
}

struct search {
	struct session *session;
	const struct listing *listing;
	const struct view_source *sources;
	struct browse_filter filter; /* with patterns for number and text */
	struct page *page;
	json_t *by_key; /* optional: the rows that are read, as well */
	bool overfull;  /* a row did not fit in the page */
	char last[sizeof((struct page *)0)->after];
};

static bool is_full(const struct search *search)
{
	return json_array_size(search->page->rows) >= search->page->limit;
}

static void read_row(void *context, const struct db_value *cells)
{
	struct search *search = context;

	search->overfull = is_full(search);
	if (search->overfull)
		return;

	json_t *row = json_object();
	db_to_text(cells, search->last, sizeof search->last);
	if (search->listing != &blocklist_listing)
		json_object_set_new(row, "id", browse_id(search->last));
	for (const char *const *column = search->listing->columns; *column; column++)
		json_object_set_new_nocheck(row, *column + 2, value_of(**column, ++cells));
	json_object_set(search->by_key, search->last, row);
	json_array_append_new(search->page->rows, row);
}

/* Reads the rows in `call`'s list, or else those from `top` down to `floor`. */
static bool read_rows(struct search *search, struct sql_call call, const char *floor,
                      const char *top)
{
	const struct browse_filter *filter = &search->filter;
	size_t room = search->page->limit - json_array_size(search->page->rows);
	struct buffer sql = { 0 };

	buffer_format(&sql, "SELECT {text v.id} row_key, %s FROM (", search->listing->shown);
	for (const struct view_source *source = search->sources;
	     source < search->sources + 2 && source->key; source++) {
		buffer_format(&sql, "%s%s ", source > search->sources ? " UNION ALL " : "",
		              source->select);
		sql_add_pattern(
			&sql, call.list ? "AND @ IN ({list})" : "AND @ <= :top [[AND @ >= :floor]]",
			source->key);
	}
	buffer_format(&sql, ") v WHERE 1 = 1%s ORDER BY v.id DESC {limit :limit}",
	              search->listing->conditions);
	call.text = buffer_text(&sql);
	call.arguments = SQL_ARGUMENTS(

		{ "floor", sql_text_or_null(floor) }, { "top", db_text(top) },
		{ "limit", db_number((int64_t)room + 1) }, { "status", db_text(filter->status) },
		{ "number", db_text(filter->number) }, { "text", db_text(filter->text) },
		{ "modem", db_text(filter->modem) }, { "client_ref", db_text(filter->client_ref) },
		{ "since", sql_number_or_null(filter->since) },
		{ "until", sql_number_or_null(filter->until) });
	call.on_row = read_row;
	call.context = search;

	bool read = sql_run(search->session, &call);
	buffer_free(&sql);
	return read;
}

struct stretch {
	size_t size;
	size_t seen;
	char top[sizeof((struct page *)0)->after];
	char floor[sizeof((struct page *)0)->after]; /* its lowest key; "" if it reaches the end */
};

static void read_window(void *context, const struct db_value *cells)
{
	struct stretch *window = context;

	if (!window->seen)
		db_to_text(cells, window->top, sizeof window->top);
	if (++window->seen == window->size)
		db_to_text(cells, window->floor, sizeof window->floor);
}

static bool find_window(struct session *session, const struct view_source *source,
                        const char *after, struct stretch *window)
{
	char *text =
		text_format("SELECT %s FROM %s [[AND %s < :after]] ORDER BY %s DESC {limit :limit}",
	                    source->key, source->from, source->key, source->key);
	struct sql_call call = { text,
		                 SQL_ARGUMENTS({ "after", sql_text_or_null(after) },
		                               { "limit", db_number((int64_t)window->size + 1) }),
		                 .on_row = read_window, .context = window };
	bool found = sql_run(session, &call);

	if (window->seen <= window->size)
		window->floor[0] = '\0';
	free(text);
	return found;
}

static int compare_texts(const char *a, const char *b)
{
	struct row_key keys[2];

	TEXT_COPY(keys[0].text, a);
	TEXT_COPY(keys[1].text, b);
	return row_key_compare(&keys[0], &keys[1]);
}

static bool search_window(struct search *search, size_t size)
{
	struct stretch first = { .size = size };
	struct stretch second = { .size = size };
	struct page *page = search->page;

	if (!find_window(search->session, &search->sources[0], page->after, &first) ||
	    (search->sources[1].key &&
	     !find_window(search->session, &search->sources[1], page->after, &second)))
		return false;

	const char *floor =
		second.floor[0] && (!first.floor[0] || compare_texts(second.floor, first.floor) > 0)
			? second.floor
			: first.floor;
	/* Without statistics, a planner takes a range with one open end for a third of the table.
	 */
	const char *top = second.seen && (!first.seen || compare_texts(second.top, first.top) > 0)
	                          ? second.top
	                          : first.top;
	if ((first.seen || second.seen) && !read_rows(search, (struct sql_call){ 0 }, floor, top))
		return false;
	TEXT_COPY(page->after, search->overfull ? search->last : floor);
	return true;
}

static bool is_filtered(const struct browse_filter *filter)
{
	return filter->status || filter->number || filter->text || filter->modem ||
	       filter->client_ref || filter->since || filter->until;
}

static bool search_windows(struct search *search)
{
	struct deadline by = deadline_after(SEARCH_TIME + (msec)search->page->limit / 20);
	bool searched = true;

	do
		searched = search_window(
			search, is_filtered(&search->filter) ? WINDOW : search->page->limit);
	while (searched && search->page->after[0] && !is_full(search) && !deadline_passed(by));
	return searched;
}

struct found_keys {
	struct row_key *items;
	size_t count;
	size_t capacity;
	const char *below;
	size_t column;
};

static void read_key(void *context, const struct db_value *cells)
{
	struct found_keys *keys = context;

	keys->items = memory_grow(keys->items, keys->count, &keys->capacity, sizeof *keys->items);
	db_to_text(&cells[keys->column], keys->items[keys->count].text, ROW_KEY_SIZE);
	keys->count +=
		!*keys->below || compare_texts(keys->items[keys->count].text, keys->below) < 0;
}

static int highest_first(const void *a, const void *b)
{
	return row_key_compare(b, a);
}

static bool read_listed(struct search *search, const struct row_key *keys, size_t count)
{
	struct db_value list[SQL_MAX_LIST];
	size_t length = 0;
	int64_t number = 0;

	for (size_t i = 0; i < count; i++)
		if (search->session->layout->view.text_keys || is_number(keys[i].text, &number))
			list[length++] = db_text(keys[i].text);
	return !length ||
	       read_rows(search, (struct sql_call){ .list = list, .list_length = length }, NULL,
	                 NULL);
}

/* Takes whole lists of keys, so that the order of a page need not be the database's. */
static bool search_index(struct search *search, struct sql_call call, size_t key_column)
{
	struct page *page = search->page;
	size_t most = (size_t)greatest((int64_t)page->limit, WINDOW);
	struct found_keys keys = { .below = page->after, .column = key_column };
	size_t done = 0;

	call.arguments = SQL_ARGUMENTS({ "status", db_text(search->filter.status) },
	                               { "after", sql_text_or_null(page->after) },
	                               { "limit", db_number((int64_t)most + 1) });
	call.on_row = read_key;
	call.context = &keys;

	bool searched = sql_run(search->session, &call);
	if (keys.count)
		qsort(keys.items, keys.count, sizeof *keys.items, highest_first);
	while (searched && done < keys.count && done < most && !is_full(search)) {
		size_t room = page->limit - json_array_size(page->rows);
		size_t count =
			(size_t)least(least(SQL_MAX_LIST, (int64_t)room),
		                      least((int64_t)keys.count, (int64_t)most) - (int64_t)done);

		searched = read_listed(search, keys.items + done, count);
		done += count;
	}
	TEXT_COPY(page->after, done && done < keys.count ? keys.items[done - 1].text : "");
	free(keys.items);
	return searched;
}

static void read_more_text(void *rows, const struct db_value *cells)
{
	struct buffer body = { 0 };
	struct row_key key;

	db_to_text(&cells[0], key.text, sizeof key.text);

	json_t *row = json_object_get(rows, key.text);
	const char *start = json_text_at(row, "body");
	buffer_add_text(&body, start ? start : "");
	buffer_add(&body, cells[1].bytes, cells[1].length);
	json_object_set_new(row, "body", json_content(buffer_text(&body), body.length));
	buffer_free(&body);
}

static bool complete_bodies(struct session *session, json_t *rows)
{
	struct db_value list[SQL_MAX_LIST];
	struct sql_call call = { session->layout->view.more_text, .list = list,
		                 .on_row = read_more_text, .context = rows };
	bool read = true;

	for (void *at = json_object_iter(rows); read && at && call.text;) {
		for (call.list_length = 0; at && call.list_length < SQL_MAX_LIST;
		     at = json_object_iter_next(rows, at))
			list[call.list_length++] = db_text(json_object_iter_key(at));
		read = sql_run(session, &call);
	}
	return read;
}

static bool search_outbox(struct search *search)
{
	const struct outbox_view *view = &search->session->layout->view;
	const struct browse_filter *filter = &search->filter;
	enum row_status status = filter->status ? row_status_named(filter->status) : ROW_FOREIGN;
	struct db_value ref = db_text(filter->client_ref);

	if (filter->client_ref)
		return search_index(
			search,
			(struct sql_call){ view->keys_by_ref, .list = &ref, .list_length = 1 }, 1);
	if (status == ROW_SENDING || status == ROW_UNKNOWN)
		return search_index(search, (struct sql_call){ .text = view->keys_held }, 0);
	if (status != ROW_QUEUED || !view->keys_queued)
		return search_windows(search);
	/* A long queue is slow to sort, but it is among the newest rows. */
	return search_window(search, (size_t)greatest(WINDOW, (int64_t)search->page->limit)) &&
	       (is_full(search) || !search->page->after[0] ||
	        search_index(search, (struct sql_call){ .text = view->keys_queued }, 0));
}

/* A [ matches any character, because engines disagree on how to escape it. */
static char *pattern_for(const char *text)
{
	struct buffer pattern = { 0 };

	if (!text)
		return NULL;
	buffer_add_text(&pattern, "%");
	for (; *text; text++)
		buffer_format(&pattern, "%s%c", strchr("!%_", *text) ? "!" : "",
		              *text == '[' ? '_' : *text);
	buffer_add_text(&pattern, "%");
	return pattern.bytes;
}

static bool browse(struct search search, bool numeric, bool (*run)(struct search *search))
{
	char *number = pattern_for(search.filter.number);
	char *text = pattern_for(search.filter.text);
	int64_t place = 0;

	search.filter.number = number;
	search.filter.text = text;

	bool nowhere = numeric && search.page->after[0] && !is_number(search.page->after, &place);
	bool done = nowhere || run(&search);
	if (nowhere)
		search.page->after[0] = '\0';
	free(number);
	free(text);
	return done;
}

bool browse_outbox(struct session *session, const struct browse_filter *filter, struct page *page)
{
	if (!session_find_layout(session))
		return false;

	const struct outbox_view *view = &session->layout->view;
	json_t *by_key = view->more_text ? json_object() : NULL;
	bool done = browse((struct search){ session, &outbox_listing, view->sources, *filter, page,
	                                    .by_key = by_key },
	                   !view->text_keys, search_outbox) &&
	            complete_bodies(session, by_key);

	json_decref(by_key);
	return done;
}

bool browse_inbox(struct session *session, const struct browse_filter *filter, struct page *page)
{
	return browse(
		(struct search){ session, &inbox_listing, inbox_sources, *filter, .page = page },
		true, search_windows);
}

bool browse_blocklist(struct session *session, const struct browse_filter *filter,
                      struct page *page)
{
	return browse((struct search){ session, &blocklist_listing, blocklist_sources, *filter,
	                               .page = page },
	              false, search_windows);
}

bool browse_listed(struct session *session, const struct row_key *keys, size_t count, json_t *rows)
{
	if (!session_find_layout(session))
		return false;

	struct page page = { .limit = count, .rows = json_array() };
	struct search search = { session, &outbox_listing, session->layout->view.sources,
		                 .page = &page, .by_key = rows };
	bool read = true;

	for (size_t done = 0; read && done < count; done += SQL_MAX_LIST)
		read = read_listed(&search, keys + done,
		                   (size_t)least(SQL_MAX_LIST, (int64_t)(count - done)));
	json_decref(page.rows);
	return read && complete_bodies(session, rows);
}

static void read_due(void *context, const struct db_value *cells)
{
	struct census *census = context;
	int64_t count = db_to_number(&cells[0]);
	int64_t later = db_to_number(&cells[1]);

	census->waiting += count - later;
	census->scheduled += later;
	census->capped |= count >= MOST_COUNTED;
	census->oldest_wait = greatest(census->oldest_wait, db_to_number(&cells[2]));
}

static bool count_due(struct session *session, const char *rows, const char *floor,
                      struct census *census)
{
	char *text = text_format(
		"SELECT count(*), sum(CASE WHEN due_ms > {now_millis} + 1000 THEN 1 ELSE 0 END), "
		"{now_millis} - min(due_ms) FROM (%s {some %d}) q",
		rows, MOST_COUNTED);
	bool counted = sql_run(
		session,
		&(struct sql_call){ text, SQL_ARGUMENTS({ "floor", sql_text_or_null(floor) }),
	                            .on_row = read_due, .context = census });

	free(text);
	return counted;
}

/* Without an index, only the newest rows are looked at. */
bool browse_census(struct session *session, struct census *census)
{
	struct stretch newest = { .size = MOST_COUNTED / 5 };

	*census = (struct census){ 0 };
	if (!session_find_layout(session))
		return false;

	const struct layout *layout = session->layout;
	if ((layout->unindexed && !find_window(session, layout->view.sources, "", &newest)) ||
	    !count_due(session, layout->view.due_sending, NULL, census))
		return false;
	census->sending = census->waiting;
	census->capped |= newest.floor[0] != '\0';
	return count_due(session, layout->view.due_queued, newest.floor, census) &&
	       sql_number(session, layout->counts[2], NULL, &census->unknown);
}
