/*
 * A pool of connections to one database, on one host or several (hosts.h). It knows only a factory.
 * Any thread may call any function.
 */
#pragma once

#include "base/clock.h"
#include "base/fault.h"

enum {
	POOL_MAX_SIZE = 1000,
	HOST_NAME_SIZE = 128 /* with its NUL */
};

enum pool_verdict {
	POOL_OK,
	POOL_READ_ONLY, /* the host takes no writes */
	POOL_LOST,      /* no link, or the server is starting, stopping or full: ask again soon */
	POOL_REFUSED /* a wrong password, database or init SQL: ask again after a growing pause */
};

/*
 * `open`, `probe` and `close` run on the pool's threads, several at a time. One that hangs may
 * outlive pool_close, so `context` must own all that they use, until `release`. pool_close itself
 * closes the idle items.
 */
struct pool_factory {
	/* Only POOL_OK gives an item. The pool probes it before its first use. */
	enum pool_verdict (*open)(void *context, const char *address, struct deadline by,
	                          void **item, struct fault *why);
	/* Is it alive, and does its host take writes? */
	enum pool_verdict (*probe)(void *context, void *item, struct deadline by,
	                           struct fault *why);
	/* Never blocks. */
	void (*close)(void *context, void *item);

	/* The rest are optional. */

	/*
	 * Checks an address from a watched list, and names its host ("db1:5432") in HOST_NAME_SIZE
	 * bytes. Neither the name nor `why` may hold a secret. Never blocks.
	 */
	bool (*name_host)(void *context, const char *address, char *name, struct fault *why);
	/* The last call, from any thread. */
	void (*release)(void *context);
};

enum pool_selector {
	POOL_FIRST_WRITABLE, /* and stay there for as long as it is healthy */
	POOL_RANDOM,         /* for each borrow */
	POOL_STICKY,         /* at random, every five seconds */
	POOL_BY_NAME
};

/* Texts are copied. A limit of 0 is no limit, unless it says otherwise. */
struct pool_settings {
	const char *name; /* starts each log line: "database main" */
	enum pool_selector selector;
	const char *host_name; /* for POOL_BY_NAME */

	int max_size;      /* over all hosts; 0 means 4 */
	int min_idle;      /* stay open with nothing to do, beside those under pool_keep */
	int max_uses;      /* borrows of one connection */
	bool lazy_start;   /* connect at the first borrow */
	bool shares_hosts; /* with the other such pools, by their names; see sharing.c */
	msec timeout;      /* for opening a connection; 0 means 5 s */
	msec idle_timeout;
	msec max_lifetime; /* less up to a tenth, so that connections do not retire together */
	msec keep_alive;   /* between probes of an idle connection */
	msec leak_warning;
};

struct pool;

/* Never waits. It has no host until pool_set_hosts, or a host source, gives it some. */
struct pool *pool_open(const struct pool_settings *settings, const struct pool_factory *factory,
                       void *context);
/* Every loan must be back, and the host source closed. Waits 0.1 s at most. Takes NULL. */
void pool_close(struct pool *pool);

/* The pool's own; valid until it is returned. The borrower may put an equal item in its place. */
struct pool_loan {
	void *item;
	/* The borrow's clock_coarse. A long borrower moves it on, to spare the next one a probe. */
	msec worked_at;
};

/* A connection to a host that takes writes. NULL after `timeout`, or at once if all are away. */
MUST_USE struct pool_loan *pool_borrow(struct pool *pool, msec timeout, struct fault *why);

/*
 * Any verdict but POOL_OK closes the connection. POOL_LOST makes the host's other connections
 * suspect, and POOL_READ_ONLY leaves the host. `why` may be NULL.
 */
void pool_return(struct pool_loan *loan, enum pool_verdict verdict, const struct fault *why);

/*
 * This borrow is meant to be long, as for LISTEN: no leak warning. Watch pool_recalls. False if too
 * many are kept on a shared host; then return it soon.
 */
bool pool_keep(struct pool_loan *loan);
/*
 * True once the loan should be returned and another borrowed: its host was left or removed,
 * another connection to it failed, or its lifetime is over. Costs one load; ask twice a second.
 */
bool pool_recalls(const struct pool_loan *loan);

struct pool_figures {
	int max_size;
	int busy;
	int idle;
	int waiting;
	/* Since the pool was opened. */
	int64_t borrows;
	int64_t failed_borrows;
	int64_t waits; /* borrows that found no connection ready */
	int64_t wait_micros;
	int64_t longest_wait_micros;
	int64_t opened;
	int64_t closed;
	int64_t leaks;
};

struct pool_figures pool_figures(struct pool *pool);
