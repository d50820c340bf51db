#include "events/losses.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/problem.h"
#include "base/text.h"

#include <inttypes.h>
#include <pthread.h>

static const msec LOSS_MEMORY = HOUR;

struct loss {
	char *subscriber;
	int64_t in_all;
	int64_t lately;
	msec at;
	struct fault why;
	struct loss *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct loss *losses;

static struct loss **link_to(const char *subscriber)
{
	struct loss **link = &losses;

	while (*link && !text_alike((*link)->subscriber, subscriber))
		link = &(*link)->next;
	return link;
}

static bool is_recent(const struct loss *loss)
{
	return clock_now() - loss->at <= LOSS_MEMORY;
}

void losses_note(const char *subscriber, int64_t count, const struct fault *why)
{
	log_error("%s: %s", subscriber, why->text);
	pthread_mutex_lock(&lock);

	struct loss **link = link_to(subscriber);
	if (!*link) {
		*link = memory_new(1, sizeof **link);
		(*link)->subscriber = text_new(subscriber);
	}

	struct loss *loss = *link;
	loss->in_all += count;
	loss->lately = count + (is_recent(loss) ? loss->lately : 0);
	loss->at = clock_now();
	loss->why = *why;
	pthread_mutex_unlock(&lock);
}

int64_t losses_count(const char *subscriber)
{
	pthread_mutex_lock(&lock);
	const struct loss *loss = *link_to(subscriber);
	int64_t count = loss ? loss->in_all : 0;
	pthread_mutex_unlock(&lock);
	return count;
}

void losses_describe(json_t *problems)
{
	pthread_mutex_lock(&lock);
	for (const struct loss *loss = losses; loss; loss = loss->next)
		if (is_recent(loss))
			problem_add(problems,
			            (struct problem){ "events_lost", true, "subscriber",
			                              loss->subscriber, loss->why.text,
			                              loss->lately },
			            "%s gave up on %" PRId64 " event(s); the last time: %s",
			            loss->subscriber, loss->lately, loss->why.text);
	pthread_mutex_unlock(&lock);
}
