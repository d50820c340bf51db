#include "scheduler/state.h"

#include <sodium.h>

/* A sleeping worker looks for itself this often, in case no wake was meant for it. */
static const msec LONGEST_IDLE = 2 * SECOND;
static const double PACE_WEIGHT = 0.2;

static msec enter(const struct channel_slot *slot)
{
	return scheduler_lock(slot->scheduler);
}

static void leave(const struct channel_slot *slot)
{
	scheduler_unlock(slot->scheduler);
}

static const char *kind_of(const struct channel_slot *slot)
{
	return slot->is_link ? "link" : "modem";
}

static void set_idle(struct channel_slot *slot, bool idle)
{
	slot->scheduler->idle_slots += (size_t)idle - slot->idle;
	slot->idle = idle;
}

struct channel_slot *channel_slot_open(struct scheduler *scheduler,
                                       const struct modem_config *modem,
                                       struct channel_traits traits, bool paused,
                                       void (*wake)(void *worker), void *worker)
{
	struct channel_slot *slot = memory_new(1, sizeof *slot);

	slot->scheduler = scheduler;
	TEXT_COPY(slot->name, modem->name);
	slot->traits = traits;
	slot->sent = memory_new((size_t)traits.window, sizeof *slot->sent);
	slot->is_link = modem->smpp;
	slot->paused = paused;
	slot->wake = wake;
	slot->worker = worker;
	slot->info.state = CHANNEL_STARTING;
	slot->state_since = clock_now();
	slot->next_reference = (uint8_t)randombytes_random();
	enter(slot);
	slot->next = scheduler->slots;
	scheduler->slots = slot;
	channel_slot_place(slot);
	leave(slot);
	return slot;
}

void channel_slot_place(struct channel_slot *slot)
{
	struct scheduler *scheduler = slot->scheduler;
	const struct modem_config *modem = config_modem(scheduler->config, slot->name);

	slot->place = modem ? (size_t)(modem - scheduler->config->modems) : CONFIG_MAX_MODEMS;
	if (!modem)
		return;
	scheduler->placed[slot->place] = slot;
	slot->limits = modem->limits;
	TEXT_COPY(slot->inbox, modem->inbox);
}

msec channel_slot_next_part_at(const struct channel_slot *slot)
{
	return slot->limits.min_gap ? slot->last_part_at + slot->limits.min_gap + 1 : 0;
}

void channel_slot_retire(struct channel_slot *slot, struct deadline by)
{
	msec now = enter(slot);

	slot->retiring = true;
	slot->retire_by = by.at;
	lanes_review(slot->scheduler, now);
	leave(slot);
}

bool channel_slot_has_work(struct channel_slot *slot)
{
	msec now = enter(slot);
	struct source *source = NULL;
	bool has_work = slot->assigned || dispatch_choose(slot, now, &source);

	leave(slot);
	return has_work;
}

void channel_slot_close(struct channel_slot *slot)
{
	struct scheduler *scheduler = slot->scheduler;
	msec now = enter(slot);
	struct channel_slot **link = &scheduler->slots;

	while (*link != slot)
		link = &(*link)->next;
	*link = slot->next;
	if (slot->place < CONFIG_MAX_MODEMS)
		scheduler->placed[slot->place] = NULL;
	set_idle(slot, false);
	lanes_review(scheduler, now);
	leave(slot);
	free(slot->sent);
	free(slot);
}

void channel_slot_note_info(struct channel_slot *slot, const struct channel_info *info)
{
	msec now = enter(slot);

	if (info->state != slot->info.state)
		slot->state_since = now;
	slot->info = *info;
	if (channel_slot_review(slot, now))
		lanes_review(slot->scheduler, now);
	leave(slot);
}

void channel_slot_note_sim(struct channel_slot *slot, int64_t sim, const struct meter *meter)
{
	msec now = enter(slot);

	slot->sim = sim;
	slot->meter = *meter;
	meter_resume(&slot->meter, clock_steady(), clock_wall());
	slot->last_part_at = now - greatest(clock_wall() - meter->last_part_at - 1, 0);
	slot->breaker = (struct breaker){ 0 };
	slot->last_success_at = 0;
	if (channel_slot_review(slot, now))
		lanes_review(slot->scheduler, now);
	leave(slot);
}

static void raise_everywhere(const struct scheduler *scheduler, enum source_signal signal)
{
	for (size_t i = 0; i < scheduler->source_count; i++)
		source_raise(scheduler->sources[i], signal);
}

void channel_slot_note_report(struct channel_slot *slot)
{
	enter(slot);
	raise_everywhere(slot->scheduler, SIGNAL_RESULTS);
	leave(slot);
}

void channel_slot_note_received(struct channel_slot *slot, size_t parts)
{
	enter(slot);
	slot->parts_received += (int64_t)parts;
	raise_everywhere(slot->scheduler, SIGNAL_RECEIVED);
	leave(slot);
}

void channel_slot_inbox(struct channel_slot *slot, char database[static NAME_SIZE])
{
	enter(slot);
	text_copy(database, NAME_SIZE, slot->inbox);
	leave(slot);
}

static void assign(struct channel_slot *slot, struct source *source, struct job *job,
                   struct assignment *assignment, msec now)
{
	const struct sending_config *sending = &slot->scheduler->config->sending;

	queue_take(&source->queue, job);
	*assignment =
		(struct assignment){ source,
		                     source->name,
		                     job,
		                     job->progress,
		                     .start_over = job->start_over,
		                     .parts_to_go = (int)job->plan.parts - job->progress.parts_done,
		                     .max_parts = sending->max_parts,
		                     .began = now,
		                     .to = job->to };
	/* Only a mobile network knows what country a national number is in. */
	if (slot->is_link)
		assignment->to = number_international(&job->to, sending->country_code);
	if (!slot->busy_since)
		slot->busy_since = now;
	slot->assigned++;
	slot->parts_promised += assignment->parts_to_go;
	/* A retry keeps its reference: a report may yet show that the earlier try is the first
	 * part. */
	if (job->start_over || job->progress.sim != slot->sim) {
		assignment->progress.sim = slot->sim;
		assignment->progress.reference = job->plan.parts > 1 ? slot->next_reference++ : 0;
	}
	if (!job->progress.entry) {
		assignment->recipient_limit = sending->recipient_limit;
		assignment->recipient_period = sending->recipient_period;
	}
	if (source->backlog && source_wants_more(source, job))
		source_raise(source, SIGNAL_WANTS_ROWS);
}

bool channel_slot_take(struct channel_slot *slot, struct assignment *assignment,
                       struct deadline *idle_until)
{
	msec now = enter(slot);
	struct source *source = NULL;
	struct job *job = NULL;

	while ((job = dispatch_choose(slot, now, &source)) && now >= job->expires_at)
		source_expire(source, job, now);
	set_idle(slot, !job);
	slot->woken_at = 0;
	if (job) {
		assign(slot, source, job, assignment, now);
		dispatch_wake(slot->scheduler, now);
	} else if (!slot->assigned) {
		slot->busy_since = 0;
	}
	idle_until->at = now + LONGEST_IDLE;
	if (now < channel_slot_next_part_at(slot))
		idle_until->at = least(idle_until->at, channel_slot_next_part_at(slot));
	leave(slot);
	return job;
}

bool channel_slot_may_go(struct channel_slot *slot, const struct assignment *assignment)
{
	msec now = enter(slot);
	bool may = !assignment->job->withdrawn && now < assignment->source->send_until.at &&
	           now < assignment->job->expires_at && !job_is_overdue(assignment->job, now);

	leave(slot);
	return may;
}

/* The worker will ask again at once, so it counts as woken. */
static void end_assignment(struct channel_slot *slot, const struct assignment *assignment, msec now)
{
	slot->assigned--;
	slot->parts_promised -= assignment->parts_to_go;
	set_idle(slot, true);
	slot->woken_at = now;
	pthread_cond_broadcast(&slot->scheduler->part_ended);
}

/* Call before `last_part_at` moves. With several in flight, it is the time between answers. */
static void note_pace(struct channel_slot *slot, const struct assignment *assignment, msec now)
{
	int window = channel_slot_window(slot);
	msec since =
		window > 1 ? greatest(slot->last_part_at, slot->busy_since) : assignment->began;
	int tries = (int)assignment->job->plan.parts / job_span(assignment->job);
	/* The clock has whole milliseconds, and no part takes none. */
	double sample = ((double)(now - since + slot->limits.min_gap) + 0.5 / window) * tries;

	slot->message_millis += slot->message_millis > 0
	                                ? PACE_WEIGHT / window * (sample - slot->message_millis)
	                                : sample;
}

struct rejoining {
	int64_t sim;
	msec retry_by;
};

static void hasten(void *context, struct job *job)
{
	const struct rejoining *rejoining = context;

	if (job->failed_sim == rejoining->sim)
		job->not_before = least(job->not_before, rejoining->retry_by);
}

/* What the modem failed need not wait through a long back-off now that it works. */
static void rejoin(const struct channel_slot *slot, msec now)
{
	struct rejoining rejoining = { slot->sim, now + CATCH_ALL_DELAY };

	scheduler_log(slot->scheduler, LOG_INFO, "%s %s sends again, and rejoins the rotation",
	              kind_of(slot), slot->name);
	for (size_t i = 0; i < slot->scheduler->source_count; i++)
		queue_each(&slot->scheduler->sources[i]->queue, hasten, &rejoining);
	/* The same bad rows may have stopped the others, so they probe while good ones are here. */
	for (struct channel_slot *other = slot->scheduler->slots; other; other = other->next)
		if (other->breaker.failing && !breaker_only_probes(&other->breaker, now))
			other->breaker.next_probe = now;
}

/* `rotated` says that the modem has just left or rejoined the rotation. */
static void note_try(struct channel_slot *slot, const struct submit_result *result, int span,
                     bool rotated, msec now)
{
	slot->last_part_at = now;
	if (result->outcome == SUBMIT_ACCEPTED) {
		slot->parts_sent += span;
	} else {
		slot->parts_failed++;
		slot->last_failure = result->why;
	}
	if (rotated && slot->breaker.failing)
		scheduler_log(slot->scheduler, LOG_WARNING,
		              "%s %s keeps failing, and leaves the rotation: %s", kind_of(slot),
		              slot->name, result->why.text);
	else if (rotated)
		rejoin(slot, now);
}

static bool is_refusal(enum submit_outcome outcome)
{
	return outcome == SUBMIT_TEMPORARY || outcome == SUBMIT_REFUSED ||
	       outcome == SUBMIT_PERMANENT || outcome == SUBMIT_CATCH_ALL;
}

static struct verdict judge_part(const struct channel_slot *slot,
                                 const struct assignment *assignment,
                                 const struct submit_result *result, enum evidence evidence,
                                 msec now)
{
	const struct scheduler *scheduler = slot->scheduler;
	const struct job *job = assignment->job;
	const struct sending_config *sending = &scheduler->config->sending;
	bool has_other =
		assignment->source->lanes[job->lane].healthy > channel_slot_is_healthy(slot);
	struct try_facts facts = {
		.failures = job->progress.failures,
		.never_again = result->never_again,
		.doubted = job->doubted,
		.has_other = has_other && !job->progress.parts_done,
		.modem_failing = slot->breaker.failing,
		.evidence = evidence,
		.throttled_for = job->throttled_since ? now - job->throttled_since : 0,
		.last_resort = slot->breaker.failing && !has_other &&
		               job->priority >= sending->urgent_priority,
	};

	return retry_verdict(result->outcome, &facts, sending);
}

static void record(struct channel_slot *slot, const struct assignment *assignment,
                   const struct submit_result *result, const struct verdict *verdict,
                   struct part_result *part)
{
	struct job *job = assignment->job;
	bool accepted = verdict->state == ATTEMPT_ACCEPTED;

	job->progress = assignment->progress;
	job->progress.parts_done += accepted ? job_span(job) : 0;
	job->progress.failures = verdict->failures;
	job->start_over = false;
	job->doubted = !accepted && (job->doubted || result->outcome == SUBMIT_IN_DOUBT);

	*part = (struct part_result){ job->progress,
		                      verdict->state,
		                      result->reference,
		                      verdict->status,
		                      .at = clock_wall(),
		                      .span = job_span(job),
		                      .completes = job->progress.parts_done == (int)job->plan.parts,
		                      .by_link = slot->is_link };
	TEXT_COPY(part->id, result->id);
	part->retry_at = verdict->delay ? part->at + verdict->delay : 0;
	if (verdict->error_code[0]) {
		TEXT_COPY(part->error.code, verdict->error_code);
		log_escape(part->error.why.text, sizeof part->error.why.text, result->why.text);
		if ((int)job->plan.parts > part->span)
			fault_prefix(&part->error.why, "part %d of %u",
			             job->progress.parts_done + 1, job->plan.parts);
	}
	for (int i = 0; verdict->state != ATTEMPT_FAILED && i < part->span; i++)
		meter_spend(&slot->meter, clock_steady(), clock_wall());
	/* Before the job can leave the queue, so that its row never looks untouched. */
	journal_end_part(slot->scheduler->journal, part);
	source_raise(assignment->source, SIGNAL_RESULTS);
}

void channel_slot_log_sent(struct channel_slot *slot)
{
	for (const struct sent_note *note = slot->sent; note < slot->sent + slot->sent_count;
	     note++)
		log_info("message %s of %s: sent through %s %s in %d part(s)", note->key.text,
		         note->database, kind_of(slot), slot->name, note->parts);
	slot->sent_count = 0;
}

static void note_sent(struct channel_slot *slot, const char *database, const struct row_key *key,
                      int parts)
{
	if (slot->sent_count == slot->traits.window)
		channel_slot_log_sent(slot);

	struct sent_note *note = &slot->sent[slot->sent_count++];
	note->key = *key;
	TEXT_COPY(note->database, database);
	note->parts = parts;
}

static void log_part(struct channel_slot *slot, const char *database, const struct row_key *key,
                     const struct part_result *part)
{
	if (part->error.code[0])
		log_warning("message %s of %s: %s on %s %s (%s): %s", key->text, database,
		            part->status == ROW_SENDING ? "will be tried again after failing"
		                                        : row_status_name(part->status),
		            kind_of(slot), slot->name, part->error.code, part->error.why.text);
	else if (part->completes)
		note_sent(slot, database, key, part->progress.parts_done);
}

void channel_slot_finish(struct channel_slot *slot, const struct assignment *assignment,
                         const struct submit_result *result)
{
	msec now = enter(slot);
	struct job *job = assignment->job;
	struct row_key key = job_claim(job).key;
	char database[NAME_SIZE];
	bool tried = result->outcome != SUBMIT_NOT_TRIED && result->outcome != SUBMIT_THROTTLED;
	bool was_failing = slot->breaker.failing;
	/* A lost connection is one failure, however many parts it had. */
	bool one_of_many = result->outcome == SUBMIT_IN_DOUBT && slot->assigned > 1;
	enum evidence evidence =
		tried && !one_of_many ? refusal_cause_note(slot, assignment, result->outcome, now)
				      : EVIDENCE_NONE;
	bool rotated = slot->breaker.failing != was_failing;
	struct verdict verdict = judge_part(slot, assignment, result, evidence, now);
	struct part_result part = { .status = ROW_SENDING };

	TEXT_COPY(database, assignment->database);
	if (verdict.state == ATTEMPT_ACCEPTED) {
		note_pace(slot, assignment, now);
		assignment->source->last_sent_at = now;
		dispatch_remember(slot, job);
	}
	if (tried)
		note_try(slot, result, job_span(job), rotated, now);
	if (assignment->journalled)
		record(slot, assignment, result, &verdict, &part);
	else if (tried) /* an error in place of the prompt costs the message no attempt */
		verdict.status = ROW_SENDING;
	if (tried)
		job->failed_sim = verdict.state == ATTEMPT_ACCEPTED ? 0 : slot->sim;
	if (result->outcome == SUBMIT_ACCEPTED)
		job->throttled_since = 0;
	else if (!job->throttled_since &&
	         (result->outcome == SUBMIT_THROTTLED || result->outcome == SUBMIT_NO_CREDIT))
		job->throttled_since = now;
	job->not_before = now + verdict.delay;
	if (assignment->journalled && verdict.status == ROW_SENDING && is_refusal(result->outcome))
		refusal_cause_remember(assignment->source, job, slot->sim, now);

	bool last = job->progress.parts_done == (int)job->plan.parts;
	if (last || verdict.status != ROW_SENDING || job->withdrawn)
		queue_remove(&assignment->source->queue, job, now);
	else
		queue_put_back(&assignment->source->queue, job, now);
	end_assignment(slot, assignment, now);
	if (channel_slot_review(slot, now) || rotated || verdict.state != ATTEMPT_ACCEPTED)
		lanes_review(slot->scheduler, now);
	leave(slot);
	log_part(slot, database, &key, &part);
}

void channel_slot_refuse(struct channel_slot *slot, const struct assignment *assignment,
                         const struct row_error *error)
{
	msec now = enter(slot);

	source_conclude(assignment->source, assignment->job, ROW_FAILED, error, now);
	end_assignment(slot, assignment, now);
	leave(slot);
}

void channel_slot_drop(struct channel_slot *slot, const struct assignment *assignment)
{
	msec now = enter(slot);

	queue_remove(&assignment->source->queue, assignment->job, now);
	end_assignment(slot, assignment, now);
	leave(slot);
}
