#include "base/cutoff.h"

#include "base/memory.h"
#include "base/net.h"
#include "base/socket.h"
#include "base/thread.h"

struct cutoff {
	io_handle socket; /* a duplicate, since the library may close its own */
	pthread_t thread;
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	msec at;       /* NEVER while disarmed */
	msec wakes_at; /* lets most calls arm without waking the thread */
	bool fired;
	bool stopping;
};

static void *await_deadline(void *argument)
{
	struct cutoff *cutoff = argument;

	pthread_mutex_lock(&cutoff->mutex);
	while (!cutoff->stopping && clock_now() < cutoff->at) {
		cutoff->wakes_at = cutoff->at;
		condition_wait(&cutoff->changed, &cutoff->mutex, (struct deadline){ cutoff->at });
	}
	if (!cutoff->stopping) {
		socket_break(cutoff->socket);
		cutoff->fired = true;
	}
	pthread_mutex_unlock(&cutoff->mutex);
	return NULL;
}

struct cutoff *cutoff_new(io_handle socket)
{
	io_handle duplicate = socket_duplicate(socket);

	if (duplicate == NO_HANDLE)
		return NULL;
	struct cutoff *cutoff = memory_new(1, sizeof *cutoff);

	*cutoff = (struct cutoff){ .socket = duplicate, .at = NEVER, .wakes_at = NEVER };
	pthread_mutex_init(&cutoff->mutex, NULL);
	condition_init(&cutoff->changed);
	cutoff->thread = thread_start("cutoff", await_deadline, cutoff);
	return cutoff;
}

void cutoff_free(struct cutoff *cutoff)
{
	if (!cutoff)
		return;
	pthread_mutex_lock(&cutoff->mutex);
	cutoff->stopping = true;
	pthread_cond_signal(&cutoff->changed);
	pthread_mutex_unlock(&cutoff->mutex);
	pthread_join(cutoff->thread, NULL);
	pthread_cond_destroy(&cutoff->changed);
	pthread_mutex_destroy(&cutoff->mutex);
	io_close(cutoff->socket);
	free(cutoff);
}

void cutoff_arm(struct cutoff *cutoff, struct deadline by)
{
	pthread_mutex_lock(&cutoff->mutex);
	cutoff->at = by.at;
	if (by.at < cutoff->wakes_at)
		pthread_cond_signal(&cutoff->changed);
	pthread_mutex_unlock(&cutoff->mutex);
}

bool cutoff_disarm(struct cutoff *cutoff)
{
	pthread_mutex_lock(&cutoff->mutex);
	bool fired = cutoff->fired;

	cutoff->at = NEVER;
	pthread_mutex_unlock(&cutoff->mutex);
	return fired;
}
