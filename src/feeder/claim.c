/* From claimed rows to jobs: what the journal, the blocklist and the other nodes say of each. */
#include "feeder/claim.h"

#include "feeder/campaigns.h"
#include "feeder/database_limit.h"
#include "feeder/fences.h"
#include "feeder/phone_indexing.h"
#include "feeder/write_back.h"
#include "store/blocklist.h"

#include <string.h>

struct claim_batch {
	struct claimer *claimer;
	size_t count;
	struct job *jobs[OUTBOX_BATCH];
	struct judgement judgements[OUTBOX_BATCH];
	struct message_identity identities[OUTBOX_BATCH];
	struct admission admissions[OUTBOX_BATCH];
	struct sms_number numbers[OUTBOX_BATCH];
	bool blocked[OUTBOX_BATCH];
	bool cancelled[OUTBOX_BATCH]; /* with its campaign */
	struct row_result given_back[OUTBOX_BATCH];
	size_t given_back_count;
};

static struct claim_batch *batch_new(struct claimer *claimer)
{
	struct claim_batch *batch = memory_resize(NULL, 1, sizeof *batch);

	batch->claimer = claimer;
	batch->count = batch->given_back_count = 0;
	return batch;
}

static void batch_truncate(struct claim_batch *batch, size_t count)
{
	while (batch->count > count)
		job_free(batch->jobs[--batch->count]);
}

static void add_row(void *context, const struct outbox_row *row)
{
	struct claim_batch *batch = context;
	const struct claimer *claimer = batch->claimer;
	size_t i = batch->count++;

	job_judge_row(row, claimer->env->config, claimer->heartbeat->known_routes,
	              &batch->judgements[i]);
	batch->jobs[i] = job_new(row, claimer->env->config, &batch->judgements[i]);
	batch->identities[i] = job_identity(batch->jobs[i]);
	batch->admissions[i] = (struct admission){ .identity = &batch->identities[i] };
	batch->numbers[i] = batch->judgements[i].to;
	phone_indexing_note_claim(claimer->env->phones, &row->claim.key);
	batch->cancelled[i] = row->campaign_state == CAMPAIGN_CANCELLED;
	if (batch->cancelled[i])
		campaigns_note_uncancelled(claimer->env, row->campaign);
}

/* A paused message that has begun stays ours, without a job, as no other node could finish it. */
static void settle_stopped(struct claim_batch *batch, size_t i)
{
	const struct job *job = batch->jobs[i];
	struct row_error error;

	campaign_cancel_error(&error);
	if (!job->progress.parts_done && !job->doubted)
		batch->given_back[batch->given_back_count++] =
			(struct row_result){ job_claim(job), .status = ROW_QUEUED };
	else if (batch->cancelled[i])
		source_end(batch->claimer->env->source, job, ROW_CANCELLED, &error);
}

/* True if the job is to be sent. */
static bool settle(struct claim_batch *batch, size_t i)
{
	const struct claimer *claimer = batch->claimer;
	const struct admission *admission = &batch->admissions[i];
	struct judgement *judgement = &batch->judgements[i];
	struct job *job = batch->jobs[i];

	if (admission->went_back)
		recovery_note_missed_row(batch->claimer->recovery);
	if (!admission->to_send) {
		task_schedule(batch->claimer->env, TASK_WRITE_BACK, 0);
		return false;
	}
	job->progress = admission->progress;
	job->not_before = clock_now() + least(admission->retry_at - clock_steady(), 15 * MINUTE);
	job->doubted = admission->doubted;
	if (judgement->status == ROW_QUEUED) {
		settle_stopped(batch, i);
		return false;
	}
	job_judge_body(job, claimer->env->config, judgement);
	if (judgement->status == ROW_SENDING && batch->blocked[i]) {
		judgement->status = ROW_FAILED;
		row_error_set(&judgement->error, "blocked", "the recipient is on the blocklist");
	}
	feeder_status_note_mistakes(batch->claimer->env->status,
	                            &batch->claimer->env->status->born_expired,
	                            judgement->born_expired);
	if (judgement->status != ROW_SENDING)
		source_end(claimer->env->source, job, judgement->status, &judgement->error);
	return judgement->status == ROW_SENDING;
}

static int by_order(const void *a, const void *b)
{
	const struct job *const *first = a;
	const struct job *const *second = b;

	return job_goes_before(*second, *first) - job_goes_before(*first, *second);
}

/* A node may have brought a route since our last heartbeat. If so, the rows are judged afresh. */
static bool confirm_routes(struct claim_batch *batch, struct task_error *error)
{
	struct claimer *claimer = batch->claimer;
	size_t i = 0;

	while (i < batch->count && (batch->judgements[i].status != ROW_FAILED ||
	                            !strstr(batch->judgements[i].error.code, "route")))
		i++;
	if (i == batch->count)
		return true;
	char *before = text_new(claimer->heartbeat->known_routes);
	bool read = heartbeat_read_nodes(claimer->heartbeat, error);

	if (read && !text_equal(before, claimer->heartbeat->known_routes)) {
		batch_truncate(batch, 0);
		task_schedule(claimer->env, TASK_RECONCILE, 0);
	}
	free(before);
	return read;
}

/* Rows that are dropped here after a failure stay `sending`, and are found again by reconciling. */
static bool admit(struct claim_batch *batch, struct task_error *error)
{
	struct claimer *claimer = batch->claimer;
	size_t kept = 0;

	if (!confirm_routes(batch, error))
		return false;
	/* The claim may have met a database that went back in time since the last heartbeat. */
	if (batch->count && claimer->heartbeat->shared &&
	    !heartbeat_read_nodes(claimer->heartbeat, error))
		return false;
	if (recovery_holds(claimer->recovery)) {
		claimer->env->reconciled = false;
		return true;
	}
	if (!task_check(claimer->env,
	                blocklist_check(&claimer->env->session,
	                                claimer->env->config->sending.country_code, batch->numbers,
	                                batch->count, batch->blocked),
	                error))
		return false;
	if (!journal_admit(claimer->env->journal, claimer->env->settings->name, batch->admissions,
	                   batch->count))
		return task_journal_failed(error);
	for (size_t i = 0; i < batch->count; i++) {
		if (settle(batch, i))
			batch->jobs[kept++] = batch->jobs[i];
		else
			job_free(batch->jobs[i]);
	}
	batch->count = kept;
	qsort(batch->jobs, kept, sizeof(struct job *), by_order);
	if (!database_limit_admit(claimer->limit, batch->jobs, &batch->count, error) ||
	    (batch->count && !fences_hand_over(claimer->fencing, batch->jobs, batch->count, error)))
		return false;
	batch->count = 0;
	return write_now(claimer->writer, batch->given_back, batch->given_back_count, error);
}

static bool admit_and_free(struct claim_batch *batch, struct task_error *error)
{
	bool admitted = admit(batch, error);

	if (!admitted)
		batch->claimer->env->reconciled =
			false; /* so that later rows do not overtake these */
	batch_truncate(batch, 0);
	free(batch);
	return admitted;
}

static bool claim(struct claim_batch *batch, const struct row_key *keys, size_t count,
                  struct task_error *error)
{
	size_t before = batch->count;
	char token[TOKEN_SIZE];

	journal_token(batch->claimer->env->journal, token);
	if (task_check(batch->claimer->env,
	               outbox_claim(&batch->claimer->env->outbox, keys, count, token,
	                            (struct outbox_reader){ add_row, batch }),
	               error))
		return true;
	batch_truncate(batch, before);
	return false;
}

/* A constraint or trigger of the application's may object to one row; the others still go. */
static bool claim_singly(struct claim_batch *batch, const struct row_key *keys, size_t count,
                         struct task_error *error)
{
	struct claimer *claimer = batch->claimer;

	for (size_t i = 0; i < count; i++) {
		if (claim(batch, &keys[i], 1, error))
			continue;
		if (!task_was_refused(error))
			return false;
		feeder_status_note_refusal(claimer->env->status, &keys[i], &error->why);
	}
	return true;
}

/*
 * A dump brings back Gammu's outbox first, and then replaces sentitems and our claims. A row that
 * was filed in between would be in neither table. So one that still has its old claim waits a
 * while.
 */
static bool awaits_restore(struct claimer *claimer, const struct row_claim *row)
{
	if (!claimer->env->session.layout->file_results || !row->token[0] ||
	    journal_claim_is_unused(claimer->env->journal, row))
		return false;
	if (!claimer->returned_at || clock_now() > claimer->returned_at + MINUTE)
		claimer->returned_at = clock_now();
	return clock_now() < claimer->returned_at + 3 * SECOND;
}

bool claim_rows(struct claimer *claimer, const struct row_claim *rows, size_t count, bool *got,
                struct task_error *error)
{
	struct row_key keys[OUTBOX_BATCH];
	struct row_claim resends[OUTBOX_BATCH];
	size_t key_count = 0;
	size_t resend_count = 0;
	struct fault why;
	bool damaged = false;

	for (size_t i = 0; i < count; i++) {
		got[i] = false;
		if (!awaits_restore(claimer, &rows[i]))
			keys[key_count++] = rows[i].key;
		/* Where finished rows leave the outbox, only a restore brings one back as it was.
		 */
		if (rows[i].token[0] && !claimer->env->session.layout->file_results)
			resends[resend_count++] = rows[i];
	}
	if (!key_count)
		return true;
	if (journal_trouble(claimer->env->journal, &damaged, &why) ||
	    !journal_expect_resends(claimer->env->journal, claimer->env->settings->name, resends,
	                            resend_count))
		return task_journal_failed(error);

	struct claim_batch *batch = batch_new(claimer);
	if (!claim(batch, keys, key_count, error) &&
	    !(task_was_refused(error) && claim_singly(batch, keys, key_count, error))) {
		batch_truncate(batch, 0);
		free(batch);
		return false;
	}
	for (size_t i = 0; i < count; i++) {
		got[i] = batch->count == count;
		for (size_t j = 0; !got[i] && j < batch->count; j++)
			got[i] = text_equal(rows[i].key.text, job_key(batch->jobs[j]));
	}
	return admit_and_free(batch, error);
}

bool claim_adopt(struct claimer *claimer, const struct row_key *keys, size_t count,
                 struct task_error *error)
{
	struct claim_batch *batch = batch_new(claimer);

	if (task_check(claimer->env,
	               outbox_fetch(&claimer->env->outbox, keys, count,
	                            (struct outbox_reader){ add_row, batch }),
	               error))
		return admit_and_free(batch, error);
	batch_truncate(batch, 0);
	free(batch);
	return false;
}
