#include "journal/journal_db.h"

#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"

#include <inttypes.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>

/* Only an integrity check of a very large journal comes near this. */
static const msec PATIENCE = 10 * MINUTE;

enum {
	MOST_SUMS = 16
};

enum task_state {
	TASK_WAITING,
	TASK_COMMITTED,
	TASK_FAILED
};

struct task {
	struct task *next;
	journal_db_work *work;
	void *context;
	sem_t *caller; /* NULL if deferred */
	enum task_state state;
};

struct journal_db {
	pthread_mutex_t lock;
	struct task *first;
	struct task **last;
	bool led;
	enum journal_db_health health;
	struct fault trouble;
	_Atomic int64_t durable_sequence;

	/* The leader's. */
	void *connection;
	io_handle sequence_file;
	struct deadline by;
	enum db_status status;
	struct fault why;
	int64_t sequence;
	struct journal_sum sums[MOST_SUMS];
	size_t sum_count;
};

struct journal_db *journal_db_open(const char *path, bool *damaged, struct fault *why)
{
	struct db_site site = { .database = path, .timeout = PATIENCE, .small_commits = true };
	void *connection = NULL;
	enum db_status status =
		sqlite_driver.open(&site, deadline_after(5 * SECOND), &connection, why);

	*damaged = status == DB_DAMAGED;
	if (status != DB_OK)
		return NULL;
	struct journal_db *db = memory_new(1, sizeof *db);
	pthread_mutex_init(&db->lock, NULL);
	db->last = &db->first;
	db->connection = connection;
	db->sequence_file = NO_HANDLE;
	return db;
}

static void free_deferred(struct task *task)
{
	free(task->context);
	free(task);
}

void journal_db_close(struct journal_db *db)
{
	for (struct task *task = db->first, *next = NULL; task; task = next) {
		next = task->next;
		free_deferred(task);
	}
	sqlite_driver.close(db->connection);
	pthread_mutex_destroy(&db->lock);
	free(db);
}

bool journal_db_rewrite(struct journal_db *db, struct fault *why)
{
	/* The copy that it works on may be too large for memory. */
	static const char script[] =
		"PRAGMA temp_store = FILE; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)";
	struct deadline by = deadline_after(PATIENCE);
	struct fault later;
	enum db_status status = sqlite_driver.script(db->connection, script, by, why);

	sqlite_driver.script(db->connection, "PRAGMA temp_store = MEMORY", by, &later);
	return status == DB_OK;
}

static void append(struct journal_db *db, struct task *task)
{
	task->next = NULL;
	*db->last = task;
	db->last = &task->next;
}

static void note_sequence(struct journal_db *db)
{
	char digits[24];

	db->durable_sequence = db->sequence;
	if (db->sequence_file == NO_HANDLE)
		return;
	int length = snprintf(digits, sizeof digits, "%020" PRId64 "\n", db->sequence);
	file_overwrite(db->sequence_file, digits, (size_t)length);
}

static void store_sums(struct journal_db *db)
{
	for (size_t i = 0; i < db->sum_count; i++)
		db->sums[i].store(db, &db->sums[i]);
	db->sum_count = 0;
}

void journal_db_add(struct journal_db *db, struct journal_sum sum)
{
	for (struct journal_sum *same = db->sums; same < db->sums + db->sum_count; same++) {
		if (same->store == sum.store && same->keys[0] == sum.keys[0] &&
		    same->keys[1] == sum.keys[1]) {
			same->amount += sum.amount;
			same->latest = greatest(same->latest, sum.latest);
			return;
		}
	}
	if (db->sum_count == MOST_SUMS)
		store_sums(db);
	db->sums[db->sum_count++] = sum;
}

static bool transact(struct journal_db *db, const struct task *tasks)
{
	struct fault later;

	db->by = deadline_after(PATIENCE);
	db->status = sqlite_driver.begin(db->connection, deadline_after(5 * SECOND), &db->why);
	for (const struct task *task = tasks; task; task = task->next) {
		task->work(db, task->context);
		if (!task->next || task->next->work != task->work)
			store_sums(db);
	}

	bool advanced = db->sequence != db->durable_sequence;
	if (advanced)
		journal_db_write(db,
		                 "UPDATE runs SET sequence = ?1, at = ?2, wall_ahead = ?3 - ?2 "
		                 "WHERE id = (SELECT max(id) FROM runs)",
		                 VALUES(db_number(db->sequence), db_number(clock_steady()),
		                        db_number(clock_wall())));
	if (db->status == DB_OK)
		db->status = sqlite_driver.end(db->connection, true, db->by, &db->why);
	else
		sqlite_driver.end(db->connection, false, db->by, &later);
	if (db->status == DB_OK && advanced)
		note_sequence(db);
	return db->status == DB_OK;
}

static void note_health(struct journal_db *db, bool committed, bool wrote)
{
	if (db->health == JOURNAL_DB_DAMAGED)
		return;
	if (!committed) {
		if (db->health == JOURNAL_DB_OK && db->sequence_file != NO_HANDLE)
			log_error("the journal cannot be written, so nothing is sent: %s",
			          db->why.text);
		db->health = db->status == DB_DAMAGED ? JOURNAL_DB_DAMAGED : JOURNAL_DB_FAILING;
		db->trouble = db->why;
	} else if (wrote && db->health == JOURNAL_DB_FAILING) {
		log_info("the journal can be written again");
		db->health = JOURNAL_DB_OK;
	}
}

/* Moves the deferred ones among `tasks` back to the head of the queue, and returns the others. */
static struct task *put_back_deferred(struct journal_db *db, struct task *tasks)
{
	struct task **place = &db->first;

	for (struct task **link = &tasks; *link;) {
		struct task *task = *link;

		if (task->caller) {
			link = &task->next;
			continue;
		}
		*link = task->next;
		task->next = *place;
		*place = task;
		if (db->last == place)
			db->last = &task->next;
		place = &task->next;
	}
	return tasks;
}

/* Callers are woken outside the lock, or each would wake only to wait for it. */
static void settle(struct task *tasks, bool committed)
{
	for (struct task *task = tasks, *next = NULL; task; task = next) {
		next = task->next;
		task->state = committed ? TASK_COMMITTED : TASK_FAILED;
		if (task->caller)
			sem_post(task->caller);
		else
			free_deferred(task);
	}
}

/* Runs what is queued, and hands the lead to the first caller that has come meanwhile. */
static void lead(struct journal_db *db)
{
	int64_t before = db->durable_sequence;

	pthread_mutex_lock(&db->lock);
	struct task *tasks = db->first;
	db->first = NULL;
	db->last = &db->first;
	pthread_mutex_unlock(&db->lock);

	bool committed = transact(db, tasks);

	pthread_mutex_lock(&db->lock);
	note_health(db, committed, db->durable_sequence != before);
	if (!committed)
		tasks = put_back_deferred(db, tasks);
	const struct task *heir = db->first;
	while (heir && !heir->caller)
		heir = heir->next;
	db->led = heir != NULL;
	pthread_mutex_unlock(&db->lock);

	if (heir)
		sem_post(heir->caller);
	settle(tasks, committed);
}

bool journal_db_do(struct journal_db *db, journal_db_work *work, void *context)
{
	sem_t woken;
	struct task task = { .work = work, .context = context, .caller = &woken };

	sem_init(&woken, 0, 0);
	pthread_mutex_lock(&db->lock);
	append(db, &task);
	bool follows = db->led;
	db->led = true;
	pthread_mutex_unlock(&db->lock);
	while (follows && sem_wait(&woken) != 0)
		continue;
	if (task.state == TASK_WAITING)
		lead(db);
	sem_destroy(&woken);
	return task.state == TASK_COMMITTED;
}

void journal_db_defer(struct journal_db *db, journal_db_work *work, const void *context,
                      size_t size)
{
	struct task *task = memory_new(1, sizeof *task);

	task->work = work;
	task->context = memory_copy(context, size);
	pthread_mutex_lock(&db->lock);
	append(db, task);
	pthread_mutex_unlock(&db->lock);
}

static void try_a_write(struct journal_db *db, void *failing)
{
	if (*(bool *)failing)
		journal_db_next_sequence(db);
}

bool journal_db_flush(struct journal_db *db)
{
	pthread_mutex_lock(&db->lock);
	bool failing = db->health != JOURNAL_DB_OK;
	bool needed = failing || db->first || db->led;
	pthread_mutex_unlock(&db->lock);
	return !needed || journal_db_do(db, try_a_write, &failing);
}

enum journal_db_health journal_db_health(struct journal_db *db, struct fault *why)
{
	pthread_mutex_lock(&db->lock);
	enum journal_db_health health = db->health;
	if (health != JOURNAL_DB_OK)
		*why = db->trouble;
	pthread_mutex_unlock(&db->lock);
	return health;
}

int64_t journal_db_sequence(struct journal_db *db)
{
	return db->durable_sequence;
}

static int64_t run(struct journal_db *db, struct db_query query)
{
	if (db->status == DB_OK)
		db->status = sqlite_driver.run(db->connection, &query, db->by, &db->why);
	return db->status == DB_OK ? query.changed : 0;
}

int64_t journal_db_write(struct journal_db *db, const char *sql, const struct db_value *values,
                         size_t count)
{
	return run(db, (struct db_query){ .sql = sql, .values = values, .value_count = count });
}

int64_t journal_db_insert(struct journal_db *db, const char *sql, const struct db_value *values,
                          size_t count)
{
	journal_db_write(db, sql, values, count);
	return journal_db_number(db, "SELECT last_insert_rowid()", NO_VALUES);
}

void journal_db_read(struct journal_db *db, const char *sql, const struct db_value *values,
                     size_t count, void (*on_row)(void *context, const struct db_value *cells),
                     void *context)
{
	run(db, (struct db_query){ sql, values, count, .on_row = on_row, .context = context });
}

int64_t journal_db_number(struct journal_db *db, const char *sql, const struct db_value *values,
                          size_t count)
{
	int64_t number = 0;

	journal_db_read(db, sql, values, count, db_read_number, &number);
	return number;
}

void journal_db_script(struct journal_db *db, const char *sql)
{
	if (db->status == DB_OK)
		db->status = sqlite_driver.script(db->connection, sql, db->by, &db->why);
}

void journal_db_found_damage(struct journal_db *db, const char *what)
{
	db->status = DB_DAMAGED;
	fault_format(&db->why, "%s", what);
}

int64_t journal_db_next_sequence(struct journal_db *db)
{
	return ++db->sequence;
}

void journal_db_resume_sequence(struct journal_db *db, int64_t sequence)
{
	db->sequence = sequence;
}

void journal_db_set_sequence_file(struct journal_db *db, io_handle file)
{
	db->sequence_file = file;
	note_sequence(db);
}
