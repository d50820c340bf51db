#include "import/old_config.h"

#include "base/line_syntax.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

void old_config_free(struct old_config *old)
{
	for (struct old_section *section = old->sections; old->count--; section++) {
		for (size_t i = 0; i < section->count; i++) {
			free(section->settings[i].name);
			free(section->settings[i].value);
			free(section->settings[i].place);
			free(section->settings[i].reason);
		}
		free(section->settings);
		free(section->name);
	}
	free(old->sections);
	free(old->folder);
	*old = (struct old_config){ 0 };
}

struct old_section *old_section(const struct old_config *old, const char *name)
{
	for (size_t i = 0; i < old->count; i++)
		if (text_alike(old->sections[i].name, name))
			return &old->sections[i];
	return NULL;
}

struct old_setting *old_take(struct old_section *section, const char *name)
{
	struct old_setting *last = NULL;

	for (size_t i = 0; section && i < section->count; i++) {
		if (!text_alike(section->settings[i].name, name))
			continue;
		if (last && !text_equal(last->value, section->settings[i].value))
			old_lose(last, "it is given again further down");
		last = &section->settings[i];
		if (last->fate == FATE_UNKNOWN)
			last->fate = FATE_CARRIED;
	}
	return last && *last->value ? last : NULL;
}

const char *old_text(struct old_section *section, const char *name)
{
	const struct old_setting *setting = old_take(section, name);

	return setting ? setting->value : NULL;
}

const char *old_peek(const struct old_section *section, const char *name)
{
	for (size_t i = section ? section->count : 0; i--;)
		if (text_alike(section->settings[i].name, name))
			return *section->settings[i].value ? section->settings[i].value : NULL;
	return NULL;
}

bool old_has(const struct old_section *section, const char *name)
{
	return old_peek(section, name);
}

bool old_is_true(const struct old_setting *setting)
{
	return setting && (strchr("1yYtT", *setting->value) || text_alike(setting->value, "on"));
}

bool old_is_false(const struct old_setting *setting)
{
	return setting && (strchr("0nNfF", *setting->value) || text_alike(setting->value, "off"));
}

void old_lose(struct old_setting *setting, const char *format, ...)
{
	va_list arguments;

	if (!setting)
		return;
	va_start(arguments, format);
	char *reason = text_format_list(format, arguments);
	va_end(arguments);
	free(setting->reason);
	setting->reason = reason;
	setting->fate = FATE_LOST;
}

static bool is_among(const char *names, const char *name)
{
	for (size_t length = 0; *names; names += length + (names[length] == ' ')) {
		length = strcspn(names, " ");
		if (names[length - 1] == '*'
		            ? !strncasecmp(name, names, length - 1)
		            : strlen(name) == length && !strncasecmp(name, names, length))
			return true;
	}
	return false;
}

void old_lose_all(struct old_section *section, const char *names, const char *reason)
{
	for (size_t i = 0; section && i < section->count; i++)
		if (section->settings[i].fate == FATE_UNKNOWN &&
		    is_among(names, section->settings[i].name))
			old_lose(&section->settings[i], "%s", reason);
}

void old_not_needed(struct old_section *section, const char *names)
{
	for (size_t i = 0; section && i < section->count; i++)
		if (section->settings[i].fate == FATE_UNKNOWN &&
		    is_among(names, section->settings[i].name))
			section->settings[i].fate = FATE_NOT_NEEDED;
}

void old_mark_restrictions(struct old_section *section, const char *names)
{
	for (size_t i = 0; section && i < section->count; i++)
		section->settings[i].restricts |=
			*section->settings[i].value && is_among(names, section->settings[i].name);
}

struct text_list old_split(const char *text, const char *separators)
{
	struct text_list list = { 0 };
	size_t capacity = 0;

	for (size_t length = 0; text && *text; text += length + (text[length] != '\0')) {
		length = strcspn(text, separators);

		char *item = syntax_trim(text, length);
		if (!*item) {
			free(item);
			continue;
		}
		list.items = (char **)memory_grow((void *)list.items, list.count, &capacity,
		                                  sizeof item);
		list.items[list.count++] = item;
	}
	return list;
}

void old_list_free(struct text_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free((void *)list->items);
}
