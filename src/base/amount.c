#include "base/amount.h"

#include "base/memory.h"

#include <string.h>
#include <unictype.h>
#include <unistr.h>

enum {
	MOST_DIGITS = 15, /* that a double holds exactly */
	ARABIC_DECIMAL_MARK = 0x066B,
	ARABIC_THOUSANDS_MARK = 0x066C
};

/* A character as a digit, '.', ',', '\'' (another thousands mark), ' ', '-', '$' or '?'. */
static char class_of(ucs4_t character)
{
	static const ucs4_t thousands[] = { '\'',   0x2019, 0x00A0,
		                            0x2009, 0x202F, ARABIC_THOUSANDS_MARK,
		                            0 };
	static const ucs4_t minuses[] = { '-', 0x2212, 0x2013, 0xFF0D, 0 };

	if (uc_decimal_value(character) >= 0)
		return (char)('0' + uc_decimal_value(character));
	if (character == '.' || character == ARABIC_DECIMAL_MARK)
		return '.';
	if (character == ',' || character == ' ')
		return (char)character;
	if (character && u32_strchr(thousands, character))
		return '\'';
	if (character && u32_strchr(minuses, character))
		return '-';
	return uc_is_general_category(character, UC_CURRENCY_SYMBOL) ? '$' : '?';
}

static bool is_digit(char class)
{
	return class >= '0' && class <= '9';
}

static bool is_mark(char class)
{
	return class == '.' || class == ',' || class == '\'';
}

/* The classes of a text's characters, and a piece of them. Three '?' pad each end. */
struct piece {
	char *classes;
	size_t from;
	size_t to;
};

static struct piece classify(const char *text, size_t start, size_t length)
{
	size_t size = strlen(text);
	struct piece piece = { memory_new(size + 6, 1), 3, 3 };
	size_t count = 3;

	memset(piece.classes, '?', size + 6);
	for (size_t at = 0; at < size;) {
		ucs4_t character = 0;

		piece.from += at < start;
		piece.to += at < start + length;
		at += (size_t)u8_mbtouc(&character, (const uint8_t *)text + at, size - at);
		piece.classes[count++] = class_of(character);
	}
	return piece;
}

/* Moves the piece's ends to the first and last digit of the number. */
static bool find_digits(struct piece *piece, bool *negative)
{
	const char *classes = piece->classes;
	size_t end = piece->to;

	while (piece->from < piece->to && !is_digit(classes[piece->from]))
		*negative |= classes[piece->from++] == '-';
	while (piece->to > piece->from && !is_digit(classes[piece->to - 1]))
		piece->to--;
	if (piece->from == piece->to)
		return false;
	while (is_digit(classes[piece->from - 1]) ||
	       (is_mark(classes[piece->from - 1]) && is_digit(classes[piece->from - 2])))
		piece->from--;
	while (is_digit(classes[piece->to]) ||
	       (is_mark(classes[piece->to]) && is_digit(classes[piece->to + 1])))
		piece->to++;
	/* .50 has left out its zero, but the point of Rs.50 belongs to the word. */
	if (classes[piece->from - 1] == '.' && strchr(" $-", classes[piece->from - 2]))
		piece->from--;
	*negative |= classes[piece->from - 1 - (classes[piece->from - 1] == '$')] == '-' ||
	             (piece->to < end && classes[piece->to] == '-');
	return true;
}

/* The last group has three digits. In India, those before it have two. */
static bool is_whole_number(const char *number, size_t length)
{
	size_t digits = 0;
	char mark = 0;

	for (size_t i = 0; i < length; i++) {
		if (is_digit(number[i])) {
			digits++;
			continue;
		}
		if (!(is_mark(number[i]) || number[i] == ' ') || number[0] == '0' || digits > 3 ||
		    (mark && (number[i] != mark || digits < 2)))
			return false;
		mark = number[i];
		digits = 0;
	}
	return !mark || digits == 3;
}

/* Whether the number can be read with this decimal mark. */
static bool read_with(const char *number, size_t length, char mark, double *amount)
{
	const char *found = memchr(number, mark, length);
	size_t whole = found ? (size_t)(found - number) : length;
	double digits = 0;
	double divisor = 1;
	int count = 0;

	for (size_t i = 0; i < length; i++) {
		if (i > whole && !is_digit(number[i]))
			return false;
		if (!is_digit(number[i]))
			continue;
		digits = 10 * digits + (number[i] - '0');
		divisor *= i > whole ? 10 : 1;
		count++;
	}
	*amount = digits / divisor;
	return count <= MOST_DIGITS && is_whole_number(number, whole);
}

static bool read_number(const struct piece *piece, enum decimal_mark mark, double *amount,
                        struct fault *why)
{
	const char *number = piece->classes + piece->from;
	size_t length = piece->to - piece->from;
	double with_point = 0;
	double with_comma = 0;
	bool by_point = mark != DECIMAL_COMMA && read_with(number, length, '.', &with_point);
	bool by_comma = mark != DECIMAL_POINT && read_with(number, length, ',', &with_comma);

	if (!by_point && !by_comma)
		return fault_set(why, "it is not one amount");
	if (by_point && by_comma && (with_point < with_comma || with_point > with_comma))
		return fault_set(why, "its mark could stand for thousands or for decimals");
	*amount = by_point ? with_point : with_comma;
	return true;
}

bool amount_read(const char *text, size_t start, size_t length, enum decimal_mark mark,
                 double *amount, struct fault *why)
{
	struct piece piece = classify(text, start, length);
	bool negative = false;
	bool read = find_digits(&piece, &negative) ? read_number(&piece, mark, amount, why)
	                                           : fault_set(why, "it has no digit");

	free(piece.classes);
	if (read && negative && *amount > 0)
		*amount = -*amount;
	return read;
}
