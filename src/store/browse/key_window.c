/* Stretches of a list, by its primary key. */
#include "store/browse/internal.h"

#include "store/layout/layout.h"

static void read_window(void *context, const struct db_value *cells)
{
	struct key_window *window = context;

	if (!window->seen)
		db_to_text(cells, window->top, sizeof window->top);
	if (++window->seen == window->size)
		db_to_text(cells, window->floor, sizeof window->floor);
}

bool window_find(struct session *session, const struct view_source *source, const char *after,
                 struct key_window *window)
{
	char *text = text_format("SELECT %s FROM %s [[AND %s < %s]] [[AND %s > %s]] "
	                         "ORDER BY %s DESC {limit :limit}",
	                         source->key, source->from, source->key,
	                         window->numbers ? "{number :after}" : ":after", source->key,
	                         window->numbers ? "{number :above}" : ":above", source->key);
	struct sql_call call = { text,
		                 SQL_ARGUMENTS({ "after", sql_text_or_null(after) },
		                               { "above", sql_text_or_null(window->above) },
		                               { "limit", db_number((int64_t)window->size + 1) }),
		                 .on_row = read_window, .context = window };
	bool found = sql_run(session, &call);

	if (window->seen <= window->size)
		window->floor[0] = '\0';
	free(text);
	return found;
}

int key_texts_compare(const char *a, const char *b)
{
	struct row_key keys[2];

	TEXT_COPY(keys[0].text, a);
	TEXT_COPY(keys[1].text, b);
	return row_key_compare(&keys[0], &keys[1]);
}

bool windows_find(struct session *session, const struct view_source *sources, const char *after,
                  struct key_window *window)
{
	struct key_window second = *window;

	if (!window_find(session, &sources[0], after, window) ||
	    (sources[1].key && !window_find(session, &sources[1], after, &second)))
		return false;
	if (second.floor[0] &&
	    (!window->floor[0] || key_texts_compare(second.floor, window->floor) > 0))
		TEXT_COPY(window->floor, second.floor);
	/* Without statistics, a planner takes an open-ended range for a third of the table. */
	if (second.seen && (!window->seen || key_texts_compare(second.top, window->top) > 0))
		TEXT_COPY(window->top, second.top);
	window->seen += second.seen;
	return true;
}

/* Rows are taken to be spread evenly between the lowest id and the highest. */
bool search_estimate_progress(const struct search *search, double *progress)
{
	int64_t place = 0;
	int64_t lowest = NEVER;
	int64_t highest = -NEVER;

	*progress = search->page->after[0] ? -1 : 1;
	if (search_has_text_keys(search) || !key_is_number(search->page->after, &place))
		return true;
	for (size_t i = 0; i < 4 && search->sources[i / 2].key; i++) {
		const struct view_source *source = &search->sources[i / 2];
		char *text = text_format("SELECT %s FROM %s ORDER BY %s %s {limit 1}", source->key,
		                         source->from, source->key, i % 2 ? "DESC" : "ASC");
		int64_t end = place;
		bool read = sql_number(search->session, text, NULL, &end);

		free(text);
		if (!read)
			return false;
		lowest = least(lowest, least(end, place));
		highest = greatest(highest, greatest(end, place));
	}
	*progress = ((double)highest - (double)place) / ((double)highest - (double)lowest + 1);
	return true;
}

bool browse_start(struct session *session, struct row_key *start)
{
	struct key_window top = { .size = 1 };
	int64_t highest = 0;

	if (!session_find_layout(session) ||
	    !windows_find(session, session->layout->view.sources, "", &top))
		return false;

	bool known = !session->layout->view.text_keys &&
	             (!top.seen || key_is_number(top.top, &highest)) && highest < ABOVE_ALL_IDS;
	*start = id_as_key(known ? highest + 1 : ABOVE_ALL_IDS);
	return true;
}
