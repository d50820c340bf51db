#include "base/net.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

bool net_parse_address(const char *text, int usual_port, struct net_address *address,
                       struct fault *why)
{
	bool bracketed = text[0] == '[';
	const char *host = text + bracketed;
	size_t length = strcspn(host, bracketed ? "]" : ":");
	const char *rest = host + length + (bracketed && host[length]);
	int64_t port = usual_port;

	if (!length || length >= sizeof address->host || (bracketed && !host[length]))
		return fault_set(why, "'%s' is not HOST:PORT", text);
	if ((*rest && (*rest != ':' || !text_to_number(rest + 1, &port))) || port < 0 ||
	    port > 65535)
		return fault_set(why, "'%s' needs a port up to 65535, as in HOST:PORT", text);
	snprintf(address->host, sizeof address->host, "%.*s", (int)length, host);
	address->port = (int)port;
	return true;
}

bool net_is_numeric(const char *host)
{
	return strchr(host, ':') || !host[strspn(host, "0123456789.")];
}

bool net_is_loopback(const char *host)
{
	return text_alike(host, "localhost") || text_equal(host, "::1") ||
	       (text_starts_with(host, "127.") && net_is_numeric(host));
}
