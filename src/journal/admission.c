/* Whether a claimed row is to be sent, and the results that go back to its table. */
#include "base/log.h"
#include "journal/internal.h"

#include <string.h>

#define JOURNAL_LOST "this node's journal was lost or restored, so it cannot tell whether this left"

struct resends {
	const char *database;
	const struct row_claim *claims;
	size_t count;
};

static void expect_resends(struct journal_db *db, void *context)
{
	const struct resends *resends = context;

	for (size_t i = 0; i < resends->count; i++) {
		struct db_value key = db_text(resends->claims[i].key.text);

		if (journal_db_write(
			    db,
			    "INSERT OR IGNORE INTO resends (row_key, token, at) VALUES (?, ?, ?)",
			    VALUES(key, db_text(resends->claims[i].token),
		                   db_number(clock_steady()))))
			journal_db_write(db,
			                 "UPDATE messages INDEXED BY messages_row SET retired = 1 "
			                 "WHERE row_key = ? AND database = ?",
			                 VALUES(key, db_text(resends->database)));
	}
}

bool journal_expect_resends(struct journal *journal, const char *database,
                            const struct row_claim *claims, size_t count)
{
	return !count || journal_db_do(journal->db, expect_resends,
	                               &(struct resends){ database, claims, count });
}

struct entry {
	struct message_progress progress;
	enum row_status status;
	msec retry_at;
	bool same_token;
	bool same_content;
	bool doubted;
};

static void read_entry(void *context, const struct db_value *cells)
{
	*(struct entry *)context = (struct entry){
		outgoing_read_progress(cells), (enum row_status)db_to_number(&cells[9]),
		db_to_number(&cells[10]),      db_to_number(&cells[11]),
		db_to_number(&cells[12]),      db_to_number(&cells[13])
	};
}

#define ROUNDED_TIME                                                                               \
	"(?7 % 1000 = 0 AND row_created_at % 1000 <> 0 AND abs(?7 - row_created_at) < 1000)"

/* By its token; or, if the row has lost that in a rollback, by its content. */
static struct entry find_entry(struct journal_db *db, const char *database,
                               const struct message_identity *identity)
{
	struct entry entry = { 0 };

	journal_db_read(
		db,
		"SELECT " PROGRESS_COLUMNS
		", status, retry_at, token = ?2, fingerprint = ?4 OR content = ?5, "
		"error_code = 'in_doubt' "
		"FROM messages INDEXED BY messages_row WHERE row_key = ?1 AND (token = ?2 OR "
		"(database = ?3 AND (fingerprint = ?4 OR (content = ?5 AND (?6 OR " ROUNDED_TIME
		"))) AND NOT "
		"retired AND "
		"(serial > 0 OR status = " SQL_ROW_UNKNOWN "))) ORDER BY id",
		VALUES(db_text(identity->claim.key.text), db_text(identity->claim.token),
	               db_text(database), db_number((int64_t)identity->fingerprint),
	               db_number((int64_t)identity->content), db_number(identity->known_by_content),
	               db_number(identity->created_at)),
		read_entry, &entry);
	return entry;
}

struct admitting {
	struct journal *journal;
	const char *database;
	struct admission *admissions;
	size_t count;
	const char *token; /* the last that was asked about, which most rows share */
	bool forgotten;
};

static bool knows_token(struct journal_db *db, const struct journal *journal, const char *token)
{
	return text_starts_with(token, journal->run) ||
	       journal_db_number(db, "SELECT 1 FROM runs WHERE name = substr(?, 1, ?)",
	                         VALUES(db_text(token), db_number(RUN_NAME_LENGTH)));
}

static bool may_have_forgotten(struct journal_db *db, const char *token)
{
	return journal_db_number(db,
	                         "SELECT ?1 <= forgotten FROM runs WHERE name = substr(?1, 1, ?2)",
	                         VALUES(db_text(token), db_number(RUN_NAME_LENGTH)));
}

static bool is_forgotten(struct journal_db *db, struct admitting *admitting, const char *token)
{
	if (!text_equal(token, admitting->token))
		admitting->forgotten = may_have_forgotten(db, token);
	admitting->token = token;
	return admitting->forgotten;
}

static void admit_one(struct journal_db *db, struct admitting *admitting,
                      struct admission *admission)
{
	const struct message_identity *identity = admission->identity;
	struct entry entry = find_entry(db, admitting->database, identity);
	struct conclusion refusal = { .identity = *identity, .status = ROW_SENDING };
	bool vouched = knows_token(db, admitting->journal, identity->claim.token);

	/* That an earlier run did not send it is known only if no damaged index hides its entry. */
	if (vouched && !entry.progress.entry &&
	    !text_starts_with(identity->claim.token, admitting->journal->run))
		journal_check(db, admitting->journal);
	if (!vouched && (!entry.same_token || entry.status == ROW_SENDING)) {
		refusal.entry = entry.same_token ? entry.progress.entry : 0;
		refusal.status = ROW_UNKNOWN;
		row_error_set(&refusal.error, "journal_lost", JOURNAL_LOST);
	} else if (!entry.progress.entry && is_forgotten(db, admitting, identity->claim.token)) {
		refusal.status = ROW_UNKNOWN;
		row_error_set(&refusal.error, "journal_lost",
		              "its claim is older than report_timeout, so the journal cannot tell "
		              "whether this left");
	} else if (entry.progress.entry) {
		journal_db_write(db,
		                 "UPDATE messages SET database = ?, token = ?, retired = 0, "
		                 "changed_at = ?, sequence = ? WHERE id = ?",
		                 VALUES(db_text(admitting->database),
		                        db_text(identity->claim.token), db_number(clock_steady()),
		                        db_number(journal_db_next_sequence(db)),
		                        db_number(entry.progress.entry)));
		usage_count_status(db, entry.progress.entry); /* see outgoing_distrust */
		if (entry.progress.parts_done && !entry.same_content) {
			refusal.entry = entry.progress.entry;
			refusal.status = ROW_FAILED;
			row_error_set(&refusal.error, "changed",
			              "the row was changed after its first parts had left");
		}
	}
	if (refusal.status != ROW_SENDING) {
		TEXT_COPY(refusal.database, admitting->database);
		outgoing_conclude(db, &refusal);
	}
	admission->to_send = refusal.status == ROW_SENDING &&
	                     (!entry.progress.entry || entry.status == ROW_SENDING);
	admission->went_back = !admission->to_send && entry.progress.entry && !entry.same_token;
	admission->progress = entry.progress;
	admission->retry_at = entry.retry_at;
	admission->doubted = entry.doubted;
}

static void admit(struct journal_db *db, void *context)
{
	struct admitting *admitting = context;

	for (size_t i = 0; i < admitting->count; i++)
		admit_one(db, admitting, &admitting->admissions[i]);
}

bool journal_admit(struct journal *journal, const char *database, struct admission *admissions,
                   size_t count)
{
	return !count ||
	       journal_db_do(journal->db, admit,
	                     &(struct admitting){ journal, database, admissions, .count = count });
}

struct question {
	struct journal *journal;
	const struct row_claim *claim;
	bool unused;
};

static void ask_about_claim(struct journal_db *db, void *context)
{
	struct question *question = context;
	const struct row_claim *claim = question->claim;

	if (!knows_token(db, question->journal, claim->token) ||
	    may_have_forgotten(db, claim->token))
		return;
	if (!text_starts_with(claim->token, question->journal->run))
		journal_check(db, question->journal);
	question->unused =
		!journal_db_number(db, "SELECT 1 FROM messages WHERE row_key = ? AND token = ?",
	                           VALUES(db_text(claim->key.text), db_text(claim->token)));
}

bool journal_claim_is_unused(struct journal *journal, const struct row_claim *claim)
{
	struct question question = { journal, claim, false };

	return journal_db_do(journal->db, ask_about_claim, &question) && question.unused;
}

static void list_in_flight(struct journal_db *db, void *database)
{
	int64_t id = 0;

	while ((id = journal_db_number(
			db,
			"SELECT min(id) FROM messages WHERE id > ? AND database = ? AND "
			"sequence IS NULL",
			VALUES(db_number(id), db_text(database)))))
		journal_db_write(db, "UPDATE messages SET sequence = ? WHERE id = ?",
		                 VALUES(db_number(journal_db_next_sequence(db)), db_number(id)));
}

bool journal_list_parts_in_flight(struct journal *journal, const char *database)
{
	char name[NAME_SIZE];

	TEXT_COPY(name, database);
	return journal_db_do(journal->db, list_in_flight, name);
}

void outgoing_distrust(struct journal_db *db, const char *database)
{
	/*
	 * More may have left than these entries know of. They get no new sequence number, as their
	 * rows may know better; one that is still `sending` gets this result when it is admitted.
	 */
	journal_db_write(db,
	                 "UPDATE messages SET status = " SQL_ROW_UNKNOWN
	                 ", error_code = 'journal_lost', error_text = ?2 "
	                 "WHERE (status = " SQL_ROW_SENDING
	                 " OR error_code = 'in_doubt') AND (?1 IS NULL OR database = ?1)",
	                 VALUES(db_text(database), db_text(JOURNAL_LOST)));
	journal_db_write(db, "UPDATE inbound SET restored = 1 WHERE ?1 IS NULL OR database = ?1",
	                 VALUES(db_text(database)));
}

struct changes {
	const char *database;
	int64_t after;
	size_t limit;
	struct journal_change *changes;
	struct row_result *results;
	size_t count;
};

static void read_change(void *context, const struct db_value *cells)
{
	struct changes *changes = context;
	struct row_result *result = &changes->results[changes->count];

	changes->changes[changes->count++] =
		(struct journal_change){ db_to_number(&cells[0]), db_to_number(&cells[1]),
		                         (int)db_to_number(&cells[2]) };
	db_to_text(&cells[3], result->claim.key.text, sizeof result->claim.key.text);
	db_to_text(&cells[4], result->claim.token, sizeof result->claim.token);
	result->status = (enum row_status)db_to_number(&cells[5]);
	result->trace = NULL;
	db_to_text(&cells[6], result->modem, sizeof result->modem);
	result->parts = (int)db_to_number(&cells[7]);
	result->attempts = (int)db_to_number(&cells[8]);
	result->sent_at = db_to_number(&cells[9]);
	result->delivered_at = db_to_number(&cells[10]);
	db_to_text(&cells[11], result->error.code, sizeof result->error.code);
	db_to_text(&cells[12], result->error.why.text, sizeof result->error.why.text);
	result->fingerprint = (uint64_t)cells[13].number;
	result->may_have_left = db_to_number(&cells[14]);
	result->tried_at = db_to_number(&cells[15]);
}

#define CHANGES "FROM messages WHERE database = ? AND sequence > ? AND NOT retired"

static void list_changes(struct journal_db *db, void *context)
{
	struct changes *changes = context;

	journal_db_read(
		db,
		"SELECT id, sequence, parts_done, row_key, token, status, modem, parts, attempts, "
		"sent_at, delivered_at, error_code, error_text, fingerprint, "
		"parts_done > 0 OR EXISTS (SELECT 1 FROM attempts WHERE message = messages.id AND "
		"state <> " SQL_ATTEMPT_FAILED "), "
		"COALESCE(sent_at, (SELECT max(at) FROM attempts WHERE message = "
		"messages.id)) " CHANGES " ORDER BY sequence LIMIT ?",
		VALUES(db_text(changes->database), db_number(changes->after),
	               db_number((int64_t)changes->limit)),
		read_change, changes);
}

bool journal_changes(struct journal *journal, const char *database, int64_t after,
                     struct journal_change *changes, struct row_result *results, size_t *count)
{
	struct changes listing = { database, after, *count, changes, results, 0 };
	bool listed = journal_db_do(journal->db, list_changes, &listing);

	*count = listing.count;
	return listed;
}

static void count_changes(struct journal_db *db, void *context)
{
	struct changes *changes = context;

	changes->count = (size_t)journal_db_number(
		db, "SELECT count(*) FROM (SELECT 1 " CHANGES " LIMIT 100000)",
		VALUES(db_text(changes->database), db_number(changes->after)));
}

bool journal_count_changes(struct journal *journal, const char *database, int64_t after,
                           int64_t *count)
{
	struct changes counting = { .database = database, .after = after };
	bool counted = journal_db_do(journal->db, count_changes, &counting);

	*count = (int64_t)counting.count;
	return counted;
}

struct postponing {
	const struct journal_change *changes;
	const bool *marked;
	size_t count;
};

static void postpone(struct journal_db *db, void *context)
{
	const struct postponing *postponing = context;

	for (size_t i = 0; i < postponing->count; i++)
		if (postponing->marked[i])
			journal_db_write(db, "UPDATE messages SET sequence = ? WHERE id = ?",
			                 VALUES(db_number(journal_db_next_sequence(db)),
			                        db_number(postponing->changes[i].entry)));
}

bool journal_postpone(struct journal *journal, const struct journal_change *changes,
                      const bool *marked, size_t count)
{
	return !memchr(marked, true, count) ||
	       journal_db_do(journal->db, postpone, &(struct postponing){ changes, marked, count });
}
