#include "base/resolve.h"

#include "base/socket.h"

void resolve_and_forget(const char *host)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct addrinfo *places = NULL;

	if (getaddrinfo(host, NULL, &hints, &places) == 0)
		freeaddrinfo(places);
}
