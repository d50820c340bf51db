#include "config/sections/smpp_url.h"

#include "base/text.h"

#include <curl/curl.h>
#include <string.h>
#include <strings.h>

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:"

enum {
	USUAL_PORT = 2775,
	USUAL_TLS_PORT = 3550
};

static bool read_system_id(const char *text, size_t length, struct smpp_url *url, struct fault *why)
{
	int decoded_length = 0;

	if (memchr(text, ':', length))
		return fault_set(why, "the password does not belong in the URL; give it a line of "
		                      "its own, password = ...");

	char *decoded = curl_easy_unescape(NULL, text, (int)length, &decoded_length);
	bool fits = decoded && decoded_length < SMPP_LOGIN_SIZE &&
	            strlen(decoded) == (size_t)decoded_length;

	TEXT_COPY(url->system_id, decoded);
	curl_free(decoded);
	return fits || fault_set(why, "a system id has at most %d bytes", SMPP_LOGIN_SIZE - 1);
}

static bool add_host(const char *text, size_t length, struct smpp_url *url, struct fault *why)
{
	if (url->host_count == SMPP_MAX_HOSTS)
		return fault_set(why, "there can be at most %d hosts", SMPP_MAX_HOSTS);

	struct net_address *address = &url->hosts[url->host_count++];
	char *host = memory_copy(text, length);
	bool valid =
		net_parse_address(host, url->tls ? USUAL_TLS_PORT : USUAL_PORT, address, why) &&
		address->port && !address->host[strspn(address->host, HOST_CHARACTERS)];

	free(host);
	return valid || fault_set(why, "write each host as HOST or HOST:PORT, with commas between");
}

bool smpp_url_parse(const char *text, struct smpp_url *url, struct fault *why)
{
	*url = (struct smpp_url){ .tls = strncasecmp(text, "smpps://", strlen("smpps://")) == 0 };

	const char *at = strrchr(text, '@');
	if ((!url->tls && strncasecmp(text, "smpp://", strlen("smpp://")) != 0) || !at ||
	    at[-1] == '/')
		return fault_set(why, "write smpp://SYSTEM_ID@host:2775, or smpps:// for TLS");

	const char *system_id = strchr(text, '/') + 2;
	if (!read_system_id(system_id, (size_t)(at - system_id), url, why))
		return false;
	while (*at) {
		const char *host = at + 1 + strspn(at + 1, " ");

		at = host + strcspn(host, ",");
		if (!add_host(host, (size_t)(at - host), url, why))
			return false;
	}
	return true;
}
