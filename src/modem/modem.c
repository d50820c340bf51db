#include "modem/modem.h"

#include "base/text.h"

#include <string.h>

#define BETWEEN_HANG_UPS ((msec)500)

enum {
	LATE_TIMEOUTS = 12 /* command time-outs */
};

static void note_call(struct call *call, const char *line)
{
	struct sms_number number;
	struct fault why;
	char field[sizeof call->caller];

	if (text_equal(line, "RING") || at_named(line, "+CRING"))
		call->ringing = true;
	if (!at_named(line, "+CLIP"))
		return;
	at_field(line, 0, field, sizeof field);
	if (number_parse(field, strlen(field), &number, &why))
		TEXT_COPY(call->caller, number.text);
}

static void on_token(void *context, const struct at_token *token)
{
	struct modem *modem = context;

	if (token->kind == AT_ROUTED) {
		modem->cnmi.unacknowledged = true;
		pdu_receiver_take_routed(&modem->receiver, token->text, modem->cnmi.needs_ack);
		if (modem->storage.routes_messages)
			modem->storage.missed = MISSED_NOTHING;
	}
	storage_on_token(&modem->storage, token);
	ussd_on_token(&modem->ussd, token);
	if (token->kind != AT_LINE)
		return;
	note_call(&modem->call, token->text);
	send_note_late_result(modem, token->text);
	if (text_starts_with(token->text, "UNDER-VOLTAGE")) /* SIMCom's */
		log_warning("modem %s says that its power supply is too weak", modem->at.name);
}

struct modem *modem_new(const struct modem_config *config, const struct channel_events *events)
{
	struct modem *modem = memory_new(1, sizeof *modem);

	modem->config = config;
	modem->profile = generic_profile;
	modem->info.state = CHANNEL_STARTING;
	modem->info.cause = "starting";
	fault_format(&modem->info.reason, "starting");
	TEXT_COPY(modem->info.device, config->device);
	if (events)
		modem->events = *events;
	at_init(&modem->at, config->name, config->command_timeout,
	        (struct at_listener){ modem, events ? on_token : NULL });
	modem->receiver = (struct pdu_receiver){ .config = config, .events = &modem->events };
	storage_init(&modem->storage, &modem->at, &modem->receiver);
	modem->at.paced = config->slow_writes;
	modem->ussd.close_at = NEVER;
	setup_begin(modem, 0);
	return modem;
}

void modem_free(struct modem *modem)
{
	at_dispatch(&modem->at);
	pdu_receiver_free(&modem->receiver);
	at_free(&modem->at);
	buffer_free(&modem->ussd.line);
	free(modem);
}

bool modem_is_probe(const struct modem *modem)
{
	return !modem->events.received;
}

bool modem_expects_answer(const struct modem *modem)
{
	return (modem->at.result_pending || modem->storage.sweep.reading == OVERDUE) &&
	       clock_now() < modem->stopped_at + LATE_TIMEOUTS * modem->at.timeout;
}

void modem_enter(struct modem *modem, enum channel_state state, const char *cause,
                 const char *reason)
{
	if (state == CHANNEL_ABSENT && clock_now() < modem->back_by) {
		state = CHANNEL_STARTING;
		cause = "resetting";
		reason = "it is restarting after a reset";
	} else if (state != CHANNEL_STARTING) {
		modem->back_by = 0;
	}
	modem->info.state = state;
	modem->info.cause = cause;
	fault_format(&modem->info.reason, "%s", reason);
	if (state == CHANNEL_READY)
		health_trouble_over(&modem->health);
}

void modem_recover(struct modem *modem, enum recovery_step recovery, const char *reason)
{
	if (modem->running)
		modem->stopped_at = clock_now();
	if (recovery > modem->setup.recovery)
		modem->setup.recovery = recovery;
	modem_enter(modem, CHANNEL_STARTING,
	            recovery == RECOVERY_RESET ? "resetting" : "recovering", reason);
	setup_begin(modem, 0);
}

void modem_note_trouble(struct modem *modem, enum channel_state state, const char *cause,
                        const char *reason)
{
	enum recovery_step recovery = modem_is_probe(modem)
	                                      ? RECOVERY_NONE
	                                      : health_trouble(&modem->health, RECOVERY_INITIALISE,
	                                                       modem->config, clock_now());

	if (recovery != RECOVERY_NONE)
		modem_recover(modem, recovery, reason);
	modem_enter(modem, state, cause, reason);
}

static bool same_info(const struct channel_info *a, const struct channel_info *b)
{
	return a->state == b->state && a->roaming == b->roaming && a->signal_dbm == b->signal_dbm &&
	       text_equal(a->reason.text, b->reason.text) && text_equal(a->sim, b->sim) &&
	       text_equal(a->device, b->device) && text_equal(a->family, b->family) &&
	       text_equal(a->model, b->model) && text_equal(a->imei, b->imei) &&
	       text_equal(a->iccid, b->iccid) && text_equal(a->number, b->number) &&
	       text_equal(a->sharer.text, b->sharer.text) && a->reception == b->reception &&
	       text_equal(a->reception_trouble.text, b->reception_trouble.text) &&
	       text_equal(a->imsi, b->imsi) && text_equal(a->network_code, b->network_code) &&
	       text_equal(a->network, b->network) && text_equal(a->technology, b->technology);
}

static void review_reception(struct modem *modem)
{
	struct channel_info *info = &modem->info;

	info->reception =
		reception_judge(&modem->storage, &info->reception_cause, &info->reception_trouble);
	if (text_equal(info->reception_trouble.text, modem->published.reception_trouble.text))
		return;
	if (info->reception == RECEPTION_WORKS)
		log_info("modem %s receives normally again", modem->at.name);
	else
		log_warning("modem %s%s: %s", modem->at.name,
		            info->reception == RECEPTION_FAILS ? " cannot receive" : "",
		            info->reception_trouble.text);
}

static void review_dialogue(struct modem *modem)
{
	const struct at *at = &modem->at;

	if (!at->port.driver) /* what comes back may be another modem */
		modem->silent_parts = 0;
	if (modem->setup.step > 0 && !at->port.driver)
		connect_lost(modem);
	else if (modem->setup.resetting && at->restart != AT_NO_RESTART)
		setup_begin(modem, 0);
	else if (modem->running && at->restart != AT_NO_RESTART)
		modem_recover(modem, RECOVERY_NONE, "the modem has restarted");
	else if (modem->running && !at->in_sync)
		modem_recover(modem, RECOVERY_NONE, "a command went unanswered");
}

static void log_state(const char *name, const struct channel_info *info)
{
	if (info->state == CHANNEL_READY)
		log_info("modem %s is ready on %s", name, info->device);
	else
		log_write(info->state == CHANNEL_STARTING ? LOG_INFO : LOG_WARNING, "modem %s: %s",
		          name, info->reason.text);
}

void modem_review(struct modem *modem)
{
	review_dialogue(modem);
	urc_port_review(modem);
	review_reception(modem);
	if (!modem->events.changed || same_info(&modem->info, &modem->published))
		return;
	if (!text_equal(modem->info.reason.text, modem->published.reason.text))
		log_state(modem->config->name, &modem->info);
	modem->published = modem->info;
	modem->events.changed(modem->events.owner, &modem->published);
}

/* What is not saved is not acknowledged, so that the network keeps it too. */
static bool ack_is_due(const struct modem *modem)
{
	return modem->running && modem->cnmi.needs_ack && modem->cnmi.unacknowledged &&
	       !modem->receiver.held_count;
}

void modem_save_and_ack(struct modem *modem)
{
	at_dispatch(&modem->at);
	if (pdu_receiver_due(&modem->receiver) <= clock_now())
		pdu_receiver_flush(&modem->receiver);
	if (ack_is_due(modem) && !cnmi_acknowledge(&modem->cnmi, &modem->at))
		modem_recover(modem, RECOVERY_NONE, "the modem has stopped announcing messages");
}

static msec call_due(const struct call *call)
{
	return call->ringing ? call->quiet_until : NEVER;
}

static void reject_call(struct modem *modem)
{
	if (!at_tell(&modem->at, "AT+CHUP"))
		at_tell(&modem->at, "ATH");
	log_info("modem %s rejected a call from %s", modem->config->name,
	         modem->call.caller[0] ? modem->call.caller : "an unknown number");
	if (modem->events.called)
		modem->events.called(modem->events.owner, modem->call.caller);
	modem->call = (struct call){ .quiet_until = clock_now() + BETWEEN_HANG_UPS };
}

static msec storage_work_due(const struct modem *modem, bool routine)
{
	return modem_is_probe(modem) ? NEVER : storage_due(&modem->storage, routine);
}

msec modem_due(const struct modem *modem, bool routine)
{
	msec due = ack_is_due(modem) ? 0 : pdu_receiver_due(&modem->receiver);

	if (!modem->running)
		return least(due, modem->setup.due);
	due = least(due, modem->ussd.close_at);
	due = least(due, least(call_due(&modem->call), storage_work_due(modem, routine)));
	return least(due,
	             least(checks_due(modem, routine), routine ? modem->setup.retry_at : NEVER));
}

/* A check that is a whole interval late goes first, so that no stream of messages starves it. */
static void take_running_step(struct modem *modem, bool routine)
{
	msec now = clock_now();
	msec checks = checks_due(modem, routine);
	bool storage_first = checks + modem->config->check_interval > now;

	if (call_due(&modem->call) <= now) {
		reject_call(modem);
	} else if (modem->ussd.close_at <= now) {
		ussd_close(modem);
	} else if (storage_first && storage_work_due(modem, routine) <= now) {
		storage_step(&modem->storage, routine);
	} else if (checks <= now) {
		checks_step(modem);
	} else if (modem->setup.retry_at <= now) {
		modem->setup.retried = true;
		modem_recover(modem, RECOVERY_NONE, "trying again what the modem refused at first");
	}
}

void modem_step(struct modem *modem, bool routine)
{
	if (ack_is_due(modem) || pdu_receiver_due(&modem->receiver) <= clock_now())
		modem_save_and_ack(modem);
	else if (modem->running)
		take_running_step(modem, routine);
	else if (modem->setup.due <= clock_now())
		setup_step(modem);
	modem_review(modem);
}

void modem_work(struct modem *modem, bool routine, struct deadline until)
{
	struct deadline due = { modem_due(modem, routine) };

	if (deadline_passed(due)) {
		modem_step(modem, routine);
		return;
	}
	at_listen(&modem->at, deadline_sooner(due, until));
	modem_review(modem);
}
