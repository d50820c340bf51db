#include "import/import.h"

#include "accounts/accounts.h"
#include "accounts/audit.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/command.h"

#include <stdio.h>

static bool add_token(const char *state_dir, const char *name, const char *password)
{
	struct account token = { ACCOUNT_TOKEN, .role = ROLE_SENDER };
	struct fault why;

	TEXT_COPY(token.name, name);
	if (!account_set_given_secret(&token, password, &why) ||
	    !accounts_change(state_dir, ACCOUNT_ADD, &token, &why)) {
		command_fail("%s: %s", name, why.text);
		return false;
	}
	audit(state_dir, "the command line: imported token %s as sender", name);
	command_say("Added the token %s.", name);
	return true;
}

static enum exit_status add_tokens(const struct invocation *call, json_t *passwords)
{
	if (!json_object_size(passwords))
		return command_fail("%s has no sendsms-user", call->operands[0]);

	struct fault why;
	char *state_dir = config_load_state_dir(command_config_path(call), &why);
	const char *name = NULL;
	const json_t *password = NULL;
	bool all = true;

	if (!state_dir || !process_act_as_owner(state_dir, &why)) {
		free(state_dir);
		return command_fail("%s", why.text);
	}
	log_set_level(LOG_ERROR);
	json_object_foreach (passwords, name, password)
		all &= add_token(state_dir, name, json_string_value(password));
	free(state_dir);
	return all ? EXIT_DONE : EXIT_FAILED;
}

static enum exit_status print(const struct imported *result)
{
	if (fputs(buffer_text(&result->text), stdout) < 0 || fflush(stdout))
		return command_fail("the configuration could not be written");
	if (result->lost)
		command_note(
			"%zu setting(s) were not carried over, or only in part; the comments at "
			"the end name them",
			result->lost);
	return EXIT_DONE;
}

static void refuse_to_drop(const struct imported *result)
{
	command_fail(
		"these restrictions cannot be carried over; replace them or do without them, and "
		"then add --drop-restrictions:");
	fputs(buffer_text(&result->restrictions), stderr);
}

static enum exit_status import(const struct invocation *call)
{
	struct imported result;
	struct fault why;
	enum exit_status status = EXIT_FAILED;

	if (!import_config(call->operands[0], &result, &why))
		command_fail("%s", why.text);
	else if (result.restrictions.length && !option_given(call, "drop-restrictions"))
		refuse_to_drop(&result);
	else if (option_given(call, "add-tokens"))
		status = add_tokens(call, result.passwords);
	else
		status = print(&result);
	imported_free(&result);
	return status;
}

static const struct command_option options[] = {
	{ "add-tokens", NULL, "instead, add a token for each of Kannel's sendsms users" },
	{ "drop-restrictions", NULL, "go on even if a limit on senders or recipients is lost" },
	{ 0 },
};

const struct command import_command = {
	.name = "import",
	.summary = "Print the configuration that replaces Gammu's, smstools3's or Kannel's",
	.details =
		"FILE is a gammu-smsdrc, smsd.conf or kannel.conf. Comments at the end name each\n"
		"setting that was not carried over. The output holds FILE's passwords and PINs.\n",
	.operands = "FILE",
	.least_operands = 1,
	.most_operands = 1,
	.options = options,
	.run = import,
};
