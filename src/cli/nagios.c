#include "cli/nagios.h"

#include "base/text.h"
#include "cli/command.h"
#include "cli/describe.h"

#include <string.h>

static const char *const names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

/* A bar would begin the performance data. */
static void add_words(struct buffer *line, const char *words)
{
	for (; *words; words++)
		buffer_add(line, *words == '|' ? "/" : words, 1);
}

/* U stands for a value that is not known. */
static void add_figure(struct buffer *line, const char *label, const json_t *value,
                       const char *unit)
{
	if (json_is_number(value))
		buffer_format(line, " %s=%.15g%s", label, json_number_value(value), unit);
	else
		buffer_format(line, " %s=U", label);
}

static void add_credit(struct buffer *line, const json_t *modem)
{
	const json_t *credit = json_object_get(modem, "credit");
	char *label = text_format("'credit %s'", field_text(modem, "name"));

	if (json_is_object(credit))
		add_figure(line, label, json_object_get(credit, "amount"), "");
	free(label);
}

static void add_performance(struct buffer *line, const json_t *overview)
{
	const json_t *verdict = json_object_get(overview, "verdict");
	const json_t *queue = json_object_get(overview, "queue");
	bool counted = !field_is_true(queue, "stale");
	const json_t *modem = NULL;

	buffer_format(line,
	              " | problems=%zu modems_ready=%lld;;;0;%lld databases_ready=%lld;;;0;%lld",
	              json_array_size(json_object_get(overview, "attention")),
	              field_number(verdict, "modems_ready"), field_number(verdict, "modems"),
	              field_number(verdict, "databases_ready"), field_number(verdict, "databases"));
	add_figure(line, "waiting", counted ? json_object_get(queue, "waiting") : NULL, "");
	if (counted)
		buffer_format(line, " oldest_wait=%llds",
		              field_number(queue, "oldest_wait_seconds"));
	else
		add_figure(line, "oldest_wait", NULL, "");
	add_figure(line, "parts_per_minute", json_object_get(overview, "parts_per_minute"), "");
	for (size_t i = 0; (modem = field_item(overview, "modems", i)); i++)
		add_credit(line, modem);
}

static enum nagios_state state_of(const char *severity)
{
	static const char *const severities[] = { "ok", "warning", "error" };
	enum nagios_state state = NAGIOS_OK;

	while (state < NAGIOS_UNKNOWN && !text_equal(severities[state], severity))
		state++;
	return state;
}

enum nagios_state nagios_report(const json_t *overview)
{
	const json_t *verdict = json_object_get(overview, "verdict");
	enum nagios_state state = state_of(field_text(verdict, "severity"));
	size_t count = json_array_size(json_object_get(overview, "attention"));
	struct buffer line = { 0 };

	if (!verdict)
		return nagios_fail(NAGIOS_UNKNOWN, "that service is too old to give a verdict");
	buffer_format(&line, "SMSBRIDGE %s - ", names[state]);
	add_words(&line, field_text(verdict, "text"));
	if (count) {
		buffer_add_text(&line, "; ");
		add_words(&line, field_text(field_item(overview, "attention", 0), "text"));
	}
	if (count > 1)
		buffer_format(&line, " (and %zu more)", count - 1);
	add_performance(&line, overview);
	command_say("%s", buffer_text(&line));
	for (size_t i = 1; i < count; i++) {
		buffer_clear(&line);
		add_words(&line, field_text(field_item(overview, "attention", i), "text"));
		command_say("%s", buffer_text(&line));
	}
	buffer_free(&line);
	return state;
}

enum nagios_state nagios_fail(enum nagios_state state, const char *reason)
{
	struct buffer line = { 0 };

	add_words(&line, reason);
	command_say("SMSBRIDGE %s - %s", names[state], buffer_text(&line));
	buffer_free(&line);
	return state;
}
