/* The whole table of settings, held against what a request over HTTP must never do. */
#include "base/pattern.h"
#include "base/text.h"
#include "config/exposure.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static bool is_named_like(const struct setting *setting, const char *words)
{
	char *expression = text_format("(^|_)(%s)s?($|_)", words);
	struct fault why;
	struct pattern *pattern = pattern_compile(expression, &why);
	bool like = pattern_search(pattern, setting->name, NULL) == PATTERN_MATCHES;

	pattern_free(pattern);
	free(expression);
	return like;
}

static void check_each(bool (*is_safe)(const struct section *, const struct setting *))
{
	for (const struct section *section = sections; section < sections + SECTION_COUNT;
	     section++)
		for (const struct setting *setting = section->settings; setting->name; setting++)
			if (!is_safe(section, setting))
				fail_msg("%s under [%s]", setting->name, section->name);
}

static bool takes_paths_from_the_folder(const struct text_form *form)
{
	struct buffer kept = { 0 };
	struct fault why;
	bool takes = form->read("name", "/the-folder", &kept, &why) &&
	             strstr(buffer_text(&kept), "the-folder");

	buffer_free(&kept);
	return takes;
}

/* A device is held against the system's list of serial ports. */
static bool names_no_file(const struct section *section, const struct setting *setting)
{
	(void)section;
	return !setting->form || setting->form == &form_device || !exposure_may_set(setting) ||
	       !(takes_paths_from_the_folder(setting->form) ||
	         is_named_like(setting, "file|path|folder|dir|directory|command|program|script|"
	                                "library|driver|plugin|certificate|sql|environment"));
}

static void no_program_or_file_can_be_set(void **state)
{
	const struct text_form new_form = { .name = "anything" };

	(void)state;
	check_each(names_no_file);
	assert_false(exposure_may_set(&(struct setting){ .type = &type_text, .form = &new_form }));
}

static bool hides_its_secret(const struct section *section, const struct setting *setting)
{
	static const char *const samples[] = { "SECRET",
		                               "1234",
		                               "x://u:SECRET@h",
		                               "https://u:SECRET@h",
		                               "smpp://u:SECRET@h",
		                               "smtp://u:SECRET@h",
		                               "AT+X=SECRET" };
	bool hides = true;

	(void)section;
	if (!setting->form || !(setting->secret || setting->form->mask ||
	                        is_named_like(setting, "password|secret|token|pin|header|url")))
		return true;
	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		struct outline_entry entry = { .setting = setting, .value = text_new(samples[i]) };
		struct buffer shown = { 0 };
		struct buffer kept = { 0 };
		struct fault why;

		if (setting->form->read(samples[i], "/", &kept, &why))
			hides &= !exposure_show(&entry, "/", &shown) &&
			         !strstr(shown.bytes, "SECRET") &&
			         exposure_holds_secret(&entry, "/");
		buffer_free(&kept);
		buffer_free(&shown);
		free(entry.value);
	}
	return hides;
}

static void no_secret_is_shown(void **state)
{
	(void)state;
	check_each(hides_its_secret);
}

static bool guards_its_address(const struct section *section, const struct setting *setting)
{
	return exposure_steers_secrets(section, setting) ||
	       !is_named_like(setting, "url|host|server|port|address|device|imei|search|tls|ssl|"
	                               "starttls|security|verify|plain|proxy|selector");
}

static void no_address_changes_without_its_secrets(void **state)
{
	(void)state;
	check_each(guards_its_address);
	assert_true(
		exposure_steers_secrets(&sections[SECTION_DATABASE],
	                                &(struct setting){ .name = "new", .type = &type_switch }));
}

static bool keeps_secrets_if_about_receipts(const struct section *section,
                                            const struct setting *setting)
{
	return strncmp(setting->name, "receipt_", strlen("receipt_")) != 0 ||
	       !exposure_steers_secrets(section, setting);
}

static void receipt_settings_change_without_the_password(void **state)
{
	(void)state;
	check_each(keeps_secrets_if_about_receipts);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_program_or_file_can_be_set),
		cmocka_unit_test(no_secret_is_shown),
		cmocka_unit_test(no_address_changes_without_its_secrets),
		cmocka_unit_test(receipt_settings_change_without_the_password),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
