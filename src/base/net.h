/* TCP. Only looking a name up can block beyond a deadline. */
#pragma once

#include "base/fault.h"
#include "base/wait.h"

struct net_address {
	char host[256];
	int port;
};

/* "host:port" or "[::1]:port". `usual_port` stands in for a missing one; -1 makes it required. */
MUST_USE bool net_parse_address(const char *text, int usual_port, struct net_address *address,
                                struct fault *why);

/* By its spelling alone: an address and no name; a name or an address of this machine only. */
bool net_is_numeric(const char *host);
bool net_is_loopback(const char *host);

/* Returns once the resolver has an answer for `host`, or has given up. That can take very long. */
void net_look_up(const char *host);

/* Both give NO_HANDLE on failure. Port 0 listens on a free one, and `address` is updated. */
io_handle net_connect(const struct net_address *address, struct deadline by, struct fault *why);
io_handle net_listen(struct net_address *address, struct fault *why);
/* NO_HANDLE when nobody is waiting. */
io_handle net_accept(io_handle listener);
/* Any thread: ends the connection, and so every wait on it. The handle stays open. */
void net_hang_up(io_handle socket);
/* The address in a struct sockaddr, without the port. */
void net_name_peer(const void *socket_address, char *name, size_t size);

/*
 * For sockets and devices alike. A read takes what is there: `*length` may be 0. False means that
 * the other end is gone.
 */
MUST_USE bool io_read(io_handle handle, void *bytes, size_t size, size_t *length,
                      struct fault *why);
MUST_USE bool io_write(io_handle handle, const void *bytes, size_t length, struct deadline by,
                       struct fault *why);
/* Writes what the handle takes at once, and returns how much that was. */
size_t io_write_some(io_handle handle, const void *bytes, size_t length);
void io_close(io_handle handle);
