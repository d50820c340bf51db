#include "config/duration.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LONGEST (36500 * DAY)

static const struct unit {
	msec length;
	const char *names[5];
} units[] = {
	{ DAY, { "d", "day", "days" } },
	{ HOUR, { "h", "hr", "hrs", "hour", "hours" } },
	{ MINUTE, { "m", "min", "mins", "minute", "minutes" } },
	{ SECOND, { "s", "sec", "secs", "second", "seconds" } },
	{ 1, { "ms", "msec", "millisecond", "milliseconds" } },
};

static double take_amount(const char **at)
{
	double amount = 0;
	double place = 1;

	while (isdigit((unsigned char)**at))
		amount = amount * 10 + (*(*at)++ - '0');
	if (**at != '.')
		return amount;
	for ((*at)++; isdigit((unsigned char)**at); (*at)++) {
		place /= 10;
		amount += place * (**at - '0');
	}
	return amount;
}

/* 0 if there is none. */
static msec take_unit(const char **at)
{
	char word[16] = "";

	*at += strspn(*at, " \t");
	for (size_t i = 0; i + 1 < sizeof word && isalpha((unsigned char)**at); i++)
		word[i] = *(*at)++;
	*at += strspn(*at, " \t");
	for (size_t i = 0; i < COUNT_OF(units); i++)
		for (size_t j = 0; j < COUNT_OF(units[i].names); j++)
			if (text_alike(word, units[i].names[j]))
				return units[i].length;
	return 0;
}

bool duration_parse(const char *text, msec *duration, struct fault *why)
{
	const char *at = text;
	double total = 0;

	if (text_equal(text, "0")) {
		*duration = 0;
		return true;
	}
	if (*text && !text[strspn(text, "0123456789.")])
		return fault_set(why, "%.20s needs a unit (ms, s, m, h or d), as in %.20ss", text,
		                 text);
	do {
		bool is_number = isdigit((unsigned char)*at);
		double amount = take_amount(&at);
		const char *name = at + strspn(at, " \t");
		msec unit = take_unit(&at);

		if (name[0] == 'M' && !isalpha((unsigned char)name[1]))
			return fault_set(why,
			                 "M could mean months or minutes; write days, as in 30d, "
			                 "or minutes, as in 10m");
		if (!is_number || !unit)
			return fault_set(why, "this is no duration; write one such as 50ms, 1.5s, "
			                      "10m, 2h or 7d");
		total += amount * (double)unit;
	} while (*at);
	if (total > (double)LONGEST)
		return fault_set(why, "this is longer than a hundred years");
	if (total > 0 && total < 0.999)
		return fault_set(why, "this is shorter than 1ms");
	*duration = llround(total);
	return true;
}

struct duration_text duration_format(msec duration)
{
	struct duration_text result = { "0s" };
	const struct unit *unit = units;

	while (duration % unit->length)
		unit++;
	if (duration)
		snprintf(result.text, sizeof result.text, "%" PRId64 "%s", duration / unit->length,
		         unit->names[0]);
	return result;
}
