/* Sends events to a [webhook]: in batches as JSON, or one by one in the shape of its template. */
#pragma once

#include "events/subscriber.h"

extern const struct subscriber_kind webhook_kind;
