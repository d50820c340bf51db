#include "journal/spending.h"

#include "journal/internal.h"

static void store_spending(struct journal_db *db, const struct journal_sum *sum)
{
	journal_db_write(
		db,
		"INSERT INTO sim_spending (sim, quarter, at, parts) VALUES (?1, ?2, ?3, ?4) "
		"ON CONFLICT DO UPDATE SET parts = parts + ?4, at = max(at, ?3)",
		VALUES(db_number(sum->keys[0]), db_number(sum->keys[1]), db_number(sum->latest),
	               db_number(sum->amount)));
}

void spending_add(struct journal_db *db, int64_t sim, msec at, int parts)
{
	journal_db_add(
		db, (struct journal_sum){ store_spending, { sim, at / (15 * MINUTE) }, parts, at });
}

struct sim_lookup {
	const struct journal *journal;
	const char *name;
	const char *account;
	int64_t id;
	struct spending_reader reader;
};

static void read_spending(void *context, const struct db_value *cells)
{
	const struct sim_lookup *lookup = context;

	lookup->reader.on_parts(lookup->reader.context,
	                        journal_wall(lookup->journal, db_to_number(&cells[0])),
	                        (int)db_to_number(&cells[1]));
}

static void find_sim(struct journal_db *db, void *context)
{
	struct sim_lookup *lookup = context;

	lookup->id = journal_db_number(db, "SELECT id FROM sims WHERE name = ?",
	                               VALUES(db_text(lookup->name)));
	if (!lookup->id)
		lookup->id = journal_db_insert(db, "INSERT INTO sims (name) VALUES (?)",
		                               VALUES(db_text(lookup->name)));
	if (lookup->account[0])
		journal_db_write(db,
		                 "UPDATE sims SET account = ?1, id_bases = 0, text_id_bases = 0 "
		                 "WHERE id = ?2 AND account IS NOT ?1",
		                 VALUES(db_text(lookup->account), db_number(lookup->id)));
	journal_db_read(db, "SELECT at, parts FROM sim_spending WHERE sim = ? ORDER BY quarter",
	                VALUES(db_number(lookup->id)), read_spending, lookup);
}

bool journal_sim(struct journal *journal, const char *name, const char *account, int64_t *sim,
                 struct spending_reader reader)
{
	struct sim_lookup lookup = { journal, name, account, 0, reader };
	bool found = journal_db_do(journal->db, find_sim, &lookup);

	*sim = found ? lookup.id : 0;
	return found;
}

struct tally {
	const struct sms_number *to;
	int64_t parts;
};

static void count_parts(void *context, const struct db_value *cells)
{
	struct tally *tally = context;
	struct sms_number number;

	db_to_text(&cells[0], number.text, sizeof number.text);
	if (number_same(&number, tally->to))
		tally->parts += db_to_number(&cells[1]);
}

void spending_charge(struct journal_db *db, struct recipient_charge *charge)
{
	struct db_value key = db_number(number_key(charge->to));
	struct tally tally = { charge->to, 0 };
	msec now = clock_steady();

	journal_db_read(
		db,
		"SELECT recipient, parts FROM recipient_spending WHERE number_key = ? AND at > ?",
		VALUES(key, db_number(now - charge->period)), count_parts, &tally);
	charge->allowed = tally.parts + charge->parts <= charge->limit;
	if (charge->allowed && !charge->only_ask)
		journal_db_write(
			db,
			"INSERT INTO recipient_spending (number_key, recipient, at, parts) "
			"VALUES (?, ?, ?, ?)",
			VALUES(key, db_text(charge->to->text), db_number(now),
		               db_number(charge->parts)));
}

static void charge_recipient(struct journal_db *db, void *charge)
{
	spending_charge(db, charge);
}

bool journal_charge(struct journal *journal, struct recipient_charge *charge)
{
	return journal_db_do(journal->db, charge_recipient, charge);
}
