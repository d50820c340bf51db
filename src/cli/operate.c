/* The commands that only pass one request to the running service. */
#include "base/json.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/describe.h"
#include "http/client.h"

/* Long enough for a modem to finish a slow part first. The service ends each wait sooner. */
#define PATIENCE (10 * MINUTE)

/* The route has the command's name, and a first operand is a modem. NULL once reported. */
static json_t *ask(const struct invocation *call, const json_t *body)
{
	struct service_call request = { "POST", call->operands[0], call->command->name, body,
		                        .timeout = PATIENCE };
	struct fault why;
	json_t *answer = NULL;
	char *state_dir = config_load_state_dir(command_config_path(call), &why);

	if (!state_dir || service_ask(state_dir, &request, &answer, &why) != SERVICE_OK)
		command_fail("%s", why.text);
	free(state_dir);
	return answer;
}

static enum exit_status order(const struct invocation *call, const char *subject, const char *done)
{
	json_t *answer = ask(call, NULL);

	if (!answer)
		return EXIT_FAILED;
	command_say("%s %s", call->operands[0] ? call->operands[0] : subject, done);
	json_decref(answer);
	return EXIT_DONE;
}

static enum exit_status reload(const struct invocation *call)
{
	return order(call, "the configuration", "is reloaded");
}

static enum exit_status pause_sending(const struct invocation *call)
{
	return order(call, "sending", "is paused");
}

/* The pause of all sending and that of one modem end separately. */
static void note_other_pauses(const struct invocation *call)
{
	struct fault why;
	json_t *status = NULL;
	const json_t *modem = NULL;
	char *state_dir = config_load_state_dir(command_config_path(call), &why);

	if (state_dir && service_status(state_dir, &status, &why) == SERVICE_OK &&
	    field_is_true(status, "paused"))
		command_note("all sending is still paused; end that with: smsbridge resume");
	for (size_t i = 0; !call->operands[0] && (modem = field_item(status, "modems", i)); i++)
		if (field_is_true(modem, "paused"))
			command_note(
				"%s has a pause of its own; end that with: smsbridge resume %s",
				field_text(modem, "name"), field_text(modem, "name"));
	json_decref(status);
	free(state_dir);
}

static enum exit_status resume_sending(const struct invocation *call)
{
	enum exit_status status = order(call, "sending", "is resumed");

	if (status == EXIT_DONE)
		note_other_pauses(call);
	return status;
}

static enum exit_status reset(const struct invocation *call)
{
	return order(call, "the modem", "is being reset");
}

static enum exit_status ussd(const struct invocation *call)
{
	json_t *body = json_pack("{s:s}", "code", call->operands[1]);
	json_t *answer = ask(call, body);
	const char *reply = json_text_at(answer, "reply");
	enum exit_status status = answer ? EXIT_DONE : EXIT_FAILED;

	if (reply)
		command_say_lines("", reply);
	if (json_is_true(json_object_get(answer, "menu")))
		command_note("this is a menu; answer it with: smsbridge ussd %s ANSWER",
		             call->operands[0]);
	if (json_is_true(json_object_get(answer, "garbled")))
		status = command_fail("the reply is in Unicode, which this modem cannot pass on; "
		                      "letters that are not Latin are wrong");
	json_decref(answer);
	json_decref(body);
	return status;
}

static enum exit_status free_store(const struct invocation *call)
{
	json_t *body = json_pack("{sb}", "unreadable", option_given(call, "unreadable"));
	json_t *answer = ask(call, body);

	json_decref(body);
	if (!answer)
		return EXIT_FAILED;
	command_say("%d stored message(s) deleted",
	            (int)json_integer_value(json_object_get(answer, "deleted")));
	json_decref(answer);
	return EXIT_DONE;
}

const struct command reload_command = {
	.name = "reload",
	.summary = "Have the service read its configuration again",
	.details = "A file with a mistake is refused, and the old configuration stays.\n",
	.run = reload,
};

const struct command pause_command = {
	.name = "pause",
	.summary = "Stop sending, through one modem or all",
	.details = "Receiving goes on. A pause outlasts a restart.\n",
	.operands = "[MODEM]",
	.most_operands = 1,
	.run = pause_sending,
};

const struct command resume_command = {
	.name = "resume",
	.summary = "End a pause",
	.details =
		"Without MODEM it ends the pause of all sending, and a modem's own pause stays.\n",
	.operands = "[MODEM]",
	.most_operands = 1,
	.run = resume_sending,
};

const struct command reset_command = {
	.name = "reset",
	.summary = "Reset a modem",
	.operands = "MODEM",
	.least_operands = 1,
	.most_operands = 1,
	.run = reset,
};

const struct command ussd_command = {
	.name = "ussd",
	.summary = "Dial a USSD code, such as a balance check, and print the reply",
	.details = "Quote the code for the shell: smsbridge ussd office '*100#'\n"
		   "While a menu is open, CODE is the answer to it: smsbridge ussd office 1\n",
	.operands = "MODEM CODE",
	.least_operands = 2,
	.most_operands = 2,
	.run = ussd,
};

static const struct command_option free_store_options[] = {
	{ "unreadable", NULL, "also delete received messages that the modem does not hand over" },
	{ 0 },
};

const struct command free_store_command = {
	.name = "free-store",
	.summary = "Make room in a modem for incoming messages",
	.details = "Deletes the sent messages and drafts that a phone has left on the SIM.\n",
	.operands = "MODEM",
	.least_operands = 1,
	.most_operands = 1,
	.options = free_store_options,
	.run = free_store,
};
