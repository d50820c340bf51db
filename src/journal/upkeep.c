/* Notes, renaming, and keeping the journal small. */
#include "journal/correspondents.h"
#include "journal/internal.h"

struct note {
	const char *key;
	const char *value;
	char *found;
	size_t size;
};

static void write_note(struct journal_db *db, void *context)
{
	const struct note *note = context;

	journal_db_write(db, "REPLACE INTO notes (key, value) VALUES (?, ?)",
	                 VALUES(db_text(note->key), db_text(note->value)));
}

bool journal_remember(struct journal *journal, const char *key, const char *value)
{
	return journal_db_do(journal->db, write_note, &(struct note){ .key = key, .value = value });
}

static void copy_note(void *context, const struct db_value *cells)
{
	const struct note *note = context;

	db_to_text(&cells[0], note->found, note->size);
}

static void read_note(struct journal_db *db, void *context)
{
	const struct note *note = context;

	journal_db_read(db, "SELECT value FROM notes WHERE key = ?", VALUES(db_text(note->key)),
	                copy_note, context);
}

bool journal_recall(struct journal *journal, const char *key, char *value, size_t size)
{
	value[0] = '\0';
	return journal_db_do(journal->db, read_note,
	                     &(struct note){ .key = key, .found = value, .size = size });
}

static void rename_database(struct journal_db *db, void *names)
{
	static const char *const changes[] = {
		"UPDATE messages SET database = ?2 WHERE database = ?1",
		"UPDATE usage SET database = ?2 WHERE database = ?1",
		"UPDATE OR REPLACE activity SET database = ?2 WHERE database = ?1",
		"UPDATE inbound SET database = ?2 WHERE database = ?1",
		"UPDATE correspondents SET database = ?2 WHERE database = ?1",
		"UPDATE OR REPLACE cursors SET database = ?2 WHERE database = ?1",
		("UPDATE notices SET event = json_set(event, '$.database', ?2) "
		 "WHERE json_extract(event, '$.database') = ?1 COLLATE NOCASE"),
		"UPDATE OR REPLACE clock_offsets SET clock = ?2 WHERE clock = ?1",
		"UPDATE clock_steps SET database = ?2 WHERE database = ?1",
	};

	for (size_t i = 0; i < COUNT_OF(changes); i++)
		journal_db_write(db, changes[i], names, 2);
}

bool journal_rename(struct journal *journal, const char *from, const char *to)
{
	struct db_value names[] = { db_text(from), db_text(to) };

	return journal_db_do(journal->db, rename_database, names);
}

struct pruning {
	const struct journal *journal;
	char database[NAME_SIZE];
	int64_t written_sequence;
	msec keep;
};

/*
 * Each step looks only at a table's oldest rows, so it costs the same however large the table is.
 * A message that is still being sent stays a month longer, as a modem may yet take it up.
 */
#define OLD_MESSAGES                                                                               \
	"(SELECT id FROM (SELECT id, changed_at FROM messages WHERE database = ?1 AND "            \
	"sequence <= ?2 AND (status <> " SQL_ROW_SENDING                                           \
	" OR changed_at < ?4) ORDER BY sequence LIMIT ?5) "                                        \
	"WHERE changed_at < ?3)"
#define DROP_OLD(table)                                                                            \
	"DELETE FROM " table " WHERE rowid IN (SELECT rowid FROM " table                           \
	" ORDER BY rowid LIMIT ?2) AND at < ?1"

enum {
	PRUNE_BATCH = 2000,
	RUNS_KEPT = 10000
};

static void forget_messages(struct journal_db *db, const struct db_value *old, size_t count)
{
	/* A row that comes back under one of these tokens must not pass for one never sent. */
	journal_db_write(
		db,
		"UPDATE runs SET forgotten = max(forgotten, last) FROM (SELECT max(token) AS last, "
		"substr(token, 1, (SELECT length(name) FROM runs LIMIT 1)) AS run FROM messages "
		"WHERE id IN " OLD_MESSAGES " GROUP BY run) WHERE name = run",
		old, count);
	journal_db_write(db, "DELETE FROM attempts WHERE message IN " OLD_MESSAGES, old, count);
	journal_db_write(db, "DELETE FROM messages WHERE id IN " OLD_MESSAGES, old, count);
}

static void prune(struct journal_db *db, void *context)
{
	const struct pruning *pruning = context;
	const struct journal *journal = pruning->journal;
	struct db_value batch = db_number(PRUNE_BATCH);
	struct db_value kept_since = db_number(journal_older_than(journal, pruning->keep));
	struct db_value last_month = db_number(journal_older_than(journal, 32 * DAY));
	const struct db_value old[] = {
		db_text(pruning->database), db_number(pruning->written_sequence), kept_since,
		db_number(journal_older_than(journal, pruning->keep + 32 * DAY)), batch
	};

	if (journal_db_number(db, "SELECT 1 FROM " OLD_MESSAGES, old, COUNT_OF(old)))
		forget_messages(db, old, COUNT_OF(old));
	correspondents_prune(db, journal);
	journal_db_write(db, DROP_OLD("resends"), VALUES(kept_since, batch));
	journal_db_write(db, DROP_OLD("held_receipts"), VALUES(kept_since, batch));
	journal_db_write(db, DROP_OLD("unconfirmed"), VALUES(kept_since, batch));
	journal_db_write(db, DROP_OLD("seen"), VALUES(last_month, batch));
	journal_db_write(db, DROP_OLD("recipient_spending"), VALUES(last_month, batch));
	journal_db_write(db, "DELETE FROM sim_spending WHERE quarter < ? / 900000",
	                 VALUES(last_month));
	journal_db_write(db, "DELETE FROM runs WHERE id < (SELECT max(id) FROM runs) - ?",
	                 VALUES(db_number(RUNS_KEPT)));
}

void journal_prune(struct journal *journal, const char *database, int64_t written_sequence,
                   msec keep)
{
	struct pruning pruning = { journal, .written_sequence = written_sequence, .keep = keep };
	struct fault why;

	if (journal_db_health(journal->db, &why) != JOURNAL_DB_OK)
		return; /* deferred work would pile up */
	TEXT_COPY(pruning.database, database);
	journal_db_defer(journal->db, prune, &pruning, sizeof pruning);
}
