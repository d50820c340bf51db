/* The events that subscribers gave up on. A reload does not forget them. Any thread. */
#pragma once

#include "base/fault.h"

#include <jansson.h>

/* `subscriber` is a subscription's key. */
void losses_note(const char *subscriber, int64_t count, const struct fault *why);
/* Since the start of the process. */
int64_t losses_count(const char *subscriber);
/* Adds a problem for each subscriber that has lost any in the last hour. */
void losses_describe(json_t *problems);
