/*
 * Matching a link's receipt to a part, by the centre's id and the recipient.
 *
 * Some centres spell an id in one base in their answer, and in the other in the receipt. So "16"
 * may mean the part that got "16", "10" or "22". A receipt is applied only if one part fits it, and
 * then teaches how that centre spells. Until then it is held, as is one that may be for a part
 * whose answer has not come.
 */
#include "base/log.h"
#include "journal/internal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
	MOST_HELD = 10000,
	/* A centre's counter does not reach one such id's other spelling while the journal has it.
	 */
	DISTINCTIVE_LENGTH = 7
};

struct receipt {
	int64_t sim;
	msec at;
	struct sms_receipt said;
};

/* The parts that a receipt may be for. */
struct scope {
	const struct receipt *receipt;
	bool named;
	int64_t number_keys[2];
};

struct found {
	int64_t message; /* 0 if none */
	int64_t serial;
	bool open;
	bool several; /* open parts of different messages have this id */
};

enum match {
	MATCH_NONE,
	MATCH_UNCERTAIN,
	MATCH_FOUND
};

void receipts_plain_id(const char *id, char plain[static SMS_ID_SIZE])
{
	size_t length = 0;

	id += strspn(id, " ");
	if (id[0] == '0' && (id[1] == 'x' || id[1] == 'X') && id[2])
		id += 2;
	while (id[0] == '0' && id[1] && id[1] != ' ')
		id++;
	for (; *id && length < SMS_ID_SIZE - 1; id++)
		plain[length++] = (char)(*id >= 'A' && *id <= 'Z' ? *id - 'A' + 'a' : *id);
	while (length && plain[length - 1] == ' ')
		length--;
	plain[length] = '\0';
}

/* The id as the answer had it, if the centre uses these bases. False if it cannot be. */
static bool respell(const char *plain, enum id_bases bases, char id[static SMS_ID_SIZE])
{
	bool to_hex = bases == ID_BASES_HEX_THEN_DECIMAL;

	if (bases == ID_BASES_SAME) {
		text_copy(id, SMS_ID_SIZE, plain);
		return true;
	}
	if (plain[strspn(plain, to_hex ? "0123456789" : "0123456789abcdef")])
		return false;
	errno = 0;
	uint64_t value = strtoull(plain, NULL, to_hex ? 10 : 16);

	snprintf(id, SMS_ID_SIZE, to_hex ? "%" PRIx64 : "%" PRIu64, value);
	return !errno;
}

static bool key_of(const char *address, int64_t *key)
{
	struct sms_number number;
	struct fault why;
	bool valid = number_parse(address, strlen(address), &number, &why);

	*key = valid ? number_key(&number) : -1;
	return valid;
}

static struct scope scope_of(const struct receipt *receipt)
{
	struct scope scope = { receipt, .named = false };
	bool has_recipient = key_of(receipt->said.recipient, &scope.number_keys[0]);
	bool has_sender = key_of(receipt->said.sender, &scope.number_keys[1]);

	/* Where the two are swapped, our sender id stands in the recipient's place. */
	scope.named = has_recipient || (has_sender && receipt->said.recipient[0]);
	return scope;
}

#define OF_ACCOUNT                                                                                 \
	"(sim = ?4 OR (SELECT account FROM sims s WHERE s.id = sim) = "                            \
	"(SELECT account FROM sims s WHERE s.id = ?4)) "
#define WITH_ID " FROM attempts INDEXED BY attempts_receipts WHERE centre_id = ?1 AND "
/* Two statements, so that the one with a recipient finds it by the index. */
#define IN_SCOPE(scope, select, rest)                                                              \
	((scope)->named ? select WITH_ID "number_key IN (?2, ?3) AND " OF_ACCOUNT rest             \
	                : select WITH_ID OF_ACCOUNT rest)
#define SCOPE_VALUES(scope, id)                                                                    \
	db_text(id), db_number((scope)->number_keys[0]), db_number((scope)->number_keys[1]),       \
		db_number((scope)->receipt->sim)

/* A part that has its receipt is found too, so that a repeated receipt goes to no other. */
static void read_found(void *context, const struct db_value *cells)
{
	struct found *found = context;
	struct found part = { db_to_number(&cells[0]), db_to_number(&cells[1]),
		              .open = db_to_number(&cells[2]) == ATTEMPT_ACCEPTED };

	if (!found->open)
		*found = part;
	else if (part.open && part.message != found->message)
		found->several = true;
}

static struct found find(struct journal_db *db, const struct scope *scope, const char *plain,
                         enum id_bases bases)
{
	struct found found = { 0 };
	char id[SMS_ID_SIZE];

	if (respell(plain, bases, id))
		journal_db_read(db, IN_SCOPE(scope, "SELECT message, serial, state", ""),
		                VALUES(SCOPE_VALUES(scope, id)), read_found, &found);
	return found;
}

/* The last message that was in flight when the receipt came, and still is; or 0. */
static int64_t find_unanswered(struct journal_db *db, const struct scope *scope)
{
	return journal_db_number(db,
	                         IN_SCOPE(scope, "SELECT max(message)",
	                                  "AND state = " SQL_ATTEMPT_GOING " AND at <= ?5"),
	                         VALUES(SCOPE_VALUES(scope, ""), db_number(scope->receipt->at)));
}

static bool has_part_without_id(struct journal_db *db, const struct scope *scope)
{
	return journal_db_number(
		db, IN_SCOPE(scope, "SELECT 1", "AND state <> " SQL_ATTEMPT_GOING " LIMIT 1"),
		VALUES(SCOPE_VALUES(scope, "")));
}

/* Tries all spellings. `*bases` is set if only one of them fits. */
static enum match find_by_any(struct journal_db *db, const struct scope *scope, const char *plain,
                              struct found *found, enum id_bases *bases)
{
	char id[SMS_ID_SIZE];
	bool has_others = respell(plain, ID_BASES_DECIMAL_THEN_HEX, id) && !text_equal(id, plain);
	enum id_bases fitting = ID_BASES_UNKNOWN;

	for (enum id_bases each = ID_BASES_SAME; each <= ID_BASES_DECIMAL_THEN_HEX; each++) {
		struct found part = find(db, scope, plain, each);

		if (!part.message)
			continue;
		if (found->message &&
		    (found->message != part.message || found->serial != part.serial))
			return MATCH_UNCERTAIN;
		fitting = found->message ? ID_BASES_UNKNOWN : each;
		*found = part;
		if (!fitting) /* a single digit */
			break;
	}
	if (!found->message)
		return MATCH_NONE;
	if (has_others && strlen(plain) < DISTINCTIVE_LENGTH && has_part_without_id(db, scope))
		return MATCH_UNCERTAIN;
	if (fitting)
		*bases = fitting;
	return MATCH_FOUND;
}

/* `*learnt` is in and out. */
static enum match match_id(struct journal_db *db, const struct scope *scope, const char *id,
                           enum id_bases told, enum id_bases *learnt, struct found *found)
{
	char plain[SMS_ID_SIZE];

	receipts_plain_id(id, plain);
	*found = (struct found){ 0 };
	if (!plain[0])
		return MATCH_NONE;
	if (told || *learnt) {
		*found = find(db, scope, plain, told ? told : *learnt);
		/* Only a distinctive id shows that the centre has changed its ways. */
		if (found->message || told || strlen(plain) < DISTINCTIVE_LENGTH)
			return found->message ? MATCH_FOUND : MATCH_NONE;
	}
	return find_by_any(db, scope, plain, found, learnt);
}

struct habits {
	enum id_bases of_id;
	enum id_bases of_text_id;
};

static void read_habits(void *habits, const struct db_value *cells)
{
	*(struct habits *)habits = (struct habits){ (enum id_bases)db_to_number(&cells[0]),
		                                    (enum id_bases)db_to_number(&cells[1]) };
}

static void hold(struct journal_db *db, const struct receipt *receipt, int64_t awaits)
{
	const struct sms_receipt *said = &receipt->said;
	int64_t number = journal_db_insert(
		db,
		"INSERT INTO held_receipts (awaits, sim, at, id, "
		"text_id, bases, recipient, sender, "
		"status, detail, whole) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		VALUES(db_number(awaits), db_number(receipt->sim), db_number(receipt->at),
	               db_text(said->id), db_text(said->text_id), db_number(said->bases),
	               db_text(said->recipient), db_text(said->sender), db_number(said->status),
	               db_text(said->detail), db_number(said->whole)));

	journal_db_write(db, "DELETE FROM held_receipts WHERE number <= ?",
	                 VALUES(db_number(number - MOST_HELD)));
}

static void apply(struct journal_db *db, const struct receipt *receipt, const struct found *part)
{
	const struct sms_receipt *said = &receipt->said;
	enum attempt_state state = reports_state(said->status);

	journal_db_write(
		db,
		"UPDATE attempts SET state = ?, report_status = ?, reported_at = max(at, ?), "
		"error_text = ? WHERE message = ? AND (serial = ? OR (? AND state "
		"= " SQL_ATTEMPT_ACCEPTED "))",
		VALUES(db_number(state), db_number(said->status), db_number(receipt->at),
	               db_text(state == ATTEMPT_UNDELIVERED ? said->detail : NULL),
	               db_number(part->message), db_number(part->serial), db_number(said->whole)));
	outgoing_sum_up(db, part->message);
}

/* Only the journal's one writer comes here. */
static void tell_of_stray(const struct sms_receipt *said)
{
	static msec quiet_until;
	msec now = clock_now();

	log_write(now >= quiet_until ? LOG_WARNING : LOG_DEBUG,
	          "a receipt with the id %s fits no message of this node, or several; if rows stay "
	          "sent, see \"Receipts\" in the manual's page on SMPP",
	          said->id[0] ? said->id : said->text_id);
	if (now >= quiet_until)
		quiet_until = now + HOUR;
}

/* True if it taught something of the centre's bases. */
static bool place(struct journal_db *db, const struct receipt *receipt)
{
	const struct sms_receipt *said = &receipt->said;
	struct scope scope = scope_of(receipt);
	int64_t unanswered = find_unanswered(db, &scope);
	struct habits before = { 0 };
	struct found part;

	if (unanswered) {
		hold(db, receipt, unanswered);
		return false;
	}
	journal_db_read(db, "SELECT id_bases, text_id_bases FROM sims WHERE id = ?",
	                VALUES(db_number(receipt->sim)), read_habits, &before);

	/* Where there are two ids, it is the text's that a setting speaks of. */
	struct habits habits = before;
	enum match by_id =
		match_id(db, &scope, said->id, said->text_id[0] ? ID_BASES_UNKNOWN : said->bases,
	                 &habits.of_id, &part);
	enum match match = by_id == MATCH_FOUND ? by_id
	                                        : match_id(db, &scope, said->text_id, said->bases,
	                                                   &habits.of_text_id, &part);

	if (match == MATCH_FOUND && part.open && !part.several)
		apply(db, receipt, &part);
	else if (match != MATCH_FOUND && (match == MATCH_UNCERTAIN || by_id == MATCH_UNCERTAIN))
		hold(db, receipt, 0);
	else if (match != MATCH_FOUND || part.several)
		tell_of_stray(said);
	if (habits.of_id == before.of_id && habits.of_text_id == before.of_text_id)
		return false;
	journal_db_write(db, "UPDATE sims SET id_bases = ?, text_id_bases = ? WHERE id = ?",
	                 VALUES(db_number(habits.of_id), db_number(habits.of_text_id),
	                        db_number(receipt->sim)));
	return true;
}

struct held {
	struct receipt *items;
	size_t count;
	size_t capacity;
};

static void read_held(void *context, const struct db_value *cells)
{
	struct held *held = context;

	held->items = memory_grow(held->items, held->count, &held->capacity, sizeof *held->items);

	struct receipt *receipt = &held->items[held->count++];
	struct sms_receipt *said = &receipt->said;
	receipt->sim = db_to_number(&cells[0]);
	receipt->at = db_to_number(&cells[1]);
	db_to_text(&cells[2], said->id, sizeof said->id);
	db_to_text(&cells[3], said->text_id, sizeof said->text_id);
	said->bases = (enum id_bases)db_to_number(&cells[4]);
	db_to_text(&cells[5], said->recipient, sizeof said->recipient);
	db_to_text(&cells[6], said->sender, sizeof said->sender);
	said->status = (uint8_t)db_to_number(&cells[7]);
	db_to_text(&cells[8], said->detail, sizeof said->detail);
	said->whole = db_to_number(&cells[9]);
}

static bool place_held(struct journal_db *db, int64_t awaits)
{
	struct held held = { 0 };
	bool taught = false;

	journal_db_read(
		db,
		"SELECT sim, at, id, text_id, bases, recipient, sender, status, detail, whole "
		"FROM held_receipts WHERE awaits = ? ORDER BY number",
		VALUES(db_number(awaits)), read_held, &held);
	if (held.count)
		journal_db_write(db, "DELETE FROM held_receipts WHERE awaits = ?",
		                 VALUES(db_number(awaits)));
	for (size_t i = 0; i < held.count; i++)
		taught |= place(db, &held.items[i]);
	free(held.items);
	return taught;
}

void receipts_release(struct journal_db *db, int64_t message)
{
	if (place_held(db, message))
		place_held(db, 0);
}

void receipts_take(struct journal_db *db, int64_t sim, const struct sms_receipt *receipt)
{
	if (place(db, &(struct receipt){ sim, clock_steady(), *receipt }))
		place_held(db, 0);
}
