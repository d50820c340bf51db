/*
 * Tables that were there and are gone are most likely being restored. New ones in their place would
 * make the restore fail, so an empty file in state_dir remembers each database that has had them.
 */
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "database/sql.h"
#include "database/url.h"
#include "store/schema.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* Any other statement may hold a key or a password. */
static bool chooses_schema(const char *sql)
{
	static const char *const starts[] = { "SET search_path", "SET SCHEMA", "USE ",
		                              "ALTER SESSION SET CURRENT_SCHEMA" };

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (strncasecmp(sql, starts[i], strlen(starts[i])) == 0)
			return true;
	return false;
}

/* The name tells nothing of a secret, and stays when one changes or the section is renamed. */
char *schema_marker_path(const struct database_config *config, const char *state_dir)
{
	const char *host_list = config->hosts_file ? config->hosts_file : config->zookeeper;
	struct buffer name = { 0 };
	struct fault why;
	struct database_url *url = database_url_parse(config->url, NULL, &why);

	buffer_format(&name, "%s\n%s\n", sql_own_prefix(config), host_list ? host_list : "");
	if (url)
		database_url_add_identity(url, &name);
	database_url_free(url);
	for (size_t i = 0; i < config->init_sql.count; i++)
		if (chooses_schema(config->init_sql.items[i]))
			buffer_add_text(&name, config->init_sql.items[i]);
	char *path =
		text_format("%s/tables-%016" PRIx64, state_dir, text_hash(name.bytes, name.length));

	buffer_free(&name);
	return path;
}

/* PostgreSQL's restore sets the sequences after the rows, and adds the keys last. */
static bool have_keys(struct session *session, bool *all)
{
	static const char *const keys[][2] = { { "inbox", "id" },
		                               { "nodes", "outbox" },
		                               { "schema", "version" } };

	for (size_t i = 0; *all && session->dialect == &postgres_dialect && i < COUNT_OF(keys);
	     i++) {
		char *table = text_format("%s%s", sql_own_prefix(session->config), keys[i][0]);
		int64_t indexes = 0;
		bool asked = sql_number(session, session->dialect->leading_indexes,
		                        SQL_ARGUMENTS({ "schema", db_text(NULL) },
		                                      { "table", db_text(table) },
		                                      { "column", db_text(keys[i][1]) }),
		                        &indexes);

		free(table);
		if (!asked)
			return false;
		*all = indexes;
	}
	return true;
}

static bool are_still_there(struct session *session, int *version)
{
	if (!schema_version(session, version))
		return false;
	bool whole = *version;

	if (!have_keys(session, &whole))
		return false;
	if (whole)
		return true;
	session->status = DB_MISSING;
	return fault_set(&session->why,
	                 "its tables have vanished, so smsbridge waits for their restore; to "
	                 "begin again with empty ones, run `smsbridge migrate`");
}

bool schema_ensure_once(struct session *session, const char *state_dir, bool remember)
{
	char *marker = schema_marker_path(session->config, state_dir);
	bool had_them = file_exists(marker);
	int version = 0;
	/* A second look at the version could meet a restore, and take that for an empty database.
	 */
	bool ensured = (!had_them || are_still_there(session, &version)) &&
	               (version == schema_latest(session->dialect) ||
	                schema_ensure(session, session->config));
	struct fault why;

	if (ensured && remember && !had_them && !file_replace(marker, "", 0, &why))
		log_warning("database %s: %s", session->config->name, why.text);
	free(marker);
	return ensured;
}
