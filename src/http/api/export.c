/* All that a search finds, as a workbook or a CSV file. */
#include "http/api/csv_routes.h"

#include "http/api/lists.h"
#include "http/api/workbook.h"
#include "http/reason.h"
#include "sheet/csv_writer.h"

#include <stdio.h>

enum {
	PAGE_ROWS = 500,
	MOST_WORKBOOK_ROWS = 200000 /* a workbook is written whole before its download begins */
};

/* It borrows a connection for each page, so a slow download holds none. */
struct export
{
	struct stream stream;
	struct request request; /* a copy, which holds its own query and configuration */
	const struct list *list;
	json_t *columns;
	struct browse_filter filter;
	struct page page;
	struct key_stock stock;
	bool begun;
};

static bool read_next_page(struct export *export, struct request *request)
{
	json_array_clear(export->page.rows);
	return read_page(request, export->list, &export->filter, &export->page);
}

static json_t *cells_of(const struct export *export, size_t index)
{
	const json_t *row = json_array_get(export->page.rows, index);
	json_t *cells = json_array();

	for (size_t i = 0; i < json_array_size(export->columns); i++) {
		json_t *cell =
			json_object_get(row, json_string_value(json_array_get(export->columns, i)));

		json_array_append(cells, cell ? cell : json_null());
	}
	return cells;
}

static bool read_csv_piece(struct stream *stream, struct buffer *piece, bool *more)
{
	struct export *export = (struct export *)stream;

	piece->ceiling = (size_t)8 * BUFFER_USUAL_CEILING;
	if (!export->begun)
		csv_add_header(piece, export->columns);
	else if (!read_next_page(export, &export->request))
		return false;
	export->begun = true;
	for (size_t i = 0; i < json_array_size(export->page.rows); i++) {
		json_t *cells = cells_of(export, i);

		csv_add_row(piece, cells);
		json_decref(cells);
	}
	*more = export->page.after[0];
	return !piece->overflowed;
}

static void close_export(struct stream *stream)
{
	struct export *export = (struct export *)stream;

	json_decref(export->columns);
	json_decref(export->page.rows);
	free(export->stock.items);
	json_decref(export->request.query);
	json_decref(export->request.reply.json);
	config_release(export->request.config);
	free(export);
}

struct workbook_export {
	struct export *export;
	struct request *request;
};

static bool refuse_too_many(struct request *request)
{
	refuse(request, REFUSE_TOO_LARGE,
	       "a workbook may have %d rows; narrow the search, or export CSV", MOST_WORKBOOK_ROWS);
	return give_reason(request, "export_too_long");
}

static bool fill_workbook(struct xlsx_writer *writer, void *context)
{
	struct export *export = ((struct workbook_export *)context)->export;
	struct request *request = ((struct workbook_export *)context)->request;
	size_t rows = 0;

	do {
		rows += json_array_size(export->page.rows);
		if (rows > MOST_WORKBOOK_ROWS)
			return refuse_too_many(request);
		for (size_t i = 0; i < json_array_size(export->page.rows); i++) {
			json_t *cells = cells_of(export, i);

			xlsx_writer_add_row(writer, cells);
			json_decref(cells);
		}
	} while (export->page.after[0] && read_next_page(export, request));
	return !request->reply.status;
}

/* Reads the first page at once, while a failure can still be told. NULL after one. */
static struct export *open_export(struct request *request, const struct list *list,
                                  const char *const *columns)
{
	struct export *export = memory_new(1, sizeof *export);

	*export = (struct export){
		{ read_csv_piece, close_export },
		*request,
		list,
		json_array(),
		.page = { .limit = PAGE_ROWS, .rows = json_array(), .stock = &export->stock }
	};
	json_incref(request->query);
	config_hold(request->config);
	for (; *columns; columns++)
		json_array_append_new(export->columns, json_string(*columns));
	if (read_filter(query_of(request), &export->filter) && read_next_page(export, request))
		return export;
	close_export(&export->stream);
	return NULL;
}

static void answer_csv(struct request *request, const struct list *list, const char *const *columns)
{
	struct export *export = open_export(request, list, columns);

	if (!export)
		return;
	request->reply =
		(struct reply){ 200, .stream = &export->stream, .type = "text/csv; charset=utf-8",
		                .header = "Content-Disposition" };
	snprintf(request->reply.value, sizeof request->reply.value,
	         "attachment; filename=\"%s.csv\"", list->name);
}

static void answer_xlsx(struct request *request, const struct list *list,
                        const char *const *columns)
{
	struct export *export = open_export(request, list, columns);

	if (!export)
		return;
	answer_workbook(request, list->name, json_incref(export->columns), fill_workbook,
	                &(struct workbook_export){ export, request });
	close_export(&export->stream);
}

/* src/sheet/sheet.c knows an export by the first five. */
static const char *const message_columns[] = {
	"id",         "recipient",    "body",       "status",  "priority",
	"route",      "client_ref",   "created_at", "send_at", "expires_at",
	"sent_at",    "delivered_at", "modem",      "parts",   "attempts",
	"error_code", "error_text",   "campaign",   NULL
};
static const char *const inbox_columns[] = { "id",    "sender",   "body",    "data",        "modem",
	                                     "parts", "complete", "sent_at", "received_at", NULL };
static const char *const blocklist_columns[] = { "number", "reason", "created_at", NULL };

void get_messages_csv(struct request *request)
{
	answer_csv(request, &outbox_list, message_columns);
}

void get_messages_xlsx(struct request *request)
{
	answer_xlsx(request, &outbox_list, message_columns);
}

void get_inbox_csv(struct request *request)
{
	answer_csv(request, &inbox_list, inbox_columns);
}

void get_inbox_xlsx(struct request *request)
{
	answer_xlsx(request, &inbox_list, inbox_columns);
}

void get_blocklist_csv(struct request *request)
{
	answer_csv(request, &blocked_list, blocklist_columns);
}

void get_blocklist_xlsx(struct request *request)
{
	answer_xlsx(request, &blocked_list, blocklist_columns);
}
