/* Reading the file again while the service runs. */
#pragma once

#include "config/config.h"

/*
 * Like config_load, but the settings that need a restart keep their running values. `*waiting`
 * names one of those that the file has changed, or is NULL.
 */
struct config *config_load_again(const struct config *running, const char **waiting,
                                 struct fault *why);

/* Whether a reload from `running` to `next` would change nothing. */
bool config_is_applied(const struct config *running, const struct config *next);
