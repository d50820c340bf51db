/* What the files of this folder share. */
#pragma once

#include "database/sql.h"
#include "store/browse/browse.h"
#include "store/browse/match.h"
#include "store/browse/phone_index.h"
#include "store/layout/view.h"

enum {
	WINDOW = 2000 /* the rows that one statement of a search reads */
};

/* A list's columns, and the conditions of its filters. */
struct listing {
	const char *phone; /* the first of `shown`; the second is the text */
	const char *shown;
	const char *conditions;
	/* Each is "K name", where K is its kind: text, number, boolean, moment or hex. */
	const char *columns[24];
};

extern const struct listing outbox_listing, inbox_listing, blocklist_listing;
extern const struct view_source inbox_sources[2];

/* Adds "(...) v": the rows of all sources that meet `condition`, in which @ is the key. */
void sources_add(struct buffer *sql, const struct view_source *sources, const char *condition);

struct search {
	struct session *session;
	const struct listing *listing;
	const struct view_source *sources;
	struct browse_filter filter;
	struct page *page;
	json_t *by_key; /* optional: the rows that are read, as well */

	struct phone_query phone;
	struct text_query text;
	struct row_key named[2]; /* by id or client_ref; they match whatever their phone */
	size_t named_count;

	bool overfull; /* a row did not fit in the page */
	char last[PLACE_SIZE];
};

static inline bool search_is_full(const struct search *search)
{
	return json_array_size(search->page->rows) >= search->page->limit;
}

bool search_has_text_keys(const struct search *search);

/* Adds the matching rows to the page: those in `call`'s list, or else from `top` to `floor`. */
MUST_USE bool search_read(struct search *search, struct sql_call call, const char *floor,
                          const char *top);
/* At most SQL_MAX_LIST keys. */
MUST_USE bool search_read_listed(struct search *search, const struct row_key *keys, size_t count);

/* A statement that gives keys from an index. */
struct key_finder {
	struct sql_call call;
	const char *status;
	size_t column;
};

/* `finders` ends with `{ 0 }`. */
MUST_USE bool search_by_keys(struct search *search, const struct key_finder *finders);
bool stock_has_keys(const struct key_stock *stock);

MUST_USE bool search_estimate_progress(const struct search *search, double *progress);
/* `*used` is false if the index cannot serve this search; nothing was done then. */
MUST_USE bool search_by_phone(struct search *search, enum phone_list list, bool *used);

/*
 * Sets version, resent_at and may_have_left in outbox rows, which go by key. With `lock`, a row
 * that someone else has locked gets no version.
 */
MUST_USE bool browse_add_history(struct session *session, json_t *rows, bool lock);
bool row_is_waiting(const json_t *row);

/* Spelled as a database would spell it. */
bool key_is_number(const char *key, int64_t *number);
int key_texts_compare(const char *a, const char *b);
bool id_read(const struct db_value *cell, int64_t *id);
/* "" for BELOW_ALL_IDS and ABOVE_ALL_IDS. */
struct row_key id_as_key(int64_t id);

struct key_window {
	size_t size;
	const char *above; /* optional: it ends above this key */
	bool numbers;      /* its bounds may be numbers that the key's column cannot hold */
	size_t seen;
	char top[PLACE_SIZE];
	char floor[PLACE_SIZE]; /* its lowest key; "" if it reaches the end */
};

/* The `size` highest keys below `after`, which may be "". */
MUST_USE bool window_find(struct session *session, const struct view_source *source,
                          const char *after, struct key_window *window);
/* The same for both sources: neither has more than `size` keys in the window. */
MUST_USE bool windows_find(struct session *session, const struct view_source *sources,
                           const char *after, struct key_window *window);

/* One list's phone index, as it was when it was opened. */
struct phone_index {
	struct session *session;
	const struct listing *listing;
	const struct view_source *sources;
	int64_t list_id;
	int64_t version;
	struct id_ranges ranges;
	bool reopened; /* the ranges are wider than the stored ones */
};

/* Only lists whose keys are whole numbers have one. */
bool phone_index_covers(const struct session *session, enum phone_list list);
/* Close it also after a failure. */
MUST_USE bool phone_index_open(struct phone_index *index, struct session *session,
                               enum phone_list list);
void phone_index_close(struct phone_index *index);
MUST_USE bool phone_index_is_current(const struct phone_index *index, const struct id_range *range,
                                     bool *current);
/*
 * Gives `call` the id and the phone of about `most` rows of the list itself, from the top of
 * `range` down. It raises `range->above` to where they end.
 */
MUST_USE bool phone_index_read_rows(const struct phone_index *index, struct id_range *range,
                                    size_t most, struct sql_call call);
/* The same for the ids BELOW_ALL_IDS and ABOVE_ALL_IDS, which lie in no range and get no entry. */
MUST_USE bool phone_index_read_extremes(const struct phone_index *index, struct sql_call call);
