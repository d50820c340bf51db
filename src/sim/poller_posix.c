#include "sim/poller.h"

#include "base/memory.h"
#include "base/net.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

struct poller {
	int events;
	int wakes;
};

struct poller *poller_new(struct fault *why)
{
	struct poller *poller = memory_new(1, sizeof *poller);

	/* Or each wait ends 50 microseconds late. Threads that start from this one inherit it. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	poller->events = epoll_create1(EPOLL_CLOEXEC);
	poller->wakes = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (poller->events >= 0 && poller->wakes >= 0)
		return poller;
	fault_format(why, "cannot make an event descriptor: %s", strerror(errno));
	poller_free(poller);
	return NULL;
}

void poller_free(struct poller *poller)
{
	if (poller && poller->events >= 0)
		close(poller->events);
	if (poller && poller->wakes >= 0)
		close(poller->wakes);
	free(poller);
}

bool poller_add(struct poller *poller, io_handle handle, void *owner, struct fault *why)
{
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLOUT | EPOLLET, .data.ptr = owner };

	return epoll_ctl(poller->events, EPOLL_CTL_ADD, (int)handle, &wanted) == 0 ||
	       fault_set(why, "cannot watch a descriptor: %s", strerror(errno));
}

size_t poller_wait(struct poller *poller, int64_t micros, void *owners[static POLLER_BATCH])
{
	struct pollfd watched[] = { { .fd = poller->events, .events = POLLIN },
		                    { .fd = poller->wakes, .events = POLLIN } };
	struct timespec timeout = { micros / 1000000, micros % 1000000 * 1000 };
	struct epoll_event events[POLLER_BATCH];
	eventfd_t wakes = 0;

	/* epoll's own time-out counts in whole milliseconds. */
	if (micros > 0 && ppoll(watched, COUNT_OF(watched), &timeout, NULL) <= 0)
		return 0;
	if (watched[1].revents)
		eventfd_read(poller->wakes, &wakes);

	size_t count = (size_t)greatest(epoll_wait(poller->events, events, POLLER_BATCH, 0), 0);
	for (size_t i = 0; i < count; i++)
		owners[i] = events[i].data.ptr;
	return count;
}

void poller_wake(struct poller *poller)
{
	eventfd_write(poller->wakes, 1);
}

void poller_close_handle(io_handle handle)
{
	io_close(handle); /* epoll forgets a closed descriptor by itself */
}
