/* Threads for tasks that may wait. Each task starts at once, on an idle thread or on a new one. */
#pragma once

struct thread_pool;

/* `name` is for its threads, and must outlive it. */
struct thread_pool *thread_pool_new(const char *name);
/* Waits for the tasks that are running. */
void thread_pool_free(struct thread_pool *pool);

void thread_pool_run(struct thread_pool *pool, void (*task)(void *argument), void *argument);
