/*
 * Keeps slow clients from starving the others. Whenever the server waits for a client it has a
 * deadline, and a full port closes the connection that it has waited for longest, anonymous ones
 * first.
 */
#pragma once

#include "base/fault.h"
#include "base/wait.h"

enum {
	MOST_CONNECTIONS = 128 /* connections */
};

struct connection_limit;
struct limited_connection;

struct connection_limit *connection_limit_start(void);
/* Call this after the last connection has been removed. */
void connection_limit_stop(struct connection_limit *connection_limit);

/* The caller still owns the socket, and must not close it before connection_remove. */
struct limited_connection *connection_limit_add(struct connection_limit *connection_limit,
                                                io_handle socket, msec timeout);
/* The timeout counts from now. */
void connection_set_timeout(struct limited_connection *connection, msec timeout);
/* It stays open until a timeout is set again. False if it has been closed already. */
MUST_USE bool connection_keep_open(struct limited_connection *connection);
/* For that long from now, a full port does not close it, unless it is anonymous. */
void connection_spare(struct limited_connection *connection, msec time);
/* A full port closes such connections last. */
void connection_set_authenticated(struct limited_connection *connection);
void connection_remove(struct limited_connection *connection);
