/* The inside of a gateway, for the files of this folder. */
#pragma once

#include "base/thread.h"
#include "gateway/gateway.h"

/* Threads, each at the place of its section in one configuration. A place may be empty. */
struct thread_set {
	struct config *config;
	struct worker **workers;
	struct feeder **feeders;
};

struct gateway {
	struct journal *journal;
	struct scheduler *scheduler;
	struct committer *committer;
	struct credit *credit;
	msec started_at;
	pthread_t ticker;
	struct waker *stop_ticking;

	pthread_mutex_t reloading; /* also keeps pauses in step with the workers that start */
	pthread_rwlock_t threads_lock;
	struct thread_set threads;
};
