/* Lengths of time as people write them: "50ms", "1.5s", "10 min", "1h30m", "7d". */
#pragma once

#include "base/clock.h"
#include "base/fault.h"

/* A bare 0 needs no unit. */
MUST_USE bool duration_parse(const char *text, msec *duration, struct fault *why);

struct duration_text {
	char text[24];
};

/* In the largest unit that loses nothing. */
struct duration_text duration_format(msec duration);
