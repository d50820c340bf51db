/* Runs a subscriber for each subscription of the current configuration, and announces trouble. */
#pragma once

#include "events/alert_history.h"
#include "events/subscriber.h"

struct events;

/* For a kind that lives above this folder. Call before events_start. */
void events_add_kind(const struct subscriber_kind *kind);

struct events *events_start(struct gateway *gateway, struct alert_history *alerts);
/* What is undelivered stays in the journal. */
void events_stop(struct events *events);

/* Sets "subscribers" and "rules" in a gateway_status. Any thread. */
void events_describe(struct events *events, json_t *status);
