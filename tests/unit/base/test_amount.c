#include "base/amount.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* Brackets mark what a pattern has found. Gives the amount as text, or "refused". */
static const char *read_marked(const char *marked, enum decimal_mark mark)
{
	static char result[40];
	size_t start = strcspn(marked, "[");
	size_t length = strcspn(marked, "]") - start - 1;
	char text[120];
	struct fault why;
	double amount = 0;

	snprintf(text, sizeof text, "%.*s%.*s%s", (int)start, marked, (int)length,
	         marked + start + 1, marked + start + length + 2);
	if (!amount_read(text, start, length, mark, &amount, &why))
		return "refused";
	snprintf(result, sizeof result, "%.15g", amount);
	return result;
}

static void amounts_are_read_as_they_are_written(void **state)
{
	static const char *const cases[][2] = {
		{ "[12.34]", "12.34" },
		{ "[12,34]", "12.34" },
		{ "[0]", "0" },
		{ "[-0.00]", "0" },
		{ "[007]", "7" },
		{ "is [5.] Thanks", "5" },
		{ "Rs[.45.50]", "45.5" },
		{ "[1,234.56]", "1234.56" },
		{ "[1.234,56]", "1234.56" },
		{ "[1 234,56]", "1234.56" },
		{ "[1\u00A0234,5]", "1234.5" },
		{ "[1'234.50]", "1234.5" },
		{ "[1,23,456.00]", "123456" },
		{ "[1.234.567]", "1234567" },
		{ "[0,125]", "0.125" },
		{ "[1234.567]", "1234.567" },
		{ "[\u0661\u0662\u066B\u0665]", "12.5" },
		{ "\u4F59\u989D[\uFF11\uFF12.50]\u5143", "12.5" },
		{ "[-5,20]", "-5.2" },
		{ "[\u22125]", "-5" },
		{ "[5.20-]", "-5.2" },
		{ "[-KSh 5]", "-5" },
		{ "is -[5.20]", "-5.2" },
		{ "is -$[5.20]", "-5.2" },
		{ "Bal:- [5.20]", "5.2" },
		{ "[5.20]-valid", "5.2" },
		{ "[1],234.50", "1234.5" },
		{ "12.[50] EUR", "12.5" },
		{ "[12] 100 SMS", "12" },
		{ "[1,234]", "refused" },
		{ "[12.500]", "refused" },
		{ "[]", "refused" },
		{ "[none]", "refused" },
		{ "[12 or 13]", "refused" },
		{ "[12 13]", "refused" },
		{ "[31.12.2030]", "refused" },
		{ "[1,2,3]", "refused" },
		{ "[1234567890123456]", "refused" },
		{ "is [.50]", "0.5" },
		{ "is $.[50]", "0.5" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (strcmp(read_marked(cases[i][0], DECIMAL_EITHER), cases[i][1]) != 0)
			fail_msg("%s gave %s", cases[i][0],
			         read_marked(cases[i][0], DECIMAL_EITHER));
}

static void a_known_decimal_mark_decides(void **state)
{
	(void)state;
	assert_string_equal(read_marked("[12.500]", DECIMAL_POINT), "12.5");
	assert_string_equal(read_marked("[12.500]", DECIMAL_COMMA), "12500");
	assert_string_equal(read_marked("[1,234]", DECIMAL_POINT), "1234");
	assert_string_equal(read_marked("[12,50]", DECIMAL_POINT), "refused");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(amounts_are_read_as_they_are_written),
		cmocka_unit_test(a_known_decimal_mark_decides),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
