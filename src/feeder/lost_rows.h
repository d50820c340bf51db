/* A dead node cannot tell the subscribers that its rows became unknown, so whoever gave them up
 * does.
 */
#pragma once

#include "journal/journal.h"
#include "store/outbox.h"

/* `held` is what that node had before it was given up. */
MUST_USE bool lost_rows_announce(struct session *session, struct journal *journal,
                                 const struct config *config, const struct held_rows *held);
