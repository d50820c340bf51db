/* Queues a [rule]'s replies and forwards. */
#pragma once

#include "events/subscriber.h"

extern const struct subscriber_kind answer_kind;
