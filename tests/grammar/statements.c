/*
 * Prints each statement that the store sends to an engine, one JSON string a line. It is linked
 * with the session's calls wrapped, so that the store's real code runs against no server.
 */
#include "base/quit.h"
#include "database/link.h"
#include "db/odbc_link.h"
#include "store/blocklist.h"
#include "store/browse/browse.h"
#include "store/browse/phone_index.h"
#include "store/campaign_progress.h"
#include "store/campaign_replies.h"
#include "store/check/findings.h"
#include "store/check/rights.h"
#include "store/dlr.h"
#include "store/inbox_upkeep.h"
#include "store/kept.h"
#include "store/labels.h"
#include "store/lease.h"
#include "store/messages.h"
#include "store/nodes.h"
#include "store/outbox.h"
#include "store/quota.h"
#include "store/refs.h"
#include "store/reservations.h"
#include "store/schema.h"
#include "store/survey.h"
#include "store/usage.h"

#include <stdio.h>
#include <string.h>

static const char *status = "sending"; /* of every row */
static bool indexed;
static const struct layout *layout;
static const struct session *current;

/* A call may fail on the made-up answers, but not because its template is wrong. */
static void ignore(bool result)
{
	if (result || !strstr(current->why.text, "a fault in smsbridge"))
		return;
	fprintf(stderr, "%s\n", current->why.text);
	quit(1);
}

static void print(const char *sql, size_t length)
{
	json_t *text = json_stringn(sql, length);

	json_dumpf(text, stdout, JSON_ENCODE_ANY);
	putchar('\n');
	json_decref(text);
}

/* NOLINTBEGIN: the linker sets these names */
bool __wrap_session_run(struct session *session, struct db_query *query);
bool __wrap_session_script(struct session *session, const char *sql);
bool __wrap_session_begin(struct session *session);
bool __wrap_session_commit(struct session *session);
void __wrap_session_rollback(struct session *session);
bool __wrap_session_find_layout(struct session *session);

/* Answers with one row, which leads the store on to its next statement. */
bool __wrap_session_run(struct session *session, struct db_query *query)
{
	const char *sql = query->sql;
	struct db_value cells[32];
	struct buffer text = { 0 };

	(void)session;
	for (size_t i = 0; sql[odbc_span(sql, "?")]; i++, sql += odbc_span(sql, "?") + 1)
		buffer_format(&text, "%.*s%s", (int)odbc_span(sql, "?"), sql,
		              query->values[i].type == DB_NULL ? "NULL" : "?");
	buffer_add_text(&text, sql);
	print(text.bytes, text.length);
	buffer_free(&text);

	for (size_t i = 0; i < COUNT_OF(cells); i++)
		cells[i] = db_text("1");
	if (strstr(query->sql, "is_nullable") || strstr(query->sql, "char_length")) {
		cells[1] = cells[3] = db_text(NULL);
		cells[2] = db_number(indexed);
	} else if (strstr(query->sql, "index_columns") || strstr(query->sql, "ind_columns")) {
		cells[0] = db_number(indexed);
	} else if (strstr(query->sql, "max(version)") || strstr(query->sql, "_type_id IN (48") ||
	           strstr(query->sql, "data_type IN")) {
		cells[0] = db_number(0);
	} else if (strstr(query->sql, "version, ranges")) { /* the lower ids are not indexed */
		cells[1] = db_text("1 9223372036854775807 0 0 0 2 -1 0");
	} else if (strstr(query->sql, "THEN -1")) { /* the blocklist has a row to key */
		cells[0] = db_number(-1);
	} else {
		cells[2] = cells[3] = db_text(status);
	}
	query->changed = 1;
	/* A survey goes on only with many keys. */
	for (int rows = query->value_count && query->values[query->value_count - 1].number == 1200
	                        ? 400
	                        : 1;
	     query->on_row && rows > 0; rows--)
		query->on_row(query->context, cells);
	return true;
}

bool __wrap_session_script(struct session *session, const char *sql)
{
	(void)session;
	print(sql, strlen(sql));
	return true;
}

bool __wrap_session_begin(struct session *session)
{
	return session;
}

bool __wrap_session_commit(struct session *session)
{
	return session;
}

void __wrap_session_rollback(struct session *session)
{
	(void)session;
}

bool __wrap_session_find_layout(struct session *session)
{
	session->layout = layout;
	return layout;
}
/* NOLINTEND */

static void pass_row(void *context, const struct outbox_row *row)
{
	(void)context;
	(void)row;
}

static void pass_foreign(void *context, const char *node, const struct outbox_row *row)
{
	(void)node;
	pass_row(context, row);
}

static bool is_known(const void *context, const char *route)
{
	(void)context;
	return route;
}

static bool is_unused(void *context, const struct row_claim *claim)
{
	(void)claim;
	return context;
}

static bool is_busy(void *context, const char *node, const struct row_claim *claim)
{
	(void)node;
	return is_unused(context, claim);
}

static const struct row_key key = { "1" };

static void pass_newest(void *context, const struct newest_row *row)
{
	(void)context;
	(void)row;
}

static void search(const struct outbox *outbox, bool from_the_start)
{
	struct outbox_position after = { key, 1, "1" };
	int64_t priority = from_the_start ? NEVER : 1;

	ignore(outbox_next_priority(outbox, &priority));
	ignore(outbox_newest(outbox, &(struct key_range){ key, key }, 9, pass_newest, NULL));
	ignore(outbox_glance(outbox, &key, 1, pass_newest, NULL));
	ignore(outbox_priorities_fallen_due(outbox, 1, db_read_number, &priority));
	ignore(outbox_find_upkeep(outbox, &(struct outbox_upkeep){ false, false }));
	for (enum outbox_stream stream = 0; stream < STREAM_COUNT; stream++)
		ignore(outbox_scan(outbox, 1, stream,
		                   from_the_start ? &(struct outbox_position){ 0 } : &after, 9,
		                   (struct outbox_reader){ pass_row, NULL }));
}

static void send_rows(struct session *session)
{
	struct key_ranges ranges = { { { key, key } }, .count = 1 };
	struct outbox outbox = { session, "node", .body_limit = 100 };
	struct part_trace trace = { .parts_done = 1 };
	struct row_result results[] = {
		{ { key, "1" }, ROW_DELIVERED, "m", 1, 1, 1, 1, .trace = &trace },
		{ { key, "1" }, ROW_FAILED, .error = { "code", { "why" } } },
		{ { key, "1" }, .status = ROW_QUEUED },
	};
	struct held_rows held = { 0 };
	bool locked = false;

	if (layout_traits(session->config)->owns_tables) {
		json_t *asked = json_object();

		ignore(dlr_read(session, &key, 1, asked));
		json_decref(asked);
	}
	search(&outbox, true);
	outbox.ranges = &ranges;
	search(&outbox, false);
	ranges.lists_priorities = true;
	search(&outbox, false);
	ignore(outbox_claim(&outbox, &key, 1, "1", (struct outbox_reader){ pass_row, NULL }));
	ignore(outbox_fetch(&outbox, &key, 1, (struct outbox_reader){ pass_row, NULL }));
	ignore(outbox_states(&outbox, &key, 1, &held));
	held.items[0].claim.token[0] = '2'; /* a claim that no longer holds */
	ignore(outbox_held(&outbox, "node", &held));
	for (size_t i = 0; i < COUNT_OF(results); i++)
		ignore(outbox_write(&outbox, &results[i], 1, &locked));
	if (layout_traits(session->config)->keeps_results) {
		ignore(outbox_held_elsewhere(&outbox,
		                             (struct foreign_reader){ pass_foreign, NULL }));
		struct review review = { is_busy, is_unused, .after = key };

		ignore(outbox_find_changed(&outbox, &review) &&
		       outbox_review(&outbox, &review, 0, 1));
		ignore(outbox_lacks_results(&outbox, &(int64_t){ 1 }, 1, &locked));
		ignore(outbox_retire(&outbox, &(struct retention){ .after = key }));
	}
	free(held.items);
}

/* Those that only a server's answers would lead to. */
static void run_the_rest(struct session *session)
{
	const char *const texts[] = { layout->delete_finished,
		                      layout->blank_finished,
		                      layout->first_live,
		                      layout->last_live,
		                      layout->wanted_index,
		                      layout->count_routes,
		                      layout->kept.whole,
		                      layout->kept.write[WRITE_CLAIM],
		                      layout->kept.write[WRITE_DETAILS],
		                      layout->kept.write[WRITE_ALL] };
	static const char *const names[] = {
		"first_key",    "last_key",   "key",        "body_limit", "node",        "token",
		"result",       "modem",      "parts",      "attempts",   "requeued_at", "sent_at",
		"delivered_at", "error_code", "error_text", "status",     "seen"
	};
	struct sql_argument arguments[COUNT_OF(names) + 1] = { 0 };
	struct db_value one = db_text("1");

	for (size_t i = 0; i < COUNT_OF(names); i++)
		arguments[i] = (struct sql_argument){ names[i], one };
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		ignore(!texts[i] || sql_run(session, &(struct sql_call){ texts[i], arguments, &one,
		                                                         .list_length = 1 }));
}

static void maintain(struct session *session)
{
	struct node_row node = { "node", .routes = (char[]){ "m\n" } };
	struct node_rows nodes = { 0 };
	struct sms_number number = { 0 };
	struct buffer lines = { 0 };
	char holder[NAME_SIZE];
	int64_t stamp = 0;
	int version = 0;
	bool yes = false;

	ignore(nodes_read_clock(session, &stamp));
	ignore(schema_version(session, &version) && schema_ensure(session, session->config));
	ignore(rights_for_service(session) &&
	       findings_gather(session, DAY, (struct route_test){ is_known, NULL }, &lines));
	ignore(rights_for_first_start(session) && rights_for_settings(session));
	rights_note_for_api(session, &lines);
	ignore(nodes_read(session, &nodes) && nodes_register(session, NULL, &node));
	ignore(nodes_register(session, &node, &node) && nodes_advance(session, &node, &node, &yes));
	ignore(number_parse("+15555550123", strlen("+15555550123"), &number, &session->why));
	ignore(blocklist_check(session, NULL, &number, 1, &yes) &&
	       blocklist_add(session, "1", "x"));
	ignore(blocklist_remove(session, "1", &yes) && blocklist_refresh(session, &stamp, &yes));
	if (layout_traits(session->config)->has_claims_table) {
		ignore(lease_read(session, holder) && lease_take(session, "", "node", &yes));
		ignore(claims_prune(session, DAY) && refs_prune(session, 2, &yes));
		ignore(survey_step(
			session,
			&(struct survey){ .found.ranges = { { { .first = key } }, .count = 1 } },
			&yes));
		struct survey survey = { .known.ranges = { { { .first = key } }, .count = 1 } };

		ignore(survey_shorten_tail(session, &survey, &yes) &&
		       survey_age_tail(session, &survey));
	} else {
		ignore(survey_priorities(session, &(struct key_ranges){ 0 }));
	}
	node_rows_free(&nodes);
	buffer_free(&lines);
}

static void count_usage(struct session *session)
{
	struct day today = day_today();
	struct usage_line lines[] = { { "run", .id = 1 }, { "run", .id = 2 } };
	struct usage_query query = { .by = { true, true, true, true, true, true, true },
		                     .only = { [USAGE_ACCOUNT] = "token:shop", "" },
		                     .most_rows = 9 };
	struct quota quota = { "token:shop", .today = today };
	struct reservations reservations = { .own = 0 };
	json_t *rows = json_array();
	int64_t sequence = 0;

	ignore(usage_last_sequence(session, "run", &sequence) &&
	       usage_write(session, "node", lines, COUNT_OF(lines)));
	ignore(usage_read(session, &query, rows));
	ignore(reservations_lock(session) &&
	       reservation_write(session, "node", today, &reservations, 1));
	reservations.own_day = today;
	ignore(reservation_write(session, "node", today, &reservations, 1) &&
	       reservations_read(session, "node", today, &reservations));
	ignore(usage_read_parts(session, NULL, today, &quota.used) && quota_read(session, &quota));
	ignore(quota_prepare(session, &quota) && quota_lock(session, &quota));
	quota_want(&quota, NULL);
	ignore(quota_charge(session, &quota));
	json_decref(rows);
}

static void serve_operators(struct session *session)
{
	static const struct browse_filter filters[] = {
		{ 0 },
		{ "sent", "1", "x", "m", .since = 1, .until = 2 },
		{ .status = "queued" },
		{ .status = "sending" },
		{ .client_ref = "1" },
		{ .status = STATUS_WAITING },
		{ .status = "failed", .campaign = "c", .created_by = "user:u" },
		{ .number = "+15555550123" },
		{ .number = "0123", .number_use = NUMBER_OR_NAME },
	};
	struct new_message message = { "1", "text", .client_ref = "2" };
	json_t *rows = json_object();
	struct row_key made;
	int64_t changed = 0;

	for (size_t i = 0; i < 2 * COUNT_OF(filters); i++) {
		struct page page = { { i % 2 ? '2' : '\0' }, 9, .rows = json_array() };

		ignore(browse_outbox(session, &filters[i / 2],
		                     &(struct page){ { page.after[0] }, 9, .rows = page.rows }));
		ignore(browse_inbox(session, &filters[i / 2],
		                    &(struct page){ { page.after[0] }, 9, .rows = page.rows }));
		ignore(browse_blocklist(session, &filters[i / 2], &page));
		json_decref(page.rows);
	}
	ignore(message_queue(session, &message, &made) && browse_listed(session, &key, 1, rows));
	message.send_at = message.expires_at = layout->queue_takes.send_at;
	ignore(messages_queue(session, &(struct queueing){ &message, 1, .replaced = &key,
	                                                   .replaced_count = 1, .keys = &made }));
	ignore(message_state(session, &key, &(struct message_state){ 0 }));
	ignore(browse_queue_count(session, &(struct queue_count){ 0 }));
	ignore(browse_change(session, CHANGE_CANCEL, &key, 1, &changed));
	status = "sent";
	ignore(browse_change(session, CHANGE_RESEND, &key, 1, &changed));
	status = "unknown";
	ignore(browse_change(session, CHANGE_DISMISS, &key, 1, &changed));
	status = "sending";
	ignore(phone_index_add_new(session, PHONES_INBOX, &(bool){ false }));
	ignore(phone_index_verify(session, PHONES_OUTBOX,
	                          &(struct id_range){ BELOW_ALL_IDS, .below = ABOVE_ALL_IDS }));
	json_decref(rows);
}

static void pass_recipient(void *context, const char *recipient, enum row_status its_status,
                           const struct row_key *its_key)
{
	(void)context;
	(void)recipient;
	(void)its_key;
	(void)its_status;
}

static void follow_campaigns(struct session *session)
{
	static struct campaign_sample sample;
	struct campaign_states states = { 0 };
	struct outbox outbox = { session, "node", .campaigns = &states };
	struct campaign campaign = { 0 };
	struct campaign_counts counts = { .rows = { 1, 1, 1 } };
	struct campaign_replies replies = { .count = 1 };
	struct campaign_query query;
	struct key_array held = { 0 };
	json_t *rows = json_array();
	bool flag = false;

	ignore(campaign_change(session, "x", &campaign, &campaign, &flag));
	ignore(campaign_read(session, "x", &campaign));
	ignore(campaign_change(session, "x", &campaign, &campaign, &flag));
	ignore(campaign_states_read(session, DAY, &states, &(struct campaign_news){ 0 }));
	search(&outbox, true);
	ignore(campaign_find_held(&outbox, &held));
	ignore(campaign_cancel_some(&outbox, "x", "1", &(int64_t){ 0 }));
	if (session->layout->kept.lock)
		ignore(outbox_end_queued(&outbox, &key, 1,
		                         &(struct row_result){ .status = ROW_CANCELLED },
		                         &(int64_t){ 0 }));
	json_t *refs = json_object();

	ignore(messages_find_refs(session, (const char *const[]){ "x" }, 1, refs));
	ignore(blocklist_find_alike(session, NULL, &(struct sms_number){ "+15555550123" }, rows));
	ignore(blocklist_block(session, NULL, &(struct sms_number){ "+15555550123" }, "why",
	                       &flag));
	ignore(blocklist_unblock(session, NULL, "+15555550123", &(int64_t){ 0 }));
	json_decref(refs);
	ignore(campaign_look(session, "x", &flag, &flag));
	ignore(campaign_recipients(session, "x", pass_recipient, NULL));
	ignore(campaign_list_names(session, "x", rows, &flag));
	ignore(campaign_query_begin(&query, session, "x") &&
	       campaign_take_sample(&query, &counts, &sample) && campaign_count(&query, &counts) &&
	       campaign_list_failures(&query, rows));
	ignore(campaign_query_run(&query, session->layout->campaign.replaced, key_array_read,
	                          &held));
	ignore(campaign_find_replies(session, &(struct reply_search){ .campaign = "x" }, &replies));
	ignore(campaign_list_replies(session, &replies, rows));
	if (session->layout->add_label)
		ignore(labels_prune(session, 1, &(struct row_key){ "1" }));
	json_decref(states.by_name);
	json_decref(rows);
	free(held.items);
}

static void print_session(const struct odbc_engine *engine)
{
	struct buffer limits = { 0 };

	if (engine->spell_limits)
		engine->spell_limits(remote_limits(SECOND), &limits);
	const char *const texts[] = { engine->session, engine->follow_zone, engine->ask_read_only,
		                      limits.bytes };

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (texts[i])
			print(texts[i], strlen(texts[i]));
	buffer_free(&limits);
}

int main(int count, char **arguments)
{
	const struct odbc_engine *engine = count == 3 ? odbc_engine_named(arguments[1]) : NULL;
	struct fault why = { "usage: statements SERVER-NAME CONFIGURATION" };
	struct config *config = engine ? config_load(arguments[2], &why) : NULL;
	struct inbox_message message = { "+1", "m", .sent_at = 2 * DAY, .received_at = 2 * DAY };

	if (!config) {
		fprintf(stderr, "%s\n", why.text);
		return 2;
	}
	print_session(engine);
	for (size_t i = 0; i < 2 * config->database_count; i++) {
		struct database_config settings = config->databases[i / 2];
		struct session session = { &settings, .dialect = engine->dialect,
			                   .database = &(struct database){ 0 },
			                   .link = &(struct session_link){ 0 } };

		current = &session;
		indexed = i % 2;
		layout = session.layout = layout_build(&session, &settings);
		if (!layout) {
			fprintf(stderr, "%s\n", session.why.text);
			quit(1);
		}
		maintain(&session);
		send_rows(&session);
		run_the_rest(&session);
		serve_operators(&session);
		follow_campaigns(&session);
		count_usage(&session);
		ignore(inbox_insert(&session, &message) && inbox_insert_call(&session, &message));
		message.ids = json_array();
		ignore(inbox_shows_ids(&session) && inbox_insert(&session, &message));
		json_decref(message.ids);
		message.ids = NULL;
		ignore(inbox_holds(&session, &message, &(bool){ false }));
		ignore(inbox_delete_old(&session, NEVER, &(int64_t){ 0 }));
		settings.scratch_prefix = "scratch_";
		ignore(schema_drop_scratch(&session));
	}
	quit(0);
}
