#include "http/api/recipients.h"

#include "base/memory.h"
#include "scheduler/routes.h"

#include <string.h>

bool recipients_add(struct recipients *recipients, const struct config *config, const char *typed,
                    size_t length, struct fault *why)
{
	struct sms_number number;

	if (!number_parse(typed, length, &number, why))
		return false;
	if (!routes_allow(config, &number))
		return fault_set(why, "a recipient begins with none of allowed_prefixes");
	for (size_t i = 0; i < recipients->count; i++)
		if (number_same_in(&recipients->items[i], &number, config->sending.country_code))
			return true;
	if (recipients->count == MOST_RECIPIENTS)
		return fault_set(why, "there may be at most %d recipients", MOST_RECIPIENTS);
	recipients->items = memory_grow(recipients->items, recipients->count, &recipients->capacity,
	                                sizeof *recipients->items);
	recipients->items[recipients->count++] = number;
	return true;
}

size_t recipients_add_list(struct recipients *recipients, const struct config *config,
                           const char *list, struct fault *why)
{
	static const char between[] = ", ";
	size_t left_out = 0;

	for (list += strspn(list, between); *list; list += strspn(list, between)) {
		size_t length = strcspn(list, ",");

		left_out += !recipients_add(recipients, config, list, length, why);
		list += length;
	}
	return left_out;
}

size_t recipients_add_json(struct recipients *recipients, const struct config *config,
                           const json_t *value, struct fault *why)
{
	size_t count = json_is_array(value) ? json_array_size(value) : 1;
	size_t left_out = 0;

	for (size_t i = 0; i < count; i++) {
		const char *text =
			json_string_value(json_is_array(value) ? json_array_get(value, i) : value);

		if (!text)
			fault_format(why, "a phone number must be a string");
		left_out += text ? recipients_add_list(recipients, config, text, why) : 1;
	}
	return left_out;
}
