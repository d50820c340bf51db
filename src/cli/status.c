#include "base/json.h"
#include "base/memory.h"
#include "cli/access.h"
#include "cli/describe.h"
#include "cli/nagios.h"
#include "cli/remote.h"
#include "config/duration.h"
#include "gateway/database_check.h"
#include "store/browse/browse.h"

#include <stdio.h>

static const msec TIMEOUT = 30 * SECOND;

static bool count_queue(const struct config *config, const char *name, struct queue_count *counts,
                        struct fault *why)
{
	const struct database_config *settings = config_database(config, name);
	struct session session = { 0 };

	if (!settings || database_missing_file(settings))
		return fault_set(why, "the configuration has changed since the service read it");

	struct database *database = access_open(settings, why);
	if (!database)
		return false;

	bool counted = session_borrow(&session, database);
	if (counted) {
		counted = browse_queue_count_all(&session, counts);
		session_return(&session);
	}
	database_close(database);
	*why = session.why;
	return counted;
}

static void add_queues(json_t *status, const char *config_path)
{
	struct fault why;
	struct config *config = config_load(config_path, &why);
	json_t *database = NULL;

	for (size_t i = 0; (database = field_item(status, "databases", i)); i++) {
		struct queue_count counts;

		if (!field_is_true(database, "connected"))
			continue;
		if (config && count_queue(config, field_text(database, "name"), &counts, &why))
			json_object_set_new(database, "queue",
			                    json_pack("{s:I, s:I, s:I}", "queued",
			                              (json_int_t)counts.queued, "sending",
			                              (json_int_t)counts.claimed, "unknown",
			                              (json_int_t)counts.unknown));
		else
			json_object_set_new(database, "queue_error", json_text("%s", why.text));
	}
	config_release(config);
}

static void show_credit(const json_t *credit)
{
	const json_t *amount = json_object_get(credit, "amount");

	if (json_is_number(amount))
		command_say("  credit: %.15g at %s", json_number_value(amount),
		            field_text(credit, "checked_at"));
	else if (amount)
		command_say("  credit: not known");
}

static void show_modem(const json_t *modem)
{
	static const char *const periods[] = { "minute", "hour", "day", "month" };
	const json_t *limits = json_object_get(modem, "limits");
	struct buffer line = { 0 };

	describe_modem(modem, &line);
	command_say("%s %s: %s", *field_text(modem, "bind") ? "link" : "modem",
	            field_text(modem, "name"), buffer_text(&line));
	buffer_clear(&line);
	for (size_t i = 0; i < COUNT_OF(periods); i++)
		if (field_number(limits, periods[i]))
			buffer_format(&line, "; %lld of %lld per %s",
			              field_number(json_object_get(modem, "spent"), periods[i]),
			              field_number(limits, periods[i]), periods[i]);
	command_say("  parts: %lld sent, %lld failed, %lld received%s",
	            field_number(modem, "parts_sent"), field_number(modem, "parts_failed"),
	            field_number(modem, "parts_received"), buffer_text(&line));
	buffer_free(&line);
	show_credit(json_object_get(modem, "credit"));
}

static void show_database(const json_t *database)
{
	const json_t *queue = json_object_get(database, "queue");
	const char *reason = field_text(database, "reason");
	const json_t *node = NULL;

	command_say("database %s: %s%s%s (%s)", field_text(database, "name"),
	            field_is_true(database, "connected") ? "connected" : "not connected",
	            *reason ? ": " : "", reason, field_text(database, "engine"));
	if (queue)
		command_say("  outbox: %lld queued, %lld sending, %lld unknown",
		            field_number(queue, "queued"), field_number(queue, "sending"),
		            field_number(queue, "unknown"));
	if (*field_text(database, "queue_error"))
		command_say("  outbox: not counted: %s", field_text(database, "queue_error"));
	if (json_is_null(json_object_get(database, "unwritten")))
		command_say("  this node: %lld held", field_number(database, "held"));
	else
		command_say("  this node: %lld held, %lld not yet written",
		            field_number(database, "held"), field_number(database, "unwritten"));
	for (size_t i = 0; (node = field_item(database, "nodes", i)); i++)
		command_say("  node %s: %s", field_text(node, "name"),
		            field_is_true(node, "alive") ? "alive" : "not running");
}

static void show_subscriber(const json_t *subscriber)
{
	const char *name = field_text(subscriber, "name");

	command_say("%s%s%s: %lld event(s) taken, %lld lost", field_text(subscriber, "kind"),
	            *name ? " " : "", name, field_number(subscriber, "taken"),
	            field_number(subscriber, "lost"));
}

static struct duration_text roughly(msec duration)
{
	msec unit = duration >= 2 * DAY ? DAY : duration >= 2 * HOUR ? HOUR : MINUTE;

	return duration_format(duration < 2 * MINUTE ? duration : duration - duration % unit);
}

static void show_status(const json_t *status)
{
	const json_t *entry = NULL;

	command_say("%s%s: node %s, smsbridge %s, up for %s",
	            field_is_true(status, "healthy") ? "healthy" : "NOT HEALTHY",
	            field_is_true(status, "paused") ? ", paused" : "", field_text(status, "node"),
	            field_text(status, "version"),
	            roughly(field_number(status, "uptime_seconds") * SECOND).text);
	if (json_object_get(status, "verdict"))
		command_say("  verdict: %s",
		            field_text(json_object_get(status, "verdict"), "text"));
	for (size_t i = 0; (entry = field_item(status, "problems", i)); i++)
		command_say("  problem: %s", json_string_value(entry));
	for (size_t i = 0; (entry = field_item(status, "databases", i)); i++)
		show_database(entry);
	for (size_t i = 0; (entry = field_item(status, "modems", i)); i++)
		show_modem(entry);
	for (size_t i = 0; (entry = field_item(status, "subscribers", i)); i++)
		show_subscriber(entry);
	for (size_t i = 0; (entry = field_item(status, "rules", i)); i++)
		command_say("rule %s: %lld matched", field_text(entry, "name"),
		            field_number(entry, "matched"));
}

/* What the service said, or why it did not. */
struct inquiry {
	json_t *status;
	bool down; /* as opposed to a mistake in the asking */
	struct fault why;
};

static bool is_remote(const struct invocation *call)
{
	return option_given(call, "url") || option_given(call, "token-file") ||
	       option_given(call, "ca-file");
}

/* False, once reported, is wrong usage. */
static bool inquire(const struct invocation *call, const char *action, struct inquiry *inquiry)
{
	long answered = 0;
	struct service_call request = { "GET", .action = action, .timeout = TIMEOUT,
		                        .status = &answered };
	struct api_place api;
	char *token = is_remote(call) ? remote_token(call, &inquiry->why) : NULL;
	char *state_dir = is_remote(call)
	                          ? NULL
	                          : config_load_state_dir(command_config_path(call), &inquiry->why);
	bool usable = !token || remote_place(call, token, &api);

	if (token && usable) {
		inquiry->status = api_ask(&api, &request, &inquiry->why);
		inquiry->down = !answered;
		if (!inquiry->status)
			fault_prefix(&inquiry->why, "%s", api.url);
	} else if (state_dir) {
		inquiry->down = service_ask(state_dir, &request, &inquiry->status, &inquiry->why) !=
		                        SERVICE_FAILED ||
		                !answered;
	}
	free(token);
	free(state_dir);
	return usable;
}

static enum exit_status report_to_nagios(const struct invocation *call)
{
	struct inquiry inquiry = { 0 };

	if (!inquire(call, "overview", &inquiry))
		return (enum exit_status)nagios_fail(NAGIOS_UNKNOWN, "no token was given");

	enum nagios_state state =
		inquiry.status ? nagios_report(inquiry.status)
			       : nagios_fail(inquiry.down ? NAGIOS_CRITICAL : NAGIOS_UNKNOWN,
	                                     inquiry.why.text);
	json_decref(inquiry.status);
	return (enum exit_status)state;
}

static enum exit_status report(const struct invocation *call)
{
	struct inquiry inquiry = { 0 };

	if (option_given(call, "nagios") && option_given(call, "json"))
		return command_misused(call, "give either --nagios or --json");
	if (option_given(call, "nagios"))
		return report_to_nagios(call);
	if (!inquire(call, "status", &inquiry))
		return EXIT_USAGE;

	json_t *status = inquiry.status;
	bool running = status;
	if (!running) {
		status = json_pack("{s:b, s:[o]}", "healthy", false, "problems",
		                   json_text("%s", inquiry.why.text));
		command_fail("%s", inquiry.why.text);
	} else if (!is_remote(call)) {
		add_queues(status, command_config_path(call));
	}
	json_object_set_new(status, "running", json_boolean(running));
	if (option_given(call, "json")) {
		json_dumpf(status, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
		putchar('\n');
	} else if (running) {
		show_status(status);
	}

	bool healthy = field_is_true(status, "healthy");
	json_decref(status);
	return healthy ? EXIT_DONE : EXIT_FAILED;
}

static const struct command_option options[] = {
	{ "json", NULL, "print it as JSON" },
	{ "nagios", NULL, "print and exit as a plug-in of Nagios or Icinga does" },
	{ "url", "URL", "ask this node's API, with a token" },
	{ "token-file", "FILE", "the file with that token (default: $SMSBRIDGE_TOKEN)" },
	{ "ca-file", "FILE", "certificates to trust there, in place of the system's" },
	{ 0 },
};

const struct command status_command = {
	.name = "status",
	.summary = "Show the running service's modems, databases and queues",
	.details =
		"The exit status is 1 unless a service runs and is healthy. With --nagios it is 0\n"
		"(ok), 1 (warning), 2 (critical) or 3 (unknown).\n",
	.options = options,
	.run = report,
};
