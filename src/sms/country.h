/* Calling codes (ITU-T E.164), and how numbers are dialled where that is unusual. */
#pragma once

#include "base/base.h"

enum {
	INTERNATIONAL_MIN_DIGITS = 7,
	INTERNATIONAL_MAX_DIGITS = 15
};

struct country {
	const char *code;
	const char *trunk;       /* dialled before a national number, in place of the usual 0 */
	const char *exit;        /* dialled before a foreign number, in place of the usual 00 */
	bool keeps_zero;         /* a leading 0 is part of the number, also from abroad */
	uint8_t national_digits; /* national numbers this long may begin like a calling code */
	char mobile_mark;        /* an optional digit between the code and a mobile number */
};

/* How many digits the calling code has that `digits` begins with: 1 to 3. */
size_t country_code_length(const char *digits);

/*
 * Whether what follows an exit code can be a calling code and a number. If not, the exit code is
 * probably longer: some countries dial 000, 001 or 0011.
 */
bool country_fits(const char *digits);

/* The country whose code `digits` begins with. One with usual habits has every field empty. */
const struct country *country_of(const char *digits);

/* The countries with unusual habits, from index 0; NULL past the last. */
const struct country *country_unusual(size_t index);
