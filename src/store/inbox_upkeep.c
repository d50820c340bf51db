#include "store/inbox_upkeep.h"

#include "base/text.h"

#include <string.h>

/* Long enough to look up a text that the application's inbox had to cut. */
static const msec COPY_KEPT = 30 * DAY;

#define GAP "\xEF\xBF\xBD" /* U+FFFD, where parts are missing */

static bool has_bytes(const struct db_value *cell, const struct buffer *bytes)
{
	return cell->length == bytes->length &&
	       (!bytes->length || memcmp(cell->bytes, bytes->bytes, bytes->length) == 0);
}

/* Whether each stretch of `text` between its gaps is in `whole`, in that order. */
static bool is_part_of(const char *whole, const struct buffer *text)
{
	char *copy = text_new(buffer_text(text));

	for (char *stretch = copy, *gap = NULL; whole && stretch; stretch = gap) {
		if ((gap = strstr(stretch, GAP))) {
			*gap = '\0';
			gap += strlen(GAP);
		}
		whole = strstr(whole, stretch);
	}
	free(copy);
	return whole && text->length;
}

struct search {
	const struct inbox_message *message;
	bool found;
};

/* A text that the table refused is whole in `data`. */
static void compare(void *context, const struct db_value *cells)
{
	struct search *search = context;
	const struct inbox_message *message = search->message;
	const struct sms_joined *content = &message->content;
	msec apart = llabs(db_to_number(&cells[2]) - inbox_sent_at(message));

	if (!message->complete && content->text.length)
		search->found |= apart <= HOUR && (is_part_of(cells[0].bytes, &content->text) ||
		                                   is_part_of(cells[1].bytes, &content->text));
	else if (content->data.length)
		search->found |= apart < SECOND && has_bytes(&cells[1], &content->data);
	else
		search->found |= apart < SECOND &&
		                 (has_bytes(&cells[0], &content->text) ||
		                  (cells[1].length && has_bytes(&cells[1], &content->text)));
}

bool inbox_holds(struct session *session, const struct inbox_message *message, bool *found)
{
	struct search search = { message, false };
	int64_t floor = 0;

	/* No index has the sender, so only the rows since a little before it came are read. */
	if (!sql_number(session,
	                "SELECT id FROM {own}inbox WHERE {millis received_at} < :before "
	                "ORDER BY id DESC {limit 1}",
	                SQL_ARGUMENTS({ "before", db_number(message->received_at - DAY) }), &floor))
		return false;
	bool read =
		sql_run(session,
	                &(struct sql_call){
				"SELECT body, data, {millis sent_at} FROM {own}inbox WHERE id > "
				":floor AND sender = :sender AND modem = :modem AND parts = :parts",
				SQL_ARGUMENTS({ "floor", db_number(floor) },
	                                      { "sender", db_text(message->sender) },
	                                      { "modem", db_text(message->modem) },
	                                      { "parts", db_number(message->parts) }),
				.on_row = compare, .context = &search });

	*found = read && search.found;
	return read;
}

msec inbox_kept_for(const struct database_config *config)
{
	bool is_copy = !layout_traits(config)->owns_tables &&
	               (config->layout != LAYOUT_CUSTOM || config->tables.inbox_table);

	return config->inbox_delete_after || !is_copy ? config->inbox_delete_after : COPY_KEPT;
}

struct ids {
	struct db_value items[SQL_MAX_LIST];
	size_t count;
};

static void read_id(void *context, const struct db_value *cells)
{
	struct ids *ids = context;

	ids->items[ids->count++] = db_number(db_to_number(&cells[0]));
}

static bool delete_rows(struct session *session, const struct ids *old)
{
	struct ids locked = { .count = 0 };
	struct sql_call lock = { "SELECT id FROM {own}inbox {locking} WHERE id IN ({list}) {lock}",
		                 .list = old->items, .list_length = old->count, .on_row = read_id,
		                 .context = &locked };
	/* One by one: for a long list MySQL scans the table, and waits for each locked row. */
	struct sql_batch batch = { .text = "DELETE FROM {own}inbox WHERE id = :id" };
	bool read = session_begin(session) && sql_run(session, &lock);

	for (size_t i = 0; read && i < locked.count; i++)
		sql_batch_add(&batch, session, SQL_ARGUMENTS({ "id", locked.items[i] }));
	bool deleted = read && sql_batch_run(&batch, session) && session_commit(session);

	session_rollback(session);
	return deleted;
}

struct aging {
	msec cutoff;
	struct ids old;
	size_t seen;
	size_t young;
	int64_t last;
};

static void read_age(void *context, const struct db_value *cells)
{
	struct aging *aging = context;
	msec received_at = db_to_number(&cells[1]);

	aging->seen++;
	aging->last = db_to_number(&cells[0]);
	if (received_at && received_at < aging->cutoff)
		read_id(&aging->old, cells);
	else if (received_at && received_at <= db_to_number(&cells[2]))
		aging->young++;
}

bool inbox_delete_old(struct session *session, msec cutoff, int64_t *after)
{
	struct aging aging = { .cutoff = cutoff };
	struct sql_call call = { "SELECT id, {millis received_at} received_ms, {now_millis} now_ms "
		                 "FROM {own}inbox "
		                 "{passing} WHERE id > :after ORDER BY id {limit :limit}",
		                 SQL_ARGUMENTS({ "after", db_number(*after) },
		                               { "limit", db_number(SQL_MAX_LIST) }),
		                 .on_row = read_age, .context = &aging };

	if (!sql_run(session, &call) || (aging.old.count && !delete_rows(session, &aging.old)))
		return false;
	/* Rows come roughly in the order of their age, so a batch of young ones ends the pass. */
	*after = aging.seen < SQL_MAX_LIST || aging.young == aging.seen ? 0 : aging.last;
	return true;
}
