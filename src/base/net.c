#include "base/net.h"

#include "base/socket.h"

#include <stdio.h>

static void turn_on(io_handle fd, int level, int option)
{
	int on = 1;

	setsockopt(fd, level, option, (const char *)&on, sizeof on);
}

/* Returns 0 or an error number. */
typedef int attach_fn(io_handle fd, const struct addrinfo *place, struct deadline by);

static int attach_as_client(io_handle fd, const struct addrinfo *place, struct deadline by)
{
	int error = 0;
	socklen_t size = sizeof error;

	turn_on(fd, IPPROTO_TCP, TCP_NODELAY);
	if (connect(fd, place->ai_addr, place->ai_addrlen) != 0 && !socket_is_only_delayed())
		return socket_error();
	if (!wait_for(fd, WAIT_WRITE, NULL, by))
		return SOCKET_TIMED_OUT;
	return getsockopt(fd, SOL_SOCKET, SO_ERROR, (char *)&error, &size) == 0 ? error
	                                                                        : socket_error();
}

static int attach_as_server(io_handle fd, const struct addrinfo *place, struct deadline by)
{
	(void)by;
	turn_on(fd, SOL_SOCKET, SOCKET_SERVER_OPTION);
	if (bind(fd, place->ai_addr, place->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0)
		return socket_error();
	return 0;
}

static io_handle open_socket(const struct net_address *address, attach_fn *attach,
                             struct deadline by, struct fault *why)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct addrinfo *places = NULL;
	char port[16];
	io_handle fd = NO_HANDLE;

	snprintf(port, sizeof port, "%d", address->port);
	int error = getaddrinfo(address->host, port, &hints, &places);
	if (error) {
		fault_format(why, "%s: %s", address->host, socket_lookup_reason(error).text);
		return NO_HANDLE;
	}
	for (const struct addrinfo *place = places; place && fd == NO_HANDLE;
	     place = place->ai_next) {
		fd = socket_new(place->ai_family);
		error = fd == NO_HANDLE ? socket_error() : attach(fd, place, by);
		if (error) {
			fault_format(why, "%s:%s: %s", address->host, port,
			             socket_reason(error).text);
			io_close(fd);
			fd = NO_HANDLE;
		}
	}
	freeaddrinfo(places);
	return fd;
}

void net_look_up(const char *host)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct addrinfo *places = NULL;

	if (getaddrinfo(host, NULL, &hints, &places) == 0)
		freeaddrinfo(places);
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

	if (listener != NO_HANDLE && getsockname(listener, (struct sockaddr *)&bound, &size) == 0)
		address->port = ntohs(bound.sin6_port);
	return listener;
}

io_handle net_accept(io_handle listener)
{
	io_handle fd = socket_accept(listener);

	if (fd != NO_HANDLE)
		turn_on(fd, IPPROTO_TCP, TCP_NODELAY);
	return fd;
}

bool io_read(io_handle handle, void *bytes, size_t size, size_t *length, struct fault *why)
{
	int64_t got = socket_read(handle, bytes, size);

	*length = got > 0 ? (size_t)got : 0;
	if (got == 0)
		return fault_set(why, "closed by the other end");
	return got > 0 || socket_is_only_delayed() ||
	       fault_set(why, "%s", socket_reason(socket_error()).text);
}

bool io_write(io_handle handle, const void *bytes, size_t length, struct deadline by,
              struct fault *why)
{
	for (size_t done = 0; done < length;) {
		int64_t written = socket_write(handle, (const char *)bytes + done, length - done);

		if (written > 0)
			done += (size_t)written;
		else if (written < 0 && !socket_is_only_delayed())
			return fault_set(why, "%s", socket_reason(socket_error()).text);
		else if (deadline_passed(by) || !wait_for(handle, WAIT_WRITE, NULL, by))
			return fault_set(why, "the other end takes no more data");
	}
	return true;
}

size_t io_write_some(io_handle handle, const void *bytes, size_t length)
{
	return (size_t)greatest(socket_write(handle, bytes, length), 0);
}

void net_hang_up(io_handle socket)
{
	socket_break(socket);
}

void net_name_peer(const void *socket_address, char *name, size_t size)
{
	const struct sockaddr *peer = socket_address;
	socklen_t length = peer->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6)
	                                               : sizeof(struct sockaddr_in);

	if (getnameinfo(peer, length, name, (socklen_t)size, NULL, 0, NI_NUMERICHOST) != 0)
		snprintf(name, size, "an unknown address");
}
