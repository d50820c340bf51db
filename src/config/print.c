#include "config/print.h"

#include "config/settings.h"

#include <string.h>

static void print_setting(const struct setting *setting, const void *values, struct buffer *text)
{
	struct buffer value = { 0 };

	setting->type->format(setting, setting_field(setting, values), &value);
	for (const char *line = buffer_text(&value); *line; line += *line == '\n') {
		size_t length = strcspn(line, "\n");
		char *one = memory_copy(line, length);

		buffer_format(text, "%s = ", setting->name);
		if (setting->form && setting->form->mask)
			setting->form->mask(one, text);
		else
			buffer_add_text(text, setting->secret ? SECRET_MASK : one);
		free(one);
		buffer_add_text(text, "\n");
		line += length;
	}
	buffer_free(&value);
}

void config_print(const struct config *config, struct buffer *text)
{
	for (const struct section *section = sections; section < sections + SECTION_COUNT;
	     section++) {
		for (size_t i = 0; i < section_count(section, config); i++) {
			const void *values = section_values(section, config, i);
			const char *label = section_label(section, values);

			buffer_format(text, "%s[%s%s%s]\n", section == sections ? "" : "\n",
			              section->name, label ? " " : "", label ? label : "");
			for (size_t j = 0; section->settings[j].name; j++)
				print_setting(&section->settings[j], values, text);
		}
	}
}

static void print_row(const struct setting *setting, struct buffer *text)
{
	static const char *const reload_rules[] = {
		[RELOAD_APPLIES] = "applies",
		[RELOAD_REOPENS] = "reopens",
		[RELOAD_NEEDS_RESTART] = "restart",
	};
	const char *name = setting->name;

	buffer_format(text, "| `%s`", name);
	if (setting->secret)
		buffer_format(text, ", `%s_file`, `%s_env`", name, name);
	buffer_add_text(text, " | ");
	setting->type->describe(setting, text);
	buffer_add_text(text, " | ");
	if (setting->preset)
		buffer_format(text, "`%s` ", setting->preset);
	buffer_format(text, "| %s | %s |\n", reload_rules[setting->reload], setting->help);
}

void config_print_reference(struct buffer *text)
{
	buffer_add_text(text, "## Settings\n");
	for (const struct section *section = sections; section < sections + SECTION_COUNT;
	     section++) {
		buffer_format(text, "\n### `[%s%s]`\n\n%s", section->name,
		              section->most ? " NAME" : "", section->help);
		if (section->most)
			buffer_format(text, " There can be up to %zu.", section->most);
		buffer_add_text(text, "\n\n| Setting | Takes | Default | Reload | Meaning |\n"
		                      "|---|---|---|---|---|\n");
		for (const struct setting *setting = section->settings; setting->name; setting++)
			print_row(setting, text);
	}
}
