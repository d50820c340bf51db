/* How long the rest of a campaign will take, from its pace, the limits and the window. No I/O. */
#pragma once

#include "scheduler/meter.h"

struct finish_facts {
	int64_t waiting; /* messages */
	double parts_each;
	const msec *sent_at; /* when its latest messages left, latest first */
	size_t sent_count;
	msec resumed_at; /* what left before that does not count */
	msec now;        /* on the clock of those times */
	msec wall;       /* now, on this machine's clock */

	/* In parts, summed over its modems. A limit of 0 is none. */
	int64_t limits[SPAN_COUNT];
	int64_t left[SPAN_COUNT];
	const struct window *window; /* optional */
};

struct finish_time {
	double per_minute; /* messages, while it sends; 0 if that is not known */
	msec left;         /* NEVER if that is not known, or more than a year */
};

struct finish_time finish_time_estimate(const struct finish_facts *facts);
/*
 * The time left, for a caller that has measured the messages a minute itself (0 if it could not)
 * and the time since the last one. It needs no `sent_at`.
 */
msec finish_time_at_pace(const struct finish_facts *facts, double per_minute, msec silence);
