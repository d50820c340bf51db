#include "base/charset.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void other_sets_become_utf8_or_nothing(void **state)
{
	static const char *const cases[][3] = {
		{ "ISO-8859-1", "Gr\xFC\xDF", "Grüß" },
		{ "windows-1251", "\xC4\xE0", "Да" },
		{ "GBK", "\xC4\xE3\xBA\xC3", "你好" },
		{ "GBK", "\xC4\xE3\xBA", NULL },
		{ "ASCII", "a\xFC", NULL },
		{ "ASCII//IGNORE", "a\xFC", NULL },
		{ "no-such-set", "a", NULL },
		{ "", "a", NULL },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		size_t length = strlen(cases[i][1]);
		char *text = charset_to_utf8(cases[i][0], cases[i][1], &length);

		if (cases[i][2]) {
			assert_int_equal(length, strlen(cases[i][2]));
			assert_memory_equal(text, cases[i][2], length);
		} else {
			assert_null(text);
		}
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(other_sets_become_utf8_or_nothing) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
