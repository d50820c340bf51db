/* Which rows a node holds: the room that it has for more, and the surplus that it gives back. */
#include "scheduler/state.h"

enum {
	LOOK_AHEAD_BYTES = 8 << 20,
	/* Rows for one recipient go one at a time, so more are claimed to keep other modems busy.
	 */
	EXTRA_ALONE = 64,
	MOST_SHARED_PER_MODEM = 8,
	MOST_OF_A_FLOOD = 200,
	FEWEST_OF_A_FLOOD = 2,
	REFUSED_KEPT_ALONE = 64 /* as probes for a failing modem */
};

static int64_t target_of(const struct source *source, const struct lane *lane)
{
	return source->shared ? lane->window : lane->look_ahead;
}

static int lane_room(const struct source *source, int lane_number, int priority)
{
	const struct lane *lane = &source->lanes[lane_number];
	const struct queue *queue = &source->queue;
	const struct queue_lane *held = queue_lane(queue, lane_number, STANDING_ORDINARY);

	if (source->retiring || source->limited || !lane_reaches(source->scheduler, lane, priority))
		return 0;
	/* Lower priorities do not count, so an urgent row always finds room. */
	int64_t ahead =
		greatest((int64_t)job_list_rank(&held->all, priority) - (int64_t)held->working, 0);
	int64_t moving = (int64_t)(job_list_rank(&held->ready, priority) + held->working);
	int64_t target = target_of(source, lane);
	int64_t spare = source->scheduler->config->sending.look_ahead_rows - (int64_t)queue->count;
	/* Topping up in steps of an eighth makes fewer and larger claims. */
	int64_t step = least(target / 8, OUTBOX_BATCH);
	int64_t room = least(target - ahead, spare);

	if (room < step)
		room = 0;
	if (moving < lane->window && !source->shared)
		room = greatest(room, ahead ? EXTRA_ALONE : 0);
	else if (moving < lane->window &&
	         ahead - (int64_t)held->waiting < (int64_t)MOST_SHARED_PER_MODEM * lane->window)
		room = greatest(room, lane->window - moving);
	room = queue->bytes < LOOK_AHEAD_BYTES ? least(room, spare) : 0;
	return (int)greatest(room, greatest(lane->window - ahead, 0));
}

static struct modem_set fed_modems(const struct source *source, int priority)
{
	struct modem_set fed = { 0 };

	for (int i = 0; i < source->queue.lane_count; i++) {
		const struct lane *lane = &source->lanes[i];

		if (lane_reaches(source->scheduler, lane, priority) &&
		    job_list_rank(&source->queue.lanes[i].ready, priority) >= (size_t)lane->window)
			modem_set_join(&fed, &lane->serving);
	}
	return fed;
}

void source_room(struct source *source, const struct config *config, int priority, int *room,
                 bool *occupied)
{
	scheduler_lock(source->scheduler);
	bool current = config == source->scheduler->config;
	struct modem_set fed = fed_modems(source, priority);

	for (int lane = 0; lane < routes_lane_count(config); lane++) {
		room[lane] = current ? lane_room(source, lane, priority) : 0;
		occupied[lane] = current && !source->queue.lanes[lane].all.count &&
		                 modem_set_within(&source->lanes[lane].serving, &fed);
	}
	scheduler_unlock(source->scheduler);
}

static size_t flood_share(const struct source *source, const struct lane *lane, int floods)
{
	const struct queue *queue = &source->queue;

	if (source->shared)
		return MOST_SHARED_PER_MODEM;
	int64_t share = least(lane->look_ahead / greatest(lane->modems, floods), MOST_OF_A_FLOOD);
	bool is_full = queue->bytes >= LOOK_AHEAD_BYTES ||
	               queue->count >= (size_t)source->scheduler->config->sending.look_ahead_rows;

	return (size_t)greatest(is_full ? 0 : share, FEWEST_OF_A_FLOOD);
}

static int flood_room(struct source *source, const struct flood *flood, int priority, int floods)
{
	const struct lane *lane = &source->lanes[flood->lane];
	struct line *line = queue_line(&source->queue, &flood->to, priority);

	if (source->retiring || source->limited || !lane_reaches(source->scheduler, lane, priority))
		return 0;
	size_t wanted = flood_share(source, lane, floods);

	if (!line)
		return (int)wanted;
	queue_mark_flood(&source->queue, line);
	line->wanted = (uint16_t)wanted;
	return 2 * (size_t)line->count <= wanted ? (int)(wanted - line->count) : 0;
}

void source_flood_room(struct source *source, const struct config *config, int priority,
                       const struct floods *floods, int *room)
{
	scheduler_lock(source->scheduler);
	for (int place = 0; place < MOST_FLOODS; place++)
		room[place] =
			floods->items[place].active && config == source->scheduler->config
				? flood_room(source, &floods->items[place], priority, floods->count)
				: 0;
	scheduler_unlock(source->scheduler);
}

bool source_wants_more(const struct source *source, const struct job *job)
{
	return job->line->flood ? 2 * job->line->count <= job->line->wanted
	                        : lane_room(source, job->lane, job->priority) > 0;
}

static void sight(struct source *source, int priority, struct found_row *row, msec now)
{
	row->held = queue_find(&source->queue, row->key->text);
	if (row->lane == NO_LANE)
		return;

	const struct lane *lane = &source->lanes[row->lane];
	const struct line *line = queue_line(&source->queue, row->to, priority);
	bool is_failing = lane->reach == REACH_ALL && !lane->healthy;

	row->in_line = line ? line->count : 0;
	row->flood = line && line->flood;
	row->suspect = refusal_cause_suspects(source, row->to, priority, now);
	row->refused = row->suspect && lane->passes_refused;
	source->wants_probe |= row->refused && is_failing;
	row->left_to_others = source->shared && is_failing && !lane->probe_due && !row->old &&
	                      priority < source->scheduler->config->sending.urgent_priority;
}

bool source_assess(struct source *source, const struct config *config, int priority,
                   struct found_row *rows, size_t count, unsigned *rewinds)
{
	msec now = scheduler_lock(source->scheduler);
	bool current = config == source->scheduler->config;

	*rewinds = source->rewinds;
	for (size_t i = 0; current && i < count; i++)
		sight(source, priority, &rows[i], now);
	scheduler_unlock(source->scheduler);
	return current;
}

/* Where the surplus begins among a lane's ordinary jobs, of which those from `start` on are. */
static size_t ordinary_surplus_start(const struct source *source, int lane, size_t start)
{
	const struct queue_lane *held = queue_lane(&source->queue, lane, STANDING_ORDINARY);
	size_t target = (size_t)target_of(source, &source->lanes[lane]);
	/* Well above what is claimed, so that rows do not go back and forth. */
	size_t most = source->shared ? 2 * target : 2 * (target + EXTRA_ALONE);

	if (held->ready.count > most)
		for (size_t i = 0; i < start; i++)
			if (held->all.items[i] == held->ready.items[target])
				start = i;
	if (source->shared)
		start = (size_t)least((int64_t)start,
		                      (int64_t)((MOST_SHARED_PER_MODEM + 2) * target +
		                                held->waiting + held->working));
	return start;
}

static size_t surplus_start(const struct source *source, int lane_number, enum standing standing)
{
	const struct lane *lane = &source->lanes[lane_number];
	const struct job_list *all = &queue_lane(&source->queue, lane_number, standing)->all;
	size_t urgent = job_list_rank(all, source->scheduler->config->sending.urgent_priority);
	size_t start = lane->reach == REACH_URGENT ? urgent : all->count;

	if (source->retiring || lane->reach == REACH_NONE)
		return 0;
	if (standing == STANDING_ORDINARY)
		return ordinary_surplus_start(source, lane_number, start);
	if (standing == STANDING_REFUSED && !lane->healthy && !lane->window_closed)
		return urgent + (source->shared ? 0 : REFUSED_KEPT_ALONE);
	return start;
}

static bool is_untouched(const struct job *job)
{
	return !job->progress.parts_done && !job->start_over;
}

bool job_is_overdue(const struct job *job, msec now)
{
	return now >= job->not_after && is_untouched(job) && !job->doubted;
}

/* One that waits for its retry stays, so that no other node tries it sooner, while we can send. */
static bool keeps_retries(const struct source *source, int lane)
{
	return !source->retiring && (!source->shared || source->lanes[lane].healthy);
}

static bool can_go_back(const struct source *source, const struct job *job, msec now)
{
	if (job->state == JOB_WORKING || !is_untouched(job))
		return false;
	return job->state != JOB_WAITING || source->retiring ||
	       (!keeps_retries(source, job->lane) && !job->doubted &&
	        now >= job->ready_since + CATCH_ALL_DELAY);
}

static bool lane_has_surplus(const struct source *source, int lane, enum standing standing,
                             msec now)
{
	const struct queue_lane *held = queue_lane(&source->queue, lane, standing);

	if (held->all.count == held->working + (keeps_retries(source, lane) ? held->waiting : 0))
		return false;
	for (size_t i = surplus_start(source, lane, standing); i < held->all.count; i++)
		if (can_go_back(source, held->all.items[i], now))
			return true;
	return false;
}

bool source_has_surplus(const struct source *source, msec now)
{
	const struct queue *queue = &source->queue;

	for (enum standing standing = 0; queue->count && standing < queue_standings(queue);
	     standing++)
		for (int lane = 0; lane < queue->lane_count; lane++)
			if (lane_has_surplus(source, lane, standing, now))
				return true;
	return source->has_overdue;
}

struct shedding {
	struct source *source;
	struct row_result *results;
	int *lanes;
	size_t limit;
	size_t count;
	msec now;
};

static void shed(struct shedding *shedding, struct job *job)
{
	struct source *source = shedding->source;
	bool is_passed_over =
		source->lanes[job->lane].passes_refused &&
		refusal_cause_suspects(source, &job->to, job->priority, shedding->now);

	shedding->results[shedding->count] =
		(struct row_result){ .claim = job_claim(job), .status = ROW_QUEUED };
	shedding->lanes[shedding->count++] = is_passed_over ? NO_REWIND : job->lane;
	queue_remove(&source->queue, job, shedding->now);
}

static void shed_if_overdue(void *context, struct job *job)
{
	struct shedding *shedding = context;

	if (shedding->count < shedding->limit && job->state != JOB_WORKING &&
	    job_is_overdue(job, shedding->now))
		shed(shedding, job);
}

static void shed_lane(struct shedding *shedding, int lane, enum standing standing)
{
	const struct source *source = shedding->source;
	const struct job_list *all = &queue_lane(&source->queue, lane, standing)->all;
	size_t start = surplus_start(source, lane, standing);

	for (size_t i = all->count; i-- > start && shedding->count < shedding->limit;)
		if (can_go_back(source, all->items[i], shedding->now))
			shed(shedding, all->items[i]);
}

size_t source_take_surplus(struct source *source, struct row_result *results, int *lanes,
                           size_t limit)
{
	struct shedding shedding = { source, results, .limit = limit,
		                     .now = scheduler_lock(source->scheduler) };

	shedding.lanes = lanes;
	if (source->has_overdue)
		queue_each(&source->queue, shed_if_overdue, &shedding);
	for (enum standing standing = 0; standing < queue_standings(&source->queue); standing++)
		for (int lane = 0; lane < source->queue.lane_count; lane++)
			shed_lane(&shedding, lane, standing);
	scheduler_unlock(source->scheduler);
	return shedding.count;
}
