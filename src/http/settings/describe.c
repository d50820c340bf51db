#include "http/settings/describe.h"

#include "base/json.h"
#include "base/text.h"
#include "config/duration.h"
#include "config/exposure.h"
#include "config/reload.h"

#include <string.h>

static json_t *list_restarts(const struct config *running, const struct config *next)
{
	json_t *names = json_array();

	for (const struct section *section = sections; next && section < sections + SECTION_COUNT;
	     section++)
		for (const struct setting *each = section->settings; each->name; each++)
			if (!section->most && each->reload == RELOAD_NEEDS_RESTART &&
			    !setting_is_same(each, section_values(section, running, 0),
			                     section_values(section, next, 0)))
				json_array_append_new(names, json_string(each->name));
	return names;
}

json_t *settings_describe_state(const struct settings_file *file, const struct config *running)
{
	return json_pack("{ss ss? so sb so}", "version", file->version, "locked", file->locked,
	                 "detail", file->locked ? json_text("%s", file->why.text) : json_null(),
	                 "applied", file->config && config_is_applied(running, file->config),
	                 "restart", list_restarts(running, file->config));
}

static const char *type_name(const struct value_type *type)
{
	static const struct {
		const struct value_type *type;
		const char *name;
	} names[] = { { &type_number, "number" },   { &type_duration, "duration" },
		      { &type_switch, "switch" },   { &type_choice, "choice" },
		      { &type_language, "choice" }, { &type_window, "window" },
		      { &type_list, "list" },       { &type_repeated, "repeated" } };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (names[i].type == type)
			return names[i].name;
	return "text";
}

static void add_range(const struct setting *setting, json_t *described)
{
	json_t *choices = json_array();

	if (setting->type == &type_number) {
		json_object_set_new(described, "lowest", json_text("%d", (int)setting->lowest));
		json_object_set_new(described, "highest", json_text("%d", (int)setting->highest));
	} else if (setting->type == &type_duration) {
		json_object_set_new(described, "lowest",
		                    json_string(duration_format(setting->lowest).text));
		json_object_set_new(described, "highest",
		                    json_string(duration_format(setting->highest).text));
	} else if (setting->type == &type_choice || setting->type == &type_language) {
		for (int i = 0; setting_choice(setting, i); i++)
			json_array_append_new(choices, json_string(setting_choice(setting, i)));
		json_object_set(described, "choices", choices);
	}
	json_decref(choices);
}

static json_t *describe_setting(const struct setting *setting)
{
	struct buffer takes = { 0 };

	setting->type->describe(setting, &takes);

	json_t *described = json_pack(
		"{ss ss ss ss? ss sb sb sb}", "name", setting->name, "type",
		type_name(setting->type), "takes", buffer_text(&takes), "default", setting->preset,
		"help", setting->help ? setting->help : "", "secret",
		setting->form == &form_password || setting->form == &form_pin, "editable",
		exposure_may_set(setting), "restart", setting->reload == RELOAD_NEEDS_RESTART);
	add_range(setting, described);
	buffer_free(&takes);
	return described;
}

json_t *settings_describe_kinds(void)
{
	json_t *kinds = json_array();

	for (const struct section *section = sections; section < sections + SECTION_COUNT;
	     section++) {
		json_t *settings = json_array();

		for (const struct setting *setting = section->settings; setting->name; setting++)
			json_array_append_new(settings, describe_setting(setting));
		json_array_append_new(kinds, json_pack("{ss sb ss so}", "kind", section->name,
		                                       "named", section->most > 0, "help",
		                                       section->help, "settings", settings));
	}
	return kinds;
}

/* A repeated setting has a line for each value. */
static json_t *describe_value(const struct outline_block *block, const struct outline_entry *first,
                              const char *folder)
{
	static const char *const sources[] = {
		[SOURCE_LINE] = "line", [SOURCE_FILE] = "file", [SOURCE_ENVIRONMENT] = "environment"
	};
	struct buffer shown = { 0 };
	bool whole = true;

	for (const struct outline_entry *each = first; each < block->entries + block->count;
	     each++) {
		if (each->setting != first->setting)
			continue;
		buffer_add_text(&shown, each == first ? "" : "\n");
		whole &= exposure_show(each, folder, &shown);
	}

	json_t *value =
		json_pack("{so sb ss}", "text", json_content(buffer_text(&shown), shown.length),
	                  "hidden", !whole, "source", sources[first->source]);
	buffer_free(&shown);
	return value;
}

static json_t *describe_section(const struct settings_file *file, const struct section *section,
                                const char *name)
{
	const struct outline_block *block = outline_find(&file->outline, section, name);
	json_t *values = json_object();

	for (size_t i = 0; block && i < block->count; i++) {
		const struct outline_entry *entry = &block->entries[i];

		if (!json_object_get(values, entry->setting->name))
			json_object_set_new(values, entry->setting->name,
			                    describe_value(block, entry, file->folder));
	}
	if (!block && section == &sections[SECTION_DATABASE])
		json_object_set_new(values, "url",
		                    json_pack("{so sb ss}", "text",
		                              json_word(file->config->databases[0].url), "hidden",
		                              false, "source", "line"));
	return json_pack("{ss so sb so}", "kind", section->name, "name", json_word(name),
	                 "implicit", !block, "values", values);
}

json_t *settings_describe_sections(const struct settings_file *file)
{
	json_t *all = json_array();

	for (const struct section *section = sections;
	     file->config && section < sections + SECTION_COUNT; section++)
		for (size_t i = 0; i < section_count(section, file->config); i++) {
			const void *values = section_values(section, file->config, i);

			json_array_append_new(
				all,
				describe_section(file, section, section_label(section, values)));
		}
	return all;
}
