#include "base/clock.h"

#include <errno.h>
#include <stdatomic.h>

#ifdef _WIN32
#define CLOCK_MONOTONIC_COARSE CLOCK_MONOTONIC
#define CLOCK_BOOTTIME CLOCK_MONOTONIC
#define timegm _mkgmtime64
#endif

static const int64_t MONOTONIC_START_MICROS = 400 * DAY * 1000;

static int64_t read_micros(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_system_micros(void)
{
	return read_micros(CLOCK_MONOTONIC);
}

int64_t clock_micros(void)
{
	return MONOTONIC_START_MICROS + clock_system_micros();
}

msec clock_now(void)
{
	return clock_micros() / 1000;
}

msec clock_coarse(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return MONOTONIC_START_MICROS / 1000 + (msec)now.tv_sec * 1000 +
	       (uint32_t)now.tv_nsec / 1000000;
}

static _Atomic msec steady_at_boot;

/* Unlike the monotonic clock, this one goes on while the machine sleeps. */
static msec since_boot(void)
{
	return read_micros(CLOCK_BOOTTIME) / 1000;
}

msec clock_steady(void)
{
	return steady_at_boot + since_boot();
}

void clock_set_steady(msec now)
{
	steady_at_boot = now - since_boot();
}

msec clock_wall(void)
{
	return read_micros(CLOCK_REALTIME) / 1000;
}

struct tm clock_local(msec wall)
{
	time_t seconds = (time_t)(wall / SECOND);
	struct tm parts = { 0 };

	localtime_r(&seconds, &parts);
	return parts;
}

/* Windows knows no year after 3000, so later ones are moved by the calendar's 400-year cycle. */
static const msec CALENDAR_CYCLE = 146097 * DAY;

struct tm clock_utc(msec wall)
{
	int64_t cycles = greatest(wall / CALENDAR_CYCLE, 0);
	time_t seconds = (time_t)((wall - cycles * CALENDAR_CYCLE) / SECOND);
	struct tm parts = { 0 };

	gmtime_r(&seconds, &parts);
	parts.tm_year += (int)cycles * 400;
	return parts;
}

msec clock_from_utc(const struct tm *utc)
{
	struct tm parts = *utc;
	int cycles = (int)greatest((parts.tm_year - 70) / 400, 0);

	parts.tm_year -= cycles * 400;
	return (msec)timegm(&parts) * SECOND + cycles * CALENDAR_CYCLE;
}

void clock_sleep(msec duration)
{
	struct timespec left = { duration / SECOND, duration % SECOND * 1000000 };

	while (nanosleep(&left, &left) != 0 && errno == EINTR)
		continue;
}
