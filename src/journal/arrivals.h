/* What comes in over a link: receipts and messages, many to a sync. */
#pragma once

#include "channel/channel.h"
#include "journal/incoming.h"

/* All of them, or none. The `sim` of `reception` is the link's account. */
MUST_USE bool journal_take_arrivals(struct journal *journal, int64_t sim,
                                    const struct reception *reception,
                                    const struct channel_arrivals *arrivals);
/* Deferred. See `confirmed` and `disconnected` in channel.h. */
void journal_confirm_arrivals(struct journal *journal, int64_t connection, int64_t serial);
void journal_note_disconnection(struct journal *journal, int64_t connection);
