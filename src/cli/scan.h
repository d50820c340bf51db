/* Asking ports for modems, as `scan` and `init` do. */
#pragma once

#include "base/buffer.h"
#include "modem/scan.h"

struct scan {
	int baud; /* 0 tries the common ones in turn */
	msec max_wait;
	const char *more_settings;   /* lines for each section */
	const struct config *config; /* whose modems and names are taken; may be NULL */
	size_t unopened;             /* ports */
	size_t modems;               /* found so far */
	struct buffer sections;      /* a [modem] section for each */
};

/* Notes on standard error each port that leads to no new modem. */
void scan_ports(struct scan *scan, const struct port_list *ports);
