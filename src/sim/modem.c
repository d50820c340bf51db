/* A modem's timers, starting, restarting, hanging and vanishing. */
#include "base/log.h"
#include "sim/air.h"
#include "sim/at.h"

#include <inttypes.h>
#include <string.h>

enum {
	BEFORE_OUTAGE_MS = 50, /* closing a pty discards what the host has not yet read */
	PLUG_RETRY_MS = 1000,
	TIDY_MS = 1000
};

void sim_modem_init(struct sim_modem *modem, int number, FILE *air)
{
	modem->number = number;
	modem->air = air;
	modem->settings = sim_settings_usual(number);
	modem->command_counts = json_object();
	modem->recent_commands = json_array();
	modem->reply.ceiling = modem->late.ceiling = modem->notices.ceiling = SIM_MAX_OUTPUT;
	for (int moment = 0; moment < SIM_MOMENTS; moment++)
		modem->emissions[moment].ceiling = SIM_MAX_OUTPUT;
}

void sim_modem_free(struct sim_modem *modem)
{
	modem->now = clock_system_micros();
	sim_modem_unplug(modem);
	sim_network_forget(modem);
	sim_rules_clear(&modem->rules);
	for (int store = 0; store < SIM_STORES; store++)
		sim_store_clear(modem, store);
	for (int moment = 0; moment < SIM_MOMENTS; moment++)
		buffer_free(&modem->emissions[moment]);
	json_decref(modem->command_counts);
	json_decref(modem->recent_commands);
}

/* Makes the record and then the output visible. */
static void flush(struct sim_modem *modem)
{
	air_flush(modem->air);
	sim_port_flush(&modem->port);
}

void sim_modem_load_profile(struct sim_modem *modem)
{
	const struct sim_quirks *quirks = &modem->quirks;

	modem->profile = (struct sim_profile){
		.echo = true,
		.quiet = quirks->results_off,
		.cmee = quirks->boots_cmee_2 ? 2 : 0,
		.csms = quirks->csms_128 ? 128 : quirks->csms_stuck_at_1,
		.cnmi.bfr = quirks->bfr_must_be_1,
		.cpms = { SIM_SM, SIM_SM, quirks->receives_into_me ? SIM_ME : SIM_SM },
		.charset = "IRA",
	};
}

/* Drops whatever the modem was in the middle of. */
static void break_off(struct sim_modem *modem)
{
	sim_submit_abandon(modem);
	sim_network_take_back(modem);
	memset(modem->timers, 0, sizeof modem->timers);
	buffer_free(&modem->reply);
	buffer_free(&modem->late);
	buffer_free(&modem->notices);
	modem->line_length = 0;
	modem->session.outage = SIM_OUTAGE_NONE;
	modem->session.link_held = false;
	modem->session.rings = 0;
	modem->phase = SIM_IDLE;
}

void sim_modem_power_on(struct sim_modem *modem)
{
	break_off(modem);
	sim_modem_load_profile(modem);
	modem->session = (struct sim_session){
		.cfun = 1,
		.busy_until = modem->now + modem->settings.busy_ms * 1000,
	};
}

static void start_again(struct sim_modem *modem)
{
	sim_modem_power_on(modem);
	sim_modem_recover(modem, SIM_RECOVERY_RESET);
	modem->port.input_length = 0;
	sim_frame(modem, &modem->port.output, modem->settings.banner);
}

static void record_reset(struct sim_modem *modem, const char *cause)
{
	modem->counts.resets++;
	sim_record(modem, "reset", json_pack("{ss}", "cause", cause));
}

void sim_modem_unplug(struct sim_modem *modem)
{
	break_off(modem);
	flush(modem);
	sim_port_unplug(&modem->port);
}

bool sim_modem_plug(struct sim_modem *modem, const char *name, struct fault *why)
{
	sim_modem_unplug(modem);
	if (!sim_port_plug(&modem->port, name, why))
		return false;
	record_reset(modem, "plug");
	start_again(modem);
	return true;
}

void sim_modem_restart(struct sim_modem *modem, int64_t gone_ms, const char *cause)
{
	if (!modem->port.plugged)
		return;
	sim_submit_abandon(modem);
	record_reset(modem, cause);
	if (!gone_ms) {
		start_again(modem);
		return;
	}
	sim_modem_unplug(modem);
	sim_timer_start(modem, SIM_TIMER_PLUG, gone_ms);
}

static void reappear(struct sim_modem *modem)
{
	struct fault why;
	char name[48];

	snprintf(name, sizeof name, "modem%d-%" PRId64, modem->number, modem->counts.resets);
	if (sim_port_plug(&modem->port, modem->quirks.renamed_after_reset ? name : NULL, &why)) {
		start_again(modem);
		return;
	}
	log_error("simulated modem %d: %s", modem->number, why.text);
	sim_timer_start(modem, SIM_TIMER_PLUG, PLUG_RETRY_MS);
}

void sim_modem_hang(struct sim_modem *modem)
{
	int64_t returns_at = modem->timers[SIM_TIMER_PLUG];

	break_off(modem);
	modem->timers[SIM_TIMER_PLUG] = returns_at;
	modem->phase = SIM_HUNG;
}

static void end_hang(struct sim_modem *modem)
{
	if (modem->phase != SIM_HUNG)
		return;
	modem->phase = SIM_IDLE;
	modem->session.stops_reading = modem->session.obeys_reset = false;
}

void sim_modem_schedule_outage(struct sim_modem *modem, enum sim_outage outage)
{
	modem->session.outage = outage;
	modem->phase = SIM_GOING_DOWN;
	sim_timer_start(modem, SIM_TIMER_OUTAGE, BEFORE_OUTAGE_MS);
}

static void begin_outage(struct sim_modem *modem)
{
	switch (modem->session.outage) {
	case SIM_OUTAGE_NONE:
		break;
	case SIM_OUTAGE_UNPLUG:
		sim_modem_unplug(modem);
		break;
	case SIM_OUTAGE_RESTART:
		sim_modem_restart(modem, 0, "control");
		break;
	case SIM_OUTAGE_HANG:
		sim_modem_hang(modem);
		break;
	case SIM_OUTAGE_RESET:
		sim_modem_restart(modem, modem->settings.reset_ms, "command");
		break;
	}
}

void sim_modem_recover(struct sim_modem *modem, enum sim_recovery recovery)
{
	sim_rules_recover(&modem->rules, recovery);
	if (modem->network_lost_until <= recovery)
		modem->network_lost_until = SIM_RECOVERY_NONE;
	if (recovery == SIM_RECOVERY_RESET)
		end_hang(modem);
}

static void write_late(struct sim_modem *modem)
{
	sim_move_bytes(&modem->port.output, &modem->late);
}

static void tidy_port(struct sim_modem *modem)
{
	sim_port_tidy(&modem->port);
}

/* A timer without an action only makes the modem be served again. */
static void (*const actions[SIM_TIMERS])(struct sim_modem *modem) = {
	[SIM_TIMER_SEND] = sim_submit_finish,
	[SIM_TIMER_REPLY] = sim_reply_now,
	[SIM_TIMER_LATE] = write_late,
	[SIM_TIMER_LINK] = sim_link_expire,
	[SIM_TIMER_ACK] = sim_network_take_back,
	[SIM_TIMER_CHATTER] = sim_chatter,
	[SIM_TIMER_RING] = sim_call_ring,
	[SIM_TIMER_USSD] = sim_ussd_answer,
	[SIM_TIMER_OUTAGE] = begin_outage,
	[SIM_TIMER_HANG] = end_hang,
	[SIM_TIMER_PLUG] = reappear,
	[SIM_TIMER_TIDY] = tidy_port,
};

static void run_timers(struct sim_modem *modem)
{
	for (int timer = 0; timer < SIM_TIMERS; timer++) {
		if (!modem->timers[timer] || modem->timers[timer] > modem->now)
			continue;
		modem->timers[timer] = 0;
		if (actions[timer])
			actions[timer](modem);
	}
}

static void plan_next_turn(struct sim_modem *modem, bool output_moved)
{
	const struct sim_quirks *quirks = &modem->quirks;
	const struct sim_message *report = modem->reports.first;
	bool chatters = quirks->chatter || quirks->chatter_unstoppable || quirks->storage_nag;
	bool may_deliver_more =
		output_moved && (modem->messages.first || (report && report->due <= modem->now));

	if (chatters && !modem->timers[SIM_TIMER_CHATTER])
		sim_timer_start(modem, SIM_TIMER_CHATTER, modem->settings.quirk_ms);
	if (sim_port_is_vacant_pty(&modem->port) && !modem->timers[SIM_TIMER_TIDY])
		sim_timer_start(modem, SIM_TIMER_TIDY, TIDY_MS);
	modem->timers[SIM_TIMER_REPORT] = report && report->due > modem->now ? report->due : 0;
	modem->next_due = may_deliver_more || sim_port_has_more(&modem->port) ? modem->now : NEVER;
	for (int timer = 0; timer < SIM_TIMERS; timer++)
		if (modem->timers[timer])
			modem->next_due = least(modem->next_due, modem->timers[timer]);
}

void sim_modem_serve(struct sim_modem *modem)
{
	sim_port_fill(&modem->port);
	modem->now = clock_system_micros();
	run_timers(modem);
	sim_dialogue_listen(modem);
	sim_tell_registration(modem);
	sim_network_deliver(modem);
	sim_release_notices(modem);

	size_t unwritten = modem->port.output.length;
	flush(modem);
	plan_next_turn(modem, modem->port.output.length < unwritten);
}
