#include "http/queue_sizes.h"

#include "base/text.h"
#include "base/thread.h"
#include "http/request.h"

enum {
	REST = 20 /* times as long as the count took */
};

static const msec OLD = 10 * SECOND;
/* Other databases may be counted first, and Prometheus does not wait for the new count. */
static const msec GRACE = 15 * SECOND;
static const msec PATIENCE = 2 * SECOND;

/* One database's. */
struct count {
	struct count *next;
	char name[NAME_SIZE];
	struct queue_count size;
	msec good_until; /* 0 if the last count failed */
	msec due;
};

struct queue_sizes {
	struct gateway *gateway;
	pthread_t thread;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool stopping;
	bool wanted;
	msec reviewed_at;
	struct count *counts;
};

static struct count *count_of(struct queue_sizes *sizes, const char *database)
{
	struct count *count = sizes->counts;

	while (count && !text_alike(count->name, database))
		count = count->next;
	if (count)
		return count;
	count = memory_new(1, sizeof *count);
	TEXT_COPY(count->name, database);
	count->next = sizes->counts;
	sizes->counts = count;
	return count;
}

/* A whole number of polls, so that many consoles cause no more counting than one. */
static msec pause_after(msec taken)
{
	return (REST * taken / CONSOLE_POLL + 1) * CONSOLE_POLL;
}

/* Called with the lock held. It releases the lock while it counts. */
static void count_queue(struct queue_sizes *sizes, struct count *count)
{
	struct queue_count size;
	struct shared_session shared;

	pthread_mutex_unlock(&sizes->lock);
	bool counted = gateway_borrow(sizes->gateway, count->name, &shared);
	msec began = clock_now();
	if (counted) {
		counted = browse_queue_count(&shared.session, &size);
		shared_session_end(&shared);
	}
	pthread_mutex_lock(&sizes->lock);
	count->due = began + pause_after(clock_now() - began);
	count->good_until = counted ? greatest(count->due, clock_now()) + GRACE : 0;
	if (counted)
		count->size = size;
}

static void count_queues(struct queue_sizes *sizes, const struct config *config)
{
	for (size_t i = 0; i < config->database_count && !sizes->stopping; i++) {
		struct count *count = count_of(sizes, config->databases[i].name);

		if (count->due <= clock_now())
			count_queue(sizes, count);
	}
}

static void *count_when_wanted(void *context)
{
	struct queue_sizes *sizes = context;

	pthread_mutex_lock(&sizes->lock);
	while (!sizes->stopping) {
		if (!sizes->wanted) {
			pthread_cond_wait(&sizes->changed, &sizes->lock);
			continue;
		}

		struct config *config = gateway_config(sizes->gateway);
		count_queues(sizes, config);
		config_release(config);
		sizes->wanted = false;
		sizes->reviewed_at = clock_now();
		pthread_cond_broadcast(&sizes->changed);
	}
	pthread_mutex_unlock(&sizes->lock);
	return NULL;
}

struct queue_sizes *queue_sizes_start(struct gateway *gateway)
{
	struct queue_sizes *sizes = memory_new(1, sizeof *sizes);

	sizes->gateway = gateway;
	pthread_mutex_init(&sizes->lock, NULL);
	condition_init(&sizes->changed);
	sizes->thread = thread_start("size", count_when_wanted, sizes);
	return sizes;
}

void queue_sizes_stop(struct queue_sizes *sizes)
{
	pthread_mutex_lock(&sizes->lock);
	sizes->stopping = true;
	pthread_cond_broadcast(&sizes->changed);
	pthread_mutex_unlock(&sizes->lock);
	pthread_join(sizes->thread, NULL);
	for (struct count *next = NULL; sizes->counts; sizes->counts = next) {
		next = sizes->counts->next;
		free(sizes->counts);
	}
	pthread_cond_destroy(&sizes->changed);
	pthread_mutex_destroy(&sizes->lock);
	free(sizes);
}

void queue_sizes_want(struct queue_sizes *sizes)
{
	struct deadline by = deadline_after(PATIENCE);

	pthread_mutex_lock(&sizes->lock);
	if (!sizes->wanted) {
		sizes->wanted = true;
		pthread_cond_broadcast(&sizes->changed);
	}
	while (clock_now() - sizes->reviewed_at > OLD &&
	       condition_wait(&sizes->changed, &sizes->lock, by))
		continue;
	pthread_mutex_unlock(&sizes->lock);
}

enum queue_knowledge queue_sizes_get(struct queue_sizes *sizes, const struct config *config,
                                     const char *database, struct queue_count *size)
{
	bool some = false;
	bool all = true;

	*size = (struct queue_count){ 0 };
	pthread_mutex_lock(&sizes->lock);
	for (size_t i = 0; i < config->database_count; i++) {
		if (*database && !text_alike(config->databases[i].name, database))
			continue;

		const struct count *count = count_of(sizes, config->databases[i].name);
		const struct queue_count *one = &count->size;
		bool known = clock_now() < count->good_until;

		all &= known;
		if (!known)
			continue;
		some = true;
		size->waiting += one->waiting;
		size->scheduled += one->scheduled;
		size->sending += one->sending;
		size->unknown += one->unknown;
		size->capped |= one->capped;
		size->oldest_wait = greatest(size->oldest_wait, one->oldest_wait);
	}
	pthread_mutex_unlock(&sizes->lock);
	return !some ? QUEUE_NOT_KNOWN : all ? QUEUE_KNOWN : QUEUE_PARTLY_KNOWN;
}
