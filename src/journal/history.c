#include "journal/history.h"

#include "base/json.h"
#include "journal/internal.h"

const char *tally_name(enum tally tally)
{
	static const char *const names[] = { "parts",       "received", "sent",    "delivered",
		                             "undelivered", "failed",   "expired", "unknown" };

	return names[tally];
}

#define RECEIVED "-1"

/*
 * Triggers miss no path and count nothing that is rolled back. Being temporary, they cost no sync.
 * A row counts the steps from one status to another, or with both at RECEIVED, the received
 * messages.
 */
static void start_tallies(struct journal_db *db, void *context)
{
	(void)context;
	journal_db_script(
		db, "CREATE TEMP TABLE IF NOT EXISTS steps (database COLLATE NOCASE, was, now, "
		    "times, parts, PRIMARY KEY (database, was, now)) WITHOUT ROWID;"

		    "CREATE TEMP TRIGGER IF NOT EXISTS count_step "
		    "AFTER UPDATE OF status, parts_done ON messages WHEN NOT NEW.retired BEGIN "
		    "INSERT INTO steps VALUES (NEW.database, OLD.status, NEW.status, 1, "
		    "NEW.parts_done - OLD.parts_done) ON CONFLICT DO UPDATE "
		    "SET times = times + 1, parts = parts + excluded.parts; END;"

		    "CREATE TEMP TRIGGER IF NOT EXISTS count_received "
		    "AFTER DELETE ON inbound WHEN OLD.sequence IS NOT NULL BEGIN "
		    "INSERT INTO steps VALUES (OLD.database, " RECEIVED ", " RECEIVED ", 1, 0) "
		    "ON CONFLICT DO UPDATE SET times = times + 1; END");
}

bool journal_start_tallies(struct journal *journal)
{
	return journal_db_do(journal->db, start_tallies, NULL);
}

struct tally_reader {
	void (*on_database)(void *context, const char *database, const struct tallies *tallies);
	void *context;
};

static void read_tallies(void *context, const struct db_value *cells)
{
	const struct tally_reader *reader = context;
	struct tallies tallies;

	for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
		tallies.counts[tally] = db_to_number(&cells[1 + tally]);
	reader->on_database(reader->context, cells[0].bytes, &tallies);
}

#define REACHED(statuses) ", sum(times * (now IN (" statuses ") AND was NOT IN (" statuses ")))"
#define FINISHED                                                                                   \
	REACHED(SQL_ROW_SENT ", " SQL_ROW_DELIVERED ", " SQL_ROW_UNDELIVERED)                      \
	REACHED(SQL_ROW_DELIVERED)                                                                 \
	REACHED(SQL_ROW_UNDELIVERED)                                                               \
	REACHED(SQL_ROW_FAILED) REACHED(SQL_ROW_EXPIRED) REACHED(SQL_ROW_UNKNOWN)

static void list_tallies(struct journal_db *db, void *reader)
{
	journal_db_read(db,
	                "SELECT database, sum(parts), sum(times * (now = " RECEIVED "))" FINISHED
	                " FROM steps GROUP BY database",
	                NO_VALUES, read_tallies, reader);
}

bool journal_tallies(struct journal *journal,
                     void (*on_database)(void *context, const char *database,
                                         const struct tallies *tallies),
                     void *context)
{
	return journal_db_do(journal->db, list_tallies,
	                     &(struct tally_reader){ on_database, context });
}

struct attempt_list {
	const struct journal *journal;
	const char *database;
	const struct row_key *key;
	json_t *attempts;
};

static json_t *number_or_null(const struct db_value *cell)
{
	return cell->type == DB_NULL ? json_null() : json_integer(db_to_number(cell));
}

static json_t *wall_stamp(const struct attempt_list *list, const struct db_value *steady)
{
	return json_stamp(journal_wall(list->journal, db_to_number(steady)));
}

static void read_attempt(void *context, const struct db_value *cells)
{
	static const char *const states[] = { "going",    "failed",    "accepted",
		                              "doubtful", "delivered", "undelivered" };
	const struct attempt_list *list = context;

	json_array_append_new(
		list->attempts,
		json_pack("{so ss so so so so so so}", "part", number_or_null(&cells[0]), "state",
	                  states[(size_t)db_to_number(&cells[1]) % COUNT_OF(states)], "at",
	                  wall_stamp(list, &cells[2]), "modem", json_word(cells[3].bytes),
	                  "reference", number_or_null(&cells[4]), "report_status",
	                  number_or_null(&cells[5]), "reported_at", wall_stamp(list, &cells[6]),
	                  "error_text", json_word(cells[7].bytes)));
}

/* A key may have served another row before, so the latest fingerprint decides. */
static void list_attempts(struct journal_db *db, void *context)
{
	const struct attempt_list *list = context;

	journal_db_read(
		db,
		"SELECT a.part + 1, a.state, a.at, CASE WHEN a.sim = m.sim THEN m.modem END, "
		"a.reference, a.report_status, a.reported_at, a.error_text FROM messages m "
		"INDEXED BY messages_row JOIN attempts a ON a.message = m.id "
		"WHERE m.row_key = ?2 AND m.database = ?1 AND m.fingerprint = "
		"(SELECT fingerprint FROM messages INDEXED BY messages_row WHERE row_key = ?2 "
		"AND database = ?1 ORDER BY id DESC LIMIT 1) ORDER BY m.id, a.serial LIMIT 2000",
		VALUES(db_text(list->database), db_text(list->key->text)), read_attempt, context);
}

bool journal_attempts(struct journal *journal, const char *database, const struct row_key *key,
                      json_t *attempts)
{
	return journal_db_do(journal->db, list_attempts,
	                     &(struct attempt_list){ journal, database, key, attempts });
}
