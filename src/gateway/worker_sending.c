/*
 * Parts on their way from the scheduler, through the journal, to the channel.
 *
 * A result is committed with the record of the parts that take its place, so a window costs one
 * sync, and the journal never has more than a window of parts without a result.
 */
#include "gateway/worker_state.h"

/* How long a worker leaves the channel to itself after the journal has failed it. */
static const msec JOURNAL_PAUSE = 250;
static const msec LONGEST_WITHOUT_ROOM = SECOND;

/* A part that the channel holds. */
struct flight {
	struct cut_part cut; /* first, so that one pointer serves for both */
	struct assignment assignment;
	struct message_identity identity;
	enum part_permission permission;
	struct flight *next_unused;
};

static struct recipient_charge charge_for(const struct assignment *assignment, bool only_ask)
{
	return (struct recipient_charge){ &assignment->job->to,
		                          (int)assignment->job->plan.parts,
		                          assignment->recipient_limit,
		                          assignment->recipient_period,
		                          only_ask,
		                          .allowed = true };
}

static struct part_intent intent_of(const struct worker *worker, const struct flight *flight)
{
	const struct assignment *assignment = &flight->assignment;
	const struct job *job = assignment->job;

	return (struct part_intent){
		assignment->database, worker->settings->name, &flight->identity,
		.parts = (int)job->plan.parts, .span = job_span(job),
		.want_report = job->want_report, .by_link = worker->settings->smpp,
		.start_over = assignment->start_over,
		/* Only here, so that a message which never got this far has cost nothing. */
		.charge = charge_for(assignment, false), .progress = assignment->progress
	};
}

static void on_may_go(void *owner, struct channel_part *const *parts, size_t count)
{
	struct worker *worker = owner;
	struct part_intent *intent = worker->intents;

	for (size_t i = 0; i < count; i++) {
		const struct flight *flight = (struct flight *)parts[i];

		parts[i]->cleared = channel_slot_may_go(worker->slot, &flight->assignment);
		if (parts[i]->cleared)
			*intent++ = intent_of(worker, flight);
	}
	journal_begin_parts(worker->journal, worker->intents, (size_t)(intent - worker->intents));
	worker->has_deferred &= intent == worker->intents;
	intent = worker->intents;
	for (size_t i = 0; i < count; i++) {
		struct flight *flight = (struct flight *)parts[i];

		if (!parts[i]->cleared)
			continue;
		flight->permission = intent->permission;
		parts[i]->cleared = flight->assignment.journalled =
			intent->permission == PART_MAY_GO;
		if (parts[i]->cleared)
			flight->assignment.progress = intent->progress;
		worker->awaits_reference |= parts[i]->cleared;
		intent++;
	}
}

static void put_away(struct worker *worker, struct flight *flight)
{
	flight->next_unused = worker->unused;
	worker->unused = flight;
	worker->has_deferred = true;
}

static void on_finished(void *owner, struct channel_part *part, const struct submit_result *result)
{
	struct worker *worker = owner;
	struct flight *flight = (struct flight *)part;
	const struct assignment *assignment = &flight->assignment;
	struct row_error error;

	worker->awaits_reference = false;
	if (result->outcome == SUBMIT_IN_DOUBT)
		worker->doubtful = assignment->progress;
	if (flight->permission == PART_IS_STALE) {
		channel_slot_drop(worker->slot, assignment);
	} else if (flight->permission == PART_OVER_LIMIT) {
		row_error_set(&error, "recipient_limit",
		              "it would take this recipient past the %d parts of recipient_limit",
		              assignment->recipient_limit);
		channel_slot_refuse(worker->slot, assignment, &error);
	} else {
		channel_slot_finish(worker->slot, assignment, result);
	}
	if (flight->permission == PART_NOT_RECORDED) {
		worker->journal_pause = deadline_after(JOURNAL_PAUSE);
		worker->will_commit = false;
	}
	worker_release_reports(worker, assignment->progress.sim);
	put_away(worker, flight);
}

static void on_accepted_late(void *owner, int reference)
{
	struct worker *worker = owner;

	journal_accept_late(worker->journal, &worker->doubtful, reference);
	channel_slot_note_report(worker->slot);
}

/* Saves a modem the dialogue for a part that would be stopped at its prompt. */
static enum part_permission ask_ahead(const struct worker *worker,
                                      const struct assignment *assignment)
{
	struct recipient_charge charge = charge_for(assignment, true);

	if (!charge.limit || worker->settings->smpp)
		return PART_MAY_GO;
	if (!journal_charge(worker->journal, &charge))
		return PART_NOT_RECORDED;
	return charge.allowed ? PART_MAY_GO : PART_OVER_LIMIT;
}

/* True if the channel has the part; if not, its assignment has ended. */
static bool submit(struct worker *worker, struct flight *flight)
{
	const struct assignment *assignment = &flight->assignment;
	const struct job *job = assignment->job;
	struct row_error error;

	/* The row was judged by the default alphabet, and this channel may have another. */
	if (!job->progress.parts_done && (int)job->plan.parts > assignment->max_parts) {
		row_error_set(&error, "too_long",
		              "on %s the body needs %u parts, and max_parts is %d",
		              worker->settings->name, job->plan.parts, assignment->max_parts);
		channel_slot_refuse(worker->slot, assignment, &error);
		put_away(worker, flight);
		return false;
	}
	flight->permission = ask_ahead(worker, assignment);
	if (flight->permission != PART_MAY_GO) {
		on_finished(worker, &flight->cut.part,
		            &(struct submit_result){ SUBMIT_NOT_TRIED, .reference = -1 });
		return false;
	}
	flight->identity = job_identity(job);
	job_part(job, &assignment->progress, &flight->cut);
	flight->cut.part.to = assignment->to;
	worker->driver->submit(worker->channel, &flight->cut.part);
	return true;
}

struct deadline worker_submit_parts(struct worker *worker)
{
	struct deadline until = deadline_after(LONGEST_WITHOUT_ROOM);

	worker->will_commit = false;
	for (int room = worker->driver->room(worker->channel); room > 0 && worker->unused; room--) {
		struct flight *flight = worker->unused;

		if (!deadline_passed(worker->journal_pause))
			return worker->journal_pause;
		if (!channel_slot_take(worker->slot, &flight->assignment, &until))
			break;
		worker->unused = flight->next_unused;
		if (!submit(worker, flight))
			return deadline_after(0);
		worker->will_commit = true;
	}
	return until;
}

void worker_sending_open(struct worker *worker, int window)
{
	worker->window = window;
	worker->flights = memory_new((size_t)window, sizeof *worker->flights);
	worker->intents = memory_new((size_t)window, sizeof *worker->intents);
	for (int i = 0; i < window; i++)
		put_away(worker, &worker->flights[i]);
	worker->events.may_go = on_may_go;
	worker->events.finished = on_finished;
	worker->events.accepted_late = on_accepted_late;
}

void worker_sending_close(struct worker *worker)
{
	for (int i = 0; i < worker->window; i++)
		buffer_free(&worker->flights[i].cut.whole);
	free(worker->flights);
	free(worker->intents);
}
