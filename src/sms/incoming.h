/* Messages and receipts that come from a service centre directly, and not as a TPDU. */
#pragma once

#include "base/clock.h"
#include "sms/pdu.h"

enum {
	SMS_ID_SIZE = 66,
	SMS_MAX_INCOMING = 32000 /* octets of payload */
};

/* A message, or a part of one. */
struct sms_incoming {
	char from[PDU_ADDRESS_SIZE]; /* UTF-8; an international number has its '+' */
	uint8_t protocol;
	uint8_t message_class;  /* 1 more than the class; 0 for none */
	struct sms_piece piece; /* total 0 leaves it to the header */
	struct sms_body body;
	int64_t connection; /* random, and new for each */
	int64_t serial;     /* counts the connection's messages */
	msec connected_for;
};

/* How a centre spells an id in its answer, and then in the receipt. */
enum id_bases {
	ID_BASES_UNKNOWN,
	ID_BASES_SAME,
	ID_BASES_HEX_THEN_DECIMAL,
	ID_BASES_DECIMAL_THEN_HEX
};

struct sms_receipt {
	/* As the centre wrote them; either may be empty. */
	char id[SMS_ID_SIZE];      /* from a field of its own */
	char text_id[SMS_ID_SIZE]; /* from the text */
	enum id_bases bases;
	bool whole;                       /* it speaks for all parts of its message */
	char recipient[PDU_ADDRESS_SIZE]; /* of the part; may be empty */
	char sender[PDU_ADDRESS_SIZE];    /* some centres swap the two */
	uint8_t status;                   /* the nearest TP-Status */
	char detail[96];                  /* why it was not delivered, for people */
};

/* The form in which the journal keeps a message: all but what is said of its connection. */
void sms_incoming_write(const struct sms_incoming *message, struct buffer *record);
/* `message` points into `record`. */
MUST_USE bool sms_incoming_read(const struct buffer *record, struct sms_incoming *message);
