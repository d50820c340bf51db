#include "base/file.h"
#include "base/path.h"
#include "base/terminal.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/scan.h"
#include "http/control.h"
#include "store/database_url.h"

#include <string.h>

enum {
	ANSWER_SIZE = 2048
};

struct answers {
	char url[ANSWER_SIZE];
	char limit[ANSWER_SIZE];
	char user[ANSWER_SIZE];
};

static bool check_url(const char *url, struct fault *why)
{
	struct database_url *parsed = database_url_parse(url, NULL, why);
	bool valid = parsed;

	database_url_free(parsed);
	return valid && (!strpbrk(url, "\r\n") || fault_set(why, "it has a line break"));
}

static bool check_limit(const char *limit, struct fault *why)
{
	int64_t parts = 0;

	return (text_to_number(limit, &parts) && parts >= 0 && parts <= INT32_MAX / 4) ||
	       fault_set(why, "give a whole number of parts, such as 500");
}

static bool ask(const char *question, char answer[static ANSWER_SIZE])
{
	char line[ANSWER_SIZE] = "";

	fprintf(stderr, "%s\n> ", question);
	bool answered = terminal_read_line(line, sizeof line);
	size_t length = strlen(line);
	while (length && strchr(" \t\r\n", line[length - 1]))
		line[--length] = '\0';
	text_copy(answer, ANSWER_SIZE, line + strspn(line, " \t"));
	return answered;
}

/* From the option; else from the person at the terminal, until it is right; else empty. */
static bool find_answer(const struct invocation *call, const char *option, const char *question,
                        bool (*check)(const char *answer, struct fault *why),
                        char answer[static ANSWER_SIZE])
{
	bool asking = !option_given(call, option) && is_terminal(stdin);
	struct fault why;

	text_copy(answer, ANSWER_SIZE, option_text(call, option));
	while (!asking || ask(question, answer)) {
		if (!answer[0] || !check || check(answer, &why))
			return true;
		command_fail("%s: %s", option, why.text);
		if (!asking)
			return false;
	}
	command_fail("nothing was written");
	return false;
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
	char answer[ANSWER_SIZE];

	port_list_system(&all, "");
	command_say("%zu port(s) look like a modem's.", chosen->count);
	for (size_t i = 0; i < all.count; i++)
		if (!is_among(chosen, &all.entries[i]))
			command_say("  also a serial port: %s", all.entries[i].device);
	port_list_free(&all);
	if (!ask("Other ports to send AT commands to: names or wildcards, 'all', or Enter for none",
	         answer))
		return;
	for (char *rest = NULL, *word = strtok_r(answer, " ,", &rest); word;
	     word = strtok_r(NULL, " ,", &rest)) {
		if (text_alike(word, "all"))
			port_list_system(chosen, "");
		else
			port_list_matching(chosen, word);
	}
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

/* The file that a package installs has no modem and no database, and may be replaced unasked. */
static bool may_replace(const char *path)
{
	struct fault why;
	struct config *config = path_is_absent(path) ? NULL : config_load(path, &why);
	bool unused = config ? !config->modem_count && config->database_count == 1 &&
	                               text_starts_with(config->databases[0].url, "sqlite:")
	                     : path_is_absent(path);

	config_release(config);
	return unused;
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
		buffer_format(text, "[database main]\nurl = %s\n\n", answers->url);
	buffer_add_text(text, buffer_text(&scan->sections));
	free(state_dir);
}

static bool save(const char *path, const struct buffer *text, struct fault *why)
{
	struct config *parsed = config_parse(buffer_text(text), path, why);
	char *folder = path_folder(path);
	char *backup = text_format("%s.old", path);
	bool saved = parsed && folder_create(folder, why) &&
	             (path_is_absent(path) || file_rename(path, backup, why)) &&
	             file_replace(path, text->bytes, text->length, why);

	if (saved)
		file_share_with_folder(path);
	config_release(parsed);
	free(folder);
	free(backup);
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
	if (running && run_other(&reload_command, path, operands + 2, 0) != EXIT_DONE)
		return EXIT_FAILED;
	if (answers->user[0] && run_other(&user_command, path, operands, 2) != EXIT_DONE)
		return command_fail(
			"the configuration is written; try 'smsbridge user add' for the user");
	command_say("Next: 'smsbridge check'%s, and then 'smsbridge send --wait NUMBER TEXT'.",
	            running ? "" : ", start the service");
	return EXIT_DONE;
}

static enum exit_status write_with_modems(const struct invocation *call, struct answers *answers)
{
	const char *path = command_config_path(call);
	char *limit =
		text_format(answers->limit[0] ? "limit_per_day = %s\n" : "%s", answers->limit);
	struct scan scan = { .patience = SECOND, .more_settings = limit };
	struct buffer text = { 0 };
	struct fault why = { "no modem answered, so nothing was written; plug one in, or name its "
		             "port with --port" };

	find_modems(call, &scan);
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
	struct answers answers;

	if (!option_given(call, "force") && !may_replace(path))
		return command_fail(
			"%s is in use, or cannot be read; edit it, or replace it with --force",
			path);
	if (!find_answer(call, "database",
	                 "The database: postgresql://user:password@host/name, "
	                 "mysql://user:password@host/name,\n"
	                 "or Enter for a SQLite file of smsbridge's own",
	                 check_url, answers.url) ||
	    !find_answer(call, "daily-limit",
	                 "The most parts that each SIM may send in a day, which bounds what a "
	                 "mistake can cost;\n"
	                 "Enter for no limit",
	                 check_limit, answers.limit) ||
	    !find_answer(call, "user", "A name for the console's first user; Enter for none", NULL,
	                 answers.user))
		return is_terminal(stdin) ? EXIT_FAILED : EXIT_USAGE;
	return write_with_modems(call, &answers);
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
