/* The centre's settings and control commands. */
#include "sim/control.h"
#include "base/text.h"
#include "sim/centre/state.h"

#include <string.h>

enum {
	STATE_DELIVERED = 2,
	SYSTEM_ERROR = 0x08,
	BILLION = 1000000000
};

static const char *const id_forms[] = { "decimal",    "padded_decimal", "hex",
	                                "upper_hex",  "padded_hex",     "uuid",
	                                "upper_uuid", "none",           NULL };
static const char *const receipt_shapes[] = { "both",    "text",      "fields",
	                                      "short",   "capitals",  "payload",
	                                      "data_sm", "mixed_ids", NULL };
static const char *const long_forms[] = { "header", "sar", "payload", NULL };
static const char *const answers[] = { "response", "nack", "silence", NULL };

const struct centre_settings centre_usual_settings = {
	.password = "secret",
	.transceiver = true,
	.reading = true,
	.credit = -1,
	.empty_status = 0x401,
	.next_id = 1000,
	.report_state = STATE_DELIVERED,
	.deliver_window = 100,
	.retry_ms = 200,
};

#define AT(field) .name = #field, .offset = offsetof(struct centre_settings, field)
#define FLAG(field) AT(field), .kind = SIM_FLAG
#define NUMBER(field, low, high) AT(field), .kind = SIM_NUMBER, .lowest = (low), .highest = (high)
#define CHOICE(field, list) AT(field), .kind = SIM_CHOICE, .choices = (list)
#define TEXT(field) AT(field), .kind = SIM_TEXT, .highest = 63

static const struct sim_field setting_fields[] = {
	{ TEXT(system_id) },
	{ TEXT(password) },
	{ NUMBER(bind_status, 0, INT32_MAX) },
	{ FLAG(transceiver) },
	{ FLAG(silent) },
	{ FLAG(reading) },
	{ FLAG(latin1) },
	{ NUMBER(answer_ms, 0, SIM_MAX_MS) },
	{ NUMBER(rate, 0, BILLION) },
	{ NUMBER(window, 0, BILLION) },
	{ NUMBER(credit, -1, BILLION) },
	{ NUMBER(empty_status, 1, INT32_MAX) },
	{ NUMBER(next_id, 0, INT64_MAX / 2) },
	{ CHOICE(answer_id, id_forms) },
	{ CHOICE(receipt_id, id_forms) },
	{ CHOICE(receipt, receipt_shapes) },
	{ NUMBER(report_ms, 0, SIM_MAX_MS) },
	{ CHOICE(report_state, centre_states) },
	{ NUMBER(deliver_window, 0, 10000) },
	{ NUMBER(retry_ms, 1, SIM_MAX_MS) },
	{ FLAG(hold_reports) },
	{ FLAG(report_before_answer) },
	{ FLAG(pending_report_first) },
	{ 0 },
};

struct order {
	struct centre *centre;
	const json_t *given;
	json_t *result;
	struct fault *why;
};

static bool set(const struct order *order)
{
	sim_fields_store(order->given, setting_fields, &order->centre->settings);
	return true;
}

static bool tell_state(const struct order *order)
{
	const struct centre *centre = order->centre;
	const struct centre_counts *counts = &centre->counts;
	int64_t transmitters = 0, receivers = 0, in_flight = 0, unacknowledged = 0;

	for (size_t i = 0; i < CENTRE_MAX_SESSIONS; i++) {
		transmitters += centre->sessions[i].may_submit;
		receivers += centre->sessions[i].may_receive;
		in_flight += (int64_t)centre->sessions[i].answers.length;
		unacknowledged += (int64_t)centre->sessions[i].unacknowledged.length;
	}

	const struct {
		const char *name;
		int64_t value;
	} figures[] = {
		{ "transmitters", transmitters },
		{ "receivers", receivers },
		{ "in_flight", in_flight },
		{ "unacknowledged", unacknowledged },
		{ "waiting", (int64_t)centre->deliveries.length },
		{ "reports_held", (int64_t)centre->held_reports.length },
		{ "connections", counts->connections },
		{ "binds", counts->binds },
		{ "unbinds", counts->unbinds },
		{ "enquiries", counts->enquiries },
		{ "sent", counts->sent },
		{ "refused", counts->refused },
		{ "throttled", counts->throttled },
		{ "acknowledged", counts->acknowledged },
		{ "most_in_flight", counts->most_in_flight },
		{ "first_sent_us", counts->first_sent_us },
		{ "last_sent_us", counts->last_sent_us },
	};
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		json_object_set_new(order->result, figures[i].name, json_integer(figures[i].value));
	return true;
}

static struct sim_rule rule_for(const struct order *order, enum sim_rule_kind kind)
{
	struct sim_rule rule = { .kind = kind,
		                 .count = sim_field_number(order->given, "count", 1),
		                 .skip = sim_field_number(order->given, "skip", 0) };

	TEXT_COPY(rule.recipient.text, sim_field_text(order->given, "recipient", ""));
	TEXT_COPY(rule.start, sim_field_text(order->given, "prefix", ""));
	return rule;
}

static bool fail(const struct order *order)
{
	struct sim_rule rule = rule_for(order, SIM_RULE_PDU);
	int64_t answer = sim_field_number(order->given, "answer", 0);

	rule.error = (int)sim_field_number(order->given, "status", SYSTEM_ERROR);
	rule.off_air = !sim_field_flag(order->given, "on_air", rule.error == WIRE_OK);
	rule.delay_ms = sim_field_number(order->given, "delay_ms", 0);
	rule.then =
		sim_field_flag(order->given, "cut", false) ? SIM_OUTAGE_UNPLUG : SIM_OUTAGE_NONE;
	rule.replaces = answer != 0;
	TEXT_COPY(rule.reply, answers[answer]);
	return sim_rules_add(&order->centre->rules, &rule, order->why);
}

static bool report_as(const struct order *order)
{
	struct sim_rule rule = rule_for(order, SIM_RULE_REPORT);

	rule.status = (int)sim_field_number(order->given, "state", 0);
	return sim_rules_add(&order->centre->rules, &rule, order->why);
}

static bool mend(const struct order *order)
{
	struct centre_settings *settings = &order->centre->settings;

	sim_rules_clear(&order->centre->rules);
	settings->silent = false;
	settings->reading = true;
	settings->bind_status = WIRE_OK;
	settings->credit = -1;
	return centre_listen(order->centre, order->why);
}

static bool release(const struct order *order)
{
	struct centre *centre = order->centre;
	int64_t count = least(sim_field_number(order->given, "count", BILLION),
	                      (int64_t)centre->held_reports.length);

	for (int64_t i = 0; i < count; i++)
		centre_queue_add(&centre->deliveries,
		                 centre_queue_take_due(&centre->held_reports, INT64_MAX));
	json_object_set_new(order->result, "released", json_integer(count));
	return true;
}

static bool report(const struct order *order)
{
	centre_order_receipt(order->centre, sim_field_number(order->given, "serial", 0),
	                     sim_field_text(order->given, "recipient", ""), "",
	                     sim_field_number(order->given, "state", STATE_DELIVERED),
	                     order->centre->now);
	return true;
}

static void tell_serials(const struct order *order, int64_t before)
{
	json_object_set_new(order->result, "first", json_integer(before + 1));
	json_object_set_new(order->result, "last", json_integer(order->centre->counts.incoming));
}

static bool receive(const struct order *order)
{
	int64_t before = order->centre->counts.incoming;

	for (int64_t i = 0; i < sim_field_number(order->given, "count", 1); i++)
		if (!centre_bring_message(order->centre, order->given, i, order->why))
			return false;
	tell_serials(order, before);
	return true;
}

static bool deliver(const struct order *order)
{
	struct buffer body = { 0 };

	sim_field_add_octets(order->given, "hex", &body);
	centre_bring(order->centre,
	             (uint32_t)sim_field_number(order->given, "command", WIRE_DELIVER_SM), &body);
	tell_serials(order, order->centre->counts.incoming - 1);
	buffer_free(&body);
	return true;
}

static bool emit(const struct order *order)
{
	struct buffer octets = { 0 };

	sim_field_add_octets(order->given, "hex", &octets);
	for (size_t i = 0; i < CENTRE_MAX_SESSIONS; i++) {
		struct centre_session *session = &order->centre->sessions[i];

		for (int64_t times = sim_field_number(order->given, "times", 1);
		     times > 0 && session->socket != NO_HANDLE; times--)
			buffer_add(&session->output, buffer_text(&octets), octets.length);
		session->output.overflowed = false;
	}
	buffer_free(&octets);
	return true;
}

static bool ask_all(struct centre *centre, uint32_t command)
{
	for (size_t i = 0; i < CENTRE_MAX_SESSIONS; i++) {
		struct centre_session *session = &centre->sessions[i];

		if (session->may_submit || session->may_receive)
			centre_session_write(session, command, WIRE_OK, ++session->sequence, "", 0);
	}
	return true;
}

static bool enquire(const struct order *order)
{
	return ask_all(order->centre, WIRE_ENQUIRE_LINK);
}

static bool unbind(const struct order *order)
{
	return ask_all(order->centre, WIRE_UNBIND);
}

static bool cut(const struct order *order)
{
	struct centre *centre = order->centre;
	bool only_receivers = sim_field_flag(order->given, "receivers", false);

	for (size_t i = 0; i < CENTRE_MAX_SESSIONS; i++)
		if (!only_receivers || centre->sessions[i].may_receive)
			centre_session_close(centre, &centre->sessions[i]);
	if (sim_field_flag(order->given, "stay_down", false)) {
		poller_close_handle(centre->listener);
		centre->listener = NO_HANDLE;
	}
	return true;
}

#define FIELDS(...) ((const struct sim_field[]){ __VA_ARGS__, { 0 } })
#define WHICH_PARTS                                                                                \
	SIM_FIELD("count", SIM_NUMBER, -1, BILLION), SIM_FIELD("skip", SIM_NUMBER, 0, BILLION),    \
		SIM_FIELD("recipient", SIM_TEXT, 1, 21), SIM_FIELD("prefix", SIM_TEXT, 1, 21)

static const struct sim_field no_fields[] = { { 0 } };

static const struct control {
	const char *name;
	bool (*apply)(const struct order *order);
	const struct sim_field *fields;
} controls[] = {
	{ "set", set, setting_fields },
	{ "state", tell_state, no_fields },
	{ "fail", fail,
	  FIELDS(WHICH_PARTS, SIM_FIELD("status", SIM_NUMBER, 0, INT32_MAX),
	         SIM_FIELD_CHOICE("answer", answers), SIM_FIELD_FLAG("on_air"),
	         SIM_FIELD("delay_ms", SIM_NUMBER, 0, SIM_MAX_MS), SIM_FIELD_FLAG("cut")) },
	{ "report_as", report_as, FIELDS(WHICH_PARTS, SIM_FIELD_CHOICE("state", centre_states)) },
	{ "mend", mend, no_fields },
	{ "release", release, FIELDS(SIM_FIELD("count", SIM_NUMBER, 0, BILLION)) },
	{ "report", report,
	  FIELDS(SIM_FIELD_NEEDED("serial", SIM_NUMBER, 0, INT64_MAX),
	         SIM_FIELD("recipient", SIM_TEXT, 0, 21),
	         SIM_FIELD_CHOICE("state", centre_states)) },
	{ "receive", receive,
	  FIELDS(SIM_FIELD_NEEDED("text", SIM_TEXT, 0, 160000),
	         SIM_FIELD("sender", SIM_TEXT, 0, 21), SIM_FIELD("recipient", SIM_TEXT, 0, 21),
	         SIM_FIELD_CHOICE("long", long_forms),
	         SIM_FIELD("order", SIM_NUMBERS, 1, SMS_MAX_PARTS),
	         SIM_FIELD("reference", SIM_NUMBER, 0, UINT8_MAX),
	         SIM_FIELD("count", SIM_NUMBER, 1, CENTRE_MAX_QUEUED)) },
	{ "deliver", deliver,
	  FIELDS(SIM_FIELD_NEEDED("hex", SIM_HEX, 0, WIRE_LONGEST),
	         SIM_FIELD("command", SIM_NUMBER, 0, INT32_MAX)) },
	{ "emit", emit,
	  FIELDS(SIM_FIELD_NEEDED("hex", SIM_HEX, 1, WIRE_LONGEST),
	         SIM_FIELD("times", SIM_NUMBER, 1, 1000000)) },
	{ "enquire", enquire, no_fields },
	{ "unbind", unbind, no_fields },
	{ "cut", cut, FIELDS(SIM_FIELD_FLAG("stay_down"), SIM_FIELD_FLAG("receivers")) },
};

static bool apply(struct centre *centre, json_t *given, json_t *result, struct fault *why)
{
	const char *name = sim_field_text(given, "do", "");

	for (const struct control *control = controls; control < controls + COUNT_OF(controls);
	     control++) {
		if (!text_equal(control->name, name))
			continue;
		json_object_del(given, "do");
		return (sim_fields_check(given, control->fields, why) &&
		        control->apply(&(struct order){ centre, given, result, why })) ||
		       fault_within(why, "%s", control->name);
	}
	return fault_set(why, "unknown command '%s'", name ? name : "");
}

bool centre_apply(struct centre *centre, const char *line, json_t *result, struct fault *why)
{
	json_t *given = sim_fields_parse(line, why);
	bool done = given && apply(centre, given, result, why);

	json_decref(given);
	return done;
}
