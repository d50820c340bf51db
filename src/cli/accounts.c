/* The commands `user` and `token`. */
#include "accounts/accounts.h"

#include "accounts/audit.h"
#include "base/process.h"
#include "base/terminal.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/describe.h"
#include "cli/input.h"

#include <sodium.h>

/* With room for a byte order mark and a line's end, so that a longer one is refused and not cut. */
typedef char password_text[PASSWORD_LONGEST + sizeof "\uFEFF\r\n"];

static bool is_confirmed(const char *password)
{
	password_text again = "";
	bool same = input_secret("Again: ", again, sizeof again) && text_equal(password, again);

	sodium_memzero(again, sizeof again);
	return same;
}

static bool read_password(struct account *user, struct fault *why)
{
	password_text password = "";
	bool read = input_secret("Password: ", password, sizeof password) ||
	            fault_set(why, "give the password on standard input");

	if (read)
		read = user->kind == ACCOUNT_USER ? account_set_password(user, password, why)
		                                  : account_set_given_secret(user, password, why);
	if (read && is_terminal(stdin) && !is_confirmed(password))
		read = fault_set(why, "the two passwords differ");
	sodium_memzero(password, sizeof password);
	return read;
}

/* Adds those that are at least `lowest`. */
static void describe_limits(struct buffer *text, const struct account *account, int64_t lowest)
{
	for (enum period period = 0; period < PERIOD_COUNT; period++)
		if (account->limits.per[period] >= lowest)
			buffer_format(text, "  limit_per_%s %lld", period_name(period),
			              (long long)account->limits.per[period]);
}

static enum exit_status list(const char *state_dir, enum account_kind kind)
{
	struct fault why;
	json_t *accounts = accounts_list(state_dir, kind, &why);
	const char *name = NULL;
	json_t *entry = NULL;

	if (!accounts)
		return command_fail("%s", why.text);
	json_object_foreach (accounts, name, entry) {
		struct account account = account_in(accounts, kind, name);
		struct buffer limits = { 0 };

		describe_limits(&limits, &account, 1);
		command_say("%-20s %-8s %.10s%s%s%s", name, field_text(entry, "role"),
		            field_text(entry, "created_at"), *account.database ? "  only " : "",
		            account.database, buffer_text(&limits));
		buffer_free(&limits);
	}
	json_decref(accounts);
	return EXIT_DONE;
}

static bool limit_to_database(const struct invocation *call, struct account *account)
{
	const char *name = option_text(call, "database");
	struct config *config = name ? command_config(call) : NULL;
	const struct database_config *database = config ? config_database(config, name) : NULL;

	if (database)
		TEXT_COPY(account->database, database->name);
	else if (config)
		command_fail("there is no [database %s]", name);
	config_release(config);
	return !name || database;
}

static bool has_limits(const struct invocation *call)
{
	return option_given(call, "limit-per-day") || option_given(call, "limit-per-month");
}

static bool read_limits(const struct invocation *call, struct account *account)
{
	int64_t *limits = account->limits.per;

	return option_number(call, "limit-per-day", 0, HIGHEST_LIMIT, &limits[PERIOD_DAY]) &&
	       option_number(call, "limit-per-month", 0, HIGHEST_LIMIT, &limits[PERIOD_MONTH]);
}

static enum exit_status describe_new(const struct invocation *call, struct account *account)
{
	const char *role = option_text(call, "role");
	bool limited = option_given(call, "database");

	account->role = account->kind == ACCOUNT_USER && !limited ? ROLE_ADMIN : ROLE_SENDER;
	if (role && !(account->role = role_named(role)))
		return command_misused(call, "--role is watcher, sender or admin");
	if (account->role == ROLE_ADMIN && limited)
		return command_misused(call,
		                       "an admin runs the whole node, so takes no --database");
	return limit_to_database(call, account) ? EXIT_DONE : EXIT_FAILED;
}

static enum exit_status carry_out(const char *state_dir, enum account_change change,
                                  struct account *account, bool makes_secret)
{
	static const char *const deeds[] = { [ACCOUNT_ADD] = "added",
		                             [ACCOUNT_NEW_SECRET] = "changed the password of",
		                             [ACCOUNT_NEW_LIMITS] = "changed the limits of",
		                             [ACCOUNT_REMOVE] = "removed" };
	char token[ACCOUNT_SECRET_SIZE] = "";
	struct buffer limits = { 0 };
	struct fault why;

	if (makes_secret) {
		secret_new(token);
		account_set_token(account, token);
	} else if ((change == ACCOUNT_ADD || change == ACCOUNT_NEW_SECRET) &&
	           !read_password(account, &why)) {
		return command_fail("%s", why.text);
	}
	if (!accounts_change(state_dir, change, account, &why))
		return command_fail("%s", why.text);
	log_set_level(LOG_ERROR);
	describe_limits(&limits, account, change != ACCOUNT_NEW_LIMITS);
	audit(state_dir, "the command line: %s %s %s%s%s%s", deeds[change],
	      account_kind_name(account->kind), account->name, account->role ? " as " : "",
	      account->role ? role_name(account->role) : "", buffer_text(&limits));
	buffer_free(&limits);
	if (*token)
		command_say("%s", token);
	return EXIT_DONE;
}

static enum exit_status act(const struct invocation *call, enum account_kind kind,
                            const char *state_dir)
{
	const char *verb = call->operands[0];
	const char *name = call->operands[1];
	struct account account = { .kind = kind };
	bool adding = text_equal(verb, "add");
	bool limiting = text_equal(verb, "limit");
	bool given = option_given(call, "given-secret");

	TEXT_COPY(account.name, name);
	if (!adding && (option_given(call, "role") || option_given(call, "database")))
		return command_misused(call, "only add takes --role and --database");
	if (given && !adding)
		return command_misused(call, "only add takes --given-secret");
	if (!adding && limiting != has_limits(call))
		return command_misused(call, limiting ? "give --limit-per-day or --limit-per-month"
		                                      : "only add and limit take limits");
	if (limiting)
		account.limits = (struct period_parts){ { -1, -1 } };
	if (!read_limits(call, &account))
		return EXIT_USAGE;
	if (name && !text_equal(name, account.name))
		return command_misused(call, "a name has at most %d characters", NAME_SIZE - 1);
	if (!name && text_equal(verb, "list"))
		return list(state_dir, kind);
	if (name && text_equal(verb, "remove"))
		return carry_out(state_dir, ACCOUNT_REMOVE, &account, false);
	if (name && text_equal(verb, "password") && kind == ACCOUNT_USER)
		return carry_out(state_dir, ACCOUNT_NEW_SECRET, &account, false);
	if (name && limiting)
		return carry_out(state_dir, ACCOUNT_NEW_LIMITS, &account, false);
	if (!name || !adding)
		return command_misused(call, "write one of: %s", call->command->operands);

	enum exit_status status = describe_new(call, &account);
	return status == EXIT_DONE ? carry_out(state_dir, ACCOUNT_ADD, &account,
	                                       kind == ACCOUNT_TOKEN && !given)
	                           : status;
}

static enum exit_status run(const struct invocation *call)
{
	struct fault why;
	char *state_dir = config_load_state_dir(command_config_path(call), &why);
	enum account_kind kind = call->command == &user_command ? ACCOUNT_USER : ACCOUNT_TOKEN;
	enum exit_status status = state_dir && process_act_as_owner(state_dir, &why)
	                                  ? act(call, kind, state_dir)
	                                  : command_fail("%s", why.text);

	free(state_dir);
	return status;
}

static const struct command_option options[] = {
	{ "given-secret", NULL, "read the secret like a password; it then works only with NAME" },
	{ "role", "ROLE", "watcher (sees no message texts), sender or admin" },
	{ "database", "NAME", "the only database that it may use" },
	{ "limit-per-day", "PARTS", "the most that it may queue in a day; 0 for no limit" },
	{ "limit-per-month", "PARTS", "the same for a calendar month" },
	{ 0 },
};

const struct command user_command = {
	.name = "user",
	.summary = "Manage who may sign in to the console",
	.details =
		"A new user is an admin, unless --role or --database says otherwise. The password\n"
		"is asked for, or is the first line of standard input. Changes work at once.\n",
	.operands = "add NAME | password NAME | limit NAME | remove NAME | list",
	.least_operands = 1,
	.most_operands = 2,
	.options = options + 1, /* without --given-secret */
	.run = run,
};

const struct command token_command = {
	.name = "token",
	.summary = "Manage the tokens of the HTTP API",
	.details = "add prints the token, which cannot be shown again. It is a sender's, unless "
		   "--role\n"
		   "says otherwise. Changes work at once.\n",
	.operands = "add NAME | limit NAME | remove NAME | list",
	.least_operands = 1,
	.most_operands = 2,
	.options = options,
	.run = run,
};
