#include "scheduler/state.h"

#include <string.h>

/* A long message waits this long for the SIM that it began on. */
static const msec LONGEST_STRANDED = 15 * MINUTE;
/* The same, where a duplicate is better than no message. */
static const msec STRANDED_BEFORE_STARTING_OVER = 5 * SECOND;

struct scheduler *scheduler_new(struct journal *journal, struct config *config)
{
	struct scheduler *scheduler = memory_new(1, sizeof *scheduler);

	pthread_mutex_init(&scheduler->lock, NULL);
	pthread_cond_init(&scheduler->part_ended, NULL);
	scheduler->journal = journal;
	scheduler_configure(scheduler, config);
	return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
	config_release(scheduler->config);
	pthread_cond_destroy(&scheduler->part_ended);
	pthread_mutex_destroy(&scheduler->lock);
	free(scheduler->sources);
	free(scheduler);
}

msec scheduler_lock(struct scheduler *scheduler)
{
	pthread_mutex_lock(&scheduler->lock);
	return clock_now();
}

void scheduler_unlock(struct scheduler *scheduler)
{
	struct log_line *lines = scheduler->log_lines;
	size_t count = scheduler->log_count;

	scheduler->log_lines = NULL;
	scheduler->log_count = scheduler->log_capacity = 0;
	pthread_mutex_unlock(&scheduler->lock);
	for (size_t i = 0; i < count; i++) {
		log_write(lines[i].level, "%s", lines[i].text);
		free(lines[i].text);
	}
	free(lines);
}

void scheduler_log(struct scheduler *scheduler, enum log_level level, const char *format, ...)
{
	va_list arguments;

	scheduler->log_lines = memory_grow(scheduler->log_lines, scheduler->log_count,
	                                   &scheduler->log_capacity, sizeof(struct log_line));
	va_start(arguments, format);
	scheduler->log_lines[scheduler->log_count++] =
		(struct log_line){ level, text_format_list(format, arguments) };
	va_end(arguments);
}

/* Reconciling finds the row of a job that is dropped here, and fails it with the reason. */
static void drop_if_forbidden(void *context, struct job *job)
{
	struct source *source = context;
	const struct config *config = source->scheduler->config;
	int parts = (int)job->plan.parts;

	if (job->state != JOB_WORKING && !job->progress.parts_done &&
	    (!routes_allow(config, &job->to) || parts > config->sending.max_parts ||
	     !routes_fit_limits(source->queue.routes, job->lane, parts)))
		queue_remove(&source->queue, job, clock_now());
}

void scheduler_configure(struct scheduler *scheduler, struct config *config)
{
	msec now = scheduler_lock(scheduler);
	struct config *old = scheduler->config;

	scheduler->config = config_hold(config);
	memset(scheduler->placed, 0, sizeof scheduler->placed);
	for (struct channel_slot *slot = scheduler->slots; slot; slot = slot->next)
		channel_slot_place(slot);
	for (size_t i = 0; i < scheduler->source_count; i++) {
		struct source *source = scheduler->sources[i];

		lanes_plan(source);
		queue_each(&source->queue, drop_if_forbidden, source);
	}
	lanes_review(scheduler, now);
	scheduler_unlock(scheduler);
	if (old)
		config_release(old);
}

struct config *scheduler_config(struct scheduler *scheduler)
{
	pthread_mutex_lock(&scheduler->lock);
	struct config *config = config_hold(scheduler->config);
	pthread_mutex_unlock(&scheduler->lock);
	return config;
}

struct aging {
	struct source *source;
	msec now;
};

static void start_over(struct queue *queue, struct job *job, msec now)
{
	queue_take(queue, job);
	job->failed_sim = job->progress.sim;
	job->progress.parts_done = 0;
	job->progress.failures = 0;
	job->not_before = now;
	job->stranded_since = 0;
	job->start_over = true;
	queue_put_back(queue, job, now);
}

/* The rest of a message must use the SIM that it began on, or phones will not join its parts. */
static void review_begun(struct source *source, struct job *job, msec now)
{
	const struct scheduler *scheduler = source->scheduler;
	const struct channel_slot *slot = channel_slot_with_sim(scheduler, job->progress.sim);
	bool resend = scheduler->config->sending.on_doubt == DOUBT_RESEND;
	struct row_error error;

	if (slot && !(resend && slot->breaker.failing)) {
		job->stranded_since = 0;
	} else if (!job->stranded_since) {
		job->stranded_since = now;
	} else if (resend && now - job->stranded_since > STRANDED_BEFORE_STARTING_OVER &&
	           source->lanes[job->lane].healthy) {
		start_over(&source->queue, job, now);
	} else if (!resend && now - job->stranded_since > LONGEST_STRANDED) {
		row_error_set(&error, "incomplete", "the SIM that sent them did not come back");
		source_conclude(source, job, ROW_FAILED, &error, now);
	}
}

static void age(void *context, struct job *job)
{
	const struct aging *aging = context;

	if (job->state == JOB_WORKING)
		return;
	if (aging->now >= job->expires_at) {
		source_expire(aging->source, job, aging->now);
		return;
	}
	aging->source->has_overdue |= job_is_overdue(job, aging->now);
	if (job->state == JOB_WAITING)
		queue_put_back(&aging->source->queue, job, aging->now);
	if (job->progress.parts_done)
		review_begun(aging->source, job, aging->now);
}

void scheduler_tick(struct scheduler *scheduler)
{
	struct fault why;
	bool damaged = false;
	bool journal_failing = journal_trouble(scheduler->journal, &damaged, &why);

	struct aging aging = { .now = scheduler_lock(scheduler) };

	scheduler->journal_failing = journal_failing;
	for (size_t i = 0; i < scheduler->source_count; i++) {
		aging.source = scheduler->sources[i];
		aging.source->has_overdue = false;
		queue_each(&aging.source->queue, age, &aging);
		refusal_cause_tick(aging.source, aging.now);
	}
	lanes_review(scheduler, aging.now);
	scheduler_unlock(scheduler);
}

void scheduler_pause(struct scheduler *scheduler, const char *modem, bool paused)
{
	msec now = scheduler_lock(scheduler);

	if (!modem)
		scheduler->paused = paused;
	for (struct channel_slot *slot = scheduler->slots; slot; slot = slot->next)
		if (text_alike(modem, slot->name))
			slot->paused = paused;
	lanes_review(scheduler, now);
	scheduler_unlock(scheduler);
}
