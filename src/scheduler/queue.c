#include "scheduler/queue.h"

#include <string.h>

static size_t key_bucket(const char *key)
{
	return text_hash(key, strlen(key)) % QUEUE_BUCKETS;
}

static size_t line_bucket(const struct sms_number *to)
{
	int64_t key = number_key(to);

	return text_hash(&key, sizeof key) % QUEUE_BUCKETS;
}

struct line *queue_line(const struct queue *queue, const struct sms_number *to, int priority)
{
	struct line *line = queue->lines[line_bucket(to)];

	while (line && (line->first->priority != priority || !number_same(&line->to, to)))
		line = line->same_bucket;
	return line;
}

static enum standing standing_of(const struct line *line)
{
	return line->refused ? STANDING_REFUSED : line->flood ? STANDING_FLOOD : STANDING_ORDINARY;
}

static struct queue_lane *lane_of(const struct queue *queue, const struct job *job)
{
	return queue_lane(queue, job->lane, standing_of(job->line));
}

static struct job_list *ready_list(struct queue *queue, const struct job *job)
{
	return job->progress.parts_done ? &queue->begun : &lane_of(queue, job)->ready;
}

/* The one place where a job's state, and the counts that follow it, change. */
static void enter(struct queue *queue, struct job *job, enum job_state next)
{
	struct queue_lane *lane = lane_of(queue, job);
	size_t working = (size_t)(next == JOB_WORKING) - (job->state == JOB_WORKING);

	if (job->state == JOB_READY)
		job_list_remove(ready_list(queue, job), job);
	if (next == JOB_READY)
		job_list_add(ready_list(queue, job), job);
	lane->waiting += (size_t)(next == JOB_WAITING) - (job->state == JOB_WAITING);
	lane->working += working;
	queue->working += working;
	job->state = next;
}

void queue_take(struct queue *queue, struct job *job)
{
	enter(queue, job, JOB_WORKING);
}

void queue_put_back(struct queue *queue, struct job *job, msec now)
{
	enum job_state next = JOB_READY;

	if (job->earlier || job->fenced)
		next = JOB_HELD_BACK;
	else if (now < job->not_before)
		next = JOB_WAITING;
	if (next == job->state)
		return;
	job->ready_since = now;
	enter(queue, job, next);
}

static bool has_begun(const struct job *job)
{
	return job->state == JOB_WORKING || job->progress.parts_done;
}

static void join_line(struct queue *queue, struct job *job, msec now)
{
	struct line *line = queue_line(queue, &job->to, job->priority);

	if (!line) {
		struct line **bucket = &queue->lines[line_bucket(&job->to)];

		line = memory_new(1, sizeof *line);
		*line = (struct line){ .to = job->to, .moved_at = now, .same_bucket = *bucket };
		*bucket = line;
	}
	job->line = line;
	line->count++;
	job->earlier = line->last;
	while (job->earlier && !has_begun(job->earlier) &&
	       (has_begun(job) || job_goes_before(job, job->earlier)))
		job->earlier = job->earlier->earlier;

	struct job **from_front = job->earlier ? &job->earlier->later : &line->first;
	job->later = *from_front;
	*from_front = job;
	*(job->later ? &job->later->earlier : &line->last) = job;
	if (job->later)
		queue_put_back(queue, job->later, now);
}

static void leave_line(struct queue *queue, struct job *job, msec now)
{
	struct line *line = job->line;

	line->count--;
	if (!job->earlier)
		line->moved_at = now;
	*(job->earlier ? &job->earlier->later : &line->first) = job->later;
	*(job->later ? &job->later->earlier : &line->last) = job->earlier;
	if (job->later)
		queue_put_back(queue, job->later, now);
	if (line->first)
		return;
	struct line **link = &queue->lines[line_bucket(&line->to)];
	while (*link != line)
		link = &(*link)->same_bucket;
	*link = line->same_bucket;
	free(line);
}

struct job *queue_find(const struct queue *queue, const char *key)
{
	struct job *job = queue->by_key[key_bucket(key)];

	while (job && !text_equal(job_key(job), key))
		job = job->same_bucket;
	return job;
}

static void join_lane(struct queue *queue, struct job *job)
{
	job_list_add(&lane_of(queue, job)->all, job);
	queue->set_apart += standing_of(job->line) != STANDING_ORDINARY;
}

static void leave_lane(struct queue *queue, struct job *job)
{
	job_list_remove(&lane_of(queue, job)->all, job);
	queue->set_apart -= standing_of(job->line) != STANDING_ORDINARY;
}

/* Moves the line's jobs to the lists of its new standing, in the states that they have. */
static void mark(struct queue *queue, struct line *line, bool flood, bool refused)
{
	struct line marked = *line;

	marked.flood = flood;
	marked.refused = refused;
	for (struct job *job = line->first; job && standing_of(line) != standing_of(&marked);
	     job = job->later) {
		enum job_state state = job->state;

		enter(queue, job, JOB_HELD_BACK);
		leave_lane(queue, job);
		job->line = &marked;
		join_lane(queue, job);
		enter(queue, job, state);
		job->line = line;
	}
	*line = marked;
}

void queue_mark_flood(struct queue *queue, struct line *line)
{
	mark(queue, line, true, line->refused);
}

void queue_mark_refused(struct queue *queue, struct line *line, bool refused)
{
	if (line->refused != refused)
		mark(queue, line, line->flood, refused);
}

void queue_clear_refused(struct queue *queue, const struct refusals *refusals)
{
	for (size_t i = 0; queue->set_apart && i < QUEUE_BUCKETS; i++)
		for (struct line *line = queue->lines[i]; line; line = line->same_bucket)
			if (line->refused && !refusals_find(refusals, &line->to))
				queue_mark_refused(queue, line, false);
}

void queue_add(struct queue *queue, struct job *job, msec now)
{
	struct job **bucket = &queue->by_key[key_bucket(job_key(job))];

	job->same_bucket = *bucket;
	*bucket = job;
	queue->count++;
	queue->bytes += job->length;
	job->state = JOB_HELD_BACK;
	job->lane = routes_choose(queue->routes, job_route(job), &job->to);
	join_line(queue, job, now);
	join_lane(queue, job);
	queue_put_back(queue, job, now);
}

void queue_remove(struct queue *queue, struct job *job, msec now)
{
	struct job **link = &queue->by_key[key_bucket(job_key(job))];

	enter(queue, job, JOB_HELD_BACK);
	leave_lane(queue, job);
	leave_line(queue, job, now);
	while (*link != job)
		link = &(*link)->same_bucket;
	*link = job->same_bucket;
	queue->count--;
	queue->bytes -= job->length;
	queue->fenced -= job->fenced;
	job_free(job);
}

void queue_each(struct queue *queue, void (*visit)(void *context, struct job *job), void *context)
{
	for (int lane = 0; lane < (int)queue_standings(queue) * queue->lane_count; lane++)
		for (size_t i = queue->lanes[lane].all.count; i-- > 0;)
			visit(context, queue->lanes[lane].all.items[i]);
}

static void free_lanes(struct queue_lane *lanes, int count)
{
	for (int lane = 0; lane < STANDING_COUNT * count; lane++) {
		job_list_free(&lanes[lane].all);
		job_list_free(&lanes[lane].ready);
	}
	free(lanes);
}

void queue_route(struct queue *queue, struct routes routes)
{
	struct queue_lane *old = queue->lanes;
	int old_count = queue->lane_count;

	queue->routes = routes;
	queue->lane_count = routes_lane_count(routes.config);
	queue->lanes = memory_new((size_t)queue->lane_count, STANDING_COUNT * sizeof *queue->lanes);
	queue->working = 0;
	queue->set_apart = 0;
	job_list_free(&queue->begun);
	for (int lane = 0; lane < STANDING_COUNT * old_count; lane++) {
		for (size_t i = 0; i < old[lane].all.count; i++) {
			struct job *job = old[lane].all.items[i];
			enum job_state state = job->state;

			job->state = JOB_HELD_BACK;
			job->lane = routes_choose(routes, job_route(job), &job->to);
			join_lane(queue, job);
			enter(queue, job, state);
		}
	}
	free_lanes(old, old_count);
}

static void discard(void *queue, struct job *job)
{
	queue_remove(queue, job, 0);
}

void queue_free(struct queue *queue)
{
	queue_each(queue, discard, queue);
	job_list_free(&queue->begun);
	free_lanes(queue->lanes, queue->lane_count);
}

struct fencing {
	struct queue *queue;
	msec now;
};

static void set_fence(const struct fencing *fencing, struct job *job, bool fenced)
{
	if (job->fenced == fenced || has_begun(job))
		return;
	job->fenced = fenced;
	fencing->queue->fenced += fenced ? 1 : (size_t)-1;
	queue_put_back(fencing->queue, job, fencing->now);
}

static void lift_fence(void *fencing, struct job *job)
{
	set_fence(fencing, job, false);
}

void queue_fence(struct queue *queue, struct fence *fences, size_t count, msec now)
{
	struct fencing fencing = { queue, now };

	if (queue->fenced)
		queue_each(queue, lift_fence, &fencing);
	for (struct fence *fence = fences; count--; fence++) {
		const struct line *line = queue_line(queue, &fence->to, fence->priority);

		fence->in_the_way = false;
		for (struct job *job = line ? line->first : NULL; job; job = job->later) {
			if (row_key_compare_texts(fence->key.text, job_key(job)) >= 0)
				continue;
			set_fence(&fencing, job, true);
			fence->in_the_way = true;
		}
	}
}
