/* The thread that delivers one webhook's events, in order, and at least once. */
#pragma once

#include "scheduler/gateway.h"

struct courier;

/* `config`, of which `webhook` is a part, must outlive it. */
struct courier *courier_start(struct gateway *gateway, const struct config *config,
                              const struct webhook_config *webhook);
/* Breaks off a delivery that is under way. */
void courier_stop(struct courier *courier);

/* Whether its last try failed. Any thread. */
bool courier_fails(struct courier *courier, struct fault *why);
