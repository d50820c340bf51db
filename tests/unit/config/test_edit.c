/* Changes to the text of a configuration file. */
#include "base/text.h"
#include "config/edit.h"
#include "config/outline.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define MODEM (&sections[SECTION_MODEM])

static bool set(struct buffer *text, const char *name, const char *const *values)
{
	struct fault why;
	size_t count = 0;

	while (values[count])
		count++;
	return edit_set(text, MODEM, "m", section_setting(MODEM, name), values, count, &why);
}

static void only_what_must_change_changes(void **state)
{
	static const struct {
		const char *before;
		const char *name;
		const char *values[4];
		const char *after;
	} cases[] = {
		{ "", "baud", { "1" }, "[modem m]\nbaud = 1\n" },
		{ "\uFEFF", "baud", { "1" }, "\uFEFF[modem m]\nbaud = 1\n" },
		{ "# a\r\n# b", "baud", { "1" }, "# a\r\n# b\r\n\r\n[modem m]\r\nbaud = 1\r\n" },
		{ "[modem m]\n\u3000baud\u00A0=\u00A02\u00A0# c",
		  "baud",
		  { "1" },
		  "[modem m]\n\u3000baud\u00A0=\u00A01\u00A0# c" },
		{ "[modem m]", "baud", { "1" }, "[modem m]\nbaud = 1\n" },
		{ "[modem m]\rpin=1\r[http]", "baud", { "1" }, "[modem m]\rpin=1\rbaud=1\r[http]" },
		{ "[Modem \"M\"]\n BAUD:2;c", "baud", { "1" }, "[Modem \"M\"]\n BAUD:1;c" },
		{ "[modem m]\n  device  = x\n\n# next\n[http]\n",
		  "baud",
		  { "1" },
		  "[modem m]\n  device  = x\n  baud    = 1\n\n# next\n[http]\n" },
		{ "[modem m]\npin\t\t= 1\n",
		  "baud",
		  { "1" },
		  "[modem m]\npin\t\t= 1\nbaud\t\t= 1\n" },
		{ "[modem m]\nphone_id = 'a # b'  # c # d \n",
		  "phone_id",
		  { "e" },
		  "[modem m]\nphone_id = e  # c # d \n" },
		{ "[modem m]\nphone_id = 'a'\n",
		  "phone_id",
		  { "a" },
		  "[modem m]\nphone_id = 'a'\n" },
		{ "[modem m]\nphone_id = a ; c\n",
		  "phone_id",
		  { "b ; b" },
		  "[modem m]\nphone_id = \"b ; b\" ; c\n" },
		{ "[modem m]\n pin_file = p # c\n", "pin", { "1" }, "[modem m]\n pin = 1 # c\n" },
		{ "[modem m]\n pin_env = P # c\nbaud = 1\n",
		  "pin",
		  { NULL },
		  "[modem m]\n # c\nbaud = 1\n" },
		{ "[modem m]\n#baud = 2\nbaud = 1\n", "baud", { NULL }, "[modem m]\n#baud = 2\n" },
		{ "[modem n]\nbaud = 1\n", "baud", { NULL }, "[modem n]\nbaud = 1\n" },
		{ "[modem m]\ninit = AT#A\nbaud = 1\n",
		  "init",
		  { "AT#A", "ATB", "ATC" },
		  "[modem m]\ninit = AT#A\ninit = ATB\ninit = ATC\nbaud = 1\n" },
		{ "[modem m]\ninit = ATA\n# c\ninit = ATB\n",
		  "init",
		  { "ATC" },
		  "[modem m]\ninit = ATC\n# c\n" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct buffer text = { 0 };

		buffer_add_text(&text, cases[i].before);
		assert_true(set(&text, cases[i].name, cases[i].values));
		assert_string_equal(buffer_text(&text), cases[i].after);
		buffer_free(&text);
	}
}

static void a_section_goes_and_its_comments_stay(void **state)
{
	static const char *const cases[][2] = {
		{ "[http]\n\n[modem m]\npin = 1\n", "[http]\n" },
		{ "[http]\r\n\r\n[modem m]\r\npin = 1\r\n\r\n[service]",
		  "[http]\r\n\r\n[service]" },
		{ "\uFEFF[modem m]\npin = 1\n\n[http]\n", "\uFEFF[http]\n" },
		{ "# a\n[modem m] # b\n# c\npin = 1 # d\n[http]\n",
		  "# a\n# b\n# c\n# d\n[http]\n" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct buffer text = { 0 };
		struct fault why;

		buffer_add_text(&text, cases[i][0]);
		assert_true(edit_remove_section(&text, MODEM, "m", &why));
		assert_string_equal(buffer_text(&text), cases[i][1]);
		buffer_free(&text);
	}
}

static void add_random_text(struct buffer *text, uint32_t *seed)
{
	static const char *const pieces[] = { "a",      "a",      "odbc:",  "://",    "@",
		                              " ",      " ",      "\t",     "#",      ";",
		                              "=",      "\"",     "'",      "\\",     "[http]",
		                              "\u201C", "\u201D", "\u00A0", "\uFEFF", ",",
		                              "\n",     "\r" };

	do {
		*seed = *seed * 1664525 + 1013904223;
		buffer_add_text(text, pieces[(*seed >> 16) % COUNT_OF(pieces)]);
	} while ((*seed >> 8) % 4);
}

static bool reads_back(const struct section *section, const struct setting *setting,
                       const char *value)
{
	const char *name = section->most ? "x" : NULL;
	struct buffer text = { 0 };
	struct outline outline;
	struct fault why;

	buffer_format(&text, "[%s %s]\n%s%s = \"old\" # kept\n", section->name, name ? name : "",
	              setting->name, setting->secret ? "_file" : "");

	bool taken = edit_set(&text, section, name, setting, &value, 1, &why);
	if (taken) {
		assert_true(outline_read(text.bytes, &outline, &why));
		assert_int_equal(outline.count, 1);
		assert_int_equal(outline.blocks[0].count, 1);
		assert_string_equal(outline.blocks[0].entries[0].value, value);
		assert_non_null(strstr(text.bytes, " # kept\n"));
		outline_free(&outline);
	}
	buffer_free(&text);
	return taken;
}

static void any_value_of_any_setting_reads_back_or_is_refused(void **state)
{
	uint32_t seed = 1;
	int tried = 0;
	int taken = 0;

	(void)state;
	for (const struct section *section = sections; section < sections + SECTION_COUNT;
	     section++)
		for (const struct setting *setting = section->settings; setting->name; setting++)
			for (int i = 0; i < 50; i++, tried++) {
				struct buffer value = { 0 };

				add_random_text(&value, &seed);
				taken += reads_back(section, setting, value.bytes);
				buffer_free(&value);
			}
	assert_in_range(taken, tried / 2, tried - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_must_change_changes),
		cmocka_unit_test(a_section_goes_and_its_comments_stay),
		cmocka_unit_test(any_value_of_any_setting_reads_back_or_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
