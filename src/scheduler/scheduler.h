/*
 * What goes next, and through which modem. Feeders put jobs in through a source (source.h), and
 * workers take parts out through a slot (channel_slot.h). One lock covers it all, and nothing waits
 * for a disk, a database, a modem or the log while holding it.
 */
#pragma once

#include "channel/channel.h"
#include "journal/journal.h"

#include <jansson.h>

struct scheduler;

struct scheduler *scheduler_new(struct journal *journal, struct config *config);
void scheduler_free(struct scheduler *scheduler);

/* Holds `config`. A slot whose modem is not in it gets no new work. */
void scheduler_configure(struct scheduler *scheduler, struct config *config);
/* The caller releases it. */
struct config *scheduler_config(struct scheduler *scheduler);

/* Lets time pass: retries fall due, limits and windows open, held rows expire. */
void scheduler_tick(struct scheduler *scheduler);

/* `modem` NULL means all. */
void scheduler_pause(struct scheduler *scheduler, const char *modem, bool paused);

/* Sets "paused" and "modems" in a gateway_status, and adds problems. */
void scheduler_describe(struct scheduler *scheduler, json_t *status, json_t *problems);

struct working_modem {
	char name[NAME_SIZE];
	struct channel_info info;
	int64_t parts_sent;
	int64_t parts_received;
	bool sends; /* false while it is paused or at a limit */
};

/* The modems whose state is ready, paused or limited. Release the array with free(). */
struct working_modem *scheduler_working_modems(struct scheduler *scheduler, size_t *count);
