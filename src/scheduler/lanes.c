/* What each modem can take just now, and so what each lane can. */
#include "scheduler/state.h"

bool seat_is_healthy(const struct seat *seat)
{
	return seat->reach == REACH_ALL && !seat->bench.failing;
}

static enum reach reach_of(const struct seat *seat, msec now)
{
	if (!seat->usable || seat->paused || seat->scheduler->paused || seat->retiring)
		return REACH_NONE;
	if (seat->obstacle != SPAN_COUNT || (seat->bench.failing && now < seat->bench.next_probe))
		return REACH_URGENT;
	return REACH_ALL;
}

bool seat_review(struct seat *seat, msec now)
{
	enum reach before = seat->reach;

	meter_advance(&seat->meter, clock_wall());
	seat->obstacle =
		meter_obstacle(&seat->meter, &seat->limits, (int)greatest(seat->parts_wanted, 1));
	if (seat->obstacle == SPAN_COUNT)
		seat->parts_wanted = 0;
	seat->usable = seat->info.state == CHANNEL_READY && seat->sim &&
	               !seat->scheduler->journal_failing &&
	               meter_left(&seat->meter, &seat->limits) > 0;
	seat->reach = reach_of(seat, now);
	return seat->reach != before;
}

/* The messages that this modem will get through within the look-ahead. */
static int share_of(const struct seat *seat, msec look_ahead)
{
	double pace = seat->message_millis > 0 ? seat->message_millis
	                                       : (double)greatest(SECOND, seat->limits.min_gap);
	int64_t messages = (int64_t)((double)look_ahead / pace);

	if (!seat_is_healthy(seat))
		return 1;
	return (int)greatest(least(messages, meter_left(&seat->meter, &seat->limits)), 1);
}

static void enlist(const struct scheduler *scheduler, struct lane *lane,
                   const struct modem_set *members)
{
	const struct sending_config *sending = &scheduler->config->sending;

	for (size_t i = 0; (i = modem_set_next(members, i)) < CONFIG_MAX_MODEMS; i++) {
		const struct seat *seat = scheduler->placed[i];

		if (!seat || seat->reach == REACH_NONE || modem_set_has(&lane->serving, i))
			continue;
		modem_set_add(&lane->serving, i);
		lane->modems++;
		lane->healthy += seat_is_healthy(seat);
		lane->look_ahead =
			(int)least((int64_t)lane->look_ahead + share_of(seat, sending->look_ahead),
		                   sending->look_ahead_rows);
		if (seat->reach > lane->reach)
			lane->reach = seat->reach;
	}
}

/* True if the lane now takes more than it did. */
static bool lane_review(const struct scheduler *scheduler, struct lane *lane,
                        const struct tm *local)
{
	struct lane before = *lane;

	*lane = (struct lane){ .plan = before.plan };
	enlist(scheduler, lane, &lane->plan.members);
	for (int backup = lane->plan.backup; backup != NO_LANE && !lane->healthy;
	     backup = scheduler->lanes[backup].plan.backup)
		enlist(scheduler, lane, &scheduler->lanes[backup].plan.members);
	if (lane->reach == REACH_ALL && !window_is_open(lane->plan.window, local))
		lane->reach = REACH_URGENT;
	return lane->reach > before.reach || lane->modems > before.modems;
}

void lanes_review(struct scheduler *scheduler, msec now)
{
	struct tm local = clock_local(clock_wall());
	bool wider = false;

	for (struct seat *seat = scheduler->seats; seat; seat = seat->next)
		seat_review(seat, now);
	for (int lane = 0; lane < scheduler->lane_count; lane++)
		wider |= lane_review(scheduler, &scheduler->lanes[lane], &local);
	for (size_t i = 0; i < scheduler->source_count; i++) {
		if (wider)
			source_raise(scheduler->sources[i], SIGNAL_HUNGRY);
		if (source_has_surplus(scheduler->sources[i]))
			source_raise(scheduler->sources[i], SIGNAL_SURPLUS);
	}
	dispatch_wake(scheduler, now);
}

bool lane_reaches(const struct scheduler *scheduler, const struct lane *lane, int priority)
{
	return lane->reach >=
	       (priority >= scheduler->config->sending.urgent_priority ? REACH_URGENT : REACH_ALL);
}

struct seat *seat_with_sim(const struct scheduler *scheduler, int64_t sim)
{
	struct seat *seat = scheduler->seats;

	while (seat && (seat->sim != sim || seat->info.state != CHANNEL_READY))
		seat = seat->next;
	return seat;
}
