/* The thread that watches one outgoing folder. */
#pragma once

#include "spool/context.h"

struct outgoing;

struct outgoing *outgoing_start(const struct spool *spool);
/* Does not wait. */
void outgoing_interrupt(struct outgoing *outgoing);
void outgoing_stop(struct outgoing *outgoing);

/* Waits a little. False while the files that an earlier run took are not known yet. */
bool outgoing_has_started(struct outgoing *outgoing);
void outgoing_describe(struct outgoing *outgoing, json_t *problems);
