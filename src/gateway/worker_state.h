/* What the files of a worker share. All but the last fields are its own thread's. */
#pragma once

#include "base/thread.h"
#include "gateway/worker.h"
#include "scheduler/channel_slot.h"

#include <stdatomic.h>

struct worker {
	struct scheduler *scheduler;
	struct journal *journal;
	struct config *config;
	const struct modem_config *settings;
	const struct channel_driver *driver;
	struct channel_events events;
	void *channel;
	struct channel_slot *slot;
	pthread_t thread;

	char sim_name[sizeof(((struct channel_info *)NULL)->sim)];
	char account[sizeof(((struct channel_info *)NULL)->account)];
	int64_t sim; /* 0 until the journal has numbered it */

	int window;
	struct flight *flights; /* `window` of them */
	struct flight *unused;
	struct part_intent *intents;   /* room for a window */
	struct deadline journal_pause; /* no part is taken until then */
	bool has_deferred;             /* it has given the journal work that is not committed yet */
	bool will_commit;              /* before it next sleeps, so a report can share that sync */

	/* A report can overtake the reply that gives its reference, so it waits for that reply. */
	bool awaits_reference;
	struct sms_report *held_reports;
	size_t held_count;
	size_t held_capacity;
	bool held_have_copies;
	struct message_progress doubtful; /* of the last part whose result did not come */

	_Atomic bool retiring;
	_Atomic bool reset_wanted;
	struct deadline grace;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct request *request;
	int holders;
	bool stopped;
};

/* worker_sending.c */
/* Fills in its events. */
void worker_sending_open(struct worker *worker, int window);
void worker_sending_close(struct worker *worker);
/* Submits what the channel has room for. Returns when to look again if nothing happens. */
struct deadline worker_submit_parts(struct worker *worker);

/* worker_receiving.c */
/* Fills in its events. */
void worker_receiving_open(struct worker *worker);
void worker_release_reports(struct worker *worker, int64_t sim);
