/* The recovery steps that are stronger than a set-up. health.c says when each is due. */
#include "modem/modem.h"

enum {
	RESTART_TIMEOUTS = 6 /* command time-outs */
};

void modem_reset(struct modem *modem)
{
	struct at *at = &modem->at;
	struct at_reply reply = { .status = AT_REFUSED };
	const char *commands[] = { modem->profile->reset, "AT+CFUN=1,1" };

	log_warning("modem %s: resetting it (%s)", at->name, modem->info.reason.text);
	at->sleeps_when_idle = at->result_pending = false;
	at->restart = AT_NO_RESTART;
	modem->back_by = clock_now() + RESTART_TIMEOUTS * at->timeout;
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		struct at_request request = { .command = commands[i],
			                      .essential = true,
			                      .timeout = least(at->timeout, 2 * SECOND) };

		if (!commands[i] || reply.status == AT_DONE || at->restart != AT_NO_RESTART ||
		    !at_usable(at))
			continue;
		at->unresponsive = false; /* a modem that answers nothing may still obey */
		at->in_sync = true;
		at_run(at, &request, &reply);
	}
	/* It goes on answering for a moment. A banner or the port's loss ends this pause. */
	setup_begin(modem, reply.status == AT_DONE ? clock_now() + at->timeout / 2 : 0);
	modem->setup.step = 1;
	modem->setup.resetting = true;
}

const char *modem_radio_on_command(const struct modem *modem)
{
	return modem->profile->quirks & QUIRK_RADIO_ON_RESTARTS ? "AT+CFUN=1,0" : "AT+CFUN=1";
}

static bool tell_slowly(struct at *at, const char *command)
{
	struct at_request request = { .command = command, .timeout = 3 * at->timeout };
	struct at_reply reply;

	return at_run(at, &request, &reply);
}

static void cycle_radio(struct modem *modem)
{
	struct at *at = &modem->at;

	log_warning("modem %s: turning its radio off and on (%s)", at->name,
	            modem->info.reason.text);
	if (!tell_slowly(at, "AT+CFUN=4")) {
		if (modem->profile->quirks & QUIRK_SLEEPS_AT_0) {
			tell_slowly(at, "AT+COPS=2"); /* the set-up joins the network again */
			return;
		}
		tell_slowly(at, "AT+CFUN=0");
	}
	tell_slowly(at, modem_radio_on_command(modem));
}

bool modem_apply_recovery(struct modem *modem)
{
	enum recovery_step recovery = modem->setup.recovery;

	/* The modem may still be sending a part, whose result would pass for the next one's. */
	if (modem->at.result_pending && recovery < RECOVERY_RADIO_CYCLE)
		recovery = RECOVERY_RADIO_CYCLE;
	modem->at.result_pending = false;
	modem->setup.recovery = RECOVERY_NONE;
	switch (recovery) {
	case RECOVERY_NONE:
		break;
	case RECOVERY_INITIALISE:
		log_warning("modem %s: initialising it again (%s)", modem->at.name,
		            modem->info.reason.text);
		break;
	case RECOVERY_RADIO_CYCLE:
		cycle_radio(modem);
		break;
	case RECOVERY_RESET:
		modem_reset(modem);
		return false;
	}
	return true;
}
