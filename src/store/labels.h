/* Our table of the campaigns and accounts of rows in other people's outboxes. */
#pragma once

#include "database/database.h"
#include "store/row.h"

/*
 * Deletes some labels from before `cutoff`, but not of rows that may still be sent. `after` is ""
 * after the last.
 */
MUST_USE bool labels_prune(struct session *session, msec cutoff, struct row_key *after);
