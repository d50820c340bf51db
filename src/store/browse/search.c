/*
 * No filter has to have an index. A search goes down the primary key a window at a time, so each
 * statement reads a bounded number of rows, whatever the planner makes of the conditions.
 */
#include "store/browse/internal.h"

#include "base/json.h"
#include "database/layout_traits.h"
#include "store/blocklist.h"
#include "store/layout/layout.h"

#include <string.h>

static const msec SEARCH_TIME = 10;

const struct view_source inbox_sources[2] = {
	{ "i.id", "{own}inbox i WHERE 1 = 1",
	  "SELECT i.id, sender, body, data, modem, parts, complete, {millis sent_at} sent_ms, "
	  "{millis received_at} received_ms, processed FROM {own}inbox i WHERE 1 = 1" }
};

static const struct view_source blocklist_sources[2] = {
	{ "b.\"number\"", "{own}blocklist b WHERE 1 = 1",
	  "SELECT b.\"number\" id, reason, {millis created_at} created_ms FROM {own}blocklist b "
	  "WHERE 1 = 1" }
};

static bool search_window(struct search *search, size_t size)
{
	struct key_window window = { .size = size, .numbers = !search_has_text_keys(search) };
	struct page *page = search->page;

	if (!windows_find(search->session, search->sources, page->after, &window) ||
	    (window.seen && !search_read(search, (struct sql_call){ 0 }, window.floor, window.top)))
		return false;
	TEXT_COPY(page->after, search->overfull ? search->last : window.floor);
	return true;
}

static bool is_filtered(const struct browse_filter *filter)
{
	return filter->status || filter->number || filter->text || filter->modem ||
	       filter->client_ref || filter->since || filter->until || filter->campaign ||
	       filter->created_by;
}

static bool search_windows(struct search *search)
{
	struct deadline by = deadline_after(SEARCH_TIME + (msec)search->page->limit / 20);
	bool searched = true;

	do
		searched = search_window(
			search, is_filtered(&search->filter) ? WINDOW : search->page->limit);
	while (searched && search->page->after[0] && !search_is_full(search) &&
	       !deadline_passed(by));
	return searched;
}

#define FINDERS(...) ((const struct key_finder[]){ __VA_ARGS__, { .column = 0 } })

/* A long queue or campaign is slow to sort, but it is usually among the newest rows. */
static bool search_newest_then(struct search *search, const struct key_finder *finders)
{
	const struct page *page = search->page;

	if (!stock_has_keys(page->stock)) {
		if (!search_window(search, (size_t)greatest(WINDOW, (int64_t)page->limit)))
			return false;
		if (search_is_full(search) || !page->after[0])
			return true;
	}
	return search_by_keys(search, finders);
}

/* Claimed rows are read twice, since a row may be claimed or given back meanwhile. */
static bool search_queue(struct search *search, bool with_claimed)
{
	const struct outbox_view *view = &search->session->layout->view;
	struct key_finder queued = { .call.text = view->keys_queued };
	struct key_finder claimed = { .call.text = view->keys_held, .status = "sending" };

	return search_newest_then(search, with_claimed ? FINDERS(claimed, queued, claimed)
	                                               : FINDERS(queued));
}

static bool search_campaign(struct search *search)
{
	static const char labelled[] =
		"SELECT row_key FROM {own}labels WHERE campaign = :campaign AND outbox = :outbox";
	static const char whole[] = "SELECT id FROM {own}outbox {index {own}outbox_campaign} WHERE "
				    "campaign = :campaign "
				    "[[AND status = :status]] [[AND id + 0 < {number :after}]] "
				    "ORDER BY id + 0 DESC {limit :limit}";
	const char *status = search->filter.status;
	struct key_finder claimed = { .call.text = whole, .status = "sending" };

	if (layout_traits(search->session->config)->has_claims_table)
		return search_by_keys(search, FINDERS({ .call.text = labelled }));
	if (!text_equal(status, STATUS_WAITING) && !text_equal(status, "queued"))
		return search_newest_then(search,
		                          FINDERS({ .call.text = whole, .status = status }));
	return search_newest_then(search,
	                          FINDERS(claimed, { .call.text = whole, .status = "resend" },
	                                  { .call.text = whole, .status = "queued" }, claimed));
}

static void read_named(void *context, const struct db_value *cells)
{
	struct search *search = context;

	if (search->named_count < COUNT_OF(search->named))
		row_key_read(&search->named[search->named_count++], &cells[1]);
}

static bool find_named(struct search *search)
{
	const char *name = search->filter.number;
	struct db_value ref = db_text(name);

	if (!name || search->filter.number_use != NUMBER_OR_NAME)
		return true;
	TEXT_COPY(search->named[0].text, name);
	search->named_count = text_equal(search->named[0].text, name);
	return search->listing != &outbox_listing ||
	       sql_run(search->session,
	               &(struct sql_call){ search->session->layout->view.keys_by_ref, .list = &ref,
	                                   .list_length = 1, .on_row = read_named,
	                                   .context = search });
}

/* For a name that is no number: outgoing messages go to no such phone. */
static bool search_named(struct search *search)
{
	struct page *page = search->page;
	struct row_key keys[COUNT_OF(search->named)];
	size_t count = 0;

	for (size_t i = 0; i < search->named_count; i++)
		if (!page->after[0] || key_texts_compare(search->named[i].text, page->after) < 0)
			keys[count++] = search->named[i];

	bool read = search_read_listed(search, keys, count);
	TEXT_COPY(page->after, search->overfull ? search->last : "");
	return read;
}

static bool search_outbox(struct search *search)
{
	const struct outbox_view *view = &search->session->layout->view;
	const struct browse_filter *filter = &search->filter;
	enum row_status status = filter->status ? row_status_named(filter->status) : ROW_FOREIGN;
	bool waiting = text_equal(filter->status, STATUS_WAITING);
	struct db_value ref = db_text(filter->client_ref);
	bool by_phone = false;

	if (filter->client_ref)
		return search_by_keys(
			search, FINDERS({ { view->keys_by_ref, .list = &ref, .list_length = 1 },
		                          .column = 1 }));
	if (filter->number_use == NUMBER_OR_NAME && search->phone.match == PHONE_HOLDS_TEXT)
		return search_named(search);
	if (!search_by_phone(search, PHONES_OUTBOX, &by_phone))
		return false;
	if (by_phone)
		return true;
	if (status == ROW_SENDING || status == ROW_UNKNOWN)
		return search_by_keys(search, FINDERS({ .call.text = view->keys_held,
		                                        .status = filter->status }));
	if (filter->campaign && !view->text_keys)
		return search_campaign(search);
	if ((status == ROW_QUEUED || waiting) && view->keys_queued)
		return search_queue(search, waiting);
	return search_windows(search);
}

static bool search_inbox(struct search *search)
{
	bool by_phone = false;

	return search_by_phone(search, PHONES_INBOX, &by_phone) &&
	       (by_phone || search_windows(search));
}

static bool search_blocklist(struct search *search)
{
	if (!phone_query_is_whole(&search->phone) || search->page->after[0])
		return search_windows(search);

	json_t *listed = json_array();
	struct db_value list[SQL_MAX_LIST];
	struct sql_call call = { .list = list };
	bool done = blocklist_find_alike(search->session, search->filter.country,
	                                 &search->phone.spellings[0], listed);

	for (; call.list_length < json_array_size(listed) && call.list_length < SQL_MAX_LIST;
	     call.list_length++)
		list[call.list_length] =
			db_text(json_string_value(json_array_get(listed, call.list_length)));
	if (done && call.list_length < json_array_size(listed)) {
		done = search_windows(search);
	} else if (done && call.list_length) {
		done = search_read(search, call, NULL, NULL);
		TEXT_COPY(search->page->after, search->overfull ? search->last : "");
	}
	json_decref(listed);
	return done;
}

static bool browse(struct search search, bool (*run)(struct search *search))
{
	const struct browse_filter *filter = &search.filter;
	struct page *page = search.page;
	int64_t place = 0;
	bool nowhere = !search_has_text_keys(&search) && page->after[0] &&
	               !key_is_number(page->after, &place);

	search.phone = phone_query_new(filter->number, filter->number_use, filter->country);
	search.text = text_query_new(filter->text);
	if (nowhere)
		page->after[0] = '\0';

	bool done = (nowhere || (find_named(&search) && run(&search))) &&
	            (!page->progress || search_estimate_progress(&search, page->progress));
	phone_query_free(&search.phone);
	text_query_free(&search.text);
	return done;
}

bool browse_outbox(struct session *session, const struct browse_filter *filter, struct page *page)
{
	return session_find_layout(session) &&
	       browse((struct search){ session, &outbox_listing, session->layout->view.sources,
	                               *filter, .page = page },
	              search_outbox);
}

bool browse_inbox(struct session *session, const struct browse_filter *filter, struct page *page)
{
	return session_find_layout(session) &&
	       browse((struct search){ session, &inbox_listing, inbox_sources, *filter,
	                               .page = page },
	              search_inbox);
}

bool browse_blocklist(struct session *session, const struct browse_filter *filter,
                      struct page *page)
{
	return browse((struct search){ session, &blocklist_listing, blocklist_sources, *filter,
	                               .page = page },
	              search_blocklist);
}
