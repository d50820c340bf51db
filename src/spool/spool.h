/*
 * Spool folders. A thread for each takes the outgoing files and queues them (outgoing.c). All that
 * is written into the other folders follows from an event (results.c).
 */
#pragma once

#include "events/subscriber.h"

extern const struct subscriber_kind spool_kind;
