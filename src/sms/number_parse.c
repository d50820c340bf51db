/* What was typed is first reduced to a plain ASCII form, which the checks then read. */
#include "base/text.h"
#include "sms/country.h"
#include "sms/number.h"

#include <string.h>
#include <unictype.h>
#include <unistr.h>

#define DIGITS "0123456789"
#define SEPARATORS " .()"

enum {
	TYPED_MAX_BYTES = 256,
	SHORT_CODE_MIN_DIGITS = 3,
	GROUPED_MAX_DIGITS = 17, /* only service numbers are longer, and nobody groups those */
	LONE_NUMBER_DIGITS = 8,  /* a run this long could be a number by itself */
	FULL_WIDTH_OFFSET = 0xFEE0
};

/* A digit, a small letter, one of "+ .(),:\n", '?' for other signs, or 0 for an invisible one. */
static char plain_form(ucs4_t character)
{
	if (character >= 0xFF01 && character <= 0xFF5E)
		character -= FULL_WIDTH_OFFSET;
	if (uc_decimal_value(character) >= 0)
		return (char)('0' + uc_decimal_value(character));
	switch (character) {
	case '+':
	case '.':
	case ':':
		return (char)character;
	case '(':
	case '[':
		return '(';
	case ')':
	case ']':
		return ')';
	case ',':
	case ';':
	case 0x060C: /* Arabic comma */
	case 0x061B: /* Arabic semicolon */
	case 0x3001: /* ideographic comma */
		return ',';
	case '\n':
	case '\r':
	case 0x0085:
	case 0x2028:
	case 0x2029:
		return '\n';
	case '/':
	case 0x00B7: /* middle dot */
	case 0x30FB:
	case 0x30FC: /* the long-vowel mark, which Japanese keyboards give for a dash */
	case 0xFF70:
		return ' ';
	default:
		break;
	}
	if (uc_is_property_white_space(character) || uc_is_property_dash(character))
		return ' ';
	if (uc_is_property_default_ignorable_code_point(character))
		return 0;
	if (!uc_is_alpha(character))
		return '?';
	return (char)(character < 0x80 ? character | 0x20 : 'x');
}

/* Returns where the number begins in `plain`, without the blanks and the "tel:" around it. */
static const char *reduce(const char *typed, size_t length, char plain[static TYPED_MAX_BYTES + 1])
{
	size_t count = 0;

	for (size_t at = 0; at < length;) {
		ucs4_t character;

		at += (size_t)u8_mbtouc(&character, (const uint8_t *)typed + at, length - at);
		plain[count] = plain_form(character);
		count += plain[count] != 0;
	}
	while (count > 0 && (plain[count - 1] == ' ' || plain[count - 1] == '\n'))
		count--;
	plain[count] = '\0';

	const char *start = plain + strspn(plain, " \n");

	if (text_starts_with(start, "tel:") || text_starts_with(start, "sms:"))
		start += strlen("tel:");
	return start + strspn(start, " ");
}

/* 1.38E+10, whose last digits are gone, or 13800138000.0, which would gain one. */
static bool is_spreadsheet_number(const char *plain)
{
	const char *start = plain + (plain[0] == '+');
	size_t whole = strspn(start, DIGITS);
	const char *fraction = start + whole + (start[whole] == '.' || start[whole] == ',');
	size_t places = strspn(fraction, DIGITS);
	const char *rest = fraction + places;

	if (whole == 0)
		return false;
	if (rest[0] == 'e')
		return strspn(rest + 1, "+" DIGITS) > 0;
	if (rest[0] != '\0' || places == 0)
		return false;
	return places == 1 ||
	       (strspn(fraction, "0") == places && (places == 2 || whole >= LONE_NUMBER_DIGITS));
}

/* Two numbers with only a space or a slash between them. */
static bool is_run_together(const char *plain)
{
	size_t digits = 0;
	unsigned runs = 0;
	unsigned long_runs = 0;

	for (const char *at = strpbrk(plain, DIGITS); at; at = strpbrk(at, DIGITS)) {
		size_t run = strspn(at, DIGITS);

		digits += run;
		runs++;
		long_runs += run >= LONE_NUMBER_DIGITS;
		at += run;
	}
	return long_runs > 1 || (runs > 2 && digits > GROUPED_MAX_DIGITS);
}

static bool check_signs(const char *plain, struct fault *why)
{
	const char *first = plain + strspn(plain, SEPARATORS);

	if (plain[0] == '\0')
		return fault_set(why, "the number is empty");
	if (is_spreadsheet_number(plain))
		return fault_set(why,
		                 "the number has a decimal point or an exponent, as a spreadsheet "
		                 "writes it; store phone numbers as text");
	if (strpbrk(plain, "abcdefghijklmnopqrstuvwxyz"))
		return fault_set(why, "the number has letters in it");
	if (strpbrk(plain, ",\n") || is_run_together(plain))
		return fault_set(why, "this looks like several numbers; a message takes one");
	if (strchr(first + (first[0] == '+'), '+'))
		return fault_set(why, "a plus sign belongs only at the start of a number");
	if (plain[strspn(plain, "+" DIGITS SEPARATORS)] != '\0')
		return fault_set(why, "the number has a sign in it that no phone number has");
	return true;
}

/* Whether the 0 at `zero`, set apart after `digits`, is the one in "+44 (0)7700" or "+44 07700". */
static bool is_trunk_zero(const char *digits, bool plus, const char *zero)
{
	bool dialled = !plus && text_starts_with(digits, "00");
	const char *code = dialled ? digits + 2 : digits;

	if (code[0] == '\0' || code[0] == '0' || strlen(code) != country_code_length(code))
		return false;
	if (!strchr(SEPARATORS, zero[-1]) || country_of(code)->keeps_zero)
		return false;
	return plus || dialled || text_starts_with(zero - 1, "(0)");
}

/* Returns whether the number is written as an international one, other than by a leading 00. */
static bool collect_digits(const char *plain, char digits[static TYPED_MAX_BYTES + 1])
{
	bool plus = strchr(plain, '+');
	bool dropped = false;
	size_t count = 0;

	digits[0] = '\0';
	for (const char *at = strpbrk(plain, DIGITS); at; at = strpbrk(at + 1, DIGITS)) {
		if (*at == '0' && is_trunk_zero(digits, plus, at)) {
			dropped = true;
			continue;
		}
		digits[count++] = *at;
		digits[count] = '\0';
	}
	return plus || (dropped && digits[0] != '0');
}

static bool check_digits(const char *digits, bool international, struct fault *why)
{
	/* China's service numbers are longer than E.164 allows. */
	bool e164 = international && !text_starts_with(digits, "86106");
	unsigned most = e164 ? INTERNATIONAL_MAX_DIGITS : NUMBER_MAX_DIGITS;
	unsigned fewest = international ? INTERNATIONAL_MIN_DIGITS : SHORT_CODE_MIN_DIGITS;
	unsigned count = (unsigned)strlen(digits);

	if (count < fewest)
		return fault_set(why, "the number has too few digits: %u, and it needs at least %u",
		                 count, fewest);
	if (count > most)
		return fault_set(why, "the number has too many digits: %u, and it may have %u",
		                 count, most);
	if (international && digits[0] == '0')
		return fault_set(
			why, "a country code must follow the plus sign, and none begins with 0");
	return true;
}

bool number_parse(const char *typed, size_t length, struct sms_number *number, struct fault *why)
{
	char reduced[TYPED_MAX_BYTES + 1] = "";
	char collected[TYPED_MAX_BYTES + 1] = "";

	/* A fixed-width column pads with spaces. */
	while (length > 0 && typed[length - 1] == ' ')
		length--;
	if (length > TYPED_MAX_BYTES)
		return fault_set(why, "the number is too long: over %d bytes", TYPED_MAX_BYTES);

	const char *plain = reduce(typed, length, reduced);

	if (!check_signs(plain, why))
		return false;

	bool international = collect_digits(plain, collected);
	const char *digits = collected;

	if (text_starts_with(digits, "00") && country_fits(digits + 2)) {
		international = true;
		digits += 2;
	}
	if (!check_digits(digits, international, why))
		return false;
	*number = (struct sms_number){ "+" };
	memcpy(number->text + international, digits, strlen(digits) + 1);
	return true;
}
