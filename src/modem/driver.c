/* A modem as a channel: which step to run next, and when to stop so that a part can be sent. */
#include "modem/driver.h"

#include "modem/modem.h"

enum {
	ROUTINE_SHARE = 200, /* checks and polls get one part in this many of a campaign's time */
	STEPS_BETWEEN_PARTS = 24,
	FREEING_TIMEOUTS = 12 /* command time-outs */
};

#define GAP_BETWEEN_PARTS ((msec)500) /* the radio link is held for a second at least */

static struct channel_traits channel_traits(const struct modem_config *config)
{
	(void)config;
	return (struct channel_traits){ .window = 1 };
}

static void *channel_open(const struct modem_config *config, const struct channel_events *events)
{
	return modem_new(config, events);
}

static bool is_due(const struct modem *modem, bool routine)
{
	return !modem->at.abandoned && modem_due(modem, routine) <= clock_now();
}

/* Runs one check or poll, then delays the next in proportion to the time that it took. */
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

static void send_next_part(struct modem *modem)
{
	struct channel_part *part = modem->next_part;
	struct submit_result result;

	send_part(modem, part, &result);
	modem->next_part = NULL;
	modem->events.finished(modem->events.owner, part, &result);
}

static void channel_poll(void *channel, struct deadline until)
{
	struct modem *modem = channel;
	enum channel_state state = modem->info.state;

	if (modem->next_part) {
		send_next_part(modem);
		until = deadline_after(0);
	}
	if (at_dispatch(&modem->at))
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

static int channel_room(void *channel)
{
	const struct modem *modem = channel;

	return !modem->next_part;
}

static void channel_submit(void *channel, struct channel_part *part)
{
	struct modem *modem = channel;

	modem->next_part = part;
}

static bool channel_ussd(void *channel, const char *code, struct ussd_reply *reply,
                         struct fault *why)
{
	return ussd_run(channel, code, reply, why);
}

/* False if the modem stopped working, or took too long. */
static bool sweep_all_stores(struct modem *modem, enum freeing what)
{
	struct deadline by = deadline_after(FREEING_TIMEOUTS * modem->at.timeout);
	bool through = false;

	storage_begin_freeing(&modem->storage, what);
	while (!through && modem->running && !modem->at.abandoned && !deadline_passed(by)) {
		through = storage_due(&modem->storage, false) > clock_now();
		if (!through)
			modem_step(modem, false);
	}
	modem->storage.freeing = FREE_NOTHING;
	return through;
}

static bool channel_free_store(void *channel, bool unreadable, int *deleted, struct fault *why)
{
	struct modem *modem = channel;
	int hidden = storage_hidden(&modem->storage);

	if (!modem->running)
		return fault_set(why, "the modem is not ready: %s", modem->info.reason.text);

	bool done = sweep_all_stores(modem, unreadable ? FREE_UNREADABLE : FREE_OUTGOING);
	*deleted = modem->storage.freed;
	done = done && sweep_all_stores(modem, FREE_NOTHING); /* to see what is left */
	if (unreadable)
		*deleted += (int)greatest(hidden - storage_hidden(&modem->storage), 0);
	log_info("modem %s: %d stored message(s) deleted at an operator's request", modem->at.name,
	         *deleted);
	if (!done)
		return fault_set(why, "the modem stopped answering after %d message(s); try again",
		                 *deleted);
	for (int i = 0; i < STORE_COUNT; i++)
		if (modem->storage.stores[i].contents.outgoing && modem->storage.stores[i].used)
			return fault_set(why, "the modem refuses to delete from store %s",
			                 store_names[i]);
	return true;
}

static void channel_reset(void *channel)
{
	struct modem *modem = channel;

	if (!modem->at.port.driver)
		return;
	modem->health.reset_at = clock_now();
	modem->storage.missed = MISSED_NOTHING;
	modem_recover(modem, RECOVERY_RESET, "an operator asked for a reset");
	modem_review(modem);
}

static void channel_stop(void *channel)
{
	struct modem *modem = channel;

	if (!modem->running || modem->config->cnmi ||
	    modem->profile->quirks & QUIRK_LOSES_STORED_REPORTS)
		return;
	modem_save_and_ack(modem);
	cnmi_store_reports(&modem->cnmi, &modem->at);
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
	.traits = channel_traits,
	.open = channel_open,
	.poll = channel_poll,
	.room = channel_room,
	.submit = channel_submit,
	.ussd = channel_ussd,
	.free_store = channel_free_store,
	.reset = channel_reset,
	.stop = channel_stop,
	.wake = channel_wake,
	.abandon = channel_abandon,
	.close = channel_close,
};
