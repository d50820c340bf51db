/* The thread that runs a modem or a link: it feeds it parts, and journals what comes in. */
#pragma once

#include "channel/channel.h"
#include "scheduler/scheduler.h"

struct worker;

/* Holds `config`, of which `modem` is a part. */
struct worker *worker_start(struct scheduler *scheduler, struct journal *journal,
                            struct config *config, const struct modem_config *modem, bool paused);
const struct modem_config *worker_settings(const struct worker *worker);

/* Asks it to stop. It may start the remaining parts of a message in the first half of `grace`. */
void worker_retire(struct worker *worker, msec grace);
/* Waits for it and frees it. A part that is still in flight when the grace ends is in doubt. */
void worker_join(struct worker *worker);
/* Between these two, worker_join does not free it. */
void worker_hold(struct worker *worker);
void worker_release(struct worker *worker);

void worker_reset(struct worker *worker);
/* These wait for the modem to be free, and for the outcome. */
MUST_USE bool worker_dial(struct worker *worker, const char *code, struct ussd_reply *reply,
                          struct fault *why);
MUST_USE bool worker_free_store(struct worker *worker, bool unreadable, int *deleted,
                                struct fault *why);
