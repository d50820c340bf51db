/* The health checks of a running modem. Each is one command, and they are spread over time. */
#include "base/text.h"
#include "modem/identity.h"
#include "modem/modem.h"

#define UNREGISTERED_POLL ((msec)500)

enum {
	CHECKS_WITHOUT_SIGNAL = 4
};

enum {
	CHECK_REGISTRATION,
	CHECK_SIM,
	CHECK_CNMI,
	CHECK_SIGNAL,
	CHECK_OPERATOR,
	CHECK_NUMBER
};

/* Each returns the time until it is next due. */
static msec check_registration(struct modem *modem)
{
	struct fault why;
	enum registration_verdict verdict =
		network_ask_registration(&modem->registration, &modem->at, &modem->info, &why);

	if (verdict == REGISTRATION_UNDECIDED || !modem->at.in_sync)
		return 0;
	if (verdict == REGISTERED) {
		if (modem->info.state == CHANNEL_UNREGISTERED)
			modem->check_at[CHECK_OPERATOR] = modem->check_at[CHECK_SIGNAL] =
				clock_now();
		modem_enter(modem, CHANNEL_READY, NULL, "");
		return modem->config->check_interval;
	}
	if (modem->info.state == CHANNEL_READY)
		modem->check_at[CHECK_SIM] = modem->check_at[CHECK_SIGNAL] = clock_now();
	modem_note_trouble(modem, CHANNEL_UNREGISTERED, modem->registration.cause, why.text);
	return least(UNREGISTERED_POLL, modem->config->check_interval);
}

/* Unlike AT+CPIN?, this also shows a SIM that was swapped. */
static msec check_sim(struct modem *modem)
{
	char imsi[sizeof modem->info.imsi];

	if (modem->info.imsi[0] &&
	    identity_ask_imsi(&modem->at, imsi, sizeof imsi) != AT_UNANSWERED &&
	    !text_equal(imsi, modem->info.imsi))
		modem_recover(modem, RECOVERY_NONE, "the SIM was removed or replaced");
	return modem->config->check_interval;
}

static msec check_cnmi(struct modem *modem)
{
	if (!cnmi_is_unchanged(&modem->cnmi, &modem->at))
		modem_recover(modem, RECOVERY_NONE, "the modem has lost its settings");
	return modem->config->check_interval;
}

/*
 * A modem can lose the network and still say that it is registered. One that only receives would
 * never find out. Some never tell their signal or operator, so only the loss of both counts.
 */
static void watch_for_lost_network(struct modem *modem, bool had_signal)
{
	struct channel_info seen = { 0 };

	if (modem->info.signal_dbm || modem->info.state != CHANNEL_READY ||
	    !(had_signal || modem->checks_without_signal)) {
		modem->checks_without_signal = 0;
		return;
	}
	if (++modem->checks_without_signal < CHECKS_WITHOUT_SIGNAL)
		return;
	modem->checks_without_signal = 0;
	network_ask_operator(&modem->at, &seen);
	if (!seen.network[0])
		modem_recover(modem, RECOVERY_RADIO_CYCLE,
		              "it has lost its signal and its operator");
}

static msec check_signal(struct modem *modem)
{
	bool had_signal = modem->info.signal_dbm != 0;

	network_ask_signal(&modem->at, &modem->info);
	watch_for_lost_network(modem, had_signal);
	connect_check_other_user(modem);
	return modem->config->check_interval;
}

static msec check_operator(struct modem *modem)
{
	char before[sizeof modem->info.network];

	TEXT_COPY(before, modem->info.network);
	network_ask_operator(&modem->at, &modem->info);
	if (!text_equal(before, modem->info.network))
		network_ask_code(&modem->at, &modem->info);
	return 4 * modem->config->check_interval;
}

static msec check_number(struct modem *modem)
{
	if (modem->config->number || network_ask_number(&modem->at, &modem->info))
		return NEVER;
	return modem->config->check_interval;
}

static msec (*const checks[CHECK_COUNT])(struct modem *modem) = {
	[CHECK_REGISTRATION] = check_registration,
	[CHECK_SIM] = check_sim,
	[CHECK_CNMI] = check_cnmi,
	[CHECK_SIGNAL] = check_signal,
	[CHECK_OPERATOR] = check_operator,
	[CHECK_NUMBER] = check_number,
};

void checks_begin(struct modem *modem)
{
	for (int i = CHECK_SIM; i < CHECK_COUNT; i++) {
		msec period = i < CHECK_SIGNAL ? modem->config->check_interval : checks[i](modem);

		modem->check_at[i] = clock_now() + period - period / CHECK_COUNT * (i - 1);
	}
	modem->registration = (struct registration){ .cursor = modem->registration.cursor };
	modem->check_at[CHECK_REGISTRATION] = 0;
}

void checks_run_soon(struct modem *modem)
{
	modem->check_at[CHECK_REGISTRATION] = clock_now();
	modem->routine_after = 0;
}

static int soonest(const struct modem *modem)
{
	int first = 0;

	for (int i = 1; i < CHECK_COUNT; i++)
		if (modem->check_at[i] < modem->check_at[first])
			first = i;
	return first;
}

msec checks_due(const struct modem *modem, bool routine)
{
	if (modem->registration.asked)
		return 0;
	return routine || modem->info.state != CHANNEL_READY ? modem->check_at[soonest(modem)]
	                                                     : NEVER;
}

void checks_step(struct modem *modem)
{
	int check = modem->registration.asked ? CHECK_REGISTRATION : soonest(modem);
	msec period = checks[check](modem);

	modem->check_at[check] = clock_now() + period;
}
