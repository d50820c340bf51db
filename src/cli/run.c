#include "base/process.h"
#include "base/watchdog.h"
#include "cli/command.h"
#include "http/listeners.h"

static void report_progress(bool *was_content)
{
	struct fault why;
	bool content = watchdog_is_content(&why);

	if (content)
		process_report_alive();
	else if (*was_content)
		log_error("%s", why.text);
	*was_content = content;
}

static enum exit_status serve(struct gateway *gateway)
{
	struct fault why;
	bool content = true;

	process_report_ready();
	while (!gateway_failed(gateway, &why)) {
		report_progress(&content);
		switch (process_wait(deadline_after(SECOND))) {
		case PROCESS_NOTHING:
			break;
		case PROCESS_RELOAD:
			(void)!gateway_reload(gateway, &why); /* it logs its own outcome */
			break;
		case PROCESS_STOP:
			return EXIT_DONE;
		}
	}
	log_error("cannot go on: %s", why.text);
	return EXIT_FAILED;
}

static enum exit_status run(const struct invocation *call)
{
	struct fault why;

	process_catch_requests();
	struct config *config = command_config(call);
	if (!config)
		return EXIT_FAILED;
	log_set_level((enum log_level)config->service.log_level);

	struct gateway *gateway = gateway_start(config, &why);
	struct listeners *listeners = gateway ? listeners_start(gateway, config) : NULL;
	config_release(config);
	if (!gateway)
		return command_fail("%s", why.text);

	enum exit_status status = serve(gateway);
	listeners_stop(listeners);
	gateway_stop(gateway);
	return status;
}

const struct command run_command = {
	.name = "run",
	.summary = "Run the service",
	.details = "It stays in the foreground and logs to standard error. SIGTERM or Ctrl-C stops "
		   "it\n"
		   "once the parts in flight are done, and SIGHUP reloads the configuration.\n",
	.run = run,
};
