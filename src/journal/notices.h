/*
 * The event stream, and each subscriber's place in it. `subscriber` is a subscription's key.
 * See journal.h for what holds for every call.
 */
#pragma once

#include "base/wait.h"
#include "journal/outgoing.h"
#include "journal/subscriptions.h"

#include <jansson.h>

enum {
	NOTICES_KEPT = 100000 /* for each subscriber */
};

/* Deferred. Keeps the event for each subscriber that wants it, and takes it. */
void journal_post(struct journal *journal, const struct config *config, json_t *event);
/* Deferred. Keeps it for this one, whatever it has asked for. */
void journal_post_to(struct journal *journal, const struct subscription *subscription,
                     const json_t *event);

/* Adds the oldest few to `events`, and gives each one's number. Drops what is too much. */
MUST_USE bool journal_notices(struct journal *journal, const char *subscriber, json_t *events,
                              int64_t numbers[static EVENT_BATCH], int64_t *dropped);
MUST_USE bool journal_forget_notices(struct journal *journal, const char *subscriber, int64_t last);

/* A subscriber's position among a database's changes. A new one begins at the present. */
MUST_USE bool journal_cursor(struct journal *journal, const char *subscriber, const char *database,
                             int64_t *sequence);
MUST_USE bool journal_move_cursor(struct journal *journal, const char *subscriber,
                                  const char *database, int64_t sequence);

/* Says for each change whether the subscriber has heard that its message was sent. */
MUST_USE bool journal_heard_sent(struct journal *journal, const char *subscriber,
                                 const struct journal_change *changes, bool *heard, size_t count);
/* Deferred. */
void journal_note_heard_sent(struct journal *journal, const char *subscriber, int64_t entry);

/* Gives the subscribers of `config` their cursors, follows renamed ones, and forgets any other. */
MUST_USE bool journal_keep_subscribers(struct journal *journal, const struct config *config);

/* Its waker is woken when there may be something new for it. It must stay in place meanwhile. */
struct notice_listener {
	const struct subscription *subscription;
	struct waker *waker;
	struct notice_listener *next;
};

void notices_listen(struct notice_listener *listener);
void notices_stop_listening(struct notice_listener *listener);
/* The database's table shows more of the journal's changes than it did. */
void notices_wake_for_statuses(const char *database);
