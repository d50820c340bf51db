/* A modem as a channel: which of its steps to take, and when to make way for a part. */
#include "modem/modem.h"

enum {
	ROUTINE_SHARE = 200, /* checks and polls get one part in this many of a campaign's time */
	STEPS_BETWEEN_PARTS = 24
};

#define GAP_BETWEEN_PARTS ((msec)500) /* the radio link is held for a second at least */

const char *channel_state_name(enum channel_state state)
{
	static const char *const names[] = {
		[CHANNEL_ABSENT] = "absent",           [CHANNEL_STARTING] = "starting",
		[CHANNEL_SIM_TROUBLE] = "sim_trouble", [CHANNEL_UNREGISTERED] = "unregistered",
		[CHANNEL_SILENT] = "silent",           [CHANNEL_READY] = "ready",
	};

	return names[state];
}

static void *channel_open(const struct modem_config *config, const struct channel_events *events)
{
	return modem_new(config, events);
}

static bool is_due(const struct modem *modem, bool routine)
{
	return !modem->at.abandoned && modem_due(modem, routine) <= clock_now();
}

/* One check or poll, and then none until it is paid for. Every one still gets its turn. */
static void do_routine(struct modem *modem)
{
	int64_t began = clock_micros();

	modem_step(modem, true);

	msec pause = (clock_micros() - began) * ROUTINE_SHARE / 1000;
	modem->routine_after = clock_now() + least(pause, modem->config->check_interval);
}

static void catch_up(struct modem *modem)
{
	struct deadline by = deadline_after(GAP_BETWEEN_PARTS);
	int steps = modem->in_campaign ? STEPS_BETWEEN_PARTS : 1;

	if (modem->in_campaign && modem->routine_after <= clock_now() && is_due(modem, true))
		do_routine(modem);
	while (steps-- > 0 && is_due(modem, false) && !deadline_passed(by))
		modem_step(modem, false);
	modem->in_campaign = false;
}

static void channel_tend(void *channel, struct deadline until)
{
	struct modem *modem = channel;
	enum channel_state state = modem->info.state;

	if (at_digest(&modem->at))
		modem_review(modem);
	if (deadline_passed(until)) {
		catch_up(modem);
		return;
	}
	while (!atomic_exchange(&modem->woken, false) && !modem->at.abandoned &&
	       modem->info.state == state && !deadline_passed(until)) {
		modem->in_campaign = false;
		modem_work(modem, true, until);
	}
}

static void channel_submit(void *channel, const struct sms_submit *part, struct submit_gate gate,
                           struct submit_result *result)
{
	send_part(channel, part, gate, result);
}

static bool channel_ussd(void *channel, const char *code, struct buffer *reply, struct fault *why)
{
	return ussd_run(channel, code, reply, why);
}

static void channel_reset(void *channel)
{
	struct modem *modem = channel;

	if (!modem->at.port.driver)
		return;
	modem->health.reset_at = clock_now();
	modem_recover(modem, REMEDY_RESET, "an operator asked for a reset");
	modem_review(modem);
}

static void channel_wake(void *channel)
{
	struct modem *modem = channel;

	if (!atomic_exchange(&modem->woken, true))
		waker_wake(modem->at.waker);
}

static void channel_abandon(void *channel)
{
	struct modem *modem = channel;

	modem->at.abandoned = true;
	waker_wake(modem->at.waker);
}

static void channel_close(void *channel)
{
	modem_free(channel);
}

const struct channel_driver modem_channel = {
	.open = channel_open,
	.tend = channel_tend,
	.submit = channel_submit,
	.ussd = channel_ussd,
	.reset = channel_reset,
	.wake = channel_wake,
	.abandon = channel_abandon,
	.close = channel_close,
};
