/* What the files of src/journal share. */
#pragma once

#include "journal/journal.h"
#include "journal/journal_db.h"
#include "journal/outgoing.h"
#include "journal/stored_numbers.h"
#include "journal/times.h"

enum {
	RUN_NAME_LENGTH = 20
};

struct journal {
	struct journal_db *db;
	io_handle lock;
	char node[NAME_SIZE];
	char run[RUN_NAME_LENGTH + 1];
	_Atomic uint64_t tokens;
	bool sound; /* it has passed a check in this run */
	msec started_at;
	msec downtime; /* before this run, as far as the wall clock can be believed */
	struct clock_history wall;
};

/* Calls that take a journal_db are for use inside its work. */

/* Reads all of the file, at most once a run. */
void journal_check(struct journal_db *db, struct journal *journal);

/* Sets the steady clock. Call before the new run is recorded. */
void times_resume(struct journal_db *db, struct journal *journal);

#define PROGRESS_COLUMNS                                                                           \
	"id, sim, reference, language, parts_done, serial, attempts, failures, style"
struct message_progress outgoing_read_progress(const struct db_value *cells);

void outgoing_conclude(struct journal_db *db, const struct conclusion *conclusion);
void outgoing_recover(struct journal_db *db, int tries_in_doubt);
/* `database` NULL means all. */
void outgoing_distrust(struct journal_db *db, const char *database);
/* If all of a message's parts have left, gives it the status that their reports add up to.
 * In any case it counts the status that the message then has. */
void outgoing_sum_up(struct journal_db *db, int64_t message);

/* What a TP-Status makes of a part that was accepted. */
enum attempt_state reports_state(uint8_t status);

/* As the journal keeps and compares it. */
void receipts_plain_id(const char *id, char plain[static SMS_ID_SIZE]);
/* Looks again at the receipts that waited for this message's answer. */
void receipts_release(struct journal_db *db, int64_t message);
void receipts_take(struct journal_db *db, int64_t sim, const struct sms_receipt *receipt);

void spending_add(struct journal_db *db, int64_t sim, msec at, int parts);
void spending_charge(struct journal_db *db, struct recipient_charge *charge);

/* Today's line of usage.h, for messages.usage_line. `modem` is "" and `sim` 0 for none. */
int64_t usage_line_for(struct journal_db *db, const char *database,
                       const struct message_identity *identity, const char *modem, int64_t sim);
/* A part counts from the moment that it may go, and is taken back if the modem refuses it. */
void usage_add_parts(struct journal_db *db, int64_t line, int parts);
void usage_take_back_parts(struct journal_db *db, int64_t entry, int parts);
/* ROW_SENDING counts nowhere. The caller keeps messages.counted true. */
void usage_add_status(struct journal_db *db, int64_t line, enum row_status status, int amount);
/* Call when a message has a new status for its row. It moves the count, so twice does no harm. */
void usage_count_status(struct journal_db *db, int64_t entry);
void usage_forget_status(struct journal_db *db, int64_t entry);
