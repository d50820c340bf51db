/* Trying one configured link, for `smsbridge check`. */
#pragma once

#include "config/sections/smpp.h"
#include "config/sections/smpp_url.h"

struct smpp_findings {
	struct {
		bool good;
		struct fault words; /* they begin with the host */
	} hosts[SMPP_MAX_HOSTS];
	size_t count;
};

/* Binds to each host, and unbinds. It sends nothing, and leaves messages with the centre. */
void smpp_probe(const struct smpp_config *config, struct deadline by,
                struct smpp_findings *findings);
