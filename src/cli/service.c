/* Built for Windows only. */
#include "base/service.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"

static bool run_gateway(const void *call)
{
	return run_command.run(call) == EXIT_DONE;
}

/* Enough to start with, so that the rest can be done in the console. */
static bool write_first_config(const char *path, struct fault *why)
{
	static const char text[] = "# The console changes this file, and keeps your comments.\r\n"
				   "# example.conf, beside the program, shows more.\r\n\r\n"
				   "[service]\r\nstate_dir = " USUAL_STATE_DIR "\r\n";

	return !path_is_absent(path) || file_replace(path, text, sizeof text - 1, why);
}

/* The installer runs this and shows no output, so a failure goes to the Event Log too. */
static bool install(const struct invocation *call, struct fault *why)
{
	const char *path = command_config_path(call);

	if (!service_install(path, why) || !write_first_config(path, why)) {
		service_report_event(why->text);
		return false;
	}
	command_say("Installed. It starts with Windows, and runs on %s.", path);
	return true;
}

static enum exit_status manage(const struct invocation *call)
{
	const char *action = call->operands[0];
	struct fault why;
	bool done = false;

	if (text_equal(action, "install"))
		done = install(call, &why);
	else if (text_equal(action, "uninstall"))
		done = service_uninstall(&why);
	else if (text_equal(action, "start"))
		done = service_start(&why);
	else if (text_equal(action, "stop"))
		done = service_stop(&why);
	else if (text_equal(action, "run"))
		done = service_host(run_gateway, call, &why);
	else
		return command_misused(call, "unknown action '%s'", action);
	return done ? EXIT_DONE : command_fail("%s", why.text);
}

static const char details[] =
	"It needs a terminal opened with 'Run as administrator'. The service runs on the\n"
	"configuration that install was given. Uninstalling keeps configuration and state.\n"
	"Windows itself starts it as 'smsbridge service run'.\n";

const struct command service_command = {
	.name = "service",
	.summary = "Install, uninstall, start or stop the Windows service",
	.details = details,
	.operands = "install|uninstall|start|stop",
	.least_operands = 1,
	.most_operands = 1,
	.run = manage,
};
