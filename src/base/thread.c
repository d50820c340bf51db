#include "base/thread.h"

#include "base/log.h"
#include "base/text.h"

#include <string.h>

enum {
	STACK_BYTES = 512 << 10,
	ROOMY_STACK_BYTES = 8 << 20
};

static pthread_t start(const char *name, size_t stack, void *(*run)(void *argument), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;
	char short_name[16];

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack);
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

pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument)
{
	return start(name, STACK_BYTES, run, argument);
}

pthread_t thread_start_roomy(const char *name, void *(*run)(void *argument), void *argument)
{
	return start(name, ROOMY_STACK_BYTES, run, argument);
}
