/*
 * One modem, shared by the files behind channel.h.
 *
 * It is either setting up, by the list of steps in setup.c, or running. All work is cut into steps
 * that driver.c takes as they fall due; while running, a step is one command, so a part never
 * waits behind more. Every recovery begins with setting up again.
 */
#pragma once

#include "modem/cnmi.h"
#include "modem/health.h"
#include "modem/network.h"
#include "modem/storage.h"
#include "sms/ussd.h"

enum {
	CHECK_COUNT = 6
};

struct setup {
	size_t step;
	msec due;
	msec began;
	msec silent_since;           /* 0 once it has answered */
	enum recovery_step recovery; /* to be applied as soon as the modem answers */
	bool has_answered;           /* ever, so that it is known to be a modem */
	bool resetting;              /* waiting for a reset to take effect */
	msec retry_at;               /* of a set-up that the modem refused in part; else NEVER */
	bool retried;
};

struct call {
	bool ringing;
	char caller[32];
	msec quiet_until;
};

enum {
	CHARSET_NAME_SIZE = 20
};

struct ussd_session {
	enum {
		SESSION_UNKNOWN, /* another program, or the network, may have left one open */
		SESSION_CLOSED,
		SESSION_WAITING,
		SESSION_MENU
	} state;
	msec close_at;  /* NEVER if there is nothing to close */
	bool scheduled; /* the last request was */

	char request[USSD_MOST_CHARACTERS + 1]; /* the last one */
	int status;                             /* <m> of +CUSD; -1 until one comes */
	struct buffer line;
	bool failed; /* an error has followed the OK */
	struct at_error error;

	size_t spelling; /* of requests */
	bool spelling_chosen;
	bool spelling_proven;
	enum ussd_charset charset; /* in force now */
	enum ussd_charset reply_charset;
	char own_charset[CHARSET_NAME_SIZE]; /* the one that `init` selects, if any */
};

/* Signs that notices go to another port than ours. */
struct urc_port {
	unsigned signs;    /* besides storage.missing_notices */
	unsigned switches; /* of the notices to the other port, one for each sign */
	unsigned unreported_parts;
	msec reports_due; /* 0 until there are enough such parts */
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
	atomic_bool woken;

	struct at at;
	bool running;
	msec stopped_at; /* when it last stopped running */
	msec back_by;    /* after a reset, its port may be gone until then */
	struct setup setup;
	struct health health;
	struct pdu_receiver receiver;
	struct cnmi cnmi;
	struct storage storage;
	struct registration registration;
	msec check_at[CHECK_COUNT];
	unsigned checks_without_signal; /* since it last had one */
	struct call call;
	struct ussd_session ussd;
	struct urc_port urc_port;

	struct channel_part *next_part; /* submitted, and not yet written */
	enum link_keeping link;
	msec last_part_at;
	unsigned silent_parts;   /* in a row; with several, a late result matches no one part */
	size_t longest_accepted; /* TPDU */
	bool in_campaign;        /* a part was sent since the last poll */
	msec routine_after;      /* in a campaign, checks and polls wait until then */
};

/* modem.c */
struct modem *modem_new(const struct modem_config *config, const struct channel_events *events);
void modem_free(struct modem *modem);
bool modem_is_probe(const struct modem *modem);
/* `cause` is a constant code for `reason`. web/i18n/causes.js has the words for each. */
void modem_enter(struct modem *modem, enum channel_state state, const char *cause,
                 const char *reason);
/* A part's result or a listing may yet come, and would be lost if the port were closed. */
bool modem_expects_answer(const struct modem *modem);
/* Sets up again, after the recovery step. */
void modem_recover(struct modem *modem, enum recovery_step recovery, const char *reason);
/* Call at each sign of lasting trouble. */
void modem_note_trouble(struct modem *modem, enum channel_state state, const char *cause,
                        const char *reason);
/* Acts on what the dialogue has noticed, and tells the owner what has changed. */
void modem_review(struct modem *modem);
/* When modem_step next has work. `routine` includes health checks and safety polls. */
msec modem_due(const struct modem *modem, bool routine);
void modem_step(struct modem *modem, bool routine);
/* One step if one is due; else listens until there is news, a wake, or `until`. */
void modem_work(struct modem *modem, bool routine, struct deadline until);
/* Saves and acknowledges what was routed to us. Goes ahead of any other command. */
void modem_save_and_ack(struct modem *modem);

/* setup.c */
void setup_begin(struct modem *modem, msec when);
void setup_step(struct modem *modem);
/* In UCS-2, the names of stores and operators would be hex. */
void setup_plain_charset(struct at *at);
/* Whether one of the `init` commands has this in it. */
bool setup_init_has(const struct modem_config *config, const char *name);

/* recovery.c */
void modem_reset(struct modem *modem);
/* A step of the set-up. */
bool modem_apply_recovery(struct modem *modem);
const char *modem_radio_on_command(const struct modem *modem);

/* urc_port.c */
void urc_port_note_part(struct modem *modem);
void urc_port_review(struct modem *modem);
void urc_port_set_up(struct modem *modem);

/* connect.c: the first steps of the set-up. True when done. */
bool connect_open(struct modem *modem);
bool connect_await_answer(struct modem *modem);
void connect_lost(struct modem *modem);
void connect_check_other_user(struct modem *modem);

/* checks.c */
void checks_begin(struct modem *modem);
void checks_run_soon(struct modem *modem);
msec checks_due(const struct modem *modem, bool routine);
void checks_step(struct modem *modem);

/* send.c */
void send_part(struct modem *modem, struct channel_part *part, struct submit_result *result);
void send_note_late_result(struct modem *modem, const char *line);

/* ussd_session.c */
/* Call after the `init` commands. */
void ussd_set_up(struct modem *modem);
bool ussd_run(struct modem *modem, const char *code, struct ussd_reply *reply, struct fault *why);
void ussd_on_token(struct ussd_session *session, const struct at_token *token);
void ussd_close(struct modem *modem);
