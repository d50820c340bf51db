/* Where Berkeley sockets and Winsock differ. For src/base only. */
#pragma once

#include "base/fault.h"
#include "base/wait.h"

#ifdef _WIN32
#include <ws2tcpip.h>

#define SOCKET_TIMED_OUT WSAETIMEDOUT
#define SOCKET_SERVER_OPTION SO_EXCLUSIVEADDRUSE /* SO_REUSEADDR would let others take the port */
#else
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#define SOCKET_TIMED_OUT ETIMEDOUT
#define SOCKET_SERVER_OPTION SO_REUSEADDR
#endif

/* These two give sockets that never block. All three give NO_HANDLE on failure. */
io_handle socket_new(int family);
io_handle socket_accept(io_handle listener);
io_handle socket_duplicate(io_handle socket);

/* Like read and write. */
int64_t socket_read(io_handle socket, void *bytes, size_t size);
int64_t socket_write(io_handle socket, const void *bytes, size_t length);

/* Makes every call on it fail, also those that are blocked now. */
void socket_break(io_handle socket);

/* About this thread's last failure. */
int socket_error(void);
bool socket_is_only_delayed(void);

struct fault socket_reason(int error);
/* For an error of getaddrinfo. */
struct fault socket_lookup_reason(int error);
