/* Keeps one bind up: it goes from host to host, and pauses when all have failed. */
#pragma once

#include "config/sections/smpp_url.h"
#include "smpp/session.h"
#include "smpp/transport.h"

struct smpp_connection {
	struct smpp_role role;
	struct smpp_url url;
	struct smpp_waiter *waiter;

	struct smpp_transport *transport; /* NULL between two tries */
	struct smpp_session *session;     /* NULL until that is connected */
	/* Goes on from bind to bind, as a centre may answer on a later one. */
	uint32_t sequence;
	struct fault discarded; /* empty once `discarded_until` has passed */
	msec discarded_until;
	size_t host;
	msec next_try; /* NEVER once it is closed */
	size_t failures;
	bool resetting;
	struct smpp_trouble troubles[SMPP_MAX_HOSTS];
	enum smpp_phase told_phase;
	bool has_news;
};

/* It begins with the first smpp_connection_serve. */
void smpp_connection_init(struct smpp_connection *connection, struct smpp_role role,
                          const struct smpp_url *url, struct smpp_waiter *waiter);

/* Connects, reads, does what is due and writes, without waiting. */
void smpp_connection_serve(struct smpp_connection *connection);
void smpp_connection_write(struct smpp_connection *connection);
/* Does smpp_session_save, and writes. */
void smpp_connection_save(struct smpp_connection *connection);
msec smpp_connection_due(const struct smpp_connection *connection);

bool smpp_connection_is_bound(const struct smpp_connection *connection);
/* CHANNEL_STARTING until it is bound, or each host has failed. `why` is empty when it is bound. */
enum channel_state smpp_connection_state(const struct smpp_connection *connection,
                                         struct fault *why);
/* Whether that may have changed since the last call. */
bool smpp_connection_take_news(struct smpp_connection *connection);
/* HOST:PORT */
void smpp_name_host(const struct net_address *host, char *name, size_t size);

/* Begins again with the first host, once the parts in flight have finished. */
void smpp_connection_reset(struct smpp_connection *connection);
/* For good. It waits until `by` for the centre to agree; parts in flight are in doubt. */
void smpp_connection_close(struct smpp_connection *connection, struct deadline by);
