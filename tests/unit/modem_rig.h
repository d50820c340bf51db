/* A modem channel on a simulated modem, with an owner that records what it is told. */
#pragma once

#include "base/process.h"
#include "channel/channel.h"
#include "sim/sim.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
	RIG_MAX_NOTES = 8
};

struct rig {
	struct sim *sim;
	struct config *config;
	void *channel;
	struct channel_info info;
	enum channel_state
		state_at_finish; /* of the last part; the same poll may change it again */
	int departures;          /* from the ready state */

	bool disk_fails;
	int offered;
	int offered_last_copies;
	int messages; /* these three were saved */
	int reports;
	int unreadable;
	int late_results;
	int late_reference;
	struct {
		char key[64];
		char value[64];
	} notes[RIG_MAX_NOTES];
};

extern struct rig rig;

/* `settings` are lines of a [modem] section. Control commands follow, and a NULL. */
void rig_start(const char *settings, ...);
int rig_stop(void **state);
/* A new channel, as after a restart of the service. */
void rig_reopen(const char *settings);

PRINTF_LIKE(1, 2) void rig_control(const char *format, ...);
/* A number or truth value of the simulator's state. */
int64_t rig_state(const char *name);
int64_t rig_setting(const char *name);
/* How often the modem has had a command, such as "+CMGS"; NULL for all together. */
int64_t rig_commands(const char *name);

/* Tends the channel until the condition holds. */
#define rig_until(condition)                                                                       \
	for (struct deadline by_ = deadline_after(MINUTE); !(condition);)                          \
	rig_tend(by_, #condition)
void rig_tend(struct deadline by, const char *awaited);
void rig_idle(msec duration);

struct submit_result rig_submit(const char *recipient, bool (*may_go)(void *context));
/* Waits until the modem is ready, and submits a part. */
struct submit_result rig_send(const char *recipient);
