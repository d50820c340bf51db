#include "config/window.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
	DAYS = 7,
	EVERY_DAY = (1 << DAYS) - 1,
	DAY_MINUTES = 24 * 60,
	WEEK_MINUTES = DAYS * DAY_MINUTES
};

static const char *const day_names[DAYS] = { "Sunday",   "Monday", "Tuesday", "Wednesday",
	                                     "Thursday", "Friday", "Saturday" };

/* What stands between two commas. */
struct period {
	unsigned days; /* a bit a day; 0 if none was named */
	bool timed;
	int start;
	int end; /* past DAY_MINUTES if it crosses midnight */
};

static void skip_spaces(const char **at)
{
	*at += strspn(*at, " \t");
}

static bool take(const char **at, const char *text)
{
	skip_spaces(at);
	if (!text_starts_with(*at, text))
		return false;
	*at += strlen(text);
	skip_spaces(at);
	return true;
}

static bool take_dash(const char **at)
{
	return take(at, "-") || take(at, "\u2013");
}

static bool take_day(const char **at, int *day, struct fault *why)
{
	size_t length = 0;

	while (isalpha((unsigned char)(*at)[length]))
		length++;
	for (*day = 0; *day < DAYS; ++*day) {
		if (length >= 2 && strncasecmp(*at, day_names[*day], length) == 0) {
			*at += length;
			return true;
		}
	}
	return fault_set(why, "'%.*s' is no day; write Mon, Tue, Wed, Thu, Fri, Sat or Sun",
	                 (int)least((int64_t)length, 20), *at);
}

static bool take_days(const char **at, unsigned *days, struct fault *why)
{
	while (isalpha((unsigned char)**at)) {
		int day = 0;

		if (!take_day(at, &day, why))
			return false;

		int last = day;
		if (take_dash(at) && !take_day(at, &last, why))
			return false;
		for (*days |= 1U << last; day != last; day = (day + 1) % DAYS)
			*days |= 1U << day;
		skip_spaces(at);
	}
	return true;
}

static bool take_digits(const char **at, size_t fewest, int *number)
{
	size_t length = strspn(*at, "0123456789");

	if (length < fewest || length > 2)
		return false;
	for (*number = 0; length--; ++*at)
		*number = *number * 10 + (**at - '0');
	return true;
}

static bool take_time(const char **at, int *minutes)
{
	int hour = 0;
	int minute = 0;

	if (!take_digits(at, 1, &hour) || !take(at, ":") || !take_digits(at, 2, &minute))
		return false;
	*minutes = hour * 60 + minute;
	return minute < 60 && *minutes <= DAY_MINUTES;
}

static bool take_times(const char **at, struct period *period)
{
	if (!take_time(at, &period->start) || period->start == DAY_MINUTES || !take_dash(at))
		return false;

	bool padded = **at == '0';
	/* "9:00-5:00" is more likely an office's day than twenty hours that include the night. */
	return take_time(at, &period->end) &&
	       (padded || period->end >= period->start || period->start >= 13 * 60);
}

static bool take_period(const char **at, struct period *period, struct fault *why)
{
	*period = (struct period){ .end = DAY_MINUTES };
	if (!take_days(at, &period->days, why))
		return false;
	period->timed = isdigit((unsigned char)**at);
	if (!period->timed)
		return period->days || fault_set(why, "write days, times or both, as in "
		                                      "Mon-Fri 08:00-20:00, Sat 22:00-02:00");
	if (!take_times(at, period))
		return fault_set(why, "write times on the 24-hour clock, as in 08:00-20:00");
	if (period->start == period->end)
		return fault_set(why, "a period ends when it starts; a whole day is 00:00-24:00");
	if (period->end < period->start)
		period->end += DAY_MINUTES;
	return true;
}

static void open_period(struct window *window, const struct period *period)
{
	for (int day = 0; day < DAYS; day++) {
		if (!(period->days & 1U << day))
			continue;
		for (int minute = period->start; minute < period->end; minute++) {
			int bit = (day * DAY_MINUTES + minute) % WEEK_MINUTES;

			window->open[bit / 8] |= (uint8_t)(1U << bit % 8);
		}
	}
}

bool window_parse(const char *text, struct window *window, struct fault *why)
{
	struct period previous = { .days = EVERY_DAY, .timed = true };
	const char *at = text;

	*window = (struct window){ .set = true };
	skip_spaces(&at);
	do {
		struct period period;

		if (!take_period(&at, &period, why))
			return false;
		/* "Mon, Wed 08:00-12:00" may mean all of Monday, or its morning. */
		if (period.timed && !previous.timed)
			return fault_set(why, "it is unclear which days these times are for; write "
			                      "'Mon Wed 08:00-12:00' for both, or give a whole day "
			                      "as 'Mon 00:00-24:00'");
		if (!period.days)
			period.days = previous.days;
		open_period(window, &period);
		previous = period;
	} while (take(&at, ","));
	return !*at || fault_set(why, "put days before their times, and a comma between periods, "
	                              "as in Mon-Fri 08:00-20:00, Sat 22:00-02:00");
}

static bool open_at(const struct window *window, int day, int minute)
{
	int bit = day * DAY_MINUTES + minute;

	return window->open[bit / 8] & 1U << bit % 8;
}

bool window_is_open(const struct window *window, const struct tm *local)
{
	return !window->set || open_at(window, local->tm_wday, local->tm_hour * 60 + local->tm_min);
}

void window_format(const struct window *window, struct buffer *text)
{
	const char *separator = "";

	for (int i = 1; window->set && i <= DAYS; i++) {
		int day = i % DAYS;

		for (int end = 0; end < DAY_MINUTES; end++) {
			int start = end;

			while (end < DAY_MINUTES && open_at(window, day, end))
				end++;
			if (end == start)
				continue;
			buffer_format(text, "%s%.3s %02d:%02d-%02d:%02d", separator, day_names[day],
			              start / 60, start % 60, end / 60, end % 60);
			separator = ", ";
		}
	}
}
