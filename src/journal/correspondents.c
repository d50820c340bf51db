/* A trigger fills the table, so that a part's result costs no further statement. */
#include "journal/correspondents.h"

#include "journal/internal.h"

#include <string.h>

/* A yearly reminder still gets its answer. Later, the number may well have a new owner. */
static const msec CORRESPONDENT_KEPT = 400 * DAY;
/* For so long, answers to a database that is no longer configured are kept from the others. */
static const msec REMOVED_DATABASE_KEPT = 30 * DAY;

enum {
	PRUNE_STEP = 200
};

struct correspondent {
	struct sms_number phone;
	char database[NAME_SIZE];
	int64_t turn; /* 0 if none was found */
	int64_t key;
	int64_t sim;
	msec at;
};

static void read_correspondent(void *context, const struct db_value *cells)
{
	struct correspondent *latest = context;
	int64_t key = number_key(&latest->phone);
	int64_t turn = db_to_number(&cells[2]);
	msec at = db_to_number(&cells[3]);
	int64_t sim = db_to_number(&cells[4]);
	struct sms_number recipient;

	db_to_text(&cells[0], recipient.text, sizeof recipient.text);
	/* A short number's spellings, and an account's links, each have turns of their own. */
	bool same_turns = key == latest->key && sim == latest->sim;
	bool later = !latest->turn || (same_turns ? turn > latest->turn : at > latest->at);

	if (!later || !number_same(&recipient, &latest->phone))
		return;
	db_to_text(&cells[1], latest->database, sizeof latest->database);
	latest->turn = turn;
	latest->key = key;
	latest->sim = sim;
	latest->at = at;
}

#define SIMS_NAMED "(SELECT id FROM sims WHERE name = ?2 OR account = ?2)"

static void look_up(struct journal_db *db, const char *sim, struct sms_number phone,
                    struct correspondent *latest)
{
	latest->phone = phone;
	journal_db_read(db,
	                "SELECT recipient, database, turn, at, sim FROM correspondents WHERE "
	                "number_key = ?1 "
	                "AND sim IN " SIMS_NAMED
	                /* On a link, a reply can overtake the centre's answer to its part. */
	                " UNION ALL SELECT recipient, database, 1 << 62, at, a.sim FROM attempts a "
	                "INDEXED BY attempts_receipts JOIN messages m ON m.id = a.message "
	                "WHERE a.centre_id = '' AND number_key = ?1 AND state = " SQL_ATTEMPT_GOING
	                " AND a.sim IN " SIMS_NAMED,
	                VALUES(db_number(number_key(&phone)), db_text(sim)), read_correspondent,
	                latest);
}

void correspondents_route(struct journal_db *db, const struct journal *journal,
                          const struct reception *reception, const char *sender,
                          char database[static NAME_SIZE])
{
	const struct config *config = reception->config;
	struct correspondent latest = { .turn = 0 };
	struct sms_number phone;
	struct fault why;

	text_copy(database, NAME_SIZE, reception->inbox);
	if (!number_parse(sender, strlen(sender), &phone, &why))
		return;
	look_up(db, reception->sim, phone, &latest);
	for (enum short_spelling spelling = 0; spelling < SPELLING_COUNT; spelling++) {
		struct sms_number other =
			number_respell_short(&phone, config->sending.country_code, spelling);

		if (!text_equal(other.text, phone.text))
			look_up(db, reception->sim, other, &latest);
	}
	if (latest.turn && (config_database(config, latest.database) ||
	                    latest.at >= journal_older_than(journal, REMOVED_DATABASE_KEPT)))
		text_copy(database, NAME_SIZE, latest.database);
}

/* An index by age would slow each part, so this walks the keys. Its place costs no sync. */
void correspondents_prune(struct journal_db *db, const struct journal *journal)
{
	journal_db_write(db, "CREATE TEMP TABLE IF NOT EXISTS pruned_up_to AS SELECT 0 number_key",
	                 NO_VALUES);
	struct db_value after =
		db_number(journal_db_number(db, "SELECT number_key FROM pruned_up_to", NO_VALUES));
	struct db_value last = db_number(journal_db_number(
		db,
		"SELECT max(number_key) FROM (SELECT number_key FROM correspondents "
		"WHERE number_key > ? ORDER BY number_key LIMIT ?)",
		VALUES(after, db_number(PRUNE_STEP))));

	journal_db_write(
		db,
		"DELETE FROM correspondents WHERE number_key > ? AND number_key <= ? AND at < ?",
		VALUES(after, last, db_number(journal_older_than(journal, CORRESPONDENT_KEPT))));
	journal_db_write(db, "UPDATE pruned_up_to SET number_key = ?", VALUES(last));
}
