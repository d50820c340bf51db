/* smpp://SYSTEM_ID@host:port,other:port, and smpps:// for TLS. */
#pragma once

#include "base/net.h"

enum {
	SMPP_MAX_HOSTS = 8,
	SMPP_LOGIN_SIZE = 64 /* the standard allows less, but carriers go beyond it */
};

struct smpp_url {
	bool tls;
	char system_id[SMPP_LOGIN_SIZE];
	struct net_address hosts[SMPP_MAX_HOSTS];
	size_t host_count;
};

/* `why` quotes nothing, in case the text holds a password. */
MUST_USE bool smpp_url_parse(const char *text, struct smpp_url *url, struct fault *why);
