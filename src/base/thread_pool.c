#include "base/thread_pool.h"

#include "base/memory.h"
#include "base/thread.h"

static const msec LONGEST_IDLE = 10 * SECOND;

struct pooled_thread {
	struct thread_pool *pool;
	pthread_t id;
	pthread_cond_t told;
	void (*task)(void *argument); /* NULL while it is idle */
	void *argument;
	struct pooled_thread *next;
};

struct thread_pool {
	const char *name;
	pthread_mutex_t lock;
	pthread_cond_t thread_ended;
	struct pooled_thread *idle;       /* the last used comes first, so that spare ones end */
	struct pooled_thread *last_ended; /* the next one to end joins it */
	size_t count;
	bool closing;
};

struct thread_pool *thread_pool_new(const char *name)
{
	struct thread_pool *pool = memory_new(1, sizeof *pool);

	pool->name = name;
	pthread_mutex_init(&pool->lock, NULL);
	condition_init(&pool->thread_ended);
	return pool;
}

static void join(struct pooled_thread *thread)
{
	if (!thread)
		return;
	pthread_join(thread->id, NULL);
	pthread_cond_destroy(&thread->told);
	free(thread);
}

void thread_pool_free(struct thread_pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	for (struct pooled_thread *thread = pool->idle; thread; thread = thread->next)
		pthread_cond_signal(&thread->told);
	while (pool->count)
		pthread_cond_wait(&pool->thread_ended, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
	join(pool->last_ended);
	pthread_cond_destroy(&pool->thread_ended);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

static bool await_task(struct pooled_thread *thread)
{
	struct thread_pool *pool = thread->pool;
	struct deadline until = deadline_after(LONGEST_IDLE);

	thread->task = NULL;
	thread->next = pool->idle;
	pool->idle = thread;
	while (!thread->task && !pool->closing && condition_wait(&thread->told, &pool->lock, until))
		continue;
	if (thread->task)
		return true;

	struct pooled_thread **link = &pool->idle;
	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;
	return false;
}

static void *run_tasks(void *context)
{
	struct pooled_thread *thread = context;
	struct thread_pool *pool = thread->pool;

	pthread_mutex_lock(&pool->lock);
	do {
		pthread_mutex_unlock(&pool->lock);
		thread->task(thread->argument);
		pthread_mutex_lock(&pool->lock);
	} while (await_task(thread));

	struct pooled_thread *ended_before = pool->last_ended;
	pool->last_ended = thread;
	pool->count--;
	pthread_cond_signal(&pool->thread_ended);
	pthread_mutex_unlock(&pool->lock);
	join(ended_before);
	return NULL;
}

void thread_pool_run(struct thread_pool *pool, void (*task)(void *argument), void *argument)
{
	pthread_mutex_lock(&pool->lock);

	struct pooled_thread *thread = pool->idle;
	if (thread) {
		pool->idle = thread->next;
		pthread_cond_signal(&thread->told);
	} else {
		thread = memory_new(1, sizeof *thread);
		thread->pool = pool;
		condition_init(&thread->told);
		thread->id = thread_start(pool->name, run_tasks, thread);
		pool->count++;
	}
	thread->task = task;
	thread->argument = argument;
	pthread_mutex_unlock(&pool->lock);
}
