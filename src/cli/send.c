#include "base/json.h"
#include "base/text.h"
#include "cli/access.h"
#include "cli/input.h"
#include "cli/remote.h"
#include "config/duration.h"
#include "gateway/queueing.h"
#include "http/client.h"
#include "store/browse/browse.h"
#include "store/schema.h"

#include <limits.h>
#include <string.h>

#define USUAL_TIMEOUT (5 * MINUTE)
#define API_TIMEOUT (30 * SECOND)
#define LONGEST_PAUSE (SECOND / 2)

struct order {
	struct new_message message;
	bool wait;
	msec timeout;
	struct api_place api;      /* used if it has a token */
	struct database *database; /* used otherwise */
};

static bool queue(struct database *database, const struct database_config *settings,
                  const char *state_dir, const struct new_message *message, struct row_key *key,
                  struct fault *why)
{
	struct session session = { 0 };
	bool queued = session_borrow(&session, database);

	if (queued) {
		queued = schema_ensure_once(&session, state_dir, false) &&
		         message_queue(&session, message, key);
		session_return(&session);
	}
	return queued || fault_set(why, "database %s: %s", settings->name, session.why.text);
}

/* These are no failures, because another node may serve the same outbox. */
static void note_obstacles(const struct config *config, const char *route)
{
	struct control control;
	struct fault why;

	if (control_find(config->service.state_dir, &control, &why) == SERVICE_ABSENT)
		command_note("the message is queued, but %s", why.text);
	if (route && *route && !config_modem(config, route) && !config_group(config, route))
		command_note("the message is queued, but no modem or group here is named %s",
		             route);
}

static bool look_through_api(const struct api_place *api, const struct row_key *key,
                             struct message_state *state, struct fault *why)
{
	long status = 0;
	json_t *row =
		api_ask(api,
	                &(struct service_call){ "GET", .action = "messages", .timeout = API_TIMEOUT,
	                                        .item = key->text, .status = &status },
	                why);

	state->exists = status != 404;
	if (!row)
		return !state->exists;
	state->status = row_status_named(json_text_at(row, "status"));
	TEXT_COPY(state->error_code, json_text_at(row, "error_code"));
	TEXT_COPY(state->error_text.text, json_text_at(row, "error_text"));
	json_decref(row);
	return true;
}

/* Leaves `state` as it was if the database is away. */
static bool look(const struct order *order, const struct row_key *key, struct message_state *state,
                 struct fault *why)
{
	if (order->api.token)
		return look_through_api(&order->api, key, state, why);

	struct session session = { 0 };
	struct message_state found;
	bool seen = session_borrow(&session, order->database);

	if (seen) {
		seen = message_state(&session, key, &found);
		session_return(&session);
	}
	if (seen)
		*state = found;
	*why = session.why;
	return seen;
}

static bool is_under_way(const struct message_state *state, bool want_report)
{
	return state->exists && (state->status == ROW_QUEUED || state->status == ROW_SENDING ||
	                         (state->status == ROW_SENT && want_report));
}

static enum exit_status await(const struct row_key *key, const struct order *order)
{
	struct message_state state = { .exists = true, .status = ROW_QUEUED };
	struct deadline by = deadline_after(order->timeout);
	bool want_report = order->message.want_report;
	struct fault why;
	bool seen = look(order, key, &state, &why);

	for (msec pause = 10; is_under_way(&state, want_report) && !deadline_passed(by);
	     pause = least(pause * 3 / 2, LONGEST_PAUSE)) {
		clock_sleep(least(pause, deadline_left(by)));
		seen = look(order, key, &state, &why);
	}
	if (!state.exists)
		return command_fail("message %s was deleted", key->text);

	const char *status = row_status_name(state.status);
	command_say("%s", status);
	if (is_under_way(&state, want_report))
		return command_fail("message %s is still %s after %s, and stays in the outbox%s%s",
		                    key->text, status, duration_format(order->timeout).text,
		                    seen ? "" : "; it cannot be looked up: ", seen ? "" : why.text);
	if (state.status == ROW_DELIVERED || state.status == ROW_SENT)
		return EXIT_DONE;
	if (!state.error_code[0])
		return command_fail("message %s ended as %s", key->text, status);
	return command_fail("message %s ended as %s: %s (%s)", key->text, status,
	                    state.error_text.text, state.error_code);
}

static enum exit_status carry_out(struct order *order, const struct config *config,
                                  const struct database_config *settings)
{
	enum exit_status status = EXIT_DONE;
	struct message_check check;
	struct row_key key;
	struct fault why;

	if (!queue_check(config, settings, &order->message, &check))
		return command_fail("%s", check.error.why.text);

	struct database *database = access_open_to_write(config, settings, &why);
	if (!database)
		return command_fail("database %s: %s", settings->name, why.text);
	if (queue(database, settings, config->service.state_dir, &order->message, &key, &why)) {
		command_say("%s", key.text);
		note_obstacles(config, order->message.route);
		order->database = database;
		if (order->wait)
			status = await(&key, order);
	} else {
		status = command_fail("%s", why.text);
	}
	database_close(database);
	return status;
}

static bool read_options(const struct invocation *call, struct order *order)
{
	int64_t priority = 0;

	*order = (struct order){
		.message = { .recipient = call->operands[0],
		             .route = option_text(call, "route"),
		             .client_ref = option_text(call, "client-ref"),
		             .campaign = option_text(call, "campaign"),
		             .want_report = !option_given(call, "no-report"),
		             .flash = option_given(call, "flash") },
		.wait = option_given(call, "wait") || option_given(call, "timeout"),
		.timeout = USUAL_TIMEOUT,
	};
	if (!option_number(call, "priority", INT_MIN, INT_MAX, &priority))
		return false;
	order->message.priority = (int)priority;
	return option_duration(call, "timeout", &order->timeout);
}

static enum exit_status send_to_database(const struct invocation *call, struct order *order)
{
	struct config *config = command_config(call);
	const struct database_config *settings = config ? access_choose(call, config) : NULL;
	enum exit_status status = config ? EXIT_USAGE : EXIT_FAILED;

	if (settings)
		status = carry_out(order, config, settings);
	config_release(config);
	return status;
}

static enum exit_status send_through_api(const struct order *order)
{
	const struct new_message *message = &order->message;
	json_t *fields =
		json_pack("{ss ss ss? ss? ss* si sb sb}", "recipient", message->recipient, "body",
	                  message->body, "route", message->route, "client_ref", message->client_ref,
	                  "campaign", message->campaign, "priority", message->priority,
	                  "want_report", message->want_report, "flash", message->flash);
	struct service_call call = { "POST", NULL, "messages", fields, .timeout = API_TIMEOUT };
	struct row_key key;
	struct fault why;

	if (!fields)
		return command_fail("the message is not UTF-8");

	json_t *row = api_ask(&order->api, &call, &why);
	bool queued = row && (browse_key(json_object_get(row, "id"), &key) ||
	                      fault_set(&why, "the answer names no message"));
	json_decref(row);
	json_decref(fields);
	if (!queued)
		return command_fail("%s: %s", order->api.url, why.text);
	command_say("%s", key.text);
	return order->wait ? await(&key, order) : EXIT_DONE;
}

static enum exit_status send_with_text(const struct invocation *call, struct order *order)
{
	const char *given = call->operands[1];
	struct fault why;
	char *body = !given || text_equal(given, "-") ? input_text(&why) : text_new(given);

	if (!body)
		return command_fail("%s", why.text);
	order->message.body = body;

	enum exit_status status =
		order->api.token ? send_through_api(order) : send_to_database(call, order);
	free(body);
	return status;
}

static enum exit_status send_message(const struct invocation *call)
{
	struct order order;
	struct fault why;

	if (!read_options(call, &order))
		return EXIT_USAGE;

	char *token = remote_token(call, &why);
	if (!token)
		return command_fail("%s", why.text);

	enum exit_status status =
		remote_place(call, token, &order.api) ? send_with_text(call, &order) : EXIT_USAGE;
	free(token);
	return status;
}

static const struct command_option options[] = {
	{ "wait", NULL, "print the final status too, and fail unless it is delivered" },
	{ "timeout", "DURATION", "--wait, for at most this long (default 5m)" },
	{ "no-report", NULL, "ask for no delivery report; --wait is content with sent" },
	{ "priority", "NUMBER", "higher goes first (default 0)" },
	{ "route", "NAME", "the modem or group to send through" },
	{ "flash", NULL, "show it on the phone's screen at once" },
	{ "client-ref", "TEXT", "a key that makes it safe to repeat the command" },
	{ "campaign", "NAME", "the campaign that the message belongs to" },
	{ "database", "NAME", "which one, if there are several" },
	{ "token-file", "FILE", "go through the API, with the token in this file" },
	{ "url", "URL", "the API's (default $SMSBRIDGE_URL, or " REMOTE_USUAL_URL ")" },
	{ "ca-file", "FILE", "certificates to trust there, in place of the system's" },
	{ 0 },
};

const struct command send_command = {
	.name = "send",
	.summary = "Queue a message, and print its id",
	.details = "Without TEXT, or with -, the text comes from standard input. With a token, in\n"
		   "--token-file or $SMSBRIDGE_TOKEN, it needs no configuration and no database "
		   "rights.\n",
	.operands = "RECIPIENT [TEXT]",
	.least_operands = 1,
	.most_operands = 2,
	.options = options,
	.run = send_message,
};
