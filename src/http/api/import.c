/* The routes that preview a list, queue it, and give back the rows that were skipped. */
#include "http/api/import.h"

#include "http/account_limit.h"
#include "http/api/csv_routes.h"
#include "http/api/workbook.h"
#include "http/reason.h"
#include "store/browse/browse.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
	SAMPLES = 20,
	ROWS_NAMED = 1000, /* of each verdict */
	MOST_ROUNDS = 4
};

static const struct {
	const char *code;
	const char *reason;
} verdicts[] = {
	[IMPORT_HIDDEN] = { "hidden_row", "the row is hidden" },
	[IMPORT_REPEATED_PHONE] = { "repeated_phone", "this phone is on an earlier row" },
	[IMPORT_BLOCKED] = { "blocked", "this phone is on the blocklist" },
	[IMPORT_HAD_MESSAGE] = { "had_message", "this phone has had the message" },
	[IMPORT_FAILED_BEFORE] = { "failed_before", "this phone's earlier message did not arrive" },
};

static const char *code_of(const struct import_row *row)
{
	return row->verdict == IMPORT_BAD ? row->code : verdicts[row->verdict].code;
}

static const char *reason_of(const struct import_row *row)
{
	return row->verdict == IMPORT_BAD ? row->reason : verdicts[row->verdict].reason;
}

static json_int_t number_of(const struct import *import, const struct import_row *row)
{
	return (json_int_t)import->sheet.rows[row->index].number;
}

static json_int_t count_rows(const struct import *import, enum import_verdict verdict)
{
	json_int_t count = 0;

	for (size_t i = 0; i < import->row_count; i++)
		count += import->rows[i].verdict == verdict;
	return count;
}

static json_t *describe_left_out(const struct import *import, const struct import_row *row)
{
	size_t column = row->verdict == IMPORT_BAD ? row->column : import->columns.recipient;
	const char *name = column_name(&import->columns, column);
	json_int_t number = number_of(import, row);
	char value[100];

	TEXT_COPY(value, sheet_cell(&import->sheet, row->index, column));

	json_t *entry = json_pack("{sI ss so ss so}", "row", number, "code", code_of(row), "column",
	                          json_word(name), "value", value, "text",
	                          json_text("row %lld%s%s: %s", (long long)number, name ? ", " : "",
	                                    name ? name : "", reason_of(row)));
	if (row->verdict == IMPORT_REPEATED_PHONE)
		json_object_set_new(entry, "first_row",
		                    json_integer((json_int_t)row->first_number));
	return entry;
}

static json_t *describe_message(const struct import *import, const struct import_row *row)
{
	return json_pack("{sI ss ss si}", "row", number_of(import, row), "recipient",
	                 row->number.text, "body", row->body, "parts", (int)row->parts);
}

/* Of exactly the messages that would be queued. */
static char *checksum_of(const struct import *import)
{
	uint64_t sum = 0;

	for (const struct import_row *row = import->rows; row < import->rows + import->row_count;
	     row++) {
		if (row->verdict != IMPORT_QUEUE)
			continue;

		char *line = text_format("%llx %s %s %s", (unsigned long long)sum, row->number.text,
		                         row->client_ref ? row->client_ref : "", row->body);
		sum = text_hash(line, strlen(line));
		free(line);
	}
	return text_format("%016llx", (unsigned long long)sum);
}

static void describe_file(const struct import *import, json_t *preview)
{
	const struct columns *columns = &import->columns;
	const struct sheet *sheet = &import->sheet;

	json_object_update_new(preview,
	                       json_pack("{so sO? sI sI sO ss? sO}", "sheets",
	                                 sheet->tabs ? json_incref(sheet->tabs) : json_array(),
	                                 "sheet", json_array_get(sheet->tabs, sheet->tab),
	                                 "header_row", (json_int_t)columns->header_number, "rows",
	                                 (json_int_t)(sheet->row_count - columns->first_row),
	                                 "columns", columns->names, "recipient_column",
	                                 column_name(columns, columns->recipient), "candidates",
	                                 columns->candidates));
}

/* The first row of the data, so that a person can tell the columns apart. */
static json_t *first_cells(const struct import *import)
{
	json_t *cells = json_array();
	size_t row = import->columns.first_row;
	char value[60];

	for (size_t i = 0; i < json_array_size(import->columns.names); i++) {
		TEXT_COPY(value,
		          row < import->sheet.row_count ? sheet_cell(&import->sheet, row, i) : "");
		json_array_append_new(cells, json_string(value));
	}
	return cells;
}

static json_t *preview_of(const struct import *import)
{
	json_t *sample = json_array();
	json_t *problems = json_array();
	json_t *left_out = json_array();
	json_int_t counts[IMPORT_VERDICT_COUNT] = { 0 };
	json_int_t parts = 0;
	json_int_t repeats = 0;
	char *checksum = checksum_of(import);

	for (const struct import_row *row = import->rows; row < import->rows + import->row_count;
	     row++) {
		json_int_t place = ++counts[row->verdict];

		repeats += row->first_number != 0;
		parts += row->verdict == IMPORT_QUEUE ? row->parts : 0;
		if (row->verdict == IMPORT_QUEUE && place <= SAMPLES)
			json_array_append_new(sample, describe_message(import, row));
		else if (row->verdict != IMPORT_QUEUE && place <= ROWS_NAMED)
			json_array_append_new(row->verdict == IMPORT_BAD ? problems : left_out,
			                      describe_left_out(import, row));
	}

	json_t *preview = json_pack(
		"{sI sI sI sI sI sI sI sI so so so so ss}", "messages", counts[IMPORT_QUEUE],
		"parts", parts, "bad_rows", counts[IMPORT_BAD], "repeats", repeats, "blocked",
		counts[IMPORT_BLOCKED], "hidden_rows", counts[IMPORT_HIDDEN], "had_message",
		counts[IMPORT_HAD_MESSAGE], "failed_before", counts[IMPORT_FAILED_BEFORE], "sample",
		sample, "problems", problems, "left_out", left_out, "first_cells",
		first_cells(import), "checksum", checksum);
	json_object_set_new(preview, "campaign_state",
	                    json_string(campaign_state_name(import->campaign.state)));
	describe_file(import, preview);
	free(checksum);
	return preview;
}

/* Does all but queue. */
static bool examine(struct import *import, struct request *request)
{
	struct shared_session shared;

	return import_read_request(import, request) && import_check_rows(import) &&
	       request_borrow(request, &shared) &&
	       request_return(request, &shared, import_check_history(import, &shared.session));
}

void post_import_preview(struct request *request)
{
	struct import import;

	if (examine(&import, request))
		answer(request, 200, preview_of(&import));
	import_free(&import);
}

static bool has_recipients(const struct import *import)
{
	return import->columns.recipient != SIZE_MAX ||
	       import_refuse_column(import, "recipient_column", "doubtful_column",
	                            "say which column has the recipients");
}

static bool may_queue(const struct import *import)
{
	const char *field = import_file_field(import);
	json_int_t bad = count_rows(import, IMPORT_BAD);
	const struct import_row *first = import->rows;

	if (!has_recipients(import))
		return false;
	if (!import->row_count)
		return import_refuse(import, field, "empty_file", "the list has only a header");
	if (!bad || (import->skip_bad_rows && (size_t)bad < import->row_count))
		return true;
	while (first->verdict != IMPORT_BAD)
		first++;

	json_t *problem = describe_left_out(import, first);
	import_refuse(import, field, "bad_rows", "%lld row(s) are bad, and nothing is queued; %s",
	              (long long)bad, json_text_at(problem, "text"));
	json_decref(problem);
	return false;
}

static bool refuse_conflict(const struct import *import, const char *reason, const char *sentence)
{
	refuse(import->request, REFUSE_CONFLICT, "%s", sentence);
	return give_reason(import->request, reason);
}

/* When nothing is left to queue, this is a repeat of a request that has had its effect. */
static bool is_as_previewed(const struct import *import)
{
	char *checksum = checksum_of(import);
	bool same = !import->checksum || text_equal(checksum, import->checksum) ||
	            !count_rows(import, IMPORT_QUEUE);

	free(checksum);
	return same || refuse_conflict(import, "preview_outdated",
	                               "other messages would be queued than the preview showed; "
	                               "ask for a new preview");
}

/* Adds to `*queued`. `*raced` says that another import took some of the references meanwhile. */
static bool queue_rows(struct import *import, struct limited_session *limited, size_t *queued,
                       bool *raced)
{
	struct session *session = &limited->shared.session;
	struct new_message *messages = memory_new(import->row_count, sizeof *messages);
	struct queueing queueing = {
		messages, .quota = limited->quota, .replaced = import->replaced.items,
		.replaced_count = import->replaced.count,
		.keys = memory_new(import->row_count, sizeof(struct row_key))
	};
	struct import_row *end = import->rows + import->row_count;

	for (const struct import_row *row = import->rows; row < end; row++) {
		struct new_message *message = &messages[queueing.count];

		if (row->verdict != IMPORT_QUEUE)
			continue;
		*message = import->options;
		message->recipient = row->number.text;
		message->body = row->body;
		message->client_ref = row->client_ref;
		queueing.count++;
	}

	bool done = !queueing.count || messages_queue(session, &queueing);
	const struct row_key *key = queueing.keys;

	shared_session_wake_feeder(&limited->shared);
	for (struct import_row *row = import->rows; done && row < end; row++)
		if (row->verdict == IMPORT_QUEUE)
			row->key = *key++;
	if (!done && queueing.campaign_closed)
		refuse_conflict(import, "campaign_closed", session->why.text);
	if (!done && queueing.lacking)
		import_refuse(import, queueing.lacking, "no_such_column", "%s", session->why.text);
	*queued += queueing.count - queueing.repeated;
	*raced = queueing.repeated;
	free(queueing.keys);
	free(messages);
	return done;
}

/* The other import's row may be for another phone with the same key, so look again after a race. */
static bool queue_all(struct import *import, struct limited_session *limited, size_t *queued)
{
	bool raced = true;

	for (int round = 0; raced && round < MOST_ROUNDS; round++) {
		if (!import_check_history(import, &limited->shared.session) ||
		    (!round && !is_as_previewed(import)) ||
		    !queue_rows(import, limited, queued, &raced))
			return false;
		import->retry_failed = false; /* those that were just queued may fail at once */
	}
	return !raced || refuse(import->request, REFUSE_CONFLICT,
	                        "other imports of this name are running; repeat the request");
}

static void answer_queued(const struct import *import, size_t queued)
{
	struct request *request = import->request;
	json_t *ids = json_array();
	size_t in_outbox =
		(size_t)(count_rows(import, IMPORT_QUEUE) + count_rows(import, IMPORT_HAD_MESSAGE) +
	                 count_rows(import, IMPORT_FAILED_BEFORE));

	for (size_t i = 0; i < import->row_count; i++)
		if (import->rows[i].key.text[0])
			json_array_append_new(ids, browse_id(import->rows[i].key.text));
	answer(request, queued ? 201 : 200,
	       json_pack("{sI sI sI so}", "queued", (json_int_t)queued, "repeated",
	                 (json_int_t)(in_outbox - queued), "skipped",
	                 (json_int_t)(import->row_count - in_outbox), "ids", ids));
	snprintf(request->reply.note, sizeof request->reply.note, "%zu queued", queued);
}

static void queue_list(struct import *import)
{
	struct request *request = import->request;
	struct limited_session limited;
	size_t queued = 0;

	if (account_limit_borrow(request, &limited) &&
	    account_limit_return(request, &limited, queue_all(import, &limited, &queued)))
		answer_queued(import, queued);
}

/* Lists with different client_refs would not see each other's rows before the commit. */
static void queue_list_in_turn(struct import *import)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
	static json_t *under_way;
	char *key = text_format("%s %s", import->request->database->name, import->options.campaign);

	pthread_mutex_lock(&lock);
	if (!under_way)
		under_way = json_object();
	while (json_object_get(under_way, key))
		pthread_cond_wait(&ended, &lock);
	json_object_set_new_nocheck(under_way, key, json_true());
	pthread_mutex_unlock(&lock);

	queue_list(import);

	pthread_mutex_lock(&lock);
	json_object_del(under_way, key);
	pthread_cond_broadcast(&ended);
	pthread_mutex_unlock(&lock);
	free(key);
}

void post_import(struct request *request)
{
	struct import import;

	if (import_read_request(&import, request) && import_check_rows(&import) &&
	    may_queue(&import)) {
		if (import.options.campaign && *import.options.campaign)
			queue_list_in_turn(&import);
		else
			queue_list(&import);
	}
	import_free(&import);
}

/* The console gives `reasons` in its reader's language. */
static json_t *in_callers_words(const struct import *import, const char *code, const char *english)
{
	const char *given = json_text_at(json_object_get(import->request->body, "reasons"), code);

	return json_text("%s", given ? given : english);
}

static bool fill_skipped(struct xlsx_writer *writer, void *context)
{
	const struct import *import = context;
	size_t columns = json_array_size(import->columns.names);

	for (const struct import_row *row = import->rows; row < import->rows + import->row_count;
	     row++) {
		if (row->verdict == IMPORT_QUEUE || row->verdict == IMPORT_HIDDEN ||
		    row->verdict == IMPORT_HAD_MESSAGE)
			continue;

		json_t *cells = json_array();
		for (size_t i = 0; i < columns; i++)
			json_array_append_new(cells,
			                      json_word(sheet_cell(&import->sheet, row->index, i)));
		json_array_append_new(cells, json_integer(number_of(import, row)));
		json_array_append_new(cells,
		                      in_callers_words(import, code_of(row), reason_of(row)));
		for (size_t i = columns; i < import->sheet.rows[row->index].width; i++)
			json_array_append_new(cells,
			                      json_word(sheet_cell(&import->sheet, row->index, i)));
		xlsx_writer_add_row(writer, cells);
		json_decref(cells);
	}
	return true;
}

/* Once it is corrected, the file can be loaded with the same text, so it keeps the columns. */
void post_import_skipped(struct request *request)
{
	struct import import;

	if (examine(&import, request) && has_recipients(&import)) {
		json_t *header =
			import.columns.header_number ? json_copy(import.columns.names) : NULL;

		json_array_append_new(header, in_callers_words(&import, "row", "Row in the list"));
		json_array_append_new(header,
		                      in_callers_words(&import, "reason", "Why it was skipped"));
		answer_workbook(request, "skipped", header, fill_skipped, &import);
	}
	import_free(&import);
}
