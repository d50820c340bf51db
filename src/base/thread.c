#include "base/thread.h"

#include "base/log.h"
#include "base/text.h"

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
