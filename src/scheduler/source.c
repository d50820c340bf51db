#include "scheduler/state.h"

#include <string.h>

static msec enter(const struct source *source)
{
	return scheduler_lock(source->scheduler);
}

static void leave(const struct source *source)
{
	scheduler_unlock(source->scheduler);
}

struct source *source_open(struct scheduler *scheduler, const char *database, struct waker *waker)
{
	struct source *source = memory_new(1, sizeof *source);

	source->scheduler = scheduler;
	TEXT_COPY(source->name, database);
	source->waker = waker;
	msec now = enter(source);
	lanes_plan(source);
	scheduler->sources = memory_grow(scheduler->sources, scheduler->source_count,
	                                 &scheduler->source_capacity, sizeof(struct source *));
	scheduler->sources[scheduler->source_count++] = source;
	lanes_review(scheduler, now);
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
	refusals_free(&source->refusals);
	free(source->waiting.items);
	free(source->lanes);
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

static void add_parts_to_go(void *parts, struct job *job)
{
	*(int64_t *)parts += (int64_t)job->plan.parts - job->progress.parts_done;
}

int64_t source_held_parts(struct source *source)
{
	int64_t parts = 0;

	enter(source);
	queue_each(&source->queue, add_parts_to_go, &parts);
	leave(source);
	return parts;
}

void source_set_limited(struct source *source, bool limited)
{
	enter(source);
	source->limited = limited;
	leave(source);
}

void source_allow_sending(struct source *source, struct deadline send_until, bool shared)
{
	msec now = enter(source);

	source->send_until = send_until;
	source->shared = shared;
	if (source_has_surplus(source, now))
		source_raise(source, SIGNAL_SURPLUS);
	dispatch_wake(source->scheduler, now);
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
	bool holds = queue_find(&source->queue, key->text);
	leave(source);
	return holds;
}

static void add(struct source *source, struct job *job, msec now)
{
	queue_add(&source->queue, job, now);
	if (refusal_cause_suspects(source, &job->to, job->priority, now)) {
		queue_mark_refused(&source->queue, job->line, true);
		refusal_cause_review_lane(source, job->lane);
	}
}

bool source_add(struct source *source, struct job **jobs, size_t count, const struct fences *fences)
{
	msec now = enter(source);

	for (size_t i = 0; i < count; i++) {
		if (queue_find(&source->queue, job_key(jobs[i])))
			job_free(jobs[i]);
		else
			add(source, jobs[i], now);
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

void source_begin_row_check(struct source *source)
{
	enter(source);
	source->row_check++;
	leave(source);
}

bool source_check_row(void *context, const struct row_claim *claim)
{
	struct source *source = context;

	enter(source);
	struct job *job = queue_find(&source->queue, claim->key.text);
	if (job && text_equal(job_token(job), claim->token))
		job->listed_in = source->row_check;
	leave(source);
	return job;
}

static void withdraw_unlisted(void *context, struct job *job)
{
	struct source *source = context;

	if (job->listed_in != source->row_check)
		withdraw(source, job);
}

void source_end_row_check(struct source *source)
{
	msec now = enter(source);

	queue_each(&source->queue, withdraw_unlisted, source);
	dispatch_wake(source->scheduler, now);
	leave(source);
}

void source_withdraw(struct source *source, const struct row_key *key)
{
	enter(source);
	struct job *job = queue_find(&source->queue, key->text);
	if (job)
		withdraw(source, job);
	leave(source);
}

void source_note_changes(struct source *source, const struct journal_change *changes,
                         const struct row_result *results, size_t count)
{
	msec now = enter(source);

	for (size_t i = 0; i < count; i++) {
		struct job *job = queue_find(&source->queue, results[i].claim.key.text);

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

	recipients->keys[recipients->count] = job_claim(job).key;
	recipients->numbers[recipients->count++] = job->to;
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

static void record_end(struct source *source, const struct job *job, enum row_status status,
                       const struct row_error *error)
{
	struct conclusion conclusion = { .identity = job_identity(job),
		                         .entry = job->progress.entry,
		                         .status = job->doubted ? ROW_UNKNOWN : status,
		                         .error = *error };

	TEXT_COPY(conclusion.database, source->name);
	if (job->progress.parts_done)
		fault_prefix(&conclusion.error.why, "after %d part(s) had left",
		             job->progress.parts_done);
	journal_conclude(source->scheduler->journal, &conclusion);
	source_raise(source, SIGNAL_RESULTS);
	scheduler_log(source->scheduler, LOG_WARNING, "message %s of %s: %s (%s): %s", job_key(job),
	              source->name, row_status_name(conclusion.status), error->code,
	              conclusion.error.why.text);
}

void source_end(struct source *source, const struct job *job, enum row_status status,
                const struct row_error *error)
{
	enter(source);
	record_end(source, job, status, error);
	leave(source);
}

void source_conclude(struct source *source, struct job *job, enum row_status status,
                     const struct row_error *error, msec now)
{
	record_end(source, job, status, error);
	queue_remove(&source->queue, job, now);
}

void source_expire(struct source *source, struct job *job, msec now)
{
	struct row_error error;

	row_error_set(&error, "expired", "its time ran out before it could be sent");
	source_conclude(source, job, ROW_EXPIRED, &error, now);
}
