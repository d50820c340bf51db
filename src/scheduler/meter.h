/*
 * The parts that one SIM has sent. Minute and hour slide, so no burst can straddle their edge; day
 * and month follow this machine's calendar, as tariffs do. Ages are by the steady clock, so setting
 * the wall clock frees nothing that was sent within the day or month that it then shows.
 */
#pragma once

#include "config/config.h"

enum span {
	SPAN_MINUTE,
	SPAN_HOUR,
	SPAN_DAY,
	SPAN_MONTH,
	SPAN_COUNT
};

enum {
	METER_STEPS = 61, /* the 60 that have passed, and the one in progress */
	METER_HOURS = 32 * 24
};

struct sliding_count {
	int64_t step;
	int newest; /* the place of `step` */
	int steps[METER_STEPS];
	int total;
};

struct calendar_count {
	int period; /* the day or month that the clock showed last */
	int total;
};

/* Starts from `{ 0 }`. */
struct meter {
	struct sliding_count seconds;
	struct sliding_count minutes;
	int hours[METER_HOURS]; /* by `minutes.step`, for counting a day or month anew */
	struct calendar_count day;
	struct calendar_count month;
	msec last_part_at; /* of those added */
	msec age_ahead;    /* its own time, over the steady clock */
	msec wall_ahead;   /* the wall clock, over its own time */
};

/* First add what was sent earlier, oldest first and by the wall clock. Then resume. */
void meter_add(struct meter *meter, msec at, int parts);
void meter_resume(struct meter *meter, msec steady, msec wall);

void meter_advance(struct meter *meter, msec steady, msec wall);
/* Counts one part. */
void meter_spend(struct meter *meter, msec steady, msec wall);

/* These tell of the moment that the meter was last advanced to. */
int meter_spent(const struct meter *meter, enum span span);
/* INT_MAX without limits. */
int meter_left(const struct meter *meter, const struct spending_limits *limits);
/*
 * The span whose limit keeps a message from starting, or SPAN_COUNT. A message longer than a
 * minute's or an hour's limit starts once that whole allowance is free, and goes on as it can.
 */
enum span meter_obstacle(const struct meter *meter, const struct spending_limits *limits,
                         int parts);

const char *span_name(enum span span);
/* 0 for none. */
int limit_of(const struct spending_limits *limits, enum span span);
bool limits_ever_allow(const struct spending_limits *limits, int parts);
