/*
 * Which ports and databases a request may name. The file may name any; but there a path can be any
 * device, and a URL can load a library or read a file.
 */
#pragma once

#include "config/config.h"

/* Each takes the text as the configuration keeps it. `why` quotes no secret. */

MUST_USE bool address_allow_device(const char *device, struct fault *why);
MUST_USE bool address_allow_database(const char *url, struct fault *why);

/* Refuses a password that is missing where a driver would then send one of the service's own. */
MUST_USE bool address_allow_password(const struct database_config *database, struct fault *why);

/* Whether the console would open at `listen` after a restart. Either address may be NULL, for off.
 */
MUST_USE bool address_allow_console(const char *listen, const char *in_use, struct fault *why);
