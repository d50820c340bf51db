#include "base/file.h"
#include "base/file_rewrite.h"
#include "base/path.h"
#include "base/terminal.h"
#include "base/text.h"
#include "cli/access.h"
#include "cli/input.h"
#include "cli/scan.h"
#include "cli/setup_link.h"
#include "config/settings.h"
#include "http/control.h"

#include <string.h>

/* Each is "" for none. */
struct answers {
	char *url;
	char *limit;
	char *user;
};

static bool check_url(const char *url, struct fault *why)
{
	return access_check_url(url, why) &&
	       (!strpbrk(url, "\r\n") || fault_set(why, "it has a line break"));
}

static bool check_limit(const char *limit, struct fault *why)
{
	int64_t parts = 0;

	return (text_to_number(limit, &parts) && parts >= 0 && parts <= INT32_MAX / 4) ||
	       fault_set(why, "give a whole number of parts, such as 500");
}

/* From the option; else from the person at the terminal, until it is right. NULL once reported. */
static char *find_answer(const struct invocation *call, const char *option, const char *question,
                         bool (*check)(const char *answer, struct fault *why))
{
	const char *given = option_text(call, option);
	bool asking = !given && is_terminal(stdin);
	struct fault why;
	char *answer = NULL;

	while ((answer = asking ? input_answer(question) : text_new(given ? given : ""))) {
		if (!*answer || !check || check(answer, &why))
			return answer;
		free(answer);
		command_fail("%s: %s", option, why.text);
		if (!asking)
			return NULL;
	}
	command_fail("nothing was written");
	return NULL;
}

static bool find_answers(const struct invocation *call, struct answers *answers)
{
	static const char database[] = "The database: postgresql://user:password@host/name, "
				       "mysql://user:password@host/name,\n"
				       "or Enter for a SQLite file of smsbridge's own";
	static const char limit[] = "The most parts that each SIM may send in a day, which bounds "
				    "what a mistake can cost;\n"
				    "Enter for no limit";
	static const char user[] =
		"A name for the console's first user; Enter to make one in the browser";

	return (answers->url = find_answer(call, "database", database, check_url)) &&
	       (answers->limit = find_answer(call, "daily-limit", limit, check_limit)) &&
	       (answers->user = find_answer(call, "user", user, NULL));
}

static bool is_among(const struct port_list *ports, const struct port_entry *port)
{
	for (size_t i = 0; i < ports->count; i++)
		if (text_equal(ports->entries[i].device, port->device))
			return true;
	return false;
}

/* A modem bank, or a modem behind a serial adapter, has no USB id that says so. */
static void offer_other_ports(struct port_list *chosen)
{
	struct port_list all = { 0 };

	port_list_system(&all, "");
	command_say("%zu port(s) look like a modem's.", chosen->count);
	for (size_t i = 0; i < all.count; i++)
		if (!is_among(chosen, &all.entries[i]))
			command_say("  also a serial port: %s", all.entries[i].device);
	port_list_free(&all);

	char *answer = input_answer(
		"Other ports to send AT commands to: names or wildcards, 'all', or Enter for none");
	if (!answer)
		return;
	for (char *rest = NULL, *word = strtok_r(answer, " ,", &rest); word;
	     word = strtok_r(NULL, " ,", &rest)) {
		if (text_alike(word, "all"))
			port_list_system(chosen, "");
		else
			port_list_matching(chosen, word);
	}
	free(answer);
}

static void find_modems(const struct invocation *call, struct scan *scan)
{
	struct port_list ports = { 0 };
	const char *pattern = NULL;

	for (size_t i = 0; (pattern = option_at(call, "port", i)); i++)
		port_list_matching(&ports, pattern);
	if (option_given(call, "all-ports")) {
		port_list_system(&ports, "");
	} else if (!option_given(call, "port")) {
		finder_list_modem_ports(&ports, "");
		if (is_terminal(stdin))
			offer_other_ports(&ports);
	}
	scan_ports(scan, &ports);
	port_list_free(&ports);
}

static size_t named_sections(const struct config *config)
{
	size_t count = 0;

	for (size_t i = 0; i < SECTION_COUNT; i++)
		count += sections[i].most ? section_count(&sections[i], config) : 0;
	return count;
}

/* The file that a package installs has only the built-in database, and may be replaced unasked. */
static bool may_replace(const char *path)
{
	struct fault why;
	struct config *config = path_is_absent(path) ? NULL : config_load(path, &why);
	bool unused = config ? named_sections(config) == 1 &&
	                               text_starts_with(config->databases[0].url, "sqlite:")
	                     : path_is_absent(path);

	config_release(config);
	return unused;
}

/* A SQLite path that is typed starts from the current folder, and not from the file's. */
static void add_database(const char *url, struct buffer *text)
{
	struct buffer kept = { 0 };
	struct fault why;
	bool read = form_url.read(url, NULL, &kept, &why); /* a mistake is reported on saving */

	buffer_format(text, "[database main]\nurl = %s\n\n", read ? buffer_text(&kept) : url);
	buffer_free(&kept);
}

static void compose(const struct invocation *call, const struct answers *answers,
                    const struct scan *scan, struct buffer *text)
{
	const char *folder = option_text(call, "state-dir");
	char *state_dir = folder ? path_from(NULL, folder) : text_new(USUAL_STATE_DIR);

	buffer_format(text,
	              "# 'smsbridge config --reference' describes every setting. After a change,\n"
	              "# 'smsbridge check' tries it and 'smsbridge reload' applies it.\n\n"
	              "[service]\nstate_dir = %s\n\n",
	              state_dir);
	if (answers->url[0])
		add_database(answers->url, text);
	buffer_add_text(text, buffer_text(&scan->sections));
	free(state_dir);
}

/* The file may belong to the service, so that the console can change it, and then stays so. */
static bool replace(const char *path, const struct buffer *text, struct fault *why)
{
	struct buffer before = { 0 };
	char *backup = text_format("%s.old", path);
	bool replaced = file_read(path, &before, why) &&
	                file_replace(backup, buffer_text(&before), before.length, why) &&
	                file_rewrite(path, text->bytes, text->length, why);

	buffer_free(&before);
	free(backup);
	return replaced;
}

static bool create(const char *path, const struct buffer *text, struct fault *why)
{
	char *folder = path_folder(path);
	bool created =
		folder_create(folder, why) && file_replace(path, text->bytes, text->length, why);

	if (created)
		file_share_with_folder(path);
	free(folder);
	return created;
}

static bool save(const char *path, const struct buffer *text, struct fault *why)
{
	struct config *parsed = config_parse(buffer_text(text), path, why);
	bool saved = parsed && (path_is_absent(path) ? create : replace)(path, text, why);

	config_release(parsed);
	return saved;
}

static enum exit_status run_other(const struct command *command, const char *path, char **operands,
                                  size_t count)
{
	struct given_option config = { "config", path };

	return command->run(&(struct invocation){ command, operands, count, &config, 1 });
}

static enum exit_status finish(const char *path, struct answers *answers)
{
	char add[] = "add";
	char *operands[] = { add, answers->user, NULL };
	struct control control;
	struct fault why;
	char *state_dir = config_load_state_dir(path, &why);
	bool running = state_dir && control_find(state_dir, &control, &why) == SERVICE_OK;

	free(state_dir);
	if (running && !answers->user[0])
		setup_link_print(path); /* a console that is off does not undo the rest */
	if (running && run_other(&reload_command, path, operands + 2, 0) != EXIT_DONE)
		return EXIT_FAILED;
	if (answers->user[0] && run_other(&user_command, path, operands, 2) != EXIT_DONE)
		return command_fail(
			"the configuration is written; try 'smsbridge user add' for the user");
	command_say("Next: 'smsbridge check'%s, and then 'smsbridge send --wait NUMBER TEXT'.",
	            running ? "" : ", start the service");
	if (!running && !answers->user[0])
		command_say("Once it runs, 'smsbridge setup' gives a link for the console.");
	return EXIT_DONE;
}

static enum exit_status write_with_modems(const struct invocation *call, struct answers *answers)
{
	const char *path = command_config_path(call);
	char *limit =
		text_format(answers->limit[0] ? "limit_per_day = %s\n" : "%s", answers->limit);
	struct scan scan = { .max_wait = SECOND, .more_settings = limit };
	struct buffer text = { 0 };
	struct fault why = { "no modem answered, so nothing was written; plug one in, or name its "
		             "port with --port, or go on in a browser with 'smsbridge setup'" };

	find_modems(call, &scan);
	if (scan.unopened)
		fault_format(&why, "no modem answered, so nothing was written; see above why a "
		                   "port could not be opened");
	compose(call, answers, &scan, &text);
	bool saved = scan.modems && save(path, &text, &why);
	if (saved)
		command_say("Wrote %s, with %zu modem(s).", path, scan.modems);
	buffer_free(&text);
	buffer_free(&scan.sections);
	free(limit);
	return saved ? finish(path, answers) : command_fail("%s", why.text);
}

static enum exit_status init(const struct invocation *call)
{
	const char *path = command_config_path(call);
	struct answers answers = { 0 };

	if (!option_given(call, "force") && !may_replace(path))
		return command_fail(
			"%s is in use, or cannot be read; edit it, or replace it with --force",
			path);

	enum exit_status status = is_terminal(stdin) ? EXIT_FAILED : EXIT_USAGE;
	if (find_answers(call, &answers))
		status = write_with_modems(call, &answers);
	free(answers.url);
	free(answers.limit);
	free(answers.user);
	return status;
}

static const struct command_option options[] = {
	{ "database", "URL", "default: a SQLite file in the state folder" },
	{ "daily-limit", "N", "the most parts that each SIM sends in a day" },
	{ "user", "NAME", "the console's first user; the password comes from standard input" },
	{ "port", "PORT", "ask only this port; may hold wildcards, and be repeated" },
	{ "all-ports", NULL, "ask every serial port, whatever is attached to it" },
	{ "state-dir", "FOLDER", "default: " USUAL_STATE_DIR },
	{ "force", NULL, "replace a configuration that is in use" },
	{ 0 },
};

const struct command init_command = {
	.name = "init",
	.summary = "Find modems, and write a first configuration",
	.details = "At a terminal it asks for what the options leave open. The file that was there "
		   "is\n"
		   "kept, with .old after its name.\n",
	.options = options,
	.run = init,
};
