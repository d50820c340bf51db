#include "scheduler/routes.h"

#include "base/buffer.h"
#include "base/text.h"
#include "scheduler/meter.h"

#include <string.h>
#include <strings.h>

enum {
	LANE_ANY = 0
};

void modem_set_join(struct modem_set *set, const struct modem_set *more)
{
	for (size_t i = 0; i < COUNT_OF(set->bits); i++)
		set->bits[i] |= more->bits[i];
}

bool modem_set_within(const struct modem_set *set, const struct modem_set *larger)
{
	for (size_t i = 0; i < COUNT_OF(set->bits); i++)
		if (set->bits[i] & ~larger->bits[i])
			return false;
	return true;
}

size_t modem_set_next(const struct modem_set *set, size_t modem)
{
	for (; modem < CONFIG_MAX_MODEMS; modem = (modem / 64 + 1) * 64) {
		uint64_t rest = set->bits[modem / 64] >> modem % 64;

		if (rest)
			return modem + (size_t)__builtin_ctzll(rest);
	}
	return CONFIG_MAX_MODEMS;
}

static int group_lane(const struct config *config, const struct group_config *group)
{
	return 1 + (int)(group - config->groups);
}

static int first_modem_lane(const struct config *config)
{
	return 1 + (int)config->group_count;
}

static int lane_of_name(const struct config *config, const char *name)
{
	const struct group_config *group = config_group(config, name);

	return group ? group_lane(config, group)
	             : first_modem_lane(config) +
	                       (int)(config_modem(config, name) - config->modems);
}

int routes_elsewhere(const struct config *config)
{
	return first_modem_lane(config) + (int)config->modem_count;
}

int routes_lane_count(const struct config *config)
{
	return routes_elsewhere(config) + 1;
}

struct routes routes_of(const struct config *config, const char *database)
{
	static const struct database_config removed = { 0 };
	const struct database_config *found = config_database(config, database);

	return (struct routes){ config, found ? found : &removed };
}

const char *routes_lane_name(const struct config *config, int lane)
{
	if (lane == LANE_ANY || lane == routes_elsewhere(config))
		return NULL;
	return lane < first_modem_lane(config)
	               ? config->groups[lane - 1].name
	               : config->modems[lane - first_modem_lane(config)].name;
}

static void admit_member(struct routes routes, struct lane_plan *plan, size_t modem)
{
	if (routes.database->access.may_use[modem])
		modem_set_add(&plan->members, modem);
}

struct lane_plan routes_plan_lane(struct routes routes, int lane)
{
	const struct config *config = routes.config;
	struct lane_plan plan = { .backup = NO_LANE, .window = &config->sending.window };

	if (lane == LANE_ANY) {
		for (size_t i = 0; i < config->modem_count; i++)
			if (routes.database->access.takes_unrouted[i])
				modem_set_add(&plan.members, i);
	} else if (lane < first_modem_lane(config)) {
		const struct group_config *group = &config->groups[lane - 1];

		for (size_t i = 0; i < group->modems.count; i++)
			admit_member(routes, &plan,
			             (size_t)(config_modem(config, group->modems.items[i]) -
			                      config->modems));
		if (group->backup)
			plan.backup = lane_of_name(config, group->backup);
		if (group->window.set)
			plan.window = &group->window;
	} else if (lane < routes_elsewhere(config)) {
		admit_member(routes, &plan, (size_t)(lane - first_modem_lane(config)));
	}
	return plan;
}

/* How many characters of the number a prefix accounts for; 0 if it does not match. */
static size_t match(const char *prefix, const struct sms_number *typed, const char *country)
{
	struct sms_number full = number_international(typed, country);
	size_t home = country ? 1 + strlen(country) : 0;
	const char *national = prefix + (prefix[0] == '0');

	if (text_starts_with(full.text, prefix))
		return strlen(prefix);
	if (home && full.text[0] == '+' && text_starts_with(full.text + 1, country) &&
	    text_starts_with(full.text + home, national))
		return home + strlen(national);
	return 0;
}

static size_t longest_match(const struct text_list *prefixes, const struct sms_number *to,
                            const char *country)
{
	size_t longest = 0;

	for (size_t i = 0; i < prefixes->count; i++) {
		size_t length = match(prefixes->items[i], to, country);

		if (length > longest)
			longest = length;
	}
	return longest;
}

static bool group_is_open(struct routes routes, const struct group_config *group)
{
	return !config_route_is_closed(routes.config, routes.database, group->name);
}

static int named_lane(struct routes routes, const char *route)
{
	const struct config *config = routes.config;
	const struct group_config *group = config_group(config, route);

	if (group)
		return group_is_open(routes, group) ? group_lane(config, group)
		                                    : routes_elsewhere(config);
	const struct modem_config *modem = config_modem(config, route);
	return modem && routes.database->access.may_use[modem - config->modems]
	               ? first_modem_lane(config) + (int)(modem - config->modems)
	               : routes_elsewhere(config);
}

int routes_choose(struct routes routes, const char *route, const struct sms_number *to)
{
	const struct config *config = routes.config;
	int lane = LANE_ANY;
	size_t longest = 0;

	if (route)
		return named_lane(routes, route);
	for (size_t i = 0; i < config->group_count; i++) {
		const struct group_config *group = &config->groups[i];
		size_t length = longest_match(&group->prefixes, to, config->sending.country_code);

		if (length > longest && group_is_open(routes, group)) {
			longest = length;
			lane = group_lane(config, group);
		}
	}
	return lane;
}

bool routes_allow(const struct config *config, const struct sms_number *to)
{
	const struct sending_config *sending = &config->sending;

	return !sending->allowed_prefixes.count ||
	       longest_match(&sending->allowed_prefixes, to, sending->country_code);
}

bool routes_fit_limits(struct routes routes, int lane, int parts)
{
	const struct config *config = routes.config;
	bool has_members = false;

	while (parts > 1 && lane != NO_LANE) {
		struct lane_plan plan = routes_plan_lane(routes, lane);

		for (size_t i = 0; (i = modem_set_next(&plan.members, i)) < CONFIG_MAX_MODEMS;
		     i++) {
			if (limits_ever_allow(&config->modems[i].limits, parts))
				return true;
			has_members = true;
		}
		lane = plan.backup;
	}
	return !has_members;
}

char *routes_list(struct routes routes)
{
	struct buffer names = { 0 };

	buffer_add_text(&names, "");
	for (int lane = LANE_ANY + 1; lane < routes_elsewhere(routes.config); lane++) {
		const char *name = routes_lane_name(routes.config, lane);

		if (named_lane(routes, name) == lane)
			buffer_format(&names, "%s\n", name);
	}
	return names.bytes;
}

bool routes_named(const char *names, const char *route)
{
	size_t length = strlen(route);

	for (const char *end; (end = strchr(names, '\n')); names = end + 1)
		if ((size_t)(end - names) == length && strncasecmp(names, route, length) == 0)
			return true;
	return false;
}
