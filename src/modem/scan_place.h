/* The section for a modem that has answered, made so that it keeps following that modem. */
#pragma once

#include "modem/scan.h"

/* `system` lists all the system's ports. */
struct modem_place scan_place_of(const struct port_probe *probe, bool imei_is_its_own,
                                 const struct port_list *system);

/* The name of the section that has this modem, through any of its ports; else NULL. */
const char *scan_configured_name(const struct config *config, const struct port_probe *probe,
                                 const struct port_list *system);
