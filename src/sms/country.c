#include "sms/country.h"

#include "base/text.h"

#include <string.h>

enum {
	NORTH_AMERICAN_DIGITS = 11
};

static const struct country unusual[] = {
	{ "1", .trunk = "1", .exit = "011" },                        /* North America */
	{ "7", .trunk = "8", .exit = "810", .national_digits = 10 }, /* Russia, Kazakhstan */
	{ "36", .trunk = "06" },                                     /* Hungary */
	{ "39", .keeps_zero = true, .national_digits = 10 },         /* Italy */
	{ "49", .national_digits = 11 },                             /* Germany */
	{ "52", .mobile_mark = '1' },                                /* Mexico */
	{ "54", .mobile_mark = '9' },                                /* Argentina */
	{ "55", .national_digits = 11 },                             /* Brazil */
	{ "61", .exit = "0011" },                                    /* Australia */
	{ "62", .national_digits = 12 },                             /* Indonesia */
	{ "81", .exit = "010" },                                     /* Japan */
	{ "86", .national_digits = 11 },                             /* China */
	{ "91", .national_digits = 10 },                             /* India */
	{ "225", .keeps_zero = true },                               /* Côte d'Ivoire */
	{ "229", .keeps_zero = true },                               /* Benin */
	{ "241", .keeps_zero = true },                               /* Gabon */
	{ "242", .keeps_zero = true },                               /* Congo */
	{ "370", .trunk = "8" },                                     /* Lithuania */
	{ "375", .trunk = "80", .exit = "810" },                     /* Belarus */
	{ "378", .keeps_zero = true },                               /* San Marino */
};

size_t country_code_length(const char *digits)
{
	/* By first digit, the second digits that complete a code. */
	static const char *const two_digit_codes[10] = {
		"", "", "07", "0123469", "013456789", "12345678", "0123456", "", "1246", "0123458",
	};

	if (digits[0] == '1' || digits[0] == '7')
		return 1;
	if (digits[0] < '0' || digits[0] > '9')
		return 3;
	return strchr(two_digit_codes[digits[0] - '0'], digits[1]) ? 2 : 3;
}

bool country_fits(const char *digits)
{
	if (digits[0] == '1')
		return strlen(digits) == NORTH_AMERICAN_DIGITS && digits[1] != '1';
	return digits[0] != '0' && strlen(digits) >= INTERNATIONAL_MIN_DIGITS;
}

const struct country *country_of(const char *digits)
{
	static const struct country usual = { 0 };

	for (size_t i = 0; i < COUNT_OF(unusual); i++) {
		if (text_starts_with(digits, unusual[i].code))
			return &unusual[i];
	}
	return &usual;
}

const struct country *country_unusual(size_t index)
{
	return index < COUNT_OF(unusual) ? &unusual[index] : NULL;
}
