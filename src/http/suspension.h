/* Takes a connection away from its port's thread, while another thread works for it. */
#pragma once

#include "base/fault.h"
#include "http/connection_limit.h"

#include <microhttpd.h>

/* Those of one port. */
struct suspensions {
	_Atomic int count;
	_Atomic bool ended;
};

struct http_connection {
	struct MHD_Connection *handle;
	struct limited_connection *limited;
	struct suspensions *suspensions;
};

/* False if it or its port is closing. The client has no deadline meanwhile. */
MUST_USE bool connection_begin_work(struct http_connection connection);
void connection_end_work(struct http_connection connection);

/* The same, for work that the port's thread leaves to another. */
MUST_USE bool connection_suspend(struct http_connection connection);
/* For any thread. The request may end, and be freed, before this returns. */
void connection_resume(struct http_connection connection);

/* Allows no more, and waits for the last. libmicrohttpd must not be stopped before that. */
void suspensions_end(struct suspensions *suspensions);
