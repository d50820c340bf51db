/* A parsed configuration: holding and releasing it, look-ups in it, and comparing two. */
#include "base/text.h"
#include "config/reload.h"
#include "config/settings.h"

#include <stdatomic.h>
#include <string.h>

struct held_config {
	struct config config; /* first, so that one pointer serves for both */
	atomic_int holders;
};

static char *section_array(const struct section *section, const struct config *config)
{
	char *array = NULL;

	memcpy((void *)&array, (const char *)config + section->offset, sizeof array);
	return array;
}

const struct section *section_named(const char *kind)
{
	for (size_t i = 0; i < SECTION_COUNT; i++)
		if (text_alike(sections[i].name, kind))
			return &sections[i];
	return NULL;
}

size_t section_count(const struct section *section, const struct config *config)
{
	size_t count =
		section->most ? *(const size_t *)((const char *)config + section->count_offset) : 1;

	/* The links that follow the modems in their array are no [modem] sections. */
	while (section == &sections[SECTION_MODEM] && count && config->modems[count - 1].smpp)
		count--;
	return count;
}

void *section_values(const struct section *section, const struct config *config, size_t index)
{
	if (!section->most)
		return (char *)config + section->offset;
	return section_array(section, config) + index * section->size;
}

void *section_add(const struct section *section, struct config *config, const char *name)
{
	size_t *count = (size_t *)((char *)config + section->count_offset);
	char *array = memory_resize(section_array(section, config), *count + 1, section->size);
	void *values = memset(array + (*count)++ * section->size, 0, section->size);

	memcpy((char *)config + section->offset, (void *)&array, sizeof array);
	*(char **)values = text_new(name);
	return values;
}

const char *section_label(const struct section *section, const void *values)
{
	return section->most ? *(char *const *)values : NULL;
}

void *section_find(const struct section *section, const struct config *config, const char *name)
{
	for (size_t i = 0; i < section_count(section, config); i++) {
		void *values = section_values(section, config, i);

		if (text_alike(section_label(section, values), name))
			return values;
	}
	return NULL;
}

const struct setting *section_setting(const struct section *section, const char *name)
{
	for (const struct setting *setting = section->settings; setting->name; setting++)
		if (text_alike(setting->name, name))
			return setting;
	return NULL;
}

struct config *config_new(void)
{
	struct held_config *held = memory_new(1, sizeof *held);

	atomic_init(&held->holders, 1);
	return &held->config;
}

struct config *config_hold(struct config *config)
{
	((struct held_config *)config)->holders++;
	return config;
}

static void release_section(const struct section *section, struct config *config)
{
	for (size_t i = 0; i < section_count(section, config); i++) {
		void *values = section_values(section, config, i);

		for (const struct setting *setting = section->settings; setting->name; setting++)
			if (setting->type->release)
				setting->type->release(setting_field(setting, values));
		free((void *)section_label(section, values));
	}
	if (section->most)
		free(section_array(section, config));
}

void config_release(struct config *config)
{
	if (!config || --((struct held_config *)config)->holders)
		return;
	for (size_t i = 0; i < config->database_count; i++)
		free(config->databases[i].phone_ids);
	for (size_t i = 0; i < config->rule_count; i++)
		type_list.release(&config->rules[i].folded_keywords);
	for (size_t i = 0; i < SECTION_COUNT; i++)
		release_section(&sections[i], config);
	free(config->path);
	free(config);
}

const struct database_config *config_database(const struct config *config, const char *name)
{
	return section_find(&sections[SECTION_DATABASE], config, name);
}

const struct modem_config *config_modem(const struct config *config, const char *name)
{
	for (size_t i = 0; i < config->modem_count; i++)
		if (text_alike(config->modems[i].name, name))
			return &config->modems[i];
	return NULL;
}

const struct group_config *config_group(const struct config *config, const char *name)
{
	return section_find(&sections[SECTION_GROUP], config, name);
}

bool config_routes_have(const struct config *config, const struct text_list *routes,
                        const char *modem)
{
	for (size_t i = 0; i < routes->count; i++) {
		const struct group_config *group = config_group(config, routes->items[i]);

		if (group ? text_list_has(&group->modems, modem)
		          : text_alike(routes->items[i], modem))
			return true;
	}
	return false;
}

bool text_list_has(const struct text_list *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (text_alike(list->items[i], text))
			return true;
	return false;
}

bool setting_is_same(const struct setting *setting, const void *a, const void *b)
{
	struct buffer first = { 0 };
	struct buffer second = { 0 };

	setting->type->format(setting, setting_field(setting, a), &first);
	setting->type->format(setting, setting_field(setting, b), &second);

	bool same = text_equal(buffer_text(&first), buffer_text(&second));
	buffer_free(&first);
	buffer_free(&second);
	return same;
}

/* The name of the first setting under `rule` that differs, or NULL. */
static const char *difference(const struct section *section, enum reload_rule rule, const void *a,
                              const void *b)
{
	for (const struct setting *setting = section->settings; setting->name; setting++)
		if (setting->reload == rule && !setting_is_same(setting, a, b))
			return setting->name;
	return NULL;
}

static bool same_phone_ids(const struct database_config *a, const struct database_config *b)
{
	bool same = a->phone_id_count == b->phone_id_count;

	for (size_t i = 0; same && i < a->phone_id_count; i++)
		same = text_equal(a->phone_ids[i].route, b->phone_ids[i].route) &&
		       text_equal(a->phone_ids[i].id, b->phone_ids[i].id);
	return same;
}

bool config_same_database(const struct database_config *a, const struct database_config *b)
{
	return text_equal(a->name, b->name) && same_phone_ids(a, b) &&
	       !difference(&sections[SECTION_DATABASE], RELOAD_REOPENS, a, b);
}

bool config_same_modem(const struct modem_config *a, const struct modem_config *b)
{
	if (!text_equal(a->name, b->name) || !a->smpp != !b->smpp)
		return false;
	return a->smpp ? !difference(&sections[SECTION_SMPP], RELOAD_REOPENS, a->smpp, b->smpp)
	               : !difference(&sections[SECTION_MODEM], RELOAD_REOPENS, a, b);
}

const char *config_needs_restart(const struct config *running, const struct config *next)
{
	const char *name = NULL;

	for (const struct section *section = sections; !name && section < sections + SECTION_COUNT;
	     section++)
		if (!section->most)
			name = difference(section, RELOAD_NEEDS_RESTART,
			                  section_values(section, running, 0),
			                  section_values(section, next, 0));
	return name;
}

static bool is_applied(const struct section *section, const void *running, const void *next)
{
	return text_equal(section_label(section, running), section_label(section, next)) &&
	       !difference(section, RELOAD_APPLIES, running, next) &&
	       !difference(section, RELOAD_REOPENS, running, next);
}

bool config_is_applied(const struct config *running, const struct config *next)
{
	for (const struct section *section = sections; section < sections + SECTION_COUNT;
	     section++) {
		if (section_count(section, running) != section_count(section, next))
			return false;
		for (size_t i = 0; i < section_count(section, next); i++)
			if (!is_applied(section, section_values(section, running, i),
			                section_values(section, next, i)))
				return false;
	}
	return true;
}
