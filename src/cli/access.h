/* A command's own connection to a configured database, with or without a running service. */
#pragma once

#include "cli/command.h"
#include "database/database.h"

/* The one that --database names, or the only one. NULL, once reported, is wrong usage. */
const struct database_config *access_choose(const struct invocation *call,
                                            const struct config *config);

/* Whether the store could use it. `why` quotes no secret. */
MUST_USE bool access_check_url(const char *text, struct fault *why);

/* Does not connect. NULL on failure. */
struct database *access_open(const struct database_config *settings, struct fault *why);

/* For commands that write: also creates state_dir, if a SQLite file is to be made in it. */
struct database *access_open_to_write(const struct config *config,
                                      const struct database_config *settings, struct fault *why);
