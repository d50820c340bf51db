/* Looking at the rows that the application has changed; store/kept.h says what follows. */
#include "feeder/review.h"

#include "feeder/search.h"

static bool is_busy(void *context, const char *node, const struct row_claim *claim)
{
	struct reviewer *reviewer = context;
	const struct node_row *holder = node_rows_find(&reviewer->heartbeat->nodes, node);

	if (text_equal(node, reviewer->env->outbox.node))
		return source_holds(reviewer->env->source, &claim->key);
	return holder && node_is_alive(holder);
}

static bool is_unused(void *context, const struct row_claim *claim)
{
	return journal_claim_is_unused(((struct reviewer *)context)->env->journal, claim);
}

/* A constraint or trigger of the application's may object to one row; the others still pass. */
static bool review_singly(struct reviewer *reviewer, const struct review *review,
                          struct task_error *error)
{
	for (size_t i = 0; i < review->count; i++) {
		if (task_check(reviewer->env, outbox_review(&reviewer->env->outbox, review, i, 1),
		               error))
			continue;
		if (!task_was_refused(error))
			return false;
		feeder_status_note_refusal(reviewer->env->status, &review->keys[i], &error->why);
	}
	return true;
}

bool review_changes(struct reviewer *reviewer, struct task_error *error)
{
	struct review review = { is_busy, is_unused, reviewer, .after = reviewer->reviewed_to };

	if (!layout_traits(reviewer->env->settings)->keeps_results)
		return true;
	if (!task_check(reviewer->env, outbox_find_changed(&reviewer->env->outbox, &review), error))
		return false;
	reviewer->reviewed_to = review.after;
	if (review.after.text[0])
		task_schedule(reviewer->env, TASK_REVIEW, 0);
	if (!review.count)
		return true;
	search_note_changed(reviewer->search, review.keys, review.count);
	task_schedule(reviewer->env, TASK_CLAIM, 0);
	bool done = task_check(reviewer->env,
	                       outbox_review(&reviewer->env->outbox, &review, 0, review.count),
	                       error) ||
	            (task_was_refused(error) && review_singly(reviewer, &review, error));

	feeder_status_note_mistakes(reviewer->env->status, &reviewer->env->status->empty_statuses,
	                            reviewer->env->findings.empty_statuses);
	reviewer->env->findings.empty_statuses = 0;
	return done;
}
