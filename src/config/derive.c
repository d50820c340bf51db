#include "config/derive.h"

#include "base/text.h"

void derive_link(struct config *config, const struct smpp_config *link)
{
	config->modems =
		memory_resize(config->modems, config->modem_count + 1, sizeof *config->modems);
	/* The texts stay the link's own. */
	config->modems[config->modem_count++] =
		(struct modem_config){ .name = link->name,
		                       .smpp = link,
		                       .receive = link->bind != SMPP_AS_TRANSMITTER,
		                       .send_timeout = link->send_timeout,
		                       .inbox = link->inbox,
		                       .phone_id = link->phone_id,
		                       .reserved = link->reserved,
		                       .limits = link->limits };
}

void derive_keywords(struct rule_config *rule)
{
	struct text_list *folded = &rule->folded_keywords;

	folded->items = (char **)memory_new(rule->keywords.count, sizeof *folded->items);
	for (; folded->count < rule->keywords.count; folded->count++)
		folded->items[folded->count] = keyword_fold(rule->keywords.items[folded->count]);
}

static size_t place_of(const struct config *config, const char *modem)
{
	return (size_t)(config_modem(config, modem) - config->modems);
}

static void allow_route(const struct config *config, const char *route, struct modem_access *access)
{
	const struct group_config *group = config_group(config, route);

	if (!group)
		access->may_use[place_of(config, route)] = true;
	for (size_t i = 0; group && i < group->modems.count; i++)
		access->may_use[place_of(config, group->modems.items[i])] = true;
}

void derive_access(const struct config *config, struct database_config *database)
{
	struct modem_access *access = &database->access;
	bool has_list = database->modems.count;
	bool has_unreserved = false;

	for (size_t i = 0; i < database->modems.count; i++)
		allow_route(config, database->modems.items[i], access);
	for (size_t i = 0; i < config->modem_count; i++) {
		const struct modem_config *modem = &config->modems[i];

		if (!has_list)
			access->may_use[i] =
				!modem->reserved || text_equal(modem->inbox, database->name);
		has_unreserved |= access->may_use[i] && !modem->reserved;
	}
	/* A list of reserved modems alone gives the database modems of its own, for all its rows.
	 */
	for (size_t i = 0; i < config->modem_count; i++)
		access->takes_unrouted[i] = access->may_use[i] && (!config->modems[i].reserved ||
		                                                   (has_list && !has_unreserved));
}

bool config_route_is_closed(const struct config *config, const struct database_config *database,
                            const char *route)
{
	const struct group_config *group = config_group(config, route);

	if (!group)
		return config_modem(config, route) &&
		       !database->access.may_use[place_of(config, route)];
	for (size_t i = 0; i < group->modems.count; i++)
		if (database->access.may_use[place_of(config, group->modems.items[i])])
			return false;
	return true;
}

static void add_phone_id(struct database_config *database, size_t *capacity, const char *route,
                         const char *id)
{
	if (!id)
		return;
	database->phone_ids = memory_grow(database->phone_ids, database->phone_id_count, capacity,
	                                  sizeof *database->phone_ids);
	database->phone_ids[database->phone_id_count++] = (struct phone_id){ route, id };
}

void derive_phone_ids(const struct config *config, struct database_config *database)
{
	size_t capacity = 0;

	if (database->layout != LAYOUT_GAMMU)
		return;
	for (size_t i = 0; i < config->modem_count; i++)
		add_phone_id(database, &capacity, config->modems[i].name,
		             config->modems[i].phone_id);
	for (size_t i = 0; i < config->group_count; i++)
		add_phone_id(database, &capacity, config->groups[i].name,
		             config->groups[i].phone_id);
	for (size_t i = 0; i < config->group_count; i++) {
		const struct group_config *group = &config->groups[i];

		for (size_t j = 0; j < group->modems.count; j++)
			if (!config_modem(config, group->modems.items[j])->phone_id)
				add_phone_id(database, &capacity, group->modems.items[j],
				             group->phone_id);
	}
}
