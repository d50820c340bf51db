/*
 * Emptying the modem's stores, one command at a time so that a part can go between any two.
 *
 * A notice only schedules a sweep of a store: modems name the wrong store, or a slot that is not
 * ready. A sweep begins with a listing (AT+CMGL). Where that is refused or unanswered, or shows
 * less than the modem counts, the slots are read one by one, which is called a scan here.
 *
 * Nothing is deleted until a whole listing or scan is saved; deletion.c says why.
 */
#pragma once

#include "modem/at.h"
#include "modem/pdu_receiver.h"

enum {
	STORE_SM,
	STORE_ME,
	STORE_SR,
	STORE_COUNT,
	STORE_MAX_NOTICES = 8,
	STORE_MAX_SILENT = 3,      /* slots, after which a scan is given up */
	STORE_MAX_DELETIONS = 256, /* a longer listing takes several rounds */
	STORE_MAX_KEPT = 64,       /* parts; any others are saved again, and dropped as repeats */
	STORE_RARE_POLL = 4,       /* check intervals */
	STORE_UNKNOWN = -1         /* as a count */
};

#define STORE_RESWEEP_DELAY ((msec)500)

/* What one listing or scan has shown. */
struct contents {
	int saved;
	int kept;     /* saved by an earlier sweep, which put off their deletion */
	int outgoing; /* blank records too */
	int unwanted;
	uint64_t checksum; /* of those that were saved */
};

static inline int contents_count(const struct contents *contents)
{
	return contents->saved + contents->kept + contents->outgoing + contents->unwanted;
}

/* A wait that doubles with each failure. */
struct backoff {
	unsigned failures;
	msec until;
};

struct store {
	bool refused;
	msec poll_at;
	msec sweep_at;                  /* NEVER unless a sweep is scheduled */
	int notices[STORE_MAX_NOTICES]; /* announced slots that no listing has shown yet */
	size_t notice_count;

	int used; /* as the modem counts */
	int capacity;
	msec count_at;
	struct contents contents;
	unsigned repeats; /* sweeps in a row that found the same saved messages again */

	bool lists_too_few;  /* so only scans tell its contents */
	int hidden;          /* counted, but not shown by the last scan */
	int used_after_scan; /* while the count is this, another scan would find nothing new */
	struct backoff rescan;
	bool retry_due;               /* that scan also retries the listing and silent slots */
	int silent[STORE_MAX_SILENT]; /* slots whose reading went unanswered */
	size_t silent_count;
};

/* A slot that is to be emptied. */
struct deletion {
	int index;
	bool unsaved; /* an operator asked for its deletion */

	/* The rest is 0 unless it holds a part of a long message. */
	bool must_verify; /* it has to be read again first */
	bool whole;       /* the sweep has found all the other parts too */
	bool first;       /* of those that it has found; a SIM600 deletes no other */
	struct sms_piece piece;
	uint64_t sender; /* a hash */
	uint64_t fingerprint;
};

/* Parts that are saved, but stay in their slots while others of their message may come. */
struct kept_parts {
	uint64_t fingerprints[STORE_MAX_KEPT]; /* a ring */
	size_t count;
	msec until;
};

/* The sweep of the selected store that is under way. */
struct sweep {
	enum {
		SWEEP_OVER,
		SWEEP_COUNT,
		SWEEP_SCAN
	} next;
	bool listed;
	int listed_count;
	bool made_room; /* by a deletion, since the last reading */
	bool expected;  /* what it finds is no sign that notices are missing */
	int scan_index;
	struct contents found;
	size_t pieces;
	bool failed; /* the owner could not save a PDU */

	enum {
		NOT_READING,
		READING,
		VERIFYING,
		OVERDUE /* the answer may yet come */
	} reading;
	int read_index;
};

enum freeing {
	FREE_NOTHING,
	FREE_OUTGOING,
	FREE_UNREADABLE /* and outgoing */
};

struct storage {
	struct at *at;
	struct pdu_receiver *receiver;
	const struct modem_config *config;

	struct store stores[STORE_COUNT];
	int primary; /* where messages should arrive; selected unless another is being read */
	int arrival; /* where the modem says that they do; STORE_UNKNOWN for SM and ME together */
	int selected;
	bool had_turn; /* since it was selected, so that another store may have its own */
	int arguments; /* that AT+CPMS takes; 0 if it takes none and only `primary` can be read */
	bool primary_is_fixed;
	bool routes_messages; /* set by the owner: the modem needs no slot for most */

	struct sweep sweep;
	struct deletion deletions[STORE_MAX_DELETIONS]; /* of the selected store */
	size_t deletion_count;
	struct backoff listing; /* after silence, as each try holds up sending */
	struct backoff deleting;
	bool lists_slowly;
	bool deletes_with_flag;
	bool deletes_parts_together; /* known of the model, or seen */
	struct kept_parts kept;
	enum freeing freeing;
	int freed;

	bool announced;        /* a notice has come that nothing found accounts for */
	bool unannounced;      /* messages turn up without notices, so polls are frequent */
	bool just_unannounced; /* the last sweep found such a message */
	unsigned missing_notices;
	bool warned;             /* of missing notices, in the log */
	bool swept;              /* the primary store has had its first sweep */
	bool reports_in_primary; /* so a notice that says so can be believed */
	bool got_notice;         /* a notice or a routed PDU has come on this port */
	enum {
		MISSED_NOTHING,
		MISSED_UNSTORED,
		MISSED_CDMA
	} missed; /* what the modem has announced since the last message that could be taken */
};

extern const char *const store_names[STORE_COUNT];

/* storage.c: which store, and when */

/* Also forgets all that was learnt, as for another SIM. */
void storage_init(struct storage *storage, struct at *at, struct pdu_receiver *receiver);
void storage_set_up(struct storage *storage);
/* Takes notices and stored PDUs. */
void storage_on_token(struct storage *storage, const struct at_token *token);
/* When storage_step next has work, with or without the polls that are only a safety net. */
msec storage_due(const struct storage *storage, bool polls);
void storage_step(struct storage *storage, bool polls);
/* Schedules a sweep of every store. Sweeps delete `what` until `freeing` is cleared. */
void storage_begin_freeing(struct storage *storage, enum freeing what);

/* The store that messages arrive in is full, and the other has room. */
bool storage_will_switch_primary(const struct storage *storage);
void storage_schedule_sweep(struct storage *storage, int store, msec when);
void store_forget_notice(struct store *store, int index);
/* STORE_UNKNOWN if it is none of ours. */
int store_named(const char *name);

/* slots.c: reading the selected store. Each sends at most one command. */

void slots_begin_sweep(struct storage *storage);
void slots_count(struct storage *storage);
void slots_scan_next(struct storage *storage);
void slots_read_noticed(struct storage *storage);
void slots_on_token(struct storage *storage, const struct at_token *token);

void slots_sweep_again_soon(struct storage *storage);
/* A first failure may be chance, so the second try comes at once. */
void slots_back_off(const struct storage *storage, struct backoff *backoff);
/* Whether the command itself was left unanswered, as opposed to the modem going away. */
bool slots_timed_out(const struct storage *storage, enum at_status status);

/* deletion.c: emptying its slots. `tpdu` is NULL for a PDU that cannot be decoded. */

void deletion_queue_saved(struct storage *storage, int index, const struct sms_tpdu *tpdu);
void deletion_queue_unsaved(struct storage *storage, int index);
/* Then it has been saved already. */
bool deletion_was_put_off(struct storage *storage, const struct sms_tpdu *tpdu);
void deletion_note_read_again(struct storage *storage, const struct sms_tpdu *tpdu);
/* Works on the first in the queue, with at most one command. */
void deletion_step(struct storage *storage);
bool deletion_empty_slot(struct storage *storage, int index);

/* reception.c: what keeps messages from coming in */

/* Counts only the entries that a sweep will not delete. */
bool store_is_full(const struct store *store);
/* Entries that the modem counts but does not show. */
int storage_hidden(const struct storage *storage);
enum reception_state reception_judge(const struct storage *storage, const char **cause,
                                     struct fault *why);
