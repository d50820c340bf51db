/*
 * What the pool's files share.
 *
 * Connections are kept in slots. A borrow or return that has nothing to decide takes no lock: it
 * moves one slot between IDLE and BUSY (borrow.c). Everything else happens under the pool's lock,
 * where whoever changed something calls pool_maintain (maintain.c). That looks at the whole pool,
 * picks the hosts (selector.c), serves waiters, and starts what is needed. A timer thread does the
 * same when only time has passed. No factory call that can wait runs in a borrower or in the timer
 * thread: each is a task with a short-lived thread of its own (task.c), so none can delay another.
 * What tasks and returns find out makes up a host's health (hosts.c).
 */
#pragma once

#include "base/thread.h"
#include "pool/hosts.h"

#include <stdatomic.h>

enum {
	FRESH_MS = 500, /* a connection that worked this recently needs no probe */
	RETRY_MS = 400, /* between attempts on a host that is needed; an older task is "stuck" */
	BRIEF_MS = 750, /* for a probe, and for an attempt that overlaps another */
	SLOT_ALIGNMENT = 128 /* processors fetch cache lines in pairs */
};

/* Counted afresh by pool_count. Tasks that timed out are only in `tasks`. */
struct host_counts {
	int idle;
	int busy;
	int kept; /* of the busy ones */
	int probing;
	int opening;
	int stuck; /* of the opening ones */
	int closing;
	int tasks;
	int waiters;
	bool full_timeout; /* an attempt with the full time-out is under way */
	msec used_at;
};

struct host {
	struct host *next;
	char name[HOST_NAME_SIZE];
	char *address;
	enum host_state state;
	bool serving;     /* borrows go to it */
	bool needs_check; /* a connection failed, and none has worked since */
	unsigned epoch;   /* rises whenever its connections become suspect */

	msec quiet_since; /* an answer has been due since then; or 0 */
	msec heard_at;    /* when `state` was last confirmed */
	msec asked_at;    /* when the last attempt to connect began */
	msec opened_at;   /* when one last succeeded */
	msec retry_at;    /* none begins before */
	msec pause;       /* after the last refusal */

	int64_t failures;
	struct fault last_failure;
	msec failed_at;
	struct host_counts counts;

	struct share *share; /* NULL unless the pool shares its hosts */
	int spares;          /* as the share has counted them */
};

struct connection {
	void *item;
	struct host *host;
	msec expires;
	msec used_at;
	int64_t uses;
};

enum slot_state {
	SLOT_EMPTY,
	SLOT_IDLE,
	SLOT_BUSY
};

struct slot {
	_Alignas(SLOT_ALIGNMENT) struct pool_loan loan;
	struct pool *pool;
	_Atomic enum slot_state state;
	atomic_bool suspect; /* not to be lent until it is probed */

	/* Written by whoever made the slot BUSY. */
	_Atomic msec good_at; /* when it was last used or probed */
	_Atomic msec used_at;
	_Atomic msec borrowed_at; /* 0 unless it is lent */
	_Atomic int64_t borrows;  /* of all connections that the slot has held */
	int64_t uses;
	atomic_bool kept;

	/* Written under the lock. */
	struct host *host;
	msec expires;
	msec warned_about; /* a `borrowed_at` */
};

enum task_kind {
	TASK_OPEN,
	TASK_PROBE,
	TASK_CLOSE
};

struct pool_task {
	struct pool_task *next;
	struct pool *pool;
	enum task_kind kind;
	struct connection connection;
	unsigned epoch; /* the host's, at the start */
	msec started;
	struct deadline by;
	bool full_timeout;
	bool suspect; /* the connection was, at the start */
	bool overdue; /* it passed its deadline, and was counted as a failure */
};

struct waiter {
	struct waiter *next;
	pthread_cond_t wake;
	int64_t since_micros;
	struct host *host; /* where its connection is to come from */
	struct slot *slot; /* handed to it */
	bool asleep;
	bool failed;
};

struct pool {
	/* Fixed. */
	struct slot *slots;
	void *slot_memory;
	struct pool_factory factory;
	void *context;
	struct pool_settings settings;
	pthread_t timer;

	atomic_int sleepers; /* waiters whom a return has to wake */
	atomic_bool quiet;   /* but not just now; see borrow.c */

	pthread_mutex_t lock;
	pthread_cond_t timer_wake;
	msec now;      /* of the current pool_maintain */
	msec next_run; /* the earliest moment that pool_reached was asked about */
	msec timer_at;
	bool started;
	bool closing;
	bool abandoned; /* the last task frees the pool */

	struct host *hosts;
	struct host *current; /* NULL under POOL_RANDOM */
	msec current_since;
	msec searching_since;    /* no host has been fit since then; or 0 */
	struct fault list_fault; /* why there are no hosts */

	struct waiter *waiters; /* oldest first */
	struct pool_task *tasks;
	pthread_t finished; /* the last task's thread, which the next one joins */
	bool has_finished;

	struct pool_figures figures;
};

/* All below but pool_free and pool_set_list_fault need the lock. */

/* pool.c */
void pool_free(struct pool *pool);
void pool_count(struct pool *pool);
bool slot_take(struct slot *slot);
/* Empties a slot that the caller made BUSY. */
struct connection slot_empty(struct slot *slot);
/* False if there is no room. */
bool slot_fill(struct pool *pool, const struct connection *connection, bool suspect);

/* borrow.c */
void waiters_serve(struct pool *pool);
void waiters_give_up(struct pool *pool);

/* maintain.c */
void pool_maintain(struct pool *pool);
/* Has `moment` come? If not, pool_maintain runs again when it does. */
bool pool_reached(struct pool *pool, msec moment);

/* task.c */
void pool_task_open(struct pool *pool, struct host *host);
/* Both take the connection out of a slot that the caller made BUSY. */
void pool_task_probe(struct pool *pool, struct slot *slot);
void pool_task_close(struct pool *pool, struct slot *slot);
void pool_tasks_time_out(struct pool *pool);

/* sharing.c */
void share_join(struct host *host);
void share_leave(struct host *host);
/* Tells the other pools what this one has on the host. */
void share_count(struct pool *pool, struct host *host);
bool share_wants_one_closed(const struct pool *pool, const struct host *host);
/* Whether a borrower may have one more opened. */
bool share_grant_connection(struct pool *pool, struct host *host);
/* These three are for a borrower, and need no lock. */
bool share_is_crowded(const struct pool *pool, const struct host *host);
bool share_grant_keeping(struct host *host);
void share_end_keeping(struct host *host);

/* selector.c */
void hosts_select(struct pool *pool);
/* Could it be selected, if it were healthy? */
bool host_is_eligible(const struct pool *pool, const struct host *host);
/* One of the hosts that serve, or NULL. */
struct host *hosts_pick(struct pool *pool);
/* Whether a borrow that waits may still get a connection. */
bool hosts_may_connect(struct pool *pool);

/* hosts.c */
void host_free(struct host *host);
void host_suspect(struct pool *pool, struct host *host);
/* A task found it writable. */
void host_answered(struct pool *pool, struct host *host);
/* A connection to it failed. One that was `suspect` says nothing new about the others. */
void host_connection_failed(struct pool *pool, struct host *host, bool suspect,
                            enum pool_verdict verdict, const struct fault *why);
void host_did_not_open(struct pool *pool, const struct pool_task *task, enum pool_verdict verdict,
                       const struct fault *why);
/* What a failed borrow says about the hosts. */
void hosts_explain(const struct pool *pool, struct fault *why);
/* While the pool has no hosts, borrows fail with `why`. */
void pool_set_list_fault(struct pool *pool, const struct fault *why);
