/*
 * Received parts, until their message is whole. Senders reuse references, and some have only one,
 * so the service centre's stamps decide which of several messages a part belongs to.
 */
#include "journal/joining.h"

#include "base/buffer.h"
#include "base/log.h"
#include "journal/correspondents.h"
#include "journal/internal.h"

#include <sodium.h>
#include <string.h>

/* A phone sends a message's parts one after the other. Those further apart wait for a closer one.
 */
static const msec USUAL_SPREAD = 3 * MINUTE;
/* If no closer one comes, parts this far apart are still one message. */
static const msec WIDEST_SPREAD = DAY;
/* Without a stamp, equal parts that come further apart than this are two messages. */
static const msec UNSTAMPED_REPEAT = HOUR;

enum {
	RELEASE_BATCH = 256
};

int64_t joining_new_mark(void)
{
	uint64_t bits = 0;

	randombytes_buf(&bits, sizeof bits);
	return (int64_t)(bits >> 4) + 1;
}

struct arrival {
	const struct journal *journal;
	const struct reception *reception;
	const struct pdu *pdu;
	struct sms_deliver deliver; /* of an unreadable PDU, only `piece` is set */
	uint64_t pdu_fingerprint;
	uint64_t fingerprint;
	bool repeated;
};

/* Leaves out the flags of the first octet, which a centre may change when it delivers again. */
static uint64_t fingerprint_of(const struct sms_deliver *deliver)
{
	const struct sms_user_data *data = &deliver->data;
	struct buffer all = { 0 };

	buffer_format(&all, "%s %lld %u %u %u ", deliver->from, (long long)deliver->sent_at,
	              deliver->protocol, deliver->scheme, data->header_length);
	buffer_add(&all, data->header, data->header_length);
	buffer_add(&all, data->payload, data->payload_length);
	uint64_t fingerprint = text_hash(all.bytes, all.length);

	buffer_free(&all);
	return fingerprint;
}

/*
 * A centre gives no two messages to one phone the same stamp (TS 23.040 9.2.3.11). A row of `seen`
 * names the SIM if that is known, or the modem; one that an earlier release wrote has the PDU's
 * own fingerprint.
 */
static bool note_seen(struct journal_db *db, const struct arrival *arrival, msec now)
{
	const struct reception *reception = arrival->reception;
	struct db_value receiver = db_text(reception->sim[0] ? reception->sim : reception->modem);
	struct db_value fingerprint = db_number((int64_t)arrival->fingerprint);
	msec since = arrival->deliver.sent_at
	                     ? -NEVER
	                     : journal_older_than(arrival->journal, UNSTAMPED_REPEAT);
	bool seen = journal_db_number(
		db, "SELECT 1 FROM seen WHERE fingerprint IN (?, ?) AND modem IN (?, ?) AND at > ?",
		VALUES(fingerprint, db_number((int64_t)arrival->pdu_fingerprint), receiver,
	               db_text(reception->modem), db_number(since)));

	/* Renewed each time, so that a part which a modem cannot delete is never forgotten. */
	journal_db_write(db, "REPLACE INTO seen (modem, fingerprint, at) VALUES (?, ?, ?)",
	                 VALUES(receiver, fingerprint, db_number(now)));
	return seen;
}

/*
 * Of the messages that lack this piece, the one whose stamps are in order with its stamp, and
 * nearest to it. Where a stamp is missing, the newest.
 */
static int64_t find_message(struct journal_db *db, const struct arrival *arrival)
{
	const struct sms_deliver *deliver = &arrival->deliver;

	if (deliver->piece.total == 1)
		return 0;
	return journal_db_number(
		db,
		"SELECT id FROM (SELECT i.id, min(abs(p.sent_at - NULLIF(?7, 0))) distance, "
		"max((p.sent_at - NULLIF(?7, 0)) * (p.number - ?6) < 0) out_of_order "
		"FROM inbound i INDEXED BY inbound_open JOIN inbound_parts p ON p.inbound = i.id "
		"WHERE sequence IS NULL AND (modem = ?1 OR sim = ?2) AND sender = ?3 AND "
		"reference = ?4 AND total = ?5 GROUP BY i.id HAVING NOT max(p.number = ?6)) "
		"WHERE coalesce(distance, 0) <= ?8 ORDER BY coalesce(out_of_order, 0), "
		"coalesce(distance, ?8), iif(distance IS NULL, -id, id) LIMIT 1",
		VALUES(db_text(arrival->reception->modem), db_text(arrival->reception->sim),
	               db_text(deliver->from), db_number(deliver->piece.reference),
	               db_number(deliver->piece.total), db_number(deliver->piece.number),
	               db_number(deliver->sent_at), db_number(USUAL_SPREAD)));
}

static int64_t open_message(struct journal_db *db, const struct arrival *arrival)
{
	const struct reception *reception = arrival->reception;
	const struct sms_deliver *deliver = &arrival->deliver;
	char database[NAME_SIZE];

	correspondents_route(db, arrival->journal, reception, deliver->from, database);
	return journal_db_insert(
		db,
		"INSERT INTO inbound (database, modem, sim, sender, reference, total, mark, at) "
		"VALUES (?, ?, NULLIF(?, ''), ?, ?, ?, ?, 0)",
		VALUES(db_text(database), db_text(reception->modem), db_text(reception->sim),
	               db_text(deliver->from), db_number(deliver->piece.reference),
	               db_number(deliver->piece.total), db_number(joining_new_mark())));
}

static void add_part(struct journal_db *db, const struct arrival *arrival, struct db_value record,
                     msec now)
{
	const struct pdu *pdu = arrival->pdu;
	int64_t found = find_message(db, arrival);
	struct db_value message = db_number(found ? found : open_message(db, arrival));

	journal_db_write(db,
	                 "INSERT INTO inbound_parts (inbound, number, pdu, sent_at, record) "
	                 "VALUES (?, ?, ?, NULLIF(?, 0), ?)",
	                 VALUES(message, db_number(arrival->deliver.piece.number),
	                        db_bytes(pdu->octets, pdu->length),
	                        db_number(arrival->deliver.sent_at), record));
	journal_db_write(db,
	                 "UPDATE inbound SET at = ?, sequence = CASE WHEN total = (SELECT count(*) "
	                 "FROM inbound_parts WHERE inbound = id) THEN ? END WHERE id = ?",
	                 VALUES(db_number(now), db_number(journal_db_next_sequence(db)), message));
}

static void take_part(struct journal_db *db, void *context)
{
	struct arrival *arrival = context;
	msec now = clock_steady();

	arrival->repeated = note_seen(db, arrival, now);
	if (!arrival->repeated)
		add_part(db, arrival, db_text(NULL), now);
}

void joining_take_record(struct journal_db *db, const struct journal *journal,
                         const struct reception *reception, const struct sms_deliver *deliver,
                         const struct buffer *record)
{
	struct arrival arrival = { journal, reception, &(struct pdu){ .length = 0 },
		                   .deliver = *deliver };

	add_part(db, &arrival, db_bytes(record->bytes, record->length), clock_steady());
}

bool journal_take_part(struct journal *journal, const struct reception *reception,
                       const struct pdu *pdu, const struct sms_tpdu *tpdu)
{
	struct arrival arrival = { journal, reception, pdu,
		                   .deliver.piece = { .total = 1, .number = 1 } };

	if (tpdu)
		arrival.deliver = tpdu->deliver;
	arrival.pdu_fingerprint = tpdu ? tpdu->fingerprint : text_hash(pdu->octets, pdu->length);
	arrival.fingerprint = tpdu ? fingerprint_of(&tpdu->deliver) : arrival.pdu_fingerprint;
	if (!journal_db_do(journal->db, take_part, &arrival))
		return false;
	if (arrival.repeated)
		log_info("modem %s: dropped a repeat of part %u of %u of a message, with the same "
		         "sender, stamp and content",
		         reception->modem, arrival.deliver.piece.number,
		         arrival.deliver.piece.total);
	return true;
}

/* Another open message with the same sender and reference, which has none of this one's pieces. */
static int64_t find_rest(struct journal_db *db, struct db_value message)
{
	return journal_db_number(
		db,
		"SELECT rest.id FROM inbound i JOIN inbound rest INDEXED BY inbound_open "
		"USING (sender, reference, total) JOIN inbound_parts p ON p.inbound = i.id "
		"JOIN inbound_parts q ON q.inbound = rest.id WHERE i.id = ? AND "
		"rest.sequence IS NULL AND (rest.modem = i.modem OR rest.sim = i.sim) "
		"GROUP BY rest.id HAVING NOT max(p.number = q.number) AND "
		"min(abs(p.sent_at - q.sent_at)) <= ? "
		"ORDER BY min(abs(p.sent_at - q.sent_at)) LIMIT 1",
		VALUES(message, db_number(WIDEST_SPREAD)));
}

static void merge(struct journal_db *db, struct db_value message, struct db_value rest)
{
	journal_db_write(db, "UPDATE inbound_parts SET inbound = ? WHERE inbound = ?",
	                 VALUES(message, rest));
	journal_db_write(db,
	                 "UPDATE inbound SET at = max(at, (SELECT at FROM inbound WHERE id = ?2)) "
	                 "WHERE id = ?1",
	                 VALUES(message, rest));
	journal_db_write(db, "DELETE FROM inbound WHERE id = ?", VALUES(rest));
}

static void release(struct journal_db *db, struct db_value message, msec overdue)
{
	for (int64_t rest; (rest = find_rest(db, message));) {
		/* While the rest may still get closer parts of its own, both wait. */
		if (journal_db_number(db, "SELECT at >= ? FROM inbound WHERE id = ?",
		                      VALUES(db_number(overdue), db_number(rest))))
			return;
		merge(db, message, db_number(rest));
	}
	journal_db_write(db, "UPDATE inbound SET sequence = ? WHERE id = ?",
	                 VALUES(db_number(journal_db_next_sequence(db)), message));
}

struct overdue {
	int64_t ids[RELEASE_BATCH];
	size_t count;
};

static void read_overdue(void *context, const struct db_value *cells)
{
	struct overdue *overdue = context;

	overdue->ids[overdue->count++] = db_to_number(&cells[0]);
}

void joining_release(struct journal_db *db, const char *database, msec overdue)
{
	struct overdue messages = { .count = 0 };

	journal_db_read(db,
	                "SELECT id FROM inbound WHERE database = ? AND retry_at IS NULL AND "
	                "sequence IS NULL AND at < ? ORDER BY at LIMIT ?",
	                VALUES(db_text(database), db_number(overdue), db_number(RELEASE_BATCH)),
	                read_overdue, &messages);
	for (size_t i = 0; i < messages.count; i++)
		release(db, db_number(messages.ids[i]), overdue);
}
