#include "journal/usage.h"

#include "journal/internal.h"

#define THIS_RUN "(SELECT name FROM runs ORDER BY id DESC LIMIT 1)"

/* `subject` is the database, day, account, campaign, modem and SIM, and room for two more. */
static int64_t find_line(struct journal_db *db, struct db_value subject[static 8])
{
	int64_t line = journal_db_number(
		db,
		"SELECT id FROM usage INDEXED BY usage_subject WHERE run = " THIS_RUN
		" AND database = ? AND day = ? AND account = ? AND campaign = ? AND modem = ? "
		"AND sim = ?",
		subject, 6);

	if (line)
		return line;
	line = journal_db_next_sequence(db);
	subject[6] = db_number(line);
	subject[7] = db_number(clock_steady());
	journal_db_write(
		db,
		"INSERT INTO usage (run, database, day, account, campaign, modem, sim, id, "
		"sequence, created_at) VALUES (" THIS_RUN ", ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?8)",
		subject, 8);
	return line;
}

int64_t usage_line_for(struct journal_db *db, const char *database,
                       const struct message_identity *identity, const char *modem, int64_t sim)
{
	struct day today = day_today();

	return find_line(
		db, (struct db_value[8]){ db_text(database), db_text(today.text),
	                                  db_text(identity->created_by ? identity->created_by : ""),
	                                  db_text(identity->campaign ? identity->campaign : ""),
	                                  db_text(modem), db_number(sim) });
}

struct counted_message {
	int64_t line; /* 0 for a message from before there were lines */
	bool of_this_run;
	enum row_status status;
	enum row_status counted;
};

static void read_counted(void *message, const struct db_value *cells)
{
	*(struct counted_message *)message =
		(struct counted_message){ db_to_number(&cells[0]), db_to_number(&cells[1]),
		                          (enum row_status)db_to_number(&cells[2]),
		                          (enum row_status)db_to_number(&cells[3]) };
}

static struct counted_message find_counted(struct journal_db *db, int64_t entry)
{
	struct counted_message message = { 0 };

	journal_db_read(db,
	                "SELECT u.id, u.run = " THIS_RUN ", m.status, m.counted FROM messages m "
	                "JOIN usage u ON u.id = m.usage_line WHERE m.id = ?",
	                VALUES(db_number(entry)), read_counted, &message);
	return message;
}

/* This run's line for the same subject. */
static int64_t own_line(struct journal_db *db, const struct counted_message *message)
{
	if (message->of_this_run)
		return message->line;

	int64_t line = journal_db_number(
		db,
		"SELECT own.id FROM usage old JOIN usage own INDEXED BY usage_subject "
		"USING (database, day, account, campaign, modem, sim) "
		"WHERE old.id = ? AND own.run = " THIS_RUN,
		VALUES(db_number(message->line)));
	if (line)
		return line;
	line = journal_db_next_sequence(db);
	journal_db_write(
		db,
		"INSERT INTO usage (run, database, day, account, campaign, modem, sim, id, "
		"sequence, created_at) SELECT " THIS_RUN ", database, day, account, "
		"campaign, modem, sim, ?1, ?1, ?2 FROM usage WHERE id = ?3",
		VALUES(db_number(line), db_number(clock_steady()), db_number(message->line)));
	return line;
}

static void store_parts(struct journal_db *db, const struct journal_sum *sum)
{
	journal_db_write(db, "UPDATE usage SET parts = parts + ?, sequence = ? WHERE id = ?",
	                 VALUES(db_number(sum->amount), db_number(journal_db_next_sequence(db)),
	                        db_number(sum->keys[0])));
}

void usage_add_parts(struct journal_db *db, int64_t line, int parts)
{
	journal_db_add(db, (struct journal_sum){ store_parts, { line }, .amount = parts });
}

void usage_take_back_parts(struct journal_db *db, int64_t entry, int parts)
{
	struct counted_message message = find_counted(db, entry);

	if (message.line)
		usage_add_parts(db, own_line(db, &message), -parts);
}

#define ADD(column, status) #column " = " #column " + iif(?1 = " status ", ?2, 0), "

static void store_status(struct journal_db *db, const struct journal_sum *sum)
{
	/* clang-format off */
	journal_db_write(db, "UPDATE usage SET "
	                 ADD(sent, SQL_ROW_SENT) ADD(delivered, SQL_ROW_DELIVERED)
	                 ADD(undelivered, SQL_ROW_UNDELIVERED) ADD(failed, SQL_ROW_FAILED)
	                 ADD(expired, SQL_ROW_EXPIRED) ADD(unknown, SQL_ROW_UNKNOWN)
	                 "sequence = ?3 WHERE id = ?4",
	                 VALUES(db_number(sum->keys[1]), db_number(sum->amount),
	                        db_number(journal_db_next_sequence(db)), db_number(sum->keys[0])));
	/* clang-format on */
}

void usage_add_status(struct journal_db *db, int64_t line, enum row_status status, int amount)
{
	if (status != ROW_SENDING)
		journal_db_add(db, (struct journal_sum){
					   store_status, { line, status }, .amount = amount });
}

static void count_as(struct journal_db *db, int64_t entry, const struct counted_message *message,
                     enum row_status status)
{
	if (!message->line || message->counted == status)
		return;

	int64_t line = own_line(db, message);
	usage_add_status(db, line, message->counted, -1);
	usage_add_status(db, line, status, 1);
	journal_db_write(db, "UPDATE messages SET counted = ? WHERE id = ?",
	                 VALUES(db_number(status), db_number(entry)));
}

void usage_count_status(struct journal_db *db, int64_t entry)
{
	struct counted_message message = find_counted(db, entry);

	count_as(db, entry, &message, message.status);
}

void usage_forget_status(struct journal_db *db, int64_t entry)
{
	struct counted_message message = find_counted(db, entry);

	count_as(db, entry, &message, ROW_SENDING);
}

static void forget_outcome(struct journal_db *db, void *entry)
{
	usage_forget_status(db, *(int64_t *)entry);
}

void journal_forget_outcome(struct journal *journal, int64_t entry)
{
	journal_db_defer(journal->db, forget_outcome, &entry, sizeof entry);
}

struct changes {
	const char *database;
	int64_t after;
	struct usage_line *lines;
	size_t count;
};

static void read_line(void *context, const struct db_value *cells)
{
	struct changes *changes = context;
	struct usage_line *line = &changes->lines[changes->count++];

	line->id = db_to_number(&cells[0]);
	line->sequence = db_to_number(&cells[1]);
	db_to_text(&cells[2], line->run, sizeof line->run);
	db_to_text(&cells[3], line->day.text, sizeof line->day.text);
	db_to_text(&cells[4], line->account, sizeof line->account);
	db_to_text(&cells[5], line->campaign, sizeof line->campaign);
	db_to_text(&cells[6], line->modem, sizeof line->modem);
	db_to_text(&cells[7], line->sim, sizeof line->sim);
	for (enum usage_figure figure = 0; figure < USAGE_FIGURE_COUNT; figure++)
		line->figures[figure] = db_to_number(&cells[8 + figure]);
}

static void list_changes(struct journal_db *db, void *context)
{
	struct changes *changes = context;

	journal_db_read(db,
	                "SELECT id, sequence, run, day, account, campaign, modem, "
	                "(SELECT name FROM sims WHERE sims.id = sim), parts, sent, delivered, "
	                "undelivered, failed, expired, unknown FROM usage "
	                "WHERE database = ? AND sequence > ? ORDER BY sequence LIMIT ?",
	                VALUES(db_text(changes->database), db_number(changes->after),
	                       db_number(USAGE_BATCH)),
	                read_line, changes);
}

bool journal_usage_changes(struct journal *journal, const char *database, int64_t after,
                           struct usage_line *lines, size_t *count)
{
	struct changes changes = { database, after, lines, 0 };
	bool listed = journal_db_do(journal->db, list_changes, &changes);

	*count = changes.count;
	return listed;
}

struct run_search {
	const char *database;
	struct usage_run later;
	struct usage_run found;
};

static void read_run(void *context, const struct db_value *cells)
{
	struct usage_run *run = context;

	db_to_text(&cells[0], run->name, sizeof run->name);
	run->last_sequence = db_to_number(&cells[1]);
}

static void find_run(struct journal_db *db, void *context)
{
	struct run_search *search = context;
	const struct usage_run *later = &search->later;

	journal_db_read(db,
	                "SELECT run, sequence FROM usage WHERE database = ? AND sequence < ? AND "
	                "run <> ? ORDER BY sequence DESC LIMIT 1",
	                VALUES(db_text(search->database),
	                       db_number(later->name[0] ? later->last_sequence : NEVER),
	                       db_text(later->name)),
	                read_run, &search->found);
}

bool journal_usage_earlier_run(struct journal *journal, const char *database, struct usage_run *run)
{
	struct run_search search = { database, .later = *run };
	bool searched = journal_db_do(journal->db, find_run, &search);

	*run = search.found;
	return searched;
}

struct pruning {
	char database[NAME_SIZE];
	int64_t written_sequence;
	msec kept_since;
};

static void prune(struct journal_db *db, void *context)
{
	const struct pruning *pruning = context;

	journal_db_write(
		db,
		"DELETE FROM usage WHERE id IN (SELECT id FROM usage WHERE database = ? AND "
		"sequence <= ? ORDER BY sequence LIMIT 2000) AND created_at < ?",
		VALUES(db_text(pruning->database), db_number(pruning->written_sequence),
	               db_number(pruning->kept_since)));
}

void journal_prune_usage(struct journal *journal, const char *database, int64_t written_sequence,
                         msec keep)
{
	struct pruning pruning = { "", written_sequence, journal_older_than(journal, keep) };

	TEXT_COPY(pruning.database, database);
	journal_db_defer(journal->db, prune, &pruning, sizeof pruning);
}
