#include "http/doorman.h"

#include "base/memory.h"
#include "base/net.h"
#include "base/thread.h"

struct guest {
	struct doorman *doorman;
	struct guest *next;
	io_handle socket;
	msec until;
	bool trusted;
	bool dismissed;
};

struct doorman {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct guest *guests;
	bool stopping;
};

static void dismiss(struct guest *guest)
{
	guest->dismissed = true;
	net_hang_up(guest->socket);
}

static void *watch(void *context)
{
	struct doorman *doorman = context;

	pthread_mutex_lock(&doorman->lock);
	while (!doorman->stopping) {
		for (struct guest *guest = doorman->guests; guest; guest = guest->next)
			if (!guest->dismissed && guest->until <= clock_now())
				dismiss(guest);
		condition_wait(&doorman->changed, &doorman->lock,
		               deadline_after(doorman->guests ? SECOND : DAY));
	}
	pthread_mutex_unlock(&doorman->lock);
	return NULL;
}

struct doorman *doorman_start(void)
{
	struct doorman *doorman = memory_new(1, sizeof *doorman);

	pthread_mutex_init(&doorman->lock, NULL);
	condition_init(&doorman->changed);
	doorman->thread = thread_start("doorman", watch, doorman);
	return doorman;
}

void doorman_stop(struct doorman *doorman)
{
	pthread_mutex_lock(&doorman->lock);
	doorman->stopping = true;
	pthread_cond_signal(&doorman->changed);
	pthread_mutex_unlock(&doorman->lock);
	pthread_join(doorman->thread, NULL);
	pthread_cond_destroy(&doorman->changed);
	pthread_mutex_destroy(&doorman->lock);
	free(doorman);
}

static bool goes_before(const struct guest *a, const struct guest *b)
{
	return a->trusted != b->trusted ? b->trusted : a->until <= b->until;
}

static void make_room(struct doorman *doorman)
{
	struct guest *first = NULL;
	int count = 0;

	for (struct guest *guest = doorman->guests; guest; guest = guest->next) {
		count += !guest->dismissed;
		if (!guest->dismissed && guest->until < NEVER &&
		    (!first || goes_before(guest, first)))
			first = guest;
	}
	if (first && count >= DOORMAN_ROOM)
		dismiss(first);
}

struct guest *doorman_admit(struct doorman *doorman, io_handle socket, msec patience)
{
	struct guest *guest = memory_new(1, sizeof *guest);

	pthread_mutex_lock(&doorman->lock);
	make_room(doorman);
	*guest =
		(struct guest){ doorman, doorman->guests, socket, .until = clock_now() + patience };
	if (!doorman->guests)
		pthread_cond_signal(&doorman->changed);
	doorman->guests = guest;
	pthread_mutex_unlock(&doorman->lock);
	return guest;
}

void guest_allow(struct guest *guest, msec patience)
{
	pthread_mutex_lock(&guest->doorman->lock);
	guest->until = clock_now() + patience;
	pthread_mutex_unlock(&guest->doorman->lock);
}

void guest_trust(struct guest *guest)
{
	pthread_mutex_lock(&guest->doorman->lock);
	guest->trusted = true;
	pthread_mutex_unlock(&guest->doorman->lock);
}

void guest_leave(struct guest *guest)
{
	struct guest **link = &guest->doorman->guests;

	pthread_mutex_lock(&guest->doorman->lock);
	while (*link != guest)
		link = &(*link)->next;
	*link = guest->next;
	pthread_mutex_unlock(&guest->doorman->lock);
	free(guest);
}
