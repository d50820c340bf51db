#include "base/wait.h"

#include "base/log.h"
#include "base/windows/system.h"

struct waker {
	HANDLE event;
};

/* A time-out for Windows, which may end before the deadline does. */
static DWORD millis_until(struct deadline by)
{
	return (DWORD)least(deadline_left(by), DAY);
}

HANDLE event_new(bool stays_set)
{
	HANDLE event = CreateEventW(NULL, stays_set, FALSE, NULL);

	if (!event) {
		log_error("cannot make an event: %s", windows_reason(GetLastError()).text);
		abort();
	}
	return event;
}

struct waker *waker_new(void)
{
	struct waker waker = { event_new(false) };

	return memory_copy(&waker, sizeof waker);
}

void waker_wake(struct waker *waker)
{
	SetEvent(waker->event);
}

void waker_free(struct waker *waker)
{
	if (waker)
		CloseHandle(waker->event);
	free(waker);
}

static bool is_set(HANDLE event)
{
	return event && WaitForSingleObject(event, 0) == WAIT_OBJECT_0;
}

unsigned wait_for_event(HANDLE event, struct waker *waker, struct deadline until)
{
	HANDLE watched[2];
	DWORD count = 0;

	if (waker)
		watched[count++] = waker->event;
	if (event)
		watched[count++] = event;
	do {
		if (!count) {
			Sleep(millis_until(until));
			continue;
		}

		DWORD first = WaitForMultipleObjects(count, watched, FALSE, millis_until(until));
		if (waker && first == WAIT_OBJECT_0)
			return WAIT_WOKEN | (is_set(event) ? WAIT_READ : 0);
		if (first < WAIT_OBJECT_0 + count)
			return WAIT_READ;
	} while (!deadline_passed(until));
	return WAIT_NOTHING;
}

/* Not WSAPoll, which before 2020 did not report a failed connect. */
static unsigned select_one(SOCKET socket, unsigned events, DWORD millis)
{
	fd_set readable = { events & WAIT_READ ? 1 : 0, { socket } };
	fd_set writable = { events & WAIT_WRITE ? 1 : 0, { socket } };
	fd_set failed = { 1, { socket } };
	struct timeval timeout = { (long)(millis / 1000), (long)(millis % 1000 * 1000) };

	if (select(0, &readable, &writable, &failed, &timeout) < 0 || failed.fd_count)
		return events;
	return (readable.fd_count ? WAIT_READ : 0) | (writable.fd_count ? WAIT_WRITE : 0);
}

/* This leaves the socket non-blocking. An event tells only of changes, so select has the last word.
 */
static unsigned wait_for_both(SOCKET socket, unsigned events, struct waker *waker,
                              struct deadline until)
{
	long changes = FD_CLOSE | (events & WAIT_READ ? FD_READ | FD_ACCEPT : 0) |
	               (events & WAIT_WRITE ? FD_WRITE | FD_CONNECT : 0);
	HANDLE changed = event_new(false);
	unsigned happened = WSAEventSelect(socket, changed, changes) == 0 ? WAIT_NOTHING : events;

	do {
		happened |= select_one(socket, events, 0);
		happened |= wait_for_event(changed, waker, happened ? deadline_after(0) : until) &
		            WAIT_WOKEN;
	} while (!happened && !deadline_passed(until));
	WSAEventSelect(socket, NULL, 0);
	CloseHandle(changed);
	return happened;
}

unsigned wait_for(io_handle handle, unsigned events, struct waker *waker, struct deadline until)
{
	unsigned happened = WAIT_NOTHING;

	if (handle == NO_HANDLE)
		return wait_for_event(NULL, waker, until);
	if (waker)
		return wait_for_both((SOCKET)handle, events, waker, until);
	do
		happened = select_one((SOCKET)handle, events, millis_until(until));
	while (!happened && !deadline_passed(until));
	return happened;
}
