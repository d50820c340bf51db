/* The outbox as an application sees it: queue a message, and ask what became of it. */
#pragma once

#include "database/database.h"
#include "sms/number.h"
#include "sms/split.h"
#include "store/row.h"

enum {
	LONGEST_CLIENT_REF = 190 /* in characters */
};

struct new_message {
	const char *recipient;
	const char *body;
	const char *route;      /* may be NULL */
	const char *client_ref; /* may be NULL; a repeated one gives the existing row */
	int priority;
	bool want_report;
	bool flash;
	msec send_at; /* 0 for none */
	msec expires_at;
	const char *campaign;   /* may be NULL */
	const char *created_by; /* such as "user:ann" or "token:shop"; may be NULL */
	/* Only our own table takes these. */
	const char *sender; /* may be NULL */
	enum body_coding coding;
	uint8_t message_class; /* 1 to 3; class 0 is `flash` */
	struct sms_ports ports;
	const char *dlr_url; /* may be NULL; see events/dlr_url.h */
	int dlr_mask;
};

struct message_check {
	struct sms_number number;
	struct sms_plan plan;
	const char *field; /* these two say what is wrong */
	struct row_error error;
};

/* Plans the parts of a body, or says why it cannot be sent. For rows and new messages alike. */
MUST_USE bool message_plan_body(const struct sms_content *content, int max_parts,
                                struct sms_plan *plan, struct row_error *error);

/* Whether we accept this as a campaign's name. A plain INSERT may use others. */
MUST_USE bool message_check_campaign(const char *name, struct fault *why);

/* Whether a new message could ever be sent. */
bool message_check(const struct new_message *message, const struct sending_config *rules,
                   struct message_check *check);
bool message_check_content(const struct new_message *message, const struct sending_config *rules,
                           struct message_check *check);
bool message_check_body(const char *body, const struct sending_config *rules,
                        struct message_check *check);

struct quota;

struct queueing {
	const struct new_message *messages;
	size_t count;
	json_t *rows;                   /* optional: an object for browse_listed */
	struct quota *quota;            /* optional: the limits of the account */
	const struct row_key *replaced; /* optional: failed rows that these take the place of */
	size_t replaced_count;
	/* Out: */
	struct row_key *keys; /* `count` of them */
	bool *repeats;        /* optional: the same number; which of them got no new row */
	size_t repeated;
	bool in_doubt;        /* after a failure: it was the commit that failed */
	const char *lacking;  /* after a failure: a field that the table has no column for */
	size_t lacking_at;    /* the message that has it */
	bool campaign_closed; /* after a failure: a campaign takes no rows just now */
};

struct message_state {
	bool exists;
	enum row_status status;
	char modem[NAME_SIZE];
	int parts;
	char error_code[ERROR_CODE_SIZE];
	struct fault error_text;
};

/* On failure, `session->why` says why. Queueing takes one transaction. */
MUST_USE bool messages_queue(struct session *session, struct queueing *queueing);
MUST_USE bool message_queue(struct session *session, const struct new_message *message,
                            struct row_key *key);
/* Sets in the object `keys` the row key of each client_ref that has been used. Skips NULLs. */
MUST_USE bool messages_find_refs(struct session *session, const char *const *refs, size_t count,
                                 json_t *keys);
MUST_USE bool message_state(struct session *session, const struct row_key *key,
                            struct message_state *state);
