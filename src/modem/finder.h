/* Finding modems among ports, for `imei =` and for `smsbridge scan`. */
#pragma once

#include "modem/channel.h"
#include "port/port.h"

struct sighting {
	struct port_entry port;
	struct port_settings settings;
	/* CHANNEL_STARTING if a modem answered; else absent or silent, with the reason. */
	struct channel_info info;
};

/* Adds the ports that are known to be a modem's AT port. */
void finder_list_modem_ports(struct port_list *list, const char *root);

/* Asks on all the ports at once who is there. It changes no setting of a modem. */
void finder_look(struct sighting *sightings, size_t count, msec patience);

/*
 * Where the modem with `config->imei` is. Any thread: what one search sees, all others know, so
 * they neither repeat its work nor get in its way.
 */
MUST_USE bool finder_find(const struct modem_config *config, const struct port_settings *settings,
                          char device[static PORT_PATH_SIZE], struct fault *why);
/* The modem was not there after all. */
void finder_forget(const char *imei);
