#include "scheduler/meter.h"

#include <limits.h>

/* A clock that is set back only moves the count's idea of now; it frees nothing. */
static void slide(struct sliding_count *count, int64_t step)
{
	int64_t passed = least(step - count->step, METER_STEPS);

	for (int64_t i = 1; i <= passed; i++) {
		int *old = &count->steps[(count->step + i) % METER_STEPS];

		count->total -= *old;
		*old = 0;
	}
	count->step = step;
}

static void count_in(struct sliding_count *count, int parts)
{
	count->steps[count->step % METER_STEPS] += parts;
	count->total += parts;
}

void meter_advance(struct meter *meter, msec now)
{
	bool new_minute = now / MINUTE != meter->minutes.step;

	slide(&meter->seconds, now / SECOND);
	if (!new_minute)
		return;
	slide(&meter->minutes, now / MINUTE);

	struct tm local = clock_local(now);
	int month = local.tm_year * 12 + local.tm_mon;
	int day = month * 32 + local.tm_mday;
	if (day > meter->day)
		meter->today = 0;
	if (month > meter->month)
		meter->this_month = 0;
	meter->day = day;
	meter->month = month;
}

void meter_add(struct meter *meter, msec at, int parts)
{
	meter_advance(meter, at);
	count_in(&meter->seconds, parts);
	count_in(&meter->minutes, parts);
	meter->today += parts;
	meter->this_month += parts;
}

int meter_spent(const struct meter *meter, enum span span)
{
	const int spent[] = { meter->seconds.total, meter->minutes.total, meter->today,
		              meter->this_month };

	return spent[span];
}

int limit_of(const struct spending_limits *limits, enum span span)
{
	const int each[] = { limits->per_minute, limits->per_hour, limits->per_day,
		             limits->per_month };

	return each[span];
}

const char *span_name(enum span span)
{
	static const char *const names[] = { "minute", "hour", "day", "month" };

	return names[span];
}

int meter_left(const struct meter *meter, const struct spending_limits *limits)
{
	int64_t left = INT_MAX;

	for (enum span span = 0; span < SPAN_COUNT; span++)
		if (limit_of(limits, span))
			left = least(left, limit_of(limits, span) - meter_spent(meter, span));
	return (int)greatest(left, 0);
}

enum span meter_obstacle(const struct meter *meter, const struct spending_limits *limits, int parts)
{
	enum span obstacle = SPAN_COUNT;

	for (enum span span = 0; span < SPAN_COUNT; span++) {
		int limit = limit_of(limits, span);

		if (limit && meter_spent(meter, span) + least(parts, limit) > limit)
			obstacle = span;
	}
	return obstacle;
}

bool limits_ever_allow(const struct spending_limits *limits, int parts)
{
	return (!limits->per_day || parts <= limits->per_day) &&
	       (!limits->per_month || parts <= limits->per_month);
}
