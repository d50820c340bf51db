#include "base/log.h"
#include "scheduler/state.h"

#include <string.h>

enum {
	LOOK_AHEAD_BYTES = 8 << 20,
	/* Rows for one recipient go one at a time, so more are claimed to keep other modems busy.
	 */
	EXTRA_ALONE = 64,
	MOST_SHARED_PER_MODEM = 8
};

static msec enter(const struct source *source)
{
	pthread_mutex_lock(&source->scheduler->lock);
	return clock_now();
}

static void leave(const struct source *source)
{
	pthread_mutex_unlock(&source->scheduler->lock);
}

struct source *source_open(struct scheduler *scheduler, const char *database, struct waker *waker)
{
	struct source *source = memory_new(1, sizeof *source);

	source->scheduler = scheduler;
	TEXT_COPY(source->name, database);
	source->waker = waker;
	enter(source);
	queue_route(&source->queue, scheduler->config);
	scheduler->sources = memory_grow(scheduler->sources, scheduler->source_count,
	                                 &scheduler->source_capacity, sizeof(struct source *));
	scheduler->sources[scheduler->source_count++] = source;
	leave(source);
	return source;
}

void source_retire(struct source *source)
{
	enter(source);
	source->retiring = true;
	/* Every part ends by its modem's send_timeout. */
	while (source->queue.working)
		pthread_cond_wait(&source->scheduler->part_ended, &source->scheduler->lock);
	leave(source);
}

void source_close(struct source *source)
{
	struct scheduler *scheduler = source->scheduler;

	enter(source);
	for (size_t i = 0; i < scheduler->source_count; i++)
		if (scheduler->sources[i] == source)
			scheduler->sources[i] = scheduler->sources[--scheduler->source_count];
	leave(source);
	queue_free(&source->queue);
	free(source);
}

void source_raise(struct source *source, enum source_signal signal)
{
	if (!(atomic_fetch_or(&source->signals, signal) & signal))
		waker_wake(source->waker);
}

unsigned source_signals(struct source *source, unsigned lowered)
{
	return atomic_fetch_and(&source->signals, ~lowered);
}

size_t source_held(struct source *source)
{
	enter(source);
	size_t count = source->queue.count;
	leave(source);
	return count;
}

void source_renew(struct source *source, struct deadline lease, bool shared)
{
	msec now = enter(source);

	source->lease = lease;
	source->shared = shared;
	if (source_has_surplus(source))
		source_raise(source, SIGNAL_SURPLUS);
	dispatch_wake(source->scheduler, now);
	leave(source);
}

static int64_t target_of(const struct source *source, const struct lane *lane)
{
	return source->shared ? lane->modems : lane->look_ahead;
}

int source_lane_room(const struct source *source, int lane_number, int priority)
{
	const struct lane *lane = &source->scheduler->lanes[lane_number];
	const struct queue *queue = &source->queue;
	const struct queue_lane *held = &queue->lanes[lane_number];

	if (source->retiring || !lane_reaches(source->scheduler, lane, priority))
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
	if (moving < lane->modems && !source->shared)
		room = greatest(room, ahead ? EXTRA_ALONE : 0);
	else if (moving < lane->modems &&
	         ahead - (int64_t)held->waiting < (int64_t)MOST_SHARED_PER_MODEM * lane->modems)
		room = greatest(room, lane->modems - moving);
	room = queue->bytes < LOOK_AHEAD_BYTES ? least(room, spare) : 0;
	return (int)greatest(room, greatest(lane->modems - ahead, 0));
}

static struct modem_set fed_modems(const struct source *source, int priority)
{
	struct modem_set fed = { 0 };

	for (int i = 0; i < source->queue.lane_count; i++) {
		const struct lane *lane = &source->scheduler->lanes[i];

		if (lane_reaches(source->scheduler, lane, priority) &&
		    job_list_rank(&source->queue.lanes[i].ready, priority) >= (size_t)lane->modems)
			modem_set_join(&fed, &lane->serving);
	}
	return fed;
}

void source_room(struct source *source, const struct config *config, int priority, int *room,
                 bool *occupied)
{
	enter(source);
	bool current = config == source->scheduler->config;
	struct modem_set fed = fed_modems(source, priority);

	for (int lane = 0; lane < routes_lane_count(config); lane++) {
		room[lane] = current ? source_lane_room(source, lane, priority) : 0;
		occupied[lane] = current && !source->queue.lanes[lane].all.count &&
		                 modem_set_within(&source->scheduler->lanes[lane].serving, &fed);
	}
	leave(source);
}

void source_note_backlog(struct source *source, bool backlog)
{
	enter(source);
	source->backlog = backlog;
	leave(source);
}

bool source_holds(struct source *source, const struct row_key *key)
{
	enter(source);
	bool holds = queue_find(&source->queue, key);
	leave(source);
	return holds;
}

bool source_add(struct source *source, struct job **jobs, size_t count, const struct fences *fences)
{
	msec now = enter(source);

	for (size_t i = 0; i < count; i++) {
		if (queue_find(&source->queue, &jobs[i]->identity.claim.key))
			job_free(jobs[i]);
		else
			queue_add(&source->queue, jobs[i], source->scheduler->config, now);
	}
	queue_fence(&source->queue, fences->items, fences->count, now);
	dispatch_wake(source->scheduler, now);
	bool fenced = source->queue.fenced;
	leave(source);
	return fenced;
}

static void withdraw(struct source *source, struct job *job)
{
	if (job->state == JOB_WORKING)
		job->withdrawn = true;
	else
		queue_remove(&source->queue, job, clock_now());
}

void source_begin_roll_call(struct source *source)
{
	enter(source);
	source->roll_call++;
	leave(source);
}

bool source_answers(void *context, const struct row_claim *claim)
{
	struct source *source = context;

	enter(source);
	struct job *job = queue_find(&source->queue, &claim->key);
	if (job && text_equal(job->identity.claim.token, claim->token))
		job->listed_in = source->roll_call;
	leave(source);
	return job;
}

static void withdraw_unlisted(void *context, struct job *job)
{
	struct source *source = context;

	if (job->listed_in != source->roll_call)
		withdraw(source, job);
}

void source_end_roll_call(struct source *source)
{
	msec now = enter(source);

	queue_each(&source->queue, withdraw_unlisted, source);
	dispatch_wake(source->scheduler, now);
	leave(source);
}

void source_withdraw(struct source *source, const struct row_key *key)
{
	enter(source);
	struct job *job = queue_find(&source->queue, key);
	if (job)
		withdraw(source, job);
	leave(source);
}

/* Where in a lane's jobs the surplus begins. */
static size_t surplus_start(const struct source *source, int lane_number)
{
	const struct scheduler *scheduler = source->scheduler;
	const struct lane *lane = &scheduler->lanes[lane_number];
	const struct queue_lane *held = &source->queue.lanes[lane_number];
	size_t target = (size_t)target_of(source, lane);
	/* Well above what is claimed, so that rows do not go back and forth. */
	size_t most = source->shared ? 2 * target : 2 * (target + EXTRA_ALONE);
	size_t start = held->all.count;

	if (source->retiring || lane->reach == REACH_NONE)
		return 0;
	if (lane->reach == REACH_URGENT)
		start = job_list_rank(&held->all, scheduler->config->sending.urgent_priority);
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

/* One that waits for its retry stays, so that no other node tries it sooner. */
static bool can_go_back(const struct source *source, const struct job *job)
{
	return job->state != JOB_WORKING && !job->progress.parts_done && !job->start_over &&
	       (job->state != JOB_WAITING || source->retiring);
}

bool source_has_surplus(const struct source *source)
{
	for (int lane = 0; source->queue.count && lane < source->queue.lane_count; lane++) {
		const struct job_list *all = &source->queue.lanes[lane].all;

		for (size_t i = all->count ? surplus_start(source, lane) : 0; i < all->count; i++)
			if (can_go_back(source, all->items[i]))
				return true;
	}
	return false;
}

size_t source_shed(struct source *source, struct row_result *results, int *lanes, size_t limit)
{
	msec now = enter(source);
	size_t count = 0;

	for (int lane = 0; lane < source->queue.lane_count; lane++) {
		const struct job_list *all = &source->queue.lanes[lane].all;
		size_t start = surplus_start(source, lane);

		for (size_t i = all->count; i-- > start && count < limit;) {
			struct job *job = all->items[i];

			if (!can_go_back(source, job))
				continue;
			results[count] = (struct row_result){ .claim = job->identity.claim,
				                              .status = ROW_QUEUED };
			lanes[count++] = lane;
			queue_remove(&source->queue, job, now);
		}
	}
	leave(source);
	return count;
}

void source_note_changes(struct source *source, const struct journal_change *changes,
                         const struct row_result *results, size_t count)
{
	msec now = enter(source);

	for (size_t i = 0; i < count; i++) {
		struct job *job = queue_find(&source->queue, &results[i].claim.key);

		if (!job || job->state != JOB_WAITING || job->start_over ||
		    job->progress.entry != changes[i].entry ||
		    job->progress.parts_done >= changes[i].parts_done)
			continue;
		if (results[i].status != ROW_SENDING) {
			queue_remove(&source->queue, job, now);
			continue;
		}
		job->progress.parts_done = changes[i].parts_done;
		job->progress.failures = 0;
		job->not_before = now;
		job->doubted = false;
		queue_put_back(&source->queue, job, now);
	}
	leave(source);
}

static void list_recipient(void *context, struct job *job)
{
	struct recipients *recipients = context;

	recipients->keys[recipients->count] = job->identity.claim.key;
	recipients->numbers[recipients->count++] = job->identity.to;
}

void source_list_recipients(struct source *source, struct recipients *recipients)
{
	enter(source);
	*recipients = (struct recipients){
		.keys = memory_new(source->queue.count, sizeof *recipients->keys),
		.numbers = memory_new(source->queue.count, sizeof *recipients->numbers)
	};
	queue_each(&source->queue, list_recipient, recipients);
	leave(source);
}

void source_end(struct source *source, const struct job *job, enum row_status status,
                const struct row_error *error)
{
	struct conclusion conclusion = { .identity = job->identity,
		                         .entry = job->progress.entry,
		                         .status = job->doubted ? ROW_UNKNOWN : status,
		                         .error = *error };

	TEXT_COPY(conclusion.database, source->name);
	if (job->progress.parts_done)
		fault_prefix(&conclusion.error.why, "after %d part(s) had left",
		             job->progress.parts_done);
	journal_conclude(source->scheduler->journal, &conclusion);
	source_raise(source, SIGNAL_RESULTS);
	log_warning("message %s of %s: %s (%s): %s", job->identity.claim.key.text, source->name,
	            row_status_name(conclusion.status), error->code, conclusion.error.why.text);
}

void source_conclude(struct source *source, struct job *job, enum row_status status,
                     const struct row_error *error, msec now)
{
	source_end(source, job, status, error);
	queue_remove(&source->queue, job, now);
}

void source_expire(struct source *source, struct job *job, msec now)
{
	struct row_error error;

	row_error_set(&error, "expired", "its time ran out before it could be sent");
	source_conclude(source, job, ROW_EXPIRED, &error, now);
}
