/*
 * A campaign's replies. A received message is one if the last message that its sender got from this
 * outbox, at most a week before, belongs to the campaign.
 */
#pragma once

#include "store/browse/browse.h"

#include <jansson.h>

enum {
	REPLIES_SHOWN = 50
};

/* A walk up the inbox, which later calls go on with. Start from `{ 0 }`. */
struct campaign_replies {
	int64_t after;          /* the last id that was judged */
	int64_t searching;      /* the id that was looked at last */
	char place[PLACE_SIZE]; /* where the search for its row goes on */
	int64_t count;
	int64_t latest[REPLIES_SHOWN]; /* their ids; a ring, by `count` */
	bool complete;                 /* no message was left for later */
};

struct reply_search {
	const char *campaign;
	const char *country; /* this site's calling code, or NULL */
	msec first_queued;   /* by the server's clock; 0 if the table does not say */
	msec last_sent;
};

/* Judges new messages, for a fraction of a second. */
MUST_USE bool campaign_find_replies(struct session *session, const struct reply_search *search,
                                    struct campaign_replies *replies);
/* Adds { "id", "sender", "body", "received_at" } for the latest, newest first. */
MUST_USE bool campaign_list_replies(struct session *session, const struct campaign_replies *replies,
                                    json_t *rows);
