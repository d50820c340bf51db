/* The C types that settings are kept in. */
#include "base/line_syntax.h"
#include "base/text.h"
#include "config/duration.h"
#include "config/nearest.h"
#include "config/settings.h"
#include "sms/split.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistr.h>

static bool refuse(const struct setting *setting, struct fault *why)
{
	struct buffer wanted = { 0 };

	setting->type->describe(setting, &wanted);
	fault_format(why, "it takes %s", buffer_text(&wanted));
	buffer_free(&wanted);
	return false;
}

static bool in_range(const struct setting *setting, int64_t value, struct fault *why)
{
	return (value >= setting->lowest && value <= setting->highest) || refuse(setting, why);
}

static bool parse_number(const struct setting *setting, const char *text, const char *folder,
                         void *field, struct fault *why)
{
	int64_t number = 0;

	(void)folder;
	if (!text_to_number(text, &number))
		return refuse(setting, why);
	*(int *)field = (int)number;
	return in_range(setting, number, why);
}

static void format_number(const struct setting *setting, const void *field, struct buffer *text)
{
	(void)setting;
	buffer_format(text, "%d", *(const int *)field);
}

static void describe_number(const struct setting *setting, struct buffer *text)
{
	buffer_add_text(text, "a whole number");
	if (setting->lowest > INT_MIN)
		buffer_format(text, " from %" PRId64 " to %" PRId64, setting->lowest,
		              setting->highest);
}

const struct value_type type_number = { parse_number, format_number, describe_number, NULL };

static bool parse_duration(const struct setting *setting, const char *text, const char *folder,
                           void *field, struct fault *why)
{
	(void)folder;
	return duration_parse(text, field, why) && in_range(setting, *(msec *)field, why);
}

static void format_duration(const struct setting *setting, const void *field, struct buffer *text)
{
	msec duration = *(const msec *)field;

	if (duration || setting->preset)
		buffer_add_text(text, duration_format(duration).text);
}

static void describe_duration(const struct setting *setting, struct buffer *text)
{
	buffer_format(text, "a duration from %s to %s", duration_format(setting->lowest).text,
	              duration_format(setting->highest).text);
}

const struct value_type type_duration = { parse_duration, format_duration, describe_duration,
	                                  NULL };

static bool parse_switch(const struct setting *setting, const char *text, const char *folder,
                         void *field, struct fault *why)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	(void)folder;
	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (text_alike(text, words[i])) {
			*(bool *)field = i % 2;
			return true;
		}
	}
	return refuse(setting, why);
}

static void format_switch(const struct setting *setting, const void *field, struct buffer *text)
{
	(void)setting;
	buffer_add_text(text, *(const bool *)field ? "yes" : "no");
}

static void describe_switch(const struct setting *setting, struct buffer *text)
{
	(void)setting;
	buffer_add_text(text, "yes or no");
}

const struct value_type type_switch = { parse_switch, format_switch, describe_switch, NULL };

const char *setting_choice(const struct setting *setting, int index)
{
	if (setting->type != &type_language)
		return setting->choices[index];
	return index ? sms_language_name((sms_language)index) : "none";
}

static bool parse_choice(const struct setting *setting, const char *text, const char *folder,
                         void *field, struct fault *why)
{
	struct nearest nearest = { .typed = text };

	(void)folder;
	for (int i = 0; setting_choice(setting, i); i++) {
		if (text_alike(text, setting_choice(setting, i))) {
			*(int *)field = i;
			return true;
		}
		nearest_offer(&nearest, setting_choice(setting, i));
	}
	refuse(setting, why);
	if (nearest.name)
		fault_format(why, "%s; did you mean %s?", why->text, nearest.name);
	return false;
}

static void format_choice(const struct setting *setting, const void *field, struct buffer *text)
{
	buffer_add_text(text, setting_choice(setting, *(const int *)field));
}

static void describe_choice(const struct setting *setting, struct buffer *text)
{
	buffer_add_text(text, setting_choice(setting, 0));
	for (int i = 1; setting_choice(setting, i); i++)
		buffer_format(text, "%s%s", setting_choice(setting, i + 1) ? ", " : " or ",
		              setting_choice(setting, i));
}

const struct value_type type_choice = { parse_choice, format_choice, describe_choice, NULL };
const struct value_type type_language = { parse_choice, format_choice, describe_choice, NULL };

static bool parse_window(const struct setting *setting, const char *text, const char *folder,
                         void *field, struct fault *why)
{
	(void)setting;
	(void)folder;
	return window_parse(text, field, why);
}

static void format_window(const struct setting *setting, const void *field, struct buffer *text)
{
	(void)setting;
	window_format(field, text);
}

static void describe_window(const struct setting *setting, struct buffer *text)
{
	(void)setting;
	buffer_add_text(text, "days and times");
}

const struct value_type type_window = { parse_window, format_window, describe_window, NULL };

static bool has_control(const char *text)
{
	for (; *text; text++)
		if (((uint8_t)*text < ' ' && *text != '\t') || *text == '\x7F')
			return true;
	return false;
}

static bool parse_text(const struct setting *setting, const char *text, const char *folder,
                       void *field, struct fault *why)
{
	struct buffer kept = { 0 };

	if (has_control(text))
		return fault_set(why, "it holds a control character; type the line again");
	if (!setting->form->read(text, folder, &kept, why)) {
		buffer_free(&kept);
		return false;
	}
	free(*(char **)field);
	*(char **)field = kept.bytes;
	return true;
}

static void format_text(const struct setting *setting, const void *field, struct buffer *text)
{
	const char *value = *(char *const *)field;

	if (value || setting->preset)
		buffer_add_text(text, value ? value : "off");
}

static void describe_text(const struct setting *setting, struct buffer *text)
{
	buffer_add_text(text, setting->form->name);
}

static void release_text(void *field)
{
	free(*(char **)field);
	*(char **)field = NULL;
}

const struct value_type type_text = { parse_text, format_text, describe_text, release_text };

static bool parse_item(const struct setting *setting, const char *text, const char *folder,
                       void *field, struct fault *why)
{
	enum {
		MOST_ITEMS = 10000
	};
	struct text_list *list = field;
	char *item = NULL;

	if (list->count == MOST_ITEMS)
		return fault_set(why, "it takes at most %d items", MOST_ITEMS);
	if (!parse_text(setting, text, folder, (void *)&item, why))
		return false;
	list->items = (char **)memory_resize((void *)list->items, list->count + 1, sizeof item);
	list->items[list->count++] = item;
	return true;
}

static bool parse_list(const struct setting *setting, const char *text, const char *folder,
                       void *field, struct fault *why)
{
	const uint8_t *separators = (const uint8_t *)setting->form->separators;
	bool parsed = true;

	while (parsed && *text) {
		size_t length = u8_strcspn((const uint8_t *)text, separators);
		char *raw = syntax_trim(text, length);
		char *item = syntax_value(raw, COMMENT_NEVER);

		parsed = !*item || parse_item(setting, item, folder, field, why);
		text += length + u8_strspn((const uint8_t *)text + length, separators);
		free(item);
		free(raw);
	}
	return parsed && (((struct text_list *)field)->count || refuse(setting, why));
}

static void format_items(const struct setting *setting, const void *field, struct buffer *text)
{
	const char *separator = setting->type == &type_list ? ", " : "\n";
	const struct text_list *list = field;

	for (size_t i = 0; i < list->count; i++)
		buffer_format(text, "%s%s", i ? separator : "", list->items[i]);
}

static void describe_items(const struct setting *setting, struct buffer *text)
{
	buffer_format(text, "%s%s", setting->form->name,
	              setting->type == &type_list ? ", or several with commas"
	                                          : "; may be repeated");
}

static void release_items(void *field)
{
	struct text_list *list = field;

	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free((void *)list->items);
	*list = (struct text_list){ 0 };
}

const struct value_type type_list = { parse_list, format_items, describe_items, release_items };
const struct value_type type_repeated = { parse_item, format_items, describe_items, release_items };
