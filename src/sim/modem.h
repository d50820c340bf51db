/*
 * One simulated modem, with its SIM and its share of the network. Nothing here waits: whatever
 * takes time is a timer, and sim_modem_serve does all that is due. Times are clock_system_micros.
 */
#pragma once

#include "sim/message.h"
#include "sim/port.h"
#include "sim/rules.h"
#include "sim/settings.h"

#include <stdio.h>

enum {
	SIM_MAX_LINE = 1024,
	SIM_REMEMBERED = 64 /* command lines and reports */
};

enum sim_phase {
	SIM_IDLE,
	SIM_REPLYING, /* a reply waits for its time, and input for the reply */
	SIM_AT_PROMPT,
	SIM_SENDING,
	SIM_HUNG,
	SIM_GOING_DOWN
};

enum sim_timer {
	SIM_TIMER_SEND,
	SIM_TIMER_REPLY,
	SIM_TIMER_LATE,
	SIM_TIMER_LINK,
	SIM_TIMER_REPORT,
	SIM_TIMER_ACK,
	SIM_TIMER_NOTICE,
	SIM_TIMER_CHATTER,
	SIM_TIMER_RING,
	SIM_TIMER_USSD,
	SIM_TIMER_OUTAGE,
	SIM_TIMER_HANG,
	SIM_TIMER_PLUG,
	SIM_TIMER_TIDY,
	SIM_TIMERS
};

enum sim_store {
	SIM_SM,
	SIM_ME,
	SIM_SR,
	SIM_STORES
};

/* The places in a dialogue where `emit` can put bytes. */
enum sim_moment {
	SIM_NOW,
	SIM_BEFORE_REPLY,
	SIM_BEFORE_RESULT,
	SIM_AFTER_PROMPT,
	SIM_AFTER_PDU,
	SIM_MOMENTS
};

struct sim_cnmi {
	int mode, mt, bm, ds, bfr;
};

/* What the host has chosen, and ATZ or a restart takes back. */
struct sim_profile {
	bool echo, quiet;
	int cmee, cmgf, csms, cmms, clip;
	int registration_notices[4]; /* CREG, CGREG, CEREG, C5GREG */
	int operator_format;
	struct sim_cnmi cnmi;
	enum sim_store cpms[3];
	char charset[8];
};

/* What only a restart takes back. */
struct sim_session {
	int cfun;
	bool unlocked;
	int64_t busy_until;
	bool link_held;
	bool chatter_stopped, storage_asked, notices_here, ussd_plain, said_full;
	bool ussd_open, ussd_answered; /* a menu; and the last request answered one */
	bool deregistered;
	unsigned commands_heard;
	bool stops_reading, obeys_reset; /* while hung */
	enum sim_outage outage;          /* while going down */
	int rings;
	char caller[PDU_ADDRESS_SIZE];
};

struct sim_submit {
	size_t promised; /* by AT+CMGS */
	char hex[SIM_MAX_LINE + 1];
	bool readable;
	struct sms_submit sms;
	int refusal; /* a result; 0 if the modem and the network take it */
	bool link_setup, disturbed;
	int64_t pdu_at;
	struct sim_rule rule;
};

struct sim_counts {
	int64_t sent, refused, link_setups, resets, radio_cycles, calls_rejected;
};

struct sim_modem {
	int number;
	const char *model;
	FILE *air; /* may be NULL */
	struct sim_settings settings;
	struct sim_quirks quirks;
	struct sim_rules rules;

	int64_t now;
	int64_t timers[SIM_TIMERS]; /* 0 when stopped */
	int64_t next_due;

	struct sim_port port;
	enum sim_phase phase, phase_after_reply;
	char line[SIM_MAX_LINE + 1];
	size_t line_length; /* stops one past the limit */
	int64_t heard_at, burst_at;
	size_t burst_length;
	struct buffer reply, late, notices, emissions[SIM_MOMENTS];

	struct sim_profile profile;
	struct sim_session session;
	struct sim_submit submit;

	bool sim_removed;
	int puk_failures;
	enum sim_recovery network_lost_until;
	int told_registration;

	struct sim_message *slots[SIM_STORES][SIM_MAX_SLOTS];
	struct sim_queue messages, reports, held_reports, past_reports;
	struct sim_message *unacknowledged;
	unsigned turn; /* varies what should not be the same each time */
	uint8_t piece_reference;

	struct sim_counts counts;
	json_t *command_counts, *recent_commands;
};

extern const char *const sim_store_names[];

static inline void sim_timer_start(struct sim_modem *modem, enum sim_timer timer, int64_t ms)
{
	modem->timers[timer] = modem->now + ms * 1000;
}

/* modem.c: time, power and health */

void sim_modem_init(struct sim_modem *modem, int number, FILE *air);
void sim_modem_free(struct sim_modem *modem);
void sim_modem_serve(struct sim_modem *modem);
void sim_modem_load_profile(struct sim_modem *modem);
void sim_modem_power_on(struct sim_modem *modem);
void sim_modem_restart(struct sim_modem *modem, int64_t gone_ms, const char *cause);
void sim_modem_unplug(struct sim_modem *modem);
MUST_USE bool sim_modem_plug(struct sim_modem *modem, const char *name, struct fault *why);
void sim_modem_hang(struct sim_modem *modem);
/* The outage begins once the host has had time to read what came before. */
void sim_modem_schedule_outage(struct sim_modem *modem, enum sim_outage outage);
void sim_modem_recover(struct sim_modem *modem, enum sim_recovery recovery);

/* record.c */

/* Takes `fields`. */
void sim_record(struct sim_modem *modem, const char *event, json_t *fields);
json_t *sim_pdu_json(const struct pdu *pdu);
json_t *sim_submit_json(const struct sim_submit *submit);

/* submit.c */

/* Takes the PDU in `line`. */
void sim_submit_begin(struct sim_modem *modem);
void sim_submit_finish(struct sim_modem *modem);
/* The modem is going away: a part on its way still arrives, unanswered. */
void sim_submit_abandon(struct sim_modem *modem);
void sim_link_expire(struct sim_modem *modem);

/* network.c: what comes from the network */

struct sms_number sim_network_centre(struct sim_modem *modem);
msec sim_network_time(const struct sim_modem *modem);
void sim_network_bring(struct sim_modem *modem, const struct pdu *pdu);
void sim_network_report(struct sim_modem *modem, const struct sms_report *report, int64_t delay_ms);
/* Takes `report`. */
void sim_network_reissue(struct sim_modem *modem, struct sim_message *report);
void sim_network_deliver(struct sim_modem *modem);
/* No acknowledgement came. */
void sim_network_take_back(struct sim_modem *modem);
void sim_network_forget(struct sim_modem *modem);

/* store.c. A slot counts from 0; an index is what the host sees. */

int sim_store_capacity(const struct sim_modem *modem, enum sim_store store);
int sim_store_used(const struct sim_modem *modem, enum sim_store store);
int sim_store_first_index(const struct sim_modem *modem);
/* -1 if full. */
int sim_store_free_slot(const struct sim_modem *modem, enum sim_store store);
/* NULL if empty, or if it does not show yet. */
struct sim_message *sim_store_peek(const struct sim_modem *modem, enum sim_store store, int slot);
void sim_store_erase(struct sim_modem *modem, enum sim_store store, int slot);
void sim_store_clear(struct sim_modem *modem, enum sim_store store);
/* Adds the PDU as this modem writes it, and returns the length that its header gives. */
size_t sim_message_format(const struct sim_modem *modem, const struct sim_message *message,
                          bool stored, struct buffer *hex);

/* at_sim.c, at_calls.c, at_ussd.c */

const char *sim_card_state(const struct sim_modem *modem);
bool sim_card_ready(const struct sim_modem *modem);
bool sim_registered(const struct sim_modem *modem);
void sim_tell_registration(struct sim_modem *modem);
void sim_call_ring(struct sim_modem *modem);
void sim_ussd_answer(struct sim_modem *modem);
