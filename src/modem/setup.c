/* Bringing a modem from a closed port to running, as a list of steps. */
#include "base/text.h"
#include "modem/at_trace.h"
#include "modem/finder.h"
#include "modem/identity.h"
#include "modem/modem.h"
#include "modem/pin.h"

#include <string.h>
#include <strings.h>

enum {
	BUSY_TIMEOUTS = 6, /* command time-outs for which a SIM may be busy */
	REGISTERING_TIMEOUTS = 12,
	RETRY_INTERVALS = 4
};

#define BUSY_PAUSE ((msec)100)
#define BETWEEN_SET_UPS ((msec)100)

static void pause_setup(struct modem *modem, msec duration)
{
	modem->setup.due = clock_now() + least(duration, modem->config->check_interval);
}

static bool may_stay_busy(const struct modem *modem)
{
	return clock_now() - modem->setup.began < BUSY_TIMEOUTS * modem->at.timeout;
}

/* Whether what a step has just seen says anything about the modem. */
static bool is_conclusive(const struct modem *modem)
{
	return at_usable(&modem->at) && !modem->at.unresponsive &&
	       modem->at.restart != AT_RESTARTED && !(modem->at.was_busy && may_stay_busy(modem));
}

static bool set_result_format(struct modem *modem)
{
	at_tell(&modem->at, "ATE0");
	at_tell(&modem->at, "AT+CMEE=1");
	return true;
}

static bool identify(struct modem *modem)
{
	modem->profile = identity_ask_make(&modem->at, modem->config->family, &modem->info);
	identity_ask_imei(&modem->at, &modem->info);
	if (!modem->config->imei || identity_same_imei(modem->info.imei, modem->config->imei))
		return true;
	if (is_conclusive(modem)) {
		fault_format(&modem->at.loss, "another modem has taken the port");
		at_close(&modem->at);
	}
	return false;
}

static bool send_start_up_commands(struct modem *modem)
{
	for (size_t i = 0; i < COUNT_OF(modem->profile->start_up); i++)
		if (modem->profile->start_up[i])
			at_tell(&modem->at, modem->profile->start_up[i]);
	modem->at.was_busy = false;
	return true;
}

/* 0 is minimum function, 4 flight mode, 7 Qualcomm's offline, 19 u-blox's minimum. On most modems 5
 * only saves power. */
static bool is_radio_off(const struct modem *modem, int level)
{
	return level == 0 || level == 4 || level == 7 || level == 19 ||
	       (level == 5 && modem->profile->quirks & QUIRK_OFFLINE_AT_5);
}

/* Asks first, because AT+CFUN=1 restarts some modems. */
static bool turn_radio_on(struct modem *modem)
{
	struct at_request request = { .command = modem_radio_on_command(modem),
		                      .timeout = 3 * modem->at.timeout };
	struct at_reply reply;

	if (at_ask(&modem->at, "AT+CFUN?", "+CFUN", &reply) &&
	    is_radio_off(modem, at_number(reply.text, 0)))
		at_run(&modem->at, &request, &reply);
	return true;
}

static bool unlock_sim(struct modem *modem)
{
	struct fault why;

	identity_ask_iccid(&modem->at, modem->profile, &modem->info);
	modem->at.was_busy = false;

	enum sim_state sim = pin_unlock(&modem->at, modem->config->pin, &modem->info,
	                                modem_is_probe(modem) ? NULL : &modem->events, &why);
	if (sim == SIM_UNLOCKED && modem->info.state == CHANNEL_SIM_TROUBLE)
		modem_enter(modem, CHANNEL_STARTING, "starting", "starting");
	if (sim == SIM_UNLOCKED || !is_conclusive(modem))
		return sim == SIM_UNLOCKED;
	pause_setup(modem, SECOND);
	if (sim != SIM_MISSING && sim != SIM_BUSY)
		modem_enter(modem, CHANNEL_SIM_TROUBLE, pin_cause(sim), why.text);
	else /* many modems look for a SIM only as they start */
		modem_note_trouble(modem, CHANNEL_SIM_TROUBLE, pin_cause(sim), why.text);
	return false;
}

static bool name_sim(struct modem *modem)
{
	struct channel_info *info = &modem->info;
	const char *names[] = { info->iccid, modem->info.imsi, info->imei, modem->config->name };

	modem->at.restart = AT_NO_RESTART; /* a restart before this step has lost no setting */
	if (!info->iccid[0])
		identity_ask_iccid(&modem->at, modem->profile, info);
	identity_ask_imsi(&modem->at, modem->info.imsi, sizeof modem->info.imsi);
	if (!is_conclusive(modem))
		return false;

	const char *const *name = names;
	while (!(*name)[0])
		name++;
	if (!text_equal(info->sim, *name)) {
		storage_init(&modem->storage, &modem->at, &modem->receiver);
		modem->urc_port = (struct urc_port){ 0 };
	}
	TEXT_COPY(info->sim, *name);
	TEXT_COPY(info->number, modem->config->number);
	return true;
}

bool setup_init_has(const struct modem_config *config, const char *name)
{
	for (size_t i = 0; i < config->init.count; i++)
		for (const char *at = config->init.items[i]; *at; at++)
			if (strncasecmp(at, name, strlen(name)) == 0)
				return true;
	return false;
}

void setup_plain_charset(struct at *at)
{
	if (!at_tell(at, "AT+CSCS=\"IRA\""))
		at_tell(at, "AT+CSCS=\"GSM\"");
}

static bool send_own_commands(struct modem *modem)
{
	const struct text_list *init = &modem->config->init;

	at_trace_conceal(true);
	for (size_t i = 0; i < init->count && !modem_is_probe(modem); i++)
		if (!at_tell(&modem->at, init->items[i]) && is_conclusive(modem))
			log_warning("modem %s refuses its `init` command number %zu",
			            modem->at.name, i + 1);
	at_trace_conceal(false);
	ussd_set_up(modem);
	return !init->count || set_result_format(modem);
}

static bool is_in_pdu_mode(struct at *at)
{
	struct at_reply reply;

	return !at->was_busy && at_ask(at, "AT+CMGF?", "+CMGF", &reply) &&
	       at_number(reply.text, 0) == 0;
}

static bool choose_pdu_mode(struct modem *modem)
{
	struct at_request request = { .command = "AT+CMGF=0", .essential = true };
	struct at_reply reply;
	struct fault why;

	setup_plain_charset(&modem->at);
	if (at_run(&modem->at, &request, &reply) || is_in_pdu_mode(&modem->at))
		return true;
	if (is_conclusive(modem)) {
		at_error_describe(reply.error, modem->profile, &why);
		fault_prefix(&why, "the modem refuses SMS in PDU mode");
		pause_setup(modem, SECOND);
		modem_note_trouble(modem, CHANNEL_STARTING, "no_pdu_mode", why.text);
	}
	return false;
}

static bool choose_storage(struct modem *modem)
{
	const char *model = modem->profile->deletes_parts_together;

	if (modem_is_probe(modem))
		return true;
	modem->storage.deletes_parts_together |= model && strstr(modem->info.model, model);
	storage_set_up(&modem->storage);
	return true;
}

static bool choose_cnmi(struct modem *modem)
{
	if (modem_is_probe(modem))
		return true;
	modem->cnmi.store_reports |= (modem->profile->quirks & QUIRK_STORED_REPORTS) != 0;
	urc_port_set_up(modem);
	cnmi_set_up(&modem->cnmi, &modem->at, modem->config);
	modem->storage.routes_messages = modem->cnmi.routes_messages;
	if (!modem->cnmi.announces_messages && is_conclusive(modem))
		modem->storage.unannounced = modem->storage.warned = true;
	return true;
}

static void warn_of_missing_centre(struct modem *modem)
{
	struct at_reply reply;
	char centre[8];

	if (modem->config->smsc)
		return;
	at_ask(&modem->at, "AT+CSCA?", "+CSCA", &reply);
	at_field(reply.text, 0, centre, sizeof centre);
	if (!centre[0] && is_conclusive(modem))
		log_warning(
			"modem %s: the SIM names no service centre; if sending fails, set `smsc`",
			modem->at.name);
}

static bool set_extras(struct modem *modem)
{
	/* Registration is polled, since its notices look much like its answers. */
	static const char *const commands[] = { "AT+CREG=0", "AT+CEREG=0", "AT+CGREG=0",
		                                "AT+COPS=3,0", "AT+CLIP=1" };
	struct at *at = &modem->at;

	for (size_t i = 0; i < COUNT_OF(commands); i++)
		at_tell(at, commands[i]);
	modem->link = LINK_NOT_KEPT;
	if (!modem->config->keep_link)
		at_tell(at, "AT+CMMS=0");
	else if (at_tell(at, "AT+CMMS=2"))
		modem->link = LINK_KEPT;
	else if (at_tell(at, "AT+CMMS=1"))
		modem->link = LINK_KEPT_ONCE;
	warn_of_missing_centre(modem);
	at->was_busy = false;
	return true;
}

/* A modem that was told to leave the network does not look for one by itself. */
static bool join_network(struct modem *modem)
{
	enum {
		DEREGISTERED = 2
	};
	struct at_request request = { .command = "AT+COPS=0",
		                      .timeout = REGISTERING_TIMEOUTS * modem->at.timeout };
	struct at_reply reply;

	if (!modem_is_probe(modem) && at_ask(&modem->at, "AT+COPS?", "+COPS", &reply) &&
	    at_number(reply.text, 0) == DEREGISTERED)
		at_run(&modem->at, &request, &reply);
	modem->at.was_busy = false;
	return true;
}

static bool start_running(struct modem *modem)
{
	bool whole = modem->cnmi.accepted && modem->storage.arguments > 0;

	checks_begin(modem);
	modem->at.was_busy = false;
	if (!modem->at.in_sync && !at_synchronise(&modem->at, modem->at.timeout))
		return false;
	modem->at.echo_is_off = !modem->at.echoed;
	/* A modem that is still starting may refuse commands without saying that it is busy. */
	modem->setup.retried &= !whole;
	if (!whole && !modem->setup.retried)
		modem->setup.retry_at =
			clock_now() + RETRY_INTERVALS * modem->config->check_interval;
	modem->running = true;
	return true;
}

/* Each is true when done, and is repeated if the modem said that it is busy. */
static bool (*const steps[])(struct modem *modem) = {
	connect_open,   connect_await_answer, set_result_format,
	identify,       modem_apply_recovery, send_start_up_commands,
	turn_radio_on,                 /* some modems cannot reach the SIM without */
	unlock_sim,     turn_radio_on, /* and some leave it off after unlocking */
	name_sim,       send_own_commands,    choose_pdu_mode,
	choose_storage, choose_cnmi,          set_extras,
	join_network,   start_running,
};

void setup_begin(struct modem *modem, msec when)
{
	struct setup *setup = &modem->setup;

	modem->running = false;
	setup->step = 0;
	setup->resetting = false;
	setup->retry_at = NEVER;
	setup->due = greatest(when, setup->began + BETWEEN_SET_UPS);
}

void setup_step(struct modem *modem)
{
	struct setup *setup = &modem->setup;
	struct at *at = &modem->at;
	size_t step = setup->step;
	bool answering = steps[step] != connect_open && steps[step] != connect_await_answer;

	at->was_busy = setup->resetting = false;
	if (answering && at->restart == AT_RESTARTED) {
		setup_begin(modem, 0);
		return;
	}

	bool done = steps[step](modem);
	if (setup->step != step || (answering && !at_usable(at)))
		return;
	if (answering && (at->unresponsive || at->restart == AT_RESTARTED)) {
		setup_begin(modem, 0);
	} else if (answering && at->was_busy && may_stay_busy(modem)) {
		modem_enter(modem, CHANNEL_STARTING, "sim_starting",
		            "waiting for the SIM, which is busy");
		pause_setup(modem, BUSY_PAUSE);
	} else if (done) {
		setup->step++;
	}
}
