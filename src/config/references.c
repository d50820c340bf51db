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
