/* Opening and closing a pool, its slots and its statistics. */
#include "base/text.h"
#include "pool/internal.h"

enum {
	USUAL_SIZE = 4,
	USUAL_TIMEOUT_MS = 5000,
	CLOSE_WAIT_MS = 100
};

bool slot_take(struct slot *slot)
{
	enum slot_state idle = SLOT_IDLE;

	return atomic_compare_exchange_strong(&slot->state, &idle, SLOT_BUSY);
}

struct connection slot_empty(struct slot *slot)
{
	struct connection connection = { .item = slot->loan.item,
		                         .host = slot->host,
		                         .expires = slot->expires,
		                         .used_at = slot->used_at,
		                         .uses = slot->uses };

	slot->host = NULL;
	slot->state = SLOT_EMPTY;
	return connection;
}

bool slot_fill(struct pool *pool, const struct connection *connection, bool suspect)
{
	for (int i = 0; i < pool->settings.max_size; i++) {
		struct slot *slot = &pool->slots[i];

		if (slot->host)
			continue;
		slot->loan = (struct pool_loan){ .item = connection->item };
		slot->host = connection->host;
		slot->expires = connection->expires;
		slot->used_at = connection->used_at;
		slot->uses = connection->uses;
		slot->good_at = clock_now();
		slot->suspect = suspect;
		slot->state = SLOT_IDLE;
		return true;
	}
	return false;
}

static void count_slot(const struct slot *slot)
{
	struct host_counts *counts = &slot->host->counts;

	if (slot->state == SLOT_IDLE)
		counts->idle++;
	else
		counts->busy++;
	counts->kept += slot->kept;
	counts->used_at = greatest(counts->used_at, slot->used_at);
}

static void count_task(struct pool *pool, const struct pool_task *task)
{
	struct host_counts *counts = &task->connection.host->counts;

	counts->tasks++;
	if (task->overdue)
		return;
	switch (task->kind) {
	case TASK_OPEN:
		counts->opening++;
		counts->stuck += pool_reached(pool, task->started + RETRY_MS);
		counts->full_timeout |= task->full_timeout;
		break;
	case TASK_PROBE:
		counts->probing++;
		break;
	case TASK_CLOSE:
		counts->closing++;
		break;
	}
}

void pool_count(struct pool *pool)
{
	for (struct host *host = pool->hosts; host; host = host->next)
		host->counts = (struct host_counts){ 0 };
	for (int i = 0; i < pool->settings.max_size; i++)
		if (pool->slots[i].host)
			count_slot(&pool->slots[i]);
	for (const struct pool_task *task = pool->tasks; task; task = task->next)
		count_task(pool, task);
	for (const struct waiter *waiter = pool->waiters; waiter; waiter = waiter->next)
		if (waiter->host)
			waiter->host->counts.waiters++;
}

struct pool_figures pool_figures(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	struct pool_figures figures = pool->figures;

	figures.max_size = pool->settings.max_size;
	pool_count(pool);
	for (const struct host *host = pool->hosts; host; host = host->next) {
		figures.busy += host->counts.busy;
		figures.idle += host->counts.idle + host->counts.probing;
	}
	for (int i = 0; i < pool->settings.max_size; i++)
		figures.borrows += pool->slots[i].borrows;
	for (const struct waiter *waiter = pool->waiters; waiter; waiter = waiter->next)
		figures.waiting++;
	pthread_mutex_unlock(&pool->lock);
	return figures;
}

static void *run_timer(void *argument)
{
	struct pool *pool = argument;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		pool_maintain(pool);
		pool->timer_at = pool->next_run;
		condition_wait(&pool->timer_wake, &pool->lock, (struct deadline){ pool->timer_at });
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static msec or_never(msec limit)
{
	return limit > 0 ? limit : NEVER;
}

static struct pool_settings complete(struct pool_settings settings)
{
	settings.name = text_new(settings.name ? settings.name : "pool");
	settings.host_name = text_new(settings.host_name ? settings.host_name : "");
	settings.max_size =
		settings.max_size > 0 ? (int)least(settings.max_size, POOL_MAX_SIZE) : USUAL_SIZE;
	settings.min_idle = (int)least(settings.min_idle, settings.max_size);
	settings.timeout = settings.timeout > 0 ? settings.timeout : USUAL_TIMEOUT_MS;
	settings.idle_timeout = or_never(settings.idle_timeout);
	settings.max_lifetime = or_never(settings.max_lifetime);
	settings.keep_alive = or_never(settings.keep_alive);
	settings.leak_warning = or_never(settings.leak_warning);
	return settings;
}

static void make_slots(struct pool *pool)
{
	char *memory = memory_new((size_t)pool->settings.max_size + 1, sizeof(struct slot));

	pool->slot_memory = memory;
	pool->slots = (void *)(memory + SLOT_ALIGNMENT - (uintptr_t)memory % SLOT_ALIGNMENT);
	for (int i = 0; i < pool->settings.max_size; i++)
		pool->slots[i].pool = pool;
}

struct pool *pool_open(const struct pool_settings *settings, const struct pool_factory *factory,
                       void *context)
{
	struct pool *pool = memory_new(1, sizeof *pool);

	pool->settings = complete(*settings);
	pool->factory = *factory;
	pool->context = context;
	pool->started = !settings->lazy_start;
	make_slots(pool);
	pthread_mutex_init(&pool->lock, NULL);
	condition_init(&pool->timer_wake);
	pool->timer = thread_start("pool", run_timer, pool);
	return pool;
}

void pool_free(struct pool *pool)
{
	while (pool->hosts) {
		struct host *host = pool->hosts;

		pool->hosts = host->next;
		host_free(host);
	}
	if (pool->factory.release)
		pool->factory.release(pool->context);
	pthread_cond_destroy(&pool->timer_wake);
	pthread_mutex_destroy(&pool->lock);
	free((char *)pool->settings.name);
	free((char *)pool->settings.host_name);
	free(pool->slot_memory);
	free(pool);
}

/* False if some still hang: the last of them then frees the pool. */
static bool await_tasks(struct pool *pool)
{
	struct deadline by = deadline_after(CLOSE_WAIT_MS);

	pthread_mutex_lock(&pool->lock);
	while (pool->tasks && condition_wait(&pool->timer_wake, &pool->lock, by))
		continue;
	bool done = !pool->tasks;
	pool->abandoned = !done;
	pthread_mutex_unlock(&pool->lock);
	return done;
}

void pool_close(struct pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_signal(&pool->timer_wake);
	pthread_mutex_unlock(&pool->lock);
	pthread_join(pool->timer, NULL);

	for (int i = 0; i < pool->settings.max_size; i++)
		if (slot_take(&pool->slots[i]))
			pool->factory.close(pool->context, pool->slots[i].loan.item);
	if (!await_tasks(pool))
		return;
	if (pool->has_finished)
		pthread_join(pool->finished, NULL);
	pool_free(pool);
}
