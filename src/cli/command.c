#include "cli/command.h"

#include "base/path.h"
#include "base/service_user.h"
#include "base/text.h"
#include "config/duration.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Those that connect to what the configuration names, unless they go through the API. */
#define CONNECTING_COMMANDS "check migrate send status"

enum {
	MAX_OPTIONS = 64,
	FIRST_OPTION_CODE = 256 /* past getopt's own */
};

static const struct command_option shared_options[] = {
	{ "config", "FILE", "default: $SMSBRIDGE_CONFIG, or " USUAL_CONFIG },
	{ "help", NULL, "show this help" },
	{ 0 },
};

const char *option_at(const struct invocation *call, const char *name, size_t index)
{
	for (size_t i = 0; i < call->option_count; i++)
		if (text_equal(call->options[i].name, name) && index-- == 0)
			return call->options[i].value;
	return NULL;
}

const char *option_text(const struct invocation *call, const char *name)
{
	for (size_t i = call->option_count; i--;)
		if (text_equal(call->options[i].name, name))
			return call->options[i].value;
	return NULL;
}

bool option_given(const struct invocation *call, const char *name)
{
	return option_text(call, name) != NULL;
}

bool option_number(const struct invocation *call, const char *name, int64_t lowest, int64_t highest,
                   int64_t *number)
{
	const char *text = option_text(call, name);

	if (!text || (text_to_number(text, number) && *number >= lowest && *number <= highest))
		return true;
	command_misused(call, "--%s takes a whole number from %" PRId64 " to %" PRId64, name,
	                lowest, highest);
	return false;
}

bool option_duration(const struct invocation *call, const char *name, msec *duration)
{
	const char *text = option_text(call, name);
	struct fault why;

	if (!text || duration_parse(text, duration, &why))
		return true;
	command_misused(call, "--%s: %s", name, why.text);
	return false;
}

const char *command_config_path(const struct invocation *call)
{
	const char *path = option_text(call, "config");

	if (!path)
		path = getenv("SMSBRIDGE_CONFIG");
	return path && *path ? path : USUAL_CONFIG;
}

struct config *command_config(const struct invocation *call)
{
	struct fault why;
	struct config *config = config_load(command_config_path(call), &why);

	if (!config)
		command_fail("%s", why.text);
	return config;
}

enum exit_status command_with_config(const struct invocation *call,
                                     enum exit_status (*work)(const struct invocation *call,
                                                              const struct config *config))
{
	struct config *config = command_config(call);
	enum exit_status status = config ? work(call, config) : EXIT_FAILED;

	config_release(config);
	return status;
}

static void show_options(const struct command_option *option)
{
	for (; option && option->name; option++) {
		char usage[64];

		snprintf(usage, sizeof usage, "--%s %s", option->name,
		         option->value ? option->value : "");
		printf("  %-24s %s\n", usage, option->help);
	}
}

static void show_help(const struct command *command)
{
	printf("Usage: smsbridge %s [OPTION...]%s%s\n\n%s.\n", command->name,
	       command->operands ? " " : "", command->operands ? command->operands : "",
	       command->summary);
	if (command->details)
		printf("%s", command->details);
	printf("\nOptions:\n");
	show_options(command->options);
	show_options(shared_options);
}

static size_t add_options(struct option *known, size_t count, const struct command_option *option)
{
	for (; option && option->name && count < MAX_OPTIONS; option++, count++)
		known[count] = (struct option){
			.name = option->name,
			.has_arg = option->value ? required_argument : no_argument,
			.val = FIRST_OPTION_CODE + (int)count,
		};
	return count;
}

static enum exit_status refuse_option(const struct invocation *call, int code, const char *word)
{
	if (code == ':')
		return command_misused(call, "%s needs a value", word);
	if (optopt >= FIRST_OPTION_CODE)
		return command_misused(call, "%.*s takes no value", (int)strcspn(word, "="), word);
	if (optopt)
		return command_misused(
			call, "unknown option -%c; put -- before a text that starts with a dash",
			optopt);
	return command_misused(call, "unknown option %.*s", (int)strcspn(word, "="), word);
}

static enum exit_status read_words(struct invocation *call, int count, char **words)
{
	struct option known[MAX_OPTIONS + 1] = { 0 };
	int code = 0;

	add_options(known, add_options(known, 0, shared_options), call->command->options);
	opterr = 0;
	while ((code = getopt_long(count, words, ":c:h", known, NULL)) != -1) {
		if (code == ':' || code == '?')
			return refuse_option(call, code, words[optind - 1]);
		if (code < FIRST_OPTION_CODE)
			code = FIRST_OPTION_CODE + (code == 'h');

		const struct option *option = &known[code - FIRST_OPTION_CODE];
		call->options =
			memory_resize(call->options, call->option_count + 1, sizeof *call->options);
		call->options[call->option_count++] =
			(struct given_option){ option->name, option->has_arg ? optarg : "" };
	}
	call->operands = words + optind;
	call->operand_count = (size_t)(count - optind);
	return EXIT_DONE;
}

static enum exit_status run_call(const struct invocation *call)
{
	const struct command *command = call->command;

	if (option_given(call, "help")) {
		show_help(command);
		return EXIT_DONE;
	}
	if (call->operand_count && !command->operands)
		return command_misused(call, "%s takes only options", command->name);
	if (call->operand_count < command->least_operands)
		return command_misused(call, "%s needs %s", command->name, command->operands);
	if (call->operand_count > command->most_operands)
		return command_misused(call, "%s takes only %s; quote what has spaces in it",
		                       command->name, command->operands);

	struct fault why;
	if (names_include(CONNECTING_COMMANDS, command->name) &&
	    !option_given(call, "token-file") &&
	    !service_user_assume(command_config_path(call), &why))
		return command_fail("%s", why.text);
	return command->run(call);
}

enum exit_status command_invoke(const struct command *command, int count, char **words)
{
	struct invocation call = { .command = command };
	enum exit_status status = read_words(&call, count, words);

	if (status == EXIT_DONE)
		status = run_call(&call);
	free(call.options);
	return status;
}
