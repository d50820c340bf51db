#include "http/pulse.h"

#include "base/json.h"
#include "base/thread.h"

enum {
	MOST_POINTS = 96,
	PACE_POINTS = 12, /* of the finest scale */
	CENSUS_REST = 20  /* times as long as the count took */
};

static const msec CENSUS_GAP = 2 * SECOND;
static const msec CENSUS_OLD = 10 * SECOND;
static const msec CENSUS_PATIENCE = 2 * SECOND;

static const struct scale {
	const char *range;
	msec step;
	int points;
} scales[] = { { "5m", 5 * SECOND, 60 },
	       { "1h", MINUTE, 60 },
	       { "24h", 15 * MINUTE, MOST_POINTS } };

struct point {
	int64_t step; /* which one since 1970 it counts */
	int32_t counts[TALLY_COUNT];
};

/* One database's. */
struct record {
	struct record *next;
	char name[NAME_SIZE];
	struct tallies totals;
	struct point points[COUNT_OF(scales)][MOST_POINTS];
	struct census census;
	bool census_failed;
	msec census_due;
};

struct pulse {
	struct gateway *gateway;
	struct page_cache *pages;
	pthread_t sampler;
	pthread_t counter;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool stopping;
	struct record *records;
	bool census_wanted;
	msec census_at;
};

static struct record *record_of(struct pulse *pulse, const char *database)
{
	struct record *record = pulse->records;

	while (record && !text_alike(record->name, database))
		record = record->next;
	if (record)
		return record;
	record = memory_new(1, sizeof *record);
	TEXT_COPY(record->name, database);
	record->next = pulse->records;
	pulse->records = record;
	return record;
}

static bool is_meant(const struct record *record, const char *database)
{
	return !*database || text_alike(record->name, database);
}

static void take_totals(void *context, const char *database, const struct tallies *totals)
{
	struct pulse *pulse = context;
	msec now = clock_wall();

	pthread_mutex_lock(&pulse->lock);
	struct record *record = record_of(pulse, database);
	for (enum tally tally = 0; tally < TALLY_COUNT; tally++) {
		int64_t more = greatest(totals->counts[tally] - record->totals.counts[tally], 0);

		record->totals.counts[tally] += more;
		for (size_t i = 0; more && i < COUNT_OF(scales); i++) {
			int64_t step = now / scales[i].step;
			struct point *point = &record->points[i][step % MOST_POINTS];

			if (point->step != step)
				*point = (struct point){ .step = step };
			point->counts[tally] += (int32_t)more;
		}
	}
	pthread_mutex_unlock(&pulse->lock);
}

static void *sample(void *context)
{
	struct pulse *pulse = context;
	struct journal *journal = gateway_journal(pulse->gateway);
	bool started = false;

	for (bool stopping = false; !stopping;) {
		struct deadline next = deadline_after(SECOND);

		started = (started || journal_start_tallies(journal)) &&
		          journal_tallies(journal, take_totals, pulse);
		page_cache_clear(pulse->pages);
		pthread_mutex_lock(&pulse->lock);
		while (!pulse->stopping && condition_wait(&pulse->changed, &pulse->lock, next))
			continue;
		stopping = pulse->stopping;
		pthread_mutex_unlock(&pulse->lock);
	}
	return NULL;
}

/* Called with the lock, which it gives up meanwhile. */
static void count_queue(struct pulse *pulse, struct record *record)
{
	struct census census;
	struct visit visit;

	pthread_mutex_unlock(&pulse->lock);
	bool counted = gateway_visit(pulse->gateway, record->name, &visit);
	msec began = clock_now();
	if (counted) {
		counted = browse_census(&visit.session, &census);
		visit_end(&visit);
	}
	pthread_mutex_lock(&pulse->lock);
	record->census_due = began + greatest(CENSUS_GAP, CENSUS_REST * (clock_now() - began));
	record->census_failed = !counted;
	if (counted)
		record->census = census;
}

static void count_queues(struct pulse *pulse, const struct config *config)
{
	for (struct record *record = pulse->records; record; record = record->next)
		if (!config_database(config, record->name)) {
			record->census = (struct census){ 0 };
			record->census_failed = false;
		}
	for (size_t i = 0; i < config->database_count && !pulse->stopping; i++) {
		struct record *record = record_of(pulse, config->databases[i].name);

		if (record->census_due <= clock_now())
			count_queue(pulse, record);
	}
}

static void *count_when_wanted(void *context)
{
	struct pulse *pulse = context;

	pthread_mutex_lock(&pulse->lock);
	while (!pulse->stopping) {
		if (!pulse->census_wanted) {
			pthread_cond_wait(&pulse->changed, &pulse->lock);
			continue;
		}

		struct config *config = gateway_config(pulse->gateway);
		count_queues(pulse, config);
		config_release(config);
		pulse->census_wanted = false;
		pulse->census_at = clock_now();
		pthread_cond_broadcast(&pulse->changed);
	}
	pthread_mutex_unlock(&pulse->lock);
	return NULL;
}

struct pulse *pulse_start(struct gateway *gateway, struct page_cache *pages)
{
	struct pulse *pulse = memory_new(1, sizeof *pulse);

	pulse->gateway = gateway;
	pulse->pages = pages;
	pthread_mutex_init(&pulse->lock, NULL);
	condition_init(&pulse->changed);
	pulse->sampler = thread_start("sampler", sample, pulse);
	pulse->counter = thread_start("census", count_when_wanted, pulse);
	return pulse;
}

void pulse_stop(struct pulse *pulse)
{
	pthread_mutex_lock(&pulse->lock);
	pulse->stopping = true;
	pthread_cond_broadcast(&pulse->changed);
	pthread_mutex_unlock(&pulse->lock);
	pthread_join(pulse->sampler, NULL);
	pthread_join(pulse->counter, NULL);
	for (struct record *next = NULL; pulse->records; pulse->records = next) {
		next = pulse->records->next;
		free(pulse->records);
	}
	pthread_cond_destroy(&pulse->changed);
	pthread_mutex_destroy(&pulse->lock);
	free(pulse);
}

static int64_t count_at(const struct pulse *pulse, const char *database, size_t scale, int64_t step,
                        enum tally tally)
{
	int64_t count = 0;

	for (const struct record *record = pulse->records; record; record = record->next) {
		const struct point *point = &record->points[scale][step % MOST_POINTS];

		if (point->step == step && is_meant(record, database))
			count += point->counts[tally];
	}
	return count;
}

json_t *pulse_series(struct pulse *pulse, const char *range, const char *database)
{
	size_t scale = 0;

	while (!text_equal(scales[scale].range, range))
		if (++scale == COUNT_OF(scales))
			return NULL;

	int64_t last = greatest(clock_wall() / scales[scale].step, MOST_POINTS);
	int64_t first = last - scales[scale].points + 1;
	json_t *series = json_pack("{so sI}", "start", json_stamp(first * scales[scale].step),
	                           "step_seconds", (json_int_t)(scales[scale].step / SECOND));
	pthread_mutex_lock(&pulse->lock);
	for (enum tally tally = 0; tally < TALLY_COUNT; tally++) {
		json_t *counts = json_array();

		for (int64_t step = first; step <= last; step++)
			json_array_append_new(counts, json_integer(count_at(pulse, database, scale,
			                                                    step, tally)));
		json_object_set_new(series, tally_name(tally), counts);
	}
	pthread_mutex_unlock(&pulse->lock);
	return series;
}

struct tallies pulse_totals(struct pulse *pulse, const char *database)
{
	struct tallies sum = { 0 };

	pthread_mutex_lock(&pulse->lock);
	for (const struct record *record = pulse->records; record; record = record->next)
		for (enum tally tally = 0; is_meant(record, database) && tally < TALLY_COUNT;
		     tally++)
			sum.counts[tally] += record->totals.counts[tally];
	pthread_mutex_unlock(&pulse->lock);
	return sum;
}

/* Over the last minute, leaving out the quiet before work began. */
struct pace pulse_pace(struct pulse *pulse, const char *database)
{
	msec now = clock_wall();
	int64_t last = greatest(now / scales[0].step, PACE_POINTS);
	int64_t parts = 0;
	int64_t messages = 0;
	msec since = now;

	pthread_mutex_lock(&pulse->lock);
	for (int64_t step = last; step >= last - PACE_POINTS; step--) {
		int64_t more = count_at(pulse, database, 0, step, TALLY_PARTS);

		parts += more;
		messages += count_at(pulse, database, 0, step, TALLY_SENT);
		since = more ? step * scales[0].step : since;
	}
	pthread_mutex_unlock(&pulse->lock);

	double seconds = (double)greatest(now - since, scales[0].step) / SECOND;
	return (struct pace){ (double)parts * 60 / seconds, (double)messages / seconds };
}

void pulse_want_census(struct pulse *pulse)
{
	struct deadline by = deadline_after(CENSUS_PATIENCE);

	pthread_mutex_lock(&pulse->lock);
	if (!pulse->census_wanted) {
		pulse->census_wanted = true;
		pthread_cond_broadcast(&pulse->changed);
	}
	while (clock_now() - pulse->census_at > CENSUS_OLD &&
	       condition_wait(&pulse->changed, &pulse->lock, by))
		continue;
	pthread_mutex_unlock(&pulse->lock);
}

bool pulse_census(struct pulse *pulse, const char *database, struct census *census)
{
	*census = (struct census){ 0 };
	pthread_mutex_lock(&pulse->lock);
	bool fresh = clock_now() - pulse->census_at <= CENSUS_OLD;
	for (const struct record *record = pulse->records; record; record = record->next) {
		const struct census *one = &record->census;

		if (!is_meant(record, database))
			continue;
		fresh &= !record->census_failed;
		census->waiting += one->waiting;
		census->scheduled += one->scheduled;
		census->sending += one->sending;
		census->unknown += one->unknown;
		census->capped |= one->capped;
		census->oldest_wait = greatest(census->oldest_wait, one->oldest_wait);
	}
	pthread_mutex_unlock(&pulse->lock);
	return fresh;
}
