/* What each modem can take just now, and so what each lane can. */
#include "scheduler/state.h"

/* A machine without a battery for its clock starts long before this, in 2024. */
static const msec EARLIEST_TRUE_TIME = 1704067200 * SECOND;

bool channel_slot_is_healthy(const struct channel_slot *slot)
{
	return slot->reach == REACH_ALL && !slot->breaker.failing;
}

int channel_slot_window(const struct channel_slot *slot)
{
	return slot->breaker.failing || slot->limits.min_gap ? 1 : slot->traits.window;
}

static enum reach reach_of(const struct channel_slot *slot, msec now)
{
	if (!slot->usable || slot->paused || slot->scheduler->paused || slot->retiring)
		return REACH_NONE;
	if (slot->obstacle != SPAN_COUNT ||
	    (breaker_only_probes(&slot->breaker, now) && !slot->probe_due))
		return REACH_URGENT;
	return REACH_ALL;
}

bool channel_slot_review(struct channel_slot *slot, msec now)
{
	enum reach before = slot->reach;

	meter_advance(&slot->meter, clock_steady(), clock_wall());
	slot->obstacle =
		meter_obstacle(&slot->meter, &slot->limits, (int)greatest(slot->parts_wanted, 1));
	if (slot->obstacle == SPAN_COUNT)
		slot->parts_wanted = 0;
	slot->usable = slot->info.state == CHANNEL_READY && slot->sim &&
	               !slot->scheduler->journal_failing &&
	               meter_left(&slot->meter, &slot->limits) > 0;
	slot->probe_due = slot->breaker.failing && now >= slot->breaker.next_probe;
	slot->reach = reach_of(slot, now);
	return slot->reach != before;
}

/* The messages that this modem will get through within the look-ahead. */
static int share_of(const struct channel_slot *slot, msec look_ahead, msec now)
{
	enum {
		MOST_WHILE_FAILING = 32
	};
	double pace = slot->message_millis > 0 ? slot->message_millis
	                                       : (double)greatest(SECOND, slot->limits.min_gap);
	int64_t messages =
		greatest((int64_t)((double)look_ahead / pace), channel_slot_window(slot));

	if (slot->reach != REACH_ALL || breaker_only_probes(&slot->breaker, now))
		return 1;
	if (slot->breaker.failing)
		messages = least(messages, MOST_WHILE_FAILING);
	return (int)greatest(least(messages, meter_left(&slot->meter, &slot->limits)), 1);
}

static void enlist(const struct scheduler *scheduler, struct lane *lane,
                   const struct modem_set *members, msec now)
{
	const struct sending_config *sending = &scheduler->config->sending;

	for (size_t i = 0; (i = modem_set_next(members, i)) < CONFIG_MAX_MODEMS; i++) {
		const struct channel_slot *slot = scheduler->placed[i];

		if (!slot || slot->reach == REACH_NONE || modem_set_has(&lane->serving, i))
			continue;
		modem_set_add(&lane->serving, i);
		lane->modems++;
		lane->window += channel_slot_window(slot);
		lane->probe_due |= slot->probe_due;
		lane->healthy += channel_slot_is_healthy(slot);
		lane->look_ahead = (int)least((int64_t)lane->look_ahead +
		                                      share_of(slot, sending->look_ahead, now),
		                              sending->look_ahead_rows);
		if (slot->reach > lane->reach)
			lane->reach = slot->reach;
	}
}

/* True if the lane now takes more than it did. */
static bool lane_review(const struct source *source, struct lane *lane, const struct tm *local,
                        msec now)
{
	const struct scheduler *scheduler = source->scheduler;
	struct lane before = *lane;

	*lane = (struct lane){ .plan = before.plan, .passes_refused = before.passes_refused };
	enlist(scheduler, lane, &lane->plan.members, now);
	for (int backup = lane->plan.backup; backup != NO_LANE && !lane->healthy;
	     backup = source->lanes[backup].plan.backup)
		enlist(scheduler, lane, &source->lanes[backup].plan.members, now);
	lane->window_closed = lane->plan.window->set &&
	                      (scheduler->clock_unset || !window_is_open(lane->plan.window, local));
	if (lane->reach == REACH_ALL && lane->window_closed)
		lane->reach = REACH_URGENT;
	lane->opened_at = before.reach == REACH_ALL ? before.opened_at : now;
	return lane->reach > before.reach || lane->modems > before.modems;
}

void lanes_plan(struct source *source)
{
	struct routes routes = routes_of(source->scheduler->config, source->name);

	queue_route(&source->queue, routes);
	free(source->lanes);
	source->lanes = memory_new((size_t)source->queue.lane_count, sizeof *source->lanes);
	for (int lane = 0; lane < source->queue.lane_count; lane++)
		source->lanes[lane].plan = routes_plan_lane(routes, lane);
	source->waiting.count = 0;
}

static void review_source(struct source *source, const struct tm *local, msec now)
{
	bool wider = false;

	for (int lane = 0; lane < source->queue.lane_count; lane++) {
		wider |= lane_review(source, &source->lanes[lane], local, now);
		refusal_cause_review_lane(source, lane);
	}
	if (wider)
		source_raise(source, SIGNAL_WANTS_ROWS);
	if (source_has_surplus(source, now))
		source_raise(source, SIGNAL_SURPLUS);
}

void lanes_review(struct scheduler *scheduler, msec now)
{
	msec wall = clock_wall();
	struct tm local = clock_local(wall);

	scheduler->clock_unset = wall < EARLIEST_TRUE_TIME;
	for (struct channel_slot *slot = scheduler->slots; slot; slot = slot->next)
		channel_slot_review(slot, now);
	for (size_t i = 0; i < scheduler->source_count; i++)
		review_source(scheduler->sources[i], &local, now);
	dispatch_wake(scheduler, now);
}

bool lane_reaches(const struct scheduler *scheduler, const struct lane *lane, int priority)
{
	return lane->reach >=
	       (priority >= scheduler->config->sending.urgent_priority ? REACH_URGENT : REACH_ALL);
}

struct channel_slot *channel_slot_with_sim(const struct scheduler *scheduler, int64_t sim)
{
	struct channel_slot *slot = scheduler->slots;

	while (slot && (slot->sim != sim || slot->info.state != CHANNEL_READY))
		slot = slot->next;
	return slot;
}
