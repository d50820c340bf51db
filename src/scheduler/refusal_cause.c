/*
 * Telling a bad SIM from bad rows. A network answers alike for a barred number and for a SIM
 * without credit, so only other rows can tell: a modem that keeps failing goes on with rows that
 * nobody has tried, and fails none. If it then sends one, the earlier rows were the cause, and
 * their retries count. If one of those rows goes after all, the SIM was, and they are all cleared.
 */
#include "scheduler/state.h"

enum {
	MOST_REFUSED_HELD = 2000, /* in one lane; the rest wait in the table */
	TURNS_FOR_A_RETRY = 4,
	MOST_TURNS_FOR_A_RETRY = 16
};

static const msec REFUSAL_MEMORY = HOUR;
static const msec PROOF_LASTS = 5 * MINUTE; /* longer than the pause between probes */
static const msec RECALL_PERIOD = 30 * SECOND;

static void find_rows_again(struct source *source)
{
	source->rewinds++;
	source_raise(source, SIGNAL_WANTS_ROWS);
}

static void clear_rows_refused_by(const struct scheduler *scheduler, int64_t sim)
{
	for (size_t i = 0; i < scheduler->source_count; i++) {
		struct source *source = scheduler->sources[i];

		if (!source->refusals.used)
			continue;
		refusals_forget_sim(&source->refusals, sim);
		queue_clear_refused(&source->queue, &source->refusals);
		find_rows_again(source);
	}
}

static void note_success(struct channel_slot *slot, struct source *source, const struct job *job,
                         msec now)
{
	struct refusal *refusal = refusals_find(&source->refusals, &job->to);
	struct channel_slot *refuser =
		refusal ? channel_slot_with_sim(slot->scheduler, refusal->sim) : NULL;

	slot->last_success_at = now;
	queue_mark_refused(&source->queue, job->line, false);
	if (refusal)
		refusal_forget(refusal);
	if (refuser && refuser != slot)
		refuser->breaker.proven_until = now + PROOF_LASTS;
	if (refuser && refuser->was_failing) {
		refuser->was_failing = refuser->breaker.failing;
		refuser->was_the_cause = true;
		clear_rows_refused_by(slot->scheduler, refuser->sim);
	}
}

/* Retries that keep failing leave more and more of the modem's time to other rows. */
static void share_turns(struct channel_slot *slot, const struct job *job, bool accepted)
{
	slot->sent_flood = job->line->flood;
	if (!job->line->refused) {
		slot->turns_to_yield -= slot->turns_to_yield > 0;
		return;
	}
	slot->turns_per_retry = accepted ? 0
	                                 : (int)least(slot->turns_per_retry + TURNS_FOR_A_RETRY,
	                                              MOST_TURNS_FOR_A_RETRY);
	slot->turns_to_yield = slot->turns_per_retry;
}

enum evidence refusal_cause_note(struct channel_slot *slot, const struct assignment *assignment,
                                 enum submit_outcome outcome, msec now)
{
	struct source *source = assignment->source;
	struct job *job = assignment->job;
	const struct refusal *refusal = refusals_find(&source->refusals, &job->to);
	struct part_try part = {
		.outcome = outcome,
		.recipient = number_key(&job->to),
		.first_try = !refusal && !job->progress.failures,
		.urgent = job->priority >= slot->scheduler->config->sending.urgent_priority,
		.others_went = refusal && slot->last_success_at >= refusal->first_at,
		.before_pdu = !assignment->journalled,
	};

	breaker_note(&slot->breaker, &part, now);
	slot->was_failing |= slot->breaker.failing;
	share_turns(slot, job, outcome == SUBMIT_ACCEPTED);
	if (outcome == SUBMIT_ACCEPTED)
		note_success(slot, source, job, now);
	if (part.others_went)
		return EVIDENCE_AGAINST_ROW;
	return !refusal && job->progress.failures && slot->was_the_cause ? EVIDENCE_AGAINST_SIM
	                                                                 : EVIDENCE_NONE;
}

void refusal_cause_remember(struct source *source, const struct job *job, int64_t sim, msec now)
{
	refusals_add(&source->refusals, &job->to, sim, now);
	queue_mark_refused(&source->queue, job->line, true);
}

bool refusal_cause_suspects(struct source *source, const struct sms_number *to, int priority,
                            msec now)
{
	struct refusal *refusal = refusals_find(&source->refusals, to);

	if (!refusal || priority >= source->scheduler->config->sending.urgent_priority)
		return false;
	refusal->seen_at = now;
	return !refusal->recalled;
}

/*
 * Once one row for a recipient is passed over, the later ones must be too, or they would overtake
 * it. So passing over ends only together with a search from the start.
 */
void refusal_cause_review_lane(struct source *source, int lane_number)
{
	struct lane *lane = &source->lanes[lane_number];
	size_t held = queue_lane(&source->queue, lane_number, STANDING_REFUSED)->all.count;
	size_t most = (size_t)least(source->scheduler->config->sending.look_ahead_rows,
	                            MOST_REFUSED_HELD);

	if (!source->refusals.used && !lane->passes_refused)
		return;
	if ((lane->reach == REACH_ALL && !lane->healthy) || held >= most) {
		lane->passes_refused = true;
	} else if (lane->passes_refused && lane->healthy && 2 * held < most) {
		lane->passes_refused = false;
		find_rows_again(source);
	}
}

void refusal_cause_tick(struct source *source, msec now)
{
	msec last_time = source->recalled_at;

	if (!source->refusals.used || now < last_time + RECALL_PERIOD)
		return;
	source->recalled_at = now;
	refusals_forget_unseen(&source->refusals, now - REFUSAL_MEMORY);
	/* With nothing but refused rows in the table, one of them has to be the probe. */
	if (source->wants_probe && refusals_recall(&source->refusals, last_time))
		find_rows_again(source);
	source->wants_probe = false;
}
