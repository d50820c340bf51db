/*
 * A command is one constant `struct command` in a file of its own, declared below and listed in
 * commands.c. Option parsing, --config, --help and usage errors are shared.
 */
#pragma once

#include "config/config.h"

enum exit_status {
	EXIT_DONE = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2
};

struct command_option {
	const char *name;  /* without the dashes */
	const char *value; /* its name in the help, such as "FILE"; NULL for a flag */
	const char *help;
};

struct invocation;

struct command {
	const char *name;
	const char *summary;  /* one line */
	const char *details;  /* optional: more for --help, in lines that end with \n */
	const char *operands; /* optional: as in the help, such as "RECIPIENT [TEXT]" */
	size_t least_operands;
	size_t most_operands;
	const struct command_option *options; /* optional; ends with a NULL name */
	enum exit_status (*run)(const struct invocation *call);
};

struct given_option {
	const char *name;
	const char *value; /* "" for a flag */
};

struct invocation {
	const struct command *command;
	char **operands; /* ends with NULL */
	size_t operand_count;
	struct given_option *options; /* in the order given */
	size_t option_count;
};

/* The last value given, or NULL. */
const char *option_text(const struct invocation *call, const char *name);
/* For options that may be repeated: the value at `index`, or NULL past the last. */
const char *option_at(const struct invocation *call, const char *name, size_t index);
bool option_given(const struct invocation *call, const char *name);

/* These leave the result alone if the option is absent. False, once reported, is wrong usage. */
MUST_USE bool option_number(const struct invocation *call, const char *name, int64_t lowest,
                            int64_t highest, int64_t *number);
MUST_USE bool option_duration(const struct invocation *call, const char *name, msec *duration);

/* Both write a line to standard error, for `return command_fail(...);`. */
PRINTF_LIKE(1, 2) enum exit_status command_fail(const char *format, ...);
PRINTF_LIKE(2, 3)
enum exit_status command_misused(const struct invocation *call, const char *format, ...);

/* The same for something that is no failure. */
PRINTF_LIKE(1, 2) void command_note(const char *format, ...);

/* Writes a line to standard output at once, with control characters escaped. */
PRINTF_LIKE(1, 2) void command_say(const char *format, ...);

/* The same for each of several lines, with `lead` before it. */
void command_say_lines(const char *lead, const char *lines);

/* --config, else $SMSBRIDGE_CONFIG, else the usual file. */
const char *command_config_path(const struct invocation *call);
/* Loads that file. NULL, once reported, is a failure. */
struct config *command_config(const struct invocation *call);
/* Runs `work` on that configuration, and releases it. */
enum exit_status command_with_config(const struct invocation *call,
                                     enum exit_status (*work)(const struct invocation *call,
                                                              const struct config *config));

/* Parses the words after the command's name (`words[0]`), and runs it. */
enum exit_status command_invoke(const struct command *command, int count, char **words);

extern const struct command run_command;
extern const struct command init_command;
extern const struct command import_command;
extern const struct command setup_command;
extern const struct command support_command;
extern const struct command demo_command;
extern const struct command check_command;
extern const struct command scan_command;
extern const struct command migrate_command;
extern const struct command send_command;
extern const struct command status_command;
extern const struct command reload_command;
extern const struct command pause_command;
extern const struct command resume_command;
extern const struct command reset_command;
extern const struct command ussd_command;
extern const struct command free_store_command;
extern const struct command config_command;
extern const struct command user_command;
extern const struct command token_command;
extern const struct command backup_command;
extern const struct command restore_command;
extern const struct command simulate_command;
extern const struct command service_command;

/* Ends with NULL. */
extern const struct command *const commands[];
