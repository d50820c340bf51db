/* `smsbridge backup`: state_dir as it was at one moment, made safe to start from. */
#include "cli/backup.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/text.h"
#include "cli/access.h"
#include "journal/copy.h"
#include "store/schema.h"

#include <string.h>

/*
 * Waiting rows become `unknown`, because the original may still send them. The copied journal
 * decides about rows that are `sending`. All nodes are marked as stopped.
 */
#define MAKE_SAFE_TO_START                                                                         \
	"UPDATE sms_outbox SET status = 'unknown', error_code = 'restored', error_text = "         \
	"'it was waiting when the backup was made, and may have left since' "                      \
	"WHERE status IN ('queued', 'resend'); UPDATE sms_nodes SET stopped = 1"

/* The name within state_dir of a native database's SQLite file, or NULL. */
static const char *own_file(const struct config *config, const struct database_config *database)
{
	static const char scheme[] = "sqlite:";
	const char *state_dir = config->service.state_dir;

	if (database->layout != LAYOUT_NATIVE || !text_starts_with(database->url, scheme))
		return NULL;
	const char *path = database->url + strlen(scheme);

	if (!path_is_within(path, state_dir))
		return NULL;
	const char *name = path + strlen(state_dir);

	name += strspn(name, "/\\");
	return strstr(name, "..") ? NULL : name;
}

static void add_if_present(struct backup_files *files, const char *state_dir, const char *name,
                           const char *script)
{
	char *path = path_from(state_dir, name);

	if (!path_is_absent(path))
		files->items[files->count++] =
			(struct backup_file){ text_new(name), script != NULL, .script = script };
	free(path);
}

/* Leaves out pin-tries: with the journal beside it, a refused PIN could be guessed. */
static void add_nodes_files(struct backup_files *files, const struct config *config)
{
	const char *state_dir = config->service.state_dir;
	static const char *const plain[] = { "node", "accounts.json", "audit.log", "audit.log.1" };

	add_if_present(files, state_dir, JOURNAL_FILE, JOURNAL_MARK_AS_COPY);
	for (size_t i = 0; i < COUNT_OF(plain); i++)
		add_if_present(files, state_dir, plain[i], NULL);
	for (size_t i = 0; i < config->database_count; i++) {
		char *marker = schema_marker_path(&config->databases[i], ".");

		add_if_present(files, state_dir, marker + strlen("./"), NULL);
		free(marker);
	}
}

/* No database changes while the views are taken, so together they are what a crash would leave. */
static bool take(struct backup_files *files, const struct config *config, struct fault *why)
{
	const char *state_dir = config->service.state_dir;
	struct backup_files writers = { .count = 0 };

	for (size_t i = 0; i < config->database_count; i++) {
		const char *name = own_file(config, &config->databases[i]);

		if (!name)
			continue;
		add_if_present(files, state_dir, name, MAKE_SAFE_TO_START);
		add_if_present(&writers, state_dir, name, "");
	}
	add_nodes_files(files, config);
	bool taken =
		(files->count || fault_set(why, "there is nothing to copy in %s", state_dir)) &&
		backup_take(&writers, state_dir, SQLITE_HOLD_WRITERS, why) &&
		backup_take(files, state_dir, SQLITE_HOLD_VIEW, why);

	backup_files_free(&writers);
	return taken;
}

static bool write_list(const struct backup_files *files, const char *folder, msec made_at,
                       struct fault *why)
{
	json_t *names = json_array();

	for (size_t i = 0; i < files->count; i++)
		json_array_append_new(names, json_pack("{so sb}", "name",
		                                       json_text("%s", files->items[i].name),
		                                       "sqlite", files->items[i].is_sqlite));
	json_t *list = json_pack("{si so so}", "format", BACKUP_FORMAT, "made_at",
	                         json_stamp(made_at), "files", names);
	char *text = json_dumps(list, JSON_INDENT(2));
	char *path = path_from(folder, BACKUP_LIST);
	bool written = file_replace(path, text, strlen(text), why);

	free(path);
	free(text);
	json_decref(list);
	return written;
}

static void report(const struct backup_files *files, const struct config *config,
                   const char *folder)
{
	for (size_t i = 0; i < files->count; i++)
		command_say("copied %s", files->items[i].name);
	for (size_t i = 0; i < config->database_count; i++)
		if (!own_file(config, &config->databases[i]))
			command_say("database %s is not in this backup; use its own tools",
			            config->databases[i].name);
	command_say("the backup is in %s", folder);
}

static enum exit_status back_up(const struct invocation *call, const struct config *config)
{
	char *folder = path_from(NULL, call->operands[0]);
	struct backup_files files = { .count = 0 };
	msec made_at = clock_wall();
	struct fault why;
	bool created =
		(!file_exists(folder) || fault_set(&why, "%s exists; name a new folder", folder)) &&
		take(&files, config, &why) && folder_create(folder, &why);
	bool done = created && backup_write(&files, folder, &why) &&
	            write_list(&files, folder, made_at, &why);

	if (done)
		report(&files, config, folder);
	else if (created)
		folder_remove(folder);
	backup_files_free(&files);
	free(folder);
	return done ? EXIT_DONE : command_fail("%s", why.text);
}

static enum exit_status run(const struct invocation *call)
{
	return command_with_config(call, back_up);
}

const struct command backup_command = {
	.name = "backup",
	.summary = "Copy state_dir to a new folder, while the service runs",
	.details =
		"The copy holds the journal, the accounts, the audit log, and each native SQLite\n"
		"database in state_dir. `smsbridge restore` puts it back.\n",
	.operands = "FOLDER",
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
