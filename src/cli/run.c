#include "base/process.h"
#include "base/thread.h"
#include "base/wait.h"
#include "base/watchdog.h"
#include "cli/command.h"
#include "events/events.h"
#include "http/listeners.h"
#include "spool/spool.h"
#include "support/bundle.h"

#include <stdatomic.h>

/* A reload waits for the parts in flight, so it is not for the thread that feeds the watchdog. */
struct reloader {
	struct gateway *gateway;
	struct waker *waker;
	atomic_bool stopping;
};

static void *reload_when_woken(void *context)
{
	struct reloader *reloader = context;
	struct fault why;

	while (!reloader->stopping)
		if (wait_for(NO_HANDLE, 0, reloader->waker, deadline_after(DAY)) &&
		    !reloader->stopping)
			(void)!gateway_reload(reloader->gateway,
			                      &why); /* it logs its own outcome */
	return NULL;
}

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

static enum exit_status serve(struct gateway *gateway, struct waker *reload)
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
			waker_wake(reload);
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
	events_add_kind(&spool_kind);
	struct config *config = command_config(call);
	if (!config)
		return EXIT_FAILED;
	log_set_level((enum log_level)config->service.log_level);

	struct gateway *gateway = gateway_start(config, &why);
	struct listeners *listeners = gateway ? listeners_start(gateway, config) : NULL;
	if (!gateway)
		bundle_save_failed_start(config, &why);
	config_release(config);
	if (!gateway)
		return command_fail("%s", why.text);

	struct reloader reloader = { gateway, waker_new(), false };
	pthread_t reloading = thread_start("reload", reload_when_woken, &reloader);
	enum exit_status status = serve(gateway, reloader.waker);

	reloader.stopping = true;
	waker_wake(reloader.waker);
	pthread_join(reloading, NULL);
	waker_free(reloader.waker);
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
