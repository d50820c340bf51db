/* Choosing a modem's next job, and a job's modem. Modems pull; waking one is only a hint. */
#include "scheduler/state.h"

/* How long a job waits for the modem that last served its recipient, while that one is idle. */
static const msec AFFINITY_PATIENCE = 500;
/* How long a retry waits for a modem other than the one that failed it. */
static const msec AVOIDANCE_PATIENCE = 5 * SECOND;
/* A modem that is slower than this to answer a wake is busy with something else. */
static const msec WAKE_PATIENCE = 100;
/* Urgent rows serve as probes only when nothing else has come for this long. */
static const msec PROBE_PATIENCE = MINUTE;

static size_t affinity_place(const struct job *job)
{
	return (size_t)number_key(&job->to) % AFFINITY_PLACES;
}

void dispatch_remember(struct channel_slot *slot, const struct job *job)
{
	if (slot->place < CONFIG_MAX_MODEMS)
		slot->scheduler->affinity[affinity_place(job)] = (uint16_t)(slot->place + 1);
}

static bool is_free(const struct channel_slot *slot, msec now)
{
	return slot && slot->idle && now >= channel_slot_next_part_at(slot) &&
	       (!slot->woken_at || now < slot->woken_at + WAKE_PATIENCE);
}

static bool is_open(const struct source *source, msec now)
{
	return !source->retiring && now < source->send_until.at;
}

/* If this is false, it is false for all lower priorities too, among jobs of the same standing. */
static bool reaches(const struct channel_slot *slot, const struct lane *lane, const struct job *job)
{
	bool urgent = job->priority >= slot->scheduler->config->sending.urgent_priority;

	if (slot->place == CONFIG_MAX_MODEMS || !modem_set_has(&lane->serving, slot->place) ||
	    !lane_reaches(slot->scheduler, lane, job->priority) ||
	    slot->reach < (urgent ? REACH_URGENT : REACH_ALL))
		return false;
	if (urgent || !slot->breaker.failing)
		return true;
	/* A refused row makes a poor probe; and untried ones need not wait if no modem is better.
	 */
	return job->line->refused ? slot->probe_due && !lane->healthy
	                          : slot->probe_due || !lane->healthy;
}

static bool suits(const struct channel_slot *slot, const struct lane *lane, const struct job *job,
                  msec now)
{
	bool urgent = job->priority >= slot->scheduler->config->sending.urgent_priority;
	bool has_other = lane->healthy > channel_slot_is_healthy(slot);

	if (slot->breaker.failing && urgent && has_other &&
	    now < slot->breaker.next_probe + PROBE_PATIENCE)
		return false;
	if (job->failed_sim == slot->sim && has_other &&
	    now < job->ready_since + AVOIDANCE_PATIENCE)
		return false;
	return !job_is_overdue(job, now) && limits_ever_allow(&slot->limits, (int)job->plan.parts);
}

static bool fits(const struct channel_slot *slot, const struct job *job)
{
	return meter_obstacle(&slot->meter, &slot->limits, (int)job->plan.parts) == SPAN_COUNT;
}

/* The meter counts a part when it is answered, so those in flight are kept in mind here. */
static bool fits_beside_others(const struct channel_slot *slot, int parts)
{
	return !slot->assigned ||
	       slot->parts_promised + parts <= meter_left(&slot->meter, &slot->limits);
}

static bool could_start(const struct channel_slot *slot, const struct lane *lane,
                        const struct job *job, msec now)
{
	return is_free(slot, now) && reaches(slot, lane, job) && suits(slot, lane, job, now);
}

/* The modem that this job would rather wait a moment for, if any. */
static struct channel_slot *favourite(const struct scheduler *scheduler, const struct lane *lane,
                                      const struct job *job, msec now)
{
	size_t place = scheduler->affinity[affinity_place(job)];
	struct channel_slot *slot = place ? scheduler->placed[place - 1] : NULL;

	return slot && now < job->ready_since + AFFINITY_PATIENCE &&
	                       channel_slot_is_healthy(slot) && could_start(slot, lane, job, now)
	               ? slot
	               : NULL;
}

static void wake(struct channel_slot *slot, msec now)
{
	if (slot->woken_at)
		return;
	slot->woken_at = now;
	slot->wake(slot->worker);
}

/* The best job in a lane that this slot will start, if it goes before `rival`. */
static struct job *best_in_lane(struct channel_slot *slot, const struct lane *lane,
                                const struct job_list *ready, struct job *rival, msec now)
{
	for (size_t i = 0; i < ready->count; i++) {
		struct job *job = ready->items[i];

		if ((rival && !job_goes_before(job, rival)) || !reaches(slot, lane, job))
			break;
		job_restyle(job, slot->traits.style);
		if (!suits(slot, lane, job, now))
			continue;
		if (!fits_beside_others(slot, (int)job->plan.parts))
			break;
		if (!fits(slot, job)) {
			/* Keep the allowance for it, or short messages would overtake it for ever.
			 */
			slot->parts_wanted = (int)job->plan.parts;
			channel_slot_review(slot, now);
			continue;
		}
		struct channel_slot *other = favourite(slot->scheduler, lane, job, now);
		if (!other || other == slot)
			return job;
		wake(other, now);
	}
	return rival;
}

static struct job *best_of_standing(struct channel_slot *slot, const struct source *source,
                                    enum standing standing, struct job *rival, msec now)
{
	const struct queue_lane *held = queue_lane(&source->queue, 0, standing);

	for (int lane = 0; lane < source->queue.lane_count; lane++)
		if (held[lane].ready.count)
			rival = best_in_lane(slot, &source->lanes[lane], &held[lane].ready, rival,
			                     now);
	return rival;
}

/* A flood gets every other turn, and retries that keep failing fewer, while other rows wait. */
static struct job *best_to_start(struct channel_slot *slot, const struct source *source, msec now)
{
	struct job *best = best_of_standing(slot, source, STANDING_ORDINARY, NULL, now);

	if (!source->queue.set_apart)
		return best;

	struct job *flood = best_of_standing(slot, source, STANDING_FLOOD, best, now);
	if (!best || !slot->sent_flood || flood->priority > best->priority)
		best = flood;
	if (best && slot->turns_to_yield)
		return best;

	struct job *retry = best_of_standing(slot, source, STANDING_REFUSED, best, now);
	bool urgent = retry && retry->priority >= slot->scheduler->config->sending.urgent_priority;
	return best && slot->breaker.failing && !urgent ? best : retry;
}

static struct job *best_begun(const struct channel_slot *slot, const struct queue *queue)
{
	for (size_t i = 0; i < queue->begun.count; i++)
		if (queue->begun.items[i]->progress.sim == slot->sim)
			return fits_beside_others(slot, 1) ? queue->begun.items[i] : NULL;
	return NULL;
}

static struct job *best_in_source(struct channel_slot *slot, const struct source *source, msec now)
{
	struct job *begun = best_begun(slot, &source->queue);
	struct job *fresh = best_to_start(slot, source, now);

	return begun && (!fresh || fresh->priority <= begun->priority) ? begun : fresh;
}

/* Databases take turns, whatever their priorities, so that none can crowd out another. */
struct job *dispatch_choose(struct channel_slot *slot, msec now, struct source **source)
{
	const struct scheduler *scheduler = slot->scheduler;

	if (!slot->usable || slot->assigned >= channel_slot_window(slot) ||
	    now < channel_slot_next_part_at(slot) || (slot->retiring && now >= slot->retire_by))
		return NULL;
	for (size_t i = 0; i < scheduler->source_count; i++) {
		*source = scheduler->sources[slot->next_source++ % scheduler->source_count];

		struct job *job = is_open(*source, now) && (*source)->queue.count
		                          ? best_in_source(slot, *source, now)
		                          : NULL;
		if (job)
			return job;
	}
	return NULL;
}

/* The turn moves on with each search, which spreads new recipients over the SIMs. */
static struct channel_slot *next_free(struct scheduler *scheduler, const struct lane *lane,
                                      const struct job *job, const struct modem_set *called,
                                      msec now)
{
	size_t count = scheduler->config->modem_count;

	for (size_t i = 0; i < count; i++) {
		size_t place = scheduler->next_to_wake++ % count;
		struct channel_slot *slot = scheduler->placed[place];

		if (slot && !modem_set_has(called, place) && could_start(slot, lane, job, now))
			return slot;
	}
	return NULL;
}

static void wake_for_lane(struct scheduler *scheduler, const struct lane *lane,
                          const struct job_list *ready, struct modem_set *called, msec now)
{
	/* One job that suits no free modem must not hide the next, but the search has to end. */
	int misses = 0;

	for (size_t i = 0; i < ready->count && misses < 2; i++) {
		struct channel_slot *slot = favourite(scheduler, lane, ready->items[i], now);

		if (!slot || modem_set_has(called, slot->place))
			slot = next_free(scheduler, lane, ready->items[i], called, now);
		if (!slot) {
			misses++;
			continue;
		}
		modem_set_add(called, slot->place);
		wake(slot, now);
	}
}

void dispatch_wake(struct scheduler *scheduler, msec now)
{
	struct modem_set called = { 0 };

	for (size_t i = 0; scheduler->idle_slots && i < scheduler->source_count; i++) {
		const struct queue *queue = &scheduler->sources[i]->queue;

		if (!queue->count || !is_open(scheduler->sources[i], now))
			continue;
		for (size_t j = 0; j < queue->begun.count; j++) {
			struct channel_slot *slot = channel_slot_with_sim(
				scheduler, queue->begun.items[j]->progress.sim);

			if (is_free(slot, now) && slot->usable)
				wake(slot, now);
		}
		for (int list = 0; list < (int)queue_standings(queue) * queue->lane_count; list++)
			if (queue->lanes[list].ready.count)
				wake_for_lane(
					scheduler,
					&scheduler->sources[i]->lanes[list % queue->lane_count],
					&queue->lanes[list].ready, &called, now);
	}
}
