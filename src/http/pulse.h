/*
 * The figures that are polled: this node's work over time, and the size of each queue. Queues are
 * counted only while someone asks, and once for all who do.
 */
#pragma once

#include "http/page_cache.h"
#include "journal/history.h"
#include "scheduler/gateway.h"
#include "store/browse.h"

struct pulse;

/* Clears `pages` each second, as it takes the figures that make a console ask for them again. */
struct pulse *pulse_start(struct gateway *gateway, struct page_cache *pages);
void pulse_stop(struct pulse *pulse);

/* In all of these, `database` "" means the sum of all. */

/* A Series of docs/openapi.json. NULL for a range that there is not. */
json_t *pulse_series(struct pulse *pulse, const char *range, const char *database);
struct tallies pulse_totals(struct pulse *pulse, const char *database);

struct pace {
	double parts_a_minute;
	double messages_a_second;
};

struct pace pulse_pace(struct pulse *pulse, const char *database);

/* Has the queues counted again if that is due. Waits a moment only if the last count is old. */
void pulse_want_census(struct pulse *pulse);
/* False if a database could not be asked last time. */
bool pulse_census(struct pulse *pulse, const char *database, struct census *census);
