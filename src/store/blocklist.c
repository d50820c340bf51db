#include "store/blocklist.h"

#include "base/log.h"
#include "base/text.h"

#include <string.h>

/* One spelling of a number that is asked about. */
struct probe {
	int64_t key;
	struct sms_number number;
	bool *blocked;
};

struct probes {
	struct probe *items; /* sorted by key */
	size_t count;
	size_t capacity;
	json_t *alike; /* these two are optional, and get the list's spellings */
	json_t *same;
	const char *country;
};

static void add_probe(struct probes *probes, struct sms_number number, bool *blocked)
{
	probes->items =
		memory_grow(probes->items, probes->count, &probes->capacity, sizeof *probes->items);
	probes->items[probes->count] = (struct probe){ number_key(&number), .number = number };
	probes->items[probes->count++].blocked = blocked;
}

static int by_key(const void *a, const void *b)
{
	const struct probe *first = a;
	const struct probe *second = b;

	return (first->key > second->key) - (first->key < second->key);
}

static void compare(void *context, const struct db_value *cells)
{
	const struct probes *probes = context;
	struct probe listed;
	struct fault why;

	if (!number_parse(cells[0].bytes, cells[0].length, &listed.number, &why))
		return;
	listed.key = number_key(&listed.number);
	const struct probe *probe =
		bsearch(&listed, probes->items, probes->count, sizeof listed, by_key);

	while (probe && probe > probes->items && probe[-1].key == listed.key)
		probe--;
	bool same = false;

	if (probe && probes->alike)
		json_array_append_new(probes->alike, json_stringn(cells[0].bytes, cells[0].length));
	for (; probe && probe < probes->items + probes->count && probe->key == listed.key; probe++)
		if (number_same_in(&listed.number, &probe->number, probes->country))
			same = *probe->blocked = true;
	if (same && probes->same)
		json_array_append_new(probes->same, json_stringn(cells[0].bytes, cells[0].length));
}

#define KEYED "SELECT \"number\" FROM {own}blocklist WHERE match_key IN ({list})"
#define UNKEYED "SELECT \"number\" FROM {own}blocklist WHERE unkeyed = 1"

/* The unkeyed rows are read once, and first, so that none escapes by being keyed meanwhile. */
static bool mark_listed(struct session *session, struct probes *probes)
{
	struct db_value keys[SQL_MAX_LIST];

	for (size_t next = 0; next < probes->count;) {
		struct sql_call call = { next ? KEYED : KEYED " UNION ALL " UNKEYED, .list = keys,
			                 .on_row = compare, .context = probes };

		while (next < probes->count && call.list_length < SQL_MAX_LIST)
			keys[call.list_length++] = db_number(probes->items[next++].key);
		if (!sql_run(session, &call))
			return false;
	}
	return true;
}

static bool look_up(struct session *session, const char *country, const struct sms_number *numbers,
                    size_t count, bool *blocked, struct probes probes)
{
	if (!count)
		return true;
	probes.country = country;
	for (size_t i = 0; i < count; i++) {
		blocked[i] = false;
		add_probe(&probes, numbers[i], &blocked[i]);
		for (enum short_spelling spelling = 0; spelling < SPELLING_COUNT; spelling++) {
			struct sms_number other =
				number_respell_short(&numbers[i], country, spelling);

			if (!text_equal(other.text, numbers[i].text))
				add_probe(&probes, other, &blocked[i]);
		}
	}
	qsort(probes.items, probes.count, sizeof *probes.items, by_key);
	bool checked = mark_listed(session, &probes);

	free(probes.items);
	return checked;
}

bool blocklist_check(struct session *session, const char *country, const struct sms_number *numbers,
                     size_t count, bool *blocked)
{
	return look_up(session, country, numbers, count, blocked, (struct probes){ 0 });
}

bool blocklist_find_alike(struct session *session, const char *country,
                          const struct sms_number *number, json_t *listed)
{
	bool blocked = false;

	return look_up(session, country, number, 1, &blocked, (struct probes){ .alike = listed });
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

/* Later than all that were keyed before, also after the clock was set back. */
static bool next_stamp(struct session *session, int64_t *stamp)
{
	int64_t last = 0;

	if (!sql_number(session, "SELECT {now_millis} FROM {own}schema", NULL, stamp) ||
	    !sql_number(session,
	                "SELECT {millis keyed_at} FROM {own}blocklist WHERE unkeyed = 0 "
	                "ORDER BY keyed_at DESC {limit 1}",
	                NULL, &last))
		return false;
	*stamp = greatest(*stamp, last + 1);
	return true;
}

static bool key_some(struct session *session, bool *more)
{
	int64_t stamp = 0;
	struct unkeyed unkeyed = { .count = 0 };
	/* Without an order, PostgreSQL reads the index entries of all unkeyed rows for each batch.
	 */
	struct sql_call call = { "SELECT \"number\" FROM {own}blocklist {locking} WHERE unkeyed = "
		                 "1 {along keyed_at} {some :limit} {lock}",
		                 SQL_ARGUMENTS({ "limit", db_number(SQL_MAX_LIST) }),
		                 .on_row = read_unkeyed, .context = &unkeyed };
	struct sql_batch batch = { .text = "UPDATE {own}blocklist SET match_key = :key, "
		                           "keyed_number = \"number\", keyed_at = {stamp :stamp} "
		                           "WHERE \"number\" = :number" };
	bool read =
		next_stamp(session, &stamp) && session_begin(session) && sql_run(session, &call);

	for (size_t i = 0; read && i < unkeyed.count; i++) {
		struct db_value number = db_text(unkeyed.numbers[i]);

		sql_batch_add(&batch, session,
		              SQL_ARGUMENTS({ "key", key_of(number) }, { "number", number },
		                            { "stamp", db_number(stamp) }));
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

bool blocklist_block(struct session *session, const char *country, const struct sms_number *number,
                     const char *reason, bool *added)
{
	json_t *same = json_array();
	bool listed = false;
	bool done =
		look_up(session, country, number, 1, &listed, (struct probes){ .same = same }) &&
		(listed || blocklist_add(session, number->text, reason));

	for (size_t i = 0; done && reason && i < json_array_size(same); i++)
		done = sql_run(session,
		               &(struct sql_call){
				       "UPDATE {own}blocklist SET reason = :reason WHERE "
				       "\"number\" = :number",
				       .arguments = SQL_ARGUMENTS(
					       { "reason", db_text(reason) },
					       { "number", db_text(json_string_value(
								   json_array_get(same, i))) }) });
	*added = !listed;
	json_decref(same);
	return done;
}

bool blocklist_unblock(struct session *session, const char *country, const char *typed,
                       int64_t *removed)
{
	json_t *same = json_pack("[s]", typed);
	struct sms_number number;
	struct fault why;
	bool found = false;
	bool done = !number_parse(typed, strlen(typed), &number, &why) ||
	            look_up(session, country, &number, 1, &found, (struct probes){ .same = same });

	*removed = 0;
	for (size_t i = 0; done && i < json_array_size(same); i++) {
		done = blocklist_remove(session, json_string_value(json_array_get(same, i)),
		                        &found);
		*removed += found;
	}
	json_decref(same);
	return done;
}
