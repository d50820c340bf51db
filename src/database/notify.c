/*
 * A thread of its own, the listener, keeps a connection and rings. So the caller never waits for
 * that connection, and a busy caller never leaves it armed.
 *
 * The listener arms only while the caller waits, and then rings once, for the rows that came
 * before. At the first announcement it rings, and disarms afterwards. While it is not armed, or has
 * not heard from the server lately, the caller polls.
 */
#include "database/notify.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "database/link.h"

#include <stdatomic.h>

/* Milliseconds. */
enum {
	SAFETY_POLL = 400,     /* under the rest after which the pool probes before lending */
	CHECK_INTERVAL = 1000, /* of the subscription; it also shows the server that we live */
	CHECK_GRACE = 100,
	RECALL_INTERVAL = 500,
	BRIEF_WAIT = 250,
	OUTAGE_PAUSE = 100,
	UNANNOUNCED_PAUSE = 3000,
	CROWDED_PAUSE = 10000,
	LONGEST_DENIED_PAUSE = 250,
	/* Each arming makes a few of the application's commits take turns. */
	ARM_INTERVAL = 20,
	ARM_BURST = 25,
	/* Where one row came, others tend to follow. */
	FLOW_LASTS = 10000,
	FLOW_SPEED_UP = 6
};

struct notifier {
	struct database *database;
	const struct db_announcer *announcer;
	msec poll_interval;
	msec looked_at; /* these two are the caller's own */
	msec found_at;
	struct waker *spare_waker;

	pthread_t listener;
	struct waker *listener_waker; /* NULL until the first wait starts the listener */
	atomic_bool stopping;
	atomic_bool listens;

	pthread_mutex_t mutex;
	struct waker *waiting; /* the caller's, while it waits */
	bool rung;
	bool listener_wants_caller;
	msec trusted_until; /* announcements can be counted on until then */
};

/* The listener's own. */
struct post {
	struct notifier *notifier;
	struct session session;
	bool armed;
	msec checked_at;
	msec arm_at;
	msec armings_paid_until;
	msec denied_pause;
	bool told_of_polling;
	bool told_of_crowd;
};

static void ring(struct notifier *notifier, msec trusted_until)
{
	pthread_mutex_lock(&notifier->mutex);
	notifier->rung = true;
	notifier->trusted_until = trusted_until;
	if (notifier->waiting)
		waker_wake(notifier->waiting);
	pthread_mutex_unlock(&notifier->mutex);
}

static void trust(struct notifier *notifier, msec until)
{
	pthread_mutex_lock(&notifier->mutex);
	notifier->trusted_until = until;
	pthread_mutex_unlock(&notifier->mutex);
}

/* If it is not, the listener is woken when it is. */
static bool caller_is_idle(struct notifier *notifier)
{
	pthread_mutex_lock(&notifier->mutex);
	bool idle = notifier->waiting && !notifier->rung;

	notifier->listener_wants_caller = !idle;
	pthread_mutex_unlock(&notifier->mutex);
	return idle;
}

static msec end_of_trust(const struct post *post)
{
	return post->armed ? post->checked_at + CHECK_INTERVAL + CHECK_GRACE : 0;
}

static enum db_status call(struct post *post, msec timeout,
                           enum db_status (*step)(void *connection, struct deadline by,
                                                  struct fault *why))
{
	struct session *session = &post->session;

	session_note(session,
	             step(session->link->connection, deadline_after(timeout), &session->why));
	return session->status;
}

static bool check(struct post *post)
{
	if (call(post, post->session.timeout, post->notifier->announcer->listen) != DB_OK)
		return false;
	post->checked_at = clock_now();
	trust(post->notifier, end_of_trust(post));
	return true;
}

static bool try_to_arm(struct post *post)
{
	enum db_status status = call(post, post->session.timeout, post->notifier->announcer->arm);
	msec now = clock_now();

	post->armed = status == DB_OK;
	if (post->armed) {
		/* Among many writers, one lucky try does not mean that they have finished. */
		post->denied_pause /= 2;
		post->armings_paid_until = greatest(post->armings_paid_until, now) + ARM_INTERVAL;
		post->arm_at = greatest(post->armings_paid_until - ARM_BURST * ARM_INTERVAL,
		                        now + post->denied_pause);
		ring(post->notifier, end_of_trust(post));
	} else {
		/* Most inserting transactions end within a moment, and go unannounced. */
		post->denied_pause = least(post->denied_pause * 2 + 1, LONGEST_DENIED_PAUSE);
		post->arm_at = now + post->denied_pause;
	}
	return post->armed || status == DB_BUSY;
}

static bool hear(struct post *post, msec until)
{
	struct notifier *notifier = post->notifier;
	struct session *session = &post->session;
	bool was_armed = post->armed;
	bool announced = false;

	if (!session_note(session, notifier->announcer->hear(
					   session->link->connection, notifier->listener_waker,
					   (struct deadline){ until }, &announced, &session->why)))
		return false;
	if (!announced)
		return true;
	post->armed = false;
	ring(notifier, 0);
	return !was_armed || call(post, session->timeout, notifier->announcer->disarm) == DB_OK;
}

static bool take_step(struct post *post)
{
	msec now = clock_now();
	msec until = least(post->checked_at + CHECK_INTERVAL, now + RECALL_INTERVAL);

	if (now >= post->checked_at + CHECK_INTERVAL)
		return check(post);
	if (!post->armed && now < post->arm_at)
		until = least(until, post->arm_at);
	else if (!post->armed && caller_is_idle(post->notifier))
		return try_to_arm(post);
	return hear(post, until);
}

static void listen_on_connection(struct post *post)
{
	struct notifier *notifier = post->notifier;
	struct pool_loan *loan = post->session.link->loan;

	log_debug("database %s: listening for inserts", notifier->database->config->name);
	post->told_of_polling = false;
	notifier->listens = true;
	while (!notifier->stopping && !pool_recalls(loan) && take_step(post))
		continue;
	notifier->listens = false;
	post->armed = false;
	ring(notifier, 0);
}

/* False if the server has enough of our listeners. */
static bool may_listen(struct post *post)
{
	if (pool_keep(post->session.link->loan))
		return true;
	if (!post->told_of_crowd)
		log_info("database %s: polling for new rows, to spare its server a connection",
		         post->notifier->database->config->name);
	post->told_of_crowd = true;
	return false;
}

/* Gives the pause before the next try. */
static msec borrow_and_listen(struct post *post)
{
	struct notifier *notifier = post->notifier;
	struct session *session = &post->session;

	if (!session_borrow_within(session, notifier->database, BRIEF_WAIT))
		return OUTAGE_PAUSE;
	bool subscribed = check(post);
	bool crowded = subscribed && !may_listen(post);

	if (subscribed && !crowded)
		listen_on_connection(post);
	enum db_status status = session->status;
	bool unannounced = status != DB_OK && status != DB_BUSY && status != DB_LOST;

	if (unannounced && !post->told_of_polling)
		log_info("database %s: polling for new rows, because %s",
		         notifier->database->config->name, session->why.text);
	post->told_of_polling |= unannounced;
	if (status != DB_LOST)
		call(post, BRIEF_WAIT, notifier->announcer->unlisten);
	session_return(session);
	if (crowded)
		return CROWDED_PAUSE;
	return unannounced ? UNANNOUNCED_PAUSE : OUTAGE_PAUSE;
}

static void *run_listener(void *argument)
{
	struct post post = { .notifier = argument };

	while (!post.notifier->stopping) {
		struct deadline resume = deadline_after(borrow_and_listen(&post));

		while (!post.notifier->stopping && !deadline_passed(resume))
			wait_for(NO_HANDLE, 0, post.notifier->listener_waker, resume);
	}
	return NULL;
}

struct notifier *notify_new(struct database *database, msec poll_interval)
{
	struct notifier *notifier = memory_new(1, sizeof *notifier);
	const struct db_announcer *announcer = database->driver->announcer;

	notifier->database = database;
	if (announcer &&
	    (announcer->needs_no_trigger || layout_traits(database->config)->announces_rows))
		notifier->announcer = announcer;
	notifier->poll_interval = poll_interval;
	notifier->spare_waker = waker_new();
	pthread_mutex_init(&notifier->mutex, NULL);
	return notifier;
}

void notify_free(struct notifier *notifier)
{
	if (!notifier)
		return;
	if (notifier->listener_waker) {
		notifier->stopping = true;
		waker_wake(notifier->listener_waker);
		pthread_join(notifier->listener, NULL);
		waker_free(notifier->listener_waker);
	}
	pthread_mutex_destroy(&notifier->mutex);
	waker_free(notifier->spare_waker);
	free(notifier);
}

/* With the mutex held. */
static msec next_look(const struct notifier *notifier)
{
	bool flowing = notifier->looked_at < notifier->found_at + FLOW_LASTS;
	msec polled = notifier->looked_at +
	              greatest(notifier->poll_interval / (flowing ? FLOW_SPEED_UP : 1), 1);

	if (notifier->rung)
		return 0;
	if (!notifier->trusted_until)
		return polled;
	return least(greatest(polled, notifier->trusted_until), notifier->looked_at + SAFETY_POLL);
}

/* With the mutex held, which it lets go meanwhile. True if `waker` woke. */
static bool wait_unlocked(struct notifier *notifier, struct waker *waker, struct deadline until)
{
	notifier->waiting = waker;
	if (notifier->listener_wants_caller)
		waker_wake(notifier->listener_waker);
	notifier->listener_wants_caller = false;
	pthread_mutex_unlock(&notifier->mutex);
	bool woken = wait_for(NO_HANDLE, 0, waker, until) == WAIT_WOKEN;

	pthread_mutex_lock(&notifier->mutex);
	notifier->waiting = NULL;
	return woken;
}

bool notify_wait(struct notifier *notifier, struct waker *waker, struct deadline until)
{
	bool woken = false;

	if (notifier->announcer && !notifier->listener_waker) {
		notifier->listener_waker = waker_new();
		notifier->listener = thread_start("notifier", run_listener, notifier);
	}
	pthread_mutex_lock(&notifier->mutex);
	while (!woken && clock_now() < least(next_look(notifier), until.at))
		woken = wait_unlocked(notifier, waker ? waker : notifier->spare_waker,
		                      (struct deadline){ least(next_look(notifier), until.at) });
	bool look = clock_now() >= next_look(notifier);

	notifier->rung = false;
	pthread_mutex_unlock(&notifier->mutex);
	if (look)
		notifier->looked_at = clock_now();
	return look;
}

void notify_note_found(struct notifier *notifier, bool others_wait)
{
	notifier->found_at = others_wait ? 0 : clock_now();
}

bool notify_listens(const struct notifier *notifier)
{
	return notifier->listens;
}
