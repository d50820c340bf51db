/* What comes in over a link: receipts and messages, many to a sync. */
#pragma once

#include "channel/channel.h"
#include "journal/incoming.h"

/* All of them, or none. */
MUST_USE bool journal_take_arrivals(struct journal *journal, int64_t sim,
                                    const struct reception *reception,
                                    const struct channel_arrivals *arrivals);
/* Deferred. See `confirmed` in channel.h. */
void journal_confirm_arrivals(struct journal *journal, int64_t connection, int64_t serial);
