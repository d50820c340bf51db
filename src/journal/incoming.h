/* Received parts, from the modem until their message is in the inbox. */
#pragma once

#include "base/buffer.h"
#include "journal/journal.h"
#include "sms/pdu.h"

/*
 * Where something came in. It goes to the database that last wrote to its sender through that SIM,
 * and otherwise to `inbox`.
 */
struct reception {
	const struct config *config; /* the current one */
	const char *modem;
	const char *sim; /* its name; "" if that is not known */
	const char *inbox;
};

/* `tpdu` is a deliver, or NULL if the PDU is unreadable. A repeated part is logged and dropped. */
MUST_USE bool journal_take_part(struct journal *journal, const struct reception *reception,
                                const struct pdu *pdu, const struct sms_tpdu *tpdu);
/* A rejected call travels like a message that has no parts. */
MUST_USE bool journal_take_call(struct journal *journal, const struct reception *reception,
                                const char *caller);

/* A message that is whole, or has waited long enough. */
struct inbound {
	int64_t id;
	int64_t mark; /* random, so that it means the same even to a restored journal */
	char modem[NAME_SIZE];
	char sender[PDU_ADDRESS_SIZE];
	msec received_at; /* on the steady clock */
	bool tried;       /* see journal_try_inbound */
	bool screened;    /* see journal_screen_inbound */
	bool restored;    /* the journal is a copy, whose original may have put it into the inbox */
	int refusals;
	char *inbox_ids; /* a JSON array, or NULL; see journal_keep_inbox_ids */
	size_t total;
	struct pdu *parts;      /* `total` of them; a missing one has length 0 */
	struct buffer *records; /* the same, for parts that came over a link */
};

enum {
	INBOUND_BATCH = 64
};

/* Release it also after a failure. */
struct inbound_batch {
	struct inbound items[INBOUND_BATCH];
	size_t count;
};

/*
 * The head of the queue, always in the same order. Messages whose last part came before `overdue`
 * join its end. So do a few refused ones whose time has come, when nothing else is in it.
 */
MUST_USE bool journal_inbound(struct journal *journal, const char *database, msec overdue,
                              struct inbound_batch *batch);
/* Those that are not screened, wherever they are in the queue, by id from `after` on. */
MUST_USE bool journal_unscreened(struct journal *journal, const char *database, int64_t after,
                                 struct inbound_batch *batch);
void inbound_batch_free(struct inbound_batch *batch);

/* Call before writing these to a table that has no transactions. */
MUST_USE bool journal_try_inbound(struct journal *journal, const struct inbound *items,
                                  size_t count);
/* Stores the `inbox_ids` that they are about to get. */
MUST_USE bool journal_keep_inbox_ids(struct journal *journal, const struct inbound *items,
                                     size_t count);
/* Stores which of them are `screened`: no opt-out, or one that is on the blocklist already. */
MUST_USE bool journal_screen_inbound(struct journal *journal, const struct inbound *items,
                                     size_t count);
/* The inbox refused it. It leaves the queue, and comes back after a wait that grows. */
MUST_USE bool journal_refuse_inbound(struct journal *journal, const struct inbound *item,
                                     const struct fault *why);
/* These are in the inbox now. */
MUST_USE bool journal_forget_inbound(struct journal *journal, const struct inbound *items,
                                     size_t count);

/* How many wait because the inbox has refused them, and why it refused the oldest. */
MUST_USE bool journal_count_refused(struct journal *journal, const char *database, int64_t *count,
                                    struct fault *reason);
/* How many wait for a database that `config` does not have, and which those are. */
MUST_USE bool journal_find_orphans(struct journal *journal, const struct config *config,
                                   int64_t *count, struct buffer *names);
