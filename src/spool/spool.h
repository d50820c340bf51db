/*
 * Spool folders. A thread for each takes the outgoing files and queues them (outgoing.c). All that
 * is written into the other folders follows from an event (results.c).
 */
#pragma once

#include "events/subscriber.h"

extern const struct subscriber_kind spool_kind;

/* Whether this process could use the spool's folders and lists. It changes nothing. */
MUST_USE bool spool_check(const struct spool_config *settings, struct fault *why);
