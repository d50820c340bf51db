/* A worker's side of the scheduler: its modem's seat. */
#pragma once

#include "modem/channel.h"
#include "scheduler/job.h"
#include "scheduler/meter.h"
#include "scheduler/scheduler.h"

struct seat;

/* `wake` is called, with the scheduler's lock held, when there may be work. */
struct seat *seat_open(struct scheduler *scheduler, const char *modem, bool paused,
                       void (*wake)(void *worker), void *worker);
/*
 * From now on the seat gets only the rest of messages that it began, and those only until `by`.
 * True if it has a part in flight, or such a message.
 */
bool seat_retire(struct seat *seat, struct deadline by);
void seat_close(struct seat *seat);

void seat_note_info(struct seat *seat, const struct channel_info *info);
/* `sim` 0 means that it is not known, so nothing is sent. */
void seat_note_sim(struct seat *seat, int64_t sim, const struct meter *meter);
void seat_note_report(struct seat *seat);
/* Counts a part, and tells the feeders. */
void seat_note_received(struct seat *seat);
/* The database that this modem's messages go to. */
void seat_inbox(struct seat *seat, char database[static NAME_SIZE]);

/* One part to try. The job's content stays as it is until the assignment ends. */
struct assignment {
	struct source *source;
	const char *database;
	struct job *job;
	struct message_progress progress;
	bool start_over;
	int recipient_limit; /* 0 unless the message must first be charged against it */
	msec recipient_period;
	bool journalled; /* the journal knows that this part is going */
};

/* If there is nothing to do, `*idle_until` says when to ask again unwoken. */
bool seat_take(struct seat *seat, struct assignment *assignment, struct deadline *idle_until);
/* The last look before Ctrl-Z. */
bool seat_may_go(struct seat *seat, const struct assignment *assignment);

/* Each of these ends an assignment. */
void seat_finish(struct seat *seat, const struct assignment *assignment,
                 const struct submit_result *result, msec took);
void seat_refuse(struct seat *seat, const struct assignment *assignment,
                 const struct row_error *error);
/* The job is out of date. Its row is still `sending`, so the feeder will look at it afresh. */
void seat_drop(struct seat *seat, const struct assignment *assignment);
