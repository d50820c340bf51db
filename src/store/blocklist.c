#include "store/blocklist.h"

#include "base/log.h"
#include "base/text.h"

#include <string.h>

struct lookup {
	const struct sms_number *numbers;
	const struct db_value *keys;
	size_t count;
	bool *blocked;
};

static void compare(void *context, const struct db_value *cells)
{
	const struct lookup *lookup = context;
	struct sms_number listed;
	struct fault why;

	if (!number_parse(cells[0].bytes, cells[0].length, &listed, &why))
		return;
	int64_t key = number_key(&listed);
	for (size_t i = 0; i < lookup->count; i++)
		if (lookup->keys[i].number == key && number_same(&listed, &lookup->numbers[i]))
			lookup->blocked[i] = true;
}

static bool mark_listed(struct session *session, const struct sms_number *numbers, size_t count,
                        bool *blocked)
{
	struct db_value keys[SQL_MAX_LIST];
	struct lookup lookup = { numbers, keys, count, blocked };
	struct sql_call call = {
		"SELECT \"number\" FROM {own}blocklist WHERE match_key IN ({list}) "
		"UNION ALL SELECT \"number\" FROM {own}blocklist WHERE unkeyed = 1",
		.list = keys, .list_length = count, .on_row = compare, .context = &lookup
	};

	for (size_t i = 0; i < count; i++)
		keys[i] = db_number(number_key(&numbers[i]));
	return !count || sql_run(session, &call);
}

bool blocklist_check(struct session *session, const char *country, const struct sms_number *numbers,
                     size_t count, bool *blocked)
{
	struct sms_number respelled[SQL_MAX_LIST];

	memset(blocked, false, count * sizeof *blocked);
	bool checked = mark_listed(session, numbers, count, blocked);
	for (enum short_spelling spelling = 0; checked && spelling < SPELLING_COUNT; spelling++) {
		bool any = false;

		for (size_t i = 0; i < count; i++) {
			respelled[i] = number_respell_short(&numbers[i], country, spelling);
			any |= !text_equal(respelled[i].text, numbers[i].text);
		}
		checked = !any || mark_listed(session, respelled, count, blocked);
	}
	return checked;
}

struct unkeyed {
	char *numbers[SQL_MAX_LIST];
	size_t count;
};

static void read_unkeyed(void *context, const struct db_value *cells)
{
	struct unkeyed *unkeyed = context;

	if (unkeyed->count < SQL_MAX_LIST)
		unkeyed->numbers[unkeyed->count++] = memory_copy(cells[0].bytes, cells[0].length);
}

static struct db_value key_of(struct db_value typed)
{
	struct sms_number number;
	struct fault why;

	if (number_parse(typed.bytes, typed.length, &number, &why))
		return db_number(number_key(&number));
	log_warning("the blocklist has a row that blocks nothing: %s", why.text);
	return db_text(NULL);
}

static bool key_some(struct session *session, bool *more)
{
	struct unkeyed unkeyed = { .count = 0 };
	struct sql_call call = { "SELECT \"number\" FROM {own}blocklist {locking} WHERE unkeyed = "
		                 "1 {some :limit} {lock}",
		                 SQL_ARGUMENTS({ "limit", db_number(SQL_MAX_LIST) }),
		                 .on_row = read_unkeyed, .context = &unkeyed };
	struct sql_batch batch = { .text = "UPDATE {own}blocklist SET match_key = :key, "
		                           "keyed_number = \"number\", keyed_at = {now_stamp} "
		                           "WHERE \"number\" = :number" };
	bool read = session_begin(session) && sql_run(session, &call);

	for (size_t i = 0; read && i < unkeyed.count; i++) {
		struct db_value number = db_text(unkeyed.numbers[i]);

		sql_batch_add(&batch, session,
		              SQL_ARGUMENTS({ "key", key_of(number) }, { "number", number }));
	}
	bool keyed = read && sql_batch_run(&batch, session) && session_commit(session);
	session_rollback(session);
	for (size_t i = 0; i < unkeyed.count; i++)
		free(unkeyed.numbers[i]);
	*more = unkeyed.count == SQL_MAX_LIST;
	return keyed;
}

bool blocklist_refresh(struct session *session, int64_t *stamp, bool *more)
{
	/* The index's last entry: an unkeyed row if there is one, else the one keyed last. */
	static const char newest[] =
		"SELECT CASE WHEN unkeyed = 1 THEN -1 ELSE {millis keyed_at} END "
		"FROM {own}blocklist ORDER BY unkeyed DESC, keyed_at DESC {limit 1}";

	*stamp = 0;
	*more = false;
	if (!sql_number(session, newest, NULL, stamp))
		return false;
	if (*stamp >= 0)
		return true;
	*stamp = -clock_micros();
	return key_some(session, more);
}

bool blocklist_add(struct session *session, const char *number, const char *reason)
{
	struct sql_call call = {
		.text = "INSERT INTO {own}blocklist (\"number\", reason) SELECT :number, :reason "
			"FROM {own}schema WHERE version = 1 AND NOT EXISTS (SELECT 1 FROM "
			"{own}blocklist b WHERE b.\"number\" = :number) {once number}",
		.arguments =
			SQL_ARGUMENTS({ "number", db_text(number) }, { "reason", db_text(reason) })
	};

	return sql_run(session, &call);
}

bool blocklist_remove(struct session *session, const char *number, bool *found)
{
	struct sql_call call = { "DELETE FROM {own}blocklist WHERE \"number\" = :number",
		                 .arguments = SQL_ARGUMENTS({ "number", db_text(number) }) };
	bool removed = sql_run(session, &call);

	*found = call.changed;
	return removed;
}
