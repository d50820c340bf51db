#include "events/hook.h"

#include "base/json.h"
#include "base/program.h"
#include "base/text.h"
#include "config/settings.h"
#include "events/hook_input.h"

#include <inttypes.h>
#include <string.h>

enum {
	EXIT_TRY_LATER = 75 /* EX_TEMPFAIL of sysexits.h */
};

struct hook {
	const struct hook_config *settings;
	const struct config *config;
	struct journal *journal;
	struct waker *stop;
	int failed_runs; /* for the present event */
};

static bool is_wanted(const struct hook_config *settings, const json_t *event)
{
	const char *status = json_text_at(json_object_get(event, "message"), "status");
	bool wanted =
		!status || !settings->statuses.count || text_list_has(&settings->statuses, status);

	if (text_equal(json_text_at(event, "type"), "trouble"))
		return settings->troubles == TROUBLES_ALL || is_modem_going_down(event);
	return status && settings->reports ? is_report(event) : wanted;
}

/* Its last line, unless that would put the message into the status and the log. */
static void add_complaint(struct program_result *result, const json_t *variables, struct fault *why)
{
	const char *body = json_text_at(variables, "SMSBRIDGE_BODY");
	char *errors = result->errors_end;
	size_t length = strlen(errors);

	while (length && strchr(" \r\n", errors[length - 1]))
		errors[--length] = '\0';

	const char *line = strrchr(errors, '\n') ? strrchr(errors, '\n') + 1 : errors;
	if (line[0] && !(body && body[0] && (strstr(errors, body) || strstr(body, line))))
		fault_format(why, "%s: %s", why->text, line);
}

static void explain(const struct hook_config *settings, enum program_end end,
                    const struct program_result *result, struct fault *why)
{
	switch (end) {
	case PROGRAM_EXITED:
		fault_format(why, "it exits with status %" PRId64, result->code);
		break;
	case PROGRAM_NOT_STARTED:
	case PROGRAM_UNFIT:
		fault_format(why, "cannot run %s: %s", settings->command, result->why.text);
		break;
	case PROGRAM_CRASHED:
		fault_format(why, "it is ended by signal %" PRId64, result->code);
		break;
	case PROGRAM_TIMED_OUT:
	case PROGRAM_STOPPED:
		fault_format(why, "it takes longer than its timeout, and is ended");
		break;
	}
}

/* A script that fails may have done its work, so by default it is not run again. */
static enum take_outcome judge(struct hook *hook, enum program_end end, int64_t code)
{
	bool exited = end == PROGRAM_EXITED;

	if (end == PROGRAM_NOT_STARTED || end == PROGRAM_STOPPED ||
	    (exited && code == EXIT_TRY_LATER))
		return TAKE_AGAIN;
	if (!(exited && !code) && ++hook->failed_runs < hook->settings->attempts)
		return TAKE_AGAIN;
	hook->failed_runs = 0;
	return exited && !code ? TAKE_DONE : TAKE_GIVEN_UP;
}

static enum take_outcome take(void *state, json_t *events, int failures, struct fault *why)
{
	struct hook *hook = state;
	const json_t *event = json_array_get(events, 0);

	(void)failures;
	if (!is_wanted(hook->settings, event))
		return TAKE_DONE;

	json_t *arguments = hook_arguments(hook->settings, event);
	struct program program = { arguments, hook_variables(hook->config, hook->journal, event),
		                   hook->settings->timeout, hook->stop,
		                   hook->config->service.stop_timeout };
	struct program_result result;
	enum program_end end = program_run(&program, &result);

	explain(hook->settings, end, &result, why);
	add_complaint(&result, program.variables, why);
	json_decref(program.variables);
	json_decref(arguments);
	return judge(hook, end, result.code);
}

static void *open_hook(struct gateway *gateway, const struct config *config, const char *name)
{
	struct hook *hook = memory_new(1, sizeof *hook);

	hook->settings = section_find(&sections[SECTION_HOOK], config, name);
	hook->config = config;
	hook->journal = gateway_journal(gateway);
	hook->stop = waker_new();
	return hook;
}

static void interrupt(void *hook)
{
	waker_wake(((struct hook *)hook)->stop);
}

static void close_hook(void *hook)
{
	waker_free(((struct hook *)hook)->stop);
	free(hook);
}

const struct subscriber_kind hook_kind = { "hook", open_hook, take, interrupt,
	                                   .close = close_hook };
