#pragma once

#include "config/sections/modem.h"
#include "config/values.h"

enum {
	SMPP_MAX_IN_FLIGHT = 1000
};

enum smpp_binding {
	SMPP_AS_TRANSCEIVER,
	SMPP_AS_PAIR,
	SMPP_AS_TRANSMITTER
};

enum smpp_receipt_unit {
	SMPP_RECEIPT_PER_PART,
	SMPP_RECEIPT_PER_MESSAGE
};

/* A type of number, and a numbering plan, as decimal text. NULL where the address decides. */
struct smpp_numbering {
	char *ton;
	char *npi;
};

struct smpp_config {
	char *name;
	char *url; /* see smpp_url.h */
	char *password;
	char *account; /* NULL for the system id and the first host */
	char *system_type;
	char *service_type;
	char *address_range;
	char *ca_file;
	int bind; /* enum smpp_binding */
	int receive_port;

	char *sender;
	struct smpp_numbering sender_numbering;
	struct smpp_numbering recipient_numbering;
	int alphabet;         /* enum sms_alphabet */
	int default_alphabet; /* the same, but never UCS-2 */
	int long_messages;    /* enum sms_joining */
	int receipt_ids;      /* enum id_bases */
	int receipt_per;      /* enum smpp_receipt_unit */
	bool receipt_recipient;
	msec max_validity;
	struct text_list no_credit_status; /* decimal */

	int in_flight;
	int rate;
	msec send_timeout;
	msec connect_timeout;
	msec keep_alive;
	msec reconnect_delay;

	/* The scheduler's, as a modem has them. */
	char *inbox;
	char *phone_id;
	bool reserved;
	struct spending_limits limits;
};

/* Whether a network can carry this sender id: a number, or a short name. */
MUST_USE bool smpp_sender_check(const char *sender, struct fault *why);

struct draft;
/* Checks a section's own settings against each other. */
MUST_USE bool smpp_relate(struct draft *draft, const struct smpp_config *link, struct fault *why);
