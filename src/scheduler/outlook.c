#include "scheduler/outlook.h"

#include "scheduler/state.h"

/* A start that does not end is a fault. */
static const msec LONGEST_START = 2 * MINUTE;
static const msec LATELY = 5 * SECOND;

enum ability outlook_of_slot(const struct channel_slot *slot)
{
	if (!slot || slot->retiring)
		return ABILITY_STARTING;
	if (slot->info.state == CHANNEL_STARTING && clock_now() - slot->state_since < LONGEST_START)
		return ABILITY_STARTING;
	if (slot->info.state != CHANNEL_READY)
		return ABILITY_DOWN;
	if (slot->paused || slot->scheduler->paused)
		return ABILITY_PAUSED;
	if (slot->obstacle != SPAN_COUNT && slot->obstacle != SPAN_MINUTE)
		return ABILITY_LIMITED;
	if (slot->breaker.failing)
		return ABILITY_FAILING;
	return slot->sim ? ABILITY_SENDS : ABILITY_STARTING;
}

static struct modem_set with_backups(const struct source *source, int lane)
{
	struct modem_set modems = { 0 };

	for (; lane != NO_LANE; lane = source->lanes[lane].plan.backup)
		modem_set_join(&modems, &source->lanes[lane].plan.members);
	return modems;
}

enum ability outlook_of_lane(const struct source *source, int lane)
{
	struct modem_set modems = with_backups(source, lane);
	enum ability best = ABILITY_NO_MODEM;

	for (size_t i = 0; (i = modem_set_next(&modems, i)) < CONFIG_MAX_MODEMS; i++)
		best = (enum ability)greatest(best, outlook_of_slot(source->scheduler->placed[i]));
	return best == ABILITY_SENDS && source->lanes[lane].window_closed ? ABILITY_WINDOW_CLOSED
	                                                                  : best;
}

static bool takes_unrouted_rows(const struct config *config, int lane)
{
	const char *name = routes_lane_name(config, lane);
	const struct group_config *group = name ? config_group(config, name) : NULL;

	return !name || (group && group->prefixes.count);
}

static void look_at(struct source *source, struct outlook *outlook)
{
	const struct scheduler *scheduler = source->scheduler;

	outlook->worst_unrouted = ABILITY_SENDS;
	for (int lane = 0; lane < routes_elsewhere(scheduler->config); lane++) {
		enum ability ability = outlook_of_lane(source, lane);

		modem_set_join(&outlook->modems, &source->lanes[lane].plan.members);
		outlook->any_route = (enum ability)greatest(outlook->any_route, ability);
		if (ability == ABILITY_NO_MODEM || !takes_unrouted_rows(scheduler->config, lane))
			continue;
		outlook->best_unrouted = (enum ability)greatest(outlook->best_unrouted, ability);
		outlook->worst_unrouted = (enum ability)least(outlook->worst_unrouted, ability);
	}
	for (size_t i = 0; (i = modem_set_next(&outlook->modems, i)) < CONFIG_MAX_MODEMS; i++)
		if (outlook_of_slot(scheduler->placed[i]) == ABILITY_SENDS)
			modem_set_add(&outlook->ready, i);
	outlook->confirmed_once = source->send_until.at;
	outlook->confirmed = !source->retiring && !deadline_passed(source->send_until);
	outlook->sent_lately = clock_now() - source->last_sent_at < LATELY;
	if (outlook->confirmed)
		outlook->rows = stalls_flow(source);
}

struct outlook outlook_of(struct scheduler *scheduler, const char *database)
{
	struct outlook outlook = { 0 };

	scheduler_lock(scheduler);
	for (size_t i = 0; i < scheduler->source_count; i++)
		if (text_alike(scheduler->sources[i]->name, database))
			look_at(scheduler->sources[i], &outlook);
	scheduler_unlock(scheduler);
	return outlook;
}

static bool has_rows(const struct source *source, int lane)
{
	for (enum standing standing = 0; standing < queue_standings(&source->queue); standing++)
		if (queue_lane(&source->queue, lane, standing)->all.count)
			return true;
	for (size_t i = 0; i < source->waiting.count; i++)
		if (source->waiting.items[i].lane == lane)
			return true;
	return false;
}

/* Rows that have only just come, and are not held, are taken to have no route. */
static void add_busy_lanes(const struct source *source, struct modem_set *modems,
                           struct finish_facts *facts)
{
	bool found = false;

	for (int lane = source->queue.lane_count - 1; lane >= 0; lane--) {
		if (!has_rows(source, lane) && (lane || found || !source->backlog))
			continue;
		found = true;
		modem_set_join(modems, &source->lanes[lane].plan.members);
		modem_set_join(modems, &source->lanes[lane].serving);
		if (source->lanes[lane].plan.window->set && !source->lanes[lane].window_closed)
			facts->window = source->lanes[lane].plan.window;
	}
}

static void add_limits(const struct scheduler *scheduler, const struct modem_set *modems,
                       enum span span, struct finish_facts *facts)
{
	int64_t limits = 0;
	int64_t left = 0;

	for (size_t i = 0; (i = modem_set_next(modems, i)) < CONFIG_MAX_MODEMS; i++) {
		const struct channel_slot *slot = scheduler->placed[i];
		enum ability ability = outlook_of_slot(slot);

		if (ability != ABILITY_SENDS && (ability != ABILITY_LIMITED || span == SPAN_MINUTE))
			continue;
		int limit = limit_of(&slot->limits, span);
		if (!limit)
			return;
		limits += limit;
		left += greatest(limit - meter_spent(&slot->meter, span), 0);
	}
	facts->limits[span] = limits;
	facts->left[span] = left;
}

bool outlook_allowance(struct scheduler *scheduler, const struct config *config,
                       const char *database, struct finish_facts *facts)
{
	struct modem_set modems = { 0 };

	scheduler_lock(scheduler);
	bool current = config == scheduler->config;
	for (size_t i = 0; current && i < scheduler->source_count; i++)
		if (!*database || text_alike(scheduler->sources[i]->name, database))
			add_busy_lanes(scheduler->sources[i], &modems, facts);
	for (enum span span = 0; span < SPAN_COUNT; span++)
		add_limits(scheduler, &modems, span, facts);
	scheduler_unlock(scheduler);
	return current;
}

bool outlook_sim_use(struct scheduler *scheduler, const char *modem, struct sim_use *use)
{
	scheduler_lock(scheduler);
	const struct channel_slot *slot = scheduler->slots;

	while (slot && (!text_alike(slot->name, modem) || slot->info.state != CHANNEL_READY))
		slot = slot->next;
	if (slot) {
		TEXT_COPY(use->sim, slot->info.sim);
		use->parts_sent = slot->parts_sent;
	}
	scheduler_unlock(scheduler);
	return slot;
}
