/*
 * Tells the one thread that reads an outbox when to look: at once where the database announces
 * inserts, and by polling where it does not, or not just now.
 */
#pragma once

#include "database/database.h"

struct notifier;

/* `poll_interval` is the pace of polling while no announcement can be counted on. */
struct notifier *notify_new(struct database *database, msec poll_interval);
void notify_free(struct notifier *notifier);

/*
 * Waits until it is time to look at the outbox (true), or until `waker` wakes or `until` passes
 * (false). Even with announcements working, it is time to look at least twice a second. A caller
 * that is busy may pass an `until` that is past, or not call at all for a while. The notifier rings
 * through `waker` too, so after true the caller must also see to whatever else may have woken it.
 */
bool notify_wait(struct notifier *notifier, struct waker *waker, struct deadline until);

/* A look has found rows, so polling is quicker for a while; but not behind a backlog. */
void notify_note_found(struct notifier *notifier, bool others_wait);

/* Whether announcements are in use, for the status. Any thread. */
bool notify_listens(const struct notifier *notifier);
