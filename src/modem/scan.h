/* Asking ports which modems are on them, and how a [modem] section should name each. */
#pragma once

#include "modem/finder.h"

enum {
	USUAL_BAUD = 115200
};

enum scan_finding {
	SCAN_MODEM,
	SCAN_FURTHER_PORT, /* of a modem that an earlier port led to */
	SCAN_NO_ANSWER     /* the probe says why */
};

/* Where the service is to look, and for what. Each is "" if it is not written. */
struct modem_place {
	char device[PORT_PATH_SIZE];
	char imei[20];
};

struct scanned_port {
	struct port_probe probe;
	enum scan_finding finding;
	/* The rest is for SCAN_MODEM. */
	bool shares_imei;
	struct modem_place place;
	bool configured;      /* a section has it already */
	char name[NAME_SIZE]; /* of that section, or else one that is free */
};

/*
 * One result for each port; release with free(). `baud` 0 tries the common ones in turn. `config`,
 * whose modems and names are taken, may be NULL.
 */
struct scanned_port *modem_scan(const struct port_list *ports, int baud, msec max_wait,
                                const struct config *config);
