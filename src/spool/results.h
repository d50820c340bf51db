/* Writes the files that events lead to: sent, failed, received and reports. For one thread. */
#pragma once

#include "spool/context.h"

/* Sets "arguments" in each event that has a file, for the spool's hooks. */
MUST_USE bool results_write(const struct spool *spool, json_t *events, struct fault *why);
