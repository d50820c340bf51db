/* Which received parts make one message. Private to src/journal. */
#pragma once

#include "journal/incoming.h"
#include "journal/journal_db.h"

/* A mark for a new row of `inbound`. */
int64_t joining_new_mark(void);

/* Adds a part that came over a link. `deliver` has its sender and piece. */
void joining_take_record(struct journal_db *db, const struct journal *journal,
                         const struct reception *reception, const struct sms_deliver *deliver,
                         const struct buffer *record);

/* Makes ready the messages whose last part came before `overdue`, as they are. */
void joining_release(struct journal_db *db, const char *database, msec overdue);
