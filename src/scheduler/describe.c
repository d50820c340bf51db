/* The modems, as operators see them. */
#include "base/json.h"
#include "base/problem.h"
#include "scheduler/state.h"

struct condition {
	const char *state;
	const char *cause; /* optional */
	struct fault reason;
};

static struct condition condition_of(const struct channel_slot *slot)
{
	struct condition now = { channel_state_name(slot->info.state), slot->info.cause,
		                 slot->info.reason };

	if (slot->info.state != CHANNEL_READY)
		return now;
	if (slot->paused || slot->scheduler->paused) {
		now = (struct condition){ "paused",
			                  .cause = slot->paused ? "paused" : "node_paused" };
		fault_format(&now.reason,
		             "an operator paused %s; `smsbridge resume%s%s` lets it send",
		             slot->paused ? "it" : "all sending", slot->paused ? " " : "",
		             slot->paused ? slot->name : "");
	} else if (slot->obstacle != SPAN_COUNT) {
		now = (struct condition){ "limited", .cause = "limited" };
		fault_format(&now.reason, "%s has sent %d of the %d parts of limit_per_%s",
		             slot->is_link ? "it" : "its SIM",
		             meter_spent(&slot->meter, slot->obstacle),
		             limit_of(&slot->limits, slot->obstacle), span_name(slot->obstacle));
	} else if (slot->breaker.failing) {
		now = (struct condition){ .state = "failing" };
		fault_format(&now.reason, "it keeps failing, so check its %s credit: %s",
		             slot->is_link ? "account's" : "SIM's", slot->last_failure.text);
	}
	return now;
}

static void add_cause(json_t *problem, const char *cause)
{
	if (cause)
		json_object_set_new(problem, "cause", json_string(cause));
}

static bool is_mild(const struct channel_slot *slot, const char *state)
{
	return text_equal(state, "paused") || text_equal(state, "limited") ||
	       (slot->info.state == CHANNEL_STARTING && outlook_of_slot(slot) == ABILITY_STARTING);
}

/* What is known of the stores holds only while the same SIM is there. */
static enum reception_state reception_of(const struct channel_info *info)
{
	return info->state == CHANNEL_ABSENT || info->state == CHANNEL_SIM_TROUBLE
	               ? RECEPTION_WORKS
	               : info->reception;
}

static void describe_reception(const struct channel_slot *slot, json_t *modem, json_t *problems)
{
	const char *trouble = slot->info.reception_trouble.text;
	enum reception_state reception = reception_of(&slot->info);
	bool fails = reception == RECEPTION_FAILS;

	json_object_set_new(modem, "can_receive",
	                    json_boolean(slot->info.state == CHANNEL_READY && !fails));
	if (reception != RECEPTION_WORKS)
		add_cause(problem_add(problems,
		                      (struct problem){
					      fails ? "modem_cannot_receive" : "modem_store",
					      !fails, "modem", slot->name, .detail = trouble },
		                      "modem %s%s: %s", slot->name, fails ? " cannot receive" : "",
		                      trouble),
		          slot->info.reception_cause);
}

static void describe_condition(const struct channel_slot *slot, json_t *modem, json_t *problems)
{
	struct condition now = condition_of(slot);
	const char *kind = slot->is_link ? "link" : "modem";
	const char *reason = now.reason.text;
	char code[32];

	json_object_update_new(
		modem,
		json_pack("{ss so ss? sb so}", "state", now.state, "reason",
	                  json_text("%s", reason), "cause", now.cause, "paused", slot->paused,
	                  "since", json_stamp(clock_wall() - (clock_now() - slot->state_since))));
	snprintf(code, sizeof code, "modem_%s", now.state);
	if (!text_equal(now.state, channel_state_name(CHANNEL_READY)))
		add_cause(problem_add(problems,
		                      (struct problem){ code, is_mild(slot, now.state), "modem",
		                                        slot->name, .detail = reason },
		                      "%s %s is %s%s%s", kind, slot->name, now.state,
		                      reason[0] ? ": " : "", reason),
		          now.cause);
	if (slot->paused && slot->info.state != CHANNEL_READY)
		add_cause(problem_add(problems,
		                      (struct problem){ "modem_paused", true, "modem",
		                                        .name = slot->name },
		                      "%s %s is paused as well, and stays so when it works again",
		                      kind, slot->name),
		          "paused");
	if (slot->info.discarded.text[0])
		problem_add(problems,
		            (struct problem){ "link_discarded", true, "modem", slot->name,
		                              .detail = slot->info.discarded.text },
		            "link %s has discarded %s", slot->name, slot->info.discarded.text);
	if (slot->info.sharer.text[0])
		problem_add(problems,
		            (struct problem){ "modem_shared", true, "modem", slot->name,
		                              .detail = slot->info.sharer.text },
		            "modem %s may lose answers: %s", slot->name, slot->info.sharer.text);
}

/* The network's facts hold only while the modem is on it. The others say what was last seen. */
static void describe_facts(const struct channel_info *info, json_t *modem)
{
	bool registered = info->state == CHANNEL_READY;
	bool answers = registered || info->state == CHANNEL_UNREGISTERED;
	bool has_sim = info->state != CHANNEL_SIM_TROUBLE;
	const char *const texts[][2] = {
		{ "device", info->device },
		{ "family", info->family },
		{ "model", info->model },
		{ "imei", info->imei },
		{ "iccid", info->iccid },
		{ "imsi", has_sim ? info->imsi : "" },
		{ "number", has_sim ? info->number : "" },
		{ "operator", registered ? info->network : "" },
		{ "operator_code", registered ? info->network_code : "" },
		{ "technology", registered ? info->technology : "" },
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		json_object_set_new(modem, texts[i][0], json_text("%s", texts[i][1]));
	json_object_set_new(modem, "roaming", json_boolean(registered && info->roaming));
	json_object_set_new(modem, "signal_dbm", json_integer(answers ? info->signal_dbm : 0));
}

static void describe_link(const struct channel_slot *slot, const struct smpp_config *settings,
                          json_t *link)
{
	static const char *const bindings[] = { [SMPP_AS_TRANSCEIVER] = "transceiver",
		                                [SMPP_AS_PAIR] = "pair",
		                                [SMPP_AS_TRANSMITTER] = "transmitter" };

	json_object_update_new(link,
	                       json_pack("{ss si si}", "bind", bindings[settings->bind], "window",
	                                 slot->traits.window, "in_flight", slot->assigned));
}

static json_t *describe_slot(const struct channel_slot *slot, const struct modem_config *settings,
                             json_t *problems)
{
	json_t *spent = json_object();
	json_t *limits = json_object();
	json_t *modem = json_pack(
		"{so ss sI sI sI so so}", "name", json_text("%s", slot->name), "kind",
		settings->smpp ? "smpp" : "modem", "parts_sent", (json_int_t)slot->parts_sent,
		"parts_failed", (json_int_t)slot->parts_failed, "parts_received",
		(json_int_t)slot->parts_received, "spent", spent, "limits", limits);

	for (enum span span = 0; span < SPAN_COUNT; span++) {
		json_object_set_new(spent, span_name(span),
		                    json_integer(meter_spent(&slot->meter, span)));
		json_object_set_new(limits, span_name(span),
		                    json_integer(limit_of(&slot->limits, span)));
	}
	describe_condition(slot, modem, problems);
	describe_facts(&slot->info, modem);
	describe_reception(slot, modem, problems);
	if (settings->smpp)
		describe_link(slot, settings->smpp, modem);
	return modem;
}

void scheduler_describe(struct scheduler *scheduler, json_t *status, json_t *problems)
{
	json_t *modems = json_array();

	pthread_mutex_lock(&scheduler->lock);
	for (size_t i = 0; i < scheduler->config->modem_count; i++)
		if (scheduler->placed[i])
			json_array_append_new(modems, describe_slot(scheduler->placed[i],
			                                            &scheduler->config->modems[i],
			                                            problems));
	if (!scheduler->config->modem_count)
		problem_add(problems, (struct problem){ .code = "no_modem" },
		            "no modem is configured");
	stalls_describe(scheduler, problems);
	json_object_set_new(status, "paused", json_boolean(scheduler->paused));
	pthread_mutex_unlock(&scheduler->lock);
	json_object_set_new(status, "modems", modems);
}

struct working_modem *scheduler_working_modems(struct scheduler *scheduler, size_t *count)
{
	pthread_mutex_lock(&scheduler->lock);
	struct working_modem *modems = memory_new(scheduler->config->modem_count, sizeof *modems);

	*count = 0;
	for (size_t i = 0; i < scheduler->config->modem_count; i++) {
		const struct channel_slot *slot = scheduler->placed[i];
		const char *state = slot ? condition_of(slot).state : "";
		bool sends = text_equal(state, channel_state_name(CHANNEL_READY));

		if (!slot ||
		    !(sends || text_equal(state, "paused") || text_equal(state, "limited")))
			continue;
		modems[*count] = (struct working_modem){ "", slot->info, slot->parts_sent,
			                                 slot->parts_received, sends };
		TEXT_COPY(modems[*count].name, slot->name);
		++*count;
	}
	pthread_mutex_unlock(&scheduler->lock);
	return modems;
}
