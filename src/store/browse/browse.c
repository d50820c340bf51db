/* Rows as JSON objects. */
#include "store/browse/internal.h"

#include "base/json.h"
#include "store/layout/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* With a plain comparison, the planner may scan a whole status or campaign for a few keys. */
#define STATUS " [[AND COALESCE(status, '') IN (:status, :other_status)]]"
#define CAMPAIGN " [[AND COALESCE(campaign, '') = :campaign]]"
/* Only a first sieve; see match.h. */
#define TEXT " [[AND lower(body) LIKE :text]]"
#define BETWEEN(column) " [[AND " column " >= :since]] [[AND " column " < :until]]"

const struct listing outbox_listing = {
	"recipient",
	"recipient, body, status, priority, route, want_report, flash, client_ref, created_ms, "
	"send_ms, expires_ms, sent_ms, delivered_ms, node, modem, parts, attempts, error_code, "
	"error_text, campaign, created_by, replaced, sender",
	STATUS " [[AND COALESCE(replaced, 0) <> :left_out]]"
	       " [[AND modem = :modem]] [[AND client_ref = :client_ref]]" CAMPAIGN
	       " [[AND created_by = :created_by]]" TEXT BETWEEN("created_ms"),
	{ "t recipient",   "t body",     "t status",       "n priority",   "t route",
	  "b want_report", "b flash",    "t client_ref",   "m created_at", "m send_at",
	  "m expires_at",  "m sent_at",  "m delivered_at", "t node",       "t modem",
	  "n parts",       "n attempts", "t error_code",   "t error_text", "t campaign",
	  "t created_by",  "b replaced", "t sender" }
};

const struct listing inbox_listing = {
	"sender",
	"sender, body, data, modem, parts, complete, sent_ms, received_ms, processed",
	" [[AND modem = :modem]]" TEXT BETWEEN("received_ms"),
	{ "t sender", "t body", "h data", "t modem", "n parts", "b complete", "m sent_at",
	  "m received_at", "b processed" }
};

const struct listing blocklist_listing = {
	"id", "id, reason, created_ms", "", { "t number", "t reason", "m created_at" }
};

bool status_is_failure(enum row_status status)
{
	return status == ROW_FAILED || status == ROW_UNDELIVERED || status == ROW_EXPIRED ||
	       status == ROW_CANCELLED;
}

bool key_is_number(const char *key, int64_t *number)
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

	if (key_is_number(key, &number) && number >= 0 && number < (int64_t)1 << 53)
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

void sources_add(struct buffer *sql, const struct view_source *sources, const char *condition)
{
	for (const struct view_source *source = sources; source < sources + 2 && source->key;
	     source++) {
		buffer_format(sql, "%s%s ", source > sources ? " UNION ALL " : "(", source->select);
		sql_add_pattern(sql, condition, source->key);
	}
	buffer_add_text(sql, ") v");
}

/* The rows of one statement, by key and in its order. */
struct reading {
	const struct search *search;
	const char *more_text; /* if set, a text can be compared only once it is whole */
	size_t most;
	json_t *rows;
};

static bool is_named(const struct search *search, const char *key)
{
	for (size_t i = 0; i < search->named_count; i++)
		if (text_equal(search->named[i].text, key))
			return true;
	return false;
}

static void read_row(void *context, const struct db_value *cells)
{
	const struct reading *reading = context;
	const struct search *search = reading->search;
	char key[PLACE_SIZE];

	db_to_text(cells, key, sizeof key);
	if (json_object_size(reading->rows) >= reading->most ||
	    !(is_named(search, key) ||
	      phone_query_matches(&search->phone, cells[1].bytes, cells[1].length)) ||
	    !(reading->more_text ||
	      text_query_matches(&search->text, cells[2].bytes, cells[2].length)))
		return;

	json_t *row = json_object();
	if (search->listing != &blocklist_listing)
		json_object_set_new(row, "id", browse_id(key));
	for (const char *const *column = search->listing->columns; *column; column++)
		json_object_set_new_nocheck(row, *column + 2, value_of(**column, ++cells));
	json_object_set_new_nocheck(reading->rows, key, row);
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

/* Where a layout keeps the rest of a long text in another table. */
static bool complete_bodies(const struct reading *reading)
{
	json_t *rows = reading->rows;
	struct db_value list[SQL_MAX_LIST];
	struct sql_call call = { reading->more_text, .list = list, .on_row = read_more_text,
		                 .context = rows };
	bool read = true;

	for (void *at = json_object_iter(rows); read && at && call.text;) {
		for (call.list_length = 0; at && call.list_length < SQL_MAX_LIST;
		     at = json_object_iter_next(rows, at))
			list[call.list_length++] = db_text(json_object_iter_key(at));
		read = sql_run(reading->search->session, &call);
	}
	return read;
}

static bool add_to_page(struct search *search, const struct reading *reading)
{
	json_t *added = json_object();
	const char *key;
	json_t *row;

	json_object_foreach (reading->rows, key, row) {
		const json_t *body = json_object_get(row, "body");

		if (reading->more_text &&
		    !text_query_matches(&search->text, json_string_value(body),
		                        json_string_length(body)))
			continue;
		search->overfull = search_is_full(search);
		if (search->overfull)
			break;
		TEXT_COPY(search->last, key);
		json_object_set_nocheck(added, key, row);
		json_object_set_nocheck(search->by_key, key, row);
		json_array_append(search->page->rows, row);
	}

	bool done = search->listing != &outbox_listing ||
	            browse_add_history(search->session, added, false);
	json_decref(added);
	return done;
}

bool search_read(struct search *search, struct sql_call call, const char *floor, const char *top)
{
	const struct browse_filter *filter = &search->filter;
	struct reading reading = {
		search,
		search->listing == &outbox_listing ? search->session->layout->view.more_text : NULL,
		search->page->limit - json_array_size(search->page->rows) + 1, json_object()
	};
	bool sifted_here = search->phone.match != PHONE_ANY || search->text.folded;
	bool waiting = text_equal(filter->status, STATUS_WAITING);
	bool failures = filter->status && status_is_failure(row_status_named(filter->status));
	struct buffer sql = { 0 };

	if (reading.more_text && search->text.folded)
		reading.most = SIZE_MAX;
	buffer_format(&sql, "SELECT {text v.id} row_key, %s FROM ", search->listing->shown);
	sources_add(&sql, search->sources,
	            call.list ? "AND @ IN ({list})" : "AND @ <= :top [[AND @ >= :floor]]");
	buffer_format(&sql, " WHERE 1 = 1%s ORDER BY v.id DESC%s", search->listing->conditions,
	              sifted_here ? "" : " {limit :limit}");
	call.text = buffer_text(&sql);
	call.arguments = SQL_ARGUMENTS(
		{ "floor", sql_text_or_null(floor) }, { "top", db_text(top) },
		{ "limit", db_number((int64_t)reading.most) },
		{ "status", db_text(waiting ? "queued" : filter->status) },
		{ "other_status", db_text(waiting ? "sending" : filter->status) },
		{ "left_out", sql_number_or_null(failures) },
		{ "text", db_text(reading.more_text ? NULL : search->text.pattern) },
		{ "modem", db_text(filter->modem) }, { "client_ref", db_text(filter->client_ref) },
		{ "campaign", db_text(filter->campaign) },
		{ "created_by", db_text(filter->created_by) },
		{ "since", sql_number_or_null(filter->since) },
		{ "until", sql_number_or_null(filter->until) });
	call.on_row = read_row;
	call.context = &reading;

	bool read = sql_run(search->session, &call) && complete_bodies(&reading) &&
	            add_to_page(search, &reading);
	json_decref(reading.rows);
	buffer_free(&sql);
	return read;
}

bool search_has_text_keys(const struct search *search)
{
	return search->listing == &blocklist_listing ||
	       (search->listing == &outbox_listing && search->session->layout->view.text_keys);
}

bool search_read_listed(struct search *search, const struct row_key *keys, size_t count)
{
	struct db_value list[SQL_MAX_LIST];
	size_t length = 0;
	int64_t number = 0;

	for (size_t i = 0; i < count; i++)
		if (search_has_text_keys(search) || key_is_number(keys[i].text, &number))
			list[length++] = db_text(keys[i].text);
	return !length ||
	       search_read(search, (struct sql_call){ .list = list, .list_length = length }, NULL,
	                   NULL);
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
		read = search_read_listed(&search, keys + done,
		                          (size_t)least(SQL_MAX_LIST, (int64_t)(count - done)));
	json_decref(page.rows);
	return read;
}

bool browse_now(struct session *session, msec *now)
{
	return sql_number(session, "SELECT {now_millis} FROM {own}schema WHERE version = 1", NULL,
	                  now);
}
