#include "http/stats.h"

#include "base/json.h"
#include "base/log.h"
#include "base/problem.h"
#include "base/text.h"
#include "base/thread.h"
#include "base/wait.h"
#include "journal/activity.h"

enum {
	MOST_POINTS = 96,
	FEWEST_SAMPLES = 3, /* of a pace */
	MOST_SAMPLES = 30,
	FEWEST_FAILURES = 5,
	FAILING_SHARE = 4 /* one in this many */
};

/* Places in `scales`. */
enum {
	BY_SECOND,
	FIVE_MINUTES
};

static const struct scale {
	const char *range; /* NULL if no chart has it */
	msec step;
	int points;
} scales[] = { { NULL, SECOND, 60 },
	       { "5m", ACTIVITY_STEP, 60 },
	       { "1h", MINUTE, 60 },
	       { "24h", 15 * MINUTE, MOST_POINTS } };

struct point {
	int64_t step; /* which one it counts, on a clock that nobody can set */
	int32_t counts[TALLY_COUNT];
};

/* One database's. */
struct record {
	struct record *next;
	char name[NAME_SIZE];
	struct tallies totals;
	struct point points[COUNT_OF(scales)][MOST_POINTS];
};

struct stats {
	struct gateway *gateway;
	pthread_t sampler;
	struct waker *stop;

	pthread_mutex_t lock;
	struct record *records;
	msec since; /* the start, or the first thing that an earlier run counted */
};

static struct record *record_of(struct stats *stats, const char *database)
{
	struct record *record = stats->records;

	while (record && !text_alike(record->name, database))
		record = record->next;
	if (record)
		return record;
	record = memory_new(1, sizeof *record);
	TEXT_COPY(record->name, database);
	record->next = stats->records;
	stats->records = record;
	return record;
}

static bool is_meant(const struct record *record, const char *database)
{
	return !*database || text_alike(record->name, database);
}

static void add_to_points(struct record *record, msec at, enum tally tally, int64_t more)
{
	for (size_t i = 0; i < COUNT_OF(scales); i++) {
		int64_t step = at / scales[i].step;
		struct point *point = &record->points[i][step % MOST_POINTS];

		if (point->step > step)
			continue;
		if (point->step != step)
			*point = (struct point){ .step = step };
		point->counts[tally] += (int32_t)more;
	}
}

static void take_totals(void *context, const char *database, const struct tallies *totals)
{
	struct stats *stats = context;
	msec now = clock_now();

	pthread_mutex_lock(&stats->lock);
	struct record *record = record_of(stats, database);
	for (enum tally tally = 0; tally < TALLY_COUNT; tally++) {
		int64_t more = totals->counts[tally] - record->totals.counts[tally];

		if (more <= 0)
			continue;
		record->totals.counts[tally] += more;
		add_to_points(record, now, tally, more);
		journal_add_activity(gateway_journal(stats->gateway), database, tally, more);
	}
	pthread_mutex_unlock(&stats->lock);
}

static void take_past(void *context, const char *database, msec age, enum tally tally,
                      int64_t count)
{
	struct stats *stats = context;
	msec at = clock_now() - age;

	pthread_mutex_lock(&stats->lock);
	stats->since = least(stats->since, at);
	add_to_points(record_of(stats, database), at, tally, count);
	pthread_mutex_unlock(&stats->lock);
}

/* It takes a last sample after the stop. */
static void *sample(void *context)
{
	struct stats *stats = context;
	struct journal *journal = gateway_journal(stats->gateway);
	bool started = false;

	if (!journal_activity(journal, (struct activity_reader){ take_past, stats }))
		log_warning("the journal cannot be read, so the charts start afresh");
	for (bool stopped = false;;
	     stopped = wait_for(NO_HANDLE, 0, stats->stop, deadline_after(SECOND))) {
		started = (started || journal_start_tallies(journal)) &&
		          journal_tallies(journal, take_totals, stats);
		if (stopped)
			return NULL;
	}
}

static problem_describer describe_failures;

struct stats *stats_start(struct gateway *gateway)
{
	struct stats *stats = memory_new(1, sizeof *stats);

	stats->gateway = gateway;
	stats->since = clock_now();
	stats->stop = waker_new();
	pthread_mutex_init(&stats->lock, NULL);
	stats->sampler = thread_start("sampler", sample, stats);
	problem_source_add(describe_failures, stats);
	return stats;
}

void stats_stop(struct stats *stats)
{
	problem_source_remove(describe_failures, stats);
	waker_wake(stats->stop);
	pthread_join(stats->sampler, NULL);
	for (struct record *next = NULL; stats->records; stats->records = next) {
		next = stats->records->next;
		free(stats->records);
	}
	waker_free(stats->stop);
	pthread_mutex_destroy(&stats->lock);
	free(stats);
}

static int64_t count_at(const struct stats *stats, const char *database, size_t scale, int64_t step,
                        enum tally tally)
{
	int64_t count = 0;

	for (const struct record *record = stats->records; record; record = record->next) {
		const struct point *point = &record->points[scale][step % MOST_POINTS];

		if (point->step == step && is_meant(record, database))
			count += point->counts[tally];
	}
	return count;
}

json_t *stats_series(struct stats *stats, const char *range, const char *database)
{
	size_t scale = FIVE_MINUTES;

	while (!text_equal(scales[scale].range, range))
		if (++scale == COUNT_OF(scales))
			return NULL;

	msec now = clock_now();
	int64_t last = now / scales[scale].step;
	int64_t first = last - scales[scale].points + 1;
	json_t *series = json_pack("{so sI}", "start",
	                           json_stamp(clock_wall() - (now - first * scales[scale].step)),
	                           "step_seconds", (json_int_t)(scales[scale].step / SECOND));
	pthread_mutex_lock(&stats->lock);
	json_object_set_new(series, "since", json_stamp(clock_wall() - (now - stats->since)));
	for (enum tally tally = 0; tally < TALLY_COUNT; tally++) {
		json_t *counts = json_array();

		for (int64_t step = first; step <= last; step++)
			json_array_append_new(counts, json_integer(count_at(stats, database, scale,
			                                                    step, tally)));
		json_object_set_new(series, tally_name(tally), counts);
	}
	pthread_mutex_unlock(&stats->lock);
	return series;
}

struct tallies stats_totals(struct stats *stats, const char *database)
{
	struct tallies sum = { 0 };

	pthread_mutex_lock(&stats->lock);
	for (const struct record *record = stats->records; record; record = record->next)
		for (enum tally tally = 0; is_meant(record, database) && tally < TALLY_COUNT;
		     tally++)
			sum.counts[tally] += record->totals.counts[tally];
	pthread_mutex_unlock(&stats->lock);
	return sum;
}

/* Over the points of one scale. Call with the lock held. */
static int64_t count_lately(const struct stats *stats, const char *database, size_t scale,
                            enum tally tally)
{
	int64_t last = clock_now() / scales[scale].step;
	int64_t count = 0;

	for (int64_t step = last; step > last - scales[scale].points; step--)
		count += count_at(stats, database, scale, step, tally);
	return count;
}

/* The latest steps in which messages left, back to a gap that is much longer than theirs. */
struct run {
	int samples;
	int64_t newest;
	int64_t oldest;
	int64_t messages; /* without those of the oldest step, which may have begun anywhere in it
	                   */
};

static struct run latest_run(const struct stats *stats, const char *database, size_t scale,
                             int64_t last)
{
	struct run run = { 0 };
	int64_t in_oldest = 0;

	for (int64_t step = last; step > last - MOST_POINTS && run.samples < MOST_SAMPLES; step--) {
		int64_t count = count_at(stats, database, scale, step, TALLY_SENT);

		if (run.samples > 1 &&
		    run.oldest - step > 2 + 2 * (run.newest - run.oldest) / (run.samples - 1))
			break;
		if (!count)
			continue;
		if (!run.samples++)
			run.newest = step;
		run.oldest = step;
		run.messages += in_oldest;
		in_oldest = count;
	}
	return run;
}

static void measure(const struct stats *stats, const char *database, size_t scale,
                    struct pace *pace)
{
	int64_t last = clock_now() / scales[scale].step;
	struct run run = latest_run(stats, database, scale, last);

	if (run.samples)
		pace->silence = least(pace->silence, (last - run.newest) * scales[scale].step);
	if (run.samples < FEWEST_SAMPLES)
		return;

	/* A silence that is longer than usual slows the pace. */
	int64_t usual_gap = (run.newest - run.oldest) / (run.samples - 1) + 1;
	int64_t steps = greatest(run.newest, last - usual_gap) - run.oldest;
	pace->messages_a_minute =
		(double)(run.messages * MINUTE) / (double)(steps * scales[scale].step);
}

struct pace stats_pace(struct stats *stats, const char *database)
{
	struct pace pace = { .silence = NEVER };

	pthread_mutex_lock(&stats->lock);
	int64_t parts = count_lately(stats, database, FIVE_MINUTES, TALLY_PARTS);
	int64_t messages = count_lately(stats, database, FIVE_MINUTES, TALLY_SENT);

	pace.parts_in_last_minute = count_lately(stats, database, BY_SECOND, TALLY_PARTS);
	measure(stats, database, BY_SECOND, &pace);
	if (pace.messages_a_minute <= 0 && pace.parts_in_last_minute < FEWEST_SAMPLES)
		measure(stats, database, FIVE_MINUTES, &pace);
	pthread_mutex_unlock(&stats->lock);
	pace.parts_each = messages && parts > messages ? (double)parts / (double)messages : 1;
	return pace;
}

static void describe_failures(void *context, json_t *problems)
{
	struct stats *stats = context;

	pthread_mutex_lock(&stats->lock);
	for (const struct record *record = stats->records; record; record = record->next) {
		const char *name = record->name;
		int64_t failed = count_lately(stats, name, FIVE_MINUTES, TALLY_FAILED);
		int64_t lost = failed + count_lately(stats, name, FIVE_MINUTES, TALLY_UNDELIVERED);

		if (lost >= FEWEST_FAILURES &&
		    lost * FAILING_SHARE >=
		            failed + count_lately(stats, name, FIVE_MINUTES, TALLY_SENT))
			problem_add(
				problems,
				(struct problem){ "messages_failing", true, "database", name,
			                          .count = lost },
				"database %s: %lld messages have failed or were not delivered in "
				"the last five minutes",
				name, (long long)lost);
	}
	pthread_mutex_unlock(&stats->lock);
}
