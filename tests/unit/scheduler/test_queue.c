/* Random work on a queue and on a job list, each held against a plain array. */
#include "../sms_support.h"
#include "base/text.h"
#include "scheduler/queue.h"

#include <stdio.h>

enum {
	KEYS = 120,
	RECIPIENTS = 6,
	STEPS = 10000
};

static const char *const SITES[] = {
	"[modem a]\ndevice = /dev/a\n",
	"[modem a]\ndevice = /dev/a\n[group g]\nmodems = a\nprefixes = +447700900001, 07\n",
};

/* A job's recipient follows from its key, and is spelled in either of two ways. */
static struct job *job_with_key(size_t key)
{
	struct row_content content = { 0 };
	struct outbox_row row = { .priority = (int)sample_below(3) - 1, .content = &content };
	struct judgement judgement = { 0 };
	static const struct config config;

	snprintf(row.claim.key.text, sizeof row.claim.key.text, "%zu", key);
	snprintf(judgement.to.text, sizeof judgement.to.text, "%s770090000%zu",
	         sample_below(2) ? "+44" : "0", key % RECIPIENTS);
	buffer_format(&content.bytes, "%*s", (int)key, "");

	struct job *job = job_new(&row, &config, &judgement);

	buffer_free(&content.bytes);
	return job;
}

static void assert_sorted(const struct job_list *list)
{
	for (size_t i = 1; i < list->count; i++)
		assert_true(job_goes_before(list->items[i - 1], list->items[i]));
}

static void a_list_stays_in_sending_order(void **state)
{
	struct job *jobs[KEYS] = { NULL };
	struct job_list list = { 0 };

	(void)state;
	for (int step = 0; step < STEPS; step++) {
		size_t key = sample_below(KEYS);
		size_t ranks[3] = { 0 };

		if (jobs[key]) {
			job_list_remove(&list, jobs[key]);
			job_free(jobs[key]);
			jobs[key] = NULL;
		} else {
			jobs[key] = job_with_key(key);
			job_list_add(&list, jobs[key]);
		}
		assert_sorted(&list);
		for (size_t i = 0; i < KEYS; i++)
			for (int priority = -1; jobs[i] && priority <= jobs[i]->priority;
			     priority++)
				ranks[priority + 1]++;
		for (int priority = -1; priority <= 1; priority++)
			assert_int_equal(job_list_rank(&list, priority), ranks[priority + 1]);
	}
	for (size_t key = 0; key < KEYS; key++)
		job_free(jobs[key]);
	job_list_free(&list);
}

static bool has_begun(const struct job *job)
{
	return job->state == JOB_WORKING || job->progress.parts_done;
}

/* One job of a line may go: the one that has begun, else the first, unless it keeps a turn it had.
 */
static void assert_in_line(struct job *const *jobs, size_t key)
{
	const struct job *job = jobs[key];
	bool is_head = job->state != JOB_HELD_BACK;
	int heads = 0;

	assert_true(is_head || !has_begun(job));
	for (size_t other = key % RECIPIENTS; other < KEYS; other += RECIPIENTS) {
		if (!jobs[other] || jobs[other]->priority != job->priority)
			continue;
		heads += jobs[other]->state != JOB_HELD_BACK;
		assert_false(is_head && other < key && !job->progress.attempts &&
		             !jobs[other]->progress.attempts);
	}
	assert_int_equal(heads, 1);
}

static void assert_consistent(const struct queue *queue, struct job *const *jobs)
{
	size_t in_state[JOB_WORKING + 1] = { 0 };
	size_t ready = queue->begun.count;
	size_t waiting = 0;
	size_t listed = 0;
	size_t set_apart = 0;
	size_t bytes = 0;

	for (size_t key = 0; key < KEYS; key++) {
		if (!jobs[key])
			continue;
		assert_ptr_equal(queue_find(queue, job_key(jobs[key])), jobs[key]);
		assert_in_line(jobs, key);
		in_state[jobs[key]->state]++;
		bytes += key;
	}
	for (const struct queue_lane *lane = queue->lanes;
	     lane < queue->lanes + (size_t)STANDING_COUNT * (size_t)queue->lane_count; lane++) {
		assert_sorted(&lane->ready);
		ready += lane->ready.count;
		waiting += lane->waiting;
		listed += lane->all.count;
		set_apart += lane < queue->lanes + queue->lane_count ? 0 : lane->all.count;
	}
	assert_int_equal(ready, in_state[JOB_READY]);
	assert_int_equal(waiting, in_state[JOB_WAITING]);
	assert_int_equal(queue->working, in_state[JOB_WORKING]);
	assert_int_equal(queue->count, listed);
	assert_int_equal(queue->set_apart, set_apart);
	assert_int_equal(queue->bytes, bytes);
}

static void move_on(struct queue *queue, struct job *job, msec now)
{
	if (job->state == JOB_READY) {
		queue_take(queue, job);
		job->progress.attempts++;
		return;
	}
	if (job->state == JOB_WORKING) {
		job->progress.parts_done += (int)sample_below(2);
		job->not_before = now + (msec)sample_below(2) * 100;
	}
	queue_put_back(queue, job, now);
}

static void only_the_head_of_a_line_can_go(void **state)
{
	struct fault why;
	struct config *configs[] = { config_parse(SITES[0], "a", &why),
		                     config_parse(SITES[1], "b", &why) };
	struct queue *queue = memory_new(1, sizeof *queue);
	struct job *jobs[KEYS] = { NULL };

	(void)state;
	for (msec now = 0; now < STEPS; now++) {
		const struct config *config = configs[now / 100 % 2];
		size_t key = sample_below(KEYS);

		if (now % 100 == 0)
			queue_route(queue, routes_of(config, "main"));
		if (!jobs[key]) {
			jobs[key] = job_with_key(key);
			queue_add(queue, jobs[key], now);
		} else if (!sample_below(20)) {
			queue_mark_flood(queue, jobs[key]->line);
		} else if (!sample_below(8)) {
			queue_mark_refused(queue, jobs[key]->line, sample_below(2));
		} else if (sample_below(3)) {
			move_on(queue, jobs[key], now);
		} else {
			queue_remove(queue, jobs[key], now);
			jobs[key] = NULL;
		}
		assert_consistent(queue, jobs);
	}
	queue_free(queue);
	free(queue);
	config_release(configs[0]);
	config_release(configs[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_list_stays_in_sending_order),
		cmocka_unit_test(only_the_head_of_a_line_can_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
