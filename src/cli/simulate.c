#include "base/log.h"
#include "base/net.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/command.h"
#include "sim/centre/centre.h"
#include "sim/pty.h"
#include "sim/sim.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum {
	LOOK_MS = 20, /* standard input and stop requests cannot be waited for together */
	MOST_ANSWER_BYTES = 256 << 20
};

/* One of the two is set. */
struct simulated {
	struct sim *modems;
	struct centre *centre;
};

static void answer(const struct simulated *sim, const char *command)
{
	struct buffer results = { .ceiling = MOST_ANSWER_BYTES };
	struct fault why;
	char reason[4 * sizeof why.text];

	if (sim->centre ? centre_control(sim->centre, command, &results, &why)
	                : sim_control(sim->modems, command, &results, &why)) {
		printf("{\"ok\":true,\"%s\":%s}\n", sim->centre ? "centre" : "modems",
		       results.overflowed ? "[]" : buffer_text(&results));
	} else {
		log_escape(reason, sizeof reason, why.text);

		json_t *refusal = json_pack("{sb ss}", "ok", false, "error", reason);
		json_dumpf(refusal, stdout, JSON_COMPACT);
		putchar('\n');
		json_decref(refusal);
	}
	fflush(stdout);
	buffer_free(&results);
}

static void end_line(const struct simulated *sim, struct buffer *line)
{
	if (strspn(buffer_text(line), " \t\r") < line->length)
		answer(sim, buffer_text(line));
	buffer_clear(line);
}

/* False at the end of input. */
static bool take_input(const struct simulated *sim, io_handle input, struct buffer *line)
{
	char bytes[16384];
	size_t length = 0;
	struct fault why;
	bool open = io_read(input, bytes, sizeof bytes, &length, &why);

	for (size_t i = 0; i < length; i++) {
		if (bytes[i] == '\n')
			end_line(sim, line);
		else
			buffer_add(line, &bytes[i], 1);
	}
	if (!open)
		end_line(sim, line);
	return open;
}

static void serve(const struct simulated *sim, bool quit_at_eof)
{
	/* One byte over, so that a longer line is refused and not cut. */
	struct buffer line = { .ceiling = SIM_MAX_COMMAND + 1 };
	io_handle input = standard_input();
	bool reading = true;

	while ((reading || !quit_at_eof) &&
	       process_wait(deadline_after(reading ? 0 : DAY)) != PROCESS_STOP)
		if (reading && wait_for(input, WAIT_READ, NULL, deadline_after(LOOK_MS)))
			reading = take_input(sim, input, &line);
	buffer_free(&line);
}

/* The options that stand for control commands, in the order given. */
static char **collect_setup(const struct invocation *call)
{
	char **setup = (char **)memory_new(call->option_count + 1, sizeof *setup);
	size_t count = 0;

	for (size_t i = 0; i < call->option_count; i++) {
		const struct given_option *option = &call->options[i];
		int name_length = (int)strcspn(option->value, "=");

		if (text_equal(option->name, "do")) {
			setup[count++] = text_new(option->value);
		} else if (text_equal(option->name, "set") || text_equal(option->name, "quirk")) {
			const char *value = option->value[name_length]
			                            ? option->value + name_length + 1
			                            : "true";
			json_t *command =
				json_pack("{ss s#s}", "do",
			                  text_equal(option->name, "set") ? "set" : "quirks",
			                  option->value, name_length, value);

			setup[count++] = command ? json_dumps(command, 0) : text_new("");
			json_decref(command);
		}
	}
	return setup;
}

static enum exit_status simulate_modems(const struct invocation *call, const char *const *setup)
{
	char device[SIM_DEVICE_SIZE];
	int64_t modems = 1;
	struct fault why;

	if (!option_number(call, "modems", 1, SIM_MAX_MODEMS, &modems))
		return EXIT_USAGE;
	if (option_given(call, "tcp") && option_given(call, "folder"))
		return command_misused(call, "give --tcp or --folder, not both");
	if (option_given(call, "port"))
		return command_misused(call, "--port is only for --smpp");

	struct sim_options options = { .modems = (int)modems,
		                       .model = option_text(call, "model"),
		                       .folder = option_text(call, "folder"),
		                       .air_path = option_text(call, "air"),
		                       .setup = setup };
	struct sim *sim = sim_start(&options, &why);
	if (!sim)
		return command_fail("%s", why.text);
	for (int i = 0; i < modems; i++) {
		sim_device(sim, i, device);
		command_say("%s", device);
	}
	serve(&(struct simulated){ .modems = sim }, option_given(call, "quit-at-eof"));
	sim_stop(sim);
	return EXIT_DONE;
}

static enum exit_status simulate_centre(const struct invocation *call, const char *const *setup)
{
	static const char *const for_modems[] = { "modems", "model", "folder", "tcp", "quirk" };
	int64_t port = 0;
	struct fault why;

	if (!option_number(call, "port", 0, UINT16_MAX, &port))
		return EXIT_USAGE;
	for (size_t i = 0; i < COUNT_OF(for_modems); i++)
		if (option_given(call, for_modems[i]))
			return command_misused(call, "--%s is for modems, and not for --smpp",
			                       for_modems[i]);

	struct centre_options options = { (int)port, option_text(call, "air"), setup };
	struct centre *centre = centre_start(&options, &why);
	if (!centre)
		return command_fail("%s", why.text);
	command_say("smpp://test@127.0.0.1:%d", centre_port(centre));
	serve(&(struct simulated){ .centre = centre }, option_given(call, "quit-at-eof"));
	centre_stop(centre);
	return EXIT_DONE;
}

static enum exit_status simulate(const struct invocation *call)
{
	char **setup = collect_setup(call);

	process_catch_requests();

	enum exit_status status = option_given(call, "smpp")
	                                  ? simulate_centre(call, (const char *const *)setup)
	                                  : simulate_modems(call, (const char *const *)setup);
	for (size_t i = 0; setup[i]; i++)
		free(setup[i]);
	free((void *)setup);
	return status;
}

static const struct command_option options[] = {
	{ "modems", "N", "how many modems, up to 256 (default 1)" },
	{ "model", "NAME", "the family to simulate, such as quectel or huawei (default generic)" },
	{ "folder", "DIR", "put each modem on a pty, behind the link DIR/modemN" },
	{ "tcp", NULL, "put each modem on a free loopback port (the default)" },
	{ "smpp", NULL, "simulate an SMPP centre instead of modems; its password is \"secret\"" },
	{ "port", "N", "the centre's loopback port (default: a free one)" },
	{ "air", "FILE", "append what goes on the air, as JSON lines" },
	{ "set", "NAME=VALUE", "a setting, such as send_ms=600; may be repeated" },
	{ "quirk", "NAME", "a quirk, such as bare_prompt; may be repeated" },
	{ "do", "COMMAND", "a control command to apply first; may be repeated" },
	{ "quit-at-eof", NULL, "stop when standard input ends" },
	{ 0 },
};

const struct command simulate_command = {
	.name = "simulate",
	.summary = "Simulate modems or an SMPP centre, for trying and testing",
	.details = "Prints each modem's device, or the centre's URL. Then it takes control "
		   "commands on\nstandard input, such as\n"
		   "  receive sender=+15555550100 text=\"Hello\"\n"
		   "docs/simulator.md lists the commands, settings, models and quirks.\n",
	.options = options,
	.run = simulate,
};
