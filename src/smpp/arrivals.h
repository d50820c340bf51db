/* The messages and receipts of one read, which are saved together and then acknowledged. */
#pragma once

#include "channel/channel.h"
#include "smpp/pdu.h"

struct smpp_arrivals {
	int64_t connection;
	msec connected_at;
	int64_t serial; /* of the last message that was saved */
	struct fault
		discarded; /* the last thing that could not be used, until someone takes this */

	struct sms_incoming *messages; /* they point into their PDUs */
	size_t message_count, message_capacity;
	struct sms_receipt *receipts;
	size_t receipt_count, receipt_capacity;
	struct buffer answers;
};

/* For a new connection. */
void smpp_arrivals_init(struct smpp_arrivals *arrivals);
void smpp_arrivals_free(struct smpp_arrivals *arrivals);

/* Takes a deliver_sm or a data_sm, whose bytes must stay until smpp_arrivals_save. */
void smpp_arrivals_add(struct smpp_arrivals *arrivals, const struct smpp_config *config,
                       const struct smpp_pdu *pdu);

/* Hands them to the owner. Only if they are then durable does it add their answers to `out`. */
MUST_USE bool smpp_arrivals_save(struct smpp_arrivals *arrivals,
                                 const struct channel_events *events, struct buffer *out);
