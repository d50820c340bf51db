#include "events/events.h"

#include "base/problem.h"
#include "base/text.h"
#include "base/thread.h"
#include "events/answer.h"
#include "events/dlr.h"
#include "events/hook.h"
#include "events/losses.h"
#include "events/mail.h"
#include "events/troubles.h"
#include "events/webhook.h"
#include "feeder/rules.h"

#include <assert.h>

static const struct subscriber_kind *kinds[16] = { &webhook_kind, &dlr_kind, &hook_kind,
	                                           &answer_kind, &mail_kind };

/* The subscribers of one configuration. */
struct subscriber_set {
	struct config *config;
	struct subscriber **subscribers;
	size_t count;
	size_t first_hook; /* the hooks come last */
	bool hears_trouble;
};

struct events {
	struct gateway *gateway;
	struct alert_history *alerts;
	pthread_t thread;
	struct waker *stop;

	pthread_mutex_t lock; /* only the thread changes `running` */
	struct subscriber_set running;
};

/* The empty place after the last, if there is none of that name. */
static const struct subscriber_kind **kind_named(const char *name)
{
	size_t i = 0;

	while (kinds[i] && !text_equal(kinds[i]->name, name))
		i++;
	assert(i + 1 < COUNT_OF(kinds));
	return &kinds[i];
}

void events_add_kind(const struct subscriber_kind *kind)
{
	*kind_named(kind->name) = kind;
}

static struct subscriber_set swap_set(struct events *events, struct subscriber_set next)
{
	pthread_mutex_lock(&events->lock);
	struct subscriber_set old = events->running;
	events->running = next;
	pthread_mutex_unlock(&events->lock);
	return old;
}

static void retire_all(const struct subscriber_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		subscriber_retire(set->subscribers[i]);
}

static void join_some(const struct subscriber_set *set, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		subscriber_join(set->subscribers[i]);
}

static void free_set(const struct subscriber_set *set)
{
	free((void *)set->subscribers);
	config_release(set->config);
}

/* Starts either the hooks, or all the others. */
static void start_some(struct events *events, const struct subscriptions *all, bool hooks)
{
	struct subscriber_set *set = &events->running;

	for (const struct subscription *each = all->items; each < all->items + all->count; each++) {
		const struct subscriber_kind *kind = *kind_named(each->kind);

		set->hears_trouble |= each->types & EVENT_TROUBLE;
		if (!kind || (kind == &hook_kind) != hooks)
			continue;

		struct subscriber *started =
			subscriber_start(events->gateway, set->config, each, kind);
		pthread_mutex_lock(&events->lock);
		set->subscribers[set->count++] = started;
		pthread_mutex_unlock(&events->lock);
	}
}

/* A hook's program may take all of stop_timeout, which must hold up no spool and no reply. */
static void replace_set(struct events *events, struct config *config)
{
	struct subscriptions all = subscriptions_of(config);
	struct subscriber **room =
		(struct subscriber **)memory_new(all.count, sizeof(struct subscriber *));
	struct subscriber_set old = swap_set(
		events, (struct subscriber_set){ config_hold(config), .subscribers = room });

	retire_all(&old);
	join_some(&old, 0, old.first_hook);
	start_some(events, &all, false);
	events->running.first_hook = events->running.count;
	join_some(&old, old.first_hook, old.count);
	start_some(events, &all, true);
	free_set(&old);
	free(all.items);
}

static void follow_config(struct events *events)
{
	struct config *config = gateway_config(events->gateway);

	if (config != events->running.config)
		replace_set(events, config);
	config_release(config);
}

static void *watch(void *context)
{
	struct events *events = context;
	struct troubles troubles = { .gateway = events->gateway };

	while (!wait_for(NO_HANDLE, 0, events->stop, deadline_after(SECOND))) {
		follow_config(events);
		if (events->running.hears_trouble)
			troubles_look(&troubles, events->running.config);
	}
	troubles_free(&troubles);
	return NULL;
}

static void describe_problems(void *context, json_t *problems)
{
	struct events *events = context;

	pthread_mutex_lock(&events->lock);
	for (size_t i = 0; i < events->running.count; i++)
		subscriber_add_problems(events->running.subscribers[i], problems);
	pthread_mutex_unlock(&events->lock);
	losses_describe(problems);
	alert_history_describe(events->alerts, problems);
}

void events_describe(struct events *events, json_t *status)
{
	struct config *config = gateway_config(events->gateway);
	json_t *subscribers = json_array();

	pthread_mutex_lock(&events->lock);
	for (size_t i = 0; i < events->running.count; i++)
		json_array_append_new(subscribers,
		                      subscriber_describe(events->running.subscribers[i]));
	pthread_mutex_unlock(&events->lock);
	json_object_set_new(status, "subscribers", subscribers);
	json_object_set_new(status, "rules", rules_describe(config));
	config_release(config);
}

struct events *events_start(struct gateway *gateway, struct alert_history *alerts)
{
	struct events *events = memory_new(1, sizeof *events);

	events->gateway = gateway;
	events->alerts = alerts;
	events->stop = waker_new();
	pthread_mutex_init(&events->lock, NULL);
	follow_config(events);
	problem_source_add(describe_problems, events);
	events->thread = thread_start("events", watch, events);
	return events;
}

void events_stop(struct events *events)
{
	waker_wake(events->stop);
	pthread_join(events->thread, NULL);
	problem_source_remove(describe_problems, events);

	struct subscriber_set last = swap_set(events, (struct subscriber_set){ 0 });
	retire_all(&last);
	join_some(&last, 0, last.count);
	free_set(&last);
	waker_free(events->stop);
	pthread_mutex_destroy(&events->lock);
	free(events);
}
