/*
 * A request, from its headers to the end of its reply, as libmicrohttpd's callbacks. Access is
 * checked on its headers, before more than a short body is read. A connection's context is its
 * `struct limited_connection`.
 *
 * These run on one of the port's two threads, which other connections need too. So a handler gets a
 * thread of its own, unless its route is `quick`. A port's only connection is spared that: while
 * its thread waits, the other one takes all that come.
 */
#pragma once

#include "http/request.h"
#include "http/suspension.h"

/* What the requests to one port share. */
struct reception {
	struct api *api;
	char *control_token;
	bool only_sendsms;
	_Atomic int connections;
	_Atomic int large_bodies;
	_Atomic int replies_owed; /* to requests whose handler has begun */
	struct suspensions suspensions;
};

/* Takes no more requests. Waits for the handlers, and briefly for their replies to leave. */
void reception_close(struct reception *reception);

/* Leaves a URL's %XX for later, so that an escaped space can be told from a +. */
size_t exchange_keep_escapes(void *owner, struct MHD_Connection *connection, char *text);
/* Called for the headers, then for each piece of the body, then once more. */
enum MHD_Result exchange_advance(void *reception, struct MHD_Connection *connection,
                                 const char *path, const char *method, const char *version,
                                 const char *piece, size_t *piece_size, void **state);
void exchange_end(void *owner, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode how);
