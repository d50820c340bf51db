/* This node's work over time. */
#pragma once

#include "gateway/gateway.h"
#include "journal/history.h"

struct stats;

struct stats *stats_start(struct gateway *gateway);
void stats_stop(struct stats *stats);

/* In all of these, `database` "" means the sum of all. */

/* A Series of docs/openapi.json. NULL for an unknown range. */
json_t *stats_series(struct stats *stats, const char *range, const char *database);
struct tallies stats_totals(struct stats *stats, const char *database);

struct pace {
	int64_t parts_in_last_minute;
	double messages_a_minute; /* since sending last began; 0 until that can be told */
	double parts_each;
	msec silence; /* since a message last left */
};

struct pace stats_pace(struct stats *stats, const char *database);
