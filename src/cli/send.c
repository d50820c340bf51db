#include "base/terminal.h"
#include "base/text.h"
#include "cli/access.h"
#include "config/duration.h"
#include "http/control.h"
#include "sms/number.h"
#include "sms/split.h"
#include "store/messages.h"
#include "store/schema.h"

#include <limits.h>
#include <string.h>

#define USUAL_TIMEOUT (5 * MINUTE)
#define LONGEST_PAUSE (SECOND / 2)

/* More than the longest message holds, in any alphabet. */
#define LONGEST_TEXT ((size_t)SMS_MAX_PARTS * SMS_MAX_SEPTETS * 4)

struct order {
	struct new_message message;
	bool wait;
	msec timeout;
};

/* Leaves out what an editor or `echo` adds: a byte order mark, and the last line's end. */
static char *read_input(struct fault *why)
{
	static const char bom[] = "\xEF\xBB\xBF";
	char *text = memory_new(LONGEST_TEXT + 2, 1);

	if (is_terminal(stdin))
		command_note("type the text, then Ctrl-D on a line of its own");

	size_t length = fread(text, 1, LONGEST_TEXT + 1, stdin);
	if (ferror(stdin)) {
		fault_format(why, "cannot read standard input");
	} else if (length > LONGEST_TEXT) {
		fault_format(why, "the text is longer than any message can be");
	} else if (strlen(text) < length) {
		fault_format(why, "the text is not UTF-8: it holds a NUL byte, as UTF-16 does");
	} else {
		while (length && strchr("\r\n", text[length - 1]))
			text[--length] = '\0';
		if (text_starts_with(text, bom))
			memmove(text, text + strlen(bom), length + 1 - strlen(bom));
		return text;
	}
	free(text);
	return NULL;
}

static bool check_message(const struct new_message *message, const struct sending_config *rules,
                          struct fault *why)
{
	struct sms_content content = { .bytes = message->body,
		                       .length = strlen(message->body),
		                       .language = (sms_language)rules->language };
	struct sms_number number;
	struct sms_plan plan;

	if (!number_parse(message->recipient, strlen(message->recipient), &number, why))
		return fault_within(why, "bad recipient");
	if (!content.length)
		return fault_set(why, "the text is empty");
	if (!sms_plan(&content, &plan, why))
		return false;
	if (plan.parts > (unsigned)rules->max_parts)
		return fault_set(why, "the text needs %u parts, and max_parts is %d", plan.parts,
		                 rules->max_parts);
	return true;
}

static bool queue(struct database *database, const struct database_config *settings,
                  const struct new_message *message, struct row_key *key, struct fault *why)
{
	struct session session = { 0 };
	bool queued = session_borrow(&session, database);

	if (queued) {
		queued = schema_ensure(&session, settings) && message_queue(&session, message, key);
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

/* Leaves `state` as it was if the database is away. */
static bool look(struct database *database, const struct row_key *key, struct message_state *state,
                 struct fault *why)
{
	struct session session = { 0 };
	struct message_state found;
	bool seen = session_borrow(&session, database);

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

static enum exit_status await(struct database *database, const struct row_key *key,
                              const struct order *order)
{
	struct message_state state = { .exists = true, .status = ROW_QUEUED };
	struct deadline by = deadline_after(order->timeout);
	bool want_report = order->message.want_report;
	struct fault why;
	bool seen = look(database, key, &state, &why);

	for (msec pause = 10; is_under_way(&state, want_report) && !deadline_passed(by);
	     pause = least(pause * 3 / 2, LONGEST_PAUSE)) {
		clock_sleep(least(pause, deadline_left(by)));
		seen = look(database, key, &state, &why);
	}
	if (!state.exists)
		return command_fail("message %s was deleted", key->text);

	const char *status = row_status_name(state.status);
	command_say("%s", status);
	if (is_under_way(&state, want_report))
		return command_fail("message %s is still %s after %s, and stays in the outbox%s%s",
		                    key->text, status, duration_format(order->timeout).text,
		                    seen ? "" : "; the database fails: ", seen ? "" : why.text);
	if (state.status == ROW_DELIVERED || state.status == ROW_SENT)
		return EXIT_DONE;
	if (!state.error_code[0])
		return command_fail("message %s ended as %s", key->text, status);
	return command_fail("message %s ended as %s: %s (%s)", key->text, status,
	                    state.error_text.text, state.error_code);
}

static enum exit_status carry_out(const struct order *order, const struct config *config,
                                  const struct database_config *settings)
{
	enum exit_status status = EXIT_DONE;
	struct row_key key;
	struct fault why;

	if (!check_message(&order->message, &config->sending, &why))
		return command_fail("%s", why.text);

	struct database *database = access_open_to_write(config, settings, &why);
	if (!database)
		return command_fail("database %s: %s", settings->name, why.text);
	if (queue(database, settings, &order->message, &key, &why)) {
		command_say("%s", key.text);
		note_obstacles(config, order->message.route);
		if (order->wait)
			status = await(database, &key, order);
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
		             .body = call->operands[1],
		             .route = option_text(call, "route"),
		             .client_ref = option_text(call, "client-ref"),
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

static enum exit_status send_in(const struct invocation *call, const struct config *config)
{
	const struct database_config *settings = access_choose(call, config);
	struct order order;
	struct fault why;

	if (!settings || !read_options(call, &order))
		return EXIT_USAGE;
	if (order.message.body && !text_equal(order.message.body, "-"))
		return carry_out(&order, config, settings);

	char *input = read_input(&why);
	if (!input)
		return command_fail("%s", why.text);
	order.message.body = input;

	enum exit_status status = carry_out(&order, config, settings);
	free(input);
	return status;
}

static enum exit_status send_message(const struct invocation *call)
{
	return command_with_config(call, send_in);
}

static const struct command_option options[] = {
	{ "wait", NULL, "print the final status too, and fail unless it is delivered" },
	{ "timeout", "DURATION", "--wait, for at most this long (default 5m)" },
	{ "no-report", NULL, "ask for no delivery report; --wait is content with sent" },
	{ "priority", "NUMBER", "higher goes first (default 0)" },
	{ "route", "NAME", "the modem or group to send through" },
	{ "flash", NULL, "show it on the phone's screen at once" },
	{ "client-ref", "TEXT", "a key that makes it safe to repeat the command" },
	{ "database", "NAME", "which one, if there are several" },
	{ 0 },
};

const struct command send_command = {
	.name = "send",
	.summary = "Queue a message, and print its id",
	.details = "Without TEXT, or with -, the text comes from standard input.\n",
	.operands = "RECIPIENT [TEXT]",
	.least_operands = 1,
	.most_operands = 2,
	.options = options,
	.run = send_message,
};
