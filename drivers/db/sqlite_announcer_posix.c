/*
 * Announces every commit to the file, whoever makes it. The system tells of writes to the
 * write-ahead log, but a commit shows only after its sync, through shared memory, of which the
 * system tells nothing. So after each write the data version is read, less and less often.
 */
#include "base/memory.h"
#include "db/sqlite_link.h"

#include <errno.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
	LONGEST_SYNC = 400 /* ms; a slower commit is found by the notifier's safety poll */
};

struct log_watch {
	int events;
	bool armed;
	int64_t version; /* when it was armed */
	msec written_at;
};

static enum db_status watch_log(void *connection, struct deadline by, struct fault *why)
{
	struct lite *lite = connection;
	enum db_status status = sqlite_driver.probe(lite, by, why);

	if (status != DB_OK)
		return status;
	if (!lite->watch) {
		lite->watch = memory_new(1, sizeof *lite->watch);
		lite->watch->events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
		lite->watch->written_at = clock_now();
	}
	if (lite->watch->events >= 0 &&
	    inotify_add_watch(lite->watch->events,
	                      sqlite3_filename_wal(sqlite3_db_filename(lite->db, "main")),
	                      IN_MODIFY) >= 0)
		return DB_OK;
	fault_format(why, "the file cannot be watched: %s", strerror(errno));
	return DB_MISSING;
}

static enum db_status read_version(struct lite *lite, int64_t *version, struct deadline by,
                                   struct fault *why)
{
	return sqlite_driver.run(lite,
	                         &(struct db_query){ "PRAGMA data_version",
	                                             .on_row = db_read_number, .context = version },
	                         by, why);
}

static enum db_status arm(void *connection, struct deadline by, struct fault *why)
{
	struct lite *lite = connection;
	enum db_status status = read_version(lite, &lite->watch->version, by, why);

	lite->watch->armed = status == DB_OK;
	return status;
}

static enum db_status disarm(void *connection, struct deadline by, struct fault *why)
{
	(void)by, (void)why;
	((struct lite *)connection)->watch->armed = false;
	return DB_OK;
}

static struct deadline next_reading(const struct log_watch *watch)
{
	msec since = clock_now() - watch->written_at;

	return since > LONGEST_SYNC ? (struct deadline){ NEVER } : deadline_after(1 + since / 4);
}

static enum db_status hear(void *connection, struct waker *waker, struct deadline until,
                           bool *announced, struct fault *why)
{
	struct lite *lite = connection;
	struct log_watch *watch = lite->watch;

	if (!watch->armed) {
		wait_for(NO_HANDLE, 0, waker, until);
		return DB_OK;
	}
	for (;;) {
		unsigned happened = wait_for(watch->events, WAIT_READ, waker,
		                             deadline_sooner(until, next_reading(watch)));
		char events[256];
		int64_t version = watch->version;

		if ((happened & WAIT_READ) && read(watch->events, events, sizeof events) > 0)
			watch->written_at = clock_now();
		if (read_version(lite, &version, deadline_after(LONGEST_SYNC), why) == DB_LOST)
			return DB_LOST;
		*announced = version != watch->version;
		if (*announced || (happened & WAIT_WOKEN) || deadline_passed(until))
			return DB_OK;
	}
}

static enum db_status unwatch_log(void *connection, struct deadline by, struct fault *why)
{
	struct lite *lite = connection;

	(void)by, (void)why;
	if (lite->watch && lite->watch->events >= 0)
		close(lite->watch->events);
	free(lite->watch);
	lite->watch = NULL;
	return DB_OK;
}

const struct db_announcer sqlite_announcer = { .needs_no_trigger = true,
	                                       .listen = watch_log,
	                                       .arm = arm,
	                                       .disarm = disarm,
	                                       .hear = hear,
	                                       .unlisten = unwatch_log };
