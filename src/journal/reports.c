/*
 * Matching a status report to a part. The reference has only 256 values and a report can take
 * days, so the candidates are the parts with its SIM, reference and recipient, and the centre's
 * time stamp decides among them. How far the centre's clock is off is learnt for each SIM.
 */
#include "base/log.h"
#include "journal/internal.h"

#include <string.h>

enum {
	NEAREST = 16,            /* candidates on each side of the stamp */
	SAME_MOMENT = 2 * SECOND /* stamps have whole seconds */
};

struct candidate {
	int64_t message;
	int64_t serial;
	int64_t part;
	enum attempt_state state;
	msec at;
	msec stamp; /* from an earlier report; 0 if none */
};

struct candidates {
	struct candidate items[2 * NEAREST];
	size_t count;
};

struct reporting {
	int64_t sim;
	struct sms_report report;
	msec received_at;
};

static void read_candidate(void *context, const struct db_value *cells)
{
	struct candidates *found = context;

	found->items[found->count++] = (struct candidate){
		db_to_number(&cells[0]), db_to_number(&cells[1]),
		db_to_number(&cells[2]), (enum attempt_state)db_to_number(&cells[3]),
		db_to_number(&cells[4]), db_to_number(&cells[5])
	};
}

#define CANDIDATES                                                                                 \
	"SELECT message, serial, part, state, at, report_stamp FROM attempts "                     \
	"WHERE sim = ?1 AND reference = ?2 AND want_report "

static void find_candidates(struct journal_db *db, const struct reporting *reporting, msec when,
                            struct candidates *found)
{
	const char *recipient = reporting->report.recipient;
	struct sms_number number = { "" };
	struct fault why;
	bool named = number_parse(recipient, strlen(recipient), &number, &why);
	const struct db_value values[] = { db_number(reporting->sim),
		                           db_number(reporting->report.reference),
		                           db_number(named ? number_key(&number) : 0),
		                           db_number(when), db_number(NEAREST) };

	if (!named) {
		journal_db_read(db, CANDIDATES "ORDER BY abs(at - ?4) LIMIT ?5", values,
		                COUNT_OF(values), read_candidate, found);
		return;
	}
	journal_db_read(db, CANDIDATES "AND number_key = ?3 AND at <= ?4 ORDER BY at DESC LIMIT ?5",
	                values, COUNT_OF(values), read_candidate, found);
	journal_db_read(db, CANDIDATES "AND number_key = ?3 AND at > ?4 ORDER BY at LIMIT ?5",
	                values, COUNT_OF(values), read_candidate, found);
}

static bool is_open(const struct candidate *candidate)
{
	return candidate->state == ATTEMPT_ACCEPTED || candidate->state == ATTEMPT_DOUBTFUL;
}

/* Lower is likelier. One whose earlier report bore another stamp comes last. */
static msec unlikeliness(const struct candidate *candidate, msec stamp, msec when)
{
	if (candidate->stamp && candidate->stamp == stamp)
		return -1;
	return llabs(candidate->at - when) + (candidate->stamp ? NEVER : 0);
}

static const struct candidate *choose(const struct candidates *found, msec stamp, msec when)
{
	const struct candidate *best = NULL;
	const struct candidate *answered = NULL;
	size_t open = 0;

	for (const struct candidate *each = found->items; each < found->items + found->count;
	     each++) {
		if (!is_open(each)) {
			if (stamp && each->stamp == stamp)
				answered = each;
			continue;
		}
		open++;
		if (!best || unlikeliness(each, stamp, when) < unlikeliness(best, stamp, when))
			best = each;
	}
	if (!best || (best->state == ATTEMPT_DOUBTFUL && (open > 1 || answered)))
		return NULL;
	bool repeated = answered && llabs(best->at - answered->at) > SAME_MOMENT;
	return repeated ? NULL : best;
}

/* Any report, even one that says "still trying", shows that a doubtful part did leave. */
static void settle_doubt(struct journal_db *db, const struct reporting *reporting,
                         const struct candidate *part)
{
	struct db_value sim = db_number(reporting->sim);
	struct db_value reference = db_number(reporting->report.reference);

	journal_db_write(
		db,
		"UPDATE messages SET parts_done = parts_done + 1, failures = 0, retry_at = 0, "
		"sim = ?1, changed_at = ?2, sequence = ?3, "
		"status = CASE WHEN error_code = 'in_doubt' THEN " SQL_ROW_SENDING
		" ELSE status END, "
		"error_code = CASE WHEN status = " SQL_ROW_SENDING
		" OR error_code = 'in_doubt' THEN '' "
		"ELSE error_code END, "
		"error_text = CASE WHEN status = " SQL_ROW_SENDING
		" OR error_code = 'in_doubt' THEN '' "
		"ELSE error_text END "
		"WHERE id = ?4 AND parts_done = ?5 AND (sim = ?1 OR parts = 1)",
		VALUES(sim, db_number(clock_steady()), db_number(journal_db_next_sequence(db)),
	               db_number(part->message), db_number(part->part)));
	/* Later doubtful parts were expected under the same reference; now it is the next one. */
	if (journal_db_write(db,
	                     "UPDATE sims SET last_reference = ?2 WHERE id = ?1 AND "
	                     "(last_reference + 1) % 256 = ?2 AND doubt_since <= ?3",
	                     VALUES(sim, reference, db_number(part->at))))
		journal_db_write(
			db,
			"UPDATE attempts SET reference = (?2 + 1) % 256 WHERE sim = ?1 AND "
			"reference = ?2 AND want_report AND state = " SQL_ATTEMPT_DOUBTFUL
			" AND at > ?3",
			VALUES(sim, reference, db_number(part->at)));
}

/* The centre's clock may be anywhere, but the time between its two stamps can be trusted. */
static msec finished_at(const struct reporting *reporting, const struct candidate *part)
{
	const struct sms_report *report = &reporting->report;
	msec took = report->finished_at - report->submitted_at;

	if (!report->submitted_at || took < 0)
		return reporting->received_at;
	return greatest(part->at, least(part->at + took + SECOND, reporting->received_at));
}

enum attempt_state reports_state(uint8_t status)
{
	static const enum attempt_state states[] = { [REPORT_DELIVERED] = ATTEMPT_DELIVERED,
		                                     [REPORT_PENDING] = ATTEMPT_ACCEPTED,
		                                     [REPORT_UNDELIVERED] = ATTEMPT_UNDELIVERED };

	return states[report_outcome(status)];
}

static void apply(struct journal_db *db, const struct reporting *reporting,
                  const struct candidate *part)
{
	const struct sms_report *report = &reporting->report;

	journal_db_write(db,
	                 "UPDATE attempts SET state = ?, report_status = ?, report_stamp = ?, "
	                 "reported_at = ? WHERE message = ? AND serial = ?",
	                 VALUES(db_number(reports_state(report->status)), db_number(report->status),
	                        db_number(report->submitted_at),
	                        db_number(finished_at(reporting, part)), db_number(part->message),
	                        db_number(part->serial)));
	if (part->state == ATTEMPT_DOUBTFUL)
		settle_doubt(db, reporting, part);
	outgoing_sum_up(db, part->message);
}

/* How far the nearest candidate is from `when`. */
static msec miss_of(const struct candidates *found, msec when)
{
	msec miss = NEVER;

	for (size_t i = 0; i < found->count; i++)
		miss = least(miss, llabs(found->items[i].at - when));
	return miss;
}

/*
 * When the part left, by our clock. If the stamp fits none, the centre's clock is not as we knew
 * it; but a report that came promptly tells how long ago that was.
 */
static msec locate(struct journal_db *db, const struct reporting *reporting, msec by_stamp,
                   struct candidates *found)
{
	const struct sms_report *report = &reporting->report;
	msec took = report->finished_at - report->submitted_at;
	msec by_age = reporting->received_at - took;
	struct candidates others = { .count = 0 };

	find_candidates(db, reporting, by_stamp, found);
	if (found->count < 2 || took < 0 || !report->submitted_at ||
	    miss_of(found, by_stamp) <= SAME_MOMENT)
		return by_stamp;
	find_candidates(db, reporting, by_age, &others);
	if (miss_of(&others, by_age) >= miss_of(found, by_stamp))
		return by_stamp;
	*found = others;
	return by_age;
}

static void match_report(struct journal_db *db, void *context)
{
	const struct reporting *reporting = context;
	struct db_value sim = db_number(reporting->sim);
	msec stamp = reporting->report.submitted_at;
	msec ahead =
		journal_db_number(db, "SELECT centre_ahead FROM sims WHERE id = ?", VALUES(sim));
	msec by_stamp = stamp ? stamp - ahead + SECOND / 2 : reporting->received_at;
	struct candidates found = { .count = 0 };
	msec when = locate(db, reporting, by_stamp, &found);
	const struct candidate *part = choose(&found, stamp, when);

	if (!part) {
		log_debug("a report with reference %d fits no open part",
		          reporting->report.reference);
		return;
	}
	bool sure = found.count == 1 || llabs(part->at - when) <= SAME_MOMENT;
	if (stamp && sure && part->state == ATTEMPT_ACCEPTED &&
	    llabs(part->at - by_stamp) > SAME_MOMENT)
		journal_db_write(db, "UPDATE sims SET centre_ahead = ? WHERE id = ?",
		                 VALUES(db_number(stamp + SECOND / 2 - part->at), sim));
	apply(db, reporting, part);
}

bool journal_report(struct journal *journal, int64_t sim, const struct sms_report *report,
                    bool durable)
{
	struct reporting reporting = { sim, *report, clock_steady() };

	if (durable)
		return journal_db_do(journal->db, match_report, &reporting);
	journal_db_defer(journal->db, match_report, &reporting, sizeof reporting);
	return true;
}

struct late_result {
	struct message_progress progress;
	int reference;
};

static void accept_late(struct journal_db *db, void *context)
{
	const struct late_result *late = context;
	struct reporting reporting = { late->progress.sim,
		                       .report.reference = (uint8_t)late->reference };
	struct db_value message = db_number(late->progress.entry);
	struct db_value serial = db_number(late->progress.serial);
	struct db_value reference = db_number(late->reference);
	struct candidates found = { .count = 0 };

	journal_db_read(db,
	                "SELECT message, serial, part, state, at, report_stamp FROM attempts "
	                "WHERE message = ? AND serial = ? AND state = " SQL_ATTEMPT_DOUBTFUL,
	                VALUES(message, serial), read_candidate, &found);
	if (!found.count) /* its report came first */
		return;
	journal_db_write(
		db,
		"UPDATE attempts SET state = " SQL_ATTEMPT_ACCEPTED ", error_text = NULL, "
		"reference = COALESCE(NULLIF(?, -1), reference) WHERE message = ? AND serial = ?",
		VALUES(reference, message, serial));
	settle_doubt(db, &reporting, found.items);
	journal_db_write(db, "UPDATE sims SET last_reference = NULLIF(?, -1) WHERE id = ?",
	                 VALUES(reference, db_number(reporting.sim)));
	outgoing_sum_up(db, late->progress.entry);
}

void journal_accept_late(struct journal *journal, const struct message_progress *progress,
                         int reference)
{
	struct late_result late = { *progress, reference };

	journal_db_defer(journal->db, accept_late, &late, sizeof late);
}
