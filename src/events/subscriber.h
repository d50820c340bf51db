/*
 * A reader of the event stream. Each has a thread and a durable place, and gets its events in order
 * and at least once. journal/subscriptions.c says which there are, and what each hears of.
 *
 * Every event has "id", which a repeat shares, and "type". All but trouble have "database".
 *   status    "message": { id, client_ref, recipient, status, modem, parts, attempts, sent_at,
 *                          delivered_at, error_code, error_text }, once the table shows it
 *   received  "message": { sender, body, data, modem, parts, complete, sent_at, received_at },
 *                          once it is in the inbox
 *   call      "call": { caller, modem, received_at }
 *   trouble   "state", "at" and "problem"
 *
 * A `detailed` subscription also gets "detail", and always hears `sent` before a report:
 *   status    { "row": as the API shows it, or null if it is gone; "created_by";
 *               "parts": [{ "reference", "report_status" }], each -1 if there is none }
 *   received  { "centre", "class" (-1 for none), "coding", "inbox_ids": [number],
 *               "pdus": [hex; "" for a part that is missing, or came over SMPP] }
 */
#pragma once

#include "gateway/gateway.h"
#include "journal/subscriptions.h"

enum take_outcome {
	TAKE_DONE,
	TAKE_AGAIN,   /* they come again after a wait that grows, and later ones wait */
	TAKE_GIVEN_UP /* they are passed over, which shows as a problem for an hour */
};

struct subscriber_kind {
	const char *name; /* as in its subscriptions */
	/* Does no I/O and cannot fail. `config` outlives it. `name` is its section's. */
	void *(*open)(struct gateway *gateway, const struct config *config, const char *name);
	/*
	 * `events` is an array of at most the subscription's `batch`. `failures` counts the tries
	 * that have just failed. If it sets "arguments" in an event, an array of strings, that
	 * event goes on to the hooks that follow this subscriber, and they are run with those.
	 */
	enum take_outcome (*take)(void *state, json_t *events, int failures, struct fault *why);
	/* Optional. Any thread: makes the current and every later `take` end soon. */
	void (*interrupt)(void *state);
	/* Optional. Any thread: adds problems of its own. */
	void (*describe)(void *state, json_t *problems);
	void (*close)(void *state);
};

struct subscriber;

/* `config`, into which `subscription` points, must outlive it. */
struct subscriber *subscriber_start(struct gateway *gateway, const struct config *config,
                                    const struct subscription *subscription,
                                    const struct subscriber_kind *kind);
/* Asks it to stop. What it has not taken stays in the journal. */
void subscriber_retire(struct subscriber *subscriber);
/* Waits for that, and frees it. */
void subscriber_join(struct subscriber *subscriber);

/* Any thread may call these two. */
void subscriber_add_problems(struct subscriber *subscriber, json_t *problems);
/* { "kind", "name", "taken", "lost", "failure" } */
json_t *subscriber_describe(struct subscriber *subscriber);
