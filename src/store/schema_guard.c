/*
 * Tables that were there and are gone are most likely being restored. New ones in their place would
 * make the restore fail, so an empty file in state_dir remembers each database that has had them.
 */
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "config/settings.h"
#include "database/sql.h"
#include "store/schema.h"

#include <inttypes.h>

/* Without the password, so that it tells nothing of that, and stays when that changes. */
char *schema_marker_path(const struct database_config *config, const char *state_dir)
{
	struct buffer name = { 0 };

	form_url.mask(config->url, &name);
	buffer_add_text(&name, sql_own_prefix(config));
	/* All of such a URL is masked, so only the section tells one database from another. */
	if (text_starts_with(config->url, "odbc:"))
		buffer_add_text(&name, config->name);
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
