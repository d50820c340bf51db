/* PostgreSQL through libpq: connecting, and the session's settings. */
#include "db/postgres_link.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Our own option, for a pooler that passes on the server's process id, or a proxy that does not. */
#define POOLER_OPTION "pooler"

enum {
	OWN_KEYWORDS = 8
};

static void spell_setting(struct buffer *sql, const char *name, const char *value, bool local)
{
	buffer_format(sql, "set_config('%s','%s',%s),", name, value, local ? "true" : "false");
}

static void spell_amount(struct buffer *sql, const char *name, int64_t amount, bool local)
{
	char value[24];

	snprintf(value, sizeof value, "%" PRId64, amount);
	spell_setting(sql, name, value, local);
}

static void spell_habits(const struct pg *pg, bool local, struct buffer *sql)
{
	if (!pg->servers_zone)
		spell_setting(sql, "TimeZone", "UTC", local);
	spell_setting(sql, "DateStyle", "ISO, YMD", local);
	spell_setting(sql, "standard_conforming_strings", "on", local);
	/* A queue's statistics are nearly always stale, so the planner must not trust "empty". */
	spell_setting(sql, "enable_seqscan", "off", local);
	if (PQserverVersion(pg->conn) >= 110000)
		spell_setting(sql, "jit", "off", local);
	/* Such a database stores any bytes. Asked for UTF-8, it fails a whole query on one row. */
	if (text_equal(PQparameterStatus(pg->conn, "server_encoding"), "SQL_ASCII"))
		spell_setting(sql, "client_encoding", "SQL_ASCII", local);
}

/* The server's time-outs stand still while it waits for the rest of a message; TCP's do not. */
static void spell_keep_alive(const struct pg *pg, msec silence, struct buffer *sql)
{
	spell_amount(sql, "tcp_keepalives_idle", least(remote_seconds(silence), 60), false);
	spell_amount(sql, "tcp_keepalives_interval", 2, false);
	spell_amount(sql, "tcp_keepalives_count", 5, false);
	if (PQserverVersion(pg->conn) >= 120000)
		spell_amount(sql, "tcp_user_timeout", silence + 10 * SECOND, false);
}

void pg_spell_settings(const struct pg *pg, msec timeout, bool local, struct buffer *sql)
{
	struct server_limits limits = remote_limits(timeout);

	buffer_add_text(sql, "SELECT ");
	spell_amount(sql, "lock_timeout", limits.lock, local);
	spell_amount(sql, "statement_timeout", limits.statement, local);
	spell_amount(sql, "idle_in_transaction_session_timeout", limits.silence, local);
	if (pg->pooled || !local)
		spell_habits(pg, local, sql);
	if (!local) {
		spell_setting(sql, "default_transaction_isolation", "read committed", false);
		spell_keep_alive(pg, limits.silence, sql);
	}
	buffer_add_text(sql, "0");
}

static bool libpq_knows(const char *keyword)
{
	PQconninfoOption *known = PQconninfoParse("", NULL);
	bool found = false;

	for (const PQconninfoOption *option = known; option && option->keyword; option++)
		found |= text_equal(option->keyword, keyword);
	PQconninfoFree(known);
	return found;
}

static bool pg_check(const struct db_site *site, struct fault *why)
{
	for (const char *const *option = site->options; option && *option; option += 2)
		if (!text_equal(*option, POOLER_OPTION) && !libpq_knows(*option))
			return fault_set(
				why,
				"PostgreSQL has no option \"%s\"; it takes libpq's, such as "
				"sslmode and sslrootcert",
				*option);
	return remote_check_choice(site, POOLER_OPTION, "auto, yes, no", why) &&
	       remote_check_choice(site, "sslmode",
	                           "disable, allow, prefer, require, verify-ca, verify-full", why);
}

/* Of two values for a keyword, libpq takes the later; it skips those that are NULL. */
static PGconn *start_connecting(const struct db_site *site)
{
	size_t count = 0;
	char port[16];

	while (site->options && site->options[2 * count])
		count++;
	const char **keywords = memory_new(count + OWN_KEYWORDS, sizeof *keywords);
	const char **values = memory_new(count + OWN_KEYWORDS, sizeof *values);

	snprintf(port, sizeof port, "%d", site->port);
	const char *const own[OWN_KEYWORDS][2] = {
		{ "host", site->host },        { "port", site->port ? port : NULL },
		{ "user", site->user },        { "password", site->password },
		{ "dbname", site->database },  { "fallback_application_name", "smsbridge" },
		{ "client_encoding", "UTF8" },
	};

	for (size_t i = 0; i < count + OWN_KEYWORDS; i++) {
		const char *const *pair = i < count ? &site->options[2 * i] : own[i - count];
		bool ours = text_equal(pair[0], POOLER_OPTION);

		keywords[i] = ours ? "host" : pair[0];
		values[i] = ours ? NULL : pair[1];
	}
	PGconn *conn = PQconnectStartParams(keywords, values, 0);

	free(keywords);
	free(values);
	return conn;
}

/* Only a verbose message shows the SQLSTATE of a refused connection. */
static enum db_status explain_refusal(const struct pg *pg, struct fault *why)
{
	const char *message = PQerrorMessage(pg->conn);
	bool lasting = PQconnectionNeedsPassword(pg->conn) || strstr(message, ":  28000: ") ||
	               strstr(message, ":  28P01: ") || strstr(message, ":  3D000: ") ||
	               strstr(message, ":  42501: ") || strstr(message, "certificate");

	remote_tell(message, why);
	char *noise = strstr(why->text, " LOCATION: ");

	if (noise)
		*noise = '\0';
	return lasting ? DB_DENIED : DB_LOST;
}

/* libpq would print them, and a trigger's notice may quote a message. */
static void drop_notice(void *context, const PGresult *notice)
{
	(void)context;
	(void)notice;
}

static enum db_status finish_connecting(struct pg *pg, struct deadline by, struct fault *why)
{
	PostgresPollingStatusType step = PGRES_POLLING_WRITING;

	PQsetNoticeReceiver(pg->conn, drop_notice, NULL);
	PQsetErrorVerbosity(pg->conn, PQERRORS_VERBOSE);
	while (step != PGRES_POLLING_OK) {
		unsigned events = step == PGRES_POLLING_READING ? WAIT_READ : WAIT_WRITE;

		if (step == PGRES_POLLING_FAILED || PQstatus(pg->conn) == CONNECTION_BAD)
			return explain_refusal(pg, why);
		if (!wait_for(PQsocket(pg->conn), events, NULL, by))
			return remote_timed_out(why);
		step = PQconnectPoll(pg->conn);
	}
	/* libpq keeps each error's text, and adds it to the reason for a lost link. */
	PQsetErrorVerbosity(pg->conn, PQERRORS_SQLSTATE);
	return PQsetnonblocking(pg->conn, 1) == 0 ? DB_OK : pg_lose(pg, why);
}

/* A pooler makes up the process id that it gives at the start, because it has many. */
static enum db_status detect_pooler(struct pg *pg, const char *choice, struct deadline by,
                                    struct fault *why)
{
	int64_t process = 0;

	pg->pooled = !text_equal(choice, "no");
	if (choice && !text_equal(choice, "auto"))
		return DB_OK;
	enum db_status status = pg_ask(pg, "SELECT pg_backend_pid()", &process, by, why);

	pg->pooled = process != PQbackendPID(pg->conn);
	return status;
}

static enum db_status set_up(struct pg *pg, const struct db_site *site, struct deadline by,
                             struct fault *why)
{
	struct buffer sql = { 0 };
	enum db_status status = detect_pooler(pg, db_site_option(site, POOLER_OPTION), by, why);

	if (status != DB_OK || pg->pooled)
		return status;
	pg->timeout = pg->usual_timeout;
	pg_spell_settings(pg, pg->timeout, false, &sql);
	status = pg_simple(pg, buffer_text(&sql), by, why);
	buffer_free(&sql);
	return status;
}

static void pg_close(void *connection)
{
	struct pg *pg = connection;

	PQfinish(pg->conn);
	pg_forget_statements(pg);
	free(pg);
}

static enum db_status open_here(const struct db_site *site, struct deadline by, void **connection,
                                struct fault *why)
{
	struct pg *pg = memory_new(1, sizeof *pg);

	pg->usual_timeout = site->timeout;
	pg->servers_zone = site->servers_zone;
	pg->conn = start_connecting(site);
	enum db_status status = finish_connecting(pg, by, why);

	if (status == DB_OK)
		status = set_up(pg, site, by, why);
	if (status == DB_OK)
		*connection = pg;
	else
		pg_close(pg);
	return status;
}

static enum db_status pg_open(const struct db_site *site, struct deadline by, void **connection,
                              struct fault *why)
{
	return remote_open(open_here, pg_close, site, by, connection, why);
}

/* A server that leaves says why, and then closes: two reads. */
static bool pg_hung_up(void *connection)
{
	struct pg *pg = connection;

	for (int reads = 0; reads < 2 && !pg->lost; reads++) {
		if (!wait_for(PQsocket(pg->conn), WAIT_READ, NULL, deadline_after(0)))
			break;
		pg->lost = !PQconsumeInput(pg->conn);
	}
	return pg->lost;
}

static enum db_status pg_probe(void *connection, struct deadline by, struct fault *why)
{
	int64_t read_only = 0;

	if (pg_ask(connection, "SELECT current_setting('transaction_read_only') = 'on'", &read_only,
	           by, why) != DB_OK)
		return DB_LOST;
	if (read_only)
		fault_format(why, "the server is a standby, or is set to read-only");
	return read_only ? DB_READ_ONLY : DB_OK;
}

static const struct db_dialect *pg_dialect(void *connection)
{
	(void)connection;
	return &postgres_dialect;
}

const struct db_driver postgres_driver = {
	.schemes = (const char *const[]){ "postgresql", "postgres", NULL },
	.check = pg_check,
	.open = pg_open,
	.close = pg_close,
	.hung_up = pg_hung_up,
	.probe = pg_probe,
	.dialect = pg_dialect,
	.run = pg_run,
	.script = pg_script,
	.begin = pg_begin,
	.end = pg_end,
	.announcer = &postgres_announcer,
};
