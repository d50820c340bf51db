#include "journal/incoming.h"

#include "journal/internal.h"

#include <sodium.h>
#include <string.h>

static int64_t random_mark(void)
{
	uint64_t bits = 0;

	randombytes_buf(&bits, sizeof bits);
	return (int64_t)(bits >> 4) + 1;
}

/* References get reused, so of several messages that lack this piece, the newest gets it. */
static int64_t message_for(struct ledger *ledger, const struct received_part *part,
                           struct sms_piece piece)
{
	const struct db_value values[] = { db_text(part->database),
		                           db_text(part->modem),
		                           db_text(part->tpdu ? part->tpdu->deliver.from : ""),
		                           db_number(piece.reference),
		                           db_number(piece.total),
		                           db_number(piece.number),
		                           db_number(random_mark()) };
	int64_t id = ledger_number(
		ledger,
		"SELECT max(id) FROM inbound INDEXED BY inbound_open WHERE sequence IS NULL AND "
		"database = ?1 AND modem = ?2 AND sender = ?3 AND reference = ?4 AND total = ?5 "
		"AND "
		"NOT EXISTS (SELECT 1 FROM inbound_parts WHERE inbound = id AND number = ?6)",
		values, COUNT_OF(values) - 1);

	return id ? id
	          : ledger_insert(ledger,
	                          "INSERT INTO inbound (database, modem, sender, reference, total, "
	                          "mark, at) VALUES (?1, ?2, ?3, ?4, ?5, ?7, 0)",
	                          values, COUNT_OF(values));
}

static void receive(struct ledger *ledger, void *context)
{
	const struct received_part *part = context;
	const struct pdu *pdu = part->pdu;
	struct sms_piece piece = { .total = 1, .number = 1 };
	uint64_t fingerprint =
		part->tpdu ? part->tpdu->fingerprint : text_hash(pdu->octets, pdu->length);
	struct db_value now = db_number(clock_wall());

	if (!ledger_write(ledger,
	                  "INSERT OR IGNORE INTO seen (modem, fingerprint, at) VALUES (?, ?, ?)",
	                  VALUES(db_text(part->modem), db_number((int64_t)fingerprint), now)))
		return;
	if (part->tpdu)
		piece = part->tpdu->deliver.piece;
	struct db_value message = db_number(message_for(ledger, part, piece));
	ledger_write(ledger, "INSERT INTO inbound_parts (inbound, number, pdu) VALUES (?, ?, ?)",
	             VALUES(message, db_number(piece.number), db_bytes(pdu->octets, pdu->length)));
	ledger_write(ledger,
	             "UPDATE inbound SET at = ?, sequence = CASE WHEN total = (SELECT count(*) "
	             "FROM inbound_parts WHERE inbound = id) THEN ? END WHERE id = ?",
	             VALUES(now, db_number(ledger_next_sequence(ledger)), message));
}

bool journal_receive(struct journal *journal, const struct received_part *part)
{
	struct received_part copy = *part;

	return ledger_do(journal->ledger, receive, &copy);
}

struct call {
	char database[NAME_SIZE];
	char modem[NAME_SIZE];
	char caller[PDU_ADDRESS_SIZE];
	msec at;
};

static void note_call(struct ledger *ledger, void *context)
{
	const struct call *call = context;

	ledger_write(ledger,
	             "INSERT INTO inbound (database, modem, sender, reference, total, mark, at, "
	             "sequence) VALUES (?, ?, ?, 0, 0, ?, ?, ?)",
	             VALUES(db_text(call->database), db_text(call->modem), db_text(call->caller),
	                    db_number(random_mark()), db_number(call->at),
	                    db_number(ledger_next_sequence(ledger))));
}

void journal_call(struct journal *journal, const char *database, const char *modem,
                  const char *caller)
{
	struct call call = { .at = clock_wall() };

	TEXT_COPY(call.database, database);
	TEXT_COPY(call.modem, modem);
	TEXT_COPY(call.caller, caller);
	ledger_defer(journal->ledger, note_call, &call, sizeof call);
}

static void read_inbound(void *context, const struct db_value *cells)
{
	struct inbound_batch *batch = context;
	struct inbound *message = &batch->items[batch->count++];

	*message = (struct inbound){ .id = db_to_number(&cells[0]),
		                     .mark = db_to_number(&cells[1]),
		                     .received_at = db_to_number(&cells[3]),
		                     .total = (uint8_t)db_to_number(&cells[4]) };
	db_to_text(&cells[2], message->modem, sizeof message->modem);
	db_to_text(&cells[5], message->sender, sizeof message->sender);
	message->tried = db_to_number(&cells[6]);
	message->parts = memory_new(message->total, sizeof *message->parts);
}

static void read_part(void *context, const struct db_value *cells)
{
	struct inbound *message = context;
	size_t index = (size_t)db_to_number(&cells[0]) - 1;

	if (index >= message->total || cells[1].length > PDU_MAX_OCTETS)
		return;
	memcpy(message->parts[index].octets, cells[1].bytes, cells[1].length);
	message->parts[index].length = cells[1].length;
}

struct listing {
	const char *database;
	msec overdue;
	struct inbound_batch *batch;
};

#define OVERDUE "database = ?1 AND sequence IS NULL AND at < ?2"

static void list_inbound(struct ledger *ledger, void *context)
{
	const struct listing *listing = context;
	struct inbound_batch *batch = listing->batch;
	struct db_value database = db_text(listing->database);
	struct db_value overdue = db_number(listing->overdue);

	if (ledger_number(ledger, "SELECT 1 FROM inbound WHERE " OVERDUE " LIMIT 1",
	                  VALUES(database, overdue)))
		ledger_write(ledger, "UPDATE inbound SET sequence = ?3 WHERE " OVERDUE,
		             VALUES(database, overdue, db_number(ledger_next_sequence(ledger))));
	ledger_read(ledger,
	            "SELECT id, mark, modem, at, total, sender, tried FROM inbound WHERE database "
	            "= ? AND "
	            "sequence IS NOT NULL ORDER BY sequence, at, id LIMIT ?",
	            VALUES(database, db_number(INBOUND_BATCH)), read_inbound, batch);
	for (size_t i = 0; i < batch->count; i++)
		ledger_read(ledger, "SELECT number, pdu FROM inbound_parts WHERE inbound = ?",
		            VALUES(db_number(batch->items[i].id)), read_part, &batch->items[i]);
}

bool journal_inbound(struct journal *journal, const char *database, msec overdue,
                     struct inbound_batch *batch)
{
	batch->count = 0;
	return ledger_do(journal->ledger, list_inbound,
	                 &(struct listing){ database, overdue, batch });
}

void inbound_batch_free(struct inbound_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		free(batch->items[i].parts);
	batch->count = 0;
}

struct selection {
	const struct inbound *items;
	size_t count;
};

static void forget(struct ledger *ledger, void *context)
{
	const struct selection *selection = context;

	for (size_t i = 0; i < selection->count; i++) {
		struct db_value id = db_number(selection->items[i].id);

		ledger_write(ledger, "DELETE FROM inbound_parts WHERE inbound = ?", VALUES(id));
		ledger_write(ledger, "DELETE FROM inbound WHERE id = ?", VALUES(id));
	}
}

static void mark_tried(struct ledger *ledger, void *context)
{
	const struct selection *selection = context;

	for (size_t i = 0; i < selection->count; i++)
		ledger_write(ledger, "UPDATE inbound SET tried = 1 WHERE id = ?",
		             VALUES(db_number(selection->items[i].id)));
}

bool journal_try_inbound(struct journal *journal, const struct inbound *items, size_t count)
{
	return ledger_do(journal->ledger, mark_tried, &(struct selection){ items, count });
}

bool journal_forget_inbound(struct journal *journal, const struct inbound *items, size_t count)
{
	return !count || ledger_do(journal->ledger, forget, &(struct selection){ items, count });
}

struct orphans {
	const struct config *config;
	int64_t count;
};

static void read_orphans(void *context, const struct db_value *cells)
{
	struct orphans *orphans = context;

	if (!config_database(orphans->config, cells[0].bytes))
		orphans->count += db_to_number(&cells[1]);
}

static void count_orphans(struct ledger *ledger, void *orphans)
{
	ledger_read(ledger, "SELECT database, count(*) FROM inbound GROUP BY database", NO_VALUES,
	            read_orphans, orphans);
}

bool journal_count_orphans(struct journal *journal, const struct config *config, int64_t *count)
{
	struct orphans orphans = { config, 0 };
	bool counted = ledger_do(journal->ledger, count_orphans, &orphans);

	*count = orphans.count;
	return counted;
}
