/* Runs a [hook]'s program for each event. */
#pragma once

#include "events/subscriber.h"

extern const struct subscriber_kind hook_kind;
