/*
 * A centre's messages have no stamp and no id, and a person may well write "YES" twice. So an equal
 * message counts as a repeat only if the first one's acknowledgement may have been lost: it came on
 * a connection of the same account, which ended before the centre showed that it had read on.
 */
#include "journal/arrivals.h"

#include "base/log.h"
#include "journal/internal.h"
#include "journal/joining.h"
#include "sms/header.h"

#include <string.h>

/* A centre that still has a message offers it soon: on another bind, or after the next one. */
static const msec REPEAT_WITHIN = 2 * MINUTE;
static const msec LONGEST_WAIT_FOR_BIND = HOUR;

struct taking {
	const struct journal *journal;
	int64_t sim;
	const struct reception *reception;
	const struct channel_arrivals *arrivals;
	int repeats;
};

static bool note_unconfirmed(struct journal_db *db, const struct taking *taking,
                             const struct sms_incoming *message, const struct buffer *record)
{
	const char *account = taking->reception->sim;
	uint64_t hash =
		text_hash(record->bytes, record->length) + text_hash(account, strlen(account));
	struct db_value fingerprint = db_number((int64_t)hash);
	struct db_value run = db_text(taking->journal->run);
	msec within =
		message->connected_for < REPEAT_WITHIN ? LONGEST_WAIT_FOR_BIND : REPEAT_WITHIN;
	bool repeated = journal_db_write(
		db,
		"DELETE FROM unconfirmed WHERE rowid = (SELECT rowid FROM unconfirmed WHERE "
		"fingerprint = ? AND open_in IS NOT ? AND at > ?)",
		VALUES(fingerprint, run, db_number(journal_older_than(taking->journal, within))));

	journal_db_write(db,
	                 "INSERT INTO unconfirmed (connection, serial, fingerprint, open_in, at) "
	                 "VALUES (?, ?, ?, ?, ?)",
	                 VALUES(db_number(message->connection), db_number(message->serial),
	                        fingerprint, run, db_number(clock_steady())));
	return repeated;
}

static void take_message(struct journal_db *db, struct taking *taking,
                         const struct sms_incoming *given)
{
	struct sms_incoming message = *given;
	struct sms_deliver deliver = { .protocol = message.protocol,
		                       .data = sms_user_data_of(&message.body) };
	struct buffer record = { 0 };

	if (deliver_is_silent(&deliver))
		return;
	if (!message.piece.number || message.piece.number > message.piece.total)
		message.piece = header_read(&deliver.data).piece;
	deliver.piece = message.piece;
	TEXT_COPY(deliver.from, message.from);
	sms_incoming_write(&message, &record);
	if (note_unconfirmed(db, taking, &message, &record))
		taking->repeats++;
	else
		joining_take_record(db, taking->journal, taking->reception, &deliver, &record);
	buffer_free(&record);
}

static void take(struct journal_db *db, void *context)
{
	struct taking *taking = context;
	const struct channel_arrivals *arrivals = taking->arrivals;

	for (size_t i = 0; i < arrivals->receipt_count; i++)
		receipts_take(db, taking->sim, &arrivals->receipts[i]);
	for (size_t i = 0; i < arrivals->message_count; i++)
		take_message(db, taking, &arrivals->messages[i]);
}

bool journal_take_arrivals(struct journal *journal, int64_t sim, const struct reception *reception,
                           const struct channel_arrivals *arrivals)
{
	struct taking taking = { journal, sim, reception, arrivals, 0 };

	if (!journal_db_do(journal->db, take, &taking))
		return false;
	if (taking.repeats)
		log_info("link %s: dropped %d part(s) that the centre sent again after a lost "
		         "connection",
		         reception->modem, taking.repeats);
	return true;
}

static void confirm(struct journal_db *db, void *context)
{
	const int64_t *mark = context;

	journal_db_write(db, "DELETE FROM unconfirmed WHERE connection = ? AND serial <= ?",
	                 VALUES(db_number(mark[0]), db_number(mark[1])));
}

void journal_confirm_arrivals(struct journal *journal, int64_t connection, int64_t serial)
{
	const int64_t mark[] = { connection, serial };

	journal_db_defer(journal->db, confirm, mark, sizeof mark);
}

static void note_disconnection(struct journal_db *db, void *connection)
{
	journal_db_write(db, "UPDATE unconfirmed SET open_in = NULL WHERE connection = ?",
	                 VALUES(db_number(*(const int64_t *)connection)));
}

void journal_note_disconnection(struct journal *journal, int64_t connection)
{
	journal_db_defer(journal->db, note_disconnection, &connection, sizeof connection);
}
