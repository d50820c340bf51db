/* Opening the port, getting a first answer, and noticing another program on the port. */
#include "base/text.h"
#include "modem/finder.h"
#include "modem/modem.h"

#define REOPEN_PAUSE ((msec)400)

static void close_for_a_while(struct modem *modem)
{
	at_close(&modem->at);
	if (modem->config->imei)
		finder_invalidate(modem->config->imei);
	modem->info.signal_dbm = 0;
	setup_begin(modem, clock_now() + least(REOPEN_PAUSE, modem->config->check_interval));
}

void connect_lost(struct modem *modem)
{
	struct fault why = modem->at.loss;

	fault_prefix(&why, "lost %s", modem->info.device);
	modem_enter(modem, CHANNEL_ABSENT, "port_lost", why.text);
	modem->info.sharer.text[0] = '\0';
	health_device_gone(&modem->health);
	modem->setup.recovery = RECOVERY_NONE;
	modem->setup.silent_since = 0;
	modem->at.result_pending = false;
	close_for_a_while(modem);
}

static void find_other_user(struct modem *modem)
{
	struct channel_info *info = &modem->info;
	struct fault who;

	if (!port_is_shared(info->device, &who))
		who.text[0] = '\0';
	else if (!text_equal(who.text, info->sharer.text))
		log_warning("modem %s may lose answers: %s", modem->config->name, who.text);
	info->sharer = who;
}

/* Searching all processes is slow, so only the set-up does it. A lost answer starts a set-up. */
void connect_check_other_user(struct modem *modem)
{
	if (modem->info.sharer.text[0] || port_is_modem_managers(modem->info.device))
		find_other_user(modem);
}

bool connect_open(struct modem *modem)
{
	const struct modem_config *config = modem->config;
	struct port_settings settings = { .baud = config->baud,
		                          .rts_cts = config->flow_control == FLOW_RTS_CTS,
		                          .xon_xoff = config->flow_control == FLOW_XON_XOFF };
	struct fault why;

	if (modem->at.port.driver ||
	    ((!config->imei || finder_find(config, &settings, modem->info.device, &why)) &&
	     at_open(&modem->at, modem->info.device, &settings, &why))) {
		find_other_user(modem);
		return true;
	}
	modem->info.sharer.text[0] = '\0';
	modem_enter(modem, CHANNEL_ABSENT, "port_unavailable", why.text);
	close_for_a_while(modem);
	return false;
}

static void handle_silence(struct modem *modem)
{
	bool resettable = modem->setup.has_answered && !modem_is_probe(modem);
	struct fault why;

	find_other_user(modem);
	fault_format(
		&why,
		"no answer on %s; check the modem's power, `baud`, that this is its AT port, and "
		"that no other program reads it",
		modem->info.device);
	modem_enter(modem, CHANNEL_SILENT, "no_answer", why.text);
	modem->setup.silent_since = 0;
	if (resettable && (modem->setup.recovery == RECOVERY_RESET ||
	                   health_trouble(&modem->health, RECOVERY_RESET, modem->config,
	                                  clock_now()) == RECOVERY_RESET)) {
		modem->setup.recovery = RECOVERY_NONE;
		modem_reset(modem);
		return;
	}
	if (modem_expects_answer(modem))
		return;
	/* The handle may be stale, or the other end of a TCP connection may be gone. */
	close_for_a_while(modem);
	modem->setup.due = 0;
}

bool connect_await_answer(struct modem *modem)
{
	struct setup *setup = &modem->setup;

	if (!setup->silent_since)
		setup->silent_since = clock_now();
	modem->at.echo_is_off = false;
	if (!at_synchronise(&modem->at, 0)) {
		if (at_usable(&modem->at) && clock_now() - setup->silent_since >= modem->at.timeout)
			handle_silence(modem);
		return false;
	}
	setup->silent_since = 0;
	setup->has_answered = true;
	setup->began = clock_now();
	modem->at.restart = AT_NO_RESTART;
	if (modem->info.state == CHANNEL_ABSENT || modem->info.state == CHANNEL_SILENT)
		modem_enter(modem, CHANNEL_STARTING, "starting", "starting");
	return true;
}
