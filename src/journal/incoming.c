/* The queue of received messages and calls, on their way to each database's inbox. */
#include "journal/incoming.h"

#include "journal/correspondents.h"
#include "journal/internal.h"
#include "journal/joining.h"

#include <string.h>

static const msec LONGEST_RETRY_WAIT = MINUTE;

enum {
	RETRY_BATCH = 8 /* few, so that a new message never waits long behind them */
};

struct call {
	const struct journal *journal;
	const struct reception *reception;
	const char *caller;
};

static void take_call(struct journal_db *db, void *context)
{
	const struct call *call = context;
	char database[NAME_SIZE];

	correspondents_route(db, call->journal, call->reception, call->caller, database);
	journal_db_write(
		db,
		"INSERT INTO inbound (database, modem, sender, reference, total, mark, at, "
		"sequence) VALUES (?, ?, ?, 0, 0, ?, ?, ?)",
		VALUES(db_text(database), db_text(call->reception->modem), db_text(call->caller),
	               db_number(joining_new_mark()), db_number(clock_steady()),
	               db_number(journal_db_next_sequence(db))));
}

bool journal_take_call(struct journal *journal, const struct reception *reception,
                       const char *caller)
{
	return journal_db_do(journal->db, take_call, &(struct call){ journal, reception, caller });
}

#define INBOUND                                                                                    \
	"SELECT id, mark, modem, at, total, sender, tried, screened, restored, refusals, "         \
	"inbox_ids FROM inbound "

static void read_inbound(void *context, const struct db_value *cells)
{
	struct inbound_batch *batch = context;
	struct inbound *message = &batch->items[batch->count++];

	*message = (struct inbound){ .id = db_to_number(&cells[0]),
		                     .mark = db_to_number(&cells[1]),
		                     .received_at = db_to_number(&cells[3]),
		                     .total = (uint8_t)db_to_number(&cells[4]) };
	db_to_text(&cells[2], message->modem, sizeof message->modem);
	db_to_text(&cells[5], message->sender, sizeof message->sender);
	message->tried = db_to_number(&cells[6]);
	message->screened = db_to_number(&cells[7]);
	message->restored = db_to_number(&cells[8]);
	message->refusals = (int)db_to_number(&cells[9]);
	if (cells[10].length)
		message->inbox_ids = memory_copy(cells[10].bytes, cells[10].length);
	message->parts = memory_new(message->total, sizeof *message->parts);
	message->records = memory_new(message->total, sizeof *message->records);
}

static void read_part(void *context, const struct db_value *cells)
{
	struct inbound *message = context;
	size_t index = (size_t)db_to_number(&cells[0]) - 1;

	if (index >= message->total || cells[1].length > PDU_MAX_OCTETS)
		return;
	if (cells[2].length) {
		buffer_add(&message->records[index], cells[2].bytes, cells[2].length);
		return;
	}
	memcpy(message->parts[index].octets, cells[1].bytes, cells[1].length);
	message->parts[index].length = cells[1].length;
}

static void read_batch(struct journal_db *db, const char *sql, const struct db_value *values,
                       size_t count, struct inbound_batch *batch)
{
	journal_db_read(db, sql, values, count, read_inbound, batch);
	for (size_t i = 0; i < batch->count; i++)
		journal_db_read(db,
		                "SELECT number, pdu, record FROM inbound_parts WHERE inbound = ?",
		                VALUES(db_number(batch->items[i].id)), read_part, &batch->items[i]);
}

struct listing {
	const char *database;
	msec overdue;
	int64_t after;
	struct inbound_batch *batch;
};

#define QUEUED "WHERE database = ? AND retry_at IS NULL AND sequence IS NOT NULL "
#define RETRY_DUE "FROM inbound WHERE database = ?1 AND retry_at <= ?2 ORDER BY retry_at LIMIT ?3"

static void requeue_refused(struct journal_db *db, struct db_value database)
{
	struct db_value now = db_number(clock_steady());
	struct db_value limit = db_number(RETRY_BATCH);

	if (!journal_db_number(db, "SELECT 1 " RETRY_DUE, VALUES(database, now, limit)) ||
	    journal_db_number(db, "SELECT 1 FROM inbound " QUEUED "LIMIT 1", VALUES(database)))
		return;
	journal_db_write(db,
	                 "UPDATE inbound SET retry_at = NULL, sequence = ?4 "
	                 "WHERE id IN (SELECT id " RETRY_DUE ")",
	                 VALUES(database, now, limit, db_number(journal_db_next_sequence(db))));
}

static void list_inbound(struct journal_db *db, void *context)
{
	const struct listing *listing = context;
	struct db_value database = db_text(listing->database);

	joining_release(db, listing->database, listing->overdue);
	requeue_refused(db, database);
	read_batch(db, INBOUND QUEUED "ORDER BY sequence, at, id LIMIT ?",
	           VALUES(database, db_number(INBOUND_BATCH)), listing->batch);
}

bool journal_inbound(struct journal *journal, const char *database, msec overdue,
                     struct inbound_batch *batch)
{
	batch->count = 0;
	return journal_db_do(journal->db, list_inbound,
	                     &(struct listing){ database, overdue, .batch = batch });
}

static void list_unscreened(struct journal_db *db, void *context)
{
	const struct listing *listing = context;

	read_batch(db,
	           INBOUND "INDEXED BY inbound_unscreened WHERE database = ? AND NOT screened AND "
	                   "sequence IS NOT NULL AND id > ? ORDER BY id LIMIT ?",
	           VALUES(db_text(listing->database), db_number(listing->after),
	                  db_number(INBOUND_BATCH)),
	           listing->batch);
}

bool journal_unscreened(struct journal *journal, const char *database, int64_t after,
                        struct inbound_batch *batch)
{
	batch->count = 0;
	return journal_db_do(journal->db, list_unscreened,
	                     &(struct listing){ database, .after = after, .batch = batch });
}

void inbound_batch_free(struct inbound_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		free(batch->items[i].inbox_ids);
		for (size_t j = 0; j < batch->items[i].total; j++)
			buffer_free(&batch->items[i].records[j]);
		free(batch->items[i].records);
		free(batch->items[i].parts);
	}
	batch->count = 0;
}

struct selection {
	const struct inbound *items;
	size_t count;
};

static void forget(struct journal_db *db, void *context)
{
	const struct selection *selection = context;

	for (size_t i = 0; i < selection->count; i++) {
		struct db_value id = db_number(selection->items[i].id);

		journal_db_write(db, "DELETE FROM inbound_parts WHERE inbound = ?", VALUES(id));
		journal_db_write(db, "DELETE FROM inbound WHERE id = ?", VALUES(id));
	}
}

static void mark_tried(struct journal_db *db, void *context)
{
	const struct selection *selection = context;

	for (size_t i = 0; i < selection->count; i++)
		journal_db_write(db, "UPDATE inbound SET tried = 1 WHERE id = ?",
		                 VALUES(db_number(selection->items[i].id)));
}

bool journal_try_inbound(struct journal *journal, const struct inbound *items, size_t count)
{
	return journal_db_do(journal->db, mark_tried, &(struct selection){ items, count });
}

static void keep_ids(struct journal_db *db, void *context)
{
	const struct selection *selection = context;

	for (size_t i = 0; i < selection->count; i++)
		journal_db_write(db, "UPDATE inbound SET inbox_ids = ? WHERE id = ?",
		                 VALUES(db_text(selection->items[i].inbox_ids),
		                        db_number(selection->items[i].id)));
}

bool journal_keep_inbox_ids(struct journal *journal, const struct inbound *items, size_t count)
{
	return journal_db_do(journal->db, keep_ids, &(struct selection){ items, count });
}

bool journal_forget_inbound(struct journal *journal, const struct inbound *items, size_t count)
{
	return !count || journal_db_do(journal->db, forget, &(struct selection){ items, count });
}

static void mark_screened(struct journal_db *db, void *context)
{
	const struct selection *selection = context;

	for (size_t i = 0; i < selection->count; i++)
		if (selection->items[i].screened)
			journal_db_write(db, "UPDATE inbound SET screened = 1 WHERE id = ?",
			                 VALUES(db_number(selection->items[i].id)));
}

bool journal_screen_inbound(struct journal *journal, const struct inbound *items, size_t count)
{
	return !count ||
	       journal_db_do(journal->db, mark_screened, &(struct selection){ items, count });
}

struct refusal {
	const struct inbound *item;
	const struct fault *why;
};

static void refuse(struct journal_db *db, void *context)
{
	const struct refusal *refusal = context;
	msec wait = least(SECOND << least(refusal->item->refusals, 10), LONGEST_RETRY_WAIT);

	journal_db_write(db,
	                 "UPDATE inbound SET refusals = refusals + 1, refusal = ?, retry_at = ? "
	                 "WHERE id = ?",
	                 VALUES(db_text(refusal->why->text), db_number(clock_steady() + wait),
	                        db_number(refusal->item->id)));
}

bool journal_refuse_inbound(struct journal *journal, const struct inbound *item,
                            const struct fault *why)
{
	return journal_db_do(journal->db, refuse, &(struct refusal){ item, why });
}

struct refused {
	const char *database;
	int64_t count;
	struct fault *reason;
};

static void read_reason(void *context, const struct db_value *cells)
{
	struct fault *reason = context;

	db_to_text(&cells[0], reason->text, sizeof reason->text);
}

#define REFUSED "FROM inbound INDEXED BY inbound_refused WHERE database = ? AND refusals > 0"

static void count_refused(struct journal_db *db, void *context)
{
	struct refused *refused = context;
	struct db_value database = db_text(refused->database);

	refused->count = journal_db_number(db, "SELECT count(*) " REFUSED, VALUES(database));
	journal_db_read(db, "SELECT refusal " REFUSED " ORDER BY id LIMIT 1", VALUES(database),
	                read_reason, refused->reason);
}

bool journal_count_refused(struct journal *journal, const char *database, int64_t *count,
                           struct fault *reason)
{
	struct refused refused = { database, 0, reason };
	bool counted = journal_db_do(journal->db, count_refused, &refused);

	*count = refused.count;
	return counted;
}

struct orphans {
	const struct config *config;
	int64_t count;
	struct buffer *names;
};

static void read_orphans(void *context, const struct db_value *cells)
{
	struct orphans *orphans = context;

	if (config_database(orphans->config, cells[0].bytes))
		return;
	buffer_format(orphans->names, "%s%s", orphans->count ? ", " : "", cells[0].bytes);
	orphans->count += db_to_number(&cells[1]);
}

static void count_orphans(struct journal_db *db, void *orphans)
{
	journal_db_read(db, "SELECT database, count(*) FROM inbound GROUP BY database", NO_VALUES,
	                read_orphans, orphans);
}

bool journal_find_orphans(struct journal *journal, const struct config *config, int64_t *count,
                          struct buffer *names)
{
	struct orphans orphans = { config, 0, names };
	bool counted = journal_db_do(journal->db, count_orphans, &orphans);

	*count = orphans.count;
	return counted;
}
