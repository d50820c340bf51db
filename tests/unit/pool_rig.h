/* A pool over pretended servers, for the pool's tests. Server N has the address and name "hN". */
#pragma once

#include "base/thread.h"
#include "pool/hosts.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>

#include <cmocka.h>

enum {
	RIG_SERVERS = 8,
	LONG_WAIT = 20000
};

enum server_mode {
	SERVER_UP,
	SERVER_READ_ONLY,
	SERVER_DOWN,    /* refuses at once */
	SERVER_FULL,    /* the same, but old connections work */
	SERVER_DENYING, /* a wrong password; old connections work */
	SERVER_SILENT,  /* a call that starts now vanishes, and ends at its deadline */
	SERVER_SLOW,    /* takes a second to connect */
	SERVER_HANGING  /* calls ignore their deadline, until the mode changes */
};

struct server {
	_Atomic enum server_mode mode;
	atomic_int boot; /* raising it cuts every connection */
	atomic_int attempts;
	atomic_int opened;
	atomic_int probes;
	atomic_int open_now;
};

struct link {
	struct server *server;
	int boot;
	int serial;
	int borrowers;
};

struct rig {
	struct pool *pool;
	msec opened_at;
	struct server servers[RIG_SERVERS];
	atomic_int open_now;
	atomic_int most_open;
	atomic_bool ending;
	atomic_bool released;
};

/* With the first `hosts` servers listed. `modes` may be NULL. */
struct rig *rig_open(struct pool_settings settings, size_t hosts, const enum server_mode *modes);
/* Checks that nothing stays open. */
void rig_close(struct rig *rig);
/*
 * Closes the rig and returns `held`, for EVENTUALLY. On a stalled machine every host seems silent,
 * and the pool may then pass its size (docs/pool.md). A round too short for that must hold.
 */
bool rig_end_round(struct rig *rig, bool held);

/* Fails the test unless it gets one. */
struct pool_loan *rig_borrow(struct rig *rig);
struct link *link_of(const struct pool_loan *loan);
int server_of(const struct rig *rig, const struct pool_loan *loan);
/* Borrows and returns: the server's number, or -1. */
int rig_visit(struct rig *rig);
/* Like "*h0:up h1:away", where a star marks those that are selected. */
bool rig_hosts_are(struct rig *rig, const char *expected);

void assert_contains(const char *text, const char *part);

#define EVENTUALLY(condition)                                                                      \
	for (struct deadline by_ = deadline_after(LONG_WAIT); !(condition); clock_sleep(2))        \
		if (deadline_passed(by_))                                                          \
	fail_msg("never true: %s", #condition)
