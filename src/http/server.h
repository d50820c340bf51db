/* One listening port that serves the routes. */
#pragma once

#include "base/net.h"
#include "scheduler/gateway.h"

enum {
	HTTP_MAX_BODY = 64 << 10,
	HTTP_MAX_CONNECTIONS = 128,
	HTTP_IDLE_SECONDS = 10
};

struct http_server;

/*
 * A request that bears `token` may do anything; with NULL, only what is open to anyone is served.
 * Port 0 takes a free one, and `address` is updated. NULL on failure.
 */
struct http_server *http_start(struct net_address *address, struct gateway *gateway,
                               const char *token, struct fault *why);
/* Waits for the handlers that are running. Takes NULL. */
void http_stop(struct http_server *server);
