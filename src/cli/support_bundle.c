#include "base/file.h"
#include "cli/command.h"
#include "http/client.h"
#include "support/bundle.h"

#include <errno.h>
#include <string.h>

#define USUAL_NAME "smsbridge-support.json"

static json_t *make_bundle(const char *config_path)
{
	static const struct service_call call = { .method = "GET",
		                                  .action = "support-bundle",
		                                  .timeout = MINUTE };
	struct fault why;
	json_t *bundle = NULL;
	char *state_dir = config_load_state_dir(config_path, &why);

	if (!state_dir || service_ask(state_dir, &call, &bundle, &why) != SERVICE_OK) {
		command_note("the bundle has only what was saved earlier: %s", why.text);
		bundle = bundle_of_stopped(config_path, state_dir, &why);
	}
	free(state_dir);
	return bundle;
}

/* It holds no secret, so the file is not closed to the person who ran sudo. */
static bool write_file(const char *path, const json_t *bundle)
{
	FILE *file = file_stream(path, "w");
	bool written = file && json_dumpf(bundle, file, JSON_INDENT(2)) == 0;

	return file && fclose(file) == 0 && written;
}

static enum exit_status run(const struct invocation *call)
{
	const char *path = call->operands[0] ? call->operands[0] : USUAL_NAME;
	json_t *bundle = make_bundle(command_config_path(call));
	enum exit_status status = EXIT_DONE;

	if (write_file(path, bundle))
		command_say("Wrote %s. It has no message text, phone number or secret.", path);
	else
		status = command_fail("cannot write %s: %s", path, strerror(errno));
	json_decref(bundle);
	return status;
}

const struct command support_command = {
	.name = "support",
	.summary = "Write a support bundle, to go with a report of a problem",
	.details = "It has versions, status, configuration, the recent log and the AT dialogue, "
		   "and no\n"
		   "message text, phone number or secret. It works also when the service is down.\n"
		   "The default FILE is " USUAL_NAME ".\n",
	.operands = "[FILE]",
	.most_operands = 1,
	.run = run,
};
