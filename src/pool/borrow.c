/*
 * Borrowing and returning. Newcomers may overtake waiters, because a strict queue would put every
 * thread to sleep in turn; but once the oldest has waited 20 ms, returns go to the queue. If a
 * waiter is woken before that and finds the connection taken again, returns wake nobody for the
 * rest of that time, or each would cost two switches of thread.
 *
 * A return publishes its slot and then looks for sleepers, with no fence between, which would cost
 * a quarter of the cycle. So it can miss a waiter that is just falling asleep, and be missed by it.
 *
 * For both reasons, a waiter that may still be overtaken looks at the slots every 2 ms.
 */
#include "pool/internal.h"

enum {
	OVERTAKE_MICROS = 20000,
	SHORT_SLEEP_MS = 2
};

#define LOAD_RELAXED(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE_RELAXED(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

/* Trying it first keeps threads off each other's cache lines. */
static _Thread_local int usual_slot;

static inline bool is_trusted(struct slot *slot, msec now)
{
	return !slot->suspect && now - LOAD_RELAXED(slot->good_at) < FRESH_MS;
}

static void maintain_now(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool_maintain(pool);
	pthread_mutex_unlock(&pool->lock);
}

static inline bool take_unlocked(struct slot *slot, msec now)
{
	enum slot_state idle = SLOT_IDLE;

	if (LOAD_RELAXED(slot->state) != SLOT_IDLE || !is_trusted(slot, now) ||
	    !atomic_compare_exchange_strong(&slot->state, &idle, SLOT_BUSY))
		return false;
	if (!slot->suspect)
		return true;
	slot->state = SLOT_IDLE;
	maintain_now(slot->pool);
	return false;
}

static struct slot *take_any(struct pool *pool, msec now)
{
	for (int i = 0; i < pool->settings.max_size; i++)
		if (take_unlocked(&pool->slots[i], now)) {
			usual_slot = i;
			return &pool->slots[i];
		}
	return NULL;
}

static struct slot *take_from(struct pool *pool, const struct host *host)
{
	for (int i = 0; host && i < pool->settings.max_size; i++) {
		struct slot *slot = &pool->slots[i];

		if (slot->host == host && slot->state == SLOT_IDLE && is_trusted(slot, pool->now) &&
		    slot_take(slot))
			return slot;
	}
	return NULL;
}

static void set_asleep(struct pool *pool, struct waiter *waiter, bool asleep)
{
	if (waiter->asleep != asleep)
		pool->sleepers += asleep ? 1 : -1;
	waiter->asleep = asleep;
}

static void wake(struct pool *pool, struct waiter *waiter)
{
	set_asleep(pool, waiter, false);
	pthread_cond_signal(&waiter->wake);
}

static struct waiter **find_link(struct pool *pool, const struct waiter *waiter)
{
	struct waiter **link = &pool->waiters;

	while (*link != waiter)
		link = &(*link)->next;
	return link;
}

static void remove_waiter(struct pool *pool, struct waiter *waiter)
{
	*find_link(pool, waiter) = waiter->next;
	pool->quiet = false;
	wake(pool, waiter);
}

void waiters_serve(struct pool *pool)
{
	for (struct waiter *waiter = pool->waiters; waiter; waiter = waiter->next) {
		waiter->slot = take_from(pool, waiter->host);
		if (waiter->slot)
			remove_waiter(pool, waiter);
		else if (pool->current)
			break; /* they all want the same */
	}
}

void waiters_give_up(struct pool *pool)
{
	while (pool->waiters) {
		pool->waiters->failed = true;
		remove_waiter(pool, pool->waiters);
	}
}

static bool may_be_overtaken(const struct waiter *waiter)
{
	return clock_micros() - waiter->since_micros < OVERTAKE_MICROS;
}

/* A waiter that has only just come competes with new borrowers for what was returned. */
static void wake_waiters(struct pool *pool)
{
	struct waiter *waiter = pool->waiters;

	if (waiter && !may_be_overtaken(waiter)) {
		pool_maintain(pool);
		return;
	}
	while (waiter && !waiter->asleep)
		waiter = waiter->next;
	if (waiter)
		wake(pool, waiter);
}

static void count_wait(struct pool *pool, int64_t micros)
{
	pool->figures.waits++;
	pool->figures.wait_micros += micros;
	pool->figures.longest_wait_micros = greatest(pool->figures.longest_wait_micros, micros);
}

static void explain_timeout(struct pool *pool, msec timeout, struct fault *why)
{
	struct host_counts all = { 0 };

	pool_count(pool);
	for (const struct host *host = pool->hosts; host; host = host->next) {
		all.busy += host->counts.busy;
		all.idle += host->counts.idle + host->counts.probing;
		all.opening += host->counts.opening;
		all.waiters += host->counts.waiters;
	}
	fault_format(why,
	             "no connection within %lld ms (%d of %d in use, %d idle, %d opening, "
	             "%d more waiting)%s%s",
	             (long long)timeout, all.busy, pool->settings.max_size, all.idle, all.opening,
	             all.waiters, why->text[0] ? "; " : "", why->text);
}

static void wait_in_queue(struct pool *pool, struct waiter *waiter, struct deadline by)
{
	bool slept = false;

	*find_link(pool, NULL) = waiter;
	while (!waiter->slot && !waiter->failed) {
		bool may_be_missed = !waiter->asleep || pool->quiet || may_be_overtaken(waiter);
		struct deadline until =
			may_be_missed ? deadline_sooner(by, deadline_after(SHORT_SLEEP_MS)) : by;
		bool was_woken = slept && !waiter->asleep;

		pool->quiet = (pool->quiet || was_woken) && may_be_overtaken(pool->waiters);
		set_asleep(pool, waiter, true);
		pool_maintain(pool);
		if (waiter->slot || waiter->failed)
			break;
		if (deadline_passed(by)) {
			remove_waiter(pool, waiter);
			break;
		}
		condition_wait(&waiter->wake, &pool->lock, until);
		slept = true;
	}
	if (slept)
		count_wait(pool, clock_micros() - waiter->since_micros);
}

static struct slot *await_slot(struct pool *pool, struct deadline by, msec timeout,
                               struct fault *why)
{
	struct waiter waiter = { .since_micros = clock_micros() };

	condition_init(&waiter.wake);
	pthread_mutex_lock(&pool->lock);
	pool->started = true;
	wait_in_queue(pool, &waiter, by);
	if (waiter.slot) {
		usual_slot = (int)(waiter.slot - pool->slots);
	} else {
		pool->figures.failed_borrows++;
		hosts_explain(pool, why);
		if (!waiter.failed)
			explain_timeout(pool, timeout, why);
	}
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_destroy(&waiter.wake);
	return waiter.slot;
}

static void discard(struct slot *slot, enum pool_verdict verdict, const struct fault *why)
{
	struct pool *pool = slot->pool;
	struct host *host = slot->host;
	static const struct fault unexplained = { "a connection failed" };

	pthread_mutex_lock(&pool->lock);
	if (verdict != POOL_OK)
		host_connection_failed(pool, host, slot->suspect, verdict,
		                       why ? why : &unexplained);
	pool_task_close(pool, slot);
	pool_maintain(pool);
	pthread_mutex_unlock(&pool->lock);
}

static inline struct pool_loan *lend(struct slot *slot, msec now)
{
	slot->loan.worked_at = now;
	STORE_RELAXED(slot->borrowed_at, now);
	STORE_RELAXED(slot->borrows, LOAD_RELAXED(slot->borrows) + 1);
	return &slot->loan;
}

static struct pool_loan *borrow_slowly(struct pool *pool, msec timeout, struct fault *why)
{
	struct slot *slot = await_slot(pool, deadline_after(timeout), timeout, why);

	return slot ? lend(slot, clock_coarse()) : NULL;
}

struct pool_loan *pool_borrow(struct pool *pool, msec timeout, struct fault *why)
{
	if (pool->settings.selector == POOL_RANDOM)
		return borrow_slowly(pool, timeout, why);

	msec now = clock_coarse();
	struct slot *slot = &pool->slots[usual_slot < pool->settings.max_size ? usual_slot : 0];

	if (!take_unlocked(slot, now))
		slot = take_any(pool, now);
	return slot ? lend(slot, now) : borrow_slowly(pool, timeout, why);
}

static struct slot *slot_of(const struct pool_loan *loan)
{
	return (struct slot *)loan;
}

static inline void put_back(struct pool *pool, struct slot *slot, bool was_kept)
{
	bool crowded = pool->settings.shares_hosts && share_is_crowded(pool, slot->host);

	/* A kept connection may never have been used, so it is not known to work. */
	if (!was_kept) {
		STORE_RELAXED(slot->good_at, slot->loan.worked_at);
		STORE_RELAXED(slot->used_at, slot->loan.worked_at);
	}
	atomic_store_explicit(&slot->state, SLOT_IDLE, memory_order_release);
	if (slot->suspect || was_kept || crowded) {
		maintain_now(pool);
	} else if (pool->sleepers && !pool->quiet) {
		pthread_mutex_lock(&pool->lock);
		wake_waiters(pool);
		pthread_mutex_unlock(&pool->lock);
	}
}

void pool_return(struct pool_loan *loan, enum pool_verdict verdict, const struct fault *why)
{
	struct slot *slot = slot_of(loan);
	struct pool *pool = slot->pool;
	bool was_kept = LOAD_RELAXED(slot->kept);

	STORE_RELAXED(slot->borrowed_at, 0);
	STORE_RELAXED(slot->kept, false);
	if (was_kept)
		share_end_keeping(slot->host);
	if (verdict != POOL_OK || ++slot->uses == pool->settings.max_uses)
		discard(slot, verdict, why);
	else
		put_back(pool, slot, was_kept);
}

bool pool_keep(struct pool_loan *loan)
{
	struct slot *slot = slot_of(loan);

	if (!share_grant_keeping(slot->host))
		return false;
	slot->kept = true;
	maintain_now(slot->pool);
	return true;
}

bool pool_recalls(const struct pool_loan *loan)
{
	return slot_of(loan)->suspect;
}
