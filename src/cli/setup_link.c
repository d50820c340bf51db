#include "cli/setup_link.h"

#include "base/json.h"
#include "base/text.h"
#include "http/client.h"

#ifdef _WIN32
#include "base/desktop.h"
#include "base/service.h"
#endif

#include <string.h>

static json_t *ask_for_link(const char *config_path, struct fault *why)
{
	static const struct service_call call = { .method = "POST",
		                                  .action = "setup-link",
		                                  .timeout = 30 * SECOND };
	char *state_dir = config_load_state_dir(config_path, why);
	json_t *link = NULL;
	bool answered = state_dir && service_ask(state_dir, &call, &link, why) == SERVICE_OK;

	free(state_dir);
	return answered ? link : NULL;
}

enum exit_status setup_link_print(const char *config_path)
{
	static const char loopback[] = "http://127.0.0.1:";
	struct fault why;
	json_t *link = ask_for_link(config_path, &why);
	const char *url = json_text_at(link, "url");

	if (!link)
		return command_fail("%s", why.text);
	if (!json_text_at(link, "expires_at")) {
		command_say("There is an administrator already. Sign in at %s", url);
		command_say("For a forgotten password, run 'smsbridge user password NAME'.");
	} else {
		command_say("To set smsbridge up, open this link in a browser:");
		command_say("  %s", url);
		command_say("It works once, for an hour. 'smsbridge setup' gives a new one.");
	}
	if (text_starts_with(url, loopback)) {
		const char *port = url + strlen(loopback);
		int digits = (int)strcspn(port, "/");

		command_say(
			"From another computer, first run: ssh -L %.*s:127.0.0.1:%.*s THIS-HOST",
			digits, port, digits, port);
	}
	json_decref(link);
	return EXIT_DONE;
}

#ifdef _WIN32
/* For the installer and the Start menu, whose window closes too soon to be read. */
static enum exit_status open_link(const char *config_path)
{
	struct fault why;
	json_t *link = NULL;
	bool done = false;

	if (!desktop_is_elevated()) {
		done = desktop_run_elevated(&why);
	} else {
		link = ask_for_link(config_path, &why);
		if (!link && service_start(&why))
			link = ask_for_link(config_path, &why);
		done = link && desktop_open_link(json_text_at(link, "url"), &why);
	}
	json_decref(link);
	if (!done)
		desktop_show_failure(why.text);
	return done ? EXIT_DONE : command_fail("%s", why.text);
}
#endif

static enum exit_status run(const struct invocation *call)
{
#ifdef _WIN32
	if (option_given(call, "open"))
		return open_link(command_config_path(call));
#endif
	return setup_link_print(command_config_path(call));
}

static const struct command_option options[] = {
#ifdef _WIN32
	{ "open", NULL, "start the service if need be, and open the link in the browser" },
#endif
	{ 0 },
};

const struct command setup_command = {
	.name = "setup",
	.summary = "Print the one-time link for setting up in a browser",
	.details = "The service must be running. The link makes the first administrator, and "
		   "starts a\n"
		   "short guide. A new link ends the one before, and so does a restart.\n",
	.options = options,
	.run = run,
};
