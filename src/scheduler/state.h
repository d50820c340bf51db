/* The scheduler's own data, shared by its files. All of it is under `scheduler.lock`. */
#pragma once

#include "base/log.h"
#include "base/thread.h"
#include "scheduler/breaker.h"
#include "scheduler/channel_slot.h"
#include "scheduler/retry.h"
#include "scheduler/routes.h"
#include "scheduler/source.h"
#include "scheduler/stalls.h"

#include <stdatomic.h>

enum {
	AFFINITY_PLACES = 1 << 14
};

/* Which new messages a modem or a lane will start. */
enum reach {
	REACH_NONE,
	REACH_URGENT,
	REACH_ALL
};

/* A message whose line is not in the log yet. */
struct sent_note {
	struct row_key key;
	char database[NAME_SIZE];
	int parts;
};

struct channel_slot {
	struct scheduler *scheduler;
	struct channel_slot *next;
	char name[NAME_SIZE];
	char inbox[NAME_SIZE];
	size_t place; /* in the configuration; CONFIG_MAX_MODEMS if it is not there */
	struct spending_limits limits;
	void (*wake)(void *worker);
	void *worker;

	struct channel_traits traits;
	bool is_link;
	struct channel_info info;
	msec state_since;
	int64_t sim;
	struct meter meter;
	struct breaker breaker;
	struct fault last_failure;
	msec last_success_at;
	bool was_failing;   /* and the rows that it refused then are not cleared yet */
	bool was_the_cause; /* some have been cleared */
	bool paused;
	bool retiring;
	msec retire_by;
	int parts_wanted; /* by a message that its limits kept from starting */

	bool usable; /* it can send a part */
	enum reach reach;
	bool probe_due;
	enum span obstacle;

	int assigned;       /* tries in flight */
	int parts_promised; /* all that their messages still have to send */
	bool idle;          /* it has asked for work, or is about to */
	msec woken_at;      /* 0 while it sleeps */
	msec last_part_at;
	msec busy_since;       /* it has not lacked work since then */
	double message_millis; /* its pace */
	size_t next_source;
	bool sent_flood; /* its last part was for one */
	int turns_per_retry;
	int turns_to_yield; /* to other rows, before it takes the next retry */
	uint8_t next_reference;
	int64_t parts_sent;
	int64_t parts_failed;
	int64_t parts_received;

	struct sent_note
		*sent; /* room for a window; only its worker uses these, without the lock */
	int sent_count;
};

struct lane {
	struct lane_plan plan;
	struct modem_set serving;
	enum reach reach;
	int modems;     /* that serve it */
	int window;     /* the parts that they can have in flight */
	int healthy;    /* those among them that take anything */
	int look_ahead; /* messages */
	bool probe_due; /* on one of its modems */
	bool window_closed;

	/* These outlast a review. */
	bool passes_refused; /* rows for refused recipients stay in the table */
	msec opened_at;      /* when it last began to take ordinary rows */
};

struct source {
	struct scheduler *scheduler;
	char name[NAME_SIZE];
	struct waker *waker;
	_Atomic unsigned signals;
	struct deadline send_until; /* no part starts after this */
	msec last_sent_at;
	bool shared;
	bool backlog;
	bool retiring;
	bool limited;
	bool has_overdue; /* a job's hours are over */
	unsigned row_check;
	unsigned rewinds; /* each makes the search start afresh */
	struct lane *lanes;
	struct queue queue;

	struct refusals refusals;
	bool wants_probe; /* refused rows were passed over for a failing modem */
	msec recalled_at;
	struct waiting_list waiting;
};

struct log_line {
	enum log_level level;
	char *text;
};

struct scheduler {
	pthread_mutex_t lock;
	pthread_cond_t part_ended;
	struct journal *journal;
	struct config *config;
	bool paused;
	bool journal_failing;
	bool clock_unset;

	struct log_line *log_lines;
	size_t log_count;
	size_t log_capacity;

	struct channel_slot *slots;
	struct channel_slot *placed[CONFIG_MAX_MODEMS];
	size_t idle_slots;
	size_t next_to_wake;
	struct source **sources;
	size_t source_count;
	size_t source_capacity;

	/* For each recipient's hash, 1 + the place of the modem that last sent to it. */
	uint16_t affinity[AFFINITY_PLACES];
};

/* scheduler.c */
/* Gives the time. */
msec scheduler_lock(struct scheduler *scheduler);
void scheduler_unlock(struct scheduler *scheduler);
/* A log can block, so the line is written once the lock is released. */
PRINTF_LIKE(3, 4)
void scheduler_log(struct scheduler *scheduler, enum log_level level, const char *format, ...);

/* refusal_cause.c */
/* Takes note of a part that was tried. */
enum evidence refusal_cause_note(struct channel_slot *slot, const struct assignment *assignment,
                                 enum submit_outcome outcome, msec now);
/* For a job that was refused, and will be tried again. */
void refusal_cause_remember(struct source *source, const struct job *job, int64_t sim, msec now);
/* Whether a row that has just been found is likely to be refused. */
bool refusal_cause_suspects(struct source *source, const struct sms_number *to, int priority,
                            msec now);
void refusal_cause_review_lane(struct source *source, int lane);
void refusal_cause_tick(struct source *source, msec now);

/* lanes.c */
bool channel_slot_is_healthy(const struct channel_slot *slot);
/* How many tries it may have in flight just now. */
int channel_slot_window(const struct channel_slot *slot);
/* Works out what the slot can take. True if that has changed. */
bool channel_slot_review(struct channel_slot *slot, msec now);
/* Gives a source the lanes of the present configuration, yet to be reviewed. */
void lanes_plan(struct source *source);
/* Reviews all slots and lanes, and tells feeders and workers what follows. */
void lanes_review(struct scheduler *scheduler, msec now);
bool lane_reaches(const struct scheduler *scheduler, const struct lane *lane, int priority);
struct channel_slot *channel_slot_with_sim(const struct scheduler *scheduler, int64_t sim);

/* channel_slot.c */
/* When min_gap is over. */
msec channel_slot_next_part_at(const struct channel_slot *slot);
/* Finds the slot its modem in the configuration. */
void channel_slot_place(struct channel_slot *slot);

/* dispatch.c */
/* The job whose part this slot should try next, and its source; or NULL. */
struct job *dispatch_choose(struct channel_slot *slot, msec now, struct source **source);
void dispatch_wake(struct scheduler *scheduler, msec now);
void dispatch_remember(struct channel_slot *slot, const struct job *job);

/* source.c */
/* source_end, for a job in the queue, which it frees. */
void source_conclude(struct source *source, struct job *job, enum row_status status,
                     const struct row_error *error, msec now);
void source_expire(struct source *source, struct job *job, msec now);

/* holding.c */
/* Whether there is room for more rows like this job's. */
bool source_wants_more(const struct source *source, const struct job *job);
bool source_has_surplus(const struct source *source, msec now);
/* Its hours are over, and nothing of it has left. */
bool job_is_overdue(const struct job *job, msec now);
