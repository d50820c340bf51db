#include "base/pattern.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void expect(const char *written, const char *text, enum pattern_outcome outcome,
                   const char *part)
{
	struct fault why;
	struct buffer found = { 0 };
	struct pattern *pattern = pattern_compile(written, &why);

	assert_non_null(pattern);
	assert_int_equal(pattern_search(pattern, text, &found), outcome);
	assert_string_equal(buffer_text(&found), part);
	buffer_free(&found);
	pattern_free(pattern);
}

static void the_first_group_is_found(void **state)
{
	(void)state;
	expect("баланс: (\\d+)", "Ваш БАЛАНС: 12 р.", PATTERN_MATCHES, "12");
	expect("(\\d+) EUR|EUR (\\d+)", "EUR 7", PATTERN_MATCHES, "7");
	expect("\\d+", "\xFF 42", PATTERN_MATCHES, "42");
	expect("^stop$", "stopped", PATTERN_MISSES, "");
}

static void a_wrong_or_endless_search_ends(void **state)
{
	struct fault why;

	(void)state;
	assert_null(pattern_compile("(", &why));
	expect("^(a+)+$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!", PATTERN_GAVE_UP, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(the_first_group_is_found),
		                            cmocka_unit_test(a_wrong_or_endless_search_ends) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
