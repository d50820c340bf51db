/* Finding queued rows, and reading rows whole. */
#include "base/utf16.h"
#include "store/outbox_keys.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

struct row_reading {
	const struct outbox *outbox;
	struct outbox_reader reader;
	size_t count;

	/* A whole row is handed on once the next begins, as its content may take several. */
	struct outbox_row row;
	struct row_content content;
	char *recipient;
	char *route;
	char campaign[CAMPAIGN_SIZE];
	char created_by[CREATED_BY_SIZE];
};

static void allow_for_steps(struct server_clock *clock, msec written_at, struct outbox_row *row)
{
	server_clock_see(clock, row->now, -NEVER);
	row->due_at = server_clock_start(clock, written_at, row->due_at);
	if (row->expires_at != NEVER)
		row->expires_at = server_clock_end(clock, written_at, row->expires_at);
}

static void add_campaign_state(const struct outbox *outbox, struct outbox_row *row)
{
	struct campaign campaign = campaign_states_find(outbox->campaigns, row->campaign);

	row->campaign_state = campaign.state;
	row->resumed_at = campaign.changed_at;
	if (row->resumed_at && outbox->clock)
		row->resumed_at =
			server_clock_start(outbox->clock, row->resumed_at, row->resumed_at);
}

static const char *text_or_null(const struct db_value *cell)
{
	return cell->length ? cell->bytes : NULL;
}

static struct outbox_row row_of(const struct outbox *outbox, const struct db_value *cells)
{
	const struct db_value *expiry = &cells[COLUMN_EXPIRES_AT];
	msec send_at = db_to_number(&cells[COLUMN_SEND_AT]);
	msec requeued_at = db_to_number(&cells[COLUMN_REQUEUED_AT]);
	struct outbox_row row = {
		.recipient = cells[COLUMN_RECIPIENT],
		.route = text_or_null(&cells[COLUMN_ROUTE]),
		.campaign = text_or_null(&cells[COLUMN_CAMPAIGN]),
		.created_by = text_or_null(&cells[COLUMN_CREATED_BY]),
		.priority = priority_of(&cells[COLUMN_PRIORITY]),
		.created_at = db_to_number(&cells[COLUMN_CREATED_AT]),
		.expires_at = expiry->type == DB_NULL ? NEVER : db_to_number(expiry),
		.now = db_to_number(&cells[COLUMN_NOW]),
		.bad_time = db_to_number(&cells[COLUMN_BAD_TIME]),
		.timeless = cells[COLUMN_CREATED_AT].type == DB_NULL,
		.foreign = !layout_traits(outbox->session->config)->owns_tables,
		.database = outbox->session->config->name,
	};

	row.bad_time |= row.timeless && !row.foreign;
	if (row.timeless && row.foreign && !send_at)
		row.created_at = row.now;
	row_claim_read(cells, &row.claim);
	row.position.key = row.claim.key;
	db_to_text(&cells[COLUMN_SCHEDULE], row.position.schedule, sizeof row.position.schedule);
	row.position.send_at = row.position.schedule[0] ? send_at : 0;
	row.due_at = greatest(greatest(row.created_at, send_at), requeued_at);
	if (outbox->clock)
		allow_for_steps(outbox->clock, greatest(row.created_at, requeued_at), &row);
	if (row.campaign && outbox->campaigns)
		add_campaign_state(outbox, &row);
	return row;
}

static void read_row(void *context, const struct db_value *cells)
{
	struct row_reading *reading = context;
	struct outbox_row row = row_of(reading->outbox, cells);

	reading->count++;
	reading->reader.on_row(reading->reader.context, &row);
}

static void convert_utf16(struct row_content *content)
{
	size_t length = content->bytes.length;
	char *text = utf16_to_utf8(content->bytes.bytes, &length, true);

	if (!text)
		row_error_set(&content->refusal, "bad_text", "the body is not valid UTF-16");
	buffer_cut(&content->bytes, 0);
	buffer_add(&content->bytes, text, text ? length : 0);
	free(text);
}

static void hand_on_whole_row(struct row_reading *reading)
{
	struct row_content *content = &reading->content;

	if (!content->pieces)
		return;
	if (content->utf16 && !content->bytes.overflowed)
		convert_utf16(content);
	if (content->pieces_missing > 0)
		row_error_set(&content->refusal, "incomplete", "its last parts were never written");
	content->want_report |= reading->outbox->session->layout->always_report;
	reading->row.content = content;
	reading->reader.on_row(reading->reader.context, &reading->row);
	buffer_free(&content->bytes);
	free(reading->recipient);
	free(reading->route);
	content->pieces = 0;
}

static void read_whole_row(void *context, const struct db_value *cells)
{
	struct row_reading *reading = context;
	struct outbox_row row = row_of(reading->outbox, cells);

	if (!reading->content.pieces ||
	    !text_equal(row.claim.key.text, reading->row.claim.key.text)) {
		hand_on_whole_row(reading);
		row.recipient.bytes = reading->recipient =
			memory_copy(row.recipient.bytes, row.recipient.length);
		row.route = reading->route = row.route ? text_new(row.route) : NULL;
		TEXT_COPY(reading->campaign, row.campaign);
		TEXT_COPY(reading->created_by, row.created_by);
		row.campaign = row.campaign ? reading->campaign : NULL;
		row.created_by = row.created_by ? reading->created_by : NULL;
		reading->row = row;
		reading->content =
			(struct row_content){ .bytes.ceiling = reading->outbox->body_limit };
	}
	reading->outbox->session->layout->read_content(cells + COLUMN_CONTENT, &reading->content);
	reading->content.pieces++;
}

/* The journal stores this, so its recipe cannot change. */
uint64_t outbox_fingerprint(const struct outbox_row *row)
{
	struct buffer content = { 0 };

	/* There, a row that is unsent again is always meant to go again; so each claim is new. */
	if (row->foreign)
		buffer_add_text(&content, row->claim.token);
	buffer_format(&content, "%" PRId64 " %zu ", row->foreign ? 0 : row->created_at,
	              row->recipient.length);
	buffer_add(&content, row->recipient.bytes, row->recipient.length);
	buffer_add(&content, row->content->bytes.bytes, row->content->bytes.length);
	uint64_t hash = text_hash(content.bytes, content.length);
	buffer_free(&content);
	return hash;
}

static const struct key_ranges *ranges_of(const struct outbox *outbox)
{
	static const struct key_ranges everywhere = { .count = 1 };

	return outbox->ranges ? outbox->ranges : &everywhere;
}

int outbox_position_compare(const struct outbox_position *a, const struct outbox_position *b)
{
	if (!a->key.text[0] || !b->key.text[0])
		return !b->key.text[0] - !a->key.text[0];
	if (a->send_at != b->send_at)
		return a->send_at < b->send_at ? -1 : 1;
	int finer = strcmp(a->schedule, b->schedule);
	return finer ? finer : row_key_compare(&a->key, &b->key);
}

static void keep_higher(void *context, const struct db_value *cells)
{
	int64_t *highest = context;

	*highest = greatest(*highest, priority_of(cells));
}

bool outbox_next_priority(const struct outbox *outbox, int64_t *priority)
{
	if (*priority == INT_MIN) {
		*priority = -NEVER;
		return true;
	}
	const struct key_ranges *ranges = ranges_of(outbox);
	const struct layout *layout = outbox->session->layout;
	struct db_value below = *priority == NEVER ? db_text(NULL) : db_number(*priority);
	bool listed = ranges_next_priority(ranges, *priority, priority);
	const char *text = listed                     ? layout->next_priority_in_tail
	                   : ranges->lists_priorities ? layout->next_due_priority
	                                              : layout->next_priority;

	if (!listed)
		*priority = -NEVER;
	for (const struct key_range *range = &ranges->items[listed ? ranges->count - 1 : 0];
	     range < ranges->items + ranges->count; range++) {
		const struct sql_argument *arguments = SQL_ARGUMENTS(
			{ "below", below }, { "first_key", sql_text_or_null(range->first.text) },
			{ "last_key", sql_text_or_null(range->last.text) });

		if (!sql_run(outbox->session,
		             &(struct sql_call){ text, arguments, .on_row = keep_higher,
		                                 .context = priority }))
			return false;
	}
	return true;
}

struct scan {
	const char *text;
	int priority;
	const struct outbox_position *after;
	size_t limit;
	struct row_reading *reading;
	struct row_key until; /* "" for no bound */
};

static bool scan_range(const struct scan *scan, const struct key_range *range)
{
	const struct outbox *outbox = scan->reading->outbox;
	struct db_value priority = db_number(scan->priority);
	bool highest = scan->priority == INT_MAX;
	bool lowest = scan->priority == INT_MIN;
	const struct sql_argument *arguments = SQL_ARGUMENTS(
		{ "priority", priority },
		{ "exact_priority", highest || lowest ? db_text(NULL) : priority },
		{ "least_priority", highest ? priority : db_text(NULL) },
		{ "greatest_priority", lowest ? priority : db_text(NULL) },
		{ "skipped", db_text(campaign_states_skipped(outbox->campaigns)) },
		{ "after_key", sql_text_or_null(scan->after->key.text) },
		{ "until_key", sql_text_or_null(scan->until.text) },
		{ "after_time", sql_text_or_null(scan->after->schedule) },
		{ "first_key", sql_text_or_null(range->first.text) },
		{ "last_key", sql_text_or_null(range->last.text) },
		{ "limit", db_number((int64_t)(scan->limit - scan->reading->count)) });

	return sql_run(outbox->session,
	               &(struct sql_call){ scan->text, arguments, .on_row = read_row,
	                                   .context = scan->reading });
}

/* A planner may sort a whole range for the sake of one page, so it is given growing parts. */
static bool scan_in_parts(const struct scan *scan, const struct key_range *range)
{
	struct range_parts parts = range_parts_begin(range, &scan->after->key, 2 * scan->limit);
	struct key_range part;

	while (scan->reading->count < scan->limit && range_parts_next(&parts, &part))
		if (!scan_range(scan, &part))
			return false;
	return true;
}

static bool scan_with(const char *text, struct scan scan)
{
	const struct key_ranges *ranges = ranges_of(scan.reading->outbox);
	struct key_range range;

	scan.text = text;
	for (size_t i = 0; text && i < ranges->count && scan.reading->count < scan.limit; i++)
		if (ranges_narrow(ranges, i, scan.priority, &range) &&
		    !(ranges->lists_priorities && range.last.text[0] ? scan_in_parts
		                                                     : scan_range)(&scan, &range))
			return false;
	return true;
}

/* Text cannot be cut into parts by arithmetic, so the table says where the first parts end. */
static bool scan_text_keys(const char *text, struct scan scan)
{
	struct session *session = scan.reading->outbox->session;
	struct outbox_position after = *scan.after;

	scan.after = &after;
	for (size_t keys = 2 * scan.limit; keys <= 8 * scan.limit; keys *= 4) {
		const struct sql_argument *arguments =
			SQL_ARGUMENTS({ "first_key", db_text(after.key.text) },
		                      { "limit", db_number((int64_t)keys) });

		if (!sql_run(session, &(struct sql_call){ session->layout->keys_from, arguments,
		                                          .on_row = row_key_read,
		                                          .context = &scan.until }) ||
		    !scan_with(text, scan))
			return false;
		if (scan.reading->count == scan.limit || !scan.until.text[0])
			return true;
		after.key = scan.until;
		scan.until.text[0] = '\0';
	}
	return scan_with(text, scan);
}

bool outbox_scan(const struct outbox *outbox, int priority, enum outbox_stream stream,
                 const struct outbox_position *after, size_t limit, struct outbox_reader reader)
{
	const struct layout *layout = outbox->session->layout;
	struct row_reading reading = { outbox, .reader = reader };
	struct scan scan = { NULL, priority, after, limit, .reading = &reading };

	/* Only a walk through many rows asks for whole batches from the middle. */
	if (stream == STREAM_UNSCHEDULED && layout->view.text_keys && after->key.text[0] &&
	    limit == OUTBOX_BATCH)
		return scan_text_keys(layout->unscheduled, scan);
	if (stream == STREAM_UNSCHEDULED)
		return scan_with(layout->unscheduled, scan);
	/* Two ranges, because no one spelling of "after this pair" uses the index on all engines.
	 */
	return (!after->key.text[0] || scan_with(layout->scheduled_same_time, scan)) &&
	       scan_with(layout->scheduled_later, scan);
}

struct newest_reader {
	void (*on_row)(void *context, const struct newest_row *row);
	void *context;
};

static void read_newest(void *context, const struct db_value *cells)
{
	const struct newest_reader *reader = context;
	struct newest_row row = { .priority = priority_of(&cells[1]), db_to_number(&cells[2]) };

	row_key_read(&row.key, cells);
	reader->on_row(reader->context, &row);
}

bool outbox_newest(const struct outbox *outbox, const struct key_range *between, size_t limit,
                   void (*on_row)(void *context, const struct newest_row *row), void *context)
{
	const struct sql_argument *arguments =
		SQL_ARGUMENTS({ "after_key", sql_text_or_null(between->first.text) },
	                      { "before_key", sql_text_or_null(between->last.text) },
	                      { "limit", db_number((int64_t)limit) });

	return sql_run(outbox->session,
	               &(struct sql_call){ outbox->session->layout->newest, arguments,
	                                   .on_row = read_newest,
	                                   .context = &(struct newest_reader){ on_row, context } });
}

bool outbox_glance(const struct outbox *outbox, const struct row_key *keys, size_t count,
                   void (*on_row)(void *context, const struct newest_row *row), void *context)
{
	struct key_list list = key_list_of(keys, count);

	return keys_run(outbox, &list,
	                (struct sql_call){ outbox->session->layout->glance, .on_row = read_newest,
	                                   .context = &(struct newest_reader){ on_row, context } });
}

bool outbox_priorities_fallen_due(const struct outbox *outbox, msec within,
                                  void (*on_priority)(void *context, const struct db_value *cell),
                                  void *context)
{
	const char *text = outbox->session->layout->priorities_fallen_due;

	return !text ||
	       sql_run(outbox->session,
	               &(struct sql_call){ text, SQL_ARGUMENTS({ "within", db_number(within) }),
	                                   .on_row = on_priority, .context = context });
}

static void read_upkeep(void *upkeep, const struct db_value *cells)
{
	*(struct outbox_upkeep *)upkeep =
		(struct outbox_upkeep){ db_to_number(&cells[0]), db_to_number(&cells[1]) };
}

bool outbox_find_upkeep(const struct outbox *outbox, struct outbox_upkeep *upkeep)
{
	*upkeep = (struct outbox_upkeep){ true, true };
	return sql_run(outbox->session,
	               &(struct sql_call){ outbox->session->layout->has_upkeep,
	                                   SQL_ARGUMENTS({ "node", db_text(outbox->node) }),
	                                   .on_row = read_upkeep, .context = upkeep });
}

bool outbox_read_whole(const struct outbox *outbox, const char *text, const struct key_list *keys,
                       const char *token, struct outbox_reader reader)
{
	struct row_reading reading = { outbox, .reader = reader };
	const struct sql_argument *arguments =
		SQL_ARGUMENTS({ "node", db_text(outbox->node) }, { "token", db_text(token) },
	                      { "body_limit", db_number((int64_t)outbox->body_limit) });

	bool ran = keys_run(outbox, keys,
	                    (struct sql_call){ text, arguments, .on_row = read_whole_row,
	                                       .context = &reading });

	hand_on_whole_row(&reading);
	return ran;
}
