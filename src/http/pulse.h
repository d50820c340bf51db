/* This node's work over time. */
#pragma once

#include "journal/history.h"
#include "scheduler/gateway.h"

struct pulse;

struct pulse *pulse_start(struct gateway *gateway);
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
