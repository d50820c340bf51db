/* TCP and TLS, through libcurl. Looking up, connecting and the handshake never block. */
#pragma once

#include "base/buffer.h"
#include "base/net.h"

/* What one thread waits on: up to two transports, and a wake. */
struct smpp_waiter;
struct smpp_transport;

struct smpp_waiter *smpp_waiter_new(void);
/* Only after its transports. */
void smpp_waiter_free(struct smpp_waiter *waiter);
/* Returns at `until` or sooner, and takes the connecting transports a step further. */
void smpp_waiter_wait(struct smpp_waiter *waiter, struct deadline until);
/* Any thread: ends the current or the next wait. */
void smpp_waiter_wake(struct smpp_waiter *waiter);

struct smpp_destination {
	struct net_address address;
	bool tls;
	const char *ca_file; /* NULL for the system's certificates */
	msec timeout;
};

enum smpp_progress {
	SMPP_CONNECTING,
	SMPP_CONNECTED,
	SMPP_NOT_CONNECTED
};

struct smpp_transport *smpp_transport_new(struct smpp_waiter *waiter,
                                          const struct smpp_destination *to);
void smpp_transport_free(struct smpp_transport *transport);
bool smpp_transport_is_connecting(const struct smpp_transport *transport);
/* Goes on connecting. Sets `why` if it failed. */
enum smpp_progress smpp_transport_progress(struct smpp_transport *transport, struct fault *why);

/* Adds what has come, up to a limit. False if the connection has ended, perhaps after some more. */
MUST_USE bool smpp_transport_read(struct smpp_transport *transport, struct buffer *input,
                                  struct fault *why);
/* Takes from `output` what can be written now. */
MUST_USE bool smpp_transport_write(struct smpp_transport *transport, struct buffer *output,
                                   struct fault *why);
/* Whether the next wait ends for input. It does until this says otherwise. */
void smpp_transport_listen(struct smpp_transport *transport, bool listening);
