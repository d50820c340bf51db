#include "journal/answers.h"

#include "journal/internal.h"

struct counting {
	const struct answer *answer;
	int limit;
	msec since;
	bool allowed;
};

static void count_answer(struct journal_db *db, void *context)
{
	struct counting *counting = context;
	const struct answer *answer = counting->answer;
	struct db_value rule = db_text(answer->rule);
	struct db_value action = db_text(answer->action);
	struct db_value sender = db_text(answer->sender);
	struct db_value event = db_text(answer->event);
	struct db_value since = db_number(counting->since);

	journal_db_write(db,
	                 "DELETE FROM answers WHERE rowid IN (SELECT rowid FROM answers ORDER BY "
	                 "rowid LIMIT 20) AND at < ?",
	                 VALUES(since));
	counting->allowed =
		journal_db_number(
			db, "SELECT 1 FROM answers WHERE event = ? AND rule = ? AND action = ?",
			VALUES(event, rule, action)) ||
		journal_db_write(db,
	                         "INSERT INTO answers SELECT ?1, ?2, ?3, ?4, ?5 WHERE ?6 > (SELECT "
	                         "count(*) FROM answers WHERE sender = ?3 AND rule = ?1 AND "
	                         "action = ?2 AND at >= ?7)",
	                         VALUES(rule, action, sender, event, db_number(clock_steady()),
	                                db_number(counting->limit), since));
}

bool journal_count_answer(struct journal *journal, const struct answer *answer, int limit,
                          bool *allowed)
{
	struct counting counting = { answer, limit, journal_older_than(journal, DAY), false };
	bool counted = journal_db_do(journal->db, count_answer, &counting);

	*allowed = counting.allowed;
	return counted;
}
