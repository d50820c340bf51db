/* Waiting for a socket or device, for another thread, or for both. */
#pragma once

#include "base/clock.h"

typedef intptr_t io_handle;
#define NO_HANDLE ((io_handle)-1)

/* Lets any thread end another's wait. A wake that comes before the wait is not lost. */
struct waker;
struct waker *waker_new(void);
void waker_wake(struct waker *waker);
void waker_free(struct waker *waker);

enum wait_event {
	WAIT_NOTHING = 0,
	WAIT_READ = 1, /* an error or hang-up counts as whatever was asked for */
	WAIT_WRITE = 2,
	WAIT_WOKEN = 4
};

/* Returns the events that happened. `handle` may be NO_HANDLE, and `waker` NULL. */
unsigned wait_for(io_handle handle, unsigned events, struct waker *waker, struct deadline until);
