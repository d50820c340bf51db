/* Received parts, from the modem until their message is in the inbox. */
#pragma once

#include "journal/journal.h"
#include "sms/pdu.h"

struct received_part {
	const char *database;
	const char *modem;
	const struct pdu *pdu;
	const struct sms_tpdu *tpdu; /* a deliver; NULL if the PDU is unreadable */
};

/* A part that was seen before is dropped. */
MUST_USE bool journal_receive(struct journal *journal, const struct received_part *part);

/* Deferred. A rejected call travels like a message that has no parts. */
void journal_call(struct journal *journal, const char *database, const char *modem,
                  const char *caller);

/* A message that is whole, or has waited long enough. */
struct inbound {
	int64_t id;
	int64_t mark; /* random, so that it means the same even to a restored journal */
	char modem[NAME_SIZE];
	char sender[PDU_ADDRESS_SIZE];
	msec received_at;
	bool tried; /* see journal_try_inbound */
	size_t total;
	struct pdu *parts; /* `total` of them; a missing one has length 0 */
};

enum {
	INBOUND_BATCH = 64
};

struct inbound_batch {
	struct inbound items[INBOUND_BATCH];
	size_t count;
};

/*
 * The oldest that are ready, always in the same order. Messages whose last part came before
 * `overdue` are ready too. Release the batch also after a failure.
 */
MUST_USE bool journal_inbound(struct journal *journal, const char *database, msec overdue,
                              struct inbound_batch *batch);
void inbound_batch_free(struct inbound_batch *batch);

/* Call before writing these to a table that has no transactions. */
MUST_USE bool journal_try_inbound(struct journal *journal, const struct inbound *items,
                                  size_t count);
/* These are in the inbox now. */
MUST_USE bool journal_forget_inbound(struct journal *journal, const struct inbound *items,
                                     size_t count);

/* How many wait for a database that `config` does not have. */
MUST_USE bool journal_count_orphans(struct journal *journal, const struct config *config,
                                    int64_t *count);
