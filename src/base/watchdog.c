#include "base/watchdog.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdatomic.h>

struct watch {
	struct watch *next;
	const char *name;
	_Atomic msec due;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct watch *watches;
static _Thread_local struct watch *own;

void watchdog_check_in(const char *name, msec within)
{
	if (own) {
		own->due = clock_now() + within;
		return;
	}
	own = memory_new(1, sizeof *own);
	own->name = name;
	own->due = clock_now() + within;
	pthread_mutex_lock(&lock);
	own->next = watches;
	watches = own;
	pthread_mutex_unlock(&lock);
}

void watchdog_leave(void)
{
	pthread_mutex_lock(&lock);
	for (struct watch **link = &watches; *link; link = &(*link)->next) {
		if (*link == own) {
			*link = own->next;
			break;
		}
	}
	pthread_mutex_unlock(&lock);
	free(own);
	own = NULL;
}

bool watchdog_is_content(struct fault *why)
{
	msec now = clock_now();
	bool content = true;

	pthread_mutex_lock(&lock);
	for (const struct watch *watch = watches; watch; watch = watch->next)
		if (now > watch->due)
			content = fault_set(why, "the thread for %s is stuck", watch->name);
	pthread_mutex_unlock(&lock);
	return content;
}
