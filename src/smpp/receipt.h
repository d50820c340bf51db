/* Reading a delivery receipt, from its optional fields or its text. */
#pragma once

#include "smpp/deliver.h"

/* False if it names no message. */
MUST_USE bool smpp_read_receipt(const struct smpp_config *config,
                                const struct smpp_delivery *delivery, struct sms_receipt *receipt);
