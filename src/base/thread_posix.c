#include "base/thread.h"

#include "base/log.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

enum {
	STACK_BYTES = 512 << 10
};

pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;
	char short_name[16];

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	int error = pthread_create(&thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	if (error) {
		log_error("cannot start a thread for %s: %s", name, strerror(error));
		abort();
	}
	TEXT_COPY(short_name, name);
	pthread_setname_np(thread, short_name);
	return thread;
}

void condition_init(pthread_cond_t *condition)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(condition, &attributes);
	pthread_condattr_destroy(&attributes);
}

bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, struct deadline until)
{
	struct timespec end;

	clock_gettime(CLOCK_MONOTONIC, &end);
	msec left = least(deadline_left(until), DAY);
	int64_t nanos = end.tv_nsec + left % SECOND * 1000000;
	end.tv_sec += left / SECOND + nanos / 1000000000;
	end.tv_nsec = nanos % 1000000000;
	return pthread_cond_timedwait(condition, mutex, &end) != ETIMEDOUT ||
	       !deadline_passed(until);
}
