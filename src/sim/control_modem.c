/* Control commands that change a modem or make it misbehave. */
#include "base/text.h"
#include "sim/at.h"
#include "sim/control.h"

#include <string.h>
#include <strings.h>

static const char *const recoveries[] = { "never", "init", "radio", "reset", NULL };
static const char *const outages[] = { "nothing", "unplug", "restart", "hang", NULL };
static const char *const stages[] = { "pdu", "prompt", NULL };
static const char *const moments[] = { "now",          "before_reply", "before_result",
	                               "after_prompt", "after_pdu",    NULL };

static bool change_settings(const struct sim_order *order)
{
	struct sim_modem *modem = order->modem;

	sim_fields_store(order->given, sim_setting_fields, &modem->settings);
	if (json_object_get(order->given, "pin"))
		modem->session.unlocked = false;
	while (!modem->settings.hold_reports && modem->held_reports.first)
		sim_network_reissue(modem, sim_queue_take(&modem->held_reports, 0));
	return true;
}

static bool change_quirks(const struct sim_order *order)
{
	sim_fields_store(order->given, sim_quirk_fields, &order->modem->quirks);
	return true;
}

/* Fills in the fields that all rules share. */
static bool add_rule(const struct sim_order *order, struct sim_rule *rule, int64_t usual_count)
{
	const char *recipient = sim_field_text(order->given, "recipient", NULL);

	rule->count = sim_field_number(order->given, "count", usual_count);
	rule->skip = sim_field_number(order->given, "skip", 0);
	rule->delay_ms = sim_field_number(order->given, "delay_ms", 0);
	rule->until = (enum sim_recovery)sim_field_number(order->given, "until", SIM_RECOVERY_NONE);
	if (recipient && !number_parse(recipient, strlen(recipient), &rule->recipient, order->why))
		return false;
	return sim_rules_add(&order->modem->rules, rule, order->why);
}

static bool fail_submits(const struct sim_order *order)
{
	const json_t *given = order->given;
	const char *error = sim_field_text(given, "error", "500");
	int64_t number = 0;
	struct sim_rule rule = {
		.kind = (enum sim_rule_kind)sim_field_number(given, "stage", SIM_RULE_PDU),
		.replaces = !text_equal(error, "none"),
		.listens = !sim_field_flag(given, "busy", true),
		.then = (enum sim_outage)sim_field_number(given, "then", SIM_OUTAGE_NONE),
	};

	rule.off_air = !sim_field_flag(given, "on_air", !rule.replaces);
	if (text_to_number(error, &number) && number >= 0 && number < SIM_CMS)
		rule.error = SIM_CMS + (int)number;
	else if (rule.replaces && !text_equal(error, "silence"))
		TEXT_COPY(rule.reply, error);
	TEXT_COPY(rule.start, sim_field_text(given, "prefix", ""));
	if (rule.kind == SIM_RULE_PROMPT && (json_object_get(given, "recipient") || rule.start[0] ||
	                                     sim_field_flag(given, "on_air", false)))
		return fault_set(order->why,
		                 "before the prompt there is no recipient, and nothing to send");
	return add_rule(order, &rule, 1);
}

static bool choose_reports(const struct sim_order *order)
{
	struct sim_rule rule = { .kind = SIM_RULE_REPORT,
		                 .status = (int)sim_field_number(order->given, "status", 0) };

	return add_rule(order, &rule, -1);
}

static bool replace_answer(const struct sim_order *order)
{
	const char *reply = sim_field_text(order->given, "reply", NULL);
	struct sim_rule rule = { .kind = SIM_RULE_ANSWER, .replaces = reply != NULL };

	TEXT_COPY(rule.start, sim_field_text(order->given, "command", ""));
	TEXT_COPY(rule.reply, reply);
	return add_rule(order, &rule, -1);
}

static bool clear_faults(const struct sim_order *order)
{
	sim_rules_clear(&order->modem->rules);
	sim_modem_recover(order->modem, SIM_RECOVERY_RESET);
	return true;
}

static bool emit(const struct sim_order *order)
{
	struct sim_modem *modem = order->modem;
	int64_t moment = sim_field_number(order->given, "when", SIM_NOW);
	int64_t times = sim_field_number(order->given, "times", 1);
	struct buffer *to = moment == SIM_NOW ? &modem->port.output : &modem->emissions[moment];
	const json_t *hex = json_object_get(order->given, "hex");
	const json_t *source = hex ? hex : json_object_get(order->given, "text");
	size_t length = json_string_length(source);

	if (!source)
		return fault_set(order->why, "'text' or 'hex' is missing");
	if ((int64_t)(hex ? length / 2 : length) * times > (int64_t)(SIM_MAX_OUTPUT - to->length))
		return fault_set(order->why, "at most %d bytes can wait for the host",
		                 SIM_MAX_OUTPUT);

	struct buffer bytes = { 0 };
	if (hex)
		sim_field_add_octets(order->given, "hex", &bytes);
	else
		buffer_add(&bytes, json_string_value(source), length);
	for (int64_t i = 0; i < times; i++)
		buffer_add(to, bytes.bytes, bytes.length);
	buffer_free(&bytes);
	return true;
}

static bool run_as_other_program(const struct sim_order *order)
{
	const char *line = sim_field_text(order->given, "command", "");
	struct buffer lines = { .ceiling = SIM_MAX_OUTPUT };
	struct sim_at_call call = { .modem = order->modem, .lines = &lines };
	char result[64];

	if (strncasecmp(line, "AT", 2) != 0)
		return fault_set(order->why, "a command starts with AT");

	int outcome = sim_at_execute(&call, line);
	sim_result_text(order->modem, outcome == SIM_PROMPT ? SIM_ERROR : outcome, result,
	                sizeof result);
	buffer_add_text(&lines, result);
	json_object_set_new(order->result, "reply", json_string(buffer_text(&lines)));
	if (call.outage == SIM_OUTAGE_RESET)
		sim_modem_restart(order->modem, order->modem->settings.reset_ms, "command");
	buffer_free(&call.after);
	buffer_free(&lines);
	return true;
}

static bool unplug(const struct sim_order *order)
{
	sim_modem_unplug(order->modem);
	return true;
}

static bool plug(const struct sim_order *order)
{
	const char *name = sim_field_text(order->given, "name", NULL);

	if (name && strpbrk(name, "/\\"))
		return fault_set(order->why, "'name' is a name within the folder, not a path");
	if ((name || !order->modem->port.plugged) &&
	    !sim_modem_plug(order->modem, name, order->why))
		return false;
	json_object_set_new(order->result, "device", json_string(order->modem->port.device));
	return true;
}

static bool restart(const struct sim_order *order)
{
	sim_modem_restart(order->modem, sim_field_number(order->given, "gone_ms", 0), "control");
	return true;
}

static bool hang(const struct sim_order *order)
{
	struct sim_modem *modem = order->modem;

	sim_modem_hang(modem);
	modem->session.stops_reading = !sim_field_flag(order->given, "reading", true);
	modem->session.obeys_reset = json_object_get(order->given, "until") != NULL;
	if (json_object_get(order->given, "for_ms"))
		sim_timer_start(modem, SIM_TIMER_HANG, sim_field_number(order->given, "for_ms", 0));
	return true;
}

static bool lose_network(const struct sim_order *order)
{
	order->modem->network_lost_until =
		(enum sim_recovery)(SIM_RECOVERY_INIT + sim_field_number(order->given, "until", 1));
	order->modem->session.link_held = false;
	return true;
}

static bool remove_sim(const struct sim_order *order)
{
	order->modem->sim_removed = true;
	order->modem->session.unlocked = order->modem->session.link_held = false;
	return true;
}

static bool insert_sim(const struct sim_order *order)
{
	struct sim_modem *modem = order->modem;
	struct sim_settings *settings = &modem->settings;
	const char *iccid = sim_field_text(order->given, "iccid", settings->iccid);

	modem->sim_removed = false;
	modem->session.busy_until = modem->now + settings->busy_ms * 1000;
	if (text_equal(iccid, settings->iccid))
		return true;
	sim_submit_abandon(modem);
	sim_network_forget(modem);
	sim_store_clear(modem, SIM_SM);
	TEXT_COPY(settings->iccid, iccid);
	snprintf(settings->imsi, sizeof settings->imsi, "00101%010u",
	         (unsigned)text_hash(iccid, strlen(iccid)));
	settings->pin[0] = '\0';
	settings->pin_tries = 3;
	settings->next_reference = modem->puk_failures = 0;
	return true;
}

#define RULE_FIELDS                                                                                \
	SIM_FIELD("count", SIM_NUMBER, -1, INT32_MAX),                                             \
		SIM_FIELD("skip", SIM_NUMBER, 0, INT32_MAX), SIM_FIELD_CHOICE("until", recoveries)

static const struct sim_field no_fields[] = { { 0 } };

static const struct sim_field fail_fields[] = {
	RULE_FIELDS,
	SIM_FIELD("error", SIM_TEXT, 1, SIM_MAX_REPLY),
	SIM_FIELD("recipient", SIM_TEXT, 1, 64),
	SIM_FIELD("prefix", SIM_TEXT, 1, NUMBER_MAX_DIGITS + 1),
	SIM_FIELD("delay_ms", SIM_NUMBER, 0, SIM_MAX_MS),
	SIM_FIELD_CHOICE("stage", stages),
	SIM_FIELD_CHOICE("then", outages),
	SIM_FIELD_FLAG("on_air"),
	SIM_FIELD_FLAG("busy"),
	{ 0 },
};

static const struct sim_field report_as_fields[] = {
	RULE_FIELDS,
	SIM_FIELD_NEEDED("status", SIM_NUMBER, -1, 255),
	SIM_FIELD("recipient", SIM_TEXT, 1, 64),
	{ 0 },
};

static const struct sim_field answer_fields[] = {
	RULE_FIELDS,
	SIM_FIELD_NEEDED("command", SIM_TEXT, 2, 63),
	SIM_FIELD("reply", SIM_TEXT, 0, SIM_MAX_REPLY),
	SIM_FIELD("delay_ms", SIM_NUMBER, 0, SIM_MAX_MS),
	{ 0 },
};

static const struct sim_field emit_fields[] = {
	SIM_FIELD("text", SIM_TEXT, 0, SIM_MAX_OUTPUT),
	SIM_FIELD("hex", SIM_HEX, 0, SIM_MAX_OUTPUT),
	SIM_FIELD("times", SIM_NUMBER, 1, SIM_MAX_OUTPUT),
	SIM_FIELD_CHOICE("when", moments),
	{ 0 },
};

static const struct sim_field hang_fields[] = {
	SIM_FIELD_FLAG("reading"),
	SIM_FIELD("for_ms", SIM_NUMBER, 0, SIM_MAX_MS),
	SIM_FIELD_CHOICE("until", recoveries + SIM_RECOVERY_RESET),
	{ 0 },
};

static const struct sim_field at_fields[] = {
	SIM_FIELD_NEEDED("command", SIM_TEXT, 2, SIM_MAX_LINE), { 0 }
};
static const struct sim_field plug_fields[] = { SIM_FIELD("name", SIM_TEXT, 1, 64), { 0 } };
static const struct sim_field restart_fields[] = { SIM_FIELD("gone_ms", SIM_NUMBER, 0, SIM_MAX_MS),
	                                           { 0 } };
static const struct sim_field lose_fields[] = {
	SIM_FIELD_CHOICE("until", recoveries + SIM_RECOVERY_INIT), { 0 }
};
static const struct sim_field insert_fields[] = { SIM_FIELD("iccid", SIM_TEXT, 1, 22), { 0 } };

const struct sim_control sim_modem_controls[] = {
	{ "set", sim_setting_fields, change_settings },
	{ "quirks", sim_quirk_fields, change_quirks },
	{ "state", no_fields, sim_tell_state },
	{ "fail", fail_fields, fail_submits },
	{ "report_as", report_as_fields, choose_reports },
	{ "answer", answer_fields, replace_answer },
	{ "mend", no_fields, clear_faults },
	{ "emit", emit_fields, emit },
	{ "at", at_fields, run_as_other_program },
	{ "unplug", no_fields, unplug },
	{ "plug", plug_fields, plug },
	{ "restart", restart_fields, restart },
	{ "hang", hang_fields, hang },
	{ "lose_network", lose_fields, lose_network },
	{ "remove_sim", no_fields, remove_sim },
	{ "insert_sim", insert_fields, insert_sim },
	{ 0 },
};
