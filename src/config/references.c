#include "config/references.h"

#include "base/text.h"
#include "config/nearest.h"

#include <string.h>

bool reference_resolve(const struct config *config, enum section_id id, char *name,
                       struct fault *why)
{
	const struct section *section = &sections[id];
	const void *found = section_find(section, config, name);
	struct nearest nearest = { .typed = name };

	if (found) {
		text_copy(name, strlen(name) + 1, section_label(section, found));
		return true;
	}
	for (size_t i = 0; i < section_count(section, config); i++)
		nearest_offer(&nearest, section_label(section, section_values(section, config, i)));
	if (nearest.name)
		return fault_set(why, "there is no [%s %s]; did you mean %s?", section->name, name,
		                 nearest.name);
	return fault_set(why, "there is no [%s %s]; add it, or name another", section->name, name);
}

bool refer(struct draft *draft, const void *values, const char *setting, enum section_id id,
           char *name, struct fault *why)
{
	return !name || reference_resolve(draft->config, id, name, why) ||
	       draft_refuse(draft, values, setting, why, "%s: %s", setting, why->text);
}

bool refer_to_route(struct draft *draft, const void *values, const char *setting, char *name,
                    struct fault *why)
{
	const struct config *config = draft->config;

	return !name || config_group(config, name) ||
	       section_find(&sections[SECTION_SMPP], config, name) ||
	       refer(draft, values, setting, SECTION_MODEM, name, why);
}
