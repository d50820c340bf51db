/*
 * All that the scheduler knows of a modem or an SMPP link: it takes parts and reports outcomes.
 *
 * One thread owns a channel and makes every call but `wake` and `abandon`. Events are raised on
 * that thread, from inside those calls. A part passes through `submit`, `may_go` and `finished`.
 */
#pragma once

#include "base/buffer.h"
#include "config/config.h"
#include "sms/incoming.h"
#include "sms/pdu.h"

enum channel_state {
	CHANNEL_ABSENT,       /* the port cannot be opened, or no host can be reached */
	CHANNEL_STARTING,     /* being initialised or recovered */
	CHANNEL_SIM_TROUBLE,  /* no SIM, or a locked one */
	CHANNEL_UNREGISTERED, /* no network */
	CHANNEL_SILENT,       /* the port or connection is open and nothing answers */
	CHANNEL_REFUSED,      /* the centre does not let us in, as for a wrong password */
	CHANNEL_READY
};

const char *channel_state_name(enum channel_state state);

enum reception_state {
	RECEPTION_WORKS,
	RECEPTION_AT_RISK, /* messages come in, but a store needs attention */
	RECEPTION_FAILS
};

struct channel_info {
	enum channel_state state;
	struct fault reason; /* something a person can act on; empty when ready */
	const char *cause;   /* optional: a constant code for it, by which it is translated */
	enum reception_state reception;
	struct fault reception_trouble; /* the cause and the fix; empty while it works */
	const char *reception_cause;    /* a code for that, as `cause` is */
	struct fault sharer;    /* another program that uses the port, and the fix; else empty */
	struct fault discarded; /* what a centre has lately delivered in vain; else empty */
	/* Set when ready. ICCID, else IMSI, else IMEI, else the section's name, as for a link. */
	char sim[NAME_SIZE];
	char account[128]; /* a link's; those with the same one receive as one */
	char device[256];  /* the port, or a link's HOST:PORT */
	char family[16];
	char model[64];
	char imei[20];
	char iccid[24];
	char imsi[20];
	char number[24];
	char network[48];     /* the operator */
	char network_code[8]; /* its MCC and MNC */
	char technology[8];
	bool roaming;
	int signal_dbm; /* 0 if unknown */
};

/* What a channel's settings fix for its life. */
struct channel_traits {
	int window; /* the most parts that it holds at once */
	struct sms_style style;
};

/* The owner's. It stays as it is, and where it is, from `submit` until `finished`. */
struct channel_part {
	struct sms_number to;
	const char *sender; /* NULL for the channel's own; a modem has no other */
	bool want_report;
	bool flash;            /* class 0 */
	uint8_t message_class; /* 1 to 3; 0 for none */
	msec validity;         /* 0 leaves it to the network */
	struct sms_piece piece;
	struct sms_body body;
	bool was_throttled; /* in an earlier try */
	bool cleared;       /* the answer of `may_go` */
};

enum submit_outcome {
	SUBMIT_ACCEPTED,
	SUBMIT_NOT_TRIED, /* it was not written, through no fault of the message */
	SUBMIT_THROTTLED, /* not sent: too fast, or a full queue. The channel slows itself down. */
	SUBMIT_NO_CREDIT, /* not sent, and nothing will be until the account is put right */
	SUBMIT_TEMPORARY, /* not sent; worth another try soon */
	SUBMIT_REFUSED,   /* not sent; more likely the SIM or its account than the message */
	SUBMIT_PERMANENT, /* not sent, and this message never will be */
	SUBMIT_CATCH_ALL, /* failed with an error that is sometimes given for a part that left */
	SUBMIT_IN_DOUBT   /* silence, restart, unplug, cut or time-out after it was written */
};

struct submit_result {
	enum submit_outcome outcome;
	int reference;    /* TP-MR of an accepted part; -1 if none was named, as by a link */
	bool never_again; /* in doubt, but the centre says that it has the part: do not resend */
	struct fault why;
	char id[SMS_ID_SIZE]; /* the centre's for an accepted part, as it wrote it; or empty */
};

/* What a link has read at one go. */
struct channel_arrivals {
	const struct sms_incoming *messages;
	size_t message_count;
	const struct sms_receipt *receipts;
	size_t receipt_count;
};

struct channel_events {
	void *owner;
	/* Something in `info` differs from the last call. */
	void (*changed)(void *owner, const struct channel_info *info);
	/*
	 * Asked once for each part, just before it is written. It records all of them with one
	 * sync, and sets `cleared` in each. One that is not cleared must finish as
	 * SUBMIT_NOT_TRIED.
	 */
	void (*may_go)(void *owner, struct channel_part *const *parts, size_t count);
	/* Once for each submitted part, in any order. It does no I/O. */
	void (*finished)(void *owner, struct channel_part *part,
	                 const struct submit_result *result);
	/*
	 * From a modem: a message, a report, or something unreadable. True once the owner has it.
	 * If the modem or the network `has_copy`, that copy is then deleted, so the owner must have
	 * saved it durably.
	 */
	bool (*received)(void *owner, const struct pdu *pdu, bool has_copy);
	/*
	 * From a link. True once all are durable, with one sync: acknowledge them then. If false,
	 * none was taken. A receipt may come before its part has finished.
	 */
	bool (*arrived)(void *owner, const struct channel_arrivals *arrivals);
	/* The centre has read the acknowledgements of this connection's messages up to `serial`. */
	void (*confirmed)(void *owner, int64_t connection, int64_t serial);
	/* The centre may deliver again those that were not confirmed. */
	void (*disconnected)(void *owner, int64_t connection);
	/* Durable notes of a PIN's tries; "" for none. The key is secret: it can reveal the PIN. */
	bool (*remember)(void *owner, const char *key, const char *value, struct fault *why);
	bool (*recall)(void *owner, const char *key, char *value, size_t size, struct fault *why);
	/* Optional: a call was rejected. `caller` may be empty. */
	void (*called)(void *owner, const char *caller);
	/* Optional: the last part, which was in doubt, has left. `reference` is -1 if unknown. */
	void (*accepted_late)(void *owner, int reference);
};

enum ussd_action {
	USSD_SEND,    /* dial a code, or answer the menu */
	USSD_COLLECT, /* fetch a reply that was pending */
	USSD_END      /* close the menu */
};

struct ussd_reply {
	enum ussd_action action;
	bool scheduled; /* nobody waits for it, so it gives way to operators and to messages */
	const _Atomic bool *stopping; /* scheduled: once true, it waits no longer for its reply */
	/* Out: */
	struct buffer text; /* UTF-8 */
	bool menu;          /* the network waits for an answer */
	bool garbled;       /* the modem cannot pass on letters that are not Latin */
	bool pending;       /* scheduled: the reply has not come yet */
	bool displaced;     /* scheduled: an operator is using USSD */
};

struct channel_driver {
	struct channel_traits (*traits)(const struct modem_config *config);
	/* Does no I/O and cannot fail. `config` must outlive the channel. */
	void *(*open)(const struct modem_config *config, const struct channel_events *events);
	/*
	 * Connects, sends, receives and checks health. Returns at `until`, or sooner when woken,
	 * when the state has changed, when parts have finished or when `room` has grown. With
	 * `until` already past, it does only what is due.
	 */
	void (*poll)(void *channel, struct deadline until);
	/* How many more parts it would write at once: what its window and its rate allow. */
	int (*room)(void *channel);
	/*
	 * Only if there is room. It does no I/O and raises no event: the next `poll` writes the
	 * part, or finishes it as SUBMIT_NOT_TRIED if the channel is not ready.
	 */
	void (*submit)(void *channel, struct channel_part *part);
	/* Optional. Dials a code, or answers the menu that is open. */
	bool (*ussd)(void *channel, const char *code, struct ussd_reply *reply, struct fault *why);
	/* Optional. Deletes stored outgoing messages, and perhaps those that cannot be read. */
	bool (*free_store)(void *channel, bool unreadable, int *deleted, struct fault *why);
	/* Optional. An operator's reset, which is not rate-limited. */
	void (*reset)(void *channel);
	/* Optional. After the last `poll`, to leave things ready for a time without the service. */
	void (*stop)(void *channel);
	/* Any thread: makes the current or next `poll` return as soon as it is between commands. */
	void (*wake)(void *channel);
	/* Any thread: ends every wait, now and from now on. The next `poll` finishes all parts. */
	void (*abandon)(void *channel);
	/* Only when it holds no part. */
	void (*close)(void *channel);
};
