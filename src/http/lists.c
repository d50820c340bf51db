/* Messages, inbox and blocklist: a page as JSON, or all of them as CSV. */
#include "http/lists.h"

#include "http/page_cache.h"
#include "http/sending.h"

#include <csv.h>
#include <stdio.h>
#include <string.h>

enum {
	USUAL_PAGE = 50,
	LONGEST_PAGE = 500,
	LONGEST_FILTER = 255
};

struct list {
	const char *name;
	const char *key; /* in a page */
	bool (*browse)(struct session *session, const struct browse_filter *filter,
	               struct page *page);
	bool has_texts;
	const char *columns[20]; /* of its export */
};

static const struct list outbox = { "messages",
	                            "messages",
	                            browse_outbox,
	                            true,
	                            { "id", "recipient", "body", "status", "priority", "route",
	                              "client_ref", "created_at", "send_at", "expires_at",
	                              "sent_at", "delivered_at", "modem", "parts", "attempts",
	                              "error_code", "error_text" } };
static const struct list inbox = { "inbox",
	                           "messages",
	                           browse_inbox,
	                           true,
	                           { "id", "sender", "body", "data", "modem", "parts", "complete",
	                             "sent_at", "received_at" } };
static const struct list blocklist = {
	"blocklist", "numbers", browse_blocklist, false, { "number", "reason", "created_at" }
};

bool read_filter(struct fields fields, struct browse_filter *filter)
{
	*filter = (struct browse_filter){ 0 };
	if (!take_text(fields, "status", LONGEST_FILTER, &filter->status) ||
	    !take_text(fields, "recipient", LONGEST_FILTER, &filter->number) ||
	    !take_text(fields, "sender", LONGEST_FILTER, &filter->number) ||
	    !take_text(fields, "number", LONGEST_FILTER, &filter->number) ||
	    !take_text(fields, "text", LONGEST_FILTER, &filter->text) ||
	    !take_text(fields, "modem", LONGEST_FILTER, &filter->modem) ||
	    !take_text(fields, "client_ref", LONGEST_FILTER, &filter->client_ref) ||
	    !take_time(fields, "since", &filter->since) ||
	    !take_time(fields, "until", &filter->until))
		return false;
	if (filter->status && row_status_named(filter->status) == ROW_FOREIGN)
		return refuse_field(fields, "status", "there is no such status");
	/* A search would give the texts away, a letter at a time. */
	return !filter->text || fields.request->caller.role >= ROLE_SENDER ||
	       refuse(fields.request, REFUSE_FORBIDDEN, "a watcher may not search message texts");
}

static bool read_page(struct request *request, const struct list *list,
                      const struct browse_filter *filter, struct page *page)
{
	struct visit visit;

	if (!request_visit(request, &visit) ||
	    !request_leave(request, &visit, list->browse(&visit.session, filter, page)))
		return false;
	for (size_t i = 0; list->has_texts && i < json_array_size(page->rows); i++)
		row_for(request, json_array_get(page->rows, i));
	return true;
}

/* Programs always get what the table holds now. */
static bool read_or_share_page(struct request *request, const struct list *list,
                               const struct browse_filter *filter, struct page *page)
{
	if (request->caller.kind == ACCOUNT_TOKEN || page->after[0])
		return read_page(request, list, filter, page);

	char *query = json_dumps(request->query, JSON_SORT_KEYS);
	char *key = text_format("%s %s %s %s", request->database->name, list->name,
	                        role_name(request->caller.role), query);
	int64_t edition = 0;
	bool shared = page_cache_find(request->api->pages, key, page, &edition);
	bool read = !shared && read_page(request, list, filter, page);

	if (read)
		page_cache_keep(request->api->pages, key, page, edition);
	free(key);
	free(query);
	return shared || read;
}

static void answer_page(struct request *request, const struct list *list)
{
	struct fields query = query_of(request);
	struct browse_filter filter;
	int64_t limit = USUAL_PAGE;
	const char *after = NULL;

	if (!read_filter(query, &filter) || !take_number(query, "limit", 1, LONGEST_PAGE, &limit) ||
	    !take_text(query, "after", LONGEST_FILTER, &after))
		return;

	struct page page = { .limit = (size_t)limit, .rows = json_array() };
	TEXT_COPY(page.after, after);
	if (read_or_share_page(request, list, &filter, &page))
		answer(request, 200,
		       json_pack("{sO so}", list->key, page.rows, "next", json_word(page.after)));
	json_decref(page.rows);
}

void get_messages(struct request *request)
{
	answer_page(request, &outbox);
}

void get_inbox(struct request *request)
{
	answer_page(request, &inbox);
}

void get_blocklist(struct request *request)
{
	answer_page(request, &blocklist);
}

/* It borrows a connection for each page, so a slow download holds none. */
struct export
{
	struct stream stream;
	struct request request; /* a copy, which holds its own query and configuration */
	const struct list *list;
	struct browse_filter filter;
	struct page page;
	bool begun;
};

/* A spreadsheet runs a cell that starts like a formula, and rounds or shortens a long number. */
static bool needs_apostrophe(const char *text)
{
	const char *start = text + strspn(text, " \n");
	size_t digits = strspn(text, "0123456789");

	return (*start && strchr("=+-@\t\r", *start)) || text_starts_with(start, "＝") ||
	       (!text[digits] && (digits > 10 || (digits > 1 && *text == '0')));
}

static void add_cell(struct buffer *csv, const json_t *value)
{
	const char *text = json_string_value(value);

	if (json_is_integer(value))
		buffer_format(csv, "%lld", (long long)json_integer_value(value));
	if (json_is_boolean(value))
		buffer_add_text(csv, json_is_true(value) ? "true" : "false");
	if (!text)
		return;

	size_t size = csv_write(NULL, 0, text, strlen(text));
	char *quoted = memory_new(size + 1, 1);
	csv_write(quoted, size, text, strlen(text));
	buffer_format(csv, "\"%s%s", needs_apostrophe(text) ? "'" : "", quoted + 1);
	free(quoted);
}

/* Without a `row`, the header. */
static void add_line(struct buffer *csv, const struct list *list, const json_t *row)
{
	for (const char *const *column = list->columns; *column; column++) {
		if (row)
			add_cell(csv, json_object_get(row, *column));
		else
			buffer_add_text(csv, *column);
		buffer_add_text(csv, column[1] ? "," : "\r\n");
	}
}

static bool read_export(struct stream *stream, struct buffer *piece, bool *more)
{
	struct export *export = (struct export *)stream;

	piece->ceiling = (size_t)8 * BUFFER_USUAL_CEILING;
	if (!export->begun) {
		buffer_add_text(piece, "\uFEFF"); /* or Excel takes it for the local code page */
		add_line(piece, export->list, NULL);
	} else if (!read_page(&export->request, export->list, &export->filter, &export->page)) {
		return false;
	}
	export->begun = true;
	for (size_t i = 0; i < json_array_size(export->page.rows); i++)
		add_line(piece, export->list, json_array_get(export->page.rows, i));
	json_array_clear(export->page.rows);
	*more = export->page.after[0];
	return !piece->overflowed;
}

static void close_export(struct stream *stream)
{
	struct export *export = (struct export *)stream;

	json_decref(export->page.rows);
	json_decref(export->request.query);
	json_decref(export->request.reply.json);
	config_release(export->request.config);
	free(export);
}

/* The first page is read at once, while a failure can still be told. */
static void answer_export(struct request *request, const struct list *list)
{
	struct export *export = memory_new(1, sizeof *export);

	*export = (struct export){ { read_export, close_export },
		                   *request,
		                   list,
		                   .page = { .limit = LONGEST_PAGE, .rows = json_array() } };
	json_incref(request->query);
	config_hold(request->config);
	if (!read_filter(query_of(request), &export->filter) ||
	    !read_page(request, list, &export->filter, &export->page)) {
		close_export(&export->stream);
		return;
	}
	request->reply =
		(struct reply){ 200, .stream = &export->stream, .type = "text/csv; charset=utf-8",
		                .header = "Content-Disposition" };
	snprintf(request->reply.value, sizeof request->reply.value,
	         "attachment; filename=\"%s.csv\"", list->name);
}

void export_messages(struct request *request)
{
	answer_export(request, &outbox);
}

void export_inbox(struct request *request)
{
	answer_export(request, &inbox);
}

void export_blocklist(struct request *request)
{
	answer_export(request, &blocklist);
}
