/* Turns a received message or a call into an event, for the subscribers and the rules. */
#pragma once

#include "feeder/task.h"
#include "journal/incoming.h"
#include "journal/subscriptions.h"
#include "store/inbox.h"

/* Deferred, as the journal's calls are. `message` is what `inbound` says, as it came in. */
void announce_received(struct task_env *env, const struct subscriptions *all,
                       const struct inbound *inbound, const struct inbox_message *message,
                       const char *shown_sender);
void announce_call(struct task_env *env, const struct inbound *inbound, const char *shown_caller);
