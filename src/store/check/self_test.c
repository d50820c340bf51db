/*
 * The steps run twice: on native tables, and then with a custom mapping of that same outbox, which
 * takes the statements for other people's tables.
 */
#include "store/check/self_test.h"

#include "base/json.h"
#include "store/blocklist.h"
#include "store/browse/browse.h"
#include "store/check/rights.h"
#include "store/inbox.h"
#include "store/lease.h"
#include "store/messages.h"
#include "store/nodes.h"
#include "store/outbox.h"
#include "store/schema.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define NODE "self_test"
#define MODEM "modème"
#define PHONE "+15555550123"
#define TOKEN "0123456789abcdef0123456789abcdef"
#define SAMPLE "Grüße 中文 😀 '?' \\ \r\n"

enum row_role {
	LONG_ROW,
	LOCKED_ROW,
	DUE_ROW,
	FUTURE_ROW,
	ROW_COUNT
};

enum {
	PREFIX_SIZE = 11,
	LONG_SAMPLES = 250, /* beyond what a server's ordinary texts hold */
	PRIORITY = 5
};

static const msec SOME_TIME = 1700000000 * SECOND;

struct self_test {
	struct database_config config;
	char prefix[PREFIX_SIZE];
	struct database *database;
	struct session session;
	struct outbox outbox;
	struct buffer long_text;
	struct row_key keys[ROW_COUNT];
	bool created;
	bool skipped; /* the step does not apply to this engine */

	/* Of the rows that were read last. */
	unsigned seen;
	bool texts_differ;
	bool times_differ;
	struct outbox_position position;
};

static bool expect(struct self_test *self_test, bool holds, const char *otherwise)
{
	return holds || fault_set(&self_test->session.why, "%s", otherwise);
}

static const char *text_of(const struct self_test *self_test, enum row_role role)
{
	return role == LONG_ROW ? buffer_text(&self_test->long_text) : SAMPLE;
}

static void note_row(void *context, const struct outbox_row *row)
{
	struct self_test *self_test = context;

	for (enum row_role role = 0; role < ROW_COUNT; role++) {
		if (!text_equal(row->claim.key.text, self_test->keys[role].text))
			continue;
		self_test->seen |= 1U << role;
		self_test->texts_differ |=
			row->content &&
			!text_equal(buffer_text(&row->content->bytes), text_of(self_test, role));
	}
	self_test->times_differ |= row->bad_time || llabs(row->now - row->created_at) > 10 * MINUTE;
	self_test->position = row->position;
}

static struct outbox_reader reader_for(struct self_test *self_test)
{
	return (struct outbox_reader){ note_row, self_test };
}

/* Local times have whole seconds. */
static msec sample_time(const struct self_test *self_test)
{
	return SOME_TIME + (layout_traits(&self_test->config)->has_local_times ? 0 : 123);
}

static bool create_tables(struct self_test *self_test)
{
	struct session *session = &self_test->session;
	int version = 0;
	bool leads = false;

	self_test->created = schema_version(session, &version) &&
	                     expect(self_test, !version, "the name is taken; try again");
	return self_test->created && schema_ensure(session, &self_test->config) &&
	       rights_for_service(session) &&
	       (!layout_traits(session->config)->needs_lease ||
	        lease_take(session, "", NODE, &leads));
}

static bool queue_rows(struct self_test *self_test)
{
	struct new_message messages[ROW_COUNT];
	struct row_key again;

	for (enum row_role role = 0; role < ROW_COUNT; role++)
		messages[role] = (struct new_message){ PHONE, text_of(self_test, role),
			                               .priority = PRIORITY };
	messages[LOCKED_ROW].client_ref = "réf";
	messages[DUE_ROW].send_at = sample_time(self_test);
	messages[FUTURE_ROW].send_at = clock_wall() + 30 * DAY;
	return messages_queue(&self_test->session,
	                      &(struct queueing){ messages, ROW_COUNT, .keys = self_test->keys }) &&
	       message_queue(&self_test->session, &messages[LOCKED_ROW], &again) &&
	       expect(self_test,
	              again.text[0] && text_equal(again.text, self_test->keys[LOCKED_ROW].text),
	              "a repeated client_ref does not give the first row");
}

static bool find_rows(struct self_test *self_test)
{
	int64_t priority = NEVER;

	if (!outbox_next_priority(&self_test->outbox, &priority) ||
	    !expect(self_test, priority == PRIORITY, "the rows' priority is not found"))
		return false;
	for (enum outbox_stream stream = 0; stream < STREAM_COUNT; stream++) {
		self_test->position = (struct outbox_position){ 0 };
		for (int i = 0; i < ROW_COUNT; i++) {
			struct outbox_position after = self_test->position;
			unsigned before = self_test->seen;

			if (!outbox_scan(&self_test->outbox, PRIORITY, stream, &after, 1,
			                 reader_for(self_test)) ||
			    !expect(self_test,
			            self_test->seen != before ||
			                    !outbox_position_compare(&after, &self_test->position),
			            "the search goes in circles"))
				return false;
		}
	}
	return expect(self_test, self_test->seen == (1U << FUTURE_ROW) - 1,
	              "the rows that are found are not those that are due") &&
	       expect(self_test, !self_test->times_differ, "a new row's time is not the server's");
}

static bool claim(struct self_test *self_test)
{
	return outbox_claim(&self_test->outbox, self_test->keys, ROW_COUNT, TOKEN,
	                    reader_for(self_test));
}

static bool claim_beside_a_lock(struct self_test *self_test)
{
	const struct db_dialect *dialect = self_test->session.dialect;
	struct db_value key = db_text(self_test->keys[LOCKED_ROW].text);
	struct sql_call lock = { self_test->session.layout->lock_for_result, .list = &key,
		                 .list_length = 1 };
	struct session other;

	self_test->skipped = !dialect->lock_hint && !strstr(dialect->lock_rows, "SKIP");
	if (self_test->skipped)
		return true;
	if (!session_borrow(&other, self_test->database))
		return expect(self_test, false, other.why.text);
	bool claimed = expect(self_test, session_begin(&other) && sql_run(&other, &lock),
	                      other.why.text) &&
	               claim(self_test);

	session_return(&other);
	return claimed && expect(self_test, self_test->seen == (1U << LONG_ROW | 1U << DUE_ROW),
	                         "the claim does not get just the rows that are due and free");
}

static bool claim_once(struct self_test *self_test)
{
	struct held_rows held = { 0 };

	if (!claim(self_test) ||
	    !expect(self_test, self_test->seen & 1U << LOCKED_ROW,
	            "a row that is due is not claimed") ||
	    !expect(self_test, !self_test->texts_differ, "a text does not come back as it went"))
		return false;
	self_test->seen = 0;
	bool read = claim(self_test) && outbox_held(&self_test->outbox, NODE, &held);

	free(held.items);
	return read && expect(self_test, !self_test->seen, "a row is claimed twice") &&
	       expect(self_test, held.count == FUTURE_ROW, "the claimed rows are not found again");
}

/* Takes `value`. */
static bool has(const json_t *row, const char *field, json_t *value)
{
	bool same = json_equal(json_object_get(row, field), value);

	json_decref(value);
	return same;
}

static bool check_results(struct self_test *self_test, const json_t *rows)
{
	const json_t *sent = json_object_get(rows, self_test->keys[LONG_ROW].text);
	const json_t *failed = json_object_get(rows, self_test->keys[LOCKED_ROW].text);
	const json_t *given_back = json_object_get(rows, self_test->keys[DUE_ROW].text);
	msec send_at = sample_time(self_test);

	return expect(self_test,
	              has(sent, "status", json_string("sent")) &&
	                      has(sent, "modem", json_string(MODEM)) &&
	                      has(failed, "status", json_string("failed")) &&
	                      has(failed, "error_text", json_string(SAMPLE)) &&
	                      has(given_back, "status", json_string("queued")),
	              "a result does not come back as it was written") &&
	       expect(self_test,
	              has(sent, "sent_at", json_stamp(SOME_TIME + 456)) &&
	                      has(given_back, "send_at", json_stamp(send_at)),
	              "a time does not come back as it was written");
}

static bool write_back(struct self_test *self_test)
{
	struct session *session = &self_test->session;
	struct row_result results[] = {
		[LONG_ROW] = { .status = ROW_SENT, MODEM, 2, 1, .sent_at = SOME_TIME + 456 },
		[LOCKED_ROW] = { .status = ROW_FAILED, .error = { "self_test", { SAMPLE } } },
		[DUE_ROW] = { .status = ROW_QUEUED },
	};
	bool locked[COUNT_OF(results)];
	json_t *rows = json_object();

	for (size_t i = 0; i < COUNT_OF(results); i++)
		results[i].claim = (struct row_claim){ self_test->keys[i], TOKEN };
	bool written = session_begin(session) &&
	               outbox_write(&self_test->outbox, results, COUNT_OF(results), locked) &&
	               session_commit(session) &&
	               browse_listed(session, self_test->keys, ROW_COUNT, rows) &&
	               check_results(self_test, rows);

	json_decref(rows);
	return written;
}

static bool receive(struct self_test *self_test)
{
	struct session *session = &self_test->session;
	struct inbox_message text = { PHONE,
		                      MODEM,
		                      .content.text = self_test->long_text,
		                      .parts = 1,
		                      .sent_at = SOME_TIME,
		                      .received_at = SOME_TIME + 789 };
	struct inbox_message binary = { PHONE, MODEM, .received_at = SOME_TIME };
	struct page page = { .limit = 3, .rows = json_array() };

	buffer_add(&binary.content.data, "\0\377", 2);
	bool read = session_begin(session) && inbox_insert(session, &text);

	session_rollback(session);
	read = read && session_begin(session) && inbox_insert(session, &binary) &&
	       inbox_insert(session, &text) && session_commit(session) &&
	       browse_inbox(session, &(struct browse_filter){ 0 }, &page) &&
	       expect(self_test, json_array_size(page.rows) == 2, "a rollback leaves its row");
	const json_t *row = json_array_get(page.rows, 0);

	read = read &&
	       expect(self_test,
	              has(row, "body", json_string(text_of(self_test, LONG_ROW))) &&
	                      has(row, "received_at", json_stamp(text.received_at)) &&
	                      has(json_array_get(page.rows, 1), "data", json_string("00FF")),
	              "a message does not come back as it was written");
	json_decref(page.rows);
	buffer_free(&binary.content.data);
	return read;
}

static bool beat(struct self_test *self_test)
{
	struct node_row node = { NODE, TOKEN, NODE, .routes = (char[]){ MODEM "\n" } };
	struct node_row next = node;
	struct node_rows rows = { 0 };
	bool first = false;
	bool second = false;

	next.inbox_mark = INT64_C(1) << 40;
	bool beaten =
		nodes_register(&self_test->session, NULL, &node) &&
		nodes_advance(&self_test->session, &node, &next, &first) &&
		nodes_advance(&self_test->session, &node, &next, &second) &&
		nodes_read(&self_test->session, &rows) &&
		expect(self_test, first && !second, "the count of changed rows is wrong") &&
		expect(self_test, rows.count == 1 && rows.items->inbox_mark == next.inbox_mark,
	               "a number does not come back as it was written") &&
		/* The native layout names the real outbox, which may not exist. */
		expect(self_test,
	               rows.outbox || !self_test->session.dialect->table_identity ||
	                       layout_traits(&self_test->config)->owns_tables,
	               "the catalogue does not show the outbox, so a restore could go unnoticed");

	node_rows_free(&rows);
	return beaten;
}

static bool block(struct self_test *self_test)
{
	struct session *session = &self_test->session;
	struct sms_number number;
	int64_t stamp = 0;
	bool more = false;
	bool blocked = false;

	for (int twice = 0; twice < 2; twice++)
		if (!blocklist_add(session, PHONE, NULL) ||
		    !blocklist_refresh(session, &stamp, &more))
			return false;
	return number_parse(PHONE, strlen(PHONE), &number, &session->why) &&
	       blocklist_check(session, NULL, &number, 1, &blocked) &&
	       expect(self_test, blocked && stamp > 0, "a listed number is not found by its key");
}

static bool operate(struct self_test *self_test)
{
	struct session *session = &self_test->session;
	struct page page = { .limit = ROW_COUNT, .rows = json_array() };
	struct queue_count counts;
	int64_t resent = 0;
	int64_t cancelled = 0;
	bool done =
		browse_outbox(session, &(struct browse_filter){ .text = "中文" }, &page) &&
		browse_change(session, CHANGE_RESEND, self_test->keys, 1, &resent) &&
		browse_change(session, CHANGE_CANCEL, &self_test->keys[DUE_ROW], 1, &cancelled) &&
		browse_queue_count(session, &counts) &&
		expect(self_test,
	               json_array_size(page.rows) && resent == 1 && cancelled == 1 &&
	                       counts.waiting == 1 && counts.scheduled == 1,
	               "the counts are wrong") &&
		(layout_traits(session->config)->has_claims_table
	                 ? claims_prune(session, 0)
	                 : outbox_retire(&self_test->outbox,
	                                 &(struct retention){ .blank_after = 1 }));

	json_decref(page.rows);
	return done;
}

/* Empties the outbox, and gives it a time without a zone, as other people's tables have. */
static bool hand_over(struct self_test *self_test)
{
	char *sql = text_format("DELETE FROM %soutbox; ALTER TABLE %soutbox ADD made %s",
	                        self_test->prefix, self_test->prefix,
	                        self_test->session.dialect->local_type);
	bool done = session_script(&self_test->session, sql);

	free(sql);
	return done;
}

static bool run_steps(struct self_test *self_test, struct buffer *lines)
{
	static const struct {
		const char *name;
		bool (*run)(struct self_test *self_test);
	} steps[] = {
		{ "creating", create_tables }, { "queueing", queue_rows },
		{ "searching", find_rows },    { "passing a locked row", claim_beside_a_lock },
		{ "claiming", claim_once },    { "write-back", write_back },
		{ "inbox", receive },          { "heartbeat", beat },
		{ "blocklist", block },        { "operating", operate },
	};
	bool native = layout_traits(&self_test->config)->owns_tables;
	const char *tables = native ? "native tables" : "mapped tables";
	struct buffer worked = { 0 };
	size_t done = 0;

	for (; done < COUNT_OF(steps); done++) {
		self_test->seen = 0;
		self_test->skipped = false;
		if (!steps[done].run(self_test))
			break;
		if (!self_test->skipped)
			buffer_format(&worked, "%s%s", done ? ", " : "", steps[done].name);
	}
	if (done)
		buffer_format(lines, "worked on %s: %s\n", tables, buffer_text(&worked));
	buffer_free(&worked);
	if (done < COUNT_OF(steps))
		return fault_within(&self_test->session.why, "on scratch %s, %s failed", tables,
		                    steps[done].name);
	return !native || hand_over(self_test);
}

static void prepare(struct self_test *self_test, const struct database_config *settings,
                    enum layout_kind layout)
{
	*self_test = (struct self_test){
		.config = *settings,
		.outbox = { &self_test->session, NODE, .body_limit = (size_t)1 << 16 },
	};
	snprintf(self_test->prefix, PREFIX_SIZE, "smsb%05x_", randombytes_uniform(1U << 20));
	self_test->config.scratch_prefix = self_test->prefix;
	self_test->config.layout = (int)layout;
	self_test->config.migrate = self_test->config.lazy_start = true;
	self_test->config.max_connections = 2;
	self_test->config.min_idle = 0;
	for (int i = 0; i < LONG_SAMPLES; i++)
		buffer_add_text(&self_test->long_text, SAMPLE);
}

static bool perform(struct self_test *self_test, struct buffer *lines, struct fault *why)
{
	self_test->database = database_open(&self_test->config, why);
	if (!self_test->database)
		return false;
	bool worked = session_borrow(&self_test->session, self_test->database);

	if (worked) {
		worked = run_steps(self_test, lines);
		session_return(&self_test->session);
	}
	if (!worked)
		*why = self_test->session.why;
	return worked;
}

static bool clear_away(struct self_test *self_test, struct buffer *lines)
{
	struct session *session = &self_test->session;
	bool cleared = !self_test->created;

	if (self_test->created && session_borrow(session, self_test->database)) {
		cleared = schema_drop_scratch(session);
		session_return(session);
	}
	if (!cleared)
		buffer_format(lines, "drop the tables whose names begin with %s yourself: %s\n",
		              self_test->prefix, session->why.text);
	database_close(self_test->database);
	buffer_free(&self_test->long_text);
	return cleared;
}

bool self_test_run(const struct database_config *settings, struct buffer *lines, struct fault *why)
{
	struct self_test native;
	struct self_test mapped;

	prepare(&native, settings, LAYOUT_NATIVE);
	prepare(&mapped, settings, LAYOUT_CUSTOM);
	char *outbox = text_format("%soutbox", native.prefix);
	char *inbox = text_format("%sinbox", native.prefix);

	mapped.config.tables = (struct table_names){
		outbox,
		"id",
		"recipient",
		"body",
		"status",
		"priority",
		"route",
		"made",
		"send_at",
		.modem_column = "modem",
		.sent_at_column = "sent_at",
		.error_column = "error_text",
		.inbox_table = inbox,
		"sender",
		"body",
		"modem",
		"sent_at",
		"received_at",
	};
	bool worked = perform(&native, lines, why) && perform(&mapped, lines, why);
	bool cleared = clear_away(&mapped, lines);

	cleared = clear_away(&native, lines) && cleared;
	free(outbox);
	free(inbox);
	return worked && (cleared || fault_set(why, "scratch tables are left"));
}
