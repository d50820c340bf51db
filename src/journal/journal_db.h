/*
 * The journal's SQLite file, and how threads share its syncs. Private to src/journal.
 *
 * Work is queued, and runs in the order of its arrival. Whichever caller finds nobody leading runs
 * all that is queued in one transaction, so one sync serves every modem that was waiting.
 */
#pragma once

#include "db/driver.h"

struct journal_db;

/* `*damaged` tells a corrupt file from one that cannot be opened. */
struct journal_db *journal_db_open(const char *path, bool *damaged, struct fault *why);
void journal_db_close(struct journal_db *db);

/* Writes the file anew, so that nothing deleted stays in it. Only while no thread has work. */
MUST_USE bool journal_db_rewrite(struct journal_db *db, struct fault *why);

typedef void journal_db_work(struct journal_db *db, void *context);

/* True once `work`, and all work before it, is durable. If false, ignore what `work` found. */
MUST_USE bool journal_db_do(struct journal_db *db, journal_db_work *work, void *context);
/* Runs `work` on a copy of `context` with the next transaction, and again until one commits. */
void journal_db_defer(struct journal_db *db, journal_db_work *work, const void *context,
                      size_t size);
/* Commits deferred work. After a failure it also tries a write, to see if the disk is back. */
MUST_USE bool journal_db_flush(struct journal_db *db);

enum journal_db_health {
	JOURNAL_DB_OK,
	JOURNAL_DB_FAILING,
	JOURNAL_DB_DAMAGED
};

enum journal_db_health journal_db_health(struct journal_db *db, struct fault *why);
/* The last sequence number that is durable. */
int64_t journal_db_sequence(struct journal_db *db);

/* The rest is for use inside work. After a failure they do nothing, and the transaction fails. */

#define VALUES(...)                                                                                \
	(const struct db_value[]){ __VA_ARGS__ },                                                  \
		sizeof((const struct db_value[]){ __VA_ARGS__ }) / sizeof(struct db_value)
#define NO_VALUES NULL, 0

/* Returns the number of rows changed. */
int64_t journal_db_write(struct journal_db *db, const char *sql, const struct db_value *values,
                         size_t count);
/* Returns the new row's id. */
int64_t journal_db_insert(struct journal_db *db, const char *sql, const struct db_value *values,
                          size_t count);
void journal_db_read(struct journal_db *db, const char *sql, const struct db_value *values,
                     size_t count, void (*on_row)(void *context, const struct db_value *cells),
                     void *context);
/* The first cell, or 0 if there is no row. */
int64_t journal_db_number(struct journal_db *db, const char *sql, const struct db_value *values,
                          size_t count);
void journal_db_script(struct journal_db *db, const char *sql);
void journal_db_found_damage(struct journal_db *db, const char *what);

/* Something to add to a count. */
struct journal_sum {
	void (*store)(struct journal_db *db, const struct journal_sum *sum);
	int64_t keys[2];
	int64_t amount;
	msec latest;
};

/*
 * Sums with the same `store` and keys become one, so that a window of parts costs each count one
 * statement. They are stored before any other kind of work runs, and before the commit.
 */
void journal_db_add(struct journal_db *db, struct journal_sum sum);

/* Numbers each change. The newest row of `runs` keeps the count. */
int64_t journal_db_next_sequence(struct journal_db *db);
void journal_db_resume_sequence(struct journal_db *db, int64_t sequence);

/* From now on, each commit also notes its sequence number in this file, as 20 digits. */
void journal_db_set_sequence_file(struct journal_db *db, io_handle file);
