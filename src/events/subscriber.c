/*
 * For statuses a subscriber is only a cursor among the journal's numbered changes, so sending does
 * nothing for it, and a dead endpoint piles nothing up. Other events wait in the journal's notices.
 */
#include "events/subscriber.h"

#include "base/problem.h"
#include "base/thread.h"
#include "events/losses.h"
#include "events/status_events.h"
#include "journal/notices.h"

#include <inttypes.h>
#include <stdatomic.h>

/* After statuses, so that a campaign's come in batches and do not each cost a sync. */
static const msec GATHER = 50;
static const msec FIRST_RETRY = SECOND;
static const msec LONGEST_RETRY = 5 * MINUTE;

struct subscriber {
	struct gateway *gateway;
	struct journal *journal;
	const struct config *config;
	struct subscription subscription;
	const struct subscriber_kind *kind;
	void *state;
	pthread_t thread;
	struct notice_listener listener;
	struct waker *stop;
	_Atomic bool stopping;
	int64_t *cursors; /* for each database; -1 until it is read */
	size_t batch;     /* 1 after a failure, in case it was too large */
	int failures;     /* in a row */
	msec next_round;  /* how soon to look again without being woken */
	bool gather;

	pthread_mutex_t lock;
	struct fault failure;
	int64_t taken;
};

static bool journal_failed(struct fault *why)
{
	return fault_set(why, "the journal cannot be written");
}

static void note_failure(struct subscriber *subscriber, const struct fault *why)
{
	if (why->text[0] && !subscriber->failure.text[0])
		log_warning("%s fails, and is tried again: %s", subscriber->subscription.key,
		            why->text);
	else if (!why->text[0] && subscriber->failure.text[0])
		log_info("%s works again", subscriber->subscription.key);
	pthread_mutex_lock(&subscriber->lock);
	subscriber->failure = *why;
	pthread_mutex_unlock(&subscriber->lock);
}

static void pass_on(struct subscriber *subscriber, const json_t *event)
{
	struct subscriptions all = subscriptions_of(subscriber->config);

	for (const struct subscription *each = all.items; each < all.items + all.count; each++)
		if (text_alike(each->spool, subscriber->subscription.name) &&
		    subscription_wants(each, json_text_at(event, "type"),
		                       json_text_at(event, "database")))
			journal_post_to(subscriber->journal, each, event);
	free(all.items);
}

/* Hands over the next few from `*next` on, and moves that past them. */
static bool hand_over(struct subscriber *subscriber, json_t *events, size_t *next,
                      struct fault *why)
{
	size_t count = (size_t)least((int64_t)subscriber->batch,
	                             (int64_t)(json_array_size(events) - *next));
	json_t *some = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append(some, json_array_get(events, *next + i));

	enum take_outcome outcome = subscriber->stopping
	                                    ? TAKE_AGAIN
	                                    : subscriber->kind->take(subscriber->state, some,
	                                                             subscriber->failures, why);
	for (size_t i = 0; outcome == TAKE_DONE && i < count; i++)
		if (!subscriber->subscription.spool &&
		    json_object_get(json_array_get(some, i), "arguments"))
			pass_on(subscriber, json_array_get(some, i));
	json_decref(some);
	if (outcome == TAKE_AGAIN)
		return false;
	if (outcome == TAKE_GIVEN_UP)
		losses_note(subscriber->subscription.key, (int64_t)count, why);
	why->text[0] = '\0';
	note_failure(subscriber, why);
	pthread_mutex_lock(&subscriber->lock);
	subscriber->taken += outcome == TAKE_DONE ? (int64_t)count : 0;
	pthread_mutex_unlock(&subscriber->lock);
	subscriber->failures = 0;
	subscriber->batch = (size_t)least(2 * (int64_t)subscriber->batch,
	                                  (int64_t)subscriber->subscription.batch);
	*next += count;
	return true;
}

static bool take_notices(struct subscriber *subscriber, struct fault *why)
{
	const char *key = subscriber->subscription.key;
	json_t *events = json_array();
	int64_t numbers[EVENT_BATCH];
	int64_t dropped = 0;
	struct fault loss;
	bool done = journal_notices(subscriber->journal, key, events, numbers, &dropped) ||
	            journal_failed(why);

	if (done && dropped) {
		fault_format(&loss, "dropped the oldest %" PRId64 " event(s), as only %d are kept",
		             dropped, NOTICES_KEPT);
		losses_note(key, dropped, &loss);
	}
	for (size_t next = 0; done && next < json_array_size(events);)
		done = hand_over(subscriber, events, &next, why) &&
		       (journal_forget_notices(subscriber->journal, key, numbers[next - 1]) ||
		        journal_failed(why));
	if (json_array_size(events) == EVENT_BATCH)
		subscriber->next_round = 0;
	json_decref(events);
	return done;
}

static bool move_cursor(struct subscriber *subscriber, const char *database, int64_t sequence,
                        int64_t *cursor, struct fault *why)
{
	if (!journal_move_cursor(subscriber->journal, subscriber->subscription.key, database,
	                         sequence))
		return journal_failed(why);
	*cursor = sequence;
	return true;
}

static bool take_batch(struct subscriber *subscriber, const struct status_batch *batch,
                       int64_t *cursor, struct fault *why)
{
	size_t count = json_array_size(batch->events);
	size_t next = 0;

	do {
		size_t first = next;

		if (count && !hand_over(subscriber, batch->events, &next, why))
			return false;
		for (size_t i = first; i < next; i++)
			if (batch->steps[i].sent_entry)
				journal_note_heard_sent(subscriber->journal,
				                        subscriber->subscription.key,
				                        batch->steps[i].sent_entry);
		if (!move_cursor(subscriber, batch->database,
		                 next < count ? batch->steps[next].sequence - 1 : batch->last,
		                 cursor, why))
			return false;
	} while (next < count);
	return true;
}

static bool take_statuses(struct subscriber *subscriber, size_t database, struct fault *why)
{
	const char *name = subscriber->config->databases[database].name;
	int64_t written = gateway_written_sequence(subscriber->gateway, name);
	int64_t *cursor = &subscriber->cursors[database];
	int64_t found = *cursor;

	/* Until it is in use, a renamed section's cursor is still under the old name. */
	if (!written)
		return true;
	if (found < 0 &&
	    !journal_cursor(subscriber->journal, subscriber->subscription.key, name, &found))
		return journal_failed(why);
	*cursor = found;
	if (written <= found)
		return true;

	struct status_batch batch = { name, .events = json_array() };
	bool read = status_events_read(subscriber->gateway, &subscriber->subscription, found,
	                               written, &batch, why);
	bool done =
		read ? !batch.last || take_batch(subscriber, &batch, cursor, why) : !why->text[0];

	/* A database that is away has a problem of its own. */
	if (!read || batch.full)
		subscriber->next_round = least(subscriber->next_round, read ? 0 : FIRST_RETRY);
	subscriber->gather |= batch.last && !batch.full;
	json_decref(batch.events);
	return done;
}

static bool take_all(struct subscriber *subscriber, struct fault *why)
{
	const struct subscription *subscription = &subscriber->subscription;
	const struct config *config = subscriber->config;
	bool done = take_notices(subscriber, why);

	for (size_t i = 0; done && !subscription->spool && i < config->database_count; i++)
		done = !subscription_wants(subscription, "status", config->databases[i].name) ||
		       take_statuses(subscriber, i, why);
	return done;
}

static void back_off(struct subscriber *subscriber)
{
	msec wait = least(FIRST_RETRY << least(subscriber->failures, 10), LONGEST_RETRY);

	subscriber->failures++;
	subscriber->batch = 1;
	wait_for(NO_HANDLE, 0, subscriber->stop, deadline_after(wait));
}

static void *run(void *context)
{
	struct subscriber *subscriber = context;

	while (!subscriber->stopping) {
		struct fault why = { "" };

		subscriber->next_round = DAY;
		subscriber->gather = false;
		bool done = take_all(subscriber, &why);
		if (subscriber->stopping)
			break;
		note_failure(subscriber, &why);
		if (!done) {
			back_off(subscriber);
			continue;
		}
		if (subscriber->gather && subscriber->next_round)
			wait_for(NO_HANDLE, 0, subscriber->stop, deadline_after(GATHER));
		wait_for(NO_HANDLE, 0, subscriber->listener.waker,
		         deadline_after(subscriber->next_round));
	}
	return NULL;
}

struct subscriber *subscriber_start(struct gateway *gateway, const struct config *config,
                                    const struct subscription *subscription,
                                    const struct subscriber_kind *kind)
{
	struct subscriber *subscriber = memory_new(1, sizeof *subscriber);

	subscriber->gateway = gateway;
	subscriber->journal = gateway_journal(gateway);
	subscriber->config = config;
	subscriber->subscription = *subscription;
	subscriber->kind = kind;
	subscriber->state = kind->open(gateway, config, subscription->name);
	subscriber->batch = subscription->batch;
	subscriber->stop = waker_new();
	subscriber->listener =
		(struct notice_listener){ &subscriber->subscription, waker_new(), NULL };
	subscriber->cursors = memory_new(config->database_count, sizeof *subscriber->cursors);
	for (size_t i = 0; i < config->database_count; i++)
		subscriber->cursors[i] = -1;
	pthread_mutex_init(&subscriber->lock, NULL);
	notices_listen(&subscriber->listener);
	subscriber->thread = thread_start_roomy(subscription->name, run, subscriber);
	return subscriber;
}

void subscriber_retire(struct subscriber *subscriber)
{
	subscriber->stopping = true;
	if (subscriber->kind->interrupt)
		subscriber->kind->interrupt(subscriber->state);
	waker_wake(subscriber->stop);
	waker_wake(subscriber->listener.waker);
}

void subscriber_join(struct subscriber *subscriber)
{
	pthread_join(subscriber->thread, NULL);
	notices_stop_listening(&subscriber->listener);
	subscriber->kind->close(subscriber->state);
	waker_free(subscriber->listener.waker);
	waker_free(subscriber->stop);
	pthread_mutex_destroy(&subscriber->lock);
	free(subscriber->cursors);
	free(subscriber);
}

static void describe_failure(const struct subscription *subscription, const char *why,
                             json_t *problems)
{
	struct problem problem =
		text_equal(subscription->kind, "webhook")
			? (struct problem){ "webhook_failing", true, "webhook", subscription->name,
		                            .detail = why }
			: (struct problem){ "subscriber_failing", true, "subscriber",
		                            subscription->key, .detail = why };

	problem_add(problems, problem, "%s fails, and is tried again: %s", subscription->key, why);
}

void subscriber_add_problems(struct subscriber *subscriber, json_t *problems)
{
	const struct subscription *subscription = &subscriber->subscription;
	const char *failure = subscriber->failure.text;

	if (subscriber->kind->describe)
		subscriber->kind->describe(subscriber->state, problems);
	pthread_mutex_lock(&subscriber->lock);
	if (failure[0])
		describe_failure(subscription, failure, problems);
	pthread_mutex_unlock(&subscriber->lock);
}

json_t *subscriber_describe(struct subscriber *subscriber)
{
	const struct subscription *subscription = &subscriber->subscription;
	const char *failure = subscriber->failure.text;

	pthread_mutex_lock(&subscriber->lock);
	json_t *entry = json_pack(
		"{ss so sI sI so}", "kind", subscription->kind, "name",
		json_word(subscription->name), "taken", (json_int_t)subscriber->taken, "lost",
		(json_int_t)losses_count(subscription->key), "failure", json_word(failure));
	pthread_mutex_unlock(&subscriber->lock);
	return entry;
}
