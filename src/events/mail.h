/* Sends a [rule]'s e-mail. */
#pragma once

#include "events/subscriber.h"

extern const struct subscriber_kind mail_kind;
