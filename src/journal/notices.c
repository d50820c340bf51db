#include "journal/notices.h"

#include "base/json.h"
#include "base/log.h"
#include "journal/internal.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t listening = PTHREAD_MUTEX_INITIALIZER;
static struct notice_listener *listeners;

void notices_listen(struct notice_listener *listener)
{
	pthread_mutex_lock(&listening);
	listener->next = listeners;
	listeners = listener;
	pthread_mutex_unlock(&listening);
}

void notices_stop_listening(struct notice_listener *listener)
{
	pthread_mutex_lock(&listening);
	struct notice_listener **link = &listeners;
	while (*link != listener)
		link = &(*link)->next;
	*link = listener->next;
	pthread_mutex_unlock(&listening);
}

void notices_wake_for_statuses(const char *database)
{
	pthread_mutex_lock(&listening);
	for (const struct notice_listener *each = listeners; each; each = each->next)
		if (subscription_wants(each->subscription, "status", database))
			waker_wake(each->waker);
	pthread_mutex_unlock(&listening);
}

static void wake(const char *subscriber)
{
	pthread_mutex_lock(&listening);
	for (const struct notice_listener *each = listeners; each; each = each->next)
		if (text_alike(each->subscription->key, subscriber))
			waker_wake(each->waker);
	pthread_mutex_unlock(&listening);
}

#define PRESENT_NAME "coalesce((SELECT subscriber FROM former_names WHERE former = ?1), ?1)"

static void read_key(void *key, const struct db_value *cells)
{
	db_to_text(&cells[0], key, SUBSCRIBER_SIZE);
}

/* The context is the subscriber and the event, each with its NUL. */
static void post(struct journal_db *db, void *context)
{
	const char *given = context;
	char subscriber[SUBSCRIBER_SIZE] = "";

	journal_db_read(db, "SELECT " PRESENT_NAME, VALUES(db_text(given)), read_key, subscriber);
	journal_db_write(db, "INSERT INTO notices (subscriber, event) VALUES (?, ?)",
	                 VALUES(db_text(subscriber), db_text(given + strlen(given) + 1)));
	/* Its reading is queued behind this transaction. */
	wake(subscriber);
}

void journal_post_to(struct journal *journal, const struct subscription *subscription,
                     const json_t *event)
{
	json_t *copy = json_copy((json_t *)event);
	struct buffer both = { 0 };

	if (!subscription->detailed)
		json_object_del(copy, "detail");

	char *text = json_dumps(copy, JSON_COMPACT);
	if (text) {
		buffer_add(&both, subscription->key, strlen(subscription->key) + 1);
		buffer_add(&both, text, strlen(text) + 1);
		journal_db_defer(journal->db, post, both.bytes, both.length);
	}
	buffer_free(&both);
	free(text);
	json_decref(copy);
}

void journal_post(struct journal *journal, const struct config *config, json_t *event)
{
	struct subscriptions all = subscriptions_of(config);
	const char *type = json_text_at(event, "type");

	for (const struct subscription *each = all.items; each < all.items + all.count; each++)
		if (!each->spool && subscription_wants(each, type, json_text_at(event, "database")))
			journal_post_to(journal, each, event);
	free(all.items);
	json_decref(event);
}

struct notices {
	const char *subscriber;
	const char *database;
	int64_t number;
	json_t *events;
	int64_t *numbers;
};

static void read_notice(void *context, const struct db_value *cells)
{
	struct notices *notices = context;

	notices->numbers[json_array_size(notices->events)] = db_to_number(&cells[0]);
	json_array_append_new(notices->events, json_loads(cells[1].bytes, JSON_ALLOW_NUL, NULL));
}

#define NOTICE_ID(which) "(SELECT " which "(id) FROM notices WHERE subscriber = ?1)"

static void list_notices(struct journal_db *db, void *context)
{
	struct notices *notices = context;
	struct db_value subscriber = db_text(notices->subscriber);

	if (journal_db_number(db, "SELECT " NOTICE_ID("max") " - " NOTICE_ID("min"),
	                      VALUES(subscriber)) >= NOTICES_KEPT)
		notices->number = journal_db_write(
			db,
			"DELETE FROM notices WHERE subscriber = ?1 AND id <= (SELECT id FROM "
			"notices WHERE subscriber = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
			VALUES(subscriber, db_number(NOTICES_KEPT)));
	journal_db_read(db,
	                "SELECT id, event FROM notices WHERE subscriber = ? ORDER BY id LIMIT ?",
	                VALUES(subscriber, db_number(EVENT_BATCH)), read_notice, notices);
}

bool journal_notices(struct journal *journal, const char *subscriber, json_t *events,
                     int64_t numbers[static EVENT_BATCH], int64_t *dropped)
{
	struct notices notices = { subscriber, .events = events };

	notices.numbers = numbers;
	bool listed = journal_db_do(journal->db, list_notices, &notices);
	*dropped = notices.number;
	return listed;
}

static void forget_notices(struct journal_db *db, void *context)
{
	const struct notices *notices = context;

	journal_db_write(db, "DELETE FROM notices WHERE subscriber = " PRESENT_NAME " AND id <= ?2",
	                 VALUES(db_text(notices->subscriber), db_number(notices->number)));
}

bool journal_forget_notices(struct journal *journal, const char *subscriber, int64_t last)
{
	return journal_db_do(journal->db, forget_notices,
	                     &(struct notices){ subscriber, .number = last });
}

static void find_cursor(struct journal_db *db, void *context)
{
	struct notices *cursor = context;
	const struct db_value values[] = { db_text(cursor->subscriber), db_text(cursor->database),
		                           db_number(cursor->number) };

	journal_db_write(db, "INSERT OR IGNORE INTO cursors VALUES (?, ?, ?)", values, 3);
	cursor->number = journal_db_number(
		db, "SELECT sequence FROM cursors WHERE subscriber = ? AND database = ?", values,
		2);
}

bool journal_cursor(struct journal *journal, const char *subscriber, const char *database,
                    int64_t *sequence)
{
	struct notices cursor = { subscriber, database, .number = journal_sequence(journal) };
	bool found = journal_db_do(journal->db, find_cursor, &cursor);

	*sequence = cursor.number;
	return found;
}

static void move_cursor(struct journal_db *db, void *context)
{
	const struct notices *cursor = context;

	journal_db_write(db,
	                 "UPDATE cursors SET sequence = ?3 WHERE subscriber = " PRESENT_NAME
	                 " AND database = ?2",
	                 VALUES(db_text(cursor->subscriber), db_text(cursor->database),
	                        db_number(cursor->number)));
}

bool journal_move_cursor(struct journal *journal, const char *subscriber, const char *database,
                         int64_t sequence)
{
	return journal_db_do(journal->db, move_cursor,
	                     &(struct notices){ subscriber, database, .number = sequence });
}

struct hearing {
	const char *subscriber;
	const struct journal_change *changes;
	size_t count;
	bool *heard;
};

static void find_heard(struct journal_db *db, void *context)
{
	const struct hearing *hearing = context;

	for (size_t i = 0; i < hearing->count; i++)
		hearing->heard[i] = journal_db_number(
			db, "SELECT 1 FROM heard_sent WHERE message = ? AND subscriber = ?",
			VALUES(db_number(hearing->changes[i].entry), db_text(hearing->subscriber)));
}

bool journal_heard_sent(struct journal *journal, const char *subscriber,
                        const struct journal_change *changes, bool *heard, size_t count)
{
	struct hearing hearing = { subscriber, changes, count, NULL };

	hearing.heard = heard;
	return journal_db_do(journal->db, find_heard, &hearing);
}

struct heard {
	char subscriber[SUBSCRIBER_SIZE];
	int64_t entry;
};

static void note_heard(struct journal_db *db, void *context)
{
	const struct heard *heard = context;

	journal_db_write(db,
	                 "INSERT OR IGNORE INTO heard_sent SELECT id, " PRESENT_NAME
	                 " FROM messages WHERE id = ?2",
	                 VALUES(db_text(heard->subscriber), db_number(heard->entry)));
}

void journal_note_heard_sent(struct journal *journal, const char *subscriber, int64_t entry)
{
	struct heard heard = { .entry = entry };

	TEXT_COPY(heard.subscriber, subscriber);
	journal_db_defer(journal->db, note_heard, &heard, sizeof heard);
}

#define UNLISTED "NOT instr(lower(?1), lower('[' || subscriber || ']'))"

/* A new name with the address of one that has gone is the same subscriber. `all` lists the keys. */
static void follow_rename(struct journal_db *db, const struct subscription *subscription,
                          const char *all)
{
	static const char *const changes[] = {
		"UPDATE notices SET subscriber = ? WHERE subscriber = ?",
		"UPDATE OR REPLACE cursors SET subscriber = ? WHERE subscriber = ?",
		"UPDATE OR REPLACE heard_sent SET subscriber = ? WHERE subscriber = ?",
		"UPDATE subscribers SET subscriber = ? WHERE subscriber = ?",
		"UPDATE former_names SET subscriber = ? WHERE subscriber = ?",
		"REPLACE INTO former_names (subscriber, former) VALUES (?, ?)"
	};
	char old[SUBSCRIBER_SIZE] = "";
	struct db_value key = db_text(subscription->key);
	struct db_value address = db_number((int64_t)subscription->address);

	journal_db_read(db,
	                "SELECT subscriber FROM subscribers WHERE " UNLISTED
	                " AND address = ?2 AND "
	                "NOT EXISTS (SELECT 1 FROM subscribers WHERE subscriber = ?3) LIMIT 1",
	                VALUES(db_text(all), address, key), read_key, old);
	for (size_t i = 0; old[0] && i < COUNT_OF(changes); i++)
		journal_db_write(db, changes[i], VALUES(key, db_text(old)));
	journal_db_write(db, "DELETE FROM former_names WHERE former = ?", VALUES(key));
	journal_db_write(db, "REPLACE INTO subscribers (subscriber, address) VALUES (?, ?)",
	                 VALUES(key, address));
}

static void forget_unlisted(struct journal_db *db, const char *all, const char *following)
{
	int64_t dropped =
		journal_db_write(db, "DELETE FROM notices WHERE " UNLISTED, VALUES(db_text(all)));

	if (dropped)
		log_warning("dropped %" PRId64
		            " event(s) that waited for sections that are no longer configured",
		            dropped);
	journal_db_write(db, "DELETE FROM subscribers WHERE " UNLISTED, VALUES(db_text(all)));
	journal_db_write(db, "DELETE FROM former_names WHERE " UNLISTED, VALUES(db_text(all)));
	journal_db_write(db, "DELETE FROM cursors WHERE " UNLISTED, VALUES(db_text(following)));
}

static void keep_subscribers(struct journal_db *db, void *context)
{
	const struct config *config = *(const struct config **)context;
	struct subscriptions subscriptions = subscriptions_of(config);
	struct buffer all = { 0 };
	struct buffer following = { 0 };

	for (size_t i = 0; i < subscriptions.count; i++)
		buffer_format(&all, "[%s]", subscriptions.items[i].key);
	for (size_t i = 0; i < subscriptions.count; i++) {
		const struct subscription *each = &subscriptions.items[i];

		follow_rename(db, each, buffer_text(&all));
		if (!(each->types & EVENT_STATUS) || each->spool)
			continue;
		buffer_format(&following, "[%s]", each->key);
		for (size_t j = 0; j < config->database_count; j++)
			find_cursor(db, &(struct notices){ each->key, config->databases[j].name,
			                                   .number = journal_db_sequence(db) });
	}
	forget_unlisted(db, buffer_text(&all), buffer_text(&following));
	buffer_free(&all);
	buffer_free(&following);
	free(subscriptions.items);
}

bool journal_keep_subscribers(struct journal *journal, const struct config *config)
{
	return journal_db_do(journal->db, keep_subscribers, (void *)&config);
}
