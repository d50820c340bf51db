/*
 * One modem, shared by the files behind channel.h.
 *
 * It is either setting up, by the list of steps in setup.c, or running. All work is cut into steps
 * that channel.c takes as they fall due; while running, a step is one command, so a part never
 * waits behind more. Whatever goes wrong, the cure begins with setting up again.
 */
#pragma once

#include "modem/health.h"
#include "modem/network.h"
#include "modem/routing.h"
#include "modem/stores.h"

enum {
	CHECK_COUNT = 6
};

struct setup {
	size_t step;
	msec due;
	msec began;
	msec silent_since;  /* 0 once it has answered */
	enum remedy remedy; /* to be applied as soon as the modem answers */
	bool has_answered;  /* ever, so that it is known to be a modem */
	bool resetting;     /* waiting for a reset to take hold */
	msec retry_at;      /* of a set-up that the modem refused in part; else NEVER */
	bool retried;
};

struct call {
	bool ringing;
	char caller[32];
	msec quiet_until;
};

struct ussd_session {
	bool open;
	int status; /* <m> of +CUSD; -1 until one comes */
	struct buffer line;
};

enum link_keeping {
	LINK_NOT_KEPT,
	LINK_KEPT_ONCE, /* AT+CMMS=1, which lapses after a pause */
	LINK_KEPT
};

struct modem {
	const struct modem_config *config;
	struct channel_events events; /* all NULL in a probe */
	const struct modem_profile *profile;
	struct channel_info info;
	struct channel_info published;
	char imsi[20];
	atomic_bool woken;

	struct at at;
	bool running;
	struct setup setup;
	struct health health;
	struct intake intake;
	struct routing routing;
	struct stores stores;
	struct registration registration;
	msec check_at[CHECK_COUNT];
	struct call call;
	struct ussd_session ussd;

	enum link_keeping link;
	msec last_part_at;
	size_t longest_accepted; /* TPDU */
	bool in_campaign;        /* a part has gone since the last tend */
	msec routine_after;      /* in a campaign, checks and polls wait until then */
};

/* modem.c */
struct modem *modem_new(const struct modem_config *config, const struct channel_events *events);
void modem_free(struct modem *modem);
bool modem_is_probe(const struct modem *modem);
void modem_enter(struct modem *modem, enum channel_state state, const char *reason);
/* Sets up again, after the remedy. */
void modem_recover(struct modem *modem, enum remedy remedy, const char *reason);
/* Call at each sign of lasting trouble. */
void modem_suffer(struct modem *modem, enum channel_state state, const char *reason);
/* Acts on what the dialogue has noticed, and tells the owner what has changed. */
void modem_review(struct modem *modem);
/* When modem_step next has work. `routine` includes health checks and safety polls. */
msec modem_due(const struct modem *modem, bool routine);
void modem_step(struct modem *modem, bool routine);
/* One step if one is due; else listens until there is news, a wake, or `until`. */
void modem_work(struct modem *modem, bool routine, struct deadline until);
/* Saves and acknowledges what was routed to us. Goes ahead of any other command. */
void modem_settle(struct modem *modem);

/* setup.c */
void setup_begin(struct modem *modem, msec when);
void setup_step(struct modem *modem);

/* connect.c: the first steps of the set-up. True when done. */
bool connect_open(struct modem *modem);
bool connect_greet(struct modem *modem);
bool connect_apply_remedy(struct modem *modem);
void connect_lost(struct modem *modem);

/* checks.c */
void checks_begin(struct modem *modem);
void checks_hasten(struct modem *modem);
msec checks_due(const struct modem *modem, bool routine);
void checks_step(struct modem *modem);

/* send.c */
void send_part(struct modem *modem, const struct sms_submit *part, struct submit_gate gate,
               struct submit_result *result);

/* ussd_session.c */
bool ussd_run(struct modem *modem, const char *code, struct buffer *reply, struct fault *why);
void ussd_hear(struct ussd_session *session, const struct at_token *token);
