/* Parts on their way out. */
#include "base/log.h"
#include "journal/internal.h"

static int64_t insert_message(struct journal_db *db, const char *database,
                              const struct message_identity *identity, int64_t usage_line)
{
	int64_t id = journal_db_next_sequence(db);

	journal_db_write(db,
	                 "INSERT INTO messages (id, database, row_key, token, fingerprint, "
	                 "recipient, status, changed_at, usage_line, row_created_at) "
	                 "VALUES (?, ?, ?, ?, ?, ?, " SQL_ROW_SENDING ", ?, ?, ?)",
	                 VALUES(db_number(id), db_text(database), db_text(identity->claim.key.text),
	                        db_text(identity->claim.token),
	                        db_number((int64_t)identity->fingerprint),
	                        db_text(identity->to.text), db_number(clock_steady()),
	                        db_number(usage_line), db_number(identity->created_at)));
	return id;
}

static int stored_style(struct sms_style style)
{
	return (int)style.alphabet + 16 * (int)style.joining;
}

/* The last guard: of two jobs for one claim, however they came about, only one has each part. */
static bool is_current(struct journal_db *db, const struct row_claim *claim,
                       const struct message_progress *progress)
{
	if (!progress->entry)
		return !journal_db_number(db,
		                          "SELECT 1 FROM messages WHERE row_key = ? AND token = ?",
		                          VALUES(db_text(claim->key.text), db_text(claim->token)));
	return journal_db_number(
		db,
		"SELECT 1 FROM messages WHERE id = ?1 AND serial = ?2 AND NOT EXISTS "
		"(SELECT 1 FROM attempts WHERE message = ?1 AND serial = ?2 AND state "
		"= " SQL_ATTEMPT_GOING ")",
		VALUES(db_number(progress->entry), db_number(progress->serial)));
}

/* The same columns, in the same order, for a new entry and for one that goes on. */
#define TRY_COLUMNS                                                                                \
	"modem, sim, reference, language, style, parts, serial, attempts, fingerprint, "           \
	"content, row_created_at, recipient, usage_line"
#define TRY_VALUES "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13"

/* False if the entry has moved on. */
static bool write_try(struct journal_db *db, struct part_intent *intent)
{
	const struct message_identity *identity = intent->identity;
	struct message_progress *progress = &intent->progress;
	bool is_new = !progress->entry || intent->start_over;

	if (is_new)
		progress->entry = journal_db_next_sequence(db);
	progress->attempts += !progress->attempts || progress->failures || intent->start_over;
	progress->serial++;

	const struct db_value values[] = {
		db_text(intent->modem), db_number(progress->sim), db_number(progress->reference),
		db_number(progress->language), db_number(stored_style(progress->style)),
		db_number(intent->parts), db_number(progress->serial),
		db_number(progress->attempts), db_number((int64_t)identity->fingerprint),
		db_number((int64_t)identity->content), db_number(identity->created_at),
		db_text(identity->to.text), db_number(progress->usage_line),
		db_number(progress->entry), db_number(progress->parts_done),
		/* Only for a new one: */
		db_text(intent->database), db_text(identity->claim.key.text),
		db_text(identity->claim.token), db_number(clock_steady())
	};
	if (is_new)
		return journal_db_write(db,
		                        "INSERT INTO messages (" TRY_COLUMNS
		                        ", id, parts_done, database, row_key, "
		                        "token, changed_at, status) VALUES (" TRY_VALUES
		                        ", ?14, ?15, ?16, ?17, ?18, ?19, " SQL_ROW_SENDING ")",
		                        values, COUNT_OF(values));
	return journal_db_write(db,
	                        "UPDATE messages SET (" TRY_COLUMNS ") = (" TRY_VALUES ") "
	                        "WHERE id = ?14 AND parts_done = ?15 AND status = " SQL_ROW_SENDING,
	                        values, COUNT_OF(values) - 4);
}

static bool counts_with(const struct part_intent *intent, const struct part_intent *other)
{
	return other && other->permission == PART_MAY_GO &&
	       intent->progress.sim == other->progress.sim &&
	       text_equal(intent->database, other->database) &&
	       text_equal(intent->modem, other->modem) &&
	       text_equal(intent->identity->campaign, other->identity->campaign) &&
	       text_equal(intent->identity->created_by, other->identity->created_by);
}

/* `previous` may be NULL. */
static enum part_permission begin_part(struct journal_db *db, struct part_intent *intent,
                                       const struct part_intent *previous)
{
	struct message_progress *progress = &intent->progress;

	if (!is_current(db, &intent->identity->claim, progress))
		return PART_IS_STALE;
	if (intent->charge.limit) {
		spending_charge(db, &intent->charge);
		if (!intent->charge.allowed)
			return PART_OVER_LIMIT;
	}

	progress->usage_line = counts_with(intent, previous)
	                               ? previous->progress.usage_line
	                               : usage_line_for(db, intent->database, intent->identity,
	                                                intent->modem, progress->sim);
	if (intent->start_over)
		journal_db_write(db,
		                 "UPDATE messages SET retired = 1, status = " SQL_ROW_UNKNOWN
		                 " WHERE id = ?",
		                 VALUES(db_number(progress->entry)));
	if (!write_try(db, intent))
		return PART_IS_STALE;
	journal_db_write(db,
	                 "INSERT INTO attempts (message, serial, part, state, sim, number_key, "
	                 "want_report, at, span, centre_id) VALUES (?, ?, ?, " SQL_ATTEMPT_GOING
	                 ", ?, ?, ?, ?, ?, ?)",
	                 VALUES(db_number(progress->entry), db_number(progress->serial),
	                        db_number(progress->parts_done), db_number(progress->sim),
	                        db_number(number_key(&intent->identity->to)),
	                        db_number(intent->want_report), db_number(clock_steady()),
	                        db_number(intent->span), db_text(intent->by_link ? "" : NULL)));
	usage_add_parts(db, progress->usage_line, intent->span);
	journal_db_next_sequence(db); /* a copy from before this moment is out of date */
	return PART_MAY_GO;
}

struct beginning {
	struct part_intent *intents;
	size_t count;
};

static void begin_parts(struct journal_db *db, void *context)
{
	const struct beginning *beginning = context;

	for (size_t i = 0; i < beginning->count; i++)
		beginning->intents[i].permission = begin_part(
			db, &beginning->intents[i], i ? &beginning->intents[i - 1] : NULL);
}

void journal_begin_parts(struct journal *journal, struct part_intent *intents, size_t count)
{
	if (!count ||
	    journal_db_do(journal->db, begin_parts, &(struct beginning){ intents, count }))
		return;
	for (size_t i = 0; i < count; i++)
		intents[i].permission = PART_NOT_RECORDED;
}

struct sum {
	int64_t parts;
	int64_t delivered;
	int64_t failure; /* a TP-Status */
	msec delivered_at;
	struct fault detail; /* of the failure, from a receipt */
};

static void read_sum(void *context, const struct db_value *cells)
{
	struct sum *sum = context;

	sum->parts = db_to_number(&cells[0]);
	sum->delivered = db_to_number(&cells[1]);
	sum->failure = db_to_number(&cells[2]);
	sum->delivered_at = db_to_number(&cells[3]);
	db_to_text(&cells[4], sum->detail.text, sizeof sum->detail.text);
}

void outgoing_sum_up(struct journal_db *db, int64_t message)
{
	struct sum sum = { 0 };
	struct row_error error = { 0 };
	enum row_status status = ROW_SENT;

	/* A part that went twice counts once, by its better result. */
	journal_db_read(
		db,
		"SELECT m.parts, count(DISTINCT CASE WHEN a.state = " SQL_ATTEMPT_DELIVERED
		" THEN a.part END) + max(iif(a.state = " SQL_ATTEMPT_DELIVERED ", a.span - 1, 0)), "
		"max(CASE WHEN a.state = " SQL_ATTEMPT_UNDELIVERED
		" AND NOT EXISTS (SELECT 1 FROM attempts WHERE "
		"message = m.id AND part = a.part AND state IN (" SQL_ATTEMPT_ACCEPTED
		", " SQL_ATTEMPT_DELIVERED ")) THEN a.report_status END), "
		"max(a.reported_at), max(iif(a.state = " SQL_ATTEMPT_UNDELIVERED
		" AND a.centre_id IS NOT NULL, a.error_text, NULL)) FROM messages m JOIN attempts "
		"a ON "
		"a.message = m.id "
		"WHERE m.id = ? AND m.parts_done = m.parts AND m.status NOT IN (" SQL_ROW_DELIVERED
		", " SQL_ROW_UNDELIVERED ")",
		VALUES(db_number(message)), read_sum, &sum);
	if (!sum.parts) {
		usage_count_status(db, message);
		return;
	}
	if (sum.delivered >= sum.parts) {
		status = ROW_DELIVERED;
	} else if (sum.failure) {
		status = ROW_UNDELIVERED;
		if (sum.detail.text[0])
			row_error_set(&error, "undelivered", "%s", sum.detail.text);
		else
			row_error_set(&error, "undelivered", "%s (status 0x%02X)",
			              report_meaning((uint8_t)sum.failure), (unsigned)sum.failure);
	}
	journal_db_write(
		db,
		"UPDATE messages SET status = ?1, delivered_at = ?2, error_code = ?3, "
		"error_text = ?4, changed_at = ?5, sequence = ?6, sent_at = COALESCE(sent_at, "
		"(SELECT max(at) FROM attempts WHERE message = ?7 AND state <> " SQL_ATTEMPT_FAILED
		")) "
		"WHERE id = ?7 AND status <> ?1",
		VALUES(db_number(status), db_number(status == ROW_DELIVERED ? sum.delivered_at : 0),
	               db_text(error.code), db_text(error.why.text), db_number(clock_steady()),
	               db_number(journal_db_next_sequence(db)), db_number(message)));
	usage_count_status(db, message);
}

struct references {
	int64_t expected; /* -1 if not known */
	msec doubt_since;
};

static void read_references(void *context, const struct db_value *cells)
{
	*(struct references *)context =
		(struct references){ db_to_number(&cells[0]), db_to_number(&cells[1]) };
}

/* Returns the reference that a report for this part would carry, or -1. */
static int64_t follow_references(struct journal_db *db, const struct part_result *result)
{
	struct db_value sim = db_number(result->progress.sim);
	struct references known = { -1, 0 };

	journal_db_read(db,
	                "SELECT COALESCE((last_reference + 1) % 256, -1), doubt_since FROM sims "
	                "WHERE id = ?",
	                VALUES(sim), read_references, &known);
	if (result->state == ATTEMPT_DOUBTFUL) {
		journal_db_write(
			db, "UPDATE sims SET doubt_since = COALESCE(doubt_since, ?) WHERE id = ?",
			VALUES(db_number(result->at), sim));
		return known.expected;
	}
	int64_t reference = result->reference >= 0 ? result->reference : known.expected;

	/* Doubtful parts that were expected under this reference did not use it after all. */
	if (known.doubt_since)
		journal_db_write(
			db,
			"UPDATE attempts SET reference = NULL WHERE sim = ? AND reference = ? "
			"AND want_report AND state = " SQL_ATTEMPT_DOUBTFUL " AND at >= ?",
			VALUES(sim, db_number(reference), db_number(known.doubt_since)));
	journal_db_write(
		db,
		"UPDATE sims SET last_reference = NULLIF(?, -1), doubt_since = NULL WHERE id = ?",
		VALUES(db_number(reference), sim));
	return reference;
}

static void end_part(struct journal_db *db, void *context)
{
	const struct part_result *result = context;
	const struct message_progress *progress = &result->progress;
	int64_t reference = -1;
	char id[SMS_ID_SIZE];

	if (result->state == ATTEMPT_FAILED) {
		usage_take_back_parts(db, progress->entry, result->span);
	} else {
		reference = result->by_link ? -1 : follow_references(db, result);
		spending_add(db, progress->sim, result->at, result->span);
	}
	receipts_plain_id(result->id, id);
	journal_db_write(
		db,
		"UPDATE attempts SET state = ?1, at = ?2, error_text = NULLIF(?3, ''), "
		"reference = NULLIF(?4, -1), "
		"centre_id = iif(centre_id IS NULL OR NOT want_report OR ?1 = " SQL_ATTEMPT_FAILED
		", NULL, ?5) "
		"WHERE message = ?6 AND serial = ?7",
		VALUES(db_number(result->state), db_number(result->at),
	               db_text(result->error.why.text), db_number(reference), db_text(id),
	               db_number(progress->entry), db_number(progress->serial)));
	/* Nearly all messages are sent by their first try, and so are counted without a look-up. */
	bool sent_at_once = result->completes && progress->serial == 1 && progress->usage_line;
	/* If a report for an earlier try has overtaken this one, the report counts. */
	bool changed = journal_db_write(
		db,
		"UPDATE messages SET parts_done = ?1, failures = ?2, retry_at = ?3, "
		"error_code = ?4, error_text = ?5, changed_at = ?6, sequence = ?7, "
		"sent_at = CASE WHEN ?1 = parts THEN ?6 END, "
		"counted = iif(?10, " SQL_ROW_SENT ", counted), "
		"status = CASE WHEN ?1 = parts THEN " SQL_ROW_SENT " ELSE ?8 END "
		"WHERE id = ?9 AND status = " SQL_ROW_SENDING " AND parts_done <= ?1",
		VALUES(db_number(progress->parts_done), db_number(progress->failures),
	               db_number(result->retry_at), db_text(result->error.code),
	               db_text(result->error.why.text), db_number(result->at),
	               db_number(journal_db_next_sequence(db)), db_number(result->status),
	               db_number(progress->entry), db_number(sent_at_once)));
	if (sent_at_once && changed)
		usage_add_status(db, progress->usage_line, ROW_SENT, 1);
	else if (progress->serial > 1) /* earlier parts may have their reports already */
		outgoing_sum_up(db, progress->entry);
	else
		usage_count_status(db, progress->entry);
	if (result->by_link)
		receipts_release(db, progress->entry);
}

void journal_end_part(struct journal *journal, const struct part_result *result)
{
	struct part_result steady = *result;

	steady.at = clock_steady();
	steady.retry_at += result->retry_at ? steady.at - result->at : 0;
	journal_db_defer(journal->db, end_part, &steady, sizeof steady);
}

struct in_flight {
	struct message_progress *items;
	size_t count;
	size_t capacity;
};

static void read_in_flight(void *context, const struct db_value *cells)
{
	struct in_flight *parts = context;

	parts->items =
		memory_grow(parts->items, parts->count, &parts->capacity, sizeof *parts->items);
	parts->items[parts->count++] = outgoing_read_progress(cells);
}

struct message_progress outgoing_read_progress(const struct db_value *cells)
{
	return (struct message_progress){
		.entry = db_to_number(&cells[0]),
		.sim = db_to_number(&cells[1]),
		.reference = (uint8_t)db_to_number(&cells[2]),
		.language = (sms_language)db_to_number(&cells[3]),
		.parts_done = (int)db_to_number(&cells[4]),
		.serial = (int)db_to_number(&cells[5]),
		.attempts = (int)db_to_number(&cells[6]),
		.failures = (int)db_to_number(&cells[7]),
		.style = { (enum sms_alphabet)(db_to_number(&cells[8]) % 16),
		           (enum sms_joining)(db_to_number(&cells[8]) / 16) }
	};
}

static void read_try(void *context, const struct db_value *cells)
{
	struct part_result *result = context;

	result->at = db_to_number(&cells[0]);
	result->span = (int)db_to_number(&cells[1]);
	result->by_link = db_to_number(&cells[2]);
}

void outgoing_recover(struct journal_db *db, int tries_in_doubt)
{
	struct in_flight parts = { 0 };

	journal_db_read(db,
	                "SELECT " PROGRESS_COLUMNS
	                " FROM messages m WHERE status = " SQL_ROW_SENDING " AND " SQL_ATTEMPT_GOING
	                " = "
	                "(SELECT state FROM attempts WHERE message = m.id AND serial = m.serial)",
	                NO_VALUES, read_in_flight, &parts);
	for (size_t i = 0; i < parts.count; i++) {
		struct part_result result = { parts.items[i], ATTEMPT_DOUBTFUL, .reference = -1 };

		journal_db_read(
			db,
			"SELECT at, span, centre_id IS NOT NULL FROM attempts WHERE message = ? "
			"AND "
			"serial = ?",
			VALUES(db_number(result.progress.entry), db_number(result.progress.serial)),
			read_try, &result);
		result.status =
			++result.progress.failures < tries_in_doubt ? ROW_SENDING : ROW_UNKNOWN;
		row_error_set(&result.error, "in_doubt",
		              "smsbridge stopped while part %d was being sent",
		              result.progress.parts_done + 1);
		end_part(db, &result);
	}
	if (parts.count)
		log_warning(
			"%zu part(s) were in flight when this node last stopped, and are in doubt",
			parts.count);
	free(parts.items);
}

/* A row that never left is judged again if its database goes back in time, and counts only once. */
static int64_t insert_untried(struct journal_db *db, const struct conclusion *conclusion)
{
	const struct message_identity *identity = &conclusion->identity;
	int64_t earlier = journal_db_number(
		db,
		"SELECT max(id) FROM messages INDEXED BY messages_row WHERE row_key = ? AND "
		"database = ? AND serial = 0 AND NOT retired AND (fingerprint = ? OR "
		"(? AND recipient = ? AND row_created_at = ?))",
		VALUES(db_text(identity->claim.key.text), db_text(conclusion->database),
	               db_number((int64_t)identity->fingerprint),
	               db_number(identity->known_by_content), db_text(identity->to.text),
	               db_number(identity->created_at)));

	if (earlier)
		usage_forget_status(db, earlier);
	return insert_message(db, conclusion->database, identity,
	                      usage_line_for(db, conclusion->database, identity, "", 0));
}

void outgoing_conclude(struct journal_db *db, const struct conclusion *conclusion)
{
	int64_t entry = conclusion->entry ? conclusion->entry : insert_untried(db, conclusion);

	journal_db_write(db,
	                 "UPDATE messages SET status = ?, error_code = ?, error_text = ?, "
	                 "changed_at = ?, sequence = ? WHERE id = ? AND status = " SQL_ROW_SENDING,
	                 VALUES(db_number(conclusion->status), db_text(conclusion->error.code),
	                        db_text(conclusion->error.why.text), db_number(clock_steady()),
	                        db_number(journal_db_next_sequence(db)), db_number(entry)));
	usage_count_status(db, entry);
}

/* The job is gone by the time that this runs. */
struct deferred_conclusion {
	struct conclusion conclusion;
	char campaign[CAMPAIGN_SIZE];
	char created_by[CREATED_BY_SIZE];
};

static void conclude(struct journal_db *db, void *context)
{
	struct deferred_conclusion *deferred = context;

	deferred->conclusion.identity.campaign = deferred->campaign;
	deferred->conclusion.identity.created_by = deferred->created_by;
	outgoing_conclude(db, &deferred->conclusion);
}

void journal_conclude(struct journal *journal, const struct conclusion *conclusion)
{
	struct deferred_conclusion deferred = { .conclusion = *conclusion };

	TEXT_COPY(deferred.campaign, conclusion->identity.campaign);
	TEXT_COPY(deferred.created_by, conclusion->identity.created_by);
	journal_db_defer(journal->db, conclude, &deferred, sizeof deferred);
}
