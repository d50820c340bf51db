#include "store/schema.h"

#include "base/embedded.h"
#include "base/log.h"
#include "base/text.h"
#include "store/sql.h"

#include <stdio.h>

/* Each right that the service needs, with a statement that needs it and touches no row. */
static const struct right {
	const char *name;
	const char *table;
	const char *trial;
} rights[] = {
	{ "SELECT", "sms_schema", "SELECT version FROM sms_schema WHERE 1 = 0" },
	{ "SELECT, UPDATE", "sms_outbox", "UPDATE sms_outbox SET status = status WHERE 1 = 0" },
	{ "INSERT", "sms_inbox",
	  "INSERT INTO sms_inbox (sender, body, modem) SELECT '', '', '' FROM sms_schema "
	  "WHERE 1 = 0" },
	{ "SELECT, UPDATE", "sms_nodes", "UPDATE sms_nodes SET run = run WHERE 1 = 0" },
	{ "INSERT", "sms_nodes",
	  "INSERT INTO sms_nodes (node, run, routes, timeout_ms) SELECT '', '', '', 0 "
	  "FROM sms_schema WHERE 1 = 0" },
	{ "SELECT, UPDATE", "sms_blocklist",
	  "UPDATE sms_blocklist SET match_key = match_key WHERE 1 = 0" },
	{ "INSERT", "sms_blocklist",
	  "INSERT INTO sms_blocklist (number) SELECT '' FROM sms_schema WHERE 1 = 0" },
};

/* The migration that leads on from version `from`, or NULL. */
static const struct embedded_file *migration(const struct db_dialect *dialect, int from)
{
	char folder[32];

	snprintf(folder, sizeof folder, "sql/%s/", dialect->name);
	return embedded_in(folder, (size_t)from);
}

int schema_latest(const struct db_dialect *dialect)
{
	int version = 0;

	while (migration(dialect, version))
		version++;
	return version;
}

static void add_migrations(const struct db_dialect *dialect, int from, struct buffer *sql)
{
	for (int version = from; migration(dialect, version); version++)
		buffer_format(sql, "%s\nINSERT INTO sms_schema (version) VALUES (%d);\n",
		              migration(dialect, version)->bytes, version + 1);
}

bool schema_version(struct session *session, int *version)
{
	int64_t tables = 0;
	int64_t newest = 0;
	/* Asking the catalogue first keeps errors out of the server's log, and transactions alive.
	 */
	bool read = sql_number(session, session->dialect->schema_exists, NULL, &tables) &&
	            (!tables ||
	             sql_number(session, "SELECT max(version) FROM sms_schema", NULL, &newest));

	*version = (int)newest;
	return read;
}

static bool refuse_newer(struct session *session, int version)
{
	int latest = schema_latest(session->dialect);

	if (version <= latest)
		return true;
	session->status = DB_REFUSED;
	return fault_set(
		&session->why,
		"its schema is version %d, newer than this program's %d; upgrade smsbridge",
		version, latest);
}

static bool migrate_alone(struct session *session, const char *name)
{
	struct buffer sql = { 0 };
	int version = 0;

	if (!schema_version(session, &version) || !refuse_newer(session, version))
		return false;
	add_migrations(session->dialect, version, &sql);
	bool migrated = (!sql.length || session_script(session, buffer_text(&sql))) &&
	                session_commit(session);
	if (migrated && sql.length)
		log_info("database %s: schema migrated from version %d to %d", name, version,
		         schema_latest(session->dialect));
	buffer_free(&sql);
	return migrated;
}

static void unlock(struct session *session)
{
	struct session outcome = *session;
	int64_t released = 0;

	if (session->dialect->schema_unlock && session->status != DB_LOST &&
	    sql_number(session, session->dialect->schema_unlock, NULL, &released))
		*session = outcome;
}

static bool migrate(struct session *session, const struct database_config *config)
{
	const char *lock = session->dialect->schema_lock;
	msec usual_timeout = session->timeout;
	int64_t locked = 1;

	session->timeout = config->migrate_timeout;
	bool migrated = session_begin(session) &&
	                (!lock || sql_number(session, lock, NULL, &locked)) &&
	                (locked || fault_set(&session->why, "another process is migrating")) &&
	                migrate_alone(session, config->name);
	session_rollback(session);
	session->timeout = usual_timeout;
	unlock(session);
	if (!migrated && session->status == DB_DENIED)
		fault_prefix(&session->why,
		             "this account may not create the tables; an "
		             "administrator can run what `smsbridge migrate --print` prints");
	return migrated;
}

bool schema_ensure(struct session *session, const struct database_config *config)
{
	int latest = schema_latest(session->dialect);
	int version = 0;

	if (!schema_version(session, &version) || !refuse_newer(session, version))
		return false;
	if (version == latest)
		return true;
	if (config->migrate)
		return migrate(session, config);
	session->status = DB_MISSING;
	return fault_set(
		&session->why,
		"its schema is version %d and this program needs %d; run `smsbridge migrate`",
		version, latest);
}

bool schema_check_rights(struct session *session)
{
	for (const struct right *right = rights; right < rights + COUNT_OF(rights); right++)
		if (!sql_run(session, &(struct sql_call){ .text = right->trial }))
			return fault_within(&session->why, "smsbridge needs %s on %s", right->name,
			                    right->table);
	return true;
}

static void add_grants(const struct db_dialect *dialect, const char *user, struct buffer *sql)
{
	char quote = dialect->name_quote;
	struct buffer grantee = { 0 };

	buffer_add(&grantee, &quote, 1);
	for (; *user; user++)
		buffer_format(&grantee, *user == quote ? "%c%c" : "%c", *user, quote);
	buffer_add(&grantee, &quote, 1);

	buffer_add_text(sql, "\n-- The least that the service needs.\n");
	for (const struct right *right = rights; right < rights + COUNT_OF(rights); right++)
		buffer_format(sql, "GRANT %s ON %s TO %s;\n", right->name, right->table,
		              buffer_text(&grantee));
	buffer_add_text(sql, "-- `smsbridge send` also needs INSERT on sms_outbox, and the setting "
	                     "delete_after needs DELETE.\n");
	buffer_free(&grantee);
}

void schema_print(const struct db_dialect *dialect, int from, const char *user, struct buffer *sql)
{
	buffer_add_text(sql, "BEGIN;\n\n");
	add_migrations(dialect, from, sql);
	if (dialect->name_quote)
		add_grants(dialect, user, sql);
	buffer_add_text(sql, "\nCOMMIT;\n");
}
