#include "cli/access.h"
#include "gateway/database_check.h"
#include "store/layout/layout.h"
#include "store/schema.h"

#include <limits.h>
#include <stdio.h>

#define USUAL_USER "smsbridge"
#define ENGINES "mssql, oracle, postgres, mysql or sqlite"

static bool bring_up_to_date(struct session *session, const struct database_config *settings)
{
	struct database_config allowed = *settings;
	int latest = schema_latest(session->dialect);
	int version = 0;

	allowed.migrate = true;
	if (!schema_version(session, &version) || !schema_ensure(session, &allowed))
		return false;
	if (version == latest)
		command_say("database %s: already at version %d", settings->name, latest);
	else
		command_say("database %s: migrated from version %d to %d", settings->name, version,
		            latest);
	return true;
}

static enum exit_status apply(const struct config *config, const struct database_config *settings)
{
	struct session session = { 0 };
	struct database *database = access_open_to_write(config, settings, &session.why);
	bool done = database && session_borrow(&session, database);

	if (done) {
		done = bring_up_to_date(&session, settings);
		session_return(&session);
	}
	if (database)
		database_close(database);
	return done ? EXIT_DONE : command_fail("database %s: %s", settings->name, session.why.text);
}

static int version_in(struct database *database, const struct database_config *settings,
                      const struct layout **layout)
{
	struct session session = { 0 };
	int version = 0;

	if (database_missing_file(settings))
		return 0;

	bool known = session_borrow(&session, database);
	if (known) {
		known = schema_version(&session, &version);
		*layout = known && session_find_layout(&session) ? session.layout : NULL;
		session_return(&session);
	}
	if (!known)
		command_note("database %s: %s; this is the SQL for an empty one (see --from)",
		             settings->name, session.why.text);
	return known ? version : 0;
}

static enum exit_status print_script(const struct schema_request *request)
{
	int latest = schema_latest(request->dialect);
	struct buffer sql = { 0 };

	if (request->from > latest)
		return command_fail("version %d is newer than this program's %d; upgrade smsbridge",
		                    request->from, latest);
	schema_print(request, &sql);
	fputs(buffer_text(&sql), stdout);
	buffer_free(&sql);
	return EXIT_DONE;
}

static enum exit_status print(const struct invocation *call, const struct database_config *chosen)
{
	struct database_config settings = *chosen;
	const char *user = option_text(call, "user");
	const char *engine = option_text(call, "engine");
	struct schema_request request = { .config = &settings, .user = user ? user : USUAL_USER };
	struct fault why;
	int64_t from = -1;

	if (!option_number(call, "from", 0, INT_MAX, &from))
		return EXIT_USAGE;
	settings.lazy_start = true;

	struct database *database = access_open(&settings, &why);
	if (!database)
		return command_fail("database %s: %s", settings.name, why.text);
	/* Through ODBC, only the server can say which engine it is. */
	if (from < 0 || (!engine && !database_dialect(database)))
		request.from = version_in(database, &settings, &request.layout);
	if (from >= 0)
		request.from = (int)from;
	request.dialect = engine ? dialect_named(engine) : database_dialect(database);

	enum exit_status status =
		request.dialect
			? print_script(&request)
			: command_misused(call, "--engine must name the server's kind: " ENGINES);
	database_close(database);
	return status;
}

static enum exit_status migrate_in(const struct invocation *call, const struct config *config)
{
	enum exit_status status = EXIT_DONE;

	if (option_given(call, "print") || option_given(call, "database")) {
		const struct database_config *chosen = access_choose(call, config);

		if (!chosen)
			return EXIT_USAGE;
		return option_given(call, "print") ? print(call, chosen) : apply(config, chosen);
	}
	for (size_t i = 0; i < config->database_count; i++)
		if (apply(config, &config->databases[i]) != EXIT_DONE)
			status = EXIT_FAILED;
	return status;
}

static enum exit_status migrate(const struct invocation *call)
{
	if (!option_given(call, "print") &&
	    (option_given(call, "user") || option_given(call, "from") ||
	     option_given(call, "engine")))
		return command_misused(call, "--user, --from and --engine go with --print");
	return command_with_config(call, migrate_in);
}

static const struct command_option options[] = {
	{ "database", "NAME", "only this one" },
	{ "print", NULL, "change nothing; print the SQL and the least grants" },
	{ "user", "NAME", "with --print: who gets the grants (default " USUAL_USER ")" },
	{ "from", "VERSION", "with --print: start here, without asking the database" },
	{ "engine", "NAME", "with --print: " ENGINES },
	{ 0 },
};

const struct command migrate_command = {
	.name = "migrate",
	.summary = "Create or upgrade the tables",
	.details = "The service does this by itself, unless a database has migrate = no.\n",
	.options = options,
	.run = migrate,
};
