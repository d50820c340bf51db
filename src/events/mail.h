/* Sends a [rule]'s e-mail. */
#pragma once

#include "events/subscriber.h"

extern const struct subscriber_kind mail_kind;

/* Connects and signs in as for an e-mail, but sends none. */
MUST_USE bool mail_check(const struct mail_config *server, struct fault *why);
