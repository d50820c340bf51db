/*
 * Keeps slow clients from starving the others. Whenever the server waits for a client it has a
 * deadline, and a crowded port hangs up on whoever has kept it waiting longest, strangers first.
 */
#pragma once

#include "base/wait.h"

enum {
	DOORMAN_ROOM = 128 /* connections */
};

struct doorman;
struct guest;

struct doorman *doorman_start(void);
/* After the last guest has left. */
void doorman_stop(struct doorman *doorman);

/* The socket stays the caller's, who must not close it before the guest has left. */
struct guest *doorman_admit(struct doorman *doorman, io_handle socket, msec patience);
/* From now on it has this long; NEVER while it is the server that takes time. */
void guest_allow(struct guest *guest, msec patience);
/* It has shown who it is. */
void guest_trust(struct guest *guest);
void guest_leave(struct guest *guest);
