/* The journal's record of outgoing messages. See journal.h for what holds for every call. */
#pragma once

#include "journal/journal.h"
#include "journal/spending.h"
#include "sms/incoming.h"

/* What identifies a message. */
struct message_identity {
	struct row_claim claim;
	uint64_t fingerprint; /* of its creation time, recipient and body */
	struct sms_number to;
	uint64_t content; /* of recipient and body; on the native table a save may round the time */
	/* In other people's tables the fingerprint is of one claim, and `content` includes the
	 * time. */
	bool known_by_content;
	msec created_at;
	/* Only for the usage figures; NULL for none. Whoever made the identity owns them. */
	char *campaign;
	char *created_by;
};

/* How far it has come. Parts go strictly in order. */
struct message_progress {
	int64_t entry; /* 0 until the journal has one */
	int64_t sim;   /* once a part has left, the rest must use this */
	uint8_t reference;
	sms_language language;
	int parts_done;
	int serial;   /* of the last part tried */
	int attempts; /* 1, and 1 more for each retry */
	int failures; /* of the part that is next */
	struct sms_style style;
	int64_t usage_line; /* of its last try, if that was in this run; else 0 */
};

/* These are stored. */
enum attempt_state {
	ATTEMPT_GOING = 0,
	ATTEMPT_FAILED = 1,
	ATTEMPT_ACCEPTED = 2,
	ATTEMPT_DOUBTFUL = 3,
	ATTEMPT_DELIVERED = 4,
	ATTEMPT_UNDELIVERED = 5
};

/*
 * Call before claiming rows that still carry a token: their resend was accepted, so their
 * earlier results no longer stand in the way. A token counts once, in case that is rolled back too.
 */
MUST_USE bool journal_expect_resends(struct journal *journal, const char *database,
                                     const struct row_claim *claims, size_t count);

struct admission {
	const struct message_identity *identity;
	/* Out: */
	bool to_send;   /* if not, the journal has its result and will write it back */
	bool went_back; /* it has that result from another claim, of which the row knew nothing */
	struct message_progress progress;
	msec retry_at; /* on the steady clock */
	bool doubted;  /* its last try may have left */
};

/* Looks up rows that are `sending` under this node's name. */
MUST_USE bool journal_admit(struct journal *journal, const char *database,
                            struct admission *admissions, size_t count);

/* True only if it is certain that this node made the claim, and has done nothing under it. */
bool journal_claim_is_unused(struct journal *journal, const struct row_claim *claim);
/* Makes the messages whose first part is in flight appear among the changes. */
MUST_USE bool journal_list_parts_in_flight(struct journal *journal, const char *database);

enum part_permission {
	PART_MAY_GO,
	PART_IS_STALE, /* a report has moved the message on meanwhile */
	PART_OVER_LIMIT,
	PART_NOT_RECORDED
};

struct part_intent {
	const char *database;
	const char *modem;
	const struct message_identity *identity;
	int parts;
	int span; /* how many of them go now */
	bool want_report;
	bool by_link;
	bool start_over;                  /* send it all again, as a new entry */
	struct recipient_charge charge;   /* none if its limit is 0 */
	struct message_progress progress; /* in, and out if the part may go */
	enum part_permission permission;  /* out */
};

/* Records, durably and with one sync, that each message's next part is about to go. */
void journal_begin_parts(struct journal *journal, struct part_intent *intents, size_t count);

struct part_result {
	struct message_progress progress; /* as it is after this part */
	enum attempt_state state;         /* failed, accepted or doubtful */
	int reference;                    /* -1 if the modem named none */
	enum row_status status;           /* ROW_SENDING, unless this ends the message badly */
	struct row_error error;
	msec at;       /* now, on any clock */
	msec retry_at; /* on the same clock; 0 for none */
	int span;
	bool completes; /* all of the message has left now */
	bool by_link;
	char id[SMS_ID_SIZE];
};

/* Deferred. */
void journal_end_part(struct journal *journal, const struct part_result *result);

/* Deferred. The modem has said after all that this doubtful part left. `reference` may be -1. */
void journal_accept_late(struct journal *journal, const struct message_progress *progress,
                         int reference);

struct conclusion {
	char database[NAME_SIZE];
	struct message_identity identity;
	int64_t entry; /* may be 0 */
	enum row_status status;
	struct row_error error;
};

/* Deferred. Ends a message without trying a part. */
void journal_conclude(struct journal *journal, const struct conclusion *conclusion);

struct journal_change {
	int64_t entry;
	int64_t sequence;
	int parts_done;
};

/*
 * The messages that changed after sequence number `after`, oldest first. `*count` is in and out.
 * Their times are on the steady clock.
 */
MUST_USE bool journal_changes(struct journal *journal, const char *database, int64_t after,
                              struct journal_change *changes, struct row_result *results,
                              size_t *count);
/* Fills in a trace for each of them. */
MUST_USE bool journal_trace(struct journal *journal, const struct journal_change *changes,
                            struct part_trace *traces, size_t count);
/* Counts them, up to 100,000. */
MUST_USE bool journal_count_changes(struct journal *journal, const char *database, int64_t after,
                                    int64_t *count);
/* Makes the changes that are `marked` come again later. */
MUST_USE bool journal_postpone(struct journal *journal, const struct journal_change *changes,
                               const bool *marked, size_t count);

/* Matches a status report to a part. Deferred, unless it must be `durable` on return. */
bool journal_report(struct journal *journal, int64_t sim, const struct sms_report *report,
                    bool durable);
