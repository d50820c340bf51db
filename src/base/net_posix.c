#include "base/net.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
	SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC
};

static void turn_on(int fd, int level, int option)
{
	int on = 1;

	setsockopt(fd, level, option, &on, sizeof on);
}

/* Returns 0 or an errno value. */
typedef int attach_fn(int fd, const struct addrinfo *place, struct deadline by);

static int attach_as_client(int fd, const struct addrinfo *place, struct deadline by)
{
	int error = 0;
	socklen_t size = sizeof error;

	turn_on(fd, IPPROTO_TCP, TCP_NODELAY);
	if (connect(fd, place->ai_addr, place->ai_addrlen) != 0 && errno != EINPROGRESS)
		return errno;
	if (!wait_for(fd, WAIT_WRITE, NULL, by))
		return ETIMEDOUT;
	return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

static int attach_as_server(int fd, const struct addrinfo *place, struct deadline by)
{
	(void)by;
	turn_on(fd, SOL_SOCKET, SO_REUSEADDR);
	if (bind(fd, place->ai_addr, place->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0)
		return errno;
	return 0;
}

static io_handle open_socket(const struct net_address *address, attach_fn *attach,
                             struct deadline by, struct fault *why)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct addrinfo *places = NULL;
	char port[16];
	int fd = -1;

	snprintf(port, sizeof port, "%d", address->port);
	int error = getaddrinfo(address->host, port, &hints, &places);
	if (error) {
		fault_format(why, "%s: %s", address->host, gai_strerror(error));
		return NO_HANDLE;
	}
	for (const struct addrinfo *place = places; place && fd < 0; place = place->ai_next) {
		fd = socket(place->ai_family, SOCK_STREAM | SOCKET_FLAGS, 0);
		error = fd < 0 ? errno : attach(fd, place, by);
		if (error) {
			fault_format(why, "%s:%s: %s", address->host, port, strerror(error));
			io_close(fd);
			fd = -1;
		}
	}
	freeaddrinfo(places);
	return fd;
}

io_handle net_connect(const struct net_address *address, struct deadline by, struct fault *why)
{
	return open_socket(address, attach_as_client, by, why);
}

io_handle net_listen(struct net_address *address, struct fault *why)
{
	io_handle listener = open_socket(address, attach_as_server, deadline_after(0), why);
	struct sockaddr_in6 bound = { 0 }; /* the port is at the same place for IPv4 */
	socklen_t size = sizeof bound;

	if (listener != NO_HANDLE &&
	    getsockname((int)listener, (struct sockaddr *)&bound, &size) == 0)
		address->port = ntohs(bound.sin6_port);
	return listener;
}

io_handle net_accept(io_handle listener)
{
	int fd = accept4((int)listener, NULL, NULL, SOCKET_FLAGS);

	if (fd >= 0)
		turn_on(fd, IPPROTO_TCP, TCP_NODELAY);
	return fd;
}

static bool only_delayed(void)
{
	return errno == EAGAIN || errno == EINTR;
}

bool io_read(io_handle handle, void *bytes, size_t size, size_t *length, struct fault *why)
{
	ssize_t got = read((int)handle, bytes, size);

	*length = got > 0 ? (size_t)got : 0;
	if (got == 0)
		return fault_set(why, "closed by the other end");
	return got > 0 || only_delayed() || fault_set(why, "%s", strerror(errno));
}

bool io_write(io_handle handle, const void *bytes, size_t length, struct deadline by,
              struct fault *why)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = write((int)handle, (const char *)bytes + done, length - done);

		if (written > 0)
			done += (size_t)written;
		else if (written < 0 && !only_delayed())
			return fault_set(why, "%s", strerror(errno));
		else if (deadline_passed(by) || !wait_for(handle, WAIT_WRITE, NULL, by))
			return fault_set(why, "the other end takes no more data");
	}
	return true;
}

void io_close(io_handle handle)
{
	if (handle != NO_HANDLE)
		close((int)handle);
}
