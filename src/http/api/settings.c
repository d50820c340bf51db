/* The configuration file: reading it, changing it, and trying a database before it is saved. */
#include "accounts/audit.h"
#include "base/file_rewrite.h"
#include "base/text.h"
#include "gateway/database_check.h"
#include "http/routes.h"
#include "http/settings/change.h"
#include "http/settings/describe.h"

#include <pthread.h>
#include <string.h>

/* For one statement of a test. Someone waits for it, and so does a stop of the service. */
static const msec LONGEST_TRY = 20 * SECOND;

static pthread_mutex_t editing = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t testing = PTHREAD_MUTEX_INITIALIZER;

static void get_settings(struct request *request)
{
	struct settings_file file;

	settings_file_open(&file, request->config);

	json_t *settings = settings_describe_state(&file, request->config);
	json_object_update_new(settings, json_pack("{so so so}", "path", json_word(file.path),
	                                           "kinds", settings_describe_kinds(), "sections",
	                                           settings_describe_sections(&file)));
	settings_file_close(&file);
	answer(request, 200, settings);
}

/* Names only: any value may be a secret that was typed in the wrong box. */
static void audit_change(const struct change *change)
{
	static const char *const verbs[] = {
		[CHANGE_SET] = "changed", [CHANGE_ADD] = "added", [CHANGE_REMOVE] = "removed"
	};
	const struct request *request = change->request;

	audit(request->api->state_dir, "%s %s from %s: %s [%s%s%s]%s%s",
	      account_kind_name(request->caller.kind), request->caller.name, request->address,
	      verbs[change->kind], change->section->name, change->name ? " " : "",
	      change->name ? change->name : "", change->touched.length ? ":" : "",
	      buffer_text(&change->touched));
}

static bool save(const struct change *change)
{
	const struct settings_file *file = change->file;
	struct fault why;

	if (change->kind == CHANGE_SET && !change->touched.length)
		return true;
	if (!file_write_beside(file->path, ".previous", buffer_text(&file->text), file->text.length,
	                       &why))
		return refuse_locked(change->request, "not_writable", &why);
	if (!settings_file_is_current(file))
		return refuse_as_changed(change->request);
	if (!file_rewrite(file->path, buffer_text(&change->text), change->text.length, &why))
		return refuse_locked(change->request, "not_writable", &why);
	audit_change(change);
	return true;
}

static void reload_and_answer(struct request *request)
{
	struct gateway *gateway = request->api->gateway;
	struct settings_file file;
	struct fault why;
	bool reloaded = gateway_reload(gateway, &why);
	struct config *running = gateway_config(gateway);

	settings_file_open(&file, running);

	json_t *state = settings_describe_state(&file, running);
	if (!reloaded)
		json_object_set_new(state, "detail", json_text("%s", why.text));
	settings_file_close(&file);
	config_release(running);
	answer(request, 200, state);
}

static void edit(struct request *request, enum change_kind kind)
{
	struct settings_file file;
	struct change change = { .request = request,
		                 .file = &file,
		                 .section = section_named(request->name),
		                 .kind = kind };

	if (!change.section) {
		refuse(request, REFUSE_NOT_FOUND, "there is no such kind of section");
		return;
	}
	pthread_mutex_lock(&editing);
	settings_file_open(&file, request->config);
	if (change_work_out(&change) && save(&change))
		reload_and_answer(request);
	pthread_mutex_unlock(&editing);
	change_free(&change);
	settings_file_close(&file);
}

static bool take_kind(struct request *request, enum change_kind *kind)
{
	bool adds = false;
	bool taken = fields_only(body_of(request), "version name add values") &&
	             take_switch(body_of(request), "add", &adds);

	*kind = adds ? CHANGE_ADD : CHANGE_SET;
	return taken;
}

static void post_change(struct request *request)
{
	enum change_kind kind = CHANGE_SET;

	if (take_kind(request, &kind))
		edit(request, kind);
}

static void post_removal(struct request *request)
{
	if (fields_only(body_of(request), "version name"))
		edit(request, CHANGE_REMOVE);
}

static json_t *list_lines(const char *text)
{
	json_t *lines = json_array();

	while (*text) {
		size_t length = strcspn(text, "\n");

		json_array_append_new(lines, json_content(text, length));
		text += length + (text[length] == '\n');
	}
	return lines;
}

static json_t *try_database(const struct config *config, struct database_config settings)
{
	static const char *const codes[] = {
		[CHECK_READY] = "ready",
		[CHECK_TABLES_TO_COME] = "tables_to_come",
		[CHECK_IN_DOUBT] = "in_doubt",
		[CHECK_UNREACHABLE] = "unreachable",
		[CHECK_LACKS_RIGHTS] = "lacks_rights",
		[CHECK_NOT_MIGRATED] = "not_migrated",
		[CHECK_TABLES_UNFIT] = "tables_unfit",
	};
	struct buffer notes = { 0 };
	struct fault finding;

	settings.timeout = least(settings.timeout, LONGEST_TRY);
	settings.migrate_timeout = least(settings.migrate_timeout, LONGEST_TRY);

	enum check_outcome outcome = database_check(config, &settings, &finding, &notes);
	const char *passed = outcome == CHECK_IN_DOUBT ? "warn" : "ok";
	json_t *result =
		json_pack("{ss ss so so}", "outcome", check_failed(outcome) ? "failed" : passed,
	                  "code", codes[outcome], "finding", json_text("%s", finding.text), "notes",
	                  list_lines(buffer_text(&notes)));
	buffer_free(&notes);
	return result;
}

static void post_test(struct request *request)
{
	struct settings_file file;
	struct change change = { .request = request,
		                 .file = &file,
		                 .section = &sections[SECTION_DATABASE] };

	if (!take_kind(request, &change.kind))
		return;
	if (pthread_mutex_trylock(&testing) != 0) {
		refuse(request, REFUSE_BUSY, "another test is under way");
		advise_retry(request, 5 * SECOND);
		return;
	}
	settings_file_open(&file, request->config);
	if (change_work_out(&change))
		answer(request, 200,
		       try_database(change.config, *config_database(change.config, change.name)));
	pthread_mutex_unlock(&testing);
	change_free(&change);
	settings_file_close(&file);
}

const struct route settings_routes[] = {
	{ "GET", API "/settings", ROLE_ADMIN, .handle = get_settings },
	{ "POST", API "/settings/*", ROLE_ADMIN, post_change, AUDITED },
	{ "POST", API "/settings/*/remove", ROLE_ADMIN, post_removal, AUDITED },
	{ "POST", API "/settings/database/test", ROLE_ADMIN, post_test, AUDITED },
	{ 0 },
};
