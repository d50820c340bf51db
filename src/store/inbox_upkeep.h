/* Reading and trimming our own inbox table. Unlike inserting, these need the right to SELECT. */
#pragma once

#include "store/inbox.h"

/* Whether a row says the same as `message`, or is the whole of which it is some parts. */
MUST_USE bool inbox_holds(struct session *session, const struct inbox_message *message,
                          bool *found);

/* For how long the table keeps a row; 0 for ever. */
msec inbox_kept_for(const struct database_config *config);

/*
 * Deletes those received before `cutoff` among the next few rows, leaving any that are locked.
 * `*after` is how far the walk has come: 0 at a pass's start and end.
 */
MUST_USE bool inbox_delete_old(struct session *session, msec cutoff, int64_t *after);
