#include "scheduler/meter.h"

#include <limits.h>

/* A clock that is set back only moves the count's idea of now; it frees nothing. */
static void slide(struct sliding_count *count, int64_t step)
{
	int64_t passed = least(step - count->step, METER_STEPS);

	for (int64_t i = 1; i <= passed; i++) {
		count->newest = (count->newest + 1) % METER_STEPS;
		count->total -= count->steps[count->newest];
		count->steps[count->newest] = 0;
	}
	count->step = step;
}

/* Nor does a clock that returns to today, as after a boot without a battery. */
static void turn_page(struct calendar_count *count, int period)
{
	if (period > count->seen && period != count->begun)
		*count = (struct calendar_count){ .begun = period };
	count->seen = period;
}

static void count_in(struct sliding_count *count, int parts)
{
	count->steps[count->newest] += parts;
	count->total += parts;
}

void meter_advance(struct meter *meter, msec now)
{
	if (now / SECOND == meter->seconds.step)
		return;
	slide(&meter->seconds, now / SECOND);
	slide(&meter->minutes, now / MINUTE);

	struct tm local = clock_local(now);
	int month = local.tm_year * 12 + local.tm_mon;
	turn_page(&meter->month, month);
	turn_page(&meter->day, month * 32 + local.tm_mday);
}

void meter_add(struct meter *meter, msec at, int parts)
{
	meter_advance(meter, at);
	count_in(&meter->seconds, parts);
	count_in(&meter->minutes, parts);
	meter->day.total += parts;
	meter->month.total += parts;
	meter->last_part_at = at;
}

int meter_spent(const struct meter *meter, enum span span)
{
	const int spent[] = { meter->seconds.total, meter->minutes.total, meter->day.total,
		              meter->month.total };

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
