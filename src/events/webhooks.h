/* The former names of events.h. */
#pragma once

#include "events/events.h"

#define webhooks_start(gateway, alerts) ((struct webhooks *)events_start(gateway, alerts))
#define webhooks_stop(webhooks) events_stop((struct events *)(webhooks))
#define webhooks_describe(webhooks, problems) (void)0
