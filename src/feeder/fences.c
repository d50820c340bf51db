/*
 * One recipient's order, across nodes. A job waits while another node has an earlier row for its
 * recipient. Such a row can also look queued, because that node's claim is not yet committed or it
 * has given the row back. So a row stays a fence for a while after it was last seen, and if it is
 * then in a job's way, we find out what became of it, and take it if we can.
 */
#include "feeder/fences.h"

/* A node that is silent for this long no longer holds up a recipient's later messages. */
static const msec FENCE_SILENCE = 5 * SECOND;
/* By then, the search has come round to a row that was given back. */
static const msec FENCE_MEMORY = 3 * SECOND;

void fences_note(struct fencing *fencing, struct fence fence)
{
	struct fences *fences = &fencing->fences;

	if (!fencing->heartbeat->shared)
		return;
	fence.seen_at = clock_micros();
	fences->items = memory_grow(fences->items, fences->count, &fences->capacity, sizeof fence);
	fences->items[fences->count++] = fence;
}

static void read_foreign(void *context, const char *node, const struct outbox_row *row)
{
	struct fencing *fencing = context;
	const struct node_row *holder = node_rows_find(&fencing->heartbeat->nodes, node);
	struct fence fence = { .key = row->claim.key, .priority = row->priority, .held = true };
	struct fault why;

	if ((!holder || holder->silence <= FENCE_SILENCE) &&
	    number_parse(row->recipient.bytes, row->recipient.length, &fence.to, &why))
		fences_note(fencing, fence);
}

static int by_key(const void *a, const void *b)
{
	return row_key_compare(a, b); /* a fence begins with its key */
}

static int by_key_then_age(const void *a, const void *b)
{
	const struct fence *first = a;
	const struct fence *second = b;
	int order = by_key(a, b);

	return order ? order
	             : (first->seen_at > second->seen_at) - (first->seen_at < second->seen_at);
}

/* Sorts them, and keeps of each row the latest sighting, if that is recent. */
static void sift(struct fences *fences)
{
	int64_t oldest = clock_micros() - FENCE_MEMORY * 1000;
	size_t kept = 0;

	if (fences->count)
		qsort(fences->items, fences->count, sizeof *fences->items, by_key_then_age);
	for (size_t i = 0; i < fences->count; i++)
		if (fences->items[i].seen_at > oldest &&
		    (i + 1 == fences->count || by_key(&fences->items[i], &fences->items[i + 1])))
			fences->items[kept++] = fences->items[i];
	fences->count = kept;
}

/* They must be sorted. The next sifting removes it. */
static void forget(struct fences *fences, const struct row_key *key)
{
	struct fence *fence =
		fences->count ? bsearch(key, fences->items, fences->count, sizeof *fence, by_key)
			      : NULL;

	if (fence)
		fence->seen_at = 0;
}

bool fences_hand_over(struct fencing *fencing, struct job **jobs, size_t count,
                      struct task_error *error)
{
	struct fences *fences = &fencing->fences;

	sift(fences);
	for (size_t i = 0; i < count; i++) {
		struct row_claim claim = job_claim(jobs[i]);

		forget(fences, &claim.key);
	}
	for (size_t i = 0; i < fences->count; i++)
		fences->items[i].held = false;
	if (fencing->heartbeat->shared &&
	    !task_check(fencing->env,
	                outbox_held_elsewhere(&fencing->env->outbox,
	                                      (struct foreign_reader){ read_foreign, fencing }),
	                error))
		return false;
	sift(fences);
	fencing->fenced = source_add(fencing->env->source, jobs, count, fences);
	if (fencing->fenced)
		task_schedule(fencing->env, TASK_CLAIM, fencing->env->settings->poll_interval);
	return true;
}

/* Of the rows in `keys`, claims those that are queued, and forgets those that are done with. */
static bool follow_up(struct fencing *fencing, const struct row_key *keys, size_t count,
                      struct task_error *error)
{
	struct held_rows rows = { 0 };
	struct row_claim queued[OUTBOX_BATCH];
	bool got[OUTBOX_BATCH];
	size_t queued_count = 0;
	bool read = task_check(fencing->env,
	                       outbox_states(&fencing->env->outbox, keys, count, &rows), error);

	for (size_t i = 0; read && i < count; i++) {
		const struct held_row *row = held_rows_find(&rows, &keys[i]);
		bool open = row && (row->status == ROW_QUEUED || row->status == ROW_SENDING);

		if (!open || source_holds(fencing->env->source, &keys[i]))
			forget(&fencing->fences, &keys[i]);
		else if (row->status == ROW_QUEUED)
			queued[queued_count++] = row->claim;
	}
	free(rows.items);
	return read && claim_rows(fencing->claimer, queued, queued_count, got, error) &&
	       fences_hand_over(fencing, NULL, 0, error);
}

bool fences_review(struct fencing *fencing, struct task_error *error)
{
	const struct fences *fences = &fencing->fences;
	struct row_key keys[OUTBOX_BATCH];
	size_t count = 0;

	if (!fencing->fenced) {
		sift(&fencing->fences);
		return true;
	}
	if (!fences_hand_over(fencing, NULL, 0, error))
		return false;
	for (size_t i = 0; i < fences->count && count < OUTBOX_BATCH; i++)
		if (fences->items[i].in_the_way && !fences->items[i].held)
			keys[count++] = fences->items[i].key;
	return !count || follow_up(fencing, keys, count, error);
}
