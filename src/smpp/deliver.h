/* Reading a deliver_sm or a data_sm, which holds a phone's message or a receipt. */
#pragma once

#include "config/sections/smpp.h"
#include "smpp/pdu.h"
#include "sms/incoming.h"

/* It points into the PDU. */
struct smpp_delivery {
	char source[PDU_ADDRESS_SIZE];
	char destination[PDU_ADDRESS_SIZE];
	uint8_t esm_class;
	uint8_t protocol;
	uint8_t data_coding;
	struct smpp_bytes content;
	struct sms_piece piece; /* from the sar_ fields */
	struct smpp_bytes receipted_id;
	uint8_t message_state; /* 0 if not given */
	uint32_t network_error;
};

/* One that cannot be read comes out as binary data with all of its bytes, so that none is lost. */
void smpp_read_delivery(const struct smpp_pdu *pdu, struct smpp_delivery *delivery);

bool smpp_is_receipt(const struct smpp_delivery *delivery);
/* A receipt about one try, after which the centre tries again. */
bool smpp_is_intermediate(const struct smpp_delivery *delivery);

/* It says nothing of the connection. */
void smpp_read_message(const struct smpp_config *config, const struct smpp_delivery *delivery,
                       struct sms_incoming *message);
