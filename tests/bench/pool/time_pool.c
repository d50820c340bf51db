/*
 * Times session_borrow and session_return on the database whose URL is the argument. Each line of
 * input is "THREADS CONNECTIONS HOLD_MS QUERIES RUN_MS". The answer is cycles a second or, if
 * connections are held, the p99 wait in milliseconds.
 */
#include "base/log.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "base/thread.h"
#include "database/link.h"
#include "pool/pool.h"

#include <stdatomic.h>
#include <stdio.h>

struct trial {
	struct database *database;
	msec hold;
	bool queries;
	pthread_barrier_t start;
	atomic_bool over;

	pthread_mutex_t lock;
	int64_t *waits;
	size_t wait_count;
	size_t wait_capacity;
	_Atomic int64_t cycles;
};

static void give_up(const struct fault *why)
{
	log_error("%s", why->text);
	abort();
}

static struct config *configure(const char *url, long size)
{
	struct fault why;
	char *text = text_format(
		"[database main]\nurl = %s\nmax_connections = %ld\nmin_idle = %ld\ntimeout = 30s\n",
		url, size, size);
	struct config *config = config_parse(text, "the benchmark", &why);

	if (!config)
		give_up(&why);
	free(text);
	return config;
}

static struct database *open_full(const struct database_config *config)
{
	struct fault why;
	struct database *database = database_open(config, &why);

	if (!database)
		give_up(&why);
	while (pool_figures(database->pool).idle < config->max_connections)
		clock_sleep(1);
	return database;
}

static void use_one(const struct trial *trial)
{
	struct session session;

	if (!session_borrow(&session, trial->database) ||
	    (trial->queries && !session_run(&session, &(struct db_query){ .sql = "SELECT 1" })))
		give_up(&session.why);
	session_return(&session);
}

static void hold_one(struct trial *trial)
{
	int64_t asked = clock_micros();
	struct session session;

	if (!session_borrow(&session, trial->database))
		give_up(&session.why);
	int64_t waited = clock_micros() - asked;

	clock_sleep(trial->hold);
	session_return(&session);
	pthread_mutex_lock(&trial->lock);
	trial->waits = memory_grow(trial->waits, trial->wait_count, &trial->wait_capacity,
	                           sizeof *trial->waits);
	trial->waits[trial->wait_count++] = waited;
	pthread_mutex_unlock(&trial->lock);
}

static void *work(void *argument)
{
	struct trial *trial = argument;
	int64_t cycles = 0;

	pthread_barrier_wait(&trial->start);
	for (; !trial->over; cycles++)
		if (trial->hold)
			hold_one(trial);
		else
			use_one(trial);
	trial->cycles += cycles;
	return NULL;
}

static int compare_waits(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static double run_trial(const char *url, long thread_count, long size, msec hold, bool queries,
                        msec duration)
{
	struct config *config = configure(url, size);
	struct trial trial = { .database = open_full(config->databases),
		               .queries = queries,
		               .hold = hold,
		               .lock = PTHREAD_MUTEX_INITIALIZER };
	pthread_t *threads = memory_new((size_t)thread_count, sizeof *threads);

	pthread_barrier_init(&trial.start, NULL, (unsigned)thread_count + 1);
	for (long i = 0; i < thread_count; i++)
		threads[i] = thread_start("borrower", work, &trial);
	int64_t began = clock_micros();
	pthread_barrier_wait(&trial.start);
	clock_sleep(duration);
	trial.over = true;
	for (long i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	double result = (double)trial.cycles * 1e6 / (double)(clock_micros() - began);

	if (trial.wait_count) {
		size_t p99 = trial.wait_count * 99 / 100;

		qsort(trial.waits, trial.wait_count, sizeof *trial.waits, compare_waits);
		result = (double)trial.waits[p99] / 1000;
	}
	pthread_barrier_destroy(&trial.start);
	database_close(trial.database);
	config_release(config);
	free(trial.waits);
	free(threads);
	return result;
}

int main(int count, char **arguments)
{
	char line[100];

	if (count != 2)
		return 2;
	process_init();
	while (fgets(line, sizeof line, stdin)) {
		char *rest = line;
		long numbers[5];

		for (size_t i = 0; i < COUNT_OF(numbers); i++)
			numbers[i] = strtol(rest, &rest, 10);
		printf("%f\n", run_trial(arguments[1], numbers[0], numbers[1], numbers[2],
		                         numbers[3], numbers[4]));
		fflush(stdout);
	}
	return 0;
}
