#include "support/safe_config.h"

#include "base/json.h"
#include "base/pattern.h"
#include "base/text.h"
#include "config/sections/event_forms.h"
#include "config/settings.h"
#include "support/safe_dialogue.h"

#include <string.h>

static const struct value_type *const harmless_types[] = { &type_number,   &type_duration,
	                                                   &type_switch,   &type_choice,
	                                                   &type_language, &type_window };
static const struct text_form *const harmless_forms[] = { &form_country, &form_cnmi,
	                                                  &form_event_type };

static const char schemes[] = "postgresql postgres mysql mariadb sqlite odbc http https smtp smtps "
			      "smpp smpps "
			      "tcp rfc2217 stream usb";

bool is_plain_device(const char *device)
{
	struct fault why;
	struct pattern *plain = pattern_compile(
		"^(COM\\d{1,3}|/dev/tty[A-Z]{1,4}\\d{1,3}|usb:[0-9a-f]{4}:[0-9a-f]{4}(/"
		"interface=\\d+)?)$",
		&why);
	bool is_plain = plain && pattern_search(plain, device, NULL) == PATTERN_MATCHES;

	pattern_free(plain);
	return is_plain;
}

static bool is_harmless(const struct setting *setting)
{
	for (size_t i = 0; i < COUNT_OF(harmless_types); i++)
		if (setting->type == harmless_types[i])
			return true;
	for (size_t i = 0; i < COUNT_OF(harmless_forms); i++)
		if (setting->form == harmless_forms[i])
			return true;
	return false;
}

static void add_scheme(const char *value, struct buffer *shown)
{
	char *scheme = text_format("%.*s", (int)strcspn(value, ":"), value);

	if (strchr(value, ':') && names_include(schemes, scheme))
		buffer_format(shown, "%s:", scheme);
	buffer_add_text(shown, HIDDEN);
	free(scheme);
}

static void add_aliases(const struct safe_text *safe, char *names, struct buffer *shown)
{
	for (char *rest = NULL, *name = strtok_r(names, ", ", &rest); name;
	     name = strtok_r(NULL, ", ", &rest)) {
		const char *alias = safe_text_alias(safe, name);

		buffer_format(shown, "%s%s", name == names ? "" : ", ", alias ? alias : HIDDEN);
	}
}

static void add_value(const struct safe_text *safe, const struct setting *setting, char *value,
                      struct buffer *shown)
{
	const struct text_form *form = setting->form;

	if (setting->secret && !text_equal(setting->name, "url"))
		buffer_add_text(shown, HIDDEN);
	else if (is_harmless(setting) || text_equal(value, setting->preset) ||
	         (form == &form_device && is_plain_device(value)) ||
	         (form == &form_family && is_product_name(value)))
		buffer_add_text(shown, value);
	else if (form == &form_command)
		safe_dialogue_add(&(struct dialogue_filter){ 0 }, true, value, shown);
	else if (form == &form_name)
		add_aliases(safe, value, shown);
	else
		add_scheme(value, shown);
}

static void add_setting(const struct safe_text *safe, const struct setting *setting,
                        const void *values, json_t *lines)
{
	struct buffer text = { 0 };
	struct buffer shown = { 0 };

	setting->type->format(setting, setting_field(setting, values), &text);
	for (char *rest = NULL, *value = text.length ? strtok_r(text.bytes, "\n", &rest) : NULL;
	     value; value = strtok_r(NULL, "\n", &rest)) {
		buffer_clear(&shown);
		add_value(safe, setting, value, &shown);
		json_array_append_new(lines,
		                      json_text("%s = %s", setting->name, buffer_text(&shown)));
	}
	buffer_free(&shown);
	buffer_free(&text);
}

json_t *safe_config(const struct safe_text *safe, const struct config *config)
{
	json_t *lines = json_array();

	for (const struct section *section = sections; section < sections + SECTION_COUNT;
	     section++) {
		for (size_t i = 0; i < section_count(section, config); i++) {
			const void *values = section_values(section, config, i);
			const char *label = section_label(section, values);

			json_array_append_new(lines,
			                      json_text("[%s%s%s]", section->name, label ? " " : "",
			                                label ? safe_text_alias(safe, label) : ""));
			for (size_t j = 0; section->settings[j].name; j++)
				add_setting(safe, &section->settings[j], values, lines);
		}
	}
	return lines;
}
