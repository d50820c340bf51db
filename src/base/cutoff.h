/*
 * A deadline for a library that blocks on a socket: when it passes, the socket is shut down, and
 * the library's call fails.
 */
#pragma once

#include "base/wait.h"

struct cutoff;

/* NULL if the process is out of descriptors. The library may close the socket at any time. */
struct cutoff *cutoff_new(io_handle socket);
/* Takes NULL. */
void cutoff_free(struct cutoff *cutoff);

void cutoff_arm(struct cutoff *cutoff, struct deadline by);
/* True if the socket has been shut down. */
bool cutoff_disarm(struct cutoff *cutoff);
