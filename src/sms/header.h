/* The information elements of a user data header (TS 23.040 9.2.3.24). */
#pragma once

#include "sms/pdu.h"

struct sms_header {
	struct sms_piece piece;
	struct sms_ports ports;
	struct sms_waiting waiting;
	sms_language locking_shift;
	sms_language single_shift;
};

/* Unknown and invalid elements are passed over. */
struct sms_header header_read(const struct sms_user_data *data);

/* Sets the header of `data`: everything but `waiting`, with an 8-bit reference. */
void header_write(const struct sms_header *header, struct sms_user_data *data);

/* How many octets the header of `data` takes in a PDU, with its length octet. */
static inline size_t header_octets(const struct sms_user_data *data)
{
	return data->header_length ? data->header_length + 1U : 0;
}
