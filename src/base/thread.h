/* pthreads, with small stacks and waits on the monotonic clock. */
#pragma once

#include "base/clock.h"

#include <pthread.h>

/* Aborts if the system has no thread to give. */
pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument);
/* With a usual stack, for code that is not ours. */
pthread_t thread_start_roomy(const char *name, void *(*run)(void *argument), void *argument);

void condition_init(pthread_cond_t *condition);
/* False once the deadline has passed. */
bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, struct deadline until);
