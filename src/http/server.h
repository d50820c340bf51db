/* One listening port that serves the routes. */
#pragma once

#include "base/net.h"
#include "http/request.h"

struct http_server;

struct http_options {
	const char *control_token; /* if set, it may do anything, and accounts are refused */
	bool only_sendsms;
	bool tls; /* after certificate_open */
};

/* Port 0 takes a free one, and `address` is updated. NULL on failure. */
struct http_server *http_start(struct net_address *address, struct api *api,
                               const struct http_options *options, struct fault *why);
/* Waits for the handlers that are running. Takes NULL. */
void http_stop(struct http_server *server);
