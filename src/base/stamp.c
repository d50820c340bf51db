#include "base/stamp.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const msec LAST_MOMENT = 253402300799999;

struct stamp stamp_format(msec wall)
{
	struct stamp stamp;

	wall = least(greatest(wall, 0), LAST_MOMENT);

	struct tm utc = clock_utc(wall);
	size_t length = strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%S", &utc);
	snprintf(stamp.text + length, sizeof stamp.text - length, ".%03dZ", (int)(wall % SECOND));
	return stamp;
}

static bool take_mark(const char **at, const char *marks)
{
	if (!**at || !strchr(marks, **at))
		return false;
	++*at;
	return true;
}

static bool take_number(const char **at, int digits, int highest, int *number)
{
	for (*number = 0; digits > 0 && isdigit((unsigned char)**at); digits--)
		*number = *number * 10 + *(*at)++ - '0';
	return !digits && *number <= highest;
}

static msec take_fraction(const char **at)
{
	msec fraction = 0;

	if (take_mark(at, "."))
		for (msec worth = 100; isdigit((unsigned char)**at); worth /= 10)
			fraction += worth * (*(*at)++ - '0');
	return fraction;
}

static bool take_zone(const char **at, msec *ahead)
{
	int sign = **at == '-' ? -1 : 1;
	int hours = 0;
	int minutes = 0;
	bool taken =
		take_mark(at, "Zz") || (take_mark(at, "+-") && take_number(at, 2, 23, &hours) &&
	                                take_mark(at, ":") && take_number(at, 2, 59, &minutes));

	*ahead = sign * (hours * HOUR + minutes * MINUTE);
	return taken;
}

bool stamp_parse(const char *text, msec *wall)
{
	struct tm time = { 0 };
	msec ahead = 0;

	if (!(take_number(&text, 4, 9999, &time.tm_year) && take_mark(&text, "-") &&
	      take_number(&text, 2, 12, &time.tm_mon) && take_mark(&text, "-") &&
	      take_number(&text, 2, 31, &time.tm_mday) && take_mark(&text, "Tt ") &&
	      take_number(&text, 2, 23, &time.tm_hour) && take_mark(&text, ":") &&
	      take_number(&text, 2, 59, &time.tm_min) && take_mark(&text, ":") &&
	      take_number(&text, 2, 59, &time.tm_sec)))
		return false;

	msec fraction = take_fraction(&text);
	if (!take_zone(&text, &ahead) || *text || time.tm_year < 1970)
		return false;
	time.tm_year -= 1900;
	time.tm_mon--;

	msec local = clock_from_utc(&time);
	*wall = local + fraction - ahead;
	return clock_utc(local).tm_mon == time.tm_mon && *wall > 0 && *wall <= LAST_MOMENT;
}
