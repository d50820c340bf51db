#include "base/process.h"
#include "base/quit.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/access.h"
#include "config/nearest.h"

#include <stdio.h>

static void show_commands(FILE *stream)
{
	fprintf(stream, "Usage: smsbridge COMMAND [OPTION...]\n\n"
	                "Sends the rows of an outbox table as SMS, through GSM/LTE modems or SMPP "
	                "links.\n\n"
	                "Commands:\n");
	for (size_t i = 0; commands[i]; i++)
		fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
	fprintf(stream, "\nEach takes --config FILE and --help. "
	                "'smsbridge --version' shows the version.\n");
}

static enum exit_status refuse_command(const char *name)
{
	struct nearest nearest = { .typed = name };

	for (size_t i = 0; commands[i]; i++)
		nearest_offer(&nearest, commands[i]->name);
	if (name[0] == '-')
		command_fail("the command comes first, as in 'smsbridge run --config FILE'");
	else if (nearest.name)
		command_fail("unknown command '%s'; did you mean '%s'?", name, nearest.name);
	else
		command_fail("unknown command '%s'", name);
	fprintf(stderr, "Try 'smsbridge --help'.\n");
	return EXIT_USAGE;
}

static enum exit_status dispatch(int count, char **words)
{
	if (count < 1) {
		show_commands(stderr);
		return EXIT_USAGE;
	}

	const char *name = words[0];
	if (text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help")) {
		show_commands(stdout);
		return EXIT_DONE;
	}
	if (text_equal(name, "--version")) {
		printf("smsbridge %s\n", SMSBRIDGE_VERSION);
		return EXIT_DONE;
	}
	for (size_t i = 0; commands[i]; i++)
		if (text_equal(commands[i]->name, name))
			return command_invoke(commands[i], count, words);
	return refuse_command(name);
}

int main(int argc, char **argv)
{
	process_init();
	argv = process_arguments(&argc, argv);
	config_check_urls_with(access_check_url);

	enum exit_status status = dispatch(argc - 1, argv + 1);
	if (status == EXIT_DONE && (fflush(stdout) != 0 || ferror(stdout)))
		status = command_fail("cannot write to standard output");
	quit((int)status);
}
