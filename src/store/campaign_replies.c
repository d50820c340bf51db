#include "store/campaign_replies.h"

#include "base/json.h"
#include "database/sql.h"

#include <string.h>

enum {
	PAGE = 100,
	ROWS_COMPARED = 20 /* the newest to that phone */
};

static const msec REPLY_WITHIN = 7 * DAY;
static const msec LONGEST_CALL = 500;
/* The result of the message that it answers may not be written yet. */
static const msec YOUNGEST = SECOND;

struct received {
	int64_t id;
	char sender[64];
	msec at;
	bool too_young;
};

struct received_page {
	struct received items[PAGE];
	size_t count;
};

static void read_received(void *context, const struct db_value *cells)
{
	struct received_page *page = context;
	struct received *message = &page->items[page->count++];

	message->id = db_to_number(&cells[0]);
	db_to_text(&cells[1], message->sender, sizeof message->sender);
	message->at = db_to_number(&cells[2]);
	message->too_young = llabs(db_to_number(&cells[3]) - message->at) < YOUNGEST;
}

/* Stamps of one form sort as the times do. */
static const json_t *last_sent_before(const json_t *rows, msec at)
{
	json_t *from = json_stamp(at - REPLY_WITHIN);
	json_t *until = json_stamp(at);
	const char *latest = json_string_value(from);
	const json_t *found = NULL;

	for (size_t i = 0; latest && i < json_array_size(rows); i++) {
		const char *sent_at = json_text_at(json_array_get(rows, i), "sent_at");

		if (sent_at && strcmp(sent_at, latest) > 0 &&
		    strcmp(sent_at, json_string_value(until)) <= 0) {
			latest = sent_at;
			found = json_array_get(rows, i);
		}
	}
	json_decref(from);
	json_decref(until);
	return found;
}

/* One step of the search for the row that it answers. Without an index, that may take many. */
static bool judge(struct session *session, const struct reply_search *search,
                  const struct received *message, struct unindexed_rows *unindexed,
                  struct campaign_replies *replies)
{
	/* Where rows have no time of creation, none would pass such a filter. */
	struct browse_filter filter = { .number = message->sender,
		                        .until = search->first_queued ? message->at + SECOND : 0,
		                        .number_use = NUMBER_EXACTLY,
		                        .country = search->country };
	struct page page = { .limit = ROWS_COMPARED, .rows = json_array(), .unindexed = unindexed };
	struct sms_number number;
	struct fault why;
	bool is_phone = number_parse(message->sender, strlen(message->sender), &number, &why);

	if (is_phone && replies->searching == message->id)
		TEXT_COPY(page.after, replies->place);

	bool read = !is_phone || browse_outbox(session, &filter, &page);
	/* A modem may report that a part has left only after its answer has come. */
	const json_t *answered = last_sent_before(page.rows, message->at + YOUNGEST);

	if (read && text_equal(json_text_at(answered, "campaign"), search->campaign))
		replies->latest[replies->count++ % REPLIES_SHOWN] = message->id;
	if (read && (answered || !page.after[0] || json_array_size(page.rows) == page.limit))
		replies->after = message->id;
	replies->searching = message->id;
	TEXT_COPY(replies->place, page.after);
	json_decref(page.rows);
	return read;
}

static bool walk_inbox(struct session *session, const struct reply_search *search,
                       struct unindexed_rows *unindexed, struct campaign_replies *replies)
{
	struct deadline by = deadline_after(LONGEST_CALL);
	struct received_page page = { .count = PAGE };

	for (replies->complete = false; page.count == PAGE;) {
		page.count = 0;
		if (!sql_run(session,
		             &(struct sql_call){
				     "SELECT id, sender, {millis received_at} received_ms, "
				     "{now_millis} now_ms "
				     "FROM {own}inbox WHERE id > {number :after} "
				     "AND {millis received_at} >= {number :since} ORDER BY id "
				     "{limit :limit}",
				     SQL_ARGUMENTS(
					     { "after", db_number(replies->after) },
					     { "since", db_number(search->first_queued - SECOND) },
					     { "limit", db_number(PAGE) }),
				     .on_row = read_received, .context = &page }))
			return false;
		for (size_t i = 0; i < page.count; i++) {
			const struct received *message = &page.items[i];

			replies->complete = message->too_young ||
			                    message->at > search->last_sent + REPLY_WITHIN;
			if (replies->complete)
				return true;
			while (replies->after != message->id) {
				if (!judge(session, search, message, unindexed, replies))
					return false;
				if (deadline_passed(by))
					return true;
			}
		}
	}
	replies->complete = true;
	return true;
}

bool campaign_find_replies(struct session *session, const struct reply_search *search,
                           struct campaign_replies *replies)
{
	struct unindexed_rows unindexed = { 0 };
	bool read = walk_inbox(session, search, &unindexed, replies);

	free(unindexed.items);
	return read;
}

static void read_reply(void *rows, const struct db_value *cells)
{
	json_array_append_new(rows,
	                      json_pack("{sI so so so}", "id", (json_int_t)db_to_number(&cells[0]),
	                                "sender", json_content(cells[1].bytes, cells[1].length),
	                                "body", json_content(cells[2].bytes, cells[2].length),
	                                "received_at", json_stamp(db_to_number(&cells[3]))));
}

bool campaign_list_replies(struct session *session, const struct campaign_replies *replies,
                           json_t *rows)
{
	struct db_value ids[REPLIES_SHOWN];
	size_t count = (size_t)least(replies->count, REPLIES_SHOWN);

	for (size_t i = 0; i < count; i++)
		ids[i] = db_number(replies->latest[i]);
	return !count ||
	       sql_run(session,
	               &(struct sql_call){
			       "SELECT id, sender, body, {millis received_at} FROM {own}inbox "
			       "WHERE id IN ({list}) ORDER BY id DESC",
			       .list = ids, .list_length = count, .on_row = read_reply,
			       .context = rows });
}
