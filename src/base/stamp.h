/* Moments as RFC 3339 writes them. */
#pragma once

#include "base/clock.h"

struct stamp {
	char text[32];
};

/* In UTC, with milliseconds. Years outside 1970 to 9999 are brought to the nearer end. */
struct stamp stamp_format(msec wall);
/* The zone is required, because a guess would send a message hours off. Years as above. */
MUST_USE bool stamp_parse(const char *text, msec *wall);
