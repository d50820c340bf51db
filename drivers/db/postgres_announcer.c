/*
 * NOTIFY makes commits wait for each other, so the outbox's trigger notifies only if it cannot get
 * a shared advisory lock. Holding that lock exclusively is what arms it. The trigger never waits
 * for the lock, and neither do we.
 */
#include "db/postgres_link.h"

#include <inttypes.h>
#include <stdio.h>

/* The migration in sql/postgres names the same trigger, channel and lock. */
#define FIND_TRIGGER                                                                               \
	"SELECT CAST(tgrelid AS integer) FROM pg_trigger WHERE tgrelid = "                         \
	"to_regclass('sms_outbox') AND tgname = 'sms_outbox_announce' AND tgenabled IN ('O', 'A')"
#define LISTEN_SQL "LISTEN sms_outbox"
#define UNLISTEN_SQL "UNLISTEN sms_outbox; SELECT pg_advisory_unlock_all()"
#define LOCK_CLASS "1936552802"

enum {
	SILENCE_MARGIN = 3 * SECOND
};

static bool limits_idle_sessions(const struct pg *pg)
{
	return PQserverVersion(pg->conn) >= 140000;
}

/* If we vanish while armed, the lock would stay, and every insert would notify nobody. */
static enum db_status subscribe(struct pg *pg, struct deadline by, struct fault *why)
{
	char sql[128] = LISTEN_SQL;

	if (limits_idle_sessions(pg))
		snprintf(sql, sizeof sql, LISTEN_SQL "; SET idle_session_timeout = %" PRId64,
		         remote_limits(pg->usual_timeout).silence + SILENCE_MARGIN);
	enum db_status status = pg_simple(pg, sql, by, why);

	pg->listening = status == DB_OK;
	return status;
}

static enum db_status pg_listen(void *connection, struct deadline by, struct fault *why)
{
	struct pg *pg = connection;
	int64_t oid = 0;

	if (pg->pooled) {
		fault_format(why, "the connection goes through a pooler");
		return DB_MISSING;
	}
	enum db_status status = pg_ask(pg, FIND_TRIGGER, &oid, by, why);

	if (status != DB_OK)
		return status;
	if (!oid || (pg->listening && oid != pg->outbox_oid)) {
		fault_format(why, "the trigger sms_outbox_announce is missing or disabled");
		return DB_MISSING;
	}
	pg->outbox_oid = oid;
	return pg->listening ? DB_OK : subscribe(pg, by, why);
}

static enum db_status use_lock(struct pg *pg, const char *function, struct deadline by,
                               struct fault *why)
{
	char sql[128];
	int64_t done = 0;

	snprintf(sql, sizeof sql, "SELECT %s(" LOCK_CLASS ", %" PRId64 ")", function,
	         pg->outbox_oid);
	enum db_status status = pg_ask(pg, sql, &done, by, why);

	if (status != DB_OK || done)
		return status;
	fault_format(why, "another session has the outbox's advisory lock");
	return DB_BUSY;
}

static enum db_status pg_arm(void *connection, struct deadline by, struct fault *why)
{
	return use_lock(connection, "pg_try_advisory_lock", by, why);
}

static enum db_status pg_disarm(void *connection, struct deadline by, struct fault *why)
{
	return use_lock(connection, "pg_advisory_unlock", by, why);
}

static bool take_notifications(struct pg *pg)
{
	PGnotify *notification = NULL;
	bool any = false;

	while ((notification = PQnotifies(pg->conn))) {
		PQfreemem(notification);
		any = true;
	}
	return any;
}

static enum db_status pg_hear(void *connection, struct waker *waker, struct deadline until,
                              bool *announced, struct fault *why)
{
	struct pg *pg = connection;

	/* Some may have come along with a statement's result. */
	*announced = take_notifications(pg);
	if (*announced || !(wait_for(PQsocket(pg->conn), WAIT_READ, waker, until) & WAIT_READ))
		return DB_OK;
	if (!PQconsumeInput(pg->conn))
		return pg_lose(pg, why);
	*announced = take_notifications(pg);
	return DB_OK;
}

static enum db_status pg_unlisten(void *connection, struct deadline by, struct fault *why)
{
	struct pg *pg = connection;
	const char *sql = limits_idle_sessions(pg) ? UNLISTEN_SQL "; RESET idle_session_timeout"
	                                           : UNLISTEN_SQL;

	if (!pg->listening)
		return DB_OK;
	if (pg_simple(pg, sql, by, why) != DB_OK)
		return DB_LOST;
	pg->listening = false;
	take_notifications(pg);
	return DB_OK;
}

const struct db_announcer postgres_announcer = {
	.listen = pg_listen,
	.arm = pg_arm,
	.disarm = pg_disarm,
	.hear = pg_hear,
	.unlisten = pg_unlisten,
};
