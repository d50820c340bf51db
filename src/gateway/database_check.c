#include "gateway/database_check.h"

#include "base/path.h"
#include "base/text.h"
#include "scheduler/routes.h"
#include "store/check/findings.h"
#include "store/check/rights.h"
#include "store/check/trial.h"
#include "store/schema.h"

#include <ctype.h>
#include <string.h>

static void advise(struct fault *finding, const char *fix)
{
	size_t length = strlen(finding->text);

	/* A server's own message ends like a sentence. */
	if (length && strchr(".?", finding->text[length - 1]))
		fault_format(finding, "%s %c%s", finding->text, toupper(fix[0]), fix + 1);
	else
		fault_format(finding, "%s; %s", finding->text, fix);
}

static enum check_outcome check_old_schema(const struct database_config *settings, int version,
                                           struct fault *finding)
{
	fault_format(finding, "%s",
	             version ? "the tables need upgrading"
	             : settings->layout == LAYOUT_NATIVE
	                     ? "there are no tables yet"
	                     : "smsbridge has no tables of its own yet");
	advise(finding, settings->migrate
	                        ? "'smsbridge run' or 'smsbridge migrate' will do that"
	                        : "run 'smsbridge migrate', or have an administrator apply "
	                          "what 'smsbridge migrate --print' gives");
	return settings->migrate ? CHECK_TABLES_TO_COME : CHECK_NOT_MIGRATED;
}

static enum check_outcome lacks_rights(const struct session *session, int from,
                                       struct fault *finding)
{
	char *fix =
		text_format("'smsbridge migrate --print --from %d --user USER' shows the tables "
	                    "and grants that are needed",
	                    from);

	*finding = session->why;
	advise(finding, fix);
	free(fix);
	return CHECK_LACKS_RIGHTS;
}

static enum check_outcome unfit(const struct session *session, struct fault *finding)
{
	*finding = session->why;
	return CHECK_TABLES_UNFIT;
}

static enum check_outcome check_schema(struct session *session, int *version, struct fault *finding,
                                       struct buffer *notes)
{
	if (!schema_version(session, version))
		return lacks_rights(session, 0, finding);
	if (*version < schema_latest(session->dialect))
		return rights_for_first_start(session)
		               ? check_old_schema(session->config, *version, finding)
		               : lacks_rights(session, *version, finding);
	/* With nothing to migrate, this only refuses a schema that is newer. */
	if (!schema_ensure(session, session->config))
		return unfit(session, finding);
	if (!rights_for_service(session) || !rights_for_settings(session))
		return lacks_rights(session, 0, finding);
	rights_note_for_api(session, notes);
	fault_format(finding,
	             "connected, tables at version %d, with all the rights to send and receive",
	             *version);
	return CHECK_READY;
}

static enum check_outcome check_new_file(const struct config *config,
                                         const struct database_config *settings, const char *file,
                                         struct fault *finding)
{
	if (settings->layout != LAYOUT_NATIVE) {
		fault_format(
			finding,
			"there is no file %s; set url to the one that has the application's tables",
			file);
		return CHECK_UNREACHABLE;
	}

	char *folder = path_folder(file);
	bool good = folder_is_usable(folder, finding);

	if (good && path_is_absent(folder) && !path_is_within(config->service.state_dir, folder))
		good = fault_set(finding, "there is no folder %s", folder);
	free(folder);
	if (good)
		return check_old_schema(settings, 0, finding);
	advise(finding, "make one that the service may write in, or change url");
	return CHECK_UNREACHABLE;
}

static bool is_known_route(const void *context, const char *route)
{
	const struct routes *routes = context;

	return routes_choose(*routes, route, NULL) != routes_elsewhere(routes->config);
}

static enum check_outcome check_tables(const struct config *config, struct session *session,
                                       struct fault *finding, struct buffer *notes)
{
	struct routes routes = routes_of(config, session->config->name);
	bool native = session->config->layout == LAYOUT_NATIVE;
	struct fault why;
	int version = 0;

	if (!findings_gather(session, config->sending.max_age,
	                     (struct route_test){ is_known_route, &routes }, notes))
		return unfit(session, finding);

	enum check_outcome schema = check_schema(session, &version, finding, notes);
	if (check_failed(schema))
		return schema;
	if (native && schema == CHECK_TABLES_TO_COME) {
		if (version)
			buffer_add_text(
				notes,
				"writes are tried only on upgraded tables; check again then\n");
		return schema;
	}

	enum trial_outcome trial = trial_run(session, config, notes, &why);
	if (trial == TRIAL_PASSED)
		return schema;
	/* Our own tables are known to work as they were made. */
	if (trial == TRIAL_IN_DOUBT && native) {
		buffer_format(notes, "%s\n", why.text);
		return schema;
	}
	*finding = why;
	return trial == TRIAL_IN_DOUBT ? CHECK_IN_DOUBT : CHECK_TABLES_UNFIT;
}

const char *database_missing_file(const struct database_config *settings)
{
	static const char scheme[] = "sqlite:";

	if (!text_starts_with(settings->url, scheme))
		return NULL;

	const char *path = settings->url + strlen(scheme);
	return path_is_absent(path) ? path : NULL;
}

enum check_outcome database_check(const struct config *config,
                                  const struct database_config *settings, struct fault *finding,
                                  struct buffer *notes)
{
	const char *file = database_missing_file(settings);
	enum check_outcome outcome = CHECK_UNREACHABLE;
	struct session session = { 0 };

	if (file)
		return check_new_file(config, settings, file, finding);

	struct database *database = database_open(settings, finding);
	if (!database)
		return outcome;
	if (session_borrow(&session, database)) {
		outcome = check_tables(config, &session, finding, notes);
		session_return(&session);
	} else {
		*finding = session.why;
		advise(finding, "check url and password, and that the database can be reached");
	}
	database_close(database);
	return outcome;
}
